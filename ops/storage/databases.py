"""Opening the event store and the read tables of a deployment."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from contracts.errors import Code, Unavailable
from contracts.store import EventStore
from ops.settings import Settings
from ops.storage.migrations import migrate_store, prepare_read_tables
from ops.storage.sqlite import SQLiteLog, scrub_sqlite, sqlite_engine
from projections.tables import ReadTables
from projections.views import all_projections

PATIENCE_SECONDS = 0.1


@dataclass
class Databases:
    store: EventStore
    tables: ReadTables
    scrub_tables: Callable[[list[str]], None]
    _scrubbed: int = 0

    def scrub(self, position: int) -> None:
        """One pass serves every erasure so far, so erasing many documents costs only a few."""
        if position > self._scrubbed:
            head = self.tables.catch_up()
            self.store.scrub()
            erasable = [table.name for it in all_projections() if it.erasable for table in it.tables]
            self.scrub_tables(erasable)
            self._scrubbed = head

    def close(self) -> None:
        self.tables.engine.dispose()
        self.store.close()


def open_databases(settings: Settings) -> Databases:
    """Migrates them if need be."""
    settings.data.mkdir(0o700, parents=True, exist_ok=True)
    if settings.database_url:
        return _open_postgres(settings.database_url.get_secret_value(), settings.database_connections)
    events, reads = settings.data / "events.sqlite", settings.data / "reads.sqlite"
    migrating = sqlite_engine(events, "FULL")
    try:
        migrate_store(migrating)
    finally:
        migrating.dispose()
    store, engine = SQLiteLog(events), sqlite_engine(reads)
    prepare_read_tables(engine)
    return Databases(store, ReadTables(engine, store), lambda tables: scrub_sqlite(reads, tables))


def _open_postgres(url: str, connections: int) -> Databases:
    from psycopg import OperationalError

    from ops.storage.postgres import connect, postgres_engine, reaching, scrub_postgres
    from ops.storage.postgres_log import PostgresLog

    try:
        connect(url).close()
    except OperationalError as error:  # At a start the operator needs libpq's own words, which hold no password.
        raise Unavailable(Code.DATABASE_UNAVAILABLE, f"PostgreSQL: {str(error).splitlines()[0]}.") from None
    # Two pools, since a projection that holds a connection of one reads keys through the other.
    engine = postgres_engine(url, connections // 2)
    with reaching():
        migrate_store(engine)
        prepare_read_tables(engine)
    store = PostgresLog(url, connections - connections // 2)
    return Databases(store, ReadTables(engine, store, PATIENCE_SECONDS), partial(scrub_postgres, engine))
