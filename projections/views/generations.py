"""Which generations should the index hold? One that is being written has no count of chunks yet."""

from sqlalchemy import Column, Integer, Table, Text

from contracts.events import versions as events
from contracts.events.base import Envelope
from contracts.events.documents import DocumentErased
from projections.projection import Projection, metadata
from projections.rows import Rows

generations = Table(
    "generations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, index=True),
    Column("version_id", Text, index=True),
    Column("chunks", Integer),
)
PROJECTION = Projection("generations", generations)


@PROJECTION.on
def _begun(event: events.IndexingRequested | events.ReindexRequested, envelope: Envelope, rows: Rows) -> None:
    rows.insert(generations, event.generation_id, document_id=envelope.stream, version_id=event.version_id)


@PROJECTION.on
def _whole(event: events.VersionIndexed | events.VersionReindexed, envelope: Envelope, rows: Rows) -> None:
    rows.update(generations, event.generation_id, chunks=event.chunks)


@PROJECTION.on
def _retired(event: events.GenerationRetired, envelope: Envelope, rows: Rows) -> None:
    rows.delete(generations, event.generation_id)


@PROJECTION.on
def _erased(event: DocumentErased, envelope: Envelope, rows: Rows) -> None:
    rows.delete_where(generations, document_id=envelope.stream)
