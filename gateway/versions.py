"""Looking a version up for a caller."""

from contracts.api.base import Listing
from contracts.api.documents import Ingestion, Receipt
from contracts.errors import Code, Refusal
from contracts.words import Phase
from contracts.work import Queue
from domain.document import Document
from domain.version import Version
from domain.waiting import waiting_for
from gateway.call import Call
from projections import shelf

_QUEUES: dict[Phase | None, Queue] = {None: "extract", "extracting": "extract", "ocr": "ocr", "embedding": "index"}


def receipt(call: Call, version_id: str) -> Receipt:
    with call.tables() as tables:
        return shelf.get_ingestion(tables, call.principal, version_id).receipt


def with_reason(call: Call, listing: Listing[Ingestion]) -> Listing[Ingestion]:
    """Adds why the versions that are under way wait, if they do."""
    queues = {it.version_id: _QUEUES[it.phase] for it in listing.items if it.state in ("pending", "indexing")}
    reasons = {queue: waiting_for(call.services.ledger.view(), queue) for queue in set(queues.values())}
    items = [
        it.model_copy(update={"waiting_for": reasons[queues[it.version_id]]}) if it.version_id in queues else it
        for it in listing.items
    ]
    return listing.model_copy(update={"items": items})


def load_version(call: Call, version_id: str) -> Version:
    """One that the caller may see, and that still has its contents."""
    with call.tables() as tables:
        document_id = shelf.version_row(tables, call.principal, version_id).document_id
    version = call.services.ledger.view().load(Document, document_id).version(version_id)
    if version.gone:
        raise Refusal(Code.NOT_FOUND, "This version has been purged.")
    return version
