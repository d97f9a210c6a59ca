"""`deedbook sweep`."""

from pathlib import Path

import click

from ops.cli._options import data_option, json_option, say, say_json
from ops.client import connect
from ops.settings import load_settings


@click.command()
@json_option
@data_option
def command(as_json: bool, data: Path | None) -> None:
    """Run the daily sweep now: retention, orphans, and compacting erased vectors away."""
    report = connect(load_settings(data=data)).send("POST", "/admin/sweep", timeout=None).json()
    if as_json:
        say_json(report)
        return
    say(
        f"{report['reviewsExpired']} reviews expired, {report['versionsTrimmed']} versions trimmed, "
        f"{report['versionsPurged']} purged, {report['orphansRemoved']} orphans removed. "
        + ("The index was compacted." if report["indexCompacted"] else "The index needed no compacting.")
    )
