"""A search as the API does it: the caller's rights go into the vector query, and every hit is checked again."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, select

from deedbook.contracts.api.search import Hits, SearchQuery
from deedbook.contracts.keys import Installation
from deedbook.contracts.principal import Principal
from deedbook.contracts.search import Chunk, Generation, Passage, Where
from deedbook.projections.filtering import Condition, Filter, row_by_row
from deedbook.projections.queries.filters import field_tests, filing_conditions
from deedbook.projections.rights import family
from deedbook.projections.search.catalog import TableCatalog
from deedbook.projections.search.hits import hits_of
from deedbook.projections.search.index import SearchIndex
from deedbook.projections.search.searcher import Search
from deedbook.projections.tables import ReadTables
from deedbook.projections.views.documents import documents, links, narrowing, visible

_RELABEL_DUE = select(documents.c.id).where(documents.c.relabel_due > 0)
_FURTHER_LINKED = select(documents.c.id).where(documents.c.id.in_(select(links.c.document_id)))
MOST_TRIES = 5
PATIENCE = 19
"""After so many passages in a row below `minRelevance`, no later one is looked at."""


def _scope(connection: Connection, principal: Principal) -> Where | None:
    if not principal.scopes:
        return None
    further = frozenset(connection.scalars(_FURTHER_LINKED.where(visible(principal))))
    return Where(entities=family(connection, principal.scopes), also_documents=further)


def _where(
    connection: Connection,
    installation: Installation,
    query: SearchQuery,
    scope: Where | None,
    conditions: list[Condition],
) -> Where:
    """Returns the filter for a query that the index's own labels can answer."""
    entities, entity_type = scope.entities if scope else None, query.entity_type
    if query.entity_type and query.entity_id:
        asked = family(connection, [installation.entity(query.entity_type, query.entity_id)])
        entities, entity_type = asked if entities is None else asked & entities, None
    also: set[str] = set()
    if entities is not None or entity_type:  # The index knows only a document's main link.
        also.update(connection.scalars(_FURTHER_LINKED.where(*conditions)))
    if (entities is not None or entity_type or query.document_type) and connection.scalar(_RELABEL_DUE):
        # The index still has the old type or link of these, so its filter would miss them.
        also.update(connection.scalars(_RELABEL_DUE.where(*conditions)))
    return Where(
        document_id=query.document_id,
        document_type=query.document_type,
        entity_type=entity_type,
        entities=entities,
        also_documents=frozenset(also),
    )


def find(
    tables: ReadTables, index: SearchIndex, principal: Principal, installation: Installation, query: SearchQuery
) -> Hits:
    """Finds hits. The values of the query's filters must be in their stored form."""
    with tables.connect() as connection:
        unlabelled = [*filing_conditions(query), *(test.passes for test in field_tests(connection, principal, query))]
        filters = [*narrowing(connection, installation, query, principal), *map(Filter, unlabelled)]
        conditions = [visible(principal), *(it.in_bulk for it in filters)]
        tests = [visible(principal, few=True), *(row_by_row(it.test) for it in filters)]
        scope = _scope(connection, principal)
        if unlabelled or len(query.document_types) > 1:  # The index holds no field, so it is told which documents.
            where = Where(documents=frozenset(connection.scalars(select(documents.c.id).where(*conditions))))
        else:
            where = _where(connection, installation, query, scope, conditions)
    for _ in range(MOST_TRIES):
        before, catalog = tables.refresh(), TableCatalog(tables, principal, tests)
        search = Search(index, catalog, query.q, query.mode, where, scope)
        passages, cursor = page_of(search.passages(query.limit + 1), query)
        with tables.connect() as connection:
            rows = catalog.rows(connection, {passage.generation_id for passage in passages})
        # A generation that was replaced during the search may have left a gap, and an erased one must not show.
        if stands := tables.refresh() == before or catalog.still_stands():
            break
    with tables.connect() as connection:
        rows = rows if stands else catalog.rows(connection, set(rows))
        found = [(rows[it.generation_id], it) for it in passages if it.generation_id in rows]
        hits = hits_of(connection, principal, found, partial(_neighbours, index, query.context))
    corrections = search.corrections if stands or hits else []
    return Hits(
        hits=hits, next=cursor, corrections=corrections, searched_for=search.query.text if corrections else None
    )


def page_of(passages: Iterator[Passage], query: SearchQuery) -> tuple[list[Passage], str | None]:
    """Returns the page that a query asks for, and the cursor of the next. A cursor is a place in the whole ranking."""
    start = last = int(query.cursor or 0)
    page: list[Passage] = []
    for place, passage in enumerate(islice(passages, start, None), start):
        if passage.relevance >= query.min_relevance:
            if len(page) == query.limit:
                return page, str(place)
            page.append(passage)
            last = place
        elif place - last >= PATIENCE:
            break
    return page, None


def _neighbours(index: SearchIndex, reach: int, row: Row[Any], passage: Passage) -> dict[int, Chunk]:
    generation = Generation(id=row.generation_id, document_id=row.id, version_id=row.version_id, checksum="")
    if not reach or not (file := index.chunks(generation)):
        return {}
    return {
        it: file.chunk(it) for it in range(max(passage.number - reach, 0), min(passage.number + reach + 1, len(file)))
    }
