"""Which documents are there, and what is each linked to?"""

from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    Table,
    Text,
    and_,
    case,
    exists,
    select,
    true,
)

from deedbook.contracts.api.documents import Narrowing
from deedbook.contracts.document_fields import AppliedFields
from deedbook.contracts.errors import Code, Refusal
from deedbook.contracts.events import documents as events
from deedbook.contracts.events.base import Envelope
from deedbook.contracts.events.fields import FieldsApplied, FieldsConfirmed
from deedbook.contracts.events.splits import DocumentSplit, PartErased
from deedbook.contracts.events.versions import VersionActivated
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.projections.filtering import Condition, Filter, indexed, row_by_row
from deedbook.projections.folding import fold
from deedbook.projections.projection import LONGEST_INDEXED, PRIVATE, Projection, metadata, moment
from deedbook.projections.rights import reaches, roots_in_reach, under_filter
from deedbook.projections.rows import Rows
from deedbook.projections.views.fields import FIELDS_JSON, NO_FIELDS, document_fields, field_columns, field_values

SORTED_BY = {"date": "date", "total": "total", "issuer": "issuer_key", "endDate": "end_date", "title": "sorted_title"}
documents = Table(
    "documents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, index=True),
    Column("revision", Integer),
    Column("title", Text),
    Column("folded", Text),
    Column("sorted_title", Text, info=PRIVATE),
    Column("notes", Text),
    Column("document_type", Text, index=True),
    Column("entity", Text, index=True),
    Column("entity_type", Text, index=True),
    Column("entity_id", Text),
    Column("active_version_id", Text),
    Column("uploader", Text, index=True),
    Column("created_at", Text, index=True),
    # The position of a change of type or link that the index does not have yet.
    Column("relabel_due", BigInteger, index=True),
    # An erased document keeps a row with no text, which decides who sees its events.
    Column("erased", Boolean),
    # Whether its parts have taken its place, and whether one of these was erased, so that it is to go too.
    Column("split", Boolean),
    Column("withdrawn", Boolean),
    # Whether a person has said which document it is a copy of, if any.
    Column("ruled", Boolean),
    Column("duplicate_of", Text, index=True),
    *field_columns(),
    *(Index(f"ix_documents_by_{it}", it, "position") for it in SORTED_BY.values()),
    Index("ix_documents_issuer_here", "issuer_key", "entity", "entered", "date_order"),
    Index("ix_documents_listed", "erased", "split"),
)
links = Table(
    "further_links",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, index=True),
    Column("entity", Text, index=True),
    Column("entity_type", Text, index=True),
    Column("entity_id", Text),
)
tags = Table(
    "tags",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, index=True),
    Column("tag", Text),
    Column("folded", Text, index=True, info=PRIVATE),
)
parts = Table(
    "parts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("source_id", Text, index=True),
    Column("part_id", Text, index=True),
    Column("pages", Text),
)
PROJECTION = Projection("documents", documents, document_fields, links, tags, parts, erasable=True)


def _details(details: events.Details, rows: Rows) -> dict[str, Any]:
    title, link = rows.unseal(details.title), details.link
    return {
        "title": title,
        "folded": fold(title),
        "sorted_title": fold(title)[:LONGEST_INDEXED],
        "notes": rows.unseal(details.notes),
        "document_type": details.document_type,
        "entity": link and link.ref,
        "entity_type": link and link.type,
        "entity_id": link and rows.unseal(link.id),
    }


@PROJECTION.on
def _links_and_tags(event: events.DetailsSet, envelope: Envelope, rows: Rows) -> None:
    id = envelope.stream
    if isinstance(event, events.DocumentChanged):
        rows.delete_where(links, document_id=id)
        rows.delete_where(tags, document_id=id)
    for number, link in enumerate(event.details.links):
        named = {"entity": link.ref, "entity_type": link.type, "entity_id": rows.unseal(link.id)}
        rows.insert(links, f"{id}:{number:04}", document_id=id, **named)
    for number, tag in enumerate(map(rows.unseal, event.details.tags)):
        rows.insert(tags, f"{id}:{number:04}", document_id=id, tag=tag, folded=fold(tag)[:LONGEST_INDEXED])


@PROJECTION.on
def _created(event: events.DocumentCreated, envelope: Envelope, rows: Rows) -> None:
    made = {"position": envelope.position, "uploader": envelope.actor, "created_at": moment(envelope.at)}
    standing = {"erased": False, "split": False, "withdrawn": False, "revision": 0}
    rows.insert(documents, envelope.stream, **standing, **made, **NO_FIELDS, **_details(event.details, rows))


@PROJECTION.on
def _changed(event: events.DocumentChanged, envelope: Envelope, rows: Rows) -> None:
    due = {"relabel_due": envelope.position} if event.relabel else {}
    rows.update(documents, envelope.stream, **due, **_details(event.details, rows))
    rows.add(documents, envelope.stream, revision=1)


@PROJECTION.on
def _relabelled(event: events.DocumentRelabelled, envelope: Envelope, rows: Rows) -> None:
    rows.update(documents, envelope.stream, relabel_due=None)


@PROJECTION.on
def _activated(event: VersionActivated, envelope: Envelope, rows: Rows) -> None:
    rows.update(documents, envelope.stream, active_version_id=event.version_id, **NO_FIELDS)
    rows.delete(document_fields, envelope.stream)


@PROJECTION.on
def _applied(event: FieldsApplied, envelope: Envelope, rows: Rows) -> None:
    if text := rows.unseal(event.fields):  # In a replay, its version may have been erased since.
        applied = AppliedFields.model_validate_json(text)
        rows.update(documents, envelope.stream, **field_values(applied))
        rows.replace(document_fields, envelope.stream, fields=FIELDS_JSON.dump_json(applied.fields).decode())


@PROJECTION.on
def _confirmed(event: FieldsConfirmed, envelope: Envelope, rows: Rows) -> None:
    rows.add(documents, envelope.stream, revision=1)


@PROJECTION.on
def _ruled(event: events.DuplicateRuled, envelope: Envelope, rows: Rows) -> None:
    rows.update(documents, envelope.stream, ruled=True, duplicate_of=event.duplicate_of)
    rows.add(documents, envelope.stream, revision=1)


@PROJECTION.on
def _split(event: DocumentSplit, envelope: Envelope, rows: Rows) -> None:
    id = envelope.stream
    rows.update(documents, id, split=True, active_version_id=None, **NO_FIELDS)
    rows.delete(document_fields, id)
    for number, part in enumerate(event.parts):
        pages = " ".join(map(str, part.pages))
        rows.insert(parts, f"{id}:{number:06}", source_id=id, part_id=part.document_id, pages=pages)


@PROJECTION.on
def _withdrawn(event: PartErased, envelope: Envelope, rows: Rows) -> None:
    rows.update(documents, envelope.stream, withdrawn=True)


@PROJECTION.on
def _erased(event: events.DocumentErased, envelope: Envelope, rows: Rows) -> None:
    cleared = dict.fromkeys(
        ["title", "folded", "sorted_title", "notes", "entity_id", "active_version_id", "relabel_due"]
    )
    rows.update(documents, envelope.stream, erased=True, **cleared, **NO_FIELDS)
    rows.delete(document_fields, envelope.stream)
    rows.delete_where(tags, document_id=envelope.stream)
    rows.update_where(links, {"entity_id": None}, document_id=envelope.stream)


def linked(test: Callable[[Table], Condition]) -> Condition:
    """Builds the condition that a document's main link, or a further one, passes a test of its table's columns."""
    return test(documents) | documents.c.id.in_(select(links.c.document_id).where(test(links)))


def _has_link(test: Callable[[Table], Condition], document: Any = documents) -> Condition:
    """Builds the same condition for a few documents."""
    return test(document) | exists().where(links.c.document_id == document.c.id, test(links)).correlate_except(links)


def _linked_filter(filter_of: Callable[[Table], Filter]) -> Filter:
    its = {table: filter_of(table) for table in (documents, links)}
    further = (documents.c.id.in_(select(links.c.document_id).where(it)) for it in its[links].lookups)
    test = _has_link(lambda table: its[table].test)
    return its[documents]._replace(test=test, lookups=[*its[documents].lookups, *further])


def in_scopes(principal: Principal, few: bool = False) -> Condition:
    """Builds the condition that the caller's scopes cover a document. With `few`, it is made for testing a few rows."""
    return (
        (_has_link if few else linked)(lambda it: reaches(principal, it.c.entity, few)) if principal.scopes else true()
    )


LISTED = ~documents.c.erased & ~documents.c.split


def visible(principal: Principal, few: bool = False) -> Condition:
    """Builds the condition of all that lists, finds, adds up or exports documents. A split file is in none of it."""
    condition = row_by_row(LISTED) & in_scopes(principal, few)
    return row_by_row(condition) if few else condition


def scope_filters(principal: Principal) -> list[Filter]:
    scopes = list(principal.scopes)
    return [_linked_filter(lambda table: under_filter(table.c.entity, scopes))] if scopes else []


def in_reach_whole(principal: Principal) -> Condition:
    """Builds the test that the caller's scopes cover a document or, if it was split, each of its parts."""
    if not principal.scopes:
        return true()
    first, further, part = parts.alias(), parts.alias(), documents.alias()
    own = select(first.c.part_id).where(first.c.source_id == documents.c.id).correlate_except(first)
    below = own.cte(recursive=True, nesting=True)
    below = below.union(select(further.c.part_id).where(further.c.source_id == below.c.part_id))
    seen = _has_link(lambda table: reaches(principal, table.c.entity, few=True), part)
    unseen = select(below.c.part_id).where(part.c.id == below.c.part_id, ~part.c.split, ~row_by_row(seen))
    return case((documents.c.split, ~unseen.exists()), else_=in_scopes(principal, few=True))


def readable(principal: Principal) -> Condition:
    """Builds the condition for opening a document by its id, which a split file allows to whoever sees every part."""
    return row_by_row(and_(~documents.c.erased, ~documents.c.withdrawn, in_reach_whole(principal)))


def narrowing(
    connection: Connection,
    installation: Installation,
    wanted: Narrowing,
    principal: Principal | None = None,
    main_link_only: bool = False,
) -> list[Filter]:
    """Returns the filters of a request. A link that is out of the caller's reach matches no entity."""
    roots = None
    if wanted.entity_type and wanted.entity_id:
        ref = installation.entity(wanted.entity_type, wanted.entity_id)
        roots = roots_in_reach(connection, principal, ref) if principal else [ref]

    def is_wanted(table: Table) -> Filter:
        if roots is not None:
            return under_filter(table.c.entity, roots)
        typed = table.c.entity_type == wanted.entity_type
        if not principal or not principal.scopes:
            return indexed(typed)
        lookup = typed & row_by_row(reaches(principal, table.c.entity))
        return Filter(typed & reaches(principal, table.c.entity, few=True), [lookup])

    filters = [indexed(documents.c.id == wanted.document_id)] if wanted.document_id else []
    if wanted.entity_type:
        filters.append(is_wanted(documents) if main_link_only else _linked_filter(is_wanted))
    if wanted.document_types:
        filters.append(indexed(documents.c.document_type.in_(wanted.document_types)))
    return filters


def narrowed(
    connection: Connection,
    installation: Installation,
    wanted: Narrowing,
    principal: Principal | None = None,
    main_link_only: bool = False,
) -> list[Condition]:
    return [it.in_bulk for it in narrowing(connection, installation, wanted, principal, main_link_only)]


def require_document(connection: Connection, principal: Principal, document_id: str) -> None:
    """Refuses a document that does not exist. One outside the caller's scopes looks the same."""
    if not connection.scalar(select(documents.c.id).where(documents.c.id == document_id, readable(principal))):
        raise Refusal(Code.NOT_FOUND, "There is no such document.")
