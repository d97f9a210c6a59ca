"""The archive's format: a ZIP file with a header, the log and the vault as JSON lines, and the artifacts."""

import re
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from contracts.shape import Shape

HEADER = "deedbook.json"
EVENTS = "events.jsonl"
VAULT = "vault.jsonl"
ARTIFACTS = "artifacts/"
KEPT = re.compile(r"(documents/[\w-]+/[\w-]+/)(manifest\.json|(originals|text|corrections)/\w[\w.-]*)", re.ASCII)
"""The keys of the artifacts that cannot be made again. The first group is the version's folder."""


class Header(Shape):
    format: int
    created_at: datetime
    position: int


class Row(Shape):
    """An event as it is stored, so that a backup never reshapes one."""

    position: int
    stream: str
    version: int
    type: str
    state: dict[str, Any]


def position_column(connection: Connection) -> str:
    return "rowid" if connection.dialect.name == "sqlite" else "notification_id"
