"""The one check of who sees what. Every query on documents, entities, requests and events goes through `reaches`."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    BigInteger,
    BindParameter,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    literal,
    or_,
    select,
    true,
)

from deedbook.contracts.principal import Principal
from deedbook.projections.filtering import Condition, Filter
from deedbook.projections.projection import PRIVATE, metadata

entities = Table(
    "entities",
    metadata,
    Column("ref", Text, primary_key=True),
    Column("position", BigInteger, index=True),
    Column("type", Text),
    Column("id", Text, info=PRIVATE),
    Column("name", Text),
    Column("folded", Text),
    Column("sorted_name", Text, info=PRIVATE),
    Column("parent", Text),
    Column("parent_type", Text),
    Column("parent_id", Text),
    Column("managed", Boolean, index=True),
    Column("revision", Integer),
    # An erased entity keeps a row with no text, so that what lay under it stays under its parent.
    Column("erased", Boolean),
    Index("ix_entities_type", "type", "id"),
    Index("ix_entities_children", "parent", "ref"),
    Index("ix_entities_name", "sorted_name", "ref"),
)


_CHILD, _FIRST, _ABOVE = entities.alias(), entities.alias(), entities.alias()
Roots = Collection[str] | BindParameter[Any]


def _below(roots: Roots) -> Select[Any]:
    below = select(entities.c.ref).where(entities.c.parent.in_(roots)).cte(recursive=True, nesting=True)
    below = below.union(select(_CHILD.c.ref).where(_CHILD.c.parent == below.c.ref))
    return select(below.c.ref)


def _at_or_below(column: ColumnElement[str], roots: Roots) -> list[Condition]:
    # Without DISTINCT, PostgreSQL expects too many rows for a hash, and goes through them all for each row it tests.
    return [column.in_(roots), column.in_(_below(roots).distinct())]


def under(column: ColumnElement[str], roots: Roots) -> Condition:
    """Builds the condition that the entity in `column` is one of `roots`, or lies under one. It lists all of these."""
    return or_(*_at_or_below(column, roots))


def leads_up_to(column: ColumnElement[str], roots: Roots) -> Condition:
    """Builds the same condition for a few rows. It climbs from each, so the size of the roots' trees costs nothing."""
    first = select(_FIRST.c.parent).where(_FIRST.c.ref == column).correlate_except(_FIRST)
    above = first.cte(recursive=True, nesting=True)
    above = above.union(select(_ABOVE.c.parent).where(_ABOVE.c.ref == above.c.parent))
    return column.in_(roots) | select(above.c.parent).where(above.c.parent.in_(roots)).exists()


def under_filter(column: ColumnElement[str], roots: Roots) -> Filter:
    return Filter(leads_up_to(column, roots), _at_or_below(column, roots), _below(roots))


# Built once, since building it takes several times as long as running it.
_FAMILY = select(entities.c.ref).where(under(entities.c.ref, bindparam("roots", expanding=True)))


def family(connection: Connection, roots: Collection[str]) -> frozenset[str]:
    return frozenset(roots) | set(connection.scalars(_FAMILY, {"roots": list(roots)}))


def small_family(connection: Connection, roots: Collection[str], most: int) -> list[str] | None:
    """Returns the roots and what lies under them. If more than `most` do, it stops looking and returns None."""
    below = connection.scalars(_below(roots).limit(most + 1)).all()
    return [*roots, *below] if len(below) <= most else None


def reaches(principal: Principal, column: ColumnElement[str], few: bool = False) -> Condition:
    """Builds the condition that the caller's scopes cover an entity. With `few`, it is made for testing a few rows."""
    return (leads_up_to if few else under)(column, list(principal.scopes)) if principal.scopes else true()


def roots_in_reach(connection: Connection, principal: Principal, ref: str) -> list[str]:
    """Returns the roots of all that lies both at or under an entity and within the caller's scopes."""
    if in_reach(connection, principal, ref):
        return [ref]
    it = entities.c.ref
    return list(connection.scalars(select(it).where(it.in_(list(principal.scopes)), leads_up_to(it, [ref]))))


def in_reach(connection: Connection, principal: Principal, ref: str | None) -> bool:
    if not principal.scopes or ref is None:
        return not principal.scopes
    return bool(connection.scalar(select(reaches(principal, literal(ref), few=True))))
