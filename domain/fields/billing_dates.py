"""Finds an invoice's date, its due date and its period, and checks their order."""

import re
from datetime import date
from itertools import pairwise

from deedbook.contracts.fields import Field
from deedbook.domain.fields.citations import Citations
from deedbook.domain.fields.dates import CLOCK, MAX_DATES, Day
from deedbook.domain.fields.labels import Label, cell_below, label_in, label_of
from deedbook.domain.fields.paper import Span
from deedbook.domain.fields.periods import dated_ranges, find_period
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate, decide, doubted, stated
from deedbook.domain.fields.titles import is_cited
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES

_MEANINGS = ("date", "issued", "due_date", "other_date", "period")
_PLACE = re.compile(r"[^\W\d_a-z][^\W\d_]+(?:[ -][^\W\d_]+){0,3}, (?:(?:a|le|den|am|il|lì|li) )?")
"""The town before the date of a letter: "Sevilla, a 6 de mayo"."""


def find_billing_dates(paper: Reading, cited: Citations) -> dict[str, Field]:
    ranges = dated_ranges(paper)
    in_range = {day.start for pair in ranges for day in pair}
    labelled = [(day, _label(paper, day)) for day in paper.dates[:MAX_DATES] if day.start not in in_range]
    issued = _issue_date(paper, labelled, cited)
    due = decide(paper, [cited.discount(_as_due_date(day, label, issued), label) for day, label in labelled if label])
    period = find_period(paper, ranges, issued)
    if issued and due and due.value < issued.value:
        issued, due = doubted(issued, "dates_out_of_order"), doubted(due, "dates_out_of_order")
    return stated(date=issued, dueDate=due) | period


def _issue_date(paper: Reading, labelled: list[tuple[Day, Label | None]], cited: Citations) -> Field | None:
    candidates = [cited.discount(_as_issue_date(paper, day, label), label) for day, label in labelled]
    # Beside a date that is called the invoice's own, a bare "Date" heads a meter's reading or an order.
    pairs = zip(candidates, labelled, strict=True)
    own = {one.value for one, (_, label) in pairs if _is_plainly_issued(label) and one.weight > 1}
    for one in candidates:
        one.add(-1.5 * (bool(own) and one.value not in own))
    plausible = [one for one in candidates if one.weight > 0]
    if len({one.value for one in plausible}) == 1:
        for one in plausible:
            if one.checks or len(paper.words_in(paper.cell_at(one.span.start).start, one.span.start)) < 4:
                one.add(1.5, "only_candidate")
    return decide(paper, candidates)


def find_letter_date(paper: Reading) -> Field | None:
    """Finds the date at the head of a reminder or a statement, which the dates of its invoices follow."""
    for day in paper.dates[:1]:
        cell, label = paper.cell_at(day.start), _label(paper, day)
        alone = len(paper.words_in(cell.start, day.start)) < 2 or is_after_place(paper, day)
        is_plain = label is None or (_role(label) == "date" and not label.above)
        if alone and is_plain and day.end == cell.end and paper.row_at(day.start).index < 12:
            return decide(paper, [day.candidate(3.0, "letterhead")])
    return None


def is_after_place(paper: Reading, day: Day) -> bool:
    return bool(_PLACE.fullmatch(paper.text[paper.cell_at(day.start).start : day.start].rpartition(": ")[2]))


def _label(paper: Reading, day: Day) -> Label | None:
    """German can name a date after it: "am 3. Februar fällig"."""
    for term in paper.terms_in(day.end + 1, day.end + 2, "due_date"):
        if paper[term].islower() and paper.text[day.end] == " " and paper.text[term.end : term.end + 1] in ".,\n":
            return Label(Span(term.start, term.end), [term], 0, 0, False)
    if label := label_of(paper, day, _MEANINGS):
        return label
    if caption := cell_below(paper, day):
        return label_in(paper, caption, _MEANINGS, above=True)
    # An account's number can stand between: "It will be collected from **** 1234 on 5 May".
    cell = paper.cell_at(day.start)
    verbs = paper.terms_in(max(cell.start, day.start - 90), day.start, "due_date")
    if verbs and not any(verbs[-1].start < other.start < day.start for other in paper.dates[:MAX_DATES]):
        return Label(Span(verbs[-1].start, day.start), verbs[-1:], 0, 1, False)
    return None


def _named_beside(paper: Reading, heading: Span, *meanings: str) -> bool:
    """Tells whether the heading to the left of a bare "Date", which says whose it is, has one of these meanings."""
    before = paper.text[paper.row_at(heading.start).start : heading.start].rstrip()
    offset = paper.row_at(heading.start).start + len(before) - 1
    return bool(before and paper.terms_of(paper.cell_at(offset), *meanings))


def _is_plainly_issued(label: Label | None) -> bool:
    return label is not None and _role(label) == "issued" and not label.after


def _role(label: Label) -> str | None:
    """The last term names the date, unless it is a bare "date" that an earlier term narrows."""
    # "Invoice date/Delivery date" names both.
    if any("issued" in one.meanings and other.start - one.end == 1 for one, other in pairwise(label.terms)):
        return "issued"
    for term in reversed(label.terms):
        if role := next((role for role in _MEANINGS[1:] if role in term.meanings), None):
            return role
    return "date"


def _as_issue_date(paper: Reading, day: Day, label: Label | None) -> Candidate:
    row = paper.row_at(day.start)
    role = _role(label) if label else None
    candidate = day.candidate(0.9 if paper.on_first_page(day.start) else 0.1)
    if len(paper.words_in(row.start, row.end)) > 10:
        candidate.add(-1.2)
    if label and role == "issued":
        candidate.add(4.2 - 1.2 * min(label.after, 3), "labelled")
    elif label and role == "date":
        # "Invoice 123 of 5 March" is the invoice's own date, and "your letter of 5 March" is not.
        titled = paper.terms_in(max(row.start, day.start - 70), day.start, *PAYABLE_TITLES, "number")
        corrected = any(is_cited(paper, term) for term in titled)
        if corrected or paper.terms_in(max(row.start, day.start - 70), day.start, "other_invoice"):
            return day.candidate(-2)
        leads = paper.text[label.terms[-1].start].isupper()
        cited = paper.terms_in(max(paper.cell_at(day.start).start, day.start - 45), day.start, "other_date", "carried")
        if cited and not leads:
            return day.candidate(-1)
        weight = 3.5 if titled and not label.after else 2.4 - 0.4 * min(label.before, 2) if leads else 0
        candidate.add(weight - 1.2 * min(label.after, 2), "labelled" if weight else None)
        if label.above:
            candidate.add(1.2 * _named_beside(paper, label.span, "number"))
            candidate.add(-1.8 * _named_beside(paper, label.span, "other_number"))
    elif label:
        candidate.add(-1.5 if label.after > 1 else -3.5)
    if role is None and is_after_place(paper, day):
        candidate.add(1.2, "after_place")
    if CLOCK.search(paper.folded, max(row.start, day.start - 16), min(row.end, day.end + 16)):
        candidate.add(1.2, "beside_time")
    return candidate


def _as_due_date(day: Day, label: Label, issued: Field | None) -> Candidate:
    if _role(label) != "due_date":
        return day.candidate(-9)
    candidate = day.candidate(3.0 - 0.7 * min(label.after, 4) - 2 * label.has("other_date"), "labelled")
    if issued:
        wait = (day.value - date.fromisoformat(issued.value)).days
        candidate.add(*((1, "dates_in_order") if 0 <= wait <= 120 else (-2,)))
    return candidate
