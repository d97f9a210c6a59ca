"""Works out how an invoice's sums follow from each other: by their lines, a rounding, a balance or a payment."""

from decimal import Decimal
from itertools import product

from deedbook.domain.fields.arithmetic import CENT, Arithmetic, Split, signed_sums
from deedbook.domain.fields.entries import SUMS, TOTALS, Entry, entries_of
from deedbook.domain.fields.reading import Reading

LABELS = {"gross": 3.2, "due": 3.0, "total": 2.6, "amount": 0.9, "subtotal": 0.3, "net": 0.3, "tendered": -0.3}
UNLABELLED = -2.0
ROUNDING = Decimal("0.05")
_SMALLEST_SHARE = 10
"""A smaller amount is too often some percentage of the total by chance."""


def label_weight(entry: Entry) -> float:
    return max(LABELS[entry.role] - entry.vagueness, UNLABELLED) if entry.role in LABELS else UNLABELLED


class Relations(Arithmetic):
    def __init__(self, paper: Reading) -> None:
        super().__init__(paper, entries_of(paper))
        self._paper = paper
        self.carried = self.adjustments("carried")
        """What the earlier balances and deductions can come to."""
        self.settled = self.adjustments("carried", "tendered")
        """The same, with the payments."""
        self.best = {value: max(entries, key=label_weight) for value, entries in self.by_value.items()}
        """By value, the entry whose label is most like a total's."""
        self.named = [one for one in self.having(*TOTALS) if one.vagueness < 1.2][:30]
        """The entries that are plainly called a total or an amount due."""
        self.rounded = self._roundings()
        self.bridged = self._bridges()
        self.lines = {one: self.lines_of(one) + self.sums_of(one) for one in self.having(*SUMS, "amount")[:40]}
        self.parts = {part for whole in self.having(*TOTALS)[:30] for part in self._parts_of(whole)}
        """The amounts that are the net, the tax or one of the lines of a total."""

    def _roundings(self) -> dict[Decimal, Decimal]:
        """Maps each total that a till then rounded to the rounded one."""
        steps = {abs(one.value) for one in self.having("rounding") if abs(one.value) < 1}
        rounded = {}
        for exact in self.having(*SUMS)[:40]:
            for later in self.entries:
                step = abs(later.value - exact.value)
                to_coins = step < ROUNDING and exact.value % ROUNDING and not later.value % ROUNDING
                plausible = to_coins or (step in steps and not later.value % 1)
                follows = 0 < later.row.index - exact.row.index <= 6 and later.role not in ("tax", "change")
                if (
                    plausible
                    and follows
                    and (step in steps or later.role in TOTALS or self._says_rounding(exact, later))
                ):
                    rounded[exact.value] = later.value
        return rounded

    def _bridges(self) -> dict[Decimal, Decimal]:
        """Maps each amount due to the invoice's own total, where the few lines beside them make up the difference."""
        bridged = {}
        for own, due in product(self.named, self.named):
            is_own = own.role == "gross" or (own.role == "total" and own.value in self.splits)
            if is_own and due.role == "due" and 1 < due.row.index - own.row.index <= 6:
                between = [one for one in self.entries if own.row.index < one.row.index < due.row.index]
                plain = all(one.role in (None, "carried", "tendered", "balance", "amount") for one in between)
                if plain and due.value - own.value in signed_sums([one.value for one in between]) - {0}:
                    bridged[due.value] = own.value
            if own.role == "gross" and due.role == "due" and self._is_paid_in_part(own.value, due.value):
                bridged[due.value] = own.value
        return bridged

    def _is_paid_in_part(self, total: Decimal, due: Decimal) -> bool:
        """Tells whether the difference is printed with no label of its own, as in a table of payments."""
        payments = (one for one in self.by_value.get(total - due, ()) if one.role in (None, "amount"))
        return total in self.splits and 0 < due < total and any(payments)

    def _says_rounding(self, exact: Entry, later: Entry) -> bool:
        return bool(self._paper.terms_in(exact.amount.end, later.amount.start, "rounding"))

    def _parts_of(self, whole: Entry) -> set[Decimal]:
        if whole.vagueness > 2:
            return set()
        split = self.split_of(whole.value)
        parts = {one.value for one in (*self.lines.get(whole, ()), *(split.nets + split.taxes if split else ()))}
        return {
            value
            for value in parts - {whole.value, self.bridged.get(whole.value)}
            if self.rounded.get(value) != whole.value and not self._adds_balances(whole, value)
        }

    def _adds_balances(self, due: Entry, total: Decimal) -> bool:
        """Tells whether an amount due is a total that adds up, with the balances and payments that are printed."""
        return due.role == "due" and total in self.splits and due.value - total in self.carried - {0}

    def is_adjusted(self, value: Decimal) -> bool:
        """Tells whether an amount is another total after earlier balances, payments or withholding."""
        entries = self.by_value[value]
        if any(entry.is_remainder for entry in entries) or (value in self.bridged and value not in self.splits):
            return True
        if value in self.splits or all(entry.role not in ("due", "total", "balance") for entry in entries):
            return False
        if any(self._adds_balances(self.best[value], one.value) for one in self.having("total")[:30]):
            return True
        due = any(entry.role == "due" for entry in entries)
        return any(
            value - other.value in (self.settled if due else self.carried)
            and other.value != value
            and (other.role == "gross" or other.value in self.splits or (due and other.role == "total"))
            for other in self.named
        )

    def shares_of(self, total: Decimal) -> list[Decimal]:
        """Lists the amounts under a total that are a printed percentage of it, as a flat's share or a deposit is."""
        split = self.split_of(total)
        explained = {total, *(one.value for one in (split.nets + split.taxes if split else ()))}
        return [
            one.value
            for one in self.entries
            if one.row.index > self.best[total].row.index
            and one.role in (None, "amount", *TOTALS)
            and one.value >= _SMALLEST_SHARE
            and one.value not in explained
            and self.is_at_a_rate(total, one.value)
        ]

    def split_of(self, total: Decimal) -> Split | None:
        exact = [value for value, rounded in self.rounded.items() if rounded == total]
        return next((self.splits[value] for value in (total, *exact) if value in self.splits), None)

    def before_adjustments(self, printed: Decimal) -> Split | None:
        adjusted = (value for value in self.splits if value != printed and printed - value in self.carried)
        return next((self.splits[value] for value in adjusted if self.splits[value].is_labelled), None)

    def contradiction(self, total: Decimal) -> Decimal | None:
        """Returns what the printed net and tax come to, where both are plainly labelled and that is another sum."""
        plain = [
            value
            for value, split in self.splits.items()
            if split.is_labelled and all(one.role in ("net", "subtotal") and one.value != total for one in split.nets)
        ]
        nearest = min(plain, key=lambda value: abs(value - total), default=total)
        return nearest if abs(nearest - total) > 2 * CENT else None
