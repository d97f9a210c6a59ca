"""Commands on maintenance requests. Each request and expense is also an entity, so that documents can link to it."""

from collections.abc import Collection
from textwrap import shorten
from typing import Any

from contracts.api.entities import EntityRef
from contracts.api.maintenance import Assignment, NewExpense, NewRequest, RequestPatch, StatusChange
from contracts.errors import Code, Refusal
from contracts.events.maintenance import Field
from contracts.words import new_id
from domain.entity import erase_entity, lineage, put_entity
from domain.ledger import Transaction
from domain.maintenance import Fields, MaintenanceRequest


def _load(tx: Transaction, request_id: str, revision: int | None = None) -> MaintenanceRequest:
    request = tx.load(MaintenanceRequest, request_id)
    request.require(revision)
    return request


def _value(tx: Transaction, request: MaintenanceRequest, field: Field) -> str | None:
    return tx.keys.unseal(sealed) if (sealed := request.fields.get(field)) else None


def _changed(tx: Transaction, request: MaintenanceRequest, given: dict[Any, Any]) -> Fields:
    return {
        field: None if value is None else tx.keys.seal(request.id, value)
        for field, value in given.items()
        if value != _value(tx, request, field)
    }


def _as_entity(request_id: str) -> EntityRef:
    return EntityRef(type="maintenance_request", id=request_id)


def _name(description: str | None, otherwise: str) -> str:
    return (
        shorten("".join(char if char.isprintable() else " " for char in description or ""), 80, placeholder="…")
        or otherwise
    )


def _place(tx: Transaction, request: MaintenanceRequest, scopes: Collection[str], moved: bool) -> None:
    """Puts the request under its unit, or else its property. `scopes` are the caller's."""
    place = estate = EntityRef(type="property", id=_value(tx, request, "propertyId") or "")
    if unit_id := _value(tx, request, "unitId"):
        place = EntityRef(type="property_unit", id=unit_id)
    above = set(lineage(tx, tx.installation.entity(place.type, place.id)))
    if moved and scopes and not above & set(scopes):
        raise Refusal(Code.FORBIDDEN, "Your rights do not cover this property or unit.")
    if moved and tx.installation.entity(estate.type, estate.id) not in above:
        detail = "This unit is not under this property. Put the unit with the property as its parent first."
        raise Refusal(Code.UNIT_NOT_IN_PROPERTY, detail)
    put_entity(tx, _as_entity(request.id), _name(_value(tx, request, "description"), "Request"), place, managed=True)


def open_request(tx: Transaction, new: NewRequest, scopes: Collection[str]) -> str:
    request = tx.new(MaintenanceRequest, new_id())
    tx.make_key(request.id)
    request.open(
        tx.installation.entity("maintenance_request", request.id), _changed(tx, request, new.model_dump(mode="json"))
    )
    request.require_currency()
    _place(tx, request, scopes, moved=True)
    return request.id


def change_request(tx: Transaction, request_id: str, patch: RequestPatch, scopes: Collection[str]) -> str:
    request = _load(tx, request_id, patch.expected_revision)
    fields = _changed(tx, request, patch.model_dump(mode="json", exclude_unset=True, exclude={"expected_revision"}))
    request.change(fields)
    _place(tx, request, scopes, moved=bool(fields.keys() & {"propertyId", "unitId"}))
    return request_id


def assign_request(tx: Transaction, request_id: str, assignment: Assignment) -> str:
    request = _load(tx, request_id, assignment.expected_revision)
    request.assign(_changed(tx, request, {"assignedPartyId": assignment.assigned_party_id}))
    return request_id


def set_status(tx: Transaction, request_id: str, change: StatusChange) -> str:
    request = _load(tx, request_id, change.expected_revision)
    request.change(_changed(tx, request, change.model_dump(mode="json", include={"final_cost"}, exclude_none=True)))
    request.move(change.status, tx.keys.seal(request_id, change.note) if change.note else None)
    return request_id


def add_expense(tx: Transaction, request_id: str, new: NewExpense) -> str:
    request, expense_id = _load(tx, request_id), new_id()
    if (currency := _value(tx, request, "currency")) and new.currency not in (None, currency):
        raise Refusal(Code.CURRENCY_MISMATCH, f"This request is in {currency}. Convert the amount first.")
    request.change(_changed(tx, request, {"currency": currency or new.currency}))
    amount, description = (tx.keys.seal(request_id, text) for text in (str(new.amount), new.description))
    request.add_expense(expense_id, amount, description, new.invoice_document_id)
    expense = EntityRef(type="expense", id=expense_id)
    put_entity(tx, expense, _name(new.description, "Expense"), _as_entity(request_id), managed=True)
    return expense_id


def remove_expense(tx: Transaction, request_id: str, expense_id: str) -> None:
    """Its entity stays, so that documents linked to it stay under the request."""
    _load(tx, request_id).remove_expense(expense_id)


def erase_request(tx: Transaction, request_id: str) -> None:
    request = _load(tx, request_id)
    request.erase()
    for expense_id in request.expenses_ever:
        erase_entity(tx, EntityRef(type="expense", id=expense_id), managed=True)
    erase_entity(tx, _as_entity(request_id), managed=True)
    tx.shred(request_id)
