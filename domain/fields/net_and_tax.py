"""Finds an invoice's net amount and its tax, given its total."""

from decimal import Decimal
from itertools import pairwise

from deedbook.contracts.fields import Field
from deedbook.domain.fields.amounts import amount_text
from deedbook.domain.fields.arithmetic import Arithmetic, Split
from deedbook.domain.fields.entries import Entry
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate, decide, guess


def parts_of(paper: Reading, split: Split) -> tuple[Field | None, Field | None]:
    """Gives the net and the tax that add up to the total. They are sure if a label tells which is which."""
    weight = 4 if split.is_labelled else 1
    net, tax = (
        decide(paper, [Candidate(amount_text(value), entries[0].amount, weight, ["adds_up"])])
        for value, entries in ((split.net, split.nets), (split.tax, split.taxes))
    )
    return net, tax


def labelled_parts(paper: Reading, sums: Arithmetic, total: Decimal) -> tuple[Field | None, Field | None]:
    """Gives a net and a tax that do not make the total. Only a printed rate can make them sure."""
    nets = [one for one in sums.having("net", "subtotal") if abs(total) / 2 < abs(one.value) < abs(total)][:20]
    taxes = [one for one in sums.having("tax") if abs(one.value) < abs(total) / 3][:20]
    bases = [total - one.value for one in taxes] + [one.value for one in nets]

    def candidate(entry: Entry, agrees: bool) -> Candidate:
        weight = 1.5 - entry.vagueness + 1.5 * agrees
        return Candidate(amount_text(entry.value), entry.amount, weight, ["labelled", *["rate_agrees"] * agrees])

    tax = [candidate(one, any(sums.is_at_a_rate(base, one.value) for base in bases)) for one in taxes]
    net = [candidate(one, any(sums.is_at_a_rate(one.value, tax.value) for tax in taxes)) for one in nets if taxes]
    # One of several taxes, even at its rate, is not the paper's tax.
    if len({one.row for one in taxes}) > 1:
        for one in tax:
            one.doubts.append("does_not_add_up")
        if all(other.row.index - one.row.index == 1 for one, other in pairwise(taxes)):
            tax.append(guess(amount_text(sum((one.value for one in taxes), Decimal())), taxes[0].amount, 3.1))
    elif taxes and any(_is_another_tax(paper, sums, taxes[0], one, nets) for one in sums.entries):
        tax[0].doubts.append("does_not_add_up")
    return decide(paper, net), decide(paper, tax)


def _is_another_tax(paper: Reading, sums: Arithmetic, tax: Entry, other: Entry, nets: list[Entry]) -> bool:
    """Tells whether an unknown line under the tax is a share of the net too."""
    follows = other.role is None and other.row.index == tax.row.index + 1 and "%" in paper[other.row]
    return follows and any(sums.is_at_a_rate(net.value, other.value) for net in nets)
