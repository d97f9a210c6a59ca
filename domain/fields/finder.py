"""Finds a document's type and fields: the entry point of this package."""

from collections.abc import Sequence

from deedbook.contracts.fields import FIELD_KINDS, Facts, Field, IssuerMemory
from deedbook.contracts.pages import Page
from deedbook.domain.fields.billing_dates import find_billing_dates, find_letter_date
from deedbook.domain.fields.citations import Citations
from deedbook.domain.fields.credits import with_signs
from deedbook.domain.fields.currency import find_currency
from deedbook.domain.fields.document_type import is_lease, may_be_lease, may_be_quote, payable_type
from deedbook.domain.fields.lease_money import find_lease_money
from deedbook.domain.fields.lease_parties import find_lease_parties
from deedbook.domain.fields.lease_term import find_lease_term
from deedbook.domain.fields.memory import is_about, with_memory
from deedbook.domain.fields.parties import find_parties, is_only_mentioned
from deedbook.domain.fields.prose import Prose
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.reconciling import with_einvoice, with_payment_code
from deedbook.domain.fields.references import find_references
from deedbook.domain.fields.reminders import is_about_invoices, may_be_reminder, pays_an_invoice
from deedbook.domain.fields.scoring import doubted, stated
from deedbook.domain.fields.sender import with_sender
from deedbook.domain.fields.service import find_service
from deedbook.domain.fields.titles import is_marked_void
from deedbook.domain.fields.totals import find_totals

LEASE_FINDERS = (find_lease_parties, find_lease_term, find_lease_money)


def find_fields(
    pages: Sequence[Page],
    *,
    einvoice: Facts | None = None,
    payment_code: Facts | None = None,
    known: IssuerMemory | None = None,
) -> Facts:
    """Finds the type and the fields of one paper, and says which are sure.

    `einvoice` and `payment_code` are what its XML and its QR code state. `known` is ignored unless it is about the
    issuer that the paper names.
    """
    return fields_of(Reading(pages), einvoice, payment_code, known)


def fields_of(
    paper: Reading, einvoice: Facts | None = None, payment_code: Facts | None = None, known: IssuerMemory | None = None
) -> Facts:
    """Does the work of `find_fields`, for a caller that has read the paper already."""
    pages, is_payable = paper.pages, bool(einvoice or payment_code)
    if not is_payable and may_be_lease(paper) and is_lease(paper, as_lease := Reading(pages, for_lease=True)):
        return _in_order(_lease(as_lease))
    facts = _printed(paper, is_payable=is_payable)
    if known and known.day_first is not None and is_about(known, facts.fields):
        paper = Reading(pages, known.day_first)
        facts = _printed(paper, is_payable=is_payable)
    if payment_code:
        facts = with_payment_code(paper, facts, payment_code)
    if einvoice:
        facts = with_einvoice(paper, facts, einvoice)
    fields = with_memory(facts.fields, known) if known and is_about(known, facts.fields) else facts.fields
    return _in_order(Facts(document_type=facts.document_type, fields=fields))


def _in_order(facts: Facts) -> Facts:
    fields = {name: facts.fields[name] for name in FIELD_KINDS if name in facts.fields}
    return Facts(document_type=facts.document_type, fields=fields)


def _lease(paper: Reading) -> Facts:
    prose = Prose(paper)
    fields: dict[str, Field] = {}
    for find in LEASE_FINDERS:
        fields |= find(prose)
    fields |= stated(currency=find_currency(paper, fields.get("rent") or fields.get("deposit")))
    return Facts(document_type="contract", fields=fields)


def _printed(paper: Reading, *, is_payable: bool) -> Facts:
    if not paper.rows:
        return Facts(document_type="invoice" if is_payable else "other")
    fields = find_totals(paper)
    cited = Citations(paper, fields)
    fields |= find_parties(paper) | find_references(paper, cited) | find_billing_dates(paper, cited)
    fields |= find_service(paper)
    document_type = "other" if is_about_invoices(paper, fields) else payable_type(paper, fields)
    written = find_letter_date(paper) if "total" in fields else None
    fields = with_sender(paper, fields, is_payable=is_payable or document_type != "other")
    if document_type == "other" and not is_payable:
        issuer = None if "issuer" not in fields or is_only_mentioned(paper, fields["issuer"]) else fields["issuer"]
        return Facts(fields=stated(date=written or fields.get("date"), issuer=issuer))
    fields |= stated(currency=find_currency(paper, fields.get("total")))
    fields = with_signs(paper, fields)
    if "total" in fields:
        fields |= _doubts_about_debt(paper, fields, written, is_payable=is_payable)
    return Facts(document_type="invoice" if document_type == "other" else document_type, fields=fields)


def _doubts_about_debt(
    paper: Reading, fields: dict[str, Field], written: Field | None, *, is_payable: bool
) -> dict[str, Field]:
    """Returns the total, and perhaps the date, doubted if the paper may be void, a quote or about another's debt."""
    total = doubted(fields["total"], "may_be_void") if is_marked_void(paper) else fields["total"]
    if not is_payable and may_be_quote(paper, fields):
        total = doubted(total, "may_be_quote")
    if not is_payable and pays_an_invoice(paper, fields):
        return {"total": doubted(total, "pays_invoice")}
    if is_payable or not may_be_reminder(paper, fields, written):
        return {"total": total}
    doubts = {"total": doubted(total, "may_be_reminder")}
    if written and "date" in fields and fields["date"].value != written.value:
        doubts["date"] = doubted(fields["date"], "may_be_reminder", written.value)
    return doubts
