"""`deedbook verify`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from contracts.api.health import Finding
from contracts.errors import Refusal
from ops.cli._options import data_option, json_option, progress_bar, say, say_json
from ops.client import connect
from ops.settings import Settings, load_settings

if TYPE_CHECKING:
    from consumers.bench import Bench


def _check_index(settings: Settings, bench: "Bench", ask_the_server: bool) -> list[Finding]:
    from projections.index_check import check_index
    from projections.rebuild_plan import Surveyor

    if not ask_the_server:
        return check_index(Surveyor(bench.tables, bench.indexes, bench.artifacts, bench.ledger.installation))
    with closing(connect(settings)) as client:
        return [Finding(**it) for it in client.get("/admin/index/findings")["items"]]


@click.command()
@json_option
@data_option
def command(as_json: bool, data: Path | None) -> None:
    """Check the artifacts, the read tables and the index against the log. Exits 1 if anything is wrong.

    It changes nothing, and the service may be running.
    """
    from ops.checks.artifacts import check_document, document_ids
    from ops.checks.tables import check_tables
    from ops.storage.raw import require_data
    from ops.wiring import open_bench, sole_use

    settings, ask_the_server = load_settings(data=data), False
    require_data(settings)
    with ExitStack() as stack:
        try:
            if not settings.qdrant_url:
                stack.enter_context(sole_use(settings))
        except Refusal:  # Only one process can have Qdrant Edge open.
            ask_the_server = True
        bench, bar = stack.enter_context(open_bench(settings)), stack.enter_context(progress_bar())
        ids = document_ids(settings)
        findings = [it for id in bar.track(ids, description="Artifacts") for it in check_document(bench, id)]
        bar.add_task("Read tables and index", total=None)
        findings += check_tables(bench.tables) + _check_index(settings, bench, ask_the_server)
    for finding in findings:
        if as_json:
            say_json(finding.model_dump())
        else:
            say(f"{finding.code}: {finding.subject}\n    {finding.remedy}")
    if not as_json:
        say(f"Checked {len(ids)} documents, the read tables and the index: {len(findings) or 'no'} findings.")
    if findings:
        raise SystemExit(1)
