"""Writing a backup while the service runs."""

import json
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from sqlalchemy import select, text

from contracts import layout
from contracts.errors import Code, Refusal, Unavailable
from contracts.events.documents import DocumentErased
from contracts.events.versions import PurgeStarted
from contracts.ports import ArtifactStore
from contracts.store import EventStore
from ops.backup.archive import ARTIFACTS, EVENTS, HEADER, KEPT, VAULT, Header, Row, position_column
from ops.settings import Settings
from ops.storage.databases import Databases
from ops.storage.durable import sync
from ops.storage.migrations import FORMAT
from ops.storage.raw import snapshot
from projections.projection import moment
from projections.tables import ReadTables
from projections.views.versions import files, versions

MOST_TRIES = 20


def write_backup(
    settings: Settings, databases: Databases, artifacts: ArtifactStore, path: Path, on_file: Callable[[], None]
) -> tuple[Header, int]:
    """The archive appears under its name only when it is finished. Also returns how many files it lacks."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        (part := Path(folder, "part")).touch(0o600)
        with ZipFile(part, "w", ZIP_DEFLATED) as archive:
            header = _fill(archive, settings, databases.store, artifacts, on_file)
            lacking = len(
                _needed(databases.tables, header) - {name.removeprefix(ARTIFACTS) for name in archive.namelist()}
            )
        sync(part)
        part.rename(path)
    sync(path.parent)
    return header, lacking


def _needed(tables: ReadTables, header: Header) -> set[str]:
    """The originals of the versions in the backup, and the texts of those that had theirs by then."""
    held = select(versions, files.c.file_id).join(files, files.c.version_id == versions.c.id)
    needed = set()
    with tables.fresh() as connection:
        for row in connection.execute(held.where(versions.c.position <= header.position)):
            needed.add(layout.original(row.document_id, row.id, row.file_id))
            if row.text and row.state_since < moment(header.created_at):
                needed.add(layout.text(row.document_id, row.id, row.text))
    return needed


def _fill(
    archive: ZipFile, settings: Settings, store: EventStore, artifacts: ArtifactStore, on_file: Callable[[], None]
) -> Header:
    """Bytes come before their event, so artifacts that are listed after a snapshot cover it, unless an erasure
    took some away meanwhile. A first pass does the bulk, which keeps that window short.
    """
    copied: set[str] = set()

    def copy_artifacts() -> None:
        for key, _, _ in artifacts.under(layout.DOCUMENTS):
            if key not in copied and KEPT.fullmatch(key):
                with suppress(Refusal, FileNotFoundError), artifacts.local(key) as source, source.open("rb") as content:
                    _add(archive, ARTIFACTS + key, content, ZIP_STORED if "/originals/" in key else ZIP_DEFLATED)
                    copied.add(key)
                    on_file()

    copy_artifacts()
    for _ in range(MOST_TRIES):
        with tempfile.TemporaryFile(dir=settings.data) as events, tempfile.TemporaryFile(dir=settings.data) as vault:
            began, position = datetime.now(UTC), _dump(settings, events, vault)
            copy_artifacts()
            if _erased_after(store, position):
                continue
            for name, dumped in ((EVENTS, events), (VAULT, vault)):
                dumped.seek(0)
                _add(archive, name, dumped, ZIP_DEFLATED)
        header = Header(format=FORMAT, created_at=began, position=position)
        archive.writestr(HEADER, header.model_dump_json())
        return header
    raise Unavailable(Code.BUSY, "Documents are being erased without a pause. Back up when that is over.")


def _add(archive: ZipFile, name: str, content: IO[bytes], compression: int) -> None:
    entry = ZipInfo(name)
    entry.compress_type, entry.external_attr = compression, 0o600 << 16
    with archive.open(entry, "w", force_zip64=True) as target:
        shutil.copyfileobj(content, target, 1 << 20)


def _dump(settings: Settings, events: IO[bytes], vault: IO[bytes]) -> int:
    position = 0
    with snapshot(settings) as connection:
        column, streaming = position_column(connection), {"yield_per": 1000}
        log = text(f"SELECT {column}, originator_id, originator_version, topic, state FROM events ORDER BY {column}")
        for position, stream, version, type_, state in connection.execute(log, execution_options=streaming):
            row = Row(position=position, stream=stream, version=version, type=type_, state=json.loads(state))
            events.write(row.model_dump_json().encode() + b"\n")
        # Sessions, leases and the tokens of running servers mean nothing in another place.
        lasting = text("""SELECT name, owner, value, expires FROM vault
            WHERE (expires IS NULL AND substr(owner, 1, 6) <> 'local:') OR substr(name, 1, 8) = 'request:'""")
        for entry in connection.execute(lasting, execution_options=streaming):
            vault.write(json.dumps(entry._asdict()).encode() + b"\n")
    return position


def _erased_after(store: EventStore, position: int) -> bool:
    head = store.head()
    while position < head:
        batch = store.after(position, 1000)
        if any(isinstance(envelope.event, DocumentErased | PurgeStarted) for envelope in batch):
            return True
        position = batch[-1].position
    return False
