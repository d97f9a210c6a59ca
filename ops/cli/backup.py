"""`deedbook backup`."""

from contextlib import closing
from pathlib import Path

import click

from ops.cli._options import data_option, progress_bar, say
from ops.settings import load_settings


@click.command()
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@data_option
def command(archive: Path, data: Path | None) -> None:
    """Write events, keys, users and artifacts to one archive, while the service runs.

    The archive opens every document, so guard it as you guard the data folder.
    """
    from ops.backup.writing import write_backup
    from ops.storage.artifacts import open_artifacts
    from ops.storage.databases import open_databases
    from ops.storage.raw import require_data

    settings = load_settings(data=data)
    require_data(settings)
    if archive.exists():
        raise click.ClickException(f"{archive} exists, and a backup never overwrites. Choose another name.")
    with closing(open_databases(settings)) as databases, progress_bar() as bar:
        task, artifacts = bar.add_task("Copying files", total=None), open_artifacts(settings)
        try:
            header, lacking = write_backup(settings, databases, artifacts, archive, lambda: bar.advance(task))
        except OSError as error:
            raise click.ClickException(f"{archive} cannot be written: {error.strerror}.") from None
    say(f"{archive} holds everything up to position {header.position}, in {archive.stat().st_size / 2**20:.1f} MiB.")
    if lacking:
        raise click.ClickException(
            f"It lacks {lacking} originals or texts, which are not in the artifact store. Check --data and "
            "DEEDBOOK_STORAGE_URL, and run `deedbook verify`."
        )
