"""Finds what a paper shows besides its fields: the order of its dates, and the time of a sale."""

import re
from collections.abc import Mapping, Sequence

from deedbook.contracts.document_fields import Traits
from deedbook.contracts.fields import Field
from deedbook.contracts.pages import Page
from deedbook.domain.fields.dates import MAX_DATES, Day, find_dates
from deedbook.domain.fields.paper import Paper, Span

_TIME = re.compile(r"(?<![\d.:])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?(?![\d:])(?: ?([ap])m\b)?")


def find_traits(pages: Sequence[Page], fields: Mapping[str, Field]) -> Traits:
    """Finds the traits of the paper that these fields were found on."""
    paper = Paper(pages)
    days = find_dates(paper)[:MAX_DATES]
    shown = {day.day_first for day in days if day.day_first is not None and paper.is_legible(day)}
    by_day = {day.value.isoformat() for day in days if day.other}
    by_month = {day.other.isoformat() for day in days if day.other}
    issued = [day for day in days if "date" in fields and fields["date"].value in (str(day.value), str(day.other))]
    times = {time for day in issued if (time := _time_beside(paper, day))}
    return Traits(
        day_first=shown.pop() if len(shown) == 1 else None,
        readings={reading: reading in by_day for reading in sorted(by_day ^ by_month)},
        time=min(times, default=None),
        scanned=any(page.method != "native" for page in pages),
    )


def _time_beside(paper: Paper, day: Day) -> str | None:
    """Reads the time on a date's line. Midnight is left out, since programs print it when they have no time."""
    row = paper.row_at(day.start)
    for found in _TIME.finditer(paper.folded, row.start, row.end):
        hour = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
        time = ":".join(filter(None, [f"{hour:02}", found[2], found[3]]))
        if time.strip("0:") and paper.is_legible(Span(*found.span())):
            return time
    return None
