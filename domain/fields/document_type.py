"""Tells what kind of paper a document is, from its title and from what it holds."""

from deedbook.contracts.fields import Field
from deedbook.contracts.types import DocumentType
from deedbook.domain.fields.dates import CLOCK
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.titles import own_titles, titles
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES


def may_be_lease(paper: Reading) -> bool:
    return len(paper.meaning("lease", "lets", "rent", "landlord", "tenant")) > 1 or bool(paper.terms_in(0, 80, "lease"))


def is_lease(paper: Reading, as_lease: Reading) -> bool:
    """Weighs what a lease holds against a title that calls the paper something else.

    A title does not decide alone, since a deed can start with a stamp duty's certificate or receipt.
    """
    has = as_lease.meaning
    parties = min(len(has("landlord", "first_party")), len(has("tenant", "second_party")), 3)
    topics = sum(bool(has(topic)) for topic in ("deposit", "term", "notice", "start")) + bool(has("rent", "whole_term"))
    headings = titles(as_lease, "lease")
    agreed = bool(has("between")) + bool(has("defined"))
    signs = parties + topics + agreed + (4 if headings else bool(has("lease")))
    if not headings and as_lease.terms_in(0, 80, "agreement") and has("landlord", "tenant", "lets") and has("rent"):
        signs += 2
    others = titles(paper, "other_paper", *PAYABLE_TITLES)
    # A running head repeats the title on pages that make no agreement, and those seldom have a date.
    if not others and as_lease.dates and any(term.start < 80 and " " in as_lease[term] for term in headings):
        signs += 2
    for other in others[:1]:
        if not headings or other.start <= headings[0].start:
            signs -= 5 if paper.row_at(other.start).index < 12 else 2
    if paper.terms_in(0, 1500, "salutation") and not headings:
        signs -= 3
    return signs >= 7 and bool(has("rent", "tenant") or headings)


def may_be_quote(paper: Reading, fields: dict[str, Field]) -> bool:
    """Tells whether a paper with no title is worded as an offer, or neither asks for a payment nor records one."""
    if own_titles(paper) or paper.meaning("number", "change"):
        return False
    if paper.meaning("offer"):
        return True
    is_owed = paper.meaning(*PAYABLE_TITLES, "due", "due_date", "tendered", "debit", "transfer")
    return not (is_owed or fields.keys() & {"account", "iban", "periodStart"} or CLOCK.search(paper.text))


def payable_type(paper: Reading, fields: dict[str, Field]) -> DocumentType:
    """Tells an invoice, a bill or a receipt from a paper that only mentions money, which is `other`."""
    headings = titles(paper, "other_paper", *PAYABLE_TITLES)
    title = headings[0].meanings if headings else frozenset()
    numbered = "number" in fields and bool(paper.meaning("number"))
    also_titled = any(term.meanings.isdisjoint({"other_paper", "number"}) for term in headings)
    if "other_paper" in title and not (numbered and also_titled and "total" in fields):
        return "other"
    total = fields.get("total")
    checks = set(total.because) if total else set()
    paid = bool(total and paper.meaning("tendered") and paper.meaning("change", "rounding"))
    till = paid or "paid_exactly" in checks
    timed = "date" in fields and bool(CLOCK.search(paper.text)) and len(paper.rows) < 80
    signs = (
        2 * bool(title)
        + 2 * numbered
        + 2 * till
        + bool(total) * (1 + bool(paper.meaning("total", "gross", "due")))
        + bool(paper.meaning(*PAYABLE_TITLES, "due", "tendered") or "tax" in fields)
        + bool(fields.keys() & {"dueDate", "account"})
        + ("adds_up" in checks or {"net", "tax"} <= fields.keys())
        + bool(timed and total)
    )
    prose = sum(len(paper.words_in(row.start, row.end)) > 9 for row in paper.rows) > len(paper.rows) / 2
    if signs < 3 + prose or not (total or ((title or numbered) and paper.money)):
        return "other"
    service = fields["service"].value if "service" in fields else None
    if service not in (None, "repair") and (
        "periodStart" in fields or "bill" in title or ("account" in fields and not till)
    ):
        return "bill"
    if "receipt" in title or (till and (timed or "invoice" not in title)):
        return "receipt"
    return "bill" if "bill" in title else "invoice" if title or numbered else "receipt"
