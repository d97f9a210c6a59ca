"""Gives a credit note's amounts their minus sign, where it prints none."""

import re
from decimal import Decimal

from deedbook.contracts.fields import Field
from deedbook.domain.fields.amounts import Amount, amount_text
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import doubted
from deedbook.domain.fields.titles import credit_title

_OPENS = re.compile(r"\((?:[A-Z]{0,3}[$€£₹]|[A-Z]{3})? ?$")
_DETACHED = re.compile(r"(?:-|\./\.) (?:[$€£₹]|[a-z]{3})? ?")
_CLOSES = re.compile(r"(?: ?(?:€|[A-Z]{3}))?\)")


def with_signs(paper: Reading, fields: dict[str, Field]) -> dict[str, Field]:
    """Tells a credit by its title, by an accountant's brackets round its total, or by the total's label."""
    if "total" not in fields or (total := Decimal(fields["total"].value)) <= 0:
        return fields
    printed = [one for one in paper.money if one.value == total]
    title = credit_title(paper)
    if title and "credit_note" in title.meanings:
        return _as_credit(fields, certain=True)
    if printed and all(_is_bracketed(paper, one) for one in printed):
        return _as_credit(fields, certain=True)
    if printed and all(_may_be_signed(paper, one) for one in printed):
        return _as_credit(fields, certain=False)
    if title or any(paper.terms_in(paper.row_at(one.start).start, one.start, "credited") for one in printed):
        return _as_credit(fields, certain=False)
    return fields


def _may_be_signed(paper: Reading, amount: Amount) -> bool:
    """Tells whether a dash opens an amount's cell, though apart from it, or a word such as "credit" follows it."""
    cell = paper.cell_at(amount.start)
    worded = paper.terms_in(amount.end, min(amount.end + 8, cell.end), "in_credit")
    return bool(_DETACHED.fullmatch(paper.folded, cell.start, amount.start) or (worded and worded[0].end == cell.end))


def _is_bracketed(paper: Reading, amount: Amount) -> bool:
    opens = _OPENS.search(paper.text, max(amount.start - 7, 0), amount.start)
    return bool(opens and _CLOSES.match(paper.text, amount.end))


def _as_credit(fields: dict[str, Field], *, certain: bool) -> dict[str, Field]:
    signed = dict(fields)
    for name in fields.keys() & {"net", "tax", "total", "amountDue"}:
        negative = amount_text(-abs(Decimal(fields[name].value)))
        if certain:
            signed[name] = fields[name].model_copy(update={"value": negative})
        else:
            signed[name] = doubted(fields[name], "may_be_credit", negative)
    return signed
