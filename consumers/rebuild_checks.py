"""For operations such as a restore: where the index and the log disagree, and a run that mends it."""

from typing import Literal, NamedTuple

from consumers.bench import Bench
from contracts.api.rebuilds import RebuildOptions
from contracts.words import SYSTEM
from domain.commands.rebuilds import start_run
from projections.rebuild_plan import Plan, Surveyor


class Disagreement(NamedTuple):
    document_id: str
    version_id: str
    state: Literal["missing", "changed"]
    held_chunks: int
    expected_chunks: int | None


def _plan(bench: Bench) -> Plan:
    surveyor = Surveyor(bench.tables, bench.indexes, bench.artifacts, bench.ledger.installation)
    return surveyor.plan(RebuildOptions(mode="changed_only"))


def disagreements(bench: Bench) -> list[Disagreement]:
    """The active and ready versions that the serving index does not hold whole. It needs no model."""
    return [
        Disagreement(row.document_id, row.version_id, state, held, row.chunks)
        for row, held, state in _plan(bench).candidates
        if state != "current"
    ]


def index_what_is_lacking(bench: Bench) -> str | None:
    """Starts a run for the disagreements, if any, whatever DEEDBOOK_REBUILD says. The `rebuild` role works it off."""
    plan = _plan(bench)
    targets = [target for target in plan.targets if not target.skip]
    return bench.ledger.run(SYSTEM, lambda tx: start_run(tx, plan.options, targets)) if targets else None
