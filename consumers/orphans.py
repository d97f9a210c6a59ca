"""Removing what a crash left behind: artifacts, points and staging files that no event accounts for."""

import shutil
from contextlib import suppress
from datetime import timedelta
from itertools import groupby

from pydantic import ValidationError
from sqlalchemy import select

from consumers.bench import Bench
from contracts import layout
from contracts.errors import Refusal
from contracts.ports import StoredArtifact
from contracts.texts import Manifest
from domain.version import Version
from projections.views.generations import generations


def remove_orphans(bench: Bench) -> int:
    return _remove_artifacts(bench) + _remove_points(bench) + _remove_staged(bench)


def _wanted(version: Version) -> tuple[str, ...]:
    """The keys and folders that a version still needs. Its page images are judged by their age."""
    ids = (version.document_id, version.id)
    if version.text is None and version.state in ("pending", "indexing", "review_required"):
        # A worker or a reviewer may be about to record a text that an earlier try stored long ago.
        return (layout.version(*ids),)
    return (
        layout.manifest(*ids),
        *(layout.original(*ids, file.file_id) for file in version.files),
        *(layout.text(*ids, digest) for digest in (version.candidate, version.text) if digest),
        *([layout.corrections(*ids, version.corrections)] if version.corrections else []),
        *([layout.pages(*ids, version.reading)] if version.text is None and version.candidate is None else []),
        *(layout.generation(*ids, id) for id in (version.building, version.generation) if id),
    )


def _remove_artifacts(bench: Bench) -> int:
    """On the word of the aggregates, never of a projection."""
    removed, listed = 0, (it for it in bench.artifacts.under(layout.DOCUMENTS) if it.key.count("/") > 2)
    for (document_id, version_id), artifacts in groupby(listed, lambda it: it.key.split("/")[1:3]):
        for key in _orphans(bench, document_id, version_id, list(artifacts)):
            bench.artifacts.delete(key)
            removed += 1
    return removed


def _orphans(bench: Bench, document_id: str, version_id: str, artifacts: list[StoredArtifact]) -> list[str]:
    now, policy, document = bench.ledger.clock(), bench.policy, bench.document(document_id)
    version, manifest = document.versions.get(version_id), layout.manifest(document_id, version_id)
    if document.state in ("erased", "purged") or (version and version.gone):
        return [it.key for it in artifacts]  # Erased text gets no grace.
    old = [it for it in artifacts if (now - it.modified) / timedelta(hours=1) >= policy.orphan_grace_hours]
    if version is None:
        # All or none, and the manifest last: without it the rest could never be told from another's files.
        ours = old == artifacts and _is_ours(bench, manifest)
        return sorted((it.key for it in old), key=manifest.__eq__) if ours else []

    def cached(it: StoredArtifact) -> bool:
        young = (now - it.modified) / timedelta(days=1) < policy.image_retention_days
        return young and it.key.startswith(layout.images(document_id, version_id))

    wanted = _wanted(version)
    return [it.key for it in old if not cached(it) and not it.key.startswith(wanted)]


def _is_ours(bench: Bench, manifest: str) -> bool:
    """A manifest is written before anything else, so files with none or with another's are not ours to delete."""
    try:
        return (
            Manifest.model_validate_json(bench.artifacts.get(manifest)).installation == bench.ledger.installation.mark
        )
    except (Refusal, ValidationError):
        return False


def _remove_points(bench: Bench) -> int:
    removed = 0
    for index in bench.indexes.all():
        # A generation's event comes before its points, so tables that are refreshed afterwards know all of these.
        held = set(index.generations())
        with bench.tables.fresh() as connection:
            held -= set(connection.scalars(select(generations.c.id)))
        for generation in held:
            index.drop(generation)
        removed += len(held)
    return removed


def _remove_staged(bench: Bench) -> int:
    oldest = bench.ledger.clock().timestamp() - bench.policy.orphan_grace_hours * 3600
    removed = 0
    for folder in bench.staging.glob("*"):
        with suppress(FileNotFoundError):  # Its upload has just ended.
            if folder.stat().st_mtime <= oldest:
                shutil.rmtree(folder, ignore_errors=True)
                removed += 1
    return removed
