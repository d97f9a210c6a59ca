"""Turning stored events into the messages of /live."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from contracts.events.documents import DocumentErased
from gateway.rebuild_feed import rebuild_messages
from projections.views.versions import versions

Message = dict[str, Any]
Feed = Callable[[Connection, Sequence[Row[Any]]], list[Message]]
"""Gets the audit rows that the listener may see, in order."""


def _documents(connection: Connection, events: Sequence[Row[Any]]) -> list[Message]:
    """One message a version, with its present state, however many events it had."""
    latest = {event.subject_id: event.at for event in events if event.subject_type == "version"}
    progress = [
        {
            "type": "ingestion.progress",
            "documentId": row.document_id,
            "versionId": row.id,
            "state": row.state,
            "phase": row.phase,
            "completedPages": row.completed_pages,
            "totalPages": row.total_pages,
            "timestamp": latest[row.id],
        }
        for row in connection.execute(select(versions).where(versions.c.id.in_(latest)))
    ]
    erased = [event for event in events if event.type == DocumentErased.TYPE]
    return progress + [{"type": it.type, "documentId": it.document_id, "timestamp": it.at} for it in erased]


FEEDS: list[Feed] = [_documents, rebuild_messages]
