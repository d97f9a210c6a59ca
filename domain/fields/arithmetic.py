"""The sums that an invoice's amounts should satisfy."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, groupby, product
from typing import NamedTuple

from deedbook.domain.fields.entries import SUMS, TOTALS, Entry
from deedbook.domain.fields.reading import Reading

CENT = Decimal("0.01")
_HIGHEST_RATE = Decimal("0.35")
_RATE = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")


class Split(NamedTuple):
    """A total as its net amounts and its taxes."""

    nets: tuple[Entry, ...]
    taxes: tuple[Entry, ...]

    @property
    def is_labelled(self) -> bool:
        return all(one.role == "tax" for one in self.taxes)

    @property
    def net(self) -> Decimal:
        return sum((one.value for one in self.nets), Decimal())

    @property
    def tax(self) -> Decimal:
        return sum((one.value for one in self.taxes), Decimal())


class Arithmetic:
    def __init__(self, paper: Reading, entries: list[Entry]) -> None:
        self.entries = entries
        self.rates = {Decimal(rate.replace(",", ".")) for rate in _RATE.findall(paper.folded)} - {Decimal()}
        self.by_value: dict[Decimal, list[Entry]] = defaultdict(list)
        self._by_role: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in entries:
            self.by_value[entry.value].append(entry)
            if entry.value:
                self._by_role[entry.role].append(entry)
        self._rows = [list(group) for _, group in groupby(entries, key=lambda entry: entry.row)]
        self._row_of = {entry: at for at, row in enumerate(self._rows) for entry in row}
        self.splits: dict[Decimal, Split] = {}
        """By total, its most plainly labelled split."""
        for split in self._splits():
            net, tax = split.net, split.tax
            if 0 < tax / (net or 1) < _HIGHEST_RATE:
                self.splits.setdefault(net + tax, split)

    def having(self, *roles: str) -> list[Entry]:
        """Lists the non-zero entries with these roles, in the order of the roles."""
        return [entry for role in roles for entry in self._by_role.get(role, ())]

    def is_at_a_rate(self, net: Decimal, tax: Decimal) -> bool:
        return any(abs(net * rate / 100 - tax) <= CENT * Decimal("1.5") for rate in self.rates)

    def _is_rated(self, net: Entry, taxes: tuple[Entry, ...]) -> bool:
        return all(self.is_at_a_rate(net.value, tax.value) for tax in taxes)

    def _splits(self) -> Iterator[Split]:
        yield from self._tax_tables()
        taxes = self.having("tax")[:8]
        # A tax that is printed twice counts once, unless its rows follow each other, as two halves of GST do.
        groups = [
            group
            for size in (1, 2, 3)
            for group in combinations(taxes, size)
            if all(a.value != b.value or abs(a.row.index - b.row.index) == 1 for a, b in combinations(group, 2))
        ]
        nets = self.having("net", "subtotal", "total", "amount")[:16]
        untaxed = self.having("untaxed")[:3]
        for net, group in product(nets, groups):
            yield Split((net,), group)
            for other in untaxed:
                yield Split((net, other), group)
        # An invoice of one line may print no subtotal.
        for total, group in product(self.having(*TOTALS)[:6], groups):
            if len({one.row for one in group}) == len(group) and group[-1].row.index - group[0].row.index < len(group):
                lines = self.by_value.get(total.value - sum(one.value for one in group), ())
                yield from (Split((line,), group) for line in lines[:1] if self._is_rated(line, group))
        rated = [
            (net, tax)
            for at, tax in enumerate(self.entries)
            for net in self.entries[max(at - 3, 0) : at]
            if tax.value and (tax.role == "tax" or tax.row is net.row) and self.is_at_a_rate(net.value, tax.value)
        ][:8]
        for size in (1, 2, 3):
            for pairs in combinations(rated, size):
                if len({tax.value for _, tax in pairs}) == size:
                    yield Split(tuple(net for net, _ in pairs), tuple(tax for _, tax in pairs))
        for row in self._rows:
            if len(row) > 2 and row[-3].value + row[-2].value == row[-1].value and row[-1].role in SUMS:
                yield Split((row[-3],), (row[-2],))

    def _tax_tables(self) -> Iterator[Split]:
        """Adds up each run of rows that have a net amount and its tax."""
        pairs = [{one.role: one for one in row if one.role in ("net", "tax")} for row in self._rows]
        for is_table, rows in groupby(pairs, key=lambda pair: len(pair) == 2):
            if is_table and len(table := list(rows)) > 1:
                nets, taxes = (tuple(row[role] for row in table) for role in ("net", "tax"))
                if (split := Split(nets, taxes)).net + split.tax in self.by_value:
                    yield split

    def lines_of(self, total: Entry) -> list[Entry]:
        """Finds the lines over an amount that add up to it: items, or a subtotal and what follows it."""
        at = self._row_of[total]
        *beside, last = self._rows[at]
        if last is total and len(beside) > 2 and sum(one.value for one in beside) == total.value:
            return [one for one in beside if one.value != total.value]
        above = self._rows[max(at - 80, 0) : at][::-1]
        for column, with_tax in product((-1, 0), (True, False)):
            lines: list[Entry] = []
            running = Decimal()
            for row in above:
                entry = row[column]
                if not entry.value or entry.role in ("ignored", "tendered", "change"):
                    continue
                if entry.role == "carried":
                    break
                if entry.role in SUMS:
                    if lines and running + entry.value == total.value:
                        return [*lines, entry]
                elif with_tax or entry.role != "tax":
                    running += -abs(entry.value) if entry.role == "discount" else entry.value
                    lines.append(entry)
                    if running == total.value and len(lines) > 1:
                        return lines
        return []

    def balances_in(self, total: Entry) -> list[Entry]:
        """Finds the earlier balances among the rows that add up to an amount."""
        at = self._row_of[total]
        lines: list[Entry] = []
        for *_, entry in self._rows[max(at - 20, 0) : at][::-1]:
            if entry.role not in SUMS and entry.value != total.value:
                lines.append(entry)
                if sum(one.value for one in lines) == total.value:
                    return [one for one in lines if one.role in ("carried", "balance") and one.value > 0]
        return []

    def sums_of(self, total: Entry) -> list[Entry]:
        """Finds the subtotals and taxes over an amount that add up to it, in any way."""
        at = self._row_of[total]
        above = [row[-1] for row in self._rows[max(at - 80, 0) : at] if row[-1].role in (*SUMS, "tax")]
        sums = list({one.value: one for one in above if one.value}.values())[-7:]
        groups = (group for size in (2, 3, 4, 5) for group in combinations(sums, size))
        return [one for group in groups if sum(one.value for one in group) == total.value for one in group]

    def adjustments(self, *roles: str) -> set[Decimal]:
        """Lists what earlier balances and payments can come to, since their signs are often not printed."""
        return signed_sums(list(dict.fromkeys(one.value for one in self.having(*roles))))


def signed_sums(values: list[Decimal]) -> set[Decimal]:
    """Lists every sum of some of the first few values, each added or subtracted."""
    return {
        sum((value * sign for value, sign in zip(values, signs, strict=False)), Decimal())
        for signs in product((-1, 0, 1), repeat=min(len(values), 5))
        if any(signs)
    }
