"""Entities: a name and a parent for things that live in the user's own business system."""

from collections.abc import Iterator

from contracts.api.entities import EntityRef
from contracts.errors import Code, Refusal
from contracts.events.base import Event, Stamp
from contracts.events.entities import EntityErased, EntityPut
from domain.aggregate import Aggregate
from domain.ledger import Transaction


class Entity(Aggregate):
    current: EntityPut | None = None

    def apply(self, event: Event, stamp: Stamp) -> None:
        self.current = event if isinstance(event, EntityPut) else None

    @property
    def parent(self) -> str | None:
        return self.current.parent.ref if self.current and self.current.parent else None

    def require_managed(self, managed: bool) -> None:
        if self.current and self.current.managed != managed:
            raise Refusal(Code.WRONG_STATE, "This entity belongs to a maintenance request. Change the request instead.")


def lineage(tx: Transaction, ref: str | None) -> Iterator[str]:
    """An entity and all above it. Each is loaded, so a move of any of them makes the command run again."""
    seen = set()
    # Streams are loaded one after another, so two moves in between can look like a cycle.
    while ref and ref not in seen:
        seen.add(ref)
        yield ref
        ref = tx.load(Entity, ref).parent


def put_entity(tx: Transaction, which: EntityRef, name: str, parent: EntityRef | None, managed: bool = False) -> str:
    ref = tx.installation.entity(which.type, which.id)
    parent_ref = tx.installation.entity(parent.type, parent.id) if parent else None
    entity = tx.load(Entity, ref)
    entity.require_managed(managed)
    if ref in lineage(tx, parent_ref):
        raise Refusal(Code.ENTITY_CYCLE, "That parent lies under this entity. Move it out first.")
    if entity.current is None:
        tx.make_key(ref)
    elif (tx.keys.unseal(entity.current.name), entity.parent) == (name, parent_ref):
        return ref
    entity.record(
        EntityPut(
            entity=tx.link(ref, which.type, which.id),
            name=tx.keys.seal(ref, name),
            parent=tx.link(ref, parent.type, parent.id) if parent else None,
            managed=managed,
        )
    )
    return ref


def erase_entity(tx: Transaction, which: EntityRef, managed: bool = False) -> None:
    """Forgets its name and its parent. What links to it stays linked, as to an entity that was never put."""
    entity = tx.load(Entity, tx.installation.entity(which.type, which.id))
    if entity.current is None:
        raise Refusal(Code.NOT_FOUND, "There is no such entity.")
    entity.require_managed(managed)
    entity.record(EntityErased())
    tx.shred(entity.id)
