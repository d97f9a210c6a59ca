"""What request and reply bodies share."""

from datetime import datetime
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from contracts.errors import Code
from contracts.shape import Shape

T = TypeVar("T")

ONE_LINE = r"^[^\x00-\x1f\x7f]*$"
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=ONE_LINE)]
ForeignId = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=ONE_LINE)]
"""An id that the caller chooses."""
Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]
"""An id of ours."""
Text = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]


def _plausible(at: datetime) -> datetime:
    if not 1900 <= at.year <= 9000:
        raise ValueError("the year must be between 1900 and 9000")
    return at


Moment = Annotated[datetime, AfterValidator(_plausible)]
"""A date, or a time; UTC unless it has an offset."""


class Body(Shape):
    """A request. A field that we do not know is an error, since ignoring it could do the wrong thing."""

    model_config = ConfigDict(extra="forbid")


class Paging(Body):
    limit: int = Field(50, ge=1, le=500)
    cursor: Annotated[str, StringConstraints(pattern=r"^[0-9]{1,18}$")] | None = None


class Listing(Shape, Generic[T]):
    items: list[T]
    next: str | None = None
    """The `cursor` of the next page."""


class ProblemDetails(Shape):
    """application/problem+json"""

    title: str
    status: int
    code: Code
    detail: str


class Actor(Shape):
    id: str
    name: str | None
    """None once the user is erased."""
