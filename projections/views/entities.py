"""Which entities are there, and what lies under what?"""

from typing import Any

from sqlalchemy import Connection, Row, Select, select

from contracts.api.base import Listing
from contracts.api.entities import EntityFilter, EntityRef, EntityView
from contracts.errors import Code, Refusal
from contracts.events.base import Envelope
from contracts.events.entities import EntityErased, EntityPut
from contracts.keys import Installation
from projections.folding import fold, holds
from projections.paging import page_of
from projections.projection import Projection
from projections.rights import Principal, entities, reaches, under
from projections.rows import Rows

PROJECTION = Projection("entities", entities, erasable=True)


@PROJECTION.on
def _put(event: EntityPut, envelope: Envelope, rows: Rows) -> None:
    id, name, parent = rows.unseal(event.entity.id), rows.unseal(event.name), event.parent
    rows.replace(
        entities,
        envelope.stream,
        position=envelope.position,
        type=event.entity.type,
        id=id,
        name=name,
        folded=fold(f"{name}\n{id}"),
        **({"parent": parent.ref, "parent_type": parent.type, "parent_id": rows.unseal(parent.id)} if parent else {}),
    )


@PROJECTION.on
def _erased(event: EntityErased, envelope: Envelope, rows: Rows) -> None:
    rows.delete(entities, envelope.stream)


def _visible(principal: Principal) -> Select[Any]:
    sees_parent = reaches(principal, entities.c.parent).label("sees_parent")
    return select(entities, sees_parent).where(reaches(principal, entities.c.ref))


def _view(row: Row[Any]) -> EntityView:
    parent = EntityRef(type=row.parent_type, id=row.parent_id) if row.parent and row.sees_parent else None
    return EntityView(type=row.type, id=row.id, name=row.name, parent=parent)


def get_entity(connection: Connection, principal: Principal, ref: str) -> EntityView:
    if row := connection.execute(_visible(principal).where(entities.c.ref == ref)).first():
        return _view(row)
    raise Refusal(Code.NOT_FOUND, "There is no such entity.")


def list_entities(
    connection: Connection, principal: Principal, installation: Installation, wanted: EntityFilter
) -> Listing[EntityView]:
    query = _visible(principal).where(*(holds(entities.c.folded, word) for word in (wanted.q or "").split()))
    if wanted.type:
        query = query.where(entities.c.type == wanted.type)
    if above := wanted.entity:
        query = query.where(under(entities.c.parent, [installation.entity(above.type, above.id)]))
    rows, cursor = page_of(connection, query, entities.c.position, wanted, newest_first=False)
    return Listing(items=[_view(row) for row in rows], next=cursor)
