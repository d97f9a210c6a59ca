"""The audit stream."""

from contextlib import suppress

from contracts.api.audit import AuditFilter, AuditItem
from contracts.api.base import Listing
from contracts.errors import Refusal
from contracts.events.versions import ReviewApproved
from gateway.access import route
from gateway.call import Call, Calling
from projections.views import audit


def _with_corrections(call: Call, item: AuditItem) -> AuditItem:
    """The log has only their hash. Their text is an artifact, which goes with its version."""
    if item.type != ReviewApproved.TYPE:
        return item
    changes: object = []
    if digest := item.data["corrections"]:
        changes = None
        with suppress(Refusal):
            stored = call.services.contents(item.subject.document_id or "", item.subject.id).changes(digest)
            changes = stored.model_dump(mode="json")["changes"]
    return item.model_copy(update={"data": item.data | {"corrections": changes}})


@route("GET", "/audit", "reader", query=AuditFilter)
def list_events(call: Calling) -> Listing[AuditItem]:
    """Events about the documents and entities that the caller may see. Admins see all."""
    with call.tables() as tables:
        found = audit.list_events(tables, call.principal, call.services.keys(), call.query(AuditFilter))
    return found.model_copy(update={"items": [_with_corrections(call, item) for item in found.items]})
