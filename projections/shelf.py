"""Documents and versions as the API shows them: the queries that join several read models."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, func, or_, select

from contracts.api.base import Listing
from contracts.api.documents import DocumentFilter, DocumentView, FileView, Ingestion, IngestionFilter, Overview
from contracts.errors import Code, Problem, Refusal
from contracts.keys import Installation
from projections.folding import holds
from projections.paging import page_of
from projections.projection import moment
from projections.rights import Principal, entities
from projections.views.documents import documents, narrowed, visible
from projections.views.users import actors, users
from projections.views.versions import files, versions

GONE = ("purging", "purged")


def file_url(version_id: str, file_id: str) -> str:
    return f"/ingestions/{version_id}/files/{file_id}"


def image_url(version_id: str, file_id: str, page: int) -> str:
    return f"{file_url(version_id, file_id)}/pages/{page}/image"


def files_of(connection: Connection, version_ids: Collection[str]) -> defaultdict[str, list[Row[Any]]]:
    found = defaultdict(list)
    for row in connection.execute(select(files).where(files.c.version_id.in_(version_ids)).order_by(files.c.number)):
        found[row.version_id].append(row)
    return found


def _documents(principal: Principal) -> Select[Any]:
    linked = entities.alias()
    joined = documents.outerjoin(linked, linked.c.ref == documents.c.entity)
    return select(documents, linked.c.name.label("entity_name")).select_from(joined).where(visible(principal))


def _document_views(connection: Connection, rows: Sequence[Row[Any]]) -> list[DocumentView]:
    theirs = select(versions).where(versions.c.document_id.in_([row.id for row in rows]), versions.c.state.not_in(GONE))
    latest = {version.document_id: version for version in connection.execute(theirs.order_by(versions.c.number))}
    shown = {row.id: row.active_version_id or latest[row.id].id for row in rows if row.id in latest}
    held, named = files_of(connection, shown.values()), actors(connection, (row.uploader for row in rows))

    def view(row: Row[Any]) -> DocumentView:
        its_files, version = held[shown.get(row.id, "")], latest.get(row.id)
        drawn = [file for file in its_files if file.media_type.startswith(("image/", "application/pdf"))]
        return DocumentView(
            document_id=row.id,
            title=row.title,
            document_type=row.document_type,
            notes=row.notes,
            entity_type=row.entity_type,
            entity_id=row.entity_id,
            entity_name=row.entity_name,
            active_version_id=row.active_version_id,
            latest_version_id=version.id if version else None,
            state=version.state if version else "purged",
            file_names=[file.name for file in its_files],
            mime_types=[file.media_type for file in its_files],
            thumbnail_url=f"{image_url(drawn[0].version_id, drawn[0].file_id, 1)}?width=200" if drawn else None,
            uploader=named[row.uploader],
            created_at=row.created_at,
        )

    return [view(row) for row in rows]


def get_document(connection: Connection, principal: Principal, document_id: str) -> DocumentView:
    rows = connection.execute(_documents(principal).where(documents.c.id == document_id)).all()
    if not rows:
        raise Refusal(Code.NOT_FOUND, "There is no such document.")
    return _document_views(connection, rows)[0]


def list_documents(
    connection: Connection, principal: Principal, installation: Installation, wanted: DocumentFilter
) -> Listing[DocumentView]:
    query = _documents(principal).where(*narrowed(installation, wanted))
    for word in (wanted.q or "").split():
        in_a_name = exists().where(files.c.document_id == documents.c.id, holds(files.c.folded, word))
        query = query.where(or_(holds(documents.c.folded, word), in_a_name))
    if wanted.state:
        query = query.where(documents.c.id.in_(select(versions.c.document_id).where(versions.c.state == wanted.state)))
    if wanted.uploader:
        by_name = select(users.c.id).where(users.c.name == wanted.uploader)
        query = query.where(or_(documents.c.uploader == wanted.uploader, documents.c.uploader.in_(by_name)))
    if wanted.since:
        query = query.where(documents.c.created_at >= moment(wanted.since))
    if wanted.until:
        query = query.where(documents.c.created_at < moment(wanted.until))
    rows, cursor = page_of(connection, query, documents.c.position, wanted)
    return Listing(items=_document_views(connection, rows), next=cursor)


def _versions(principal: Principal) -> Select[Any]:
    joined = versions.join(documents, documents.c.id == versions.c.document_id)
    return select(versions, documents.c.title).select_from(joined).where(visible(principal))


def _ingestions(connection: Connection, rows: Sequence[Row[Any]]) -> list[Ingestion]:
    held = files_of(connection, [row.id for row in rows])
    named = actors(connection, (id for row in rows for id in (row.uploader, row.reviewer)))
    return [
        Ingestion(
            document_id=row.document_id,
            version_id=row.id,
            title=row.title,
            number=row.number,
            state=row.state,
            phase=row.phase,
            lane=row.lane,
            completed_pages=row.completed_pages,
            total_pages=row.total_pages,
            flag_count=row.flags,
            error=Problem(code=row.error_code, detail=row.error_detail) if row.error_code else None,
            held_because=row.hold,
            content_sha256=row.text,
            revises=row.revises,
            artifacts=row.artifacts,
            files=[
                FileView(
                    file_id=file.file_id,
                    file_name=file.name,
                    mime_type=file.media_type,
                    size=file.size,
                    pages=file.pages,
                    sha256=file.sha256,
                    original_url=file_url(row.id, file.file_id),
                )
                for file in held[row.id]
            ],
            uploader=named[row.uploader],
            reviewer=named.get(row.reviewer),
            created_at=row.created_at,
            state_since=row.state_since,
        )
        for row in rows
    ]


def version_row(connection: Connection, principal: Principal, version_id: str) -> Row[Any]:
    """One outside the caller's scopes looks like one that does not exist."""
    if row := connection.execute(_versions(principal).where(versions.c.id == version_id)).first():
        return row
    raise Refusal(Code.NOT_FOUND, "There is no such version.")


def get_ingestion(connection: Connection, principal: Principal, version_id: str) -> Ingestion:
    return _ingestions(connection, [version_row(connection, principal, version_id)])[0]


def list_ingestions(
    connection: Connection, principal: Principal, installation: Installation, wanted: IngestionFilter
) -> Listing[Ingestion]:
    """Oldest first, which is the order of a review queue."""
    query = _versions(principal).where(*narrowed(installation, wanted))
    if wanted.state:
        query = query.where(versions.c.state == wanted.state)
    if wanted.lane:
        query = query.where(versions.c.lane == wanted.lane)
    if wanted.flagged is not None:
        query = query.where(versions.c.flags > 0 if wanted.flagged else versions.c.flags == 0)
    rows, cursor = page_of(connection, query, versions.c.position, wanted, newest_first=False)
    return Listing(items=_ingestions(connection, rows), next=cursor)


def entity_in_use(connection: Connection, ref: str) -> bool:
    """Whether anything links to it or lies under it, seen or unseen."""
    linked = exists().where(documents.c.entity == ref, ~documents.c.erased) | exists().where(entities.c.parent == ref)
    return bool(connection.scalar(select(linked)))


def overview(connection: Connection, principal: Principal) -> Overview:
    theirs = _versions(principal).subquery()
    unread = func.sum(theirs.c.total_pages - theirs.c.completed_pages)
    states = connection.execute(select(theirs.c.state, func.count(), unread).group_by(theirs.c.state)).all()
    return Overview(
        documents=connection.execute(
            select(func.count()).select_from(documents).where(visible(principal))
        ).scalar_one(),
        versions={state: count for state, count, _ in states},
        pages_waiting=sum(pages for state, _, pages in states if state in ("pending", "indexing")),
    )
