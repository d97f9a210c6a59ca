"""Searching the texts that wait for review: which of them match, and with which passages."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Row, false, func, select

from deedbook.contracts.api.search import Hits, SearchQuery
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.contracts.search import Chunk, Passage, Where
from deedbook.projections.queries.filters import filing_conditions
from deedbook.projections.search.backlog import BacklogIndex
from deedbook.projections.search.query import Query, parse
from deedbook.projections.search.relevance import Evidence, relevance, signs_of
from deedbook.projections.search.spans import spans
from deedbook.projections.views.documents import documents, narrowed, visible
from deedbook.projections.views.versions import versions

PASSAGES_A_VERSION = 3

IS_WAITING = (versions.c.state == "review_required") & (versions.c.review_kind != "sample")
"""A sample's text is active already."""
WAITING: Any = select(
    versions.c.id.label("version_id"), versions.c.document_id, versions.c.candidate, versions.c.review_kind
).where(IS_WAITING)
_WITH_DOCUMENT = WAITING.join(documents, documents.c.id == versions.c.document_id)


def entry_of(row: Row[Any]) -> str:
    """Returns what a waiting version's point goes by. Another text of the same version has another entry."""
    return f"{row.version_id}:{row.candidate}"


def anything_waits(connection: Connection) -> bool:
    return connection.execute(WAITING.limit(1)).first() is not None


def count_waiting(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(IS_WAITING)).scalar_one()


def is_incomplete(connection: Connection, backlog: BacklogIndex) -> bool:
    return backlog.size() < count_waiting(connection)


def find_waiting(
    connection: Connection,
    backlog: BacklogIndex,
    principal: Principal,
    installation: Installation,
    query: SearchQuery,
    parsed: Query,
    found: Hits | None = None,
) -> list[Row[Any]]:
    """Returns the waiting versions that the caller may see and that would match, the best first.

    They have no fields yet, so the filters on fields do not narrow them. `found` has the query's corrections.
    """
    by_filing = filing_conditions(query.model_copy(update={"doubtful": None}))
    narrowing = [*narrowed(connection, installation, query, principal), *by_filing]
    allowed, where = _WITH_DOCUMENT.where(visible(principal), *narrowing), Where()
    if narrowing or principal.scopes:
        where = Where(documents=frozenset(connection.scalars(allowed.with_only_columns(versions.c.document_id))))
        if not where.documents:
            return []
    corrections = found.corrections if found else []
    others = {it.typed: word for it in corrections for word in parse(it.searched, parsed.language).written}
    ids = backlog.matching(parsed, where, others)
    rows = {row.version_id: row for row in connection.execute(allowed.where(versions.c.id.in_(ids)))} if ids else {}
    return [rows[id] for id in ids if id in rows]


def hit_rows(connection: Connection, ids: set[str]) -> dict[str, Row[Any]]:
    """Returns the documents of those versions that still wait, as `hits_of` takes them."""
    whole = _WITH_DOCUMENT.with_only_columns(versions.c.id.label("version_id"), false().label("outdated"), documents)
    return {row.version_id: row for row in connection.execute(whole.where(versions.c.id.in_(ids)))}


def best_passages(version_id: str, chunks: list[Chunk], query: Query) -> Iterator[Passage]:
    """Yields the chunks of a matching text that have most of the query. The text has all its names somewhere."""
    names = {word for word in query.written if query.looks_like_a_name(word)}
    passages = []
    for number, chunk in enumerate(chunks):
        if chunk.file_id and (matched := spans(chunk.text, chunk.language or query.language, query)):
            likely = relevance(signs_of(query, Evidence(chunk, matched, names, names, identified=False)), bool(names))
            place = {"generation_id": version_id, "number": number}
            passages.append(Passage(**place, chunk=chunk, spans=matched, score=likely, relevance=likely))
    yield from sorted(passages, key=lambda it: (-it.relevance, -len(it.spans)))[:PASSAGES_A_VERSION]
