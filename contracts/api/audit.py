"""The event stream as people read it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from contracts.api.base import Id, Moment, Name, Paging
from contracts.shape import Shape


class AuditFilter(Paging):
    after: int = Field(0, ge=0, lt=2**62)
    document_id: Id | None = None
    actor: Name | None = None
    """A user's id or name."""
    type: Name | None = None
    """An event's type, or the part before its dot."""
    since: Moment | None = None
    until: Moment | None = None
    order: Literal["oldest", "newest"] = "oldest"


class AuditSubject(Shape):
    type: str
    id: str
    document_id: str | None


class AuditItem(Shape):
    position: int
    type: str
    at: datetime
    actor: str
    actor_name: str | None
    subject: AuditSubject
    data: dict[str, Any]
    """The event, with sealed text opened. Text that was erased is null, and so is an entity out of reach."""
