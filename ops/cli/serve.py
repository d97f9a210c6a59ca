"""`deedbook serve`."""

import gc
import os
import signal
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from deedbook.contracts.errors import Code, Unavailable
from deedbook.ops.cli._options import data_option, say
from deedbook.ops.settings import load_settings
from deedbook.ops.transports.transport import ALL_ROLES


def _roles(text: str) -> frozenset[str]:
    roles = frozenset(role.strip() for role in text.split(","))
    if not roles <= set(ALL_ROLES):
        raise click.BadParameter(f"the roles are {', '.join(ALL_ROLES)}")
    return roles


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8400, show_default=True, help="0 picks a free port.")
@click.option(
    "--roles",
    type=_roles,
    default=",".join(ALL_ROLES),
    metavar="A,B",
    show_default=True,
    help="What this process does in a cluster.",
)
def command(data: Path | None, host: str, port: int, roles: frozenset[str]) -> None:
    """Run the service."""
    from deedbook.ops.logs import configure_logs
    from deedbook.ops.server import serving

    settings, stopping = load_settings(data=data), threading.Event()
    configure_logs(settings.log_level)
    os.umask(0o077)

    def stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second signal does not wait.
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with ExitStack() as stack:
        while True:
            try:
                server = stack.enter_context(serving(settings, host, port, roles))
                break
            except Unavailable as error:
                if error.code is not Code.DATABASE_UNAVAILABLE or not settings.database_url:
                    raise
                say(f"Waiting for the database. {error.detail}", err=True)
                if stopping.wait(2):
                    return
        gc.freeze()  # Or each full collection walks all the modules, and holds up every request meanwhile.
        with suppress(OSError):  # The output may go to a disk that is full.
            say(f"Deedbook is at {server.url}, with its data in {settings.data}")
            if server.new_token:
                say(f"The admin's token, shown only this once: {server.new_token}")
            if server.sign_in_url:
                say(f"This link signs the admin in once: {server.sign_in_url}")
        stopping.wait()
