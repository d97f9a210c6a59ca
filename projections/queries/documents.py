"""Documents and versions as the API shows them: the queries that join several read models."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, or_, select

from deedbook.contracts.api.base import Listing
from deedbook.contracts.api.documents import (
    DocumentFilter,
    DocumentSelection,
    DocumentView,
    FileView,
    FurtherLink,
    HeldVersion,
    Ingestion,
    IngestionFilter,
)
from deedbook.contracts.errors import Code, Problem, Refusal
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.projections.filtering import Condition, Filter, indexed, is_one_of, row_by_row
from deedbook.projections.folding import holds
from deedbook.projections.queries.duplicates import MAY_BE_A_COPY, all_duplicates, originals_of
from deedbook.projections.queries.filters import during, having, matching
from deedbook.projections.queries.paging import cursor_after, page_of, sorted_page_of
from deedbook.projections.rights import entities, reaches
from deedbook.projections.views.documents import (
    LISTED,
    SORTED_BY,
    documents,
    in_scopes,
    links,
    narrowing,
    readable,
    scope_filters,
    tags,
)
from deedbook.projections.views.entities import lineages, main_link
from deedbook.projections.views.fields import FIELDS_JSON, document_fields
from deedbook.projections.views.users import actors, is_user, users
from deedbook.projections.views.versions import files, versions

GONE = ("purging", "purged")
LEAST_COMPARED = 60
_ACTIVE = versions.alias()
TITLED = select(versions, documents.c.title).join_from(versions, documents, documents.c.id == versions.c.document_id)
HELD = (versions.c.state == "ready") & ~exists().where(
    _ACTIVE.c.document_id == versions.c.document_id,
    row_by_row(_ACTIVE.c.state == "active"),
    _ACTIVE.c.number > versions.c.number,
)


def file_url(version_id: str, file_id: str) -> str:
    return f"/ingestions/{version_id}/files/{file_id}"


def image_url(version_id: str, file_id: str, page: int) -> str:
    return f"{file_url(version_id, file_id)}/pages/{page}/image"


def files_of(connection: Connection, version_ids: Collection[str]) -> defaultdict[str, list[Row[Any]]]:
    found = defaultdict(list)
    for row in connection.execute(select(files).where(files.c.version_id.in_(version_ids)).order_by(files.c.number)):
        found[row.version_id].append(row)
    return found


def _further_links(connection: Connection, principal: Principal, ids: list[str]) -> defaultdict[str, list[FurtherLink]]:
    named = select(links, entities.c.name).outerjoin(entities, entities.c.ref == links.c.entity)
    theirs, found = (
        named.where(links.c.document_id.in_(ids), reaches(principal, links.c.entity, few=True)),
        defaultdict(list),
    )
    for it in connection.execute(theirs.order_by(links.c.id)):
        found[it.document_id].append(
            FurtherLink(entity_type=it.entity_type, entity_id=it.entity_id, entity_name=it.name)
        )
    return found


def _tags(connection: Connection, ids: list[str]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for it in connection.execute(select(tags).where(tags.c.document_id.in_(ids)).order_by(tags.c.id)):
        found[it.document_id].append(it.tag)
    return found


def document_views(connection: Connection, principal: Principal, rows: Sequence[Row[Any]]) -> list[DocumentView]:
    ids = [row.id for row in rows]
    read = versions.c["id", "document_id", "number", "state", "review_kind", "text", "revises", "pictures", "hold"]
    theirs = select(*read).where(versions.c.document_id.in_(ids), versions.c.state.not_in(GONE))
    latest, ready, pictures = dict[str, Row[Any]](), defaultdict(list), dict[str, dict[str, Any]]()
    for it in connection.execute(theirs.order_by(versions.c.number)):
        was_split = it.document_id in latest and latest[it.document_id].state == "split"
        if (it.review_kind == "required" or it.text) and not was_split:
            latest[it.document_id] = it
        if it.text and not it.revises:  # An earlier upload's pictures no longer matter.
            pictures.pop(it.document_id, None)
        if it.pictures:
            pictures[it.document_id] = {"pictures": it.pictures}
        elif it.review_kind == "pictures" and it.state == "review_required":
            pictures[it.document_id] = {"pictures": "waiting", "pictures_version_id": it.id}
        if it.state == "ready":
            ready[it.document_id].append(HeldVersion(version_id=it.id, number=it.number, because=it.hold))
    shown = {row.id: row.active_version_id or latest[row.id].id for row in rows if row.id in latest}
    held, named = files_of(connection, shown.values()), actors(connection, (row.uploader for row in rows))
    linked = lineages(connection, (row.entity for row in rows))
    further, tagged = _further_links(connection, principal, ids), _tags(connection, ids)
    stated = {
        it.id: it.fields for it in connection.execute(select(document_fields).where(document_fields.c.id.in_(ids)))
    }
    originals = originals_of(connection, principal, rows)

    def view(row: Row[Any]) -> DocumentView:
        its_files, version = held[shown.get(row.id, "")], latest.get(row.id)
        drawn = [file for file in its_files if file.media_type.startswith(("image/", "application/pdf"))]
        return DocumentView(
            document_id=row.id,
            revision=row.revision,
            title=row.title,
            document_type=row.document_type,
            notes=row.notes,
            **main_link(principal, row, linked),
            links=further[row.id],
            tags=tagged[row.id],
            fields=FIELDS_JSON.validate_json(stated.get(row.id, "{}")),
            duplicate_of=originals.get(row.id),
            active_version_id=row.active_version_id,
            latest_version_id=version.id if version else None,
            state=version.state if version else "purged",
            **pictures.get(row.id, {}),
            held=ready[row.id],
            file_names=[file.name for file in its_files],
            mime_types=[file.media_type for file in its_files],
            thumbnail_url=f"{image_url(drawn[0].version_id, drawn[0].file_id, 1)}?width=200" if drawn else None,
            uploader=named[row.uploader],
            created_at=row.created_at,
        )

    return [view(row) for row in rows]


def document_row(connection: Connection, principal: Principal, document_id: str) -> Row[Any]:
    if row := connection.execute(select(documents).where(documents.c.id == document_id, readable(principal))).first():
        return row
    raise Refusal(Code.NOT_FOUND, "There is no such document.")


def get_document(connection: Connection, principal: Principal, document_id: str) -> DocumentView:
    return document_views(connection, principal, [document_row(connection, principal, document_id)])[0]


def _filters(
    connection: Connection, principal: Principal, installation: Installation, wanted: DocumentSelection
) -> list[Filter]:
    """Returns all the filters but `duplicate`, which SQL alone cannot decide."""
    it = documents.c
    filters = [*scope_filters(principal), *matching(connection, principal, installation, wanted), Filter(LISTED)]
    for word in (wanted.q or "").split():
        in_a_name = having(files, holds(files.c.folded, word))
        filters.append(Filter(holds(it.folded, word) | in_a_name.test, [holds(it.folded, word), *in_a_name.lookups]))
    if wanted.state:
        filters.append(having(versions, versions.c.state == wanted.state))
    if wanted.uploader:
        filters.append(indexed(is_user(connection, it.uploader, wanted.uploader)))
    if wanted.held is not None:
        held = having(versions, HELD)
        filters.append(held if wanted.held else Filter(~held.in_bulk))
    return filters + during(it.created_at, wanted.since, wanted.until)


def selected(
    connection: Connection, principal: Principal, installation: Installation, wanted: DocumentSelection
) -> Select[Any]:
    """Selects the documents that pass a list's filters. The values in `wanted` must be in their stored form."""
    conditions = [it.in_bulk for it in _filters(connection, principal, installation, wanted)]
    if wanted.duplicate is not None:
        is_copy = is_one_of(documents.c.id, all_duplicates(connection, principal))
        conditions.append(is_copy if wanted.duplicate else ~is_copy)
    return select(documents).where(*conditions)


def _page(connection: Connection, filters: list[Filter], wanted: DocumentFilter) -> tuple[list[Row[Any]], str | None]:
    query, it, descending = select(documents), documents.c, wanted.sort.startswith("-")
    if by := SORTED_BY.get(wanted.sort.removeprefix("-")):
        rows, cursor = sorted_page_of(connection, query, filters, it[by], it.position, wanted, descending)
    else:
        rows, cursor = page_of(connection, query, it.position, wanted, descending, filters)
    return list(rows), cursor


def _page_by_duplicate(
    connection: Connection, principal: Principal, filters: list[Filter], wanted: DocumentFilter
) -> tuple[list[Row[Any]], str | None]:
    """Returns a page of the duplicates, or of the others. It compares documents in order until it has enough."""
    suspects = [*filters, Filter(MAY_BE_A_COPY)] if wanted.duplicate else filters
    found, cursor, size = list[Row[Any]](), wanted.cursor, wanted.limit + 1
    while len(found) <= wanted.limit:
        rows, cursor = _page(connection, suspects, wanted.model_copy(update={"cursor": cursor, "limit": size}))
        copies = originals_of(connection, principal, rows)
        found += [row for row in rows if (row.id in copies) == wanted.duplicate]
        size = max(size, LEAST_COMPARED)
        if not cursor:
            break
    if len(found) <= wanted.limit:
        return found, None
    last, it, by = found[wanted.limit - 1], documents.c, SORTED_BY.get(wanted.sort.removeprefix("-"))
    return found[: wanted.limit], cursor_after(last, it.position, it[by] if by else None)


def list_documents(
    connection: Connection, principal: Principal, installation: Installation, wanted: DocumentFilter
) -> Listing[DocumentView]:
    filters = _filters(connection, principal, installation, wanted)
    if wanted.duplicate is None:
        rows, cursor = _page(connection, filters, wanted)
    else:
        rows, cursor = _page_by_duplicate(connection, principal, filters, wanted)
    return Listing(items=document_views(connection, principal, rows), next=cursor)


def _opens(principal: Principal) -> Condition:
    """Builds the test for versions that are asked for by id. A split file's earlier ones need its own links."""
    return readable(principal) & row_by_row(or_(versions.c.state == "split", in_scopes(principal, few=True)))


def _upload_numbers(connection: Connection, document_ids: Collection[str]) -> dict[str, int]:
    """Returns, for each version of these documents, the number of the upload that it stems from."""
    if not document_ids:
        return {}
    theirs = select(versions.c.id, versions.c.number, versions.c.revises)
    rows = connection.execute(theirs.where(versions.c.document_id.in_(document_ids))).all()
    numbers, sources = {row.id: row.number for row in rows}, {row.id: row.revises for row in rows}

    def upload(id: str) -> int:
        while sources[id]:
            id = sources[id]
        return int(numbers[id])

    return {id: upload(id) for id in numbers}


def ingestion_views(connection: Connection, rows: Sequence[Row[Any]]) -> list[Ingestion]:
    held = files_of(connection, [row.id for row in rows])
    named = actors(connection, (id for row in rows for id in (row.uploader, row.reviewer)))
    uploads = _upload_numbers(connection, {row.document_id for row in rows if row.revises})
    return [
        Ingestion(
            document_id=row.document_id,
            version_id=row.id,
            title=row.title,
            number=row.number,
            upload=uploads.get(row.id, row.number),
            state=row.state,
            phase=row.phase,
            lane=row.lane,
            completed_pages=row.completed_pages,
            total_pages=row.total_pages,
            flag_count=row.flags,
            unchecked_count=row.unchecked,
            review_kind=row.review_kind,
            optional=row.review_kind != "required",
            review=row.review,
            import_id=row.import_id,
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
    """Returns a version's row. One outside the caller's scopes looks like one that does not exist."""
    if row := connection.execute(TITLED.where(versions.c.id == version_id, _opens(principal))).first():
        return row
    raise Refusal(Code.NOT_FOUND, "There is no such version.")


def get_ingestion(connection: Connection, principal: Principal, version_id: str) -> Ingestion:
    return ingestion_views(connection, [version_row(connection, principal, version_id)])[0]


def list_ingestions(
    connection: Connection, principal: Principal, installation: Installation, wanted: IngestionFilter
) -> Listing[Ingestion]:
    """Lists versions oldest first. In the review queue, revisions of pictures come last."""
    it = versions.c
    seen = [Filter(_opens(principal))] if wanted.document_id else [*scope_filters(principal), Filter(LISTED)]
    filters = [*narrowing(connection, installation, wanted, principal), *seen]
    equal = {
        it.lane: wanted.lane,
        it.error_code: wanted.error_code,
        it.import_id: wanted.import_id,
        it.review_kind: wanted.review_kind,
    }
    filters += [indexed(column == value) for column, value in equal.items() if value]
    if wanted.flagged is not None:
        filters.append(indexed(it.flags > 0 if wanted.flagged else it.flags == 0))
    if wanted.held is not None:
        filters.append(indexed(HELD) if wanted.held else Filter(~HELD))
    order = it.queue_position if wanted.state == "review_required" else it.position
    within = [it.state == wanted.state] if wanted.state else []
    rows, cursor = page_of(connection, TITLED, order, wanted, False, filters, within)
    return Listing(items=ingestion_views(connection, rows), next=cursor)


def documents_holding(connection: Connection, sha256: str) -> list[str]:
    """Returns the ids of the documents that have a file with these bytes, seen or unseen."""
    return list(connection.scalars(select(files.c.document_id).where(files.c.sha256 == sha256)))


def entity_in_use(connection: Connection, ref: str) -> bool:
    """Tells whether anything links to the entity, lies under it, or has it as a scope, seen or unseen."""
    linked = exists().where(documents.c.entity == ref, ~documents.c.erased) | exists().where(entities.c.parent == ref)
    linked |= exists().where(links.c.entity == ref, links.c.entity_id.is_not(None))
    return bool(connection.scalar(select(linked | exists().where(users.c.scopes.contains(ref)))))
