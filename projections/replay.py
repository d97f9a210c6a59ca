"""Building projections afresh beside the live tables, which keep answering meanwhile."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Column, Connection, Index, MetaData, Table, except_, select

from contracts.events.base import Envelope
from projections.projection import Projection
from projections.tables import BATCH, ReadTables, lock, project


def replay(
    tables: ReadTables,
    projections: Sequence[Projection],
    batches: Iterable[Sequence[Envelope]] = (),
    on_progress: Callable[[int], None] = lambda position: None,
) -> int:
    """Events come from `batches`, and from the store where those have holes or end. Returns the position."""
    with _rebuilt(tables, projections, batches, on_progress) as (connection, stand_ins, position):
        for table, stand_in in stand_ins.items():
            connection.execute(table.delete())
            connection.execute(table.insert().from_select(table.c.keys(), select(stand_in)))
    return position


def differences(tables: ReadTables, projections: Sequence[Projection]) -> dict[str, int]:
    """For each table that differs from a fresh replay, how many rows are wrong, missing or extra."""
    with _rebuilt(tables, projections, (), lambda position: None) as (connection, stand_ins, _):

        def only_in(one: Table, other: Table) -> set[object]:
            return set(connection.scalars(select(except_(select(one), select(other)).subquery().c[0])))

        counts = {live.name: len(only_in(live, new) | only_in(new, live)) for live, new in stand_ins.items()}
    return {name: count for name, count in counts.items() if count}


def _stand_ins(projections: Sequence[Projection]) -> tuple[MetaData, dict[Table, Table]]:
    """Temporary tables: two replays do not meet, and one that is killed leaves no text behind."""
    metadata, stand_ins = MetaData(), {}
    for table in (table for projection in projections for table in projection.tables):
        columns = [Column(it.name, it.type, primary_key=it.primary_key, autoincrement=False) for it in table.c]
        stand_in = stand_ins[table] = Table(f"replay_{table.name}", metadata, *columns, prefixes=["TEMPORARY"])
        for number, index in enumerate(table.indexes):
            Index(f"{stand_in.name}_{number}", *(stand_in.c[column.name] for column in index.columns))
    return metadata, stand_ins


@contextmanager
def _rebuilt(
    tables: ReadTables,
    projections: Sequence[Projection],
    batches: Iterable[Sequence[Envelope]],
    on_progress: Callable[[int], None],
) -> Iterator[tuple[Connection, dict[Table, Table], int]]:
    """Stand-ins at exactly the live tables' position, which is locked."""
    metadata, stand_ins = _stand_ins(projections)
    reached = 0

    def apply(envelopes: Sequence[Envelope], limit: int) -> None:
        nonlocal reached
        batch = []
        for envelope in envelopes:
            if envelope.previous == reached and envelope.position <= limit:
                batch.append(envelope)
                reached = envelope.position
        project(connection, tables.store, batch, projections, stand_ins)
        on_progress(reached)

    def fill(limit: int) -> None:
        while reached < limit:
            apply(tables.store.after(reached, BATCH), limit)

    head = tables.catch_up()
    with tables.connect() as connection:
        try:
            metadata.create_all(connection, checkfirst=False)
            for batch in filter(None, batches):
                fill(min(batch[0].previous, head))
                apply(batch, head)
                connection.commit()
            fill(head)
            fill(tables.position())
            connection.commit()
            fill(position := lock(connection))
            yield connection, stand_ins, position
            connection.commit()
        finally:
            connection.invalidate()  # Closes it for good, which drops the temporary tables.
