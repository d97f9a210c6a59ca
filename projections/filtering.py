"""Filtering a list at a cost that follows the page, or the rows that match, and not the table.

A filter that most rows pass is best tested on each row in the list's order, and one that few pass is best looked up.
The planners cannot tell which it is: SQLite has no statistics, and PostgreSQL may keep none of erasable values.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Row,
    Select,
    bindparam,
    false,
    func,
    or_,
    select,
    tuple_,
    union_all,
)

Condition = ColumnElement[bool]
FEW = 1500
"""So many matches are fetched by their keys sooner than a page is found among the other rows."""
ROUNDS = ((0, FEW), (FEW, 8 * FEW), (8 * FEW, 32 * FEW))
"""How many rows each round tests in order, beyond a few pages, and how many matches it then looks up."""
_SCANS = ("seqscan", "hashjoin", "mergejoin")


class Filter(NamedTuple):
    test: Condition
    """Judges one row, at a cost that does not grow with any table."""
    lookups: Sequence[Condition] = ()
    """Conditions that an index answers. Every row that passes the test meets one of them."""
    tree: Select[Any] | None = None
    """The entities that the lookups list in full before they give their first row."""

    @property
    def in_bulk(self) -> Condition:
        """Returns the condition for a statement that reads every match. No other row may meet the lookups."""
        return or_(*self.lookups) if self.lookups else self.test


def indexed(*alternatives: Condition) -> Filter:
    """Makes a filter of conditions on indexed columns, one of which a row must meet."""
    return Filter(or_(*alternatives), alternatives)


def is_one_of(column: ColumnElement[Any], values: Collection[Any]) -> Condition:
    """Builds an IN of values that may be more than a statement can have parameters."""
    listed = bindparam(None, list(values), column.type, expanding=True, literal_execute=True)
    return column.in_(listed) if values else false()


def row_by_row(condition: Condition) -> Condition:
    """Keeps a planner from choosing an index by this condition."""
    return func.coalesce(condition, false())


def first_rows(
    connection: Connection,
    query: Select[Any],
    filters: Sequence[Filter],
    order: Sequence[Column[Any]],
    descending: bool,
    count: int,
    within: Sequence[Condition] = (),
) -> Sequence[Row[Any]]:
    """Returns the first rows of a query that pass the filters. It tries both ways in turn, further each round.

    The last column of `order` is a unique, indexed number. One index has the rows `within` in that order.
    """

    def in_order(rows: Select[Any], *columns: ColumnElement[Any]) -> Select[Any]:
        return rows.order_by(*(it.desc() if descending else it for it in columns))

    key, passing = order[-1], query.where(*(row_by_row(it.test) for it in filters)).limit(count)
    walk = in_order(passing.where(*within), *order)
    if not any(it.lookups for it in filters):
        return connection.execute(walk).all()
    with by_indexes(connection):
        ordered, lengths = in_order(select(*order).where(*within), *order), [it + 4 * count for it, _ in ROUNDS]
        for (length, following), (_, most) in zip(pairwise([*lengths, 0]), ROUNDS, strict=True):
            if not (edge := connection.execute(ordered.offset(length).limit(1)).first()):
                break
            near = tuple_(*order) >= tuple(edge) if descending else tuple_(*order) <= tuple(edge)
            # Of two bounds on one side, SQLite stops at the first.
            if len(rows := connection.execute(in_order(passing.where(near, *within), *order)).all()) == count:
                return rows
            # At this rate the next round fills the page, unless the matches were a cluster that has ended.
            if len(rows) * following >= count * length:
                last_quarter = ordered.with_only_columns(key).offset(length - length // 4).limit(length // 4 + 1)
                if connection.execute(passing.where(key.in_(last_quarter.correlate(None))).limit(1)).first():
                    continue
            if (among := _few(connection, query, filters, key, most)) is not None:
                # The order is an expression here, so that the planner does not walk its index.
                found = in_order(
                    passing.where(among, *map(row_by_row, within)), *(func.coalesce(it, None) for it in order)
                )
                return connection.execute(found).all()
        return connection.execute(walk).all()


def all_passing(
    connection: Connection, query: Select[Any], filters: Sequence[Filter], key: Column[Any]
) -> list[Condition]:
    """Returns the conditions for a statement that counts or sorts every row of a query that passes the filters.

    If none of them has few matches, the first one leads.
    """
    with by_indexes(connection):
        among = _few(connection, query, filters, key, FEW)
    if among is not None:
        return [among, *(row_by_row(it.test) for it in filters)]
    return [row_by_row(it.in_bulk) if at else it.in_bulk for at, it in enumerate(filters)]


def _few(
    connection: Connection, query: Select[Any], filters: Sequence[Filter], key: Column[Any], most: int
) -> Condition | None:
    """Returns the matches of the first filter that has at most so many, as a condition on their keys."""
    keys = query.with_only_columns(key)
    for it in (it for it in filters if it.lookups):
        if it.tree is not None and connection.scalar(it.tree.offset(most).limit(1)):
            continue  # So many entities hardly have fewer rows.
        found = connection.scalars(union_all(*map(keys.where, it.lookups)).limit(most + 1)).all()
        if len(found) <= most:
            return is_one_of(key, found)
    return None


@contextmanager
def by_indexes(connection: Connection) -> Iterator[None]:
    """Keeps PostgreSQL from reading a whole table in the hope of an early end. A rollback undoes this too."""

    def plan_scans(value: str) -> None:
        if connection.dialect.name == "postgresql":
            connection.execute(select(*(func.set_config(f"enable_{it}", value, True) for it in _SCANS)))

    plan_scans("off")
    yield
    plan_scans("on")
