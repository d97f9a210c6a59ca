"""Setting what the index really holds against what it should hold. It opens no file, and writes nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Row, and_, func, select

from deedbook.contracts import layout
from deedbook.contracts.api.documents import Narrowing
from deedbook.contracts.api.rebuilds import Candidate, IndexState, Preview, RebuildOptions, SkipReason
from deedbook.contracts.errors import Code, Refusal
from deedbook.contracts.events.rebuilds import Target
from deedbook.contracts.keys import Installation
from deedbook.contracts.policy import Policy
from deedbook.contracts.ports import ArtifactStore
from deedbook.contracts.rebuilding import too_short
from deedbook.contracts.search import Labels
from deedbook.projections.indexes import Indexes
from deedbook.projections.queries.documents import files_of
from deedbook.projections.tables import ReadTables
from deedbook.projections.views.documents import documents, narrowed
from deedbook.projections.views.generations import generations, outdated
from deedbook.projections.views.readers import read_by_current_readers
from deedbook.projections.views.versions import versions

SHOWN = 100
THREADS = 8
PAGE = 1000
_STANDING = versions.c.state.in_(["active", "ready"])
_WHOLE = and_(generations.c.version_id == versions.c.id, generations.c.chunks.is_not(None))
_VERSIONS: Any = (
    select(
        versions.c.document_id,
        versions.c.id.label("version_id"),
        versions.c.position,
        versions.c.text,
        generations.c.id.label("generation_id"),
        generations.c.chunks,
        generations.c.characters,
        generations.c.relabelled,
        documents.c.document_type,
        documents.c.entity_type,
        documents.c.entity,
        outdated.c.id.label("outdated"),
    )
    .join_from(versions, documents, documents.c.id == versions.c.document_id)
    .outerjoin(generations, _WHOLE)
    .outerjoin(outdated, outdated.c.id == versions.c.id)
    .where(_STANDING)
    # The longest unindexed first, so that runs with `maxDocuments` go round.
    .order_by(func.coalesce(generations.c.position, 0), versions.c.position)
)
_WITHOUT_TEXT = (
    select(versions.c.document_id, versions.c.id)
    .join_from(versions, documents, documents.c.id == versions.c.document_id)
    .where(documents.c.id.not_in(select(versions.c.document_id).where(_STANDING).correlate(None)), ~documents.c.split)
    .order_by(versions.c.position)
)


class IndexedVersion(NamedTuple):
    """An active or ready version, and how the index has it."""

    row: Row[Any]
    held: int
    state: IndexState


class Plan(NamedTuple):
    options: RebuildOptions
    candidates: list[IndexedVersion]
    skipped: list[Target]
    over_limit: int

    @property
    def targets(self) -> list[Target]:
        return [Target(it.row.document_id, it.row.version_id) for it in self.candidates] + self.skipped


@dataclass
class RebuildPlanner:
    tables: ReadTables
    indexes: Indexes
    artifacts: ArtifactStore
    installation: Installation

    def plan(self, options: RebuildOptions, judge: bool = False) -> Plan:
        """Chooses the versions that a run works on. A full rebuild and a rereading ask the index only with `judge`."""
        scope = Narrowing(entity_type=options.entity_type, entity_id=options.entity_id, document_id=options.document_id)
        with self.tables.fresh() as connection:
            within = narrowed(connection, self.installation, scope)
            rows = connection.execute(_VERSIONS.where(*within)).all()
            latest = {row.document_id: row.id for row in connection.execute(_WITHOUT_TEXT.where(*within))}
            well_read = read_by_current_readers(connection) if options.mode == "reread" else set()
        if options.document_id and not rows and not latest:
            raise Refusal(Code.NOT_FOUND, "There is no such document.")
        if options.mode in ("missing_only", "changed_only") or judge:
            indexed = self._judged(rows, self.indexes.serving().generations(), thorough=options.mode == "changed_only")
        else:
            indexed = [IndexedVersion(row, 0, "current") for row in rows]
        candidates, skipped = [], [Target(*ids, "no_trusted_text") for ids in latest.items()]
        for version in indexed:
            if reason := "up_to_date" if version.row.version_id in well_read else _skip(options, version.state):
                skipped.append(Target(version.row.document_id, version.row.version_id, reason))
            else:
                candidates.append(version)
        taken = candidates[: options.max_documents]
        return Plan(options, taken, skipped, len(candidates) - len(taken))

    def preview(self, options: RebuildOptions, policy: Policy, may_start: bool) -> Preview:
        plan = self.plan(options, judge=True)
        rows, reading = [version.row for version in plan.candidates], options.force_ocr or options.mode == "reread"
        usable = [
            stored and not too_short(policy, row.document_type, row.characters or 0)
            for row, stored in zip(rows, are_stored(self.artifacts, [_text_key(row) for row in rows]), strict=True)
        ]
        with self.tables.connect() as connection:
            files = files_of(connection, [row.version_id for row in rows[:SHOWN]])
        return Preview(
            options=options,
            may_start=may_start,
            documents_in_scope=len(rows) + len(plan.skipped) + plan.over_limit,
            candidate_documents=len(rows),
            skipped_documents=len(plan.skipped),
            skip_reasons=Counter(target.skip for target in plan.skipped if target.skip),
            over_limit_documents=plan.over_limit,
            documents_with_text=sum(usable),
            documents_needing_ocr=len(rows) if reading else len(rows) - sum(usable),
            embedding_model=self.indexes.spaces().serving.embedding_model,
            candidates=[
                Candidate(
                    document_id=row.document_id,
                    version_id=row.version_id,
                    document_type=row.document_type,
                    entity_type=row.entity_type,
                    mime_types=[file.media_type for file in files[row.version_id]],
                    size=sum(file.size for file in files[row.version_id]),
                    pages=sum(file.pages for file in files[row.version_id]),
                    index_state=state,
                    indexed_chunks=held,
                    needs_ocr=reading or not has_text,
                )
                for (row, held, state), has_text in zip(plan.candidates[:SHOWN], usable, strict=False)
            ],
        )

    def not_current(self, counts: dict[str, int]) -> Iterator[IndexedVersion]:
        """Yields the versions that `changed_only` would index, reading a page of versions at a time."""
        page, last = _VERSIONS.order_by(None).order_by(versions.c.position).limit(PAGE), 0
        while True:
            with self.tables.fresh() as connection:
                rows = connection.execute(page.where(versions.c.position > last)).all()
            if not rows:
                return
            yield from (it for it in self._judged(rows, counts, thorough=True) if it.state != "current")
            last = rows[-1].position

    def _judged(self, rows: Sequence[Row[Any]], counts: dict[str, int], thorough: bool) -> list[IndexedVersion]:
        """Finds out how the index has each version, given how many points each generation has.

        `thorough` also looks at labels, and in storage: points answer only with their chunks' text.
        """
        index = self.indexes.serving()
        indexed = []
        for row in rows:
            held = counts.get(row.generation_id, 0)
            whole = held == row.chunks and not row.outdated
            if whole and row.relabelled and thorough:
                labels = Labels.model_validate(row, from_attributes=True)
                whole = index.labels(row.generation_id) == labels
            indexed.append(IndexedVersion(row, held, "current" if whole else "changed" if held else "missing"))
        if thorough:
            current = [(at, it.row) for at, it in enumerate(indexed) if it.state == "current"]
            chunks = [layout.chunks(it.document_id, it.version_id, it.generation_id, index.space) for _, it in current]
            texts = [_text_key(row) for _, row in current]
            for (at, _), *stored in zip(
                current, are_stored(self.artifacts, chunks), are_stored(self.artifacts, texts), strict=True
            ):
                if not all(stored):
                    indexed[at] = indexed[at]._replace(state="changed")
        return indexed


def are_stored(artifacts: ArtifactStore, keys: list[str]) -> list[bool]:
    """Tells for each key whether it exists. They are asked for side by side, since on S3 each is a request."""
    with ThreadPoolExecutor(THREADS) as threads:
        shares = threads.map(lambda at: [*filter(artifacts.exists, keys[at::THREADS])], range(min(THREADS, len(keys))))
        found = {key for share in shares for key in share}
    return [key in found for key in keys]


def _text_key(row: Row[Any]) -> str:
    return layout.text(row.document_id, row.version_id, row.text)


def _skip(options: RebuildOptions, state: IndexState) -> SkipReason | None:
    if options.mode in ("full_rebuild", "reread") or state == "missing":
        return None
    if state == "current":
        return "up_to_date"
    return "not_missing" if options.mode == "missing_only" else None
