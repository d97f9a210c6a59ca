"""Finds an invoice's total, net, tax and amount due, and checks them against each other."""

from decimal import Decimal

from deedbook.contracts.fields import Field
from deedbook.domain.fields.amounts import amount_text
from deedbook.domain.fields.entries import TOTALS
from deedbook.domain.fields.net_and_tax import labelled_parts, parts_of
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.relations import Relations, label_weight
from deedbook.domain.fields.scoring import PROOFS, Candidate, decide, doubted, stated
from deedbook.domain.fields.total_doubts import doubts_about

CHECKS = {"adds_up": 2.2, "lines_add_up": 1.3, "cash_less_change": 3.0, "paid_exactly": 1.3, "in_words": 2.5}
PART_OF_ANOTHER = -4.5


def find_totals(paper: Reading) -> dict[str, Field]:
    sums = Relations(paper)
    total = decide(paper, _Totals(paper, sums).candidates())
    if total is None:
        return {}
    value = Decimal(total.value)
    due = _amount_due(paper, sums, value)
    split = sums.split_of(value)
    if split is None and (hidden := sums.before_adjustments(value)):
        # What the paper calls its total is after a withholding or a payment, so its own charges are not printed.
        split = hidden
        total, due = (
            decide(paper, [Candidate(amount_text(one), sums.by_value[value][0].amount, 4, ["adds_up"])])
            for one in (split.net + split.tax, value)
        )
    elif split is None and PROOFS.isdisjoint(total.because) and (expected := sums.contradiction(value)):
        total = doubted(total, "does_not_add_up", amount_text(expected))
    if total and (shares := sums.shares_of(value)):
        total = doubted(total, "may_be_shared", amount_text(shares[0]))
    if total and due and due.value in total.alternatives and Decimal(due.value) < value:
        # The two may be the other way round, since an earlier balance makes the amount due the larger.
        due = doubted(due, "other_candidates", total.value)
    net, tax = parts_of(paper, split) if split else labelled_parts(paper, sums, value)
    parts = stated(net=net, tax=tax)
    if total and split and _is_one_of_several(sums, total):
        parts = {name: doubted(part, "total_is_doubtful") for name, part in parts.items()}
    return parts | stated(total=total, amountDue=due)


def _is_one_of_several(sums: Relations, total: Field) -> bool:
    """Tells whether the right total may be one with another net and tax, so that adding up proves nothing of them."""
    is_rivalled = any(Decimal(other) in sums.splits for other in total.alternatives)
    return "may_be_shared" in total.because or ("other_candidates" in total.because and is_rivalled)


class _Totals:
    """Weighs every amount as the total."""

    def __init__(self, paper: Reading, sums: Relations) -> None:
        self._paper, self._sums = paper, sums
        self._change = {abs(one.value) for one in sums.having("change", "balance")}
        self._paid = {abs(one.value) for one in sums.having("tendered")}

    def candidates(self) -> list[Candidate]:
        weighed = {value: self._weigh(value) for value in self._sums.best}
        for exact, rounded in self._sums.rounded.items():
            before, after = weighed[exact], weighed[rounded]
            after.weight = max(after.weight, before.weight + 0.5)
            after.checks += [check for check in before.checks if check not in after.checks]
            before.add(PART_OF_ANOTHER * 1.5)
        for value, candidate in weighed.items():
            if value in self._sums.parts or self._sums.is_adjusted(value):
                candidate.add(PART_OF_ANOTHER)
            if candidate.weight > 0:
                candidate.doubts += doubts_about(self._paper, self._sums, value, candidate.checks)
        repeats = [
            Candidate(candidate.value, entry.amount, candidate.weight - 1)
            for value, candidate in weighed.items()
            for entry in self._sums.by_value[value]
            if entry.row is not self._sums.best[value].row
        ]
        return [*weighed.values(), *repeats]

    def _weigh(self, value: Decimal) -> Candidate:
        sums = self._sums
        best = sums.best[value]
        candidate = Candidate(amount_text(value), best.amount, label_weight(best))
        if not value:
            candidate.add(-3)
            return candidate
        if best.role in TOTALS:
            candidate.add(0, "labelled")
        passed = {
            "adds_up": value in sums.splits and (sums.splits[value].is_labelled or best.role in TOTALS),
            "lines_add_up": any(sums.lines.get(entry) for entry in sums.by_value[value]),
            "cash_less_change": any(value + one in self._paid and one != value for one in self._change),
            "paid_exactly": value in self._paid and best.role != "tendered" and not sums.having("change"),
            "in_words": value >= 20 and best.role in TOTALS and self._is_spelled(value),
        }
        for check in passed:
            if passed[check]:
                candidate.add(CHECKS[check], check)
        if best.role != "gross" and any(entry.role == "tax" for entry in sums.by_value[value]):
            candidate.add(-2.5)
        # "Total gas" is a part of the plain total.
        if best.role == "total" and best.vagueness >= 1.2 and any(one.value > value > 0 for one in sums.named):
            candidate.add(-1)
        return candidate

    def _is_spelled(self, value: Decimal) -> bool:
        """Tells whether a total is written in words. The smaller number that follows on their line is the cents."""
        paper = self._paper
        return any(
            one.value == int(value) and not any(0 < one.start - it.end < 20 and it.value > 99 for it in paper.spelled)
            for one in paper.spelled
        )


def _amount_due(paper: Reading, sums: Relations, total: Decimal) -> Field | None:
    candidates = []
    for entry in sums.entries:
        if entry.value == total or entry.value in sums.rounded or entry.value in sums.parts:
            continue
        explained = entry.value - total in sums.settled or sums.bridged.get(entry.value) == total
        is_due = entry.role == "due" and (entry.vagueness < 1.2 or explained)
        if is_due or (entry.role == "total" and sums.is_adjusted(entry.value)):
            candidates.append(Candidate(amount_text(entry.value), entry.amount, 1.0, ["labelled"]))
            if explained:
                candidates[-1].add(3, "adds_up")
    return decide(paper, candidates)
