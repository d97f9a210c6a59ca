"""Reads one IMAP folder over TLS, through the standard library. It changes nothing there, not even a flag."""

import imaplib
import re
import ssl
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from rapidfuzz import process, utils

from deedbook.contracts.errors import Code, Refusal, Unavailable

TIMEOUT_SECONDS = 120
WINDOW = 20_000
"""How many messages one search covers, since imaplib takes no line of over a megabyte."""
MOST_NAMED = 10
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True)
class Account:
    host: str
    port: int
    user: str
    secret: Callable[[], str]
    """Gives the password or the token. It is asked at each connection, since a token expires."""
    oauth: bool = False
    starttls: bool = False
    ca_file: Path | None = None


class Folder:
    def __init__(self, connection: imaplib.IMAP4, name: str) -> None:
        self._connection = connection
        status, answer = connection.select(_quoted(name), readonly=True)
        if status != "OK":
            alike = process.extract(name, _folder_names(connection), processor=utils.default_process, limit=MOST_NAMED)
            hint = f" The account's folders include {', '.join(f'“{it}”' for it, *_ in alike)}." if alike else ""
            raise _refused(f"The folder {name} cannot be opened", _text(answer[0]) + hint)
        self._count = int(answer[-1] or 0)
        self.validity = int(connection.response("UIDVALIDITY")[1][-1])

    def uids(self, after: int, since: date | None) -> list[int]:
        """Returns the UIDs above `after`, in order, of the messages that arrived on or after `since`."""
        arrived = ["SINCE", f"{since.day}-{MONTHS[since.month - 1]}-{since.year}"] if since else []
        found: set[int] = set()
        # Last to first, so that a message which is deleted meanwhile shifts no other out of sight.
        for first in reversed(range(1, self._count + 1, WINDOW)):
            window = f"{first}:{'*' if first + WINDOW > self._count else first + WINDOW - 1}"
            lines = self._ask("SEARCH", window, "UID", f"{after + 1}:*", *arrived)
            found |= {int(uid) for line in lines if line for uid in line.split()}
        return sorted(uid for uid in found if uid > after)  # `n:*` takes in the last message, whatever its UID.

    def size(self, uid: int) -> int:
        sizes = (re.search(rb"RFC822\.SIZE (\d+)", it or b"") for it in self._ask("FETCH", str(uid), "(RFC822.SIZE)"))
        return next((int(size[1]) for size in sizes if size), 0)

    def fetch(self, uid: int, headers_only: bool = False) -> bytes | None:
        """Returns a message, or None if it has gone. Raises `Refusal` if the server cannot give it."""
        status, answer = self._connection.uid("FETCH", str(uid), f"(BODY.PEEK[{'HEADER' if headers_only else ''}])")
        if status != "OK":
            raise Refusal(Code.FILE_UNREADABLE, f"The mail server cannot give it: {_text(answer[0])}")
        return next((bytes(it[1]) for it in answer if isinstance(it, tuple)), None)

    def _ask(self, command: str, *arguments: str) -> list[Any]:
        status, answer = self._connection.uid(command, *arguments)
        if status != "OK":
            raise imaplib.IMAP4.error(answer[0])
        return answer


@contextmanager
def open_folder(account: Account, name: str) -> Iterator[Folder]:
    """Signs in and opens a folder. What waiting may mend is `Unavailable`, and the rest a `Refusal`."""
    connection = None
    try:
        context = _context(account.ca_file)
        if account.starttls:
            connection = imaplib.IMAP4(account.host, account.port, timeout=TIMEOUT_SECONDS)
            if "STARTTLS" not in connection.capabilities:
                raise Refusal(Code.BAD_SETTINGS, f"{account.host} offers no STARTTLS, so no password was sent.")
            connection.starttls(context)
        else:
            connection = imaplib.IMAP4_SSL(account.host, account.port, ssl_context=context, timeout=TIMEOUT_SECONDS)
        _sign_in(connection, account)
        yield Folder(connection, name)
        with suppress(OSError, imaplib.IMAP4.error):
            connection.logout()
    except ssl.SSLCertVerificationError as error:
        detail = (
            f"The certificate of {account.host} is not trusted: {error.verify_message}. Name its CA with --ca-file."
        )
        raise Refusal(Code.BAD_SETTINGS, detail) from None
    except (imaplib.IMAP4.error, OSError) as error:
        if isinstance(error, OSError) and error.filename:  # It is about a file of ours, and not the connection.
            raise
        hint = " If that port begins without TLS, add --starttls." if "WRONG_VERSION" in str(error) else ""
        detail = f"The mail server at {account.host}:{account.port} does not answer: {_text(error)}.{hint}"
        raise Unavailable(Code.SERVER_UNREACHABLE, detail) from None
    finally:
        with suppress(OSError):
            if connection and connection.state != "LOGOUT":
                connection.shutdown()


def _folder_names(connection: imaplib.IMAP4) -> list[str]:
    """Lists the folders as --folder takes them. A mail program may show them otherwise, such as without `INBOX.`."""
    status, lines = connection.list()
    names = []
    for line in lines if status == "OK" else ():
        head, literal = line if isinstance(line, tuple) else (line or b"", None)
        listed = re.fullmatch(r'\((.*?)\) (?:NIL|"\\?.") "?(.*?)"?', _text(head))
        if listed and "\\noselect" not in listed[1].lower():
            names.append(_decoded(_text(literal) if literal else re.sub(r"\\(.)", r"\1", listed[2])))
    return names


def _decoded(name: str) -> str:
    """Reads a folder's name from modified UTF-7."""

    def unshifted(run: re.Match[str]) -> str:
        with suppress(ValueError):
            return b64decode(run[1] + "==", b"+,").decode("utf-16-be") or "&"
        return run[0]

    return re.sub(r"&([A-Za-z0-9+,]*)-", unshifted, name)


def _context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise Refusal(Code.BAD_SETTINGS, f"{ca_file} holds no certificate in PEM.") from None


def _sign_in(connection: imaplib.IMAP4, account: Account) -> None:
    user, secret, offered = account.user, account.secret(), connection.capabilities
    if account.oauth and "AUTH=XOAUTH2" not in offered and "AUTH=OAUTHBEARER" in offered:
        name = user.replace("=", "=3D").replace(",", "=2C")
        mechanism, answers = "OAUTHBEARER", [f"n,a={name},\1auth=Bearer {secret}\1\1", "\1"]
    elif account.oauth:
        mechanism, answers = "XOAUTH2", [f"user={user}\1auth=Bearer {secret}\1\1"]
    else:
        mechanism, answers = "PLAIN", [f"\0{user}\0{secret}"]
    try:
        if mechanism == "PLAIN" and "AUTH=PLAIN" not in offered:
            connection.login(_quoted(user, encoded=False), secret)
        else:  # A refused token is answered with a challenge that says why, and that must be answered in turn.
            connection.authenticate(mechanism, lambda _: answers.pop(0).encode() if answers else b"")
    except imaplib.IMAP4.abort:
        raise
    except (imaplib.IMAP4.error, UnicodeEncodeError) as error:
        said = error.args[0] if isinstance(error, imaplib.IMAP4.error) else "it takes only ASCII"
        raise _refused(
            f"The mail server refused the {'token' if account.oauth else 'password'} of {user}", said
        ) from None


def _refused(what: str, said: object) -> Refusal | Unavailable:
    passing = re.search(r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]", _text(said))
    return (Unavailable if passing else Refusal)(Code.BAD_SETTINGS, f"{what}: {_text(said)}")


def _text(said: object) -> str:
    return said.decode(errors="replace") if isinstance(said, bytes) else str(said)


def _quoted(name: str, encoded: bool = True) -> str:
    """Writes a name as an IMAP string. A folder's is in modified UTF-7."""

    def shifted(run: re.Match[str]) -> str:
        return f"&{b64encode(run[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    written = re.sub(r"[^ -~]+", shifted, name.replace("&", "&-")) if encoded else name
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", written))
