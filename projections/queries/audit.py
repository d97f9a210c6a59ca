"""Finding the events that a caller may see."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, select, union_all

from deedbook.contracts.api.audit import AuditFilter, AuditItem
from deedbook.contracts.api.base import Listing, Paging
from deedbook.contracts.events.base import EVENT_TYPES
from deedbook.contracts.events.documents import DocumentChanged
from deedbook.contracts.events.entities import EntityPut
from deedbook.contracts.keys import Installation, Keys
from deedbook.contracts.principal import Principal
from deedbook.contracts.types import POLICY, SYSTEM
from deedbook.projections.filtering import Filter, indexed
from deedbook.projections.folding import holds
from deedbook.projections.queries.audit_reader import AuditReader
from deedbook.projections.queries.filters import during
from deedbook.projections.queries.history import History, record_of
from deedbook.projections.queries.paging import page_of
from deedbook.projections.rights import under, under_filter
from deedbook.projections.views.audit import audit
from deedbook.projections.views.documents import documents, in_reach_whole, linked, parts, scope_filters, visible
from deedbook.projections.views.users import is_user


def _visible(principal: Principal) -> list[Filter]:
    it = audit.c
    if principal.may("admin"):
        return []
    if not principal.scopes:
        return [Filter(it.document_id.is_not(None) | it.entity.is_not(None))]
    [theirs], [again] = scope_filters(principal), scope_filters(principal)  # A statement can hold each only once.
    above = under_filter(it.entity, list(principal.scopes))
    whole = exists().where(documents.c.id == it.document_id, in_reach_whole(principal)).correlate_except(documents)
    own = [it.document_id.in_(select(documents.c.id).where(each)) for each in theirs.lookups]
    # A file that was split is seen by its parts.
    sources = select(parts.c.source_id).join(documents, documents.c.id == parts.c.part_id)
    split = sources.where(
        documents.c.id.in_(union_all(*map(select(documents.c.id).correlate(None).where, again.lookups)))
    ).cte(recursive=True, nesting=True)
    further = parts.alias()
    split = split.union(select(further.c.source_id).where(further.c.part_id == split.c.source_id))
    lookups = [*own, it.document_id.in_(select(split.c.source_id)), *above.lookups]
    return [above._replace(test=whole | above.test, lookups=lookups)]


def list_events(
    connection: Connection, principal: Principal, installation: Installation, keys: Keys, wanted: AuditFilter
) -> Listing[AuditItem]:
    it = audit.c
    filters = [indexed(it.document_id == wanted.document_id)] if wanted.document_id else []
    filters += [*during(it.at, wanted.since, wanted.until), *_visible(principal)]
    if wanted.q:
        words = [holds(documents.c.folded, word) for word in wanted.q.split()]
        titled = select(documents.c.id).where(*words)
        filters.append(Filter(titled.where(documents.c.id == it.document_id).exists(), [it.document_id.in_(titled)]))
    if wanted.actor:
        filters.append(indexed(is_user(connection, it.actor, wanted.actor)))
    if wanted.by_people:
        filters.append(indexed(it.actor < POLICY, (it.actor > POLICY) & (it.actor < SYSTEM), it.actor > SYSTEM))
    if wanted.type:
        starts = tuple(f"{part.strip()}." for part in wanted.type.split(","))
        types = [name for name in EVENT_TYPES if f"{name}.".startswith(starts)]
        filters.append(indexed(it.type.in_(types)))  # A LIKE would pass the index by.
    newest, later = wanted.order == "newest", [it.position > wanted.after]
    rows, cursor = page_of(connection, select(audit), it.position, wanted, newest, filters, later)
    return Listing(items=AuditReader(connection, principal, installation, keys).items(rows), next=cursor)


def events_between(connection: Connection, principal: Principal, after: int, upto: int) -> Sequence[Row[Any]]:
    """Returns at most a page of the events in a stretch of the log, oldest first."""
    stretch = [audit.c.position > after, audit.c.position <= upto]
    return page_of(connection, select(audit), audit.c.position, Paging(limit=500), False, _visible(principal), stretch)[
        0
    ]


def departures_between(connection: Connection, principal: Principal, after: int, upto: int) -> list[Row[Any]]:
    """Returns the events in a stretch of the log that took a document or an entity out of the caller's scopes."""
    if not principal.scopes:
        return []
    moves = audit.c.type.in_([DocumentChanged.TYPE, EntityPut.TYPE])
    rows = connection.execute(select(audit).where(moves, audit.c.position > after, audit.c.position <= upto)).all()
    was_in_reach = History(connection, principal).was_in_reach
    return [
        row
        for row in rows
        if was_in_reach(*record_of(row), row.position - 1) and not was_in_reach(*record_of(row), row.position)
    ]


def timeline(
    connection: Connection, principal: Principal, installation: Installation, keys: Keys, ref: str, paging: Paging
) -> Listing[AuditItem]:
    """Lists what happened to a maintenance request, and when each document under it came."""
    theirs = select(documents.c.position).where(visible(principal), linked(lambda it: under(it.c.entity, [ref])))
    own = (audit.c.entity == ref) & (audit.c.subject_type != "entity")
    query = select(audit).where(audit.c.position.in_(select(audit.c.position).where(own).union(theirs)))
    rows, cursor = page_of(connection, query, audit.c.position, paging, newest_first=False)
    return Listing(items=AuditReader(connection, principal, installation, keys).items(rows), next=cursor)
