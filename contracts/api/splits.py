"""Splitting a document."""

from typing import Annotated

from pydantic import Field

from deedbook.contracts.api.base import Body, Id, Listing, Warned
from deedbook.contracts.api.documents import DocumentView
from deedbook.contracts.errors import Problem
from deedbook.contracts.schema import Schema


class Split(Body):
    starts: Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=1, max_length=10_000)]
    """The first page of each part, counted from 1 through all of the version's files."""
    version_id: Id | None = None
    """The version whose pages were counted. Another upload since then gives 409."""


class FirstPages(Body):
    up_to: int | None = Field(None, ge=1)
    """Looks only at the pages up to this one. All of a long file take seconds."""


class StripPage(Schema):
    number: int
    """Counted through all of the version's files."""
    image_url: str | None
    label: str
    """The first line of a page that has no image."""
    may_start: bool
    separator: bool
    """Whether it is a separator sheet or its blank back, which is left out where it lies at a cut."""


class SplitProposal(Schema):
    blocked: Problem | None = None
    """Why it cannot be split now. The rest is then empty."""
    version_id: str | None = None
    starts: list[int] = []
    """The first page of each paper that it seems to hold."""
    pages: list[StripPage] = []


class Parts(Listing[DocumentView], Warned):
    pass
