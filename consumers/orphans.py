"""Removing what a crash left behind: artifacts, points and staging files that no event accounts for."""

import shutil
from collections import defaultdict
from datetime import timedelta

from sqlalchemy import select

from consumers.bench import Bench
from contracts import layout
from contracts.ports import StoredArtifact
from contracts.texts import Manifest
from domain.version import Version
from projections.views.generations import generations


def remove_orphans(bench: Bench) -> int:
    return _remove_artifacts(bench) + _remove_points(bench) + _remove_staged(bench)


def _wanted(version: Version) -> tuple[str, ...]:
    """The keys and folders that a version still needs. Its page images are judged by their age."""
    ids = (version.document_id, version.id)
    return (
        layout.manifest(*ids),
        *(layout.original(*ids, file.file_id) for file in version.files),
        *(layout.text(*ids, digest) for digest in (version.candidate, version.text) if digest),
        *([layout.corrections(*ids, version.corrections)] if version.corrections else []),
        *([layout.pages(*ids, version.reading)] if version.text is None and version.candidate is None else []),
        *(layout.generation(*ids, id) for id in (version.building, version.generation) if id),
        *([layout.images(*ids)] if version.state == "review_required" else []),
    )


def _remove_artifacts(bench: Bench) -> int:
    """On the word of the aggregates, never of a projection."""
    now, policy = bench.ledger.clock(), bench.policy
    old: defaultdict[tuple[str, str], list[StoredArtifact]] = defaultdict(list)
    for artifact in bench.artifacts.under(layout.DOCUMENTS):
        parts = artifact.key.split("/")
        if len(parts) > 3 and (now - artifact.modified) / timedelta(hours=1) >= policy.orphan_grace_hours:
            old[parts[1], parts[2]].append(artifact)
    removed = 0
    for ids, artifacts in old.items():
        version = bench.document(ids[0]).versions.get(ids[1])
        if version is None and not _ours(bench, *ids):
            continue
        wanted = _wanted(version) if version and not version.gone else ()
        for artifact in artifacts:
            young = (now - artifact.modified) / timedelta(days=1) < policy.image_retention_days
            cached = wanted and young and artifact.key.startswith(layout.images(*ids))
            if not cached and not artifact.key.startswith(wanted):
                bench.artifacts.delete(artifact.key)
                removed += 1
    return removed


def _ours(bench: Bench, document_id: str, version_id: str) -> bool:
    """A manifest is written before anything else, so files with none or with another's are not ours to delete."""
    key = layout.manifest(document_id, version_id)
    if not bench.artifacts.exists(key):
        return False
    return Manifest.model_validate_json(bench.artifacts.get(key)).installation == bench.ledger.installation.mark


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
    stale = [folder for folder in bench.staging.glob("*") if folder.stat().st_mtime <= oldest]
    for folder in stale:
        shutil.rmtree(folder, ignore_errors=True)
    return len(stale)
