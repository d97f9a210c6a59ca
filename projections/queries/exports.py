"""Which documents go into an export, in what order, and which might belong in it and do not?"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, case, false, func, select, true

from deedbook.contracts.api.documents import DocumentView, Narrowing
from deedbook.contracts.api.exports import UNDECIDED, ExportSelection, ExportSummary, LeftOutDocument, Undecided
from deedbook.contracts.api.totals import PartQuery
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.projections.queries import totals
from deedbook.projections.queries.documents import GONE, document_views, selected
from deedbook.projections.queries.duplicates import COMPARED, MAY_HAVE_COPIES, quick_rows
from deedbook.projections.queries.filters import FIELD_FILTERS, field_tests
from deedbook.projections.views.documents import SORTED_BY, documents, narrowed, visible
from deedbook.projections.views.versions import files, versions

PAGE = 100
STREAMING = {"yield_per": 1000}
_it = documents.c
_COPY = {"duplicates": "duplicate", "doubtful": "possibleDuplicate"}
_ENTITY = {"entity_type", "entity_id"}


class Exported(NamedTuple):
    document: DocumentView
    standing: str | None
    """`counted`, or why `/totals` would leave it out. None for a paper that has no place in a sum."""


@dataclass
class Selection:
    """The documents that matched at one moment, so that none is exported twice if it changes meanwhile.

    It holds their positions, which take eight bytes each, and reads all else a page at a time.
    """

    positions: Sequence[int]
    undecided: dict[Undecided, Sequence[int]]
    copies: dict[str, str]
    """Those that another row stands for, or may, with their names in the `leftOut` of `/totals`."""
    standing: ColumnElement[Any]

    def pages(self) -> Iterator[Sequence[int]]:
        return _pages(self.positions)

    def undecided_pages(self) -> Iterator[tuple[Undecided, Sequence[int]]]:
        return ((because, page) for because, positions in self.undecided.items() for page in _pages(positions))

    def read(self, connection: Connection, principal: Principal, page: Sequence[int]) -> list[Exported]:
        """Returns those of a page that the caller still sees."""
        query = select(documents, self.standing.label("standing")).where(
            _it.position.in_(page), visible(principal, few=True)
        )
        rows = sorted(connection.execute(query), key=lambda row: page.index(row.position))
        return [
            Exported(view, _COPY[self.copies[row.id]] if row.id in self.copies else row.standing)
            for row, view in zip(rows, document_views(connection, principal, rows), strict=True)
        ]


def _pages(positions: Sequence[int]) -> Iterator[Sequence[int]]:
    return (list(positions[start : start + PAGE]) for start in range(0, len(positions), PAGE))


def select_documents(
    connection: Connection, principal: Principal, installation: Installation, wanted: ExportSelection
) -> Selection:
    """Selects what the list with the same filters shows. The values in `wanted` must be in their stored form."""
    by, descending = _it[SORTED_BY.get(wanted.sort.removeprefix("-"), "position")], wanted.sort.startswith("-")
    order = ((by.desc() if descending else by.asc()).nulls_last(), _it.position)
    standing = totals.standing_of(field_tests(connection, principal, wanted), wanted.groupings)
    if wanted.part:
        sums = PartQuery.model_construct(**wanted.model_dump(include=set(PartQuery.model_fields), by_alias=False))
        theirs = {row.id: row.standing for row in totals.rows_behind(connection, principal, installation, sums)}
        everything = select(_it.position, _it.id).where(visible(principal)).order_by(*order)
        rows = connection.execute(everything, execution_options=STREAMING)
        positions = array("q", (row.position for row in rows if row.id in theirs))
        # A document is among those left out either by its own standing, or as a copy.
        copies = {id: wanted.part for id, its in theirs.items() if wanted.part in _COPY and its != wanted.part}
        return Selection(positions, dict.fromkeys(UNDECIDED, ()), copies, standing)
    # A bill is summed under its main link alone, so that the exports of two entities never both count it.
    under_it = and_(
        true(), *narrowed(connection, installation, Narrowing(**wanted.model_dump(include=_ENTITY)), principal, True)
    )
    standing = case((under_it, standing), (standing.in_([totals.COUNTED, "doubtful"]), "elsewhere"), else_=standing)
    matching = _selected(connection, principal, installation, wanted)
    compared = matching.with_only_columns(standing.label("standing"), *COMPARED, _it.total_entered)
    copies = totals.copies_among(quick_rows(connection.execute(compared.where(MAY_HAVE_COPIES, under_it))))
    ordered = matching.with_only_columns(_it.position).order_by(*order)
    positions = array("q", connection.scalars(ordered, execution_options=STREAMING))
    undecided = {because: array("q") for because in UNDECIDED}
    missed = _undecided(connection, principal, installation, wanted)
    for row in connection.execute(missed, execution_options=STREAMING):
        undecided[row.because].append(row.position)
    return Selection(positions, dict(undecided), copies, standing)


def _selected(
    connection: Connection, principal: Principal, installation: Installation, wanted: ExportSelection
) -> Select[Any]:
    query = selected(connection, principal, installation, wanted)
    return query.where(_it.id.in_(wanted.document_ids.split(","))) if wanted.document_ids else query


def _undecided(
    connection: Connection, principal: Principal, installation: Installation, wanted: ExportSelection
) -> Select[Any]:
    """Selects the documents that fail the filters only for want of a sure field or a type."""
    tests, types = field_tests(connection, principal, wanted), wanted.document_types
    is_typed = _it.document_type.in_(types) if types else true()
    passes = func.coalesce(and_(is_typed, *(test.passes for test in tests)), false())
    could_pass = ~_it.has_fields | and_(true(), *(test.passes | test.unknown for test in tests))
    could_be_typed = is_typed | ~_it.has_fields & (_it.document_type == "other")
    because = case((_it.has_fields, "doubtful"), (totals.WAITING, "inReview"), else_="notRead")
    otherwise = wanted.model_copy(update=dict.fromkeys([*FIELD_FILTERS, "document_type"]))
    query = _selected(connection, principal, installation, otherwise).with_only_columns(
        _it.position, because.label("because")
    )
    return query.where(~passes, could_pass, could_be_typed).order_by(_it.position)


def left_out_documents(
    connection: Connection, principal: Principal, because: Undecided, page: Sequence[int]
) -> list[LeftOutDocument]:
    query = select(_it.id, _it.title).where(_it.position.in_(page), visible(principal, few=True)).order_by(_it.position)
    return [
        LeftOutDocument(document_id=id, title=title, because=because, detail=UNDECIDED[because])
        for id, title in connection.execute(query)
    ]


def summarise(connection: Connection, principal: Principal, selection: Selection) -> ExportSummary:
    without_text = size = 0
    for page in selection.pages():
        theirs = select(_it.id).where(_it.position.in_(page))
        without_text += (
            connection.scalar(theirs.where(_it.active_version_id.is_(None)).with_only_columns(func.count())) or 0
        )
        kept = select(versions.c.id).where(versions.c.document_id.in_(theirs), versions.c.state.not_in(GONE))
        originals = select(files.c.document_id, files.c.sha256, files.c.size).where(files.c.version_id.in_(kept))
        size += sum(row.size for row in connection.execute(originals.distinct()))
    first: list[LeftOutDocument] = []
    for because, page in selection.undecided_pages():
        if len(first) < PAGE:
            first += left_out_documents(connection, principal, because, page[: PAGE - len(first)])
    return ExportSummary(
        documents=len(selection.positions),
        without_text=without_text,
        bytes=size,
        left_out={because: len(positions) for because, positions in selection.undecided.items()},
        first_left_out=first,
    )
