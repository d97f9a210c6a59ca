"""Tells a reminder, a statement, a payment plan or a payment's receipt from the invoices that it speaks of."""

from datetime import date

from deedbook.contracts.fields import Field
from deedbook.domain.fields.dates import Day
from deedbook.domain.fields.paper import Row
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.references import numbers_called
from deedbook.domain.fields.titles import credit_title, own_titles, titles
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES


def is_about_invoices(paper: Reading, fields: dict[str, Field]) -> bool:
    """Tells a reminder, a statement or a plan that has no title as one. Its sums are counted on the invoices."""
    if own_titles(paper):
        return False
    if any(paper.on_first_page(term.start) for term in paper.meaning("disclaimer")):
        return True
    if _has_own_charges(paper, fields):
        return False
    is_itemised = "total" in fields and "lines_add_up" in fields["total"].because
    return _listed_invoices(paper) > 1 or (bool(paper.meaning("dunning")) and not is_itemised)


def may_be_reminder(paper: Reading, fields: dict[str, Field], written: Field | None) -> bool:
    """Tells whether a paper may list old debts: it asks for a late payment, or is dated well after its invoice."""
    if credit_title(paper):
        return False
    if written and not own_titles(paper) and _is_dated_by_a_list(paper, fields, written):
        return True
    if _has_own_charges(paper, fields):
        return False
    if written and any(_names_older_invoice(paper, day, written) for day in paper.dates[:20]):
        return True
    return bool(paper.meaning("dunning")) and not own_titles(paper)


def pays_an_invoice(paper: Reading, fields: dict[str, Field]) -> bool:
    """Tells the receipt for an invoice's payment from a till's, which may call its own number an invoice's."""
    headings = titles(paper, *PAYABLE_TITLES)
    if not headings or "receipt" not in headings[0].meanings or _gives_change(paper):
        return False
    if any("invoice" in term.meanings for term in own_titles(paper)):
        return False
    invoices, receipts = (numbers_called(paper, kind) for kind in ("invoice", "receipt"))
    return bool(invoices and (receipts - invoices or not _has_own_charges(paper, fields)))


def _names_older_invoice(paper: Reading, day: Day, written: Field) -> bool:
    start = max(paper.cell_at(day.start).start, day.start - 40)
    is_named = paper.terms_in(start, day.start, "invoice") and not paper.terms_in(start, day.start, "carried", "period")
    return bool(is_named) and _is_long_before(day, written)


def _is_dated_by_a_list(paper: Reading, fields: dict[str, Field], written: Field) -> bool:
    """Tells whether the date that was found is an old one beside an amount. The period and tax are then that row's."""
    days = (day for day in paper.dates if "date" in fields and day.value.isoformat() == fields["date"].value)
    return any(_is_long_before(day, written) and paper.money_in(paper.row_at(day.start)) for day in days)


def _is_long_before(day: Day, written: Field) -> bool:
    return (date.fromisoformat(written.value) - day.value).days > 7


def _has_own_charges(paper: Reading, fields: dict[str, Field]) -> bool:
    return bool(fields.keys() & {"tax", "periodStart"}) or _gives_change(paper)


def _gives_change(paper: Reading) -> bool:
    return bool(paper.meaning("change") and paper.meaning("tendered"))


def _listed_invoices(paper: Reading) -> int:
    """Counts the dated amounts that their row calls an invoice, or that are in a table of debts."""
    count, is_headed = 0, False
    dated = {paper.row_at(day.start) for day in paper.dates}
    for row in paper.rows:
        if row in dated and paper.money_in(row):
            count += is_headed or bool(paper.terms_of(row, "invoice"))
        else:
            is_headed = _heads_debts(paper, row)
    return count


def _heads_debts(paper: Reading, row: Row) -> bool:
    """Tells whether a row heads columns of invoices, or of dates with a due date or a running balance."""
    is_ledger = paper.terms_of(row, "date") and paper.terms_of(row, "due_date", "balance", "carried")
    return (
        bool(is_ledger or paper.terms_of(row, "invoice")) and paper[row].count("\t") > 1 and not paper.amounts_in(row)
    )
