"""Finds the period that a bill is for."""

import re
from calendar import monthrange
from datetime import date
from itertools import pairwise

from deedbook.contracts.fields import Field
from deedbook.domain.fields.dates import MAX_DATES, Day, is_range, yearless_dates
from deedbook.domain.fields.labels import Label, label_of
from deedbook.domain.fields.paper import Span
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate, decide

_MONTHS = re.compile(
    r"[:\s]+(?P<first>[a-z]+)\.?(?: (?:de )?(?P<since>20\d\d))?"
    r"(?:(?P<joint> ?- ?| [a-z]{1,7} )(?P<last>[a-z]+)\.? (?:de )?(?P<until>20\d\d))?(?=[\t\n]|$)"
)


def dated_ranges(paper: Reading) -> list[tuple[Day, Day]]:
    """Lists the pairs of dates that a dash, a word or their labels join."""
    return [*paper.ranges[:MAX_DATES], *_labelled_ranges(paper)]


def find_period(paper: Reading, ranges: list[tuple[Day, Day]], issued: Field | None) -> dict[str, Field]:
    """Chooses among the dated ranges, or else among those with no year or no days."""
    return _period(paper, ranges or _yearless_ranges(paper, issued) or _whole_months(paper))


def _labelled_ranges(paper: Reading) -> list[tuple[Day, Day]]:
    """Finds a period whose two ends have a label each, such as "From" and "To"."""
    return [
        (first, last)
        for first, last in pairwise(paper.dates[:MAX_DATES])
        if last.start - first.end < 40
        and first.value < last.value
        and (first, last) not in paper.ranges
        and label_of(paper, first, ("period_start",))
        and label_of(paper, last, ("period_end", "to"))
    ]


def _yearless_ranges(paper: Reading, issued: Field | None) -> list[tuple[Day, Day]]:
    """Reads "18 Feb to 17 Mar" in the year that puts it nearest to the invoice's date."""
    if issued is None or issued.status == "doubtful":
        return []
    days = list(yearless_dates(paper, paper.dates[:MAX_DATES], date.fromisoformat(issued.value), after=-45))
    return [(one, two) for one, two in pairwise(days[:MAX_DATES]) if is_range(paper, one.end, two.start)]


def _whole_months(paper: Reading) -> list[tuple[Day, Day]]:
    """Reads a period that is named by its months: "Period: May 2025", or "Period: May to July 2025"."""
    found = []
    for label in paper.meaning("period")[:MAX_DATES]:
        named = _MONTHS.match(paper.folded, label.end)
        if not named or not (year := int(named["until"] or named["since"] or 0)):
            continue
        first, last = (paper.vocabulary.months.get(name) for name in (named["first"], named["last"] or named["first"]))
        if first and last and (not named["joint"] or is_range(paper, *named.span("joint"))):
            start = date(int(named["since"] or year - (first > last)), first, 1)
            end = date(year, last, monthrange(year, last)[1])
            found.append((Day(named.start("first"), named.end(), start), Day(named.start("first"), named.end(), end)))
    return found


def _period(paper: Reading, ranges: list[tuple[Day, Day]]) -> dict[str, Field]:
    candidates = []
    pairs = {}
    for first, last in ranges:
        days = (last.value - first.value).days
        label = label_of(paper, Span(first.start, last.end), ("period", "period_start", "other_date"))
        weight = _label_weight(label)
        candidate = Candidate(f"{first.value}/{last.value}", Span(first.start, last.end), weight, ["dates_in_order"])
        if label and label.has("period"):
            candidate.add(0, "labelled")
        if not 0 <= days <= 400:
            candidate.add(-2)
            candidate.doubts.append("dates_out_of_order")
        if first.other or last.other:
            candidate.doubts.append("ambiguous_date")
            candidate.alternatives.append(f"{first.other or first.value}/{last.other or last.value}")
        candidates.append(candidate)
        if candidate.value not in pairs or label:
            pairs[candidate.value] = first, last
    # A price that changes within the period parts it into shorter ones.
    whole = [pairs[one.value] for one in candidates if "labelled" in one.checks]
    for candidate in (one for one in candidates if "labelled" not in one.checks):
        first, last = pairs[candidate.value]
        if any(start.value <= first.value and last.value <= end.value for start, end in whole):
            candidate.add(-2)
    if len(pairs) == 1:
        for candidate in candidates:
            candidate.add(1.6, "only_candidate")
    period = decide(paper, candidates)
    if period is None:
        return {}

    def side(index: int) -> Field:
        day = pairs[period.value][index]
        page, box = paper.place(day)
        others = dict.fromkeys(one.split("/")[index] for one in period.alternatives)
        value = day.value.isoformat()
        alternatives = [one for one in others if one != value]
        return period.model_copy(update={"value": value, "page": page, "box": box, "alternatives": alternatives})

    return {"periodStart": side(0), "periodEnd": side(1)}


def _label_weight(label: Label | None) -> float:
    if label and label.has("period"):
        return 3.8 - 0.5 * min(label.after, 3)
    return 0.7 if label is None or label.has("period_start") else -0.5
