"""Which maintenance requests are there, and what has each cost?"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, get_args

from pydantic.alias_generators import to_camel, to_snake
from sqlalchemy import BigInteger, Column, Connection, Integer, Row, Select, Table, Text, select

from contracts.api.base import Listing, Paging
from contracts.api.maintenance import ExpenseView, RequestFilter, RequestView
from contracts.errors import Code, Refusal
from contracts.events import maintenance as events
from contracts.events.base import Envelope
from contracts.keys import Installation
from contracts.words import NEXT_STATUSES
from projections.paging import page_of
from projections.projection import Projection, metadata, moment
from projections.rights import Principal, entities, reaches
from projections.rows import Rows
from projections.views.documents import documents, visible
from projections.views.users import actors

FIELDS = [to_snake(field) for field in get_args(events.Field)]
NAMED = {
    "property_id": "property",
    "unit_id": "property_unit",
    "reporting_party_id": "party",
    "assigned_party_id": "party",
}

requests = Table(
    "maintenance_requests",
    metadata,
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, index=True),
    Column("ref", Text),
    Column("revision", Integer),
    Column("status", Text),
    *(Column(field, Text) for field in FIELDS),
    Column("times_reopened", Integer),
    Column("created_by", Text),
    Column("created_at", Text),
    Column("closed_at", Text),
)
expenses = Table(
    "expenses",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request_id", Text, index=True),
    Column("position", BigInteger),
    Column("amount", Text),
    Column("description", Text),
    Column("invoice_document_id", Text),
    Column("created_at", Text),
)
PROJECTION = Projection("maintenance", requests, expenses, erasable=True)


@PROJECTION.on
def _opened(event: events.RequestOpened, envelope: Envelope, rows: Rows) -> None:
    made = {"position": envelope.position, "created_by": envelope.actor, "created_at": moment(envelope.at)}
    rows.insert(requests, envelope.stream, ref=event.ref, status="OPEN", times_reopened=0, **made)


@PROJECTION.on
def _any(event: events.RequestEvent, envelope: Envelope, rows: Rows) -> None:
    rows.update(requests, envelope.stream, revision=envelope.version)


@PROJECTION.on
def _fields_set(event: events.FieldsSet, envelope: Envelope, rows: Rows) -> None:
    values = {to_snake(field): sealed and rows.unseal(sealed) for field, sealed in event.fields.items()}
    rows.update(requests, envelope.stream, **values)


@PROJECTION.on
def _status_set(event: events.StatusSet, envelope: Envelope, rows: Rows) -> None:
    closed = moment(envelope.at) if event.status in ("COMPLETED", "CANCELLED") else None
    rows.update(requests, envelope.stream, status=event.status, closed_at=closed)
    rows.add(requests, envelope.stream, times_reopened=int(isinstance(event, events.RequestReopened)))


@PROJECTION.on
def _expense_added(event: events.ExpenseAdded, envelope: Envelope, rows: Rows) -> None:
    rows.insert(
        expenses,
        event.expense_id,
        request_id=envelope.stream,
        position=envelope.position,
        amount=rows.unseal(event.amount),
        description=rows.unseal(event.description),
        invoice_document_id=event.invoice_document_id,
        created_at=moment(envelope.at),
    )


@PROJECTION.on
def _expense_removed(event: events.ExpenseRemoved, envelope: Envelope, rows: Rows) -> None:
    rows.delete(expenses, event.expense_id)


@PROJECTION.on
def _erased(event: events.RequestErased, envelope: Envelope, rows: Rows) -> None:
    rows.delete(requests, envelope.stream)
    rows.delete_where(expenses, request_id=envelope.stream)


def _visible(principal: Principal) -> Select[Any]:
    return select(requests).where(reaches(principal, requests.c.ref))


def _views(
    connection: Connection, principal: Principal, installation: Installation, rows: Sequence[Row[Any]]
) -> list[RequestView]:
    theirs = select(expenses).where(expenses.c.request_id.in_([row.id for row in rows])).order_by(expenses.c.position)
    spent = connection.execute(theirs).all()
    mentioned = {row.primary_document_id for row in rows} | {it.invoice_document_id for it in spent}
    seen = set(connection.scalars(select(documents.c.id).where(documents.c.id.in_(mentioned), visible(principal))))
    refs = {
        (row.id, field): installation.entity(type_, id)
        for row in rows
        for field, type_ in NAMED.items()
        if (id := row._mapping[field])
    }
    known = select(entities).where(entities.c.ref.in_(set(refs.values())), reaches(principal, entities.c.ref))
    names = {entity.ref: entity.name for entity in connection.execute(known)}
    creators = actors(connection, (row.created_by for row in rows))

    def view(row: Row[Any]) -> RequestView:
        its = [
            ExpenseView(
                expense_id=it.id,
                amount=it.amount,
                currency=row.currency,
                description=it.description,
                invoice_document_id=it.invoice_document_id if it.invoice_document_id in seen else None,
                created_at=it.created_at,
            )
            for it in spent
            if it.request_id == row.id
        ]
        derived = {
            "request_id": row.id,
            "next_statuses": NEXT_STATUSES[row.status],
            "names": {to_camel(it): names[ref] for it in NAMED if (ref := refs.get((row.id, it))) in names},
            "primary_document_id": row.primary_document_id if row.primary_document_id in seen else None,
            "expenses": its,
            "expense_total": sum((it.amount for it in its), Decimal("0.00")),
            "created_by": creators[row.created_by],
        }
        return RequestView.model_validate(row._asdict() | derived)

    return [view(row) for row in rows]


def request_row(connection: Connection, principal: Principal, request_id: str) -> Row[Any]:
    if row := connection.execute(_visible(principal).where(requests.c.id == request_id)).first():
        return row
    raise Refusal(Code.NOT_FOUND, "There is no such maintenance request.")


def get_request(connection: Connection, principal: Principal, installation: Installation, id: str) -> RequestView:
    return _views(connection, principal, installation, [request_row(connection, principal, id)])[0]


def list_requests(
    connection: Connection, principal: Principal, installation: Installation, wanted: RequestFilter
) -> Listing[RequestView]:
    equal = wanted.model_dump(by_alias=False, exclude_none=True, exclude=set(Paging.model_fields))
    rows, cursor = page_of(connection, _visible(principal).filter_by(**equal), requests.c.position, wanted)
    return Listing(items=_views(connection, principal, installation, rows), next=cursor)
