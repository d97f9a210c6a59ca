"""`deedbook mailbox`."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from functools import partial
from hashlib import sha256
from pathlib import Path

import click
from platformdirs import user_state_path
from pydantic import ValidationError

from deedbook.contracts.errors import Code, DeedbookError, Refusal, Unavailable
from deedbook.ops.cli._options import data_option, entity_option, json_option, progress_bar, say, say_json, type_option
from deedbook.ops.client import connect
from deedbook.ops.folders import Entity
from deedbook.ops.intake import MANY
from deedbook.ops.mailbox.follower import Follower, Handled
from deedbook.ops.mailbox.imap import Account, open_folder
from deedbook.ops.mailbox.memory import Memory
from deedbook.ops.mailbox.rules import Rule, load_rules
from deedbook.ops.settings import Settings, load_settings

PASSWORD, TOKEN = "DEEDBOOK_IMAP_PASSWORD", "DEEDBOOK_IMAP_TOKEN"
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
COMMAND_SECONDS = 120


@click.command()
@click.option("--host", required=True, help="The IMAP server.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 993, or 143 with --starttls.")
@click.option("--user", required=True, help="The account's login name.")
@click.option("--folder", default="INBOX", show_default=True, help="The IMAP folder.")
@click.option("--password-file", type=FILE, help=f"A file that holds the password. Or set {PASSWORD}.")
@click.option("--token-file", type=FILE, help=f"A file that holds an OAuth access token. Or set {TOKEN}.")
@click.option("--token-command", help="A command that prints a current OAuth access token.")
@click.option("--starttls", is_flag=True, help="Begin TLS after connecting, on a server that needs that.")
@click.option("--ca-file", type=FILE, help="The certificates to trust, in place of the system's.")
@click.option("--rules", "rules_file", type=FILE, help="A TOML file of rules by sender, recipient and subject.")
@entity_option
@type_option
@click.option("--tag", "tags", multiple=True, help="A tag for every message. It can be repeated.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), help="Leave out the messages that arrived before this day.")
@click.option("--whole", is_flag=True, help="Keep each message and its attachments as one document.")
@click.option("--once", is_flag=True, help="Check once, and exit. Exits 1 if any message is refused.")
@click.option("--interval", type=click.FloatRange(0.1), default=60, show_default=True, help="Seconds between checks.")
@json_option
@data_option
def command(
    host: str,
    port: int | None,
    user: str,
    folder: str,
    password_file: Path | None,
    token_file: Path | None,
    token_command: str | None,
    starttls: bool,
    ca_file: Path | None,
    rules_file: Path | None,
    entity: Entity | None,
    document_type: str | None,
    tags: tuple[str, ...],
    since: datetime | None,
    whole: bool,
    once: bool,
    interval: float,
    as_json: bool,
    data: Path | None,
) -> None:
    """Upload each message in an IMAP folder, until stopped.

    Each attachment becomes a document of its own. Nothing on the mail server is deleted, moved or marked as read.
    --entity and --type apply where no rule gives one.
    """
    oauth, secret = _credentials(password_file, token_file, token_command)
    account = Account(host, port or (143 if starttls else 993), user, secret, oauth, starttls, ca_file)
    rules = [*(load_rules(rules_file) if rules_file else []), *_default_rule(entity, document_type, tags)]
    settings = load_settings(data=data)
    client = connect(settings)
    installation = client.get("/auth/validate")["installationId"]
    name = sha256(f"{user}@{host}".casefold().encode()).hexdigest()[:32]
    with closing(Memory(user_state_path("deedbook") / "mailboxes" / installation / f"{name}.sqlite", folder)) as memory:
        follower = Follower(client, memory, rules, since and since.date(), not whole, settings.max_file_mib)
        look = partial(_take_waiting, follower, account, folder, as_json)
        if not once:
            say(f"Following {folder} of {user}", err=True)
            _follow(look, follower, settings, interval)
        elif look(threading.Event())["refused"]:
            raise SystemExit(1)


def _credentials(
    password_file: Path | None, token_file: Path | None, token_command: str | None
) -> tuple[bool, Callable[[], str]]:
    """Returns whether the secret is a token, and how to get it. None is an option, which all users could see."""
    if sum(map(bool, (password_file, token_file, token_command))) > 1:
        raise click.UsageError("Give only one of --password-file, --token-file and --token-command.")
    if token_command:
        return True, partial(_printed_by, token_command)
    if file := password_file or token_file:
        return bool(token_file), lambda: file.read_text("utf-8-sig").rstrip("\r\n")
    if not (secret := os.environ.get(PASSWORD) or os.environ.get(TOKEN)):
        if not sys.stdin.isatty():
            raise click.UsageError(f"Give --password-file, --token-file or --token-command, or set {PASSWORD}.")
        return False, partial(str, click.prompt("Password", hide_input=True, err=True))
    return not os.environ.get(PASSWORD), lambda: secret


def _printed_by(command: str) -> str:
    try:
        done = subprocess.run(shlex.split(command), stdout=subprocess.PIPE, text=True, timeout=COMMAND_SECONDS)
    except (OSError, ValueError) as error:
        raise Refusal(Code.BAD_SETTINGS, f"--token-command cannot be run: {error}") from None
    except subprocess.TimeoutExpired:
        raise Unavailable(Code.BAD_SETTINGS, "--token-command did not end in time.") from None
    if done.returncode or not done.stdout.strip():
        raise Unavailable(Code.BAD_SETTINGS, f"--token-command gave no token, and ended with {done.returncode}.")
    return done.stdout.strip()


def _default_rule(entity: Entity | None, document_type: str | None, tags: tuple[str, ...]) -> list[Rule]:
    given = {"entity": entity and ":".join(entity), "type": document_type, "tags": list(tags)}
    try:
        return [Rule.model_validate(given)] if any(given.values()) else []
    except ValidationError as error:
        raise click.UsageError("; ".join(f"{it['loc'][0]}: {it['msg']}" for it in error.errors())) from None


def _take_waiting(
    follower: Follower, account: Account, name: str, as_json: bool, stopping: threading.Event
) -> Counter[str]:
    outcomes = Counter[str]()
    if lost := follower.forget_lost():
        say(f"The server lacks the last {lost} of the messages taken, as after a restore. Taking them again.", err=True)
    with open_folder(account, name) as folder:
        if not (uids := follower.waiting(folder)):
            return outcomes
        many = len(uids) > MANY
        with progress_bar() as bar:
            for uid in bar.track(uids, description="Taking in"):
                _report(handled := follower.take(folder, uid, "import" if many else "interactive"), as_json, many)
                outcomes[handled.outcome] += 1
                if stopping.is_set():
                    break
    if many and not as_json:
        counts = [outcomes[it] for it in ("added", "present", "skipped", "refused")]
        say("{} added, {} already there, {} skipped, {} refused.".format(*counts))
    return outcomes


def _report(handled: Handled, as_json: bool, quiet: bool) -> None:
    if as_json:
        say_json(handled.as_json())
        return
    which = f"Message {handled.uid} from {', '.join(handled.heading.senders) or 'nobody'}, “{handled.heading.subject}”"
    if handled.error:
        say(f"{which}: refused: {handled.error.detail} ({handled.error.code})", err=True)
    elif not quiet:
        say(f"{which}: {'already there' if handled.outcome == 'present' else handled.outcome}")
    for warning in handled.upload.warnings if handled.upload else []:
        say(f"{which}: {warning.detail} ({warning.code})", err=True)


def _follow(look: Callable[[threading.Event], object], follower: Follower, settings: Settings, interval: float) -> None:
    """Looks until stopped. After a look that succeeded it waits out a refusal too, such as of an expired token."""
    stopping, outage, has_worked = threading.Event(), None, False
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    while True:
        pause = interval
        try:
            if outage:
                follower.client.close()
                follower.client = connect(settings)  # A local server has a new token after each start.
            look(stopping)
            outage, has_worked = None, True
        except DeedbookError as error:
            if isinstance(error, Refusal) and not has_worked:
                raise
            if outage != error.detail:
                say(f"Waiting: {error.detail}", err=True)
            # A mail server locks an account whose password is often wrong.
            outage, pause = error.detail, interval * (10 if isinstance(error, Refusal) else 1)
        if stopping.wait(pause):
            return
