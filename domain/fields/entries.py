"""Gives each amount on an invoice its role, such as net, tax or change, from its label."""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby, permutations

from deedbook.domain.fields.amounts import Amount
from deedbook.domain.fields.labels import Label, cell_in_line_with, label_in, label_of
from deedbook.domain.fields.paper import Row
from deedbook.domain.fields.reading import Reading

TOTALS = ("gross", "due", "total")
SUMS = (*TOTALS, "subtotal", "net")
_MEANINGS = (
    *SUMS,
    *("amount", "tax", "including", "excluding", "tendered", "change", "balance", "rounding", "discount"),
    *("carried", "not_amount", "contained", "conditional", "untaxed"),
)
MAX_ENTRIES = 600


@dataclass(frozen=True, eq=False)
class Entry:
    amount: Amount
    row: Row
    role: str | None
    """None for an item, or any other amount with no known label."""
    vagueness: float
    """How much less the label is worth than a bare one, in log odds."""
    is_remainder: bool = False
    """It is what is left of the total over it, after a payment, a withholding or an earlier balance."""

    @property
    def value(self) -> Decimal:
        return self.amount.value


def role_of(label: Label) -> str | None:
    has = label.has
    if has("conditional"):
        return "ignored"
    if has("carried"):
        return "ignored" if has("not_amount") else "carried"
    if has("change"):
        return "change"
    if has("not_amount") and not (label.terms[-1].meanings & {"gross", "due"}):
        return "ignored"
    if has("excluding") and has("tax"):
        return "net"
    if has("contained") and has("tax"):
        return "contained" if has("total") else "tax"
    if has("including") and has(*SUMS, "amount") and label.terms[0].meanings.isdisjoint({"tax", "including"}):
        return "subtotal" if has("subtotal") else "gross"
    if has("including") and has("tax") and label.before and "including" in label.terms[0].meanings:
        return "contained"
    for role in ("untaxed", "gross", "due", "rounding", "discount", "net", "subtotal", "tax"):
        if has(role):
            return "total" if role in ("rounding", "discount") and _is_total_after(label) else role
    return next((role for role in ("tendered", "total", "balance", "amount") if has(role)), None)


def _is_total_after(label: Label) -> bool:
    return label.has("total") and not label.is_bare


def entries_of(paper: Reading) -> list[Entry]:
    """Lists the amounts in reading order. Of a long itemised bill, it keeps the first and the last."""
    amounts = paper.amounts
    if len(amounts) > MAX_ENTRIES:
        amounts = [*paper.money[: MAX_ENTRIES // 2], *paper.money[MAX_ENTRIES // 2 :][-MAX_ENTRIES // 2 :]]
    entries = []
    for row, grouped in groupby(amounts, key=lambda amount: paper.row_at(amount.start)):
        on_row = list(grouped)
        money = [one for one in on_row if one.is_money]
        if not money and on_row[-1].end == row.end:
            entries += _bare(paper, row, on_row[-1])
        floor = row.start
        for run in _runs(paper, money):
            label = label_of(paper, run[0], _MEANINGS, floor=floor)
            floor = run[-1].end
            if label and not label.above:
                entries += _labelled(paper, row, run, label)
            else:
                entries += [_under_heading(paper, row, amount) for amount in run]
    return _paid_as_total(_with_remainders(_in_context(_with_tax_table(paper, _without_unproved(entries)))))


def _with_tax_table(paper: Reading, entries: list[Entry]) -> list[Entry]:
    """Reads a table of taxes by its arithmetic, since its rates often have no % sign and look like amounts."""
    revised: dict[Entry, Entry] = {}
    last = None
    for row, grouped in groupby(entries, key=lambda entry: entry.row):
        figures = list(grouped)
        over = paper.rows[row.index - 1]
        if not (row.index and 3 <= len(figures) <= 6 and (over is last or _heads_taxes(paper, over))):
            continue
        for net, rate, tax in permutations(figures, 3):
            in_order = max(net.amount.start, rate.amount.start) < tax.amount.start
            is_rate = not rate.amount.mark and 0 < rate.value < 28 and rate.value < abs(net.value)
            if in_order and is_rate and abs(net.value * rate.value / 100 - tax.value) < Decimal("0.011"):
                for entry, role in ((net, "net"), (rate, "ignored"), (tax, "tax")):
                    revised[entry] = replace(entry, role=role, vagueness=0.3)
                last = row
                break
    return [revised.get(entry, entry) for entry in entries]


def _heads_taxes(paper: Reading, row: Row) -> bool:
    named = all(paper.terms_of(row, meaning) for meaning in ("net", "tax"))
    return named and not paper.terms_of(row, "item_heading") and not paper.amounts_in(row)


def _with_remainders(entries: list[Entry]) -> list[Entry]:
    """Finds three rows that read "charges, less what was paid, leaves", where the label of one tells the other two."""
    ends = list({entry.row: entry for entry in entries}.values())
    has_tax = any(entry.role == "tax" and entry.value for entry in entries)
    revised: dict[Entry, Entry] = {}
    for at, (whole, less, rest) in enumerate(zip(ends, ends[1:], ends[2:], strict=False)):
        left = whole.value - abs(less.value)
        # An earlier balance is added instead.
        if (whole.role, less.role, rest.role) == ("total", "carried", "due") and rest.value > whole.value:
            left = whole.value + less.value
        if not (less.value and left and whole.value > 0 and rest.value in (left, abs(left))):
            continue
        if rest.row.index - whole.row.index > 3 or any(one.role == "tax" for one in ends[at + 3 : at + 5]):
            continue
        is_taxed = whole.role == "gross" or (whole.role == "total" and at and ends[at - 1].role == "tax")
        is_untaxed = whole.role in ("net", "subtotal") and rest.role == "due" and not has_tax
        if less.role == "carried" and (whole.role in (None, "amount", "total", "gross") or is_untaxed):
            fits = rest.role in (None, "amount", "balance", "due", "total") or (rest.role == "carried" and left < 0)
        else:
            fits = bool(is_taxed) and less.role is None and left > 0 and rest.role in ("amount", "balance", "due")
        if fits and whole not in revised:
            if whole.role != "gross":
                revised[whole] = replace(whole, role="total", vagueness=min(whole.vagueness, 0.6))
            revised[rest] = Entry(replace(rest.amount, value=left), rest.row, "due", 0.3, is_remainder=True)
    return [revised.get(entry, entry) for entry in entries]


def _paid_as_total(entries: list[Entry]) -> list[Entry]:
    """Where no total is named and no change is given, what was paid stands for the total."""
    if any(entry.role in (*TOTALS, "change") and entry.vagueness < 2 for entry in entries):
        return entries
    return [
        replace(entry, role="total", vagueness=entry.vagueness + 1.2) if entry.role == "tendered" else entry
        for entry in entries
    ]


def _in_context(entries: list[Entry]) -> list[Entry]:
    """Tills call the final sum "net total", after the tax, or print it as the "rounding"."""
    taxed = next((one.row.index for one in entries if one.role == "tax"), None)
    revised: list[Entry] = []
    largest = Decimal()
    for entry in entries:
        is_final = entry.role == "net" and taxed is not None and entry.row.index > taxed and entry.value > largest > 0
        # "Total includes VAT" names the total or the tax, and a tax is never the largest amount so far.
        is_whole = entry.role == "contained" and entry.value >= max(one.value for one in entries[: len(revised) + 1])
        if entry.role == "contained" and not is_whole:
            entry = replace(entry, role="tax")
        if is_final or is_whole or (entry.role == "rounding" and entry.value > 1 and abs(entry.value - largest) < 1):
            entry = replace(entry, role="total")
        if entry.role in SUMS:
            largest = max(largest, entry.value)
        revised.append(entry)
    return revised


def _runs(paper: Reading, amounts: list[Amount]) -> list[list[Amount]]:
    """Groups a row's amounts that share a label: "VAT 10% on 86.06  8.61"."""
    runs: list[list[Amount]] = []
    for amount in amounts:
        gap = (runs[-1][-1].end, amount.start) if runs else None
        if gap and not paper.terms_in(*gap, *_MEANINGS) and not any(len(w) > 3 for w in paper.unknown_words(*gap)):
            runs[-1].append(amount)
        else:
            runs.append([amount])
    return runs


def _vagueness(label: Label) -> float:
    return 1.2 * min(label.after, 3) + 0.3 * min(label.before, 4)


def _labelled(paper: Reading, row: Row, run: list[Amount], label: Label) -> list[Entry]:
    role, vagueness = role_of(label), _vagueness(label)
    if role == "tax" and label.before > 1 and not paper.text[label.terms[0].start].isupper():
        role = None
    if role == "tax" and paper.terms_in(run[-1].start - 9, run[-1].start, "base") and len(run) == 1:
        role = None if "%" in paper[label.span] else role
    # "Roof works (part 3, total 600.00)  50.00" is an item.
    if "(" in paper.text[label.span.start : label.terms[0].start] and ")" in paper.text[run[0].end : run[-1].start]:
        role = None
    several = len({one.value for one in run}) > 1
    if role in SUMS and several:
        return [Entry(one, row, role, vagueness + (1.2 if one is run[-1] else 1.6)) for one in run]
    return [Entry(one, row, role if one is run[-1] else None, vagueness) for one in run]


def _under_heading(paper: Reading, row: Row, amount: Amount) -> Entry:
    """Reads the heading of an amount's column, past the rows of figures between them."""
    for depth, other in enumerate(paper.rows_near(amount)[:4]):
        heading = cell_in_line_with(paper, amount, other)
        label = label_in(paper, heading, _MEANINGS, above=True)
        figures = paper.money_in(other)
        # A row of headings can hold figures too: "VAT 10% on 86.06".
        if all(paper.terms_in(one.start - 9, one.start, "base") for one in figures):
            over_items = paper.terms_of(other, "item_heading", "not_amount")
            if label and over_items and role_of(label) == "tax" and _could_be_rate(amount):
                return Entry(amount, row, "ignored", 0)
            if over_items and not (label and label.has("due")):
                break
            role = role_of(label) if label else None
            described = any(len(word) > 3 for word in paper.unknown_words(row.start, row.end))
            worded = row.start if depth or not row.words else paper.cell_at(amount.start).start
            if role in TOTALS and (depth or row.words) and paper.words_in(worded, amount.start - 5):
                break
            if label and role not in ("amount", "ignored") and (not described or (role != "total" and not depth)):
                return Entry(amount, row, role, _vagueness(label) + 0.3 + 0.5 * bool(depth))
            break
        if len(paper.words_in(other.start, other.end)) > 2:
            break
    return Entry(amount, row, None, 0)


def _could_be_rate(amount: Amount) -> bool:
    """Tells whether a figure in a column headed "VAT" may be an item's rate."""
    return not amount.mark and amount.value == int(amount.value) and amount.value < 28


def _bare(paper: Reading, row: Row, amount: Amount) -> list[Entry]:
    """Takes a whole number with no currency mark as an amount, where only a sum's or a tax's label precedes it."""
    label = label_in(paper, paper.cell_at(row.start), _MEANINGS, above=False)
    if label and len(paper.amounts_in(row)) == 1 and label.is_bare and role_of(label) in (*SUMS, "tax"):
        return [Entry(amount, row, role_of(label), 1.5)]
    return []


def _without_unproved(entries: list[Entry]) -> list[Entry]:
    """Drops a bare net or tax unless they add up to a total, since "VAT 20" may be a rate and "Net 30" the terms."""
    totals = {one.value for one in entries if one.role in TOTALS}
    taxes = [one for one in entries if one.role == "tax"]
    proved = {
        part
        for net in entries
        if net.role in ("net", "subtotal")
        for group in (taxes, *([tax] for tax in taxes[:8]))
        if group and net.value + sum(tax.value for tax in group) in totals
        for part in (net, *group)
    }
    return [one for one in entries if one.amount.is_money or one.role in TOTALS or one in proved]
