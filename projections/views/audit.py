"""Who did what, and when? Rows keep their text sealed, so that an erasure needs to change none of them."""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from sqlalchemy import BigInteger, Column, ColumnElement, Connection, Index, Row, Table, Text, or_, select, true

from contracts.api.audit import AuditFilter, AuditItem, AuditSubject
from contracts.api.base import Listing, Paging
from contracts.events.base import EVENT_TYPES, Envelope, Event, Link, Sealed
from contracts.keys import Keys
from projections.paging import page_of
from projections.projection import Projection, metadata, moment
from projections.rights import Principal, in_reach, reaches, under
from projections.rows import Rows
from projections.views.documents import documents, visible
from projections.views.users import actors, users

audit = Table(
    "audit",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("type", Text),
    Column("at", Text),
    Column("actor", Text),
    Column("subject_type", Text),
    Column("subject_id", Text),
    Column("document_id", Text, index=True),
    Column("entity", Text, index=True),
    Column("data", Text),
    Index("ix_audit_type", "type", "position"),
)
PROJECTION = Projection("audit", audit)


@PROJECTION.on
def _any(event: Event, envelope: Envelope, rows: Rows) -> None:
    subject = event.subject(envelope.stream)
    rows.insert(
        audit,
        envelope.position,
        type=event.TYPE,
        at=moment(envelope.at),
        actor=envelope.actor,
        subject_type=subject.type,
        subject_id=subject.id,
        document_id=subject.document_id,
        entity=subject.entity,
        data=event.model_dump_json(),
    )


def visible_events(principal: Principal) -> ColumnElement[bool]:
    if principal.may("admin"):
        return true()
    if not principal.scopes:  # The same as below, without listing every document.
        return or_(audit.c.document_id.is_not(None), audit.c.entity.is_not(None))
    theirs = select(documents.c.id).where(reaches(principal, documents.c.entity))
    return or_(audit.c.document_id.in_(theirs), audit.c.entity.is_not(None) & reaches(principal, audit.c.entity))


def _opened(value: Any, keys: Keys, may_see: Callable[[str], bool]) -> Any:
    """An event may name an entity beyond the caller's scopes: a parent, or where a document was before."""
    if isinstance(value, list):
        return [_opened(item, keys, may_see) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == Sealed.model_fields.keys():
        return keys.unseal(Sealed(**value)) if keys.find(value["owner"]) else None
    if value.keys() == Link.model_fields.keys() and not may_see(value["ref"]):
        return None
    return {name: _opened(item, keys, may_see) for name, item in value.items()}


def _items(connection: Connection, principal: Principal, keys: Keys, rows: Sequence[Row[Any]]) -> list[AuditItem]:
    named, may_see = actors(connection, (row.actor for row in rows)), cache(partial(in_reach, connection, principal))
    return [
        AuditItem(
            position=row.position,
            type=row.type,
            at=row.at,
            actor=row.actor,
            actor_name=named[row.actor].name,
            subject=AuditSubject(type=row.subject_type, id=row.subject_id, document_id=row.document_id),
            data=_opened(json.loads(row.data), keys, may_see),
        )
        for row in rows
    ]


def list_events(connection: Connection, principal: Principal, keys: Keys, wanted: AuditFilter) -> Listing[AuditItem]:
    query = select(audit).where(visible_events(principal), audit.c.position > wanted.after)
    if wanted.document_id:
        query = query.where(audit.c.document_id == wanted.document_id)
    if wanted.actor:
        by_name = select(users.c.id).where(users.c.name == wanted.actor)
        query = query.where(or_(audit.c.actor == wanted.actor, audit.c.actor.in_(by_name)))
    if wanted.type:
        types = [name for name in EVENT_TYPES if f"{name}.".startswith(f"{wanted.type}.")]
        query = query.where(audit.c.type.in_(types))  # A LIKE would pass the index by.
    if wanted.since:
        query = query.where(audit.c.at >= moment(wanted.since))
    if wanted.until:
        query = query.where(audit.c.at < moment(wanted.until))
    rows, cursor = page_of(connection, query, audit.c.position, wanted, newest_first=wanted.order == "newest")
    return Listing(items=_items(connection, principal, keys, rows), next=cursor)


def events_between(connection: Connection, principal: Principal, after: int, upto: int) -> Sequence[Row[Any]]:
    """At most a page of them."""
    query = select(audit).where(visible_events(principal), audit.c.position > after, audit.c.position <= upto)
    return page_of(connection, query, audit.c.position, Paging(limit=500), newest_first=False)[0]


def timeline(connection: Connection, principal: Principal, keys: Keys, ref: str, paging: Paging) -> Listing[AuditItem]:
    """What happened to a maintenance request, and when each document under it came."""
    theirs = select(documents.c.position).where(visible(principal), under(documents.c.entity, [ref]))
    own = (audit.c.entity == ref) & (audit.c.subject_type != "entity")
    query = select(audit).where(audit.c.position.in_(select(audit.c.position).where(own).union(theirs)))
    rows, cursor = page_of(connection, query, audit.c.position, paging, newest_first=False)
    return Listing(items=_items(connection, principal, keys, rows), next=cursor)
