"""The embedded databases: one SQLite file for the event store, and one for the read tables."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import (
    SQLiteApplicationRecorder,
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteCursor,
    SQLiteDatastore,
)
from sqlalchemy import URL, Engine, create_engine, event

from contracts.errors import Code, Unavailable
from contracts.store import Commit
from ops.storage.event_log import EVENTS, EventLog, Query, guard_and_write_vault

LOCK_SECONDS = 30
SCRUB_SECONDS = 2


def _prepare(connection: sqlite3.Connection, synchronous: str) -> None:
    for pragma in ("journal_mode=WAL", "secure_delete=ON", f"synchronous={synchronous}"):
        connection.execute(f"PRAGMA {pragma}")


def sqlite_engine(path: Path, synchronous: str = "NORMAL") -> Engine:
    """NORMAL may lose the last commits in a power cut, which the read tables get back from the log."""
    path.touch(0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": LOCK_SECONDS},
        pool_size=8,
        max_overflow=-1,
        hide_parameters=True,
    )
    event.listen(engine, "connect", lambda connection, _: _prepare(connection, synchronous))
    return engine


def scrub_sqlite(path: Path, tables: Iterable[str]) -> None:
    """Leaves no trace of deleted rows in the file or its journal.

    secure_delete misses the copies that balancing a b-tree leaves in a page's free space, so the tables are written
    afresh. That costs far less than a VACUUM of the whole file.
    """
    try:
        with closing(sqlite3.connect(path, timeout=SCRUB_SECONDS, isolation_level=None)) as connection:
            _prepare(connection, "FULL")
            connection.execute("PRAGMA temp_store=MEMORY")
            connection.execute("BEGIN IMMEDIATE")
            for table in tables:
                connection.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
                connection.execute(f"DELETE FROM {table}")
                connection.execute(f"INSERT INTO {table} SELECT * FROM kept")
                connection.execute("DROP TABLE kept")
            connection.execute("COMMIT")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.OperationalError:
        busy = True
    if busy:
        raise Unavailable(Code.BUSY, "The database is too busy or too full to be cleared of erased text yet.")


def _query(cursor: SQLiteCursor) -> Query:
    def query(sql: str, parameters: list[Any]) -> list[Any]:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())

    return query


class _Pool(SQLiteConnectionPool):
    def _create_connection(self) -> SQLiteConnection:
        connection = super()._create_connection()
        _prepare(connection._sqlite_conn, "FULL")
        return connection


class _Recorder(SQLiteApplicationRecorder):
    def __init__(self, datastore: SQLiteDatastore) -> None:
        super().__init__(datastore, EVENTS)
        # Our table declares its rowid as a column, so that a VACUUM or a dump never renumbers the log.
        self.insert_events_statement = f"INSERT INTO {EVENTS} VALUES (NULL, ?, ?, ?, ?)"

    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> Sequence[int] | None:
        # The library begins a deferred transaction, which takes the write lock at its first write.
        c.execute("DELETE FROM vault WHERE 0")
        guard_and_write_vault(_query(c), kwargs["commit"])
        return super()._insert_events(c, stored_events)


class SQLiteLog(EventLog):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._committed = threading.Condition()
        self._datastore = SQLiteDatastore(path.resolve().as_uri(), originator_id_type="text")
        self._datastore.pool = _Pool(
            db_name=path.resolve().as_uri(),
            lock_timeout=LOCK_SECONDS,
            pool_size=16,
            max_overflow=100,
            pool_timeout=LOCK_SECONDS,
        )
        super().__init__(_Recorder(self._datastore), self._read_only)

    @contextmanager
    def _read_only(self) -> Iterator[Query]:
        with self._datastore.transaction(commit=False) as cursor:
            yield _query(cursor)

    def commit(self, commit: Commit) -> None:
        super().commit(commit)
        with self._committed:
            self._committed.notify_all()

    def wait(self, position: int, seconds: float) -> None:
        with self._committed:
            if self.head() <= position:
                self._committed.wait(seconds)

    def scrub(self) -> None:
        scrub_sqlite(self._path, ["vault"])

    def close(self) -> None:
        self._datastore.close()
