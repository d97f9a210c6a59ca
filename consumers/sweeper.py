"""The daily sweep: retention, orphans, and compacting the index. Every step can be repeated."""

from collections import Counter
from datetime import timedelta
from functools import partial

from sqlalchemy import func, or_, select

from consumers.bench import Bench
from consumers.orphans import remove_orphans
from contracts import layout
from contracts.api.health import SweepReport
from contracts.events.documents import DocumentPurged
from contracts.events.versions import GenerationDropped, VersionPurged
from contracts.words import SYSTEM
from domain.ledger import Transaction
from domain.retention import Step, finish_trim, take_step
from projections.views.audit import audit
from projections.views.versions import versions

LEASE = timedelta(hours=1)
PERIOD = timedelta(days=1)


def sweep_if_due(bench: Bench) -> SweepReport | None:
    """Once a day among all processes. A sweep that breaks off is taken up again when its lease ends."""

    def take(tx: Transaction) -> bool:
        if due := tx.entry("sweep") is None:
            tx.claim("sweep", "sweeper", "", LEASE)
        return due

    def rest(tx: Transaction) -> None:
        tx.release("sweep")
        tx.claim("sweep", "sweeper", "", PERIOD)

    if not bench.ledger.run(SYSTEM, take):
        return None
    report = sweep(bench)
    bench.ledger.run(SYSTEM, rest)
    return report


def sweep(bench: Bench) -> SweepReport:
    steps = _apply_retention(bench)
    bench.ledger.run(SYSTEM, Transaction.release_expired)
    return SweepReport(
        reviews_expired=steps["expire"],
        versions_trimmed=steps["images"] + steps["working_data"],
        versions_purged=steps["purge"],
        orphans_removed=remove_orphans(bench),
        index_compacted=_compact(bench),
    )


def _apply_retention(bench: Bench) -> Counter[Step | None]:
    """The tables only name the candidates. Each aggregate decides for itself."""
    candidates = select(versions.c.document_id, versions.c.id).where(
        or_(
            versions.c.state.in_(["failed", "rejected", "superseded"]),
            (versions.c.state == "review_required") & (versions.c.lane != "import"),
            versions.c.reviewer.is_not(None) & (versions.c.artifacts != "retention_deleted"),
        )
    )
    with bench.tables.fresh() as connection:
        found = connection.execute(candidates).all()
    steps = Counter[Step | None]()
    for document_id, version_id in found:
        ids = {"document_id": document_id, "version_id": version_id}
        step, version = bench.ledger.run(SYSTEM, partial(take_step, policy=bench.policy, **ids))
        steps[step] += 1
        if step == "working_data":
            # These keys are of this reading alone, so a retry at this moment loses nothing.
            bench.artifacts.delete(layout.pages(document_id, version_id, version.reading))
            if version.candidate and version.candidate != version.text and not version.revises:
                bench.artifacts.delete(layout.text(document_id, version_id, version.candidate))
        if step in ("working_data", "images"):
            bench.artifacts.delete(layout.images(document_id, version_id))
            bench.ledger.run(SYSTEM, partial(finish_trim, what=step, **ids))
    return steps


def _compact(bench: Bench) -> bool:
    """Only if points were deleted since the last time."""
    deletions = audit.c.type.in_([DocumentPurged.TYPE, VersionPurged.TYPE, GenerationDropped.TYPE])
    with bench.tables.fresh() as connection:
        latest = str(connection.scalar(select(func.max(audit.c.position)).where(deletions)) or 0)
    done = bench.ledger.view().entry("compacted")
    if latest == (done.value if done else "0"):
        return False
    for index in bench.indexes.all():
        index.compact()

    def remember(tx: Transaction) -> None:
        tx.release("compacted")
        tx.claim("compacted", "sweeper", latest)

    bench.ledger.run(SYSTEM, remember)
    return True
