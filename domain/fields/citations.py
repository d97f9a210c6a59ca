"""Tells an invoice's own number and dates from those of the other papers that it lists or names."""

from decimal import Decimal

from deedbook.contracts.fields import Field
from deedbook.domain.fields.amounts import Amount
from deedbook.domain.fields.dates import MAX_DATES
from deedbook.domain.fields.labels import Label
from deedbook.domain.fields.paper import Placed, Span
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.regions import currency_marks
from deedbook.domain.fields.scoring import Candidate

_DOUBTFUL, _ABSENT = 0.3, -2.0
_SUMS = ("carried", "total", "due", "gross", "net", "subtotal", "tax")


class Citations:
    """`amounts` are the paper's own total, net, tax and amount due."""

    def __init__(self, paper: Reading, amounts: dict[str, Field]) -> None:
        self._paper = paper
        self._own = {abs(Decimal(value)) for one in amounts.values() for value in (one.value, *one.alternatives)}
        self._is_total_sure = "total" in amounts and amounts["total"].status == "sure"
        self._numbered = {
            paper.row_at(span.start) for span, label in paper.codes if label.has("number", "invoice", "bill")
        }

    def discount(self, candidate: Candidate, label: Label | None) -> Candidate:
        """Rules out a value that is plainly another invoice's, and doubts one that may be."""
        if label is None or self._is_instalment(candidate.span, label):
            return candidate
        beside = {abs(one.value) for one in self._amounts_with(candidate.span, label)} - {Decimal()}
        is_listed = bool(beside and self._own) and beside.isdisjoint(self._own)
        is_invoice = self._paper.row_at(candidate.span.start) in self._numbered
        if (is_listed and is_invoice and self._is_total_sure) or (beside and self._is_history(label)):
            candidate.weight = min(candidate.weight, _ABSENT)
        elif is_listed or self._is_qualified(label):
            candidate.weight = min(candidate.weight, _DOUBTFUL)
            candidate.doubts.append("may_be_cited")
        return candidate

    def _amounts_with(self, value: Placed, label: Label) -> list[Amount]:
        """Lists the amounts in a value's sentence, or in its row of a table."""
        paper = self._paper
        row, cell = paper.row_at(value.start), paper.cell_at(value.start)
        if label.above:
            # A block of sums or of items can stand beside the invoice's own details.
            over_items = paper.terms_of(paper.row_at(label.span.start), "not_amount")
            return [] if over_items or paper.terms_of(row, *_SUMS) else paper.money_in(row)
        words = (at for at, _, word in paper.words_in(cell.end, row.end) if word not in currency_marks())
        return paper.money_in(Span(value.end, next(words, row.end)))

    def _is_instalment(self, value: Placed, label: Label) -> bool:
        """Tells whether a due date stands alone with its amount, which is then a part of the total."""
        row = self._paper.row_at(value.start)
        days = sum(row.start <= day.start < row.end for day in self._paper.dates[:MAX_DATES])
        return label.has("due_date") and days == 1 and row not in self._numbered

    def _is_history(self, label: Label) -> bool:
        """Tells whether a label is under a heading such as "Billing history". A fixed fee repeats the total there."""
        paper = self._paper
        at = paper.row_at(label.span.start).index
        return bool(paper.terms_in(paper.rows[max(at - 2, 0)].start, label.span.start, "history"))

    def _is_qualified(self, label: Label) -> bool:
        """Tells whether the word next to a label makes it another's: "Supplier invoice no.", "Nº factura anterior"."""
        paper, term = self._paper, label.terms[-1]
        if term.meanings.isdisjoint({"number", "issued", "invoice"}):
            return False
        before = paper.terms_in(label.span.start, term.start, "seller", "carried", "other_date")
        after = paper.terms_in(term.end + 1, min(term.end + 2, label.span.end), "seller", "carried")
        is_led = any(paper.text[one.end : term.start] == " " for one in before)
        return is_led or any(paper[one].islower() for one in after)
