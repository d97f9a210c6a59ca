"""Doubts about bills that share a file with other papers, so that no sum counts or omits one in silence."""

from collections.abc import Sequence
from itertools import chain, combinations, islice, pairwise

from deedbook.contracts.document_fields import PAYABLE_TYPES
from deedbook.contracts.fields import Facts
from deedbook.contracts.pages import Page
from deedbook.domain.fields import duplicate_keys, facts_of, one_of_several
from deedbook.domain.fields.scoring import doubted
from deedbook.domain.splitting.starts import starts_among

MOST_BILLS = 25
"""A stack of more is not read through. Any of its fields may then differ on a later bill, so all are doubted."""


def with_stack_doubts(pages: Sequence[Page], facts: Facts) -> Facts:
    """Doubts the amounts of pages that hold several bills, or a bill and a paper of another type.

    The pages are numbered from 1.
    """
    starts = starts_among(pages)
    if len(first_two := list(islice(starts, 2))) < 2:
        return facts
    bounds = pairwise(chain(first_two, starts, [len(pages) + 1]))
    papers = (facts_of(pages[first - 1 : following - 1]) for first, following in bounds)
    found = (it for it in papers if it.document_type in PAYABLE_TYPES and "total" in it.fields)
    bills = list(islice(found, MOST_BILLS + 1))
    if bills and facts.document_type not in PAYABLE_TYPES:
        borrowed = {name: field for name, field in bills[0].fields.items() if name == "currency"}
        total = doubted(bills[0].fields["total"], "holds_invoice", *(it.fields["total"].value for it in bills[1:4]))
        return facts.model_copy(update={"fields": borrowed | facts.fields | {"total": total}})
    if len(bills) > MOST_BILLS:
        fields = {name: doubted(it, "several_invoices") for name, it in one_of_several(facts, bills).fields.items()}
        return facts.model_copy(update={"fields": fields})
    return one_of_several(facts, bills) if any(_are_two(*pair) for pair in combinations(bills, 2)) else facts


def with_message_doubts(facts: Facts) -> Facts:
    """Doubts the total of a message with attachments that reads as a numbered invoice, which one of them may be too."""
    if facts.document_type not in PAYABLE_TYPES or not duplicate_keys(facts):
        return facts
    return facts.model_copy(update={"fields": facts.fields | {"total": doubted(facts.fields["total"], "in_message")}})


def _are_two(one: Facts, other: Facts) -> bool:
    """Tells two bills from a bill with its copy, its payment slip or a covering note, which repeat its values."""
    stated = one.fields.keys() & other.fields.keys()
    differing = {name for name in stated if one.fields[name].value != other.fields[name].value}
    if "number" not in stated:
        return "total" in differing
    return "number" in differing and not differing.isdisjoint({"total", "date", "account"})
