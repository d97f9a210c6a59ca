"""Maintenance requests."""

from litestar.params import FromPath, JSONBody

from contracts.api.audit import AuditItem
from contracts.api.base import Listing, Paging
from contracts.api.maintenance import (
    Assignment,
    ExpenseView,
    NewExpense,
    NewRequest,
    RequestFilter,
    RequestPatch,
    RequestView,
    StatusChange,
)
from contracts.errors import Code, Refusal
from domain.commands import maintenance as commands
from gateway.access import route
from gateway.call import Call, Calling
from projections.views import audit, maintenance
from projections.views.documents import require_document

REQUEST = "/maintenance-requests/{request_id:str}"


def _view(call: Call, request_id: str) -> RequestView:
    with call.tables() as tables:
        return maintenance.get_request(tables, call.principal, call.installation, request_id)


def _require(call: Call, request_id: str | None, document_id: str | None = None) -> None:
    with call.tables() as tables:
        if request_id:
            maintenance.request_row(tables, call.principal, request_id)
        if document_id:
            require_document(tables, call.principal, document_id)


@route("GET", "/maintenance-requests", "reader", query=RequestFilter)
def list_requests(call: Calling) -> Listing[RequestView]:
    """Newest first."""
    with call.tables() as tables:
        return maintenance.list_requests(tables, call.principal, call.installation, call.query(RequestFilter))


@route("POST", "/maintenance-requests", "editor", status=201)
def open_request(call: Calling, data: JSONBody[NewRequest]) -> RequestView:
    _require(call, None, data.primary_document_id)
    return _view(call, call.run_once(lambda tx: commands.open_request(tx, data, call.principal.scopes), data))


@route("GET", REQUEST, "reader")
def get_request(call: Calling, request_id: FromPath[str]) -> RequestView:
    return _view(call, request_id)


@route("PATCH", REQUEST, "editor")
def change_request(call: Calling, request_id: FromPath[str], data: JSONBody[RequestPatch]) -> RequestView:
    """409 if its `revision` is no longer `expectedRevision`."""
    _require(call, request_id, data.primary_document_id)
    return _view(call, call.run(lambda tx: commands.change_request(tx, request_id, data, call.principal.scopes)))


@route("DELETE", REQUEST, "admin", status=204)
def erase_request(call: Calling, request_id: FromPath[str]) -> None:
    """Its documents stay."""
    call.run(lambda tx: commands.erase_request(tx, request_id))


@route("POST", REQUEST + "/assign", "editor")
def assign_request(call: Calling, request_id: FromPath[str], data: JSONBody[Assignment]) -> RequestView:
    _require(call, request_id)
    return _view(call, call.run_once(lambda tx: commands.assign_request(tx, request_id, data), data))


@route("POST", REQUEST + "/status", "editor")
def set_request_status(call: Calling, request_id: FromPath[str], data: JSONBody[StatusChange]) -> RequestView:
    """A closed request is reopened by setting it to OPEN."""
    _require(call, request_id)
    return _view(call, call.run_once(lambda tx: commands.set_status(tx, request_id, data), data))


@route("GET", REQUEST + "/expenses", "reader")
def list_expenses(call: Calling, request_id: FromPath[str]) -> Listing[ExpenseView]:
    return Listing(items=_view(call, request_id).expenses)


@route("POST", REQUEST + "/expenses", "editor", status=201)
def add_expense(call: Calling, request_id: FromPath[str], data: JSONBody[NewExpense]) -> ExpenseView:
    _require(call, request_id, data.invoice_document_id)
    expense_id = call.run_once(lambda tx: commands.add_expense(tx, request_id, data), data)
    if expense := next((it for it in _view(call, request_id).expenses if it.expense_id == expense_id), None):
        return expense
    raise Refusal(Code.NOT_FOUND, "This expense has been removed since.")


@route("DELETE", REQUEST + "/expenses/{expense_id:str}", "editor", status=204)
def remove_expense(call: Calling, request_id: FromPath[str], expense_id: FromPath[str]) -> None:
    _require(call, request_id)
    call.run(lambda tx: commands.remove_expense(tx, request_id, expense_id))


@route("GET", REQUEST + "/timeline", "reader", query=Paging)
def get_timeline(call: Calling, request_id: FromPath[str]) -> Listing[AuditItem]:
    """Its events and the arrival of its documents, oldest first."""
    with call.tables() as tables:
        ref = maintenance.request_row(tables, call.principal, request_id).ref
        return audit.timeline(tables, call.principal, call.services.keys(), ref, call.query(Paging))
