"""Sums of documents' totals, with what each leaves out, and the documents behind each figure."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Row,
    Select,
    Text,
    and_,
    case,
    cast,
    func,
    literal,
    null,
    or_,
    select,
    true,
    union_all,
)

from deedbook.contracts.api.base import Listing
from deedbook.contracts.api.documents import DocumentView
from deedbook.contracts.api.totals import LeftOut, PartQuery, Total, Totals, TotalsQuery
from deedbook.contracts.document_fields import PAYABLE_TYPES
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.projections.queries.copies import compare
from deedbook.projections.queries.documents import document_views
from deedbook.projections.queries.duplicates import COMPARED, MAY_HAVE_COPIES, quick_rows
from deedbook.projections.queries.filters import FieldTest, field_tests, filing_conditions
from deedbook.projections.rights import family
from deedbook.projections.views.documents import documents, narrowed, visible
from deedbook.projections.views.entities import entity_names
from deedbook.projections.views.fields import from_units
from deedbook.projections.views.versions import versions

COUNTED = "counted"
_it = documents.c
_GROUPS: dict[str, ColumnElement[Any]] = {
    "entity": _it.entity,
    "issuer": _it.issuer_key,
    "service": _it.service,
    "month": func.substr(_it.date, 1, 7, type_=Text),
    "year": func.substr(_it.date, 1, 4, type_=Text),
}
_SHOWN_AS: dict[str, ColumnElement[Any]] = {"entity": _it.entity_type + ":" + _it.entity_id, "issuer": _it.issuer}
_DOUBTFUL = {"issuer": _it.issuer_doubtful, "service": _it.service_doubtful}
_DOUBTFUL |= {"month": _it.date_doubtful, "year": _it.date_doubtful}
WAITING, _FAILED = (
    _it.id.in_(select(versions.c.document_id).where(versions.c.state.in_(states)))
    for states in (("pending", "indexing", "review_required", "ready"), ("failed",))
)
_MAY_BE_PAYABLE = _it.document_type.in_([*PAYABLE_TYPES, "other"])
Group = tuple[str | None, ...]
"""A value for each grouping, and then the currency."""


def standing_of(tests: Sequence[FieldTest], groupings: Sequence[str]) -> ColumnElement[Any]:
    """Returns `counted`, a name in `leftOut`, or null for a paper that has no place in a sum, such as a lease."""
    doubts = [_it.total_doubtful, _it.currency_doubtful, *(_DOUBTFUL[it] for it in groupings if it in _DOUBTFUL)]
    certain = and_(*(~doubt for doubt in doubts), *(test.passes & ~test.doubtful for test in tests))
    unread = case((_MAY_BE_PAYABLE, "withoutTotal"))
    return case(
        (_it.active_version_id.is_(None), case((WAITING, "inReview"), (_FAILED, unread))),
        (~_it.has_fields, unread),
        (_it.document_type.not_in(PAYABLE_TYPES) & ~_it.total_entered & ~_it.may_be_payable, null()),
        (_it.total.is_(None), "withoutTotal"),
        (certain, COUNTED),
        else_="doubtful",
    )


def _considered(
    connection: Connection, principal: Principal, installation: Installation, wanted: TotalsQuery
) -> Select[Any]:
    """Selects the documents that might match, each with its group and its `standing`."""
    tests = field_tests(connection, principal, wanted)
    standing = standing_of(tests, wanted.groupings)
    # An entity matches by the main link alone, so that the sums of two properties never share a document.
    placed = narrowed(
        connection, installation, wanted.model_copy(update={"document_type": None}), principal, main_link_only=True
    )
    conditions = [visible(principal), *placed, *filing_conditions(wanted)]
    conditions.append(~_it.has_fields | and_(true(), *(test.passes | test.unknown for test in tests)))
    if wanted.document_types:
        untyped = ~_it.has_fields & (_it.document_type == "other")
        conditions.append(or_(_it.document_type.in_(wanted.document_types), untyped))
    groups = [_GROUPS[name].label(f"by_{name}") for name in wanted.groupings]
    shown = [_SHOWN_AS[name].label(f"shown_{name}") for name in wanted.groupings if name in _SHOWN_AS]
    return select(standing.label("standing"), _it.currency, *groups, *shown).where(*conditions)


def copies_among(rows: Sequence[Row[Any]]) -> dict[str, str]:
    """Maps those that another of these stands for, or may, to their name in `leftOut`.

    The one that stands for them is one that counts, and at best one that a person checked.
    """
    rows = [row for row in rows if row.standing not in (None, "inReview")]
    first, possible = compare(rows)

    def rank(row: Row[Any]) -> tuple[int, ...]:
        declared = bool(row.duplicate_of)
        counts = (row.standing != COUNTED, row.standing != "doubtful")
        return *counts, declared, not row.total_entered, row.id in first, row.position

    def all_but_the_best(joined: Mapping[str, str]) -> list[str]:
        kinds = defaultdict(list)
        for row in rows:
            original = first.get(row.id, row.id)
            kinds[joined.get(original, original)].append(row)
        return [row.id for kind in kinds.values() if len(kind) > 1 for row in sorted(kind, key=rank)[1:]]

    doubtful = all_but_the_best(possible) if possible else []
    return dict.fromkeys(doubtful, "doubtful") | dict.fromkeys(all_but_the_best({}), "duplicates")


class _Grouper:
    """Gives each row its group. A main link that is out of the caller's reach is no link to her."""

    def __init__(self, connection: Connection, principal: Principal, wanted: TotalsQuery) -> None:
        self._names = wanted.groupings
        self._columns = [f"by_{name}" for name in self._names]
        hides = principal.scopes and "entity" in self._names
        self._reach = family(connection, principal.scopes) if hides else None

    def __call__(self, row: Row[Any]) -> Group:
        values = [*(getattr(row, column) for column in self._columns), row.currency]
        if self._reach is not None and row.by_entity not in self._reach:
            values[self._names.index("entity")] = None
        return tuple(values)


def _key(group: Group) -> str:
    return sha256(repr(group).encode()).hexdigest()[:16]


def _sums_and_copies(connection: Connection, considered: Select[Any]) -> Sequence[Row[Any]]:
    """Returns a row for each group, one for each reason to leave out, and one for each document that may have copies.

    Only the last kind has an `id`. It is one statement, so that all the rows are of one moment.
    """
    single = considered.add_columns(_it.total, literal(1).label("documents"), *COMPARED, _it.total_entered)
    each = considered.add_columns(_it.total).subquery()

    def summary(**given: ColumnElement[Any]) -> Select[Any]:
        given["documents"] = func.count()
        return select(*(given.get(it.name, cast(null(), it.type)).label(it.name) for it in single.selected_columns))

    # SQLite sorts to group, which is quickest with few keys, and with the one that differs most as the first.
    keys = {it.name: it for it in reversed(list(each.c)) if it.name not in ("standing", "total", "shown_entity")}
    shown = {it.name: func.min(it) for it in each.c if it.name == "shown_entity"}
    sums = summary(standing=literal(COUNTED), total=cast(func.sum(each.c.total), BigInteger), **keys, **shown)
    sums = sums.where(each.c.standing == COUNTED).group_by(*keys.values())
    left_out = summary(standing=each.c.standing).where(each.c.standing != COUNTED).group_by(each.c.standing)
    return quick_rows(connection.execute(union_all(sums, left_out, single.where(MAY_HAVE_COPIES))))


def totals(connection: Connection, principal: Principal, installation: Installation, wanted: TotalsQuery) -> Totals:
    rows = _sums_and_copies(connection, _considered(connection, principal, installation, wanted))
    copies, group_of = copies_among([row for row in rows if row.id]), _Grouper(connection, principal, wanted)
    groupings = wanted.groupings
    left_out, counts, sums = Counter(copies.values()), Counter[Group](), Counter[Group]()
    spellings: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        if not (sign := -(row.id in copies) if row.id else 1):
            continue
        if row.standing != COUNTED:
            left_out[row.standing] += sign * row.documents
            continue
        counts[group := group_of(row)] += sign * row.documents
        sums[group] += sign * row.total
        for name, value in zip(groupings, group, strict=False):
            if value and name in _SHOWN_AS:
                spellings[name, value][getattr(row, f"shown_{name}")] += sign * row.documents
    shown = {key: min(its, key=lambda it: (-its[it], it)) for key, its in spellings.items()}
    names = entity_names(connection, [ref for name, ref in shown if name == "entity"])

    def item(group: Group) -> Total:
        values = dict(zip(groupings, group, strict=False))
        return Total(
            key=_key(group),
            group={name: value and shown.get((name, value), value) for name, value in values.items()},
            entity_name=names.get(values.get("entity")),
            currency=group[-1],
            total=from_units(sums[group]),
            documents=counts[group],
        )

    items = [item(group) for group, count in counts.items() if count]
    items.sort(
        key=lambda it: [(value is None, (value or "").casefold()) for value in (*it.group.values(), it.currency)]
    )
    reasons = (field.alias or name for name, field in LeftOut.model_fields.items())
    return Totals(items=items, left_out=LeftOut.model_validate({reason: left_out[reason] for reason in reasons}))


def rows_behind(
    connection: Connection, principal: Principal, installation: Installation, wanted: PartQuery
) -> list[Row[Any]]:
    """Returns, newest first, exactly the documents that one figure of the same query's totals counts."""
    considered = _considered(connection, principal, installation, wanted)
    newest_first = considered.add_columns(*COMPARED, _it.total_entered).order_by(_it.position.desc())
    rows = quick_rows(connection.execute(newest_first))
    copies, group_of, key_of = copies_among(rows), _Grouper(connection, principal, wanted), cache(_key)

    def part_of(row: Row[Any]) -> str | None:
        if row.id in copies:
            return copies[row.id]
        return key_of(group_of(row)) if row.standing == COUNTED else row.standing

    return [row for row in rows if part_of(row) == wanted.part]


def documents_behind(
    connection: Connection, principal: Principal, installation: Installation, wanted: PartQuery
) -> Listing[DocumentView]:
    rows = rows_behind(connection, principal, installation, wanted)
    theirs = [row for row in rows if not wanted.cursor or row.position < int(wanted.cursor)]
    page = theirs[: wanted.limit]
    listed = select(documents).where(_it.id.in_([row.id for row in page]), visible(principal))
    views = document_views(connection, principal, connection.execute(listed.order_by(_it.position.desc())).all())
    return Listing(items=views, next=str(page[-1].position) if len(theirs) > len(page) else None)
