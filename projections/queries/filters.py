"""The filters that lists, search and totals share, as conditions on the table of documents."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, and_, exists, false, func, select, true

from deedbook.contracts.api.documents import FieldFilter
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.projections.filtering import Condition, Filter, first_rows, indexed, row_by_row
from deedbook.projections.folding import fold
from deedbook.projections.projection import LONGEST_INDEXED, moment
from deedbook.projections.views.documents import LISTED, documents, narrowing, scope_filters, tags
from deedbook.projections.views.fields import to_units

FIELD_FILTERS = ("date_from", "date_to", "issuer", "service", "min_total", "max_total", "ends_after", "ends_before")
"""The filters that `field_tests` takes up."""


class FieldTest(NamedTuple):
    """A filter on one field."""

    best_reading: Filter
    doubtful: Condition
    unknown: Condition
    """The true value could pass although the best reading does not."""

    @property
    def passes(self) -> Condition:
        return self.best_reading.test


def _between(column: ColumnElement[Any], low: object, high: object) -> Condition:
    return and_(true() if low is None else column >= low, true() if high is None else column <= high)


def field_tests(connection: Connection, principal: Principal, wanted: FieldFilter) -> list[FieldTest]:
    """Returns a test for each field that is filtered. The values in `wanted` must be in their stored form."""
    it, tests = documents.c, []
    if wanted.date_from or wanted.date_to:
        either = indexed(*(_between(day, wanted.date_from, wanted.date_to) for day in (it.date, it.other_date)))
        tests.append(
            FieldTest(either, it.date_doubtful, it.date.is_(None) | it.date_doubtful & it.other_date.is_(None))
        )
    if wanted.issuer:
        passes = _is_issuer(connection, principal, wanted.issuer)
        tests.append(FieldTest(passes, it.issuer_doubtful, it.issuer.is_(None) | it.issuer_doubtful))
    if wanted.service:
        # Every bill is for some service, but most invoices and receipts are for none.
        unknown = it.service_doubtful | it.service.is_(None) & (it.document_type == "bill")
        tests.append(FieldTest(indexed(it.service.in_(wanted.service.split(","))), it.service_doubtful, unknown))
    if wanted.min_total or wanted.max_total:
        low, high = (to_units(amount) if amount else None for amount in (wanted.min_total, wanted.max_total))
        tests.append(
            FieldTest(indexed(_between(it.total, low, high)), it.total_doubtful, it.total.is_(None) | it.total_doubtful)
        )
    if wanted.ends_after or wanted.ends_before:
        passes = indexed(_between(it.end_date, wanted.ends_after, wanted.ends_before))
        tests.append(FieldTest(passes, it.end_date_doubtful, it.end_date_doubtful))
    return tests


def _is_issuer(connection: Connection, principal: Principal, key: str) -> Filter:
    """Matches the issuer of that name or, if the caller sees none, those whose names hold it."""
    it, seen = documents.c, [*scope_filters(principal), Filter(LISTED)]
    exactly = it.issuer_key == key[:LONGEST_INDEXED]
    if first_rows(connection, select(it.id), seen, [it.position], True, 1, [exactly]):
        return indexed(exactly)
    # It steps through the index from one issuer to the next.
    one, other = documents.alias().c.issuer_key, documents.alias().c.issuer_key
    names = select(func.min(one).label("name")).cte(recursive=True, nesting=True)
    following = select(func.min(other)).where(other > names.c.name).scalar_subquery()
    names = names.union_all(select(following).where(names.c.name.is_not(None)))
    holding = select(names.c.name).where(names.c.name.contains(key, autoescape=True))
    return Filter(it.issuer_key.contains(key, autoescape=True), [it.issuer_key.in_(holding)])


def having(table: Table, *conditions: Condition) -> Filter:
    """Makes the filter of documents that have a row in a table. An index of that must answer the conditions."""
    own = exists().where(table.c.document_id == documents.c.id, *map(row_by_row, conditions)).correlate_except(table)
    return Filter(own, [documents.c.id.in_(select(table.c.document_id).where(*conditions).correlate(None))])


def during(column: ColumnElement[str], since: datetime | None, until: datetime | None) -> list[Filter]:
    ends = [*([column >= moment(since)] if since else []), *([column < moment(until)] if until else [])]
    return [indexed(and_(*ends))] if ends else []


def _filing(wanted: FieldFilter) -> list[Filter]:
    filters = [having(tags, tags.c.folded == fold(wanted.tag)[:LONGEST_INDEXED])] if wanted.tag else []
    if wanted.unfiled is not None:
        filters.append(indexed(documents.c.entity.is_(None) if wanted.unfiled else documents.c.entity > ""))
    if wanted.doubtful is not None:
        filters.append(indexed(documents.c.doubtful == (true() if wanted.doubtful else false())))
    return filters


def filing_conditions(wanted: FieldFilter) -> list[Condition]:
    """Returns the conditions, beyond those of `narrowed`, that rest on no field's value."""
    return [it.in_bulk for it in _filing(wanted)]


def matching(
    connection: Connection, principal: Principal, installation: Installation, wanted: FieldFilter
) -> list[Filter]:
    """Returns the filters of a list, which takes a doubtful field by its best reading."""
    by_fields = [test.best_reading for test in field_tests(connection, principal, wanted)]
    return [*narrowing(connection, installation, wanted, principal), *_filing(wanted), *by_fields]
