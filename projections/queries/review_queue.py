"""The versions that wait for review: filtered, sorted, counted, and grouped by import."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, case, exists, func, select

from deedbook.contracts.api.review_queue import QueueChoice, WaitingImport
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.projections.filtering import Filter, all_passing, by_indexes, indexed, row_by_row
from deedbook.projections.queries.filters import during
from deedbook.projections.rights import entities, reaches
from deedbook.projections.views.documents import documents, narrowing, scope_filters, visible
from deedbook.projections.views.users import actors
from deedbook.projections.views.versions import versions

MOST_IMPORTS = 200
LONG_QUEUE = 1000
"""From this length, a page by entity is found sooner among the first entities than by sorting the queue."""
ENTITIES_A_ROW = 10
"""How many entities that have documents are tried for each row that is wanted."""
_JOINED = versions.join(documents, documents.c.id == versions.c.document_id)
_WAITS = versions.c.state == "review_required"
_PICTURES = versions.c.review_kind == "pictures"


def _waiting(
    connection: Connection, principal: Principal, filters: list[Filter], *columns: Any, with_documents: bool = False
) -> Select[Any]:
    """Selects from the waiting versions that pass. None of them is of a file that was split or erased."""
    filters = [*scope_filters(principal), *filters]
    query = select(*columns).select_from(_JOINED if filters or with_documents else versions)
    return query.where(
        *all_passing(connection, query, [indexed(_WAITS), *filters], versions.c.position) if filters else [_WAITS]
    )


def _chosen(
    connection: Connection, principal: Principal, installation: Installation, wanted: QueueChoice
) -> list[Filter]:
    tests = [it.test for it in during(versions.c.state_since, wanted.since, wanted.until)]
    if wanted.review_kind:
        tests.append(versions.c.review_kind == wanted.review_kind)
    if wanted.flagged is not None:
        tests.append(versions.c.flags > 0 if wanted.flagged else versions.c.flags == 0)
    imported = [indexed(_WAITS & (versions.c.import_key == wanted.import_id))] if wanted.import_id else []
    return [
        *imported,
        *narrowing(connection, installation, wanted, principal),
        *(Filter(row_by_row(it)) for it in tests),
    ]


def _named(query: Select[Any], principal: Principal, few: bool) -> Select[Any]:
    """Joins each document's entity. A main link that is out of the caller's reach counts as none."""
    seen = row_by_row(reaches(principal, documents.c.entity, few))
    return query.outerjoin(entities, (entities.c.ref == documents.c.entity) & seen)


def _by_import(connection: Connection, waiting: Select[Any], start: int, most: int) -> Sequence[int]:
    """Returns a stretch of the queue with each import's versions together, by the first of them that waits."""
    it = versions.c
    counted = waiting.with_only_columns(it.import_key, it.ahead, func.min(it.position), func.count())
    groups = connection.execute(counted.group_by(it.import_key, it.ahead)).all()
    firsts: dict[str, int] = {}
    for key, _, first, _ in groups:
        firsts[key] = min(first, firsts.get(key, first))
    positions: list[int] = []
    for part in (True, False):
        keys, size = list[str](), 0
        for _, key, count in sorted((firsts[key], key, count) for key, ahead, _, count in groups if ahead == part):
            if not keys and count <= start:
                start -= count
            elif size < start + most - len(positions):
                keys.append(key)
                size += count
        if keys:
            place = [case({key: at for at, key in enumerate(keys)}, value=it.import_key)] if keys[1:] else []
            theirs = waiting.where(it.import_key.in_(keys), it.ahead == part).order_by(*place, it.position)
            positions += connection.scalars(theirs.offset(start).limit(most - len(positions)))
            start = 0
    return positions


def _among_first_entities(connection: Connection, start: int, most: int) -> Sequence[int] | None:
    """Returns a stretch of the whole queue by entity, if the queue is long and the first entities fill the stretch."""
    it, name = versions.c, entities.c.sorted_name
    # A later stretch is found no sooner this way.
    length = max(LONG_QUEUE, ENTITIES_A_ROW * (start + most))
    if not connection.scalar(select(it.position).where(_WAITS, it.ahead).offset(length).limit(1)):
        return None
    with by_indexes(connection):
        filed = documents.c.entity == entities.c.ref
        names = select(name).where(name.is_not(None), row_by_row(exists().where(filed))).order_by(name)
        last = connection.scalar(names.offset(ENTITIES_A_ROW * (start + most)).limit(1))
        if last is None:
            return None
        # Outer joins keep the planner from starting at the versions.
        joined = entities.outerjoin(documents, filed).outerjoin(versions, it.document_id == documents.c.id)
        theirs = select(it.position).select_from(joined)
        theirs = theirs.where(name <= last, row_by_row(_WAITS & it.ahead)).order_by(name, entities.c.ref, it.position)
        positions = connection.scalars(theirs.offset(start).limit(most)).all()
    return positions if len(positions) == most else None


def _positions(
    connection: Connection, principal: Principal, chosen: list[Filter], sort: str, start: int, most: int
) -> Sequence[int]:
    it, is_whole = versions.c, not (chosen or principal.scopes)
    if sort == "entity" and is_whole and (found := _among_first_entities(connection, start, most)):
        return found
    query = _waiting(connection, principal, chosen, it.position, with_documents=sort == "entity")
    if sort == "import":
        return _by_import(connection, query, start, most)
    # A filter may leave few, and an expression keeps the planner from walking the whole index for them.
    orders: dict[str, list[Any]] = {
        "oldest": [it.queue_position if is_whole else it.queue_position + 0],
        "newest": [it.ahead.desc() if is_whole else _PICTURES, it.position.desc()],
        "entity": [it.ahead.desc(), entities.c.sorted_name.nulls_last(), entities.c.ref, it.position],
        "fewestFlags": [_PICTURES, it.flags, it.position],
        "mostFlags": [_PICTURES, it.flags.desc(), it.position],
    }
    query = _named(query, principal, few=False) if sort == "entity" else query
    return connection.scalars(query.order_by(*orders[sort]).offset(start).limit(most)).all()


def queue_rows(
    connection: Connection, principal: Principal, installation: Installation, wanted: QueueChoice, start: int, most: int
) -> Sequence[Row[Any]]:
    """Returns a stretch of the queue in its order."""
    positions = _positions(
        connection, principal, _chosen(connection, principal, installation, wanted), wanted.sort, start, most
    )
    whole = select(versions, documents.c.title, entities.c.name.label("entity_name")).select_from(_JOINED)
    whole = _named(whole, principal, few=True).where(versions.c.position.in_(positions))
    whole = whole.where(row_by_row(_WAITS), visible(principal, few=True))
    rows = {row.position: row for row in connection.execute(whole)}
    return [rows[position] for position in positions if position in rows]


def queue_size(
    connection: Connection, principal: Principal, installation: Installation, wanted: QueueChoice
) -> tuple[int, int, int]:
    """Returns how many versions match, how many of them are revisions of pictures, and how many flags they have."""
    figures = {"waiting": func.count(), "pictures": func.count().filter(_PICTURES), "flags": func.sum(versions.c.flags)}
    columns = (figure.label(name) for name, figure in figures.items())
    row = connection.execute(
        _waiting(connection, principal, _chosen(connection, principal, installation, wanted), *columns)
    ).one()
    return row.waiting, row.pictures, row.flags or 0


def still_waiting(connection: Connection, principal: Principal, version_ids: Collection[str]) -> list[str]:
    """Returns those of these versions that wait for review, and that the caller may see."""
    theirs = select(versions.c.id).select_from(_JOINED).where(versions.c.id.in_(version_ids))
    return list(connection.scalars(theirs.where(row_by_row(_WAITS), visible(principal, few=True))))


def waiting_imports(connection: Connection, principal: Principal) -> list[WaitingImport]:
    """Lists the imports that have documents in the queue, the newest first."""
    each = _waiting(
        connection, principal, [], versions.c.import_key.label("id"), versions.c.uploader, versions.c.created_at
    ).subquery()
    first = func.min(each.c.created_at)
    grouped = select(each.c.id, func.min(each.c.uploader), first, func.count()).group_by(each.c.id)
    rows = connection.execute(grouped.order_by(first.desc()).limit(MOST_IMPORTS)).all()
    named = actors(connection, (row[1] for row in rows))
    return [
        WaitingImport(import_id=id, uploader=named[uploader], created_at=at, documents=count)
        for id, uploader, at, count in rows
    ]
