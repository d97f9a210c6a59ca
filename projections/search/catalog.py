"""What the read tables tell one search: which generations answer, and what their fields and entities are called."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import CTE, CompoundSelect, Connection, Row, Select, func, select, union_all

from deedbook.contracts.principal import Principal
from deedbook.projections.filtering import Condition
from deedbook.projections.rights import entities, reaches
from deedbook.projections.tables import ReadTables
from deedbook.projections.views.context import PROJECTION, context_keys, is_among
from deedbook.projections.views.documents import documents, in_scopes, links
from deedbook.projections.views.entities import lies_in_reach, lineages
from deedbook.projections.views.generations import generations, outdated

_ANSWERING: Any = (
    select(generations.c.id, generations.c.document_id, documents.c.entity, outdated.c.id.label("outdated"))
    .join_from(generations, documents, documents.c.id == generations.c.document_id)
    .outerjoin(outdated, outdated.c.id == generations.c.version_id)
    .where(documents.c.active_version_id == generations.c.version_id, generations.c.chunks.is_not(None))
)
_WHOLE_ROWS = _ANSWERING.with_only_columns(
    generations.c.id.label("generation_id"), generations.c.version_id, outdated.c.id.label("outdated"), documents
)


def _once(query: Select[*tuple[Any, ...]]) -> CTE:
    """Makes a CTE that is worked out by itself, and that no planner merges into the statement around it."""
    return query.cte().prefix_with("MATERIALIZED")


class TableCatalog:
    def __init__(self, tables: ReadTables, principal: Principal, conditions: list[Condition]) -> None:
        """Answers for the documents that meet `conditions`, which include the caller's rights."""
        self._tables, self._principal, self._conditions = tables, principal, conditions
        self._allowed = _ANSWERING.where(*conditions)
        self._admitted: dict[str, Row[Any]] = {}
        self._refused: set[str] = set()

    def admit(self, ids: set[str]) -> set[str]:
        if new := ids - self._admitted.keys() - self._refused:
            with self._tables.connect() as connection:
                self._admitted |= {row.id: row for row in self._answering(connection, new)}
            self._refused |= new - self._admitted.keys()
        return ids & self._admitted.keys()

    def is_outdated(self, generation: str) -> bool:
        return bool(self._admitted[generation].outdated)

    def still_stands(self) -> bool:
        """Tells whether the same generations would be admitted now.

        If all were refused, their successors may have been written since the vectors were asked.
        """
        with self._tables.connect() as connection:
            now = self._answering(connection, self._admitted.keys() | self._refused)
        return {row.id for row in now} == self._admitted.keys() and bool(self._admitted or not self._refused)

    def rows(self, connection: Connection, ids: set[str]) -> dict[str, Row[Any]]:
        """Returns the documents of those generations that answer now."""
        found = connection.execute(_WHOLE_ROWS.where(*self._conditions, generations.c.id.in_(ids))) if ids else ()
        return {row.generation_id: row for row in found}

    def named_by(self, keys: Collection[str], limit: int) -> dict[str, str]:
        if PROJECTION in self._tables.behind:  # Until it is filled, the names in the text have to do.
            return {}
        matching = select(context_keys.c.owner, context_keys.c.word).where(is_among(keys))
        with self._tables.connect() as connection:
            if not connection.execute(matching.limit(1)).first():
                return {}
            rows = connection.execute(self._best(self._counted(matching), limit)).all()
        self._admitted |= {row.id: row for row in rows}
        return {row.id: row.document_id for row in rows}

    def _counted(self, matching: Select[Any]) -> CTE:
        """Counts the keys of each document: its own, and those of the entities over it that the caller may see."""
        # Left to itself, PostgreSQL may read a common key's rows again for each entity.
        stated = _once(matching)
        named = _once(select(stated).where(stated.c.owner == entities.c.ref))
        below = select(named).where(reaches(self._principal, named.c.owner, few=True)).cte("below", recursive=True)
        child, filed = entities.alias(), documents.alias()
        below = below.union(select(child.c.ref, below.c.word).where(child.c.parent == below.c.owner))
        held = union_all(
            select(stated),
            select(filed.c.id, below.c.word).where(filed.c.entity == below.c.owner),
            select(links.c.document_id, below.c.word).where(links.c.entity == below.c.owner),
        ).subquery()
        return _once(select(held.c.owner, func.count(held.c.word.distinct()).label("held")).group_by(held.c.owner))

    def _best(self, counted: CTE, limit: int) -> CompoundSelect[Any]:
        """Selects the allowed generations whose documents hold most keys.

        Most documents may hold one, so the lower counts are joined only if the higher ones give too few.
        """
        held, ranked = counted.c.held, counted.alias().c.held
        least = select(ranked).order_by(ranked.desc()).offset(2 * limit).limit(1).scalar_subquery()
        # A flat has a hundred bills and one lease, which must not be crowded out.
        order = (held.desc(), (documents.c.document_type == "contract").desc(), documents.c.position.desc())
        theirs = self._allowed.where(in_scopes(self._principal))  # For many rows this is quicker than the conditions.
        best = theirs.join(counted, counted.c.owner == documents.c.id).order_by(*order).limit(limit)
        halves = (best.where(it).subquery() for it in (held >= func.coalesce(least, 0), held < least))
        return union_all(*map(select, halves)).limit(limit)

    def keys_held(self, ids: Collection[str], keys: Collection[str]) -> dict[str, dict[str, float]]:
        if not ids or PROJECTION in self._tables.behind:
            return {}
        rows = [self._admitted[id] for id in ids]
        with self._tables.connect() as connection:
            owners = self._owners(connection, rows)
            # By owner alone: the index of the keys would lead through every document of that year.
            theirs: Any = select(context_keys.c.owner, context_keys.c.word, context_keys.c.strength).where(
                context_keys.c.owner.in_(set().union(*owners.values())), context_keys.c.word.in_(keys)
            )
            stated: defaultdict[str, list[Row[Any]]] = defaultdict(list)
            for it in connection.execute(theirs.order_by(context_keys.c.strength)):
                stated[it.owner].append(it)
        return {
            row.id: {it.word: it.strength for owner in owners[row.document_id] for it in stated[owner]} for row in rows
        }

    def _owners(self, connection: Connection, rows: list[Row[Any]]) -> dict[str, list[str]]:
        """Returns for each document itself, and the entities at and above its links that the caller may see."""
        linked = {row.document_id: [row.entity] if row.entity else [] for row in rows}
        for link in connection.execute(
            select(links.c.document_id, links.c.entity).where(links.c.document_id.in_(linked))
        ):
            linked[link.document_id].append(link.entity)
        above = lineages(connection, (ref for refs in linked.values() for ref in refs))
        above |= {it.ref: chain[place:] for chain in list(above.values()) for place, it in enumerate(chain)}
        return {
            id: [id, *(it.ref for ref in refs for it in above[ref] if lies_in_reach(self._principal, it.ref, above))]
            for id, refs in linked.items()
        }

    def _answering(self, connection: Connection, ids: set[str]) -> list[Row[Any]]:
        return list(connection.execute(self._allowed.where(generations.c.id.in_(ids)))) if ids else []
