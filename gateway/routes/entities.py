"""Entities."""

from litestar.params import FromPath, JSONBody

from contracts.api.base import Listing
from contracts.api.entities import EntityBody, EntityFilter, EntityRef, EntityView
from contracts.errors import Code, Refusal
from contracts.words import EntityType
from domain import entity as commands
from domain.entity import Entity, lineage
from domain.ledger import Transaction
from gateway.access import route
from gateway.call import Call, Calling, validated
from projections import shelf
from projections.views import entities

ENTITY = "/entities/{entity_type:str}/{entity_id:path}"


def _named(entity_type: str, entity_id: str) -> EntityRef:
    """The id is the rest of the path, so that one such as `2024/17` can be addressed."""
    return validated(EntityRef, {"type": entity_type, "id": entity_id.removeprefix("/")})


def _view(call: Call, which: EntityRef) -> EntityView:
    with call.tables() as tables:
        return entities.get_entity(tables, call.principal, call.installation.entity(which.type, which.id))


@route("GET", "/entities", "reader", query=EntityFilter)
def list_entities(call: Calling) -> Listing[EntityView]:
    with call.tables() as tables:
        return entities.list_entities(tables, call.principal, call.installation, call.query(EntityFilter))


@route("GET", ENTITY, "reader")
def get_entity(call: Calling, entity_type: FromPath[EntityType], entity_id: FromPath[str]) -> EntityView:
    return _view(call, _named(entity_type, entity_id))


@route("PUT", ENTITY, "editor")
def put_entity(
    call: Calling, entity_type: FromPath[EntityType], entity_id: FromPath[str], data: JSONBody[EntityBody]
) -> EntityView:
    """A scoped user moves only what lies under their scopes, and only to another place under them."""
    which, scopes = _named(entity_type, entity_id), call.principal.scopes.keys()
    ref, parent = call.installation.entity(which.type, which.id), call.ref(data.parent)
    with call.tables() as tables:
        in_use = bool(scopes) and shelf.entity_in_use(tables, ref)

    def command(tx: Transaction) -> None:
        entity = tx.load(Entity, ref)
        if scopes:
            # Adopting an entity that others already use would bring their documents into view.
            theirs = scopes & set(lineage(tx, entity.parent)) if entity.current else not in_use and ref not in scopes
            renames_root = ref in scopes and parent == entity.parent
            if not renames_root and not (theirs and scopes & set(lineage(tx, parent))):
                raise Refusal(Code.FORBIDDEN, "You may put only what lies under your entities, and only under them.")
        commands.put_entity(tx, which, data.name, data.parent)

    call.run(command)
    return _view(call, which)


@route("DELETE", ENTITY, "admin", status=204)
def erase_entity(call: Calling, entity_type: FromPath[EntityType], entity_id: FromPath[str]) -> None:
    """Forgets its name and parent. Its documents stay."""
    call.run(lambda tx: commands.erase_entity(tx, _named(entity_type, entity_id)))
