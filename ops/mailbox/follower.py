"""Taking in each message of a folder once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from deedbook.contracts.errors import Code, Problem, Refusal, Unavailable
from deedbook.contracts.file_names import file_name
from deedbook.contracts.types import Lane
from deedbook.ops.client import Client, Upload
from deedbook.ops.mailbox.imap import Folder
from deedbook.ops.mailbox.memory import Memory, fingerprint
from deedbook.ops.mailbox.rules import Filing, Heading, Rule, filing_of


class Handled(NamedTuple):
    uid: int
    heading: Heading
    outcome: Literal["added", "present", "skipped", "refused"]
    upload: Upload | None = None
    error: Problem | None = None

    def as_json(self) -> dict[str, Any]:
        about = {"uid": self.uid, "from": self.heading.senders, "subject": self.heading.subject}
        receipt = self.upload.model_dump(mode="json", exclude={"is_new"}) if self.upload else {}
        return about | {"outcome": self.outcome} | receipt | ({"error": self.error.model_dump()} if self.error else {})


@dataclass
class Follower:
    client: Client
    memory: Memory
    rules: Sequence[Rule]
    since: date | None
    split: bool
    max_file_mib: int
    _retried: bool = False

    def forget_lost(self) -> int:
        """Forgets the messages that came after the backup which the server was restored from. Returns how many.

        An erased document is not lost, since its events stay. A user with scopes cannot tell one that was moved away.
        """
        if self.client.get("/auth/validate")["scopes"]:
            return 0
        return self.memory.forget_latest(lambda id: not self.client.get("/audit", document_id=id, limit=1)["items"])

    def waiting(self, folder: Folder) -> list[int]:
        """Returns the UIDs that are new and, the first time in a run, those that were refused before."""
        # Earlier messages are looked at again when the date changes, or a rule that decides what is skipped.
        last_skip = max((at for at, rule in enumerate(self.rules, 1) if rule.skip), default=0)
        choice = sha256(repr([self.since, *self.rules[:last_skip]]).encode()).hexdigest()
        new = folder.uids(self.memory.last_uid(folder.validity, choice), self.since)
        earlier, self._retried = [] if self._retried else self.memory.refused(), True
        return [*earlier, *new]

    def take(self, folder: Folder, uid: int, lane: Lane) -> Handled:
        """Uploads a message, and only then remembers it. The server answers a repeat of the same bytes with the first.

        Raises for what would stop every message, such as a server that is down.
        """
        heading = Heading([], [], "")
        try:
            too_large = folder.size(uid) > self.max_file_mib << 20
            message = folder.fetch(uid, headers_only=too_large)
            filing = filing_of(self.rules, heading := Heading.of(message or b""))
            if message is None or filing is None:
                self.memory.note(uid)
                return Handled(uid, heading, "skipped")
            if too_large:
                detail = (
                    f"It is larger than {self.max_file_mib} MiB. Raise DEEDBOOK_MAX_FILE_MIB, here and on the server."
                )
                raise Refusal(Code.FILE_TOO_LARGE, detail)
            upload = (
                None if self.memory.has(mark := fingerprint(message)) else self._send(message, heading, filing, lane)
            )
        except Refusal as refusal:
            if refusal.code in (Code.UNAUTHENTICATED, Code.SERVER_UNREACHABLE):
                raise (Unavailable(*refusal.args) if refusal.code is Code.SERVER_UNREACHABLE else refusal) from None
            self.memory.note(uid, refused=True)
            return Handled(uid, heading, "refused", error=refusal.problem)
        added = upload.document_id if upload and upload.is_new else None
        self.memory.note(uid, mark, added)
        return Handled(uid, heading, "added" if added else "present", upload)

    def _send(self, message: bytes, heading: Heading, filing: Filing, lane: Lane) -> Upload:
        subject = heading.subject.replace("/", "-").replace("\\", "-")[:200]
        form: dict[str, Any] = {
            "document_type": filing.type,
            "tags": json.dumps(filing.tags),
            "split": self.split or None,
        }
        if filing.entity:
            form["entity_type"], _, form["entity_id"] = filing.entity.partition(":")
        return self.client.upload((file_name(f"{subject or 'message'}.eml"), message), lane=lane, **form)
