"""What `deedbook mailbox` remembers between runs. It is numbers, ids and hashes, and none of any message's text."""

import re
import sqlite3
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

IDENTIFYING = re.compile(rb"^(?:message-id|date|from|to|subject):.*(?:\n[ \t].*)*", re.I | re.M)
SCHEMA = """
CREATE TABLE IF NOT EXISTS taken (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS added (number INTEGER PRIMARY KEY, fingerprint TEXT, document TEXT);
CREATE TABLE IF NOT EXISTS places (folder TEXT PRIMARY KEY, validity INTEGER, choice TEXT, uid INTEGER);
CREATE TABLE IF NOT EXISTS refused (folder TEXT, uid INTEGER, PRIMARY KEY (folder, uid));
"""


def fingerprint(message: bytes) -> str:
    """Returns what tells a message from all others, and stays when a server that it is moved to adds headers.

    A Message-ID alone would not do: some messages have none, and some scanners give all theirs the same.
    """
    head, _, body = message.replace(b"\r\n", b"\n").partition(b"\n\n")
    headers = sorted(b" ".join(header.split()) for header in IDENTIFYING.findall(head))
    return sha256(b"\n".join([*headers, body.rstrip()])).hexdigest()


class Memory:
    """The messages of one account that were taken, and how far one of its folders has been read."""

    def __init__(self, file: Path, folder: str) -> None:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._database, self._folder = sqlite3.connect(file, timeout=60), folder
        self._database.executescript(SCHEMA)

    def close(self) -> None:
        self._database.close()

    def last_uid(self, validity: int, choice: str) -> int:
        """Returns the last UID that was dealt with. Under a new UIDVALIDITY or `choice` of messages, none was."""
        place = "SELECT uid FROM places WHERE (folder, validity, choice) = (?, ?, ?)"
        if row := self._database.execute(place, (self._folder, validity, choice)).fetchone():
            return int(row[0])
        with self._database:
            self._database.execute("REPLACE INTO places VALUES (?, ?, ?, 0)", (self._folder, validity, choice))
            self._database.execute("DELETE FROM refused WHERE folder = ?", (self._folder,))
        return 0

    def refused(self) -> list[int]:
        rows = self._database.execute("SELECT uid FROM refused WHERE folder = ? ORDER BY uid", (self._folder,))
        return [uid for (uid,) in rows]

    def has(self, fingerprint: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM taken WHERE fingerprint = ?", (fingerprint,)).fetchone())

    def forget_latest(self, is_lost: Callable[[str], bool]) -> int:
        """Forgets the latest messages as long as their documents are lost, and returns how many.

        If there are any, every folder is read from its start again.
        """
        latest, forgotten = "SELECT number, fingerprint, document FROM added ORDER BY number DESC LIMIT 1", 0
        while (row := self._database.execute(latest).fetchone()) and is_lost(row[2]):
            with self._database as database:
                database.execute("DELETE FROM added WHERE number = ?", (row[0],))
                database.execute("DELETE FROM taken WHERE fingerprint = ?", (row[1],))
                database.execute("DELETE FROM places")
            forgotten += 1
        return forgotten

    def note(self, uid: int, fingerprint: str | None = None, added: str | None = None, refused: bool = False) -> None:
        """Records that a message has been dealt with. With a `fingerprint` it is not taken again.

        `added` is the id of the document that it became, if that is new.
        """
        with self._database as database:
            database.execute("UPDATE places SET uid = max(uid, ?) WHERE folder = ?", (uid, self._folder))
            database.execute("DELETE FROM refused WHERE (folder, uid) = (?, ?)", (self._folder, uid))
            if refused:
                database.execute("INSERT INTO refused VALUES (?, ?)", (self._folder, uid))
            if fingerprint:
                database.execute("INSERT OR IGNORE INTO taken VALUES (?)", (fingerprint,))
            if added:
                database.execute("INSERT INTO added (fingerprint, document) VALUES (?, ?)", (fingerprint, added))
