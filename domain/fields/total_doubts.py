"""The reasons why an amount that reads as the total may not be what the paper charges."""

import re
from collections.abc import Iterator
from decimal import Decimal

from deedbook.domain.fields.entries import TOTALS, Entry
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.relations import ROUNDING, Relations

_PIECE = re.compile(r"(?<=\d )(?<![.,/:-]\d\d )(?<!\d{4} )\d{3}(?!\d|[.,]\d{3})|(?<=\d € )\d\d(?![\d.,])")


def doubts_about(paper: Reading, sums: Relations, value: Decimal, checks: list[str]) -> Iterator[str]:
    """Yields the doubts about a total that has passed these checks."""
    entries, best = sums.by_value[value], sums.best[value]
    if _may_include_balance(sums, value) or _sums_up_a_balance(paper, sums, value):
        yield "may_include_balance"
    if any(_is_rival(paper, sums, other, value, checks) for other in sums.named) or _is_rounded_later(sums, best):
        yield "other_candidates"
    if _may_be_instalment(paper, sums, value):
        yield "may_be_instalment"
    # It always follows figures that could be its own: "1 250.00", "1250 € 50".
    is_piece = all(_PIECE.match(paper.folded, one.amount.start) for one in entries)
    if is_piece and {"adds_up", "cash_less_change"}.isdisjoint(checks):
        yield "hard_to_read"
    if value not in sums.splits and _is_before_tax(paper, best):
        yield "may_exclude_tax"
    if set(checks) <= {"labelled"} and len(entries) == 1 and best.row.line.confidence is not None:
        yield "little_evidence"


def _is_rival(paper: Reading, sums: Relations, other: Entry, value: Decimal, checks: list[str]) -> bool:
    """Tells whether another total could be the last word, and no sum explains it."""
    if other.value == value or other.value in sums.rounded or other.value in sums.parts:
        return False
    if sums.is_adjusted(other.value) or sums.is_at_a_rate(value - other.value, other.value):
        return False
    if other.role != "total":
        return True
    # A running total, or one with a suggested tip, is no rival to a sum that was checked.
    is_suggested = "%" in paper[other.row] and "adds_up" in checks
    return other.value > value and "cash_less_change" not in checks and not is_suggested


def _is_rounded_later(sums: Relations, total: Entry) -> bool:
    later = (one.row.index > total.row.index and abs(one.value) < 1 for one in sums.having("rounding"))
    return bool(total.value % ROUNDING) and any(later)


def _may_include_balance(sums: Relations, value: Decimal) -> bool:
    roles = {entry.role for entry in sums.by_value[value]}
    if "gross" in roles or value in sums.splits:
        return False
    if sums.carried and 0 not in sums.carried and not _precedes_balances(sums, value):
        return True
    return _has_deduction(sums, value) or ("total" not in roles and _follows_a_sum(sums, value))


def _sums_up_a_balance(paper: Reading, sums: Relations, value: Decimal) -> bool:
    """Tells whether arrears are among the lines of a total or of its net. On a later page they are the page's sum."""
    split = sums.splits.get(value)
    wholes = [sums.best[value], *(split.nets if split else ())]
    return any(paper.on_first_page(one.amount.start) for whole in wholes for one in sums.balances_in(whole))


def _may_be_instalment(paper: Reading, sums: Relations, value: Decimal) -> bool:
    """Tells whether an amount is only asked for, on a paper that spreads its charges or whose lines come to another."""
    entries = sums.by_value[value]
    if value in sums.splits or any(one.role in ("gross", "total") or sums.lines_of(one) for one in entries[:20]):
        return False
    unnamed = [one for one in sums.entries if one.role in (None, "amount") and one.value > value][:40]
    return bool(paper.meaning("instalments")) or any(sums.lines_of(one) for one in unnamed)


def _precedes_balances(sums: Relations, value: Decimal) -> bool:
    """Tells whether a total is the sum of its lines, and comes before any balance or payment is mentioned."""
    first = min((one.row.index for one in sums.having("carried")), default=0)
    return any(sums.lines.get(one) and one.row.index < first for one in sums.by_value[value])


def _has_deduction(sums: Relations, value: Decimal) -> bool:
    """Tells whether an unknown line after the tax lowers a total, as a withholding or a payment does."""
    lines = sums.lines.get(sums.best[value], [])
    taxed = max((one.row.index for one in lines if one.role == "tax"), default=None)
    return taxed is not None and any(one.role is None and one.value < -1 and one.row.index > taxed for one in lines)


def _follows_a_sum(sums: Relations, value: Decimal) -> bool:
    """Tells whether one unknown line leads to an amount due: from a taxed total, or down from any amount."""
    due = sums.best[value]
    above = list({one.row: one for one in sums.entries if 0 < due.row.index - one.row.index < 4}.values())
    if due.role != "due" or len(above) < 2 or above[-1].role is not None or not above[-1].value:
        return False
    whole, step = above[-2], above[-1].value
    is_taxed = whole.role in TOTALS and whole.value in sums.splits
    return whole.value - abs(step) == value or (is_taxed and whole.value + step == value)


def _is_before_tax(paper: Reading, entry: Entry) -> bool:
    """Tells whether "+ VAT" or "HT" ends an amount's line."""
    end = entry.amount.end
    return any(
        term.end >= entry.row.end - 1
        and (
            "net" in term.meanings
            or "+" in paper.text[end : term.start]
            or paper.terms_in(end, term.start, "plus", "excluding")
        )
        for term in paper.terms_in(end, min(end + 14, entry.row.end), "tax", "net")
    )
