"""Finds the dates in a text, and settles whether their day or their month comes first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from text_to_num import alpha2digit

from deedbook.domain.fields.number_words import SPELLED_LANGUAGES, Spelled, spelled_numbers
from deedbook.domain.fields.paper import Paper
from deedbook.domain.fields.scoring import Candidate

_YEAR = r"(?:19|20)\d\d"
_NUMERIC = re.compile(
    rf"(?<![\d/])(?<!\d[.,])(?:(?P<y>{_YEAR})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?!\d)"
    rf"|(?P<a>\d\d?) ?(?P<t>[-/.]) ?(?P<b>\d\d?) ?(?P=t) ?(?P<c>{_YEAR}(?=\D|$|\d\d?:)|\d\d(?![\d/]|[.,:]\d)))"
)
_SPACED = re.compile(rf"(?<![^\t\n])(\d\d) (\d\d) ({_YEAR})(?![^\t\n])")
"""A form's date, with nothing else in its cell."""
_ORDINAL = r"(?: ?(?:st|nd|rd|th|er|°|\.°))?"
_OF = r"(?:day\s+of(?:\s+the\s+month\s+of)?|day|of|dias\s+del\s+mes\s+de|del\s+mes\s+de|de|d')"
_DAY_BEFORE = re.compile(rf"(?<![\d.,/:])(\d\d?){_ORDINAL}\)?[\s.,/-]{{0,3}}(?:{_OF}\s*)?$")
_TYPED_FIRST = re.compile(rf"\b[il]st(?:th)?\s+(?:{_OF}\s*)?$")
"""Typists write 1st with a letter."""
_SPELLED_DAY = re.compile(rf"((?:(?:twenty|thirty|treinta y)[ -])?[a-z]+)\s+{_OF}\s+$")
_YEAR_AFTER = re.compile(
    rf"[\s.,/'’-]{{0,3}}(?:(?:del?|of|in\s+the\s+year|del\s+ano)\s+)?({_YEAR}|[12]\.\d{{3}})(?!\d)"
)
_SHORT_YEAR = re.compile(r"\.?[ /'’-]{0,2}(\d\d)(?![\d:]|[.,]\d)")
_DAY_AFTER = re.compile(rf"[\s./-]{{0,2}}(?:the\s+)?(\d\d?){_ORDINAL}(?!\d)")
_RANGE_JOINT = re.compile(r"[\s.,(]*(?:[-→]|(?<= )/|/(?= )|([a-z' /]{1,22}?))[\s:]*")
_OPENING_DAY = re.compile(r"(?<![\d.,/-])(\d\d?)(?:[./](\d\d?))?\.?(?=\s*(?:-|al|au|a|bis|to)\s*$)")
CLOCK = re.compile(r"(?<![\d.])\d\d?:\d\d(?!\d)")
MAX_DATES = 200
"""How many of a paper's dates are weighed."""
_US_CLOCK = re.compile(r"\s+\d\d?:\d\d(?::\d\d)?\s*[ap]m")


@dataclass(frozen=True)
class Day:
    """A printed date. `other` is its second reading, for as long as nothing settles it."""

    start: int
    end: int
    value: date
    other: date | None = None
    day_first: bool | None = None
    """The order that this date alone proves."""

    def candidate(self, weight: float, *checks: str) -> Candidate:
        found = Candidate(self.value.isoformat(), self, weight, list(checks))
        if self.other:
            found.doubts.append("ambiguous_date")
            found.alternatives.append(self.other.isoformat())
        return found


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)
    except ValueError:
        return None


def find_dates(paper: Paper) -> list[Day]:
    """Lists the dates in reading order. An ambiguous one has its day-first reading as its value."""
    days: list[Day] = []
    for day in sorted([*_numeric(paper), *_named(paper)], key=lambda day: day.start):
        if not days or days[-1].end <= day.start:
            days.append(day)
    return days


def _numeric(paper: Paper) -> Iterator[Day]:
    for found in _SPACED.finditer(paper.folded):
        if value := _date(int(found[3]), int(found[2]), int(found[1])):
            yield Day(*found.span(), value)
    for found in _NUMERIC.finditer(paper.folded):
        if found["y"]:
            if value := _date(int(found["y"]), int(found["m"]), int(found["d"])):
                yield Day(*found.span(), value)
            continue
        first, second, year = int(found["a"]), int(found["b"]), int(found["c"])
        glued = re.search(r"[a-z]-?$|\d-$", paper.folded[max(found.start() - 2, 0) : found.start()])
        if year < 100 and (40 < year < 70 or (glued and found["t"] == "-") or found["t"] + found["b"][1:] == "."):
            continue
        by_day, by_month = _date(year, second, first), _date(year, first, second)
        if by_day and by_month:
            # Nobody who puts the month first writes full stops.
            yield Day(*found.span(), by_day, None if by_day == by_month or found["t"] == "." else by_month)
        elif value := by_day or by_month:
            yield Day(*found.span(), value, day_first=bool(by_day))


def _named(paper: Paper) -> Iterator[Day]:
    text = paper.folded
    for start, end, word in paper.words:
        # An ordinal's ending can touch its month: "1stApril".
        if not (month := paper.vocabulary.months.get(word)) and word[:2] in ("st", "nd", "rd", "th"):
            start, month = start + 2, paper.vocabulary.months.get(word[2:])
        if not month:
            continue
        before = _DAY_BEFORE.search(text, max(start - 40, 0), start)
        after = _DAY_AFTER.match(text, end)
        year = _YEAR_AFTER.match(text, end)
        if not year and after and (year := _YEAR_AFTER.match(text, after.end())):
            day, first = int(after[1]), start
        elif before and (year := year or _SHORT_YEAR.match(text, end)):
            day, first = int(before[1]), before.start()
        elif worded := (int(before[1]), before.start()) if before else _worded_day(paper, start):
            day, first = worded
            if not year:
                in_words = _spelled_year(paper, end)
                if in_words and (value := _date(in_words.value, month, day)):
                    yield Day(first, in_words.end, value)
                continue
        else:
            continue
        if value := _date(int(year[1].replace(".", "")), month, day):
            yield Day(first, year.end(), value)


def _spelled_year(paper: Paper, offset: int) -> Spelled | None:
    near = spelled_numbers(paper, offset, offset + 50)[:1]
    return next((one for one in near if 1950 < one.value < 2100 and one.start - offset < 14), None)


def yearless_dates(paper: Paper, days: list[Day], near: date, *, after: int) -> Iterator[Day]:
    """Yields the dates with no year, such as "1st day of April", as near as can be to some days `after` another."""
    for start, end, word in paper.words:
        month = paper.vocabulary.months.get(word)
        if not month or len(word) < 3 or any(day.start <= start < day.end for day in days):
            continue
        before = _DAY_BEFORE.search(paper.folded, max(start - 40, 0), start)
        if day := before or _DAY_AFTER.match(paper.folded, end):
            dates = filter(None, (_date(near.year + step, month, int(day[1])) for step in (-1, 0, 1)))
            if value := min(dates, key=lambda one: abs((one - near).days - after), default=None):
                yield Day(min(day.start(), start), max(day.end(), end), value)


def _worded_day(paper: Paper, month: int) -> tuple[int, int] | None:
    """Reads the day that is written in letters before a month, and returns it with its offset."""
    if typed := _TYPED_FIRST.search(paper.folded, max(month - 40, 0), month):
        return 1, typed.start()
    if spelled := _SPELLED_DAY.search(paper.folded, max(month - 50, 0), month):
        for language in sorted(SPELLED_LANGUAGES.intersection(paper.languages)):
            if digits := re.match(r"\d+", alpha2digit(spelled[1], language, 0)):
                return int(digits[0]), spelled.start()
    return None


def settle(paper: Paper, days: list[Day], *, known: bool | None, custom: bool | None) -> list[Day]:
    """Settles ambiguous dates by the paper's other dates, then by what is known of its issuer, then by custom."""
    shown = {day.day_first for day in days if day.day_first is not None}
    plain = {day.value for day in days if not day.other}
    order = next(iter(shown)) if len(shown) == 1 else known
    if order is None and not shown:
        order = _order_of_ranges(paper, days)
    settled = []
    for day in days:
        if day.other is None:
            settled.append(day)
            continue
        day_first, certain = order, order is not None
        if day_first is None and (day.value in plain) != (day.other in plain):
            day_first, certain = day.value in plain, True
        elif day_first is None:
            # Tills that keep their American settings print 3/4/2025 2:15 PM in any country.
            american = len(paper[day]) < 10 and len(paper[day].split("/")[-1]) == 4
            american = american and bool(_US_CLOCK.match(paper.folded, day.end))
            day_first, certain = custom is not False, custom is not None and not shown and not (american and custom)
        value, other = (day.value, day.other) if day_first else (day.other, day.value)
        settled.append(replace(day, value=value, other=None if certain else other))
    return settled


def _order_of_ranges(paper: Paper, days: list[Day]) -> bool | None:
    """Returns the only order in which every range runs forwards, if there is only one."""
    pairs = [(one, two) for one, two in pairwise(days) if is_range(paper, one.end, two.start)]
    by_day = all(one.value <= two.value for one, two in pairs)
    by_month = all((one.other or one.value) <= (two.other or two.value) for one, two in pairs)
    return by_day if by_day != by_month else None


def is_range(paper: Paper, start: int, end: int) -> bool:
    """Tells whether the text between two dates is a dash or a word such as "to"."""
    joint = end - start < 30 and _RANGE_JOINT.fullmatch(paper.folded, start, end)
    if not joint:
        return False
    return not joint[1] or (bool(paper.terms_in(start, end, "to")) and not paper.unknown_words(start, end))


def ranges(paper: Paper, days: list[Day]) -> list[tuple[Day, Day]]:
    """Lists the ranges of dates, with those whose start borrows from their end: "1 to 31 March 2025"."""
    found = []
    for before, day in zip([None, *days], days, strict=False):
        if before and is_range(paper, before.end, day.start):
            found.append((before, day))
        elif opening := _opening(paper, day, before.end if before else 0):
            found.append((opening, day))
    return found


def _opening(paper: Paper, last: Day, floor: int) -> Day | None:
    text, floor = paper.folded, max(floor, last.start - 40)
    parts = None
    for start, end, word in paper.words_in(floor, last.start):
        if month := paper.vocabulary.months.get(word):
            if (day := _DAY_AFTER.match(text, end)) and is_range(paper, day.end(), last.start):
                parts = start, day.end(), month, int(day[1])
            elif (day := _DAY_BEFORE.search(text, floor, start)) and is_range(paper, end, last.start):
                parts = day.start(), end, month, int(day[1])
    if not parts and (day := _OPENING_DAY.search(text, floor, last.start)) and not last.other:
        parts = *day.span(), int(day[2] or last.value.month), int(day[1])
    if not parts:
        return None
    value = _date(last.value.year - (parts[2] > last.value.month), parts[2], parts[3])
    return Day(parts[0], parts[1], value) if value and value < last.value else None
