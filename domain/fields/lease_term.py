"""Finds when a lease was made, when it starts and ends, and the notice that ends it."""

from calendar import monthrange
from datetime import date, timedelta

from deedbook.contracts.fields import Field
from deedbook.domain.fields.billing_dates import is_after_place
from deedbook.domain.fields.dates import Day, yearless_dates
from deedbook.domain.fields.labels import label_of
from deedbook.domain.fields.prose import Duration, Prose
from deedbook.domain.fields.scoring import Candidate, decide, doubted, guess, stated

_ROLES = ("made", "start", "end")
_MOST = 200
"""How many dates are weighed."""


def find_lease_term(prose: Prose) -> dict[str, Field]:
    paper = prose.paper
    found: dict[str, list[Candidate]] = {role: [] for role in _ROLES}
    sides = {day.start: role for pair in paper.ranges for day, role in zip(pair, ("start", "end"), strict=True)}
    days = {day.start: day for day in (*paper.dates, *(first for first, _ in paper.ranges))}
    cited = {day.start for day in paper.dates[:_MOST] if _dates_a_statute(prose, day)}
    for day in [day for day in days.values() if day.start not in cited][:_MOST]:
        role, weight = (sides[day.start], 3.4) if day.start in sides else _role(prose, day)
        if role:
            found[role].append(day.candidate(weight + _topic(prose, day, role), "labelled"))
    made = decide(paper, found["made"])
    if made and not found["start"]:
        found["start"] = _yearless_starts(prose, date.fromisoformat(made.value))
    if not found["start"]:
        named = cited | {one.span.start for role in _ROLES for one in found[role] if one.weight > 0}
        found["start"] = [
            guess(str(day.value), day) for day in paper.dates if day.start not in named and _is_soon_after(day, made)
        ][:1]
    terms = [one for duration in prose.durations if (one := _as_term(prose, duration))]
    _check_against_terms(found["start"], found["end"], {int(term.value) for term in terms})
    start = decide(paper, found["start"])
    term = decide(paper, terms)
    if start is None and made and term:
        today = any(
            prose.is_bare(one.end, cue.start)
            for cue in paper.meaning("today")
            for one in paper.terms_in(cue.start - 20, cue.start, "start")
        )
        start = made if today else doubted(made, "start_not_stated")
    if made and start and int(start.value[:4]) - int(made.value[:4]) > 2:
        made = doubted(made, "dates_out_of_order")
    end = _end(prose, start, term, found["end"])
    notices = [one for duration in prose.durations if (one := _as_notice(prose, duration))]
    return stated(date=made, startDate=start, endDate=end, noticeDays=decide(paper, notices))


def _dates_a_statute(prose: Prose, day: Day) -> bool:
    """Tells whether only a number and a word such as "of" stand between a law and a date."""
    paper = prose.paper
    laws = paper.terms_in(max(day.start - 32, prose.sentence(day.start).start), day.start, "statute")
    return any(all(len(word) <= 3 for _, _, word in paper.words_in(law.end, day.start)) for law in laws)


def _is_soon_after(day: Day, made: Field | None) -> bool:
    return made is None or 0 <= (day.value - date.fromisoformat(made.value)).days <= 90


def _yearless_starts(prose: Prose, made: date) -> list[Candidate]:
    """Reads "from the 1st day of April" in the year that puts it near the day on which the lease was made."""
    starts = []
    for day in yearless_dates(prose.paper, prose.paper.dates[:_MOST], made, after=60):
        role, weight = _role(prose, day)
        if role == "start":
            starts.append(day.candidate(weight + _topic(prose, day, role), "labelled"))
            starts[-1].doubts += ["year_not_stated"] * (abs((day.value - made).days) > 45)
    return starts


def last_day(start: date, months: int) -> date:
    """Returns the last day of a term: a year from 1 April ends on 31 March."""
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    length = monthrange(year, month + 1)[1]
    if start.day > length:
        return date(year, month + 1, length)
    return date(year, month + 1, start.day) - timedelta(days=1)


def _check_against_terms(starts: list[Candidate], ends: list[Candidate], terms: set[int]) -> None:
    """Credits each start and end that lie one term apart. Laymen end a term on its anniversary too."""
    agreeing = set()
    printed = {end.value for end in ends}
    for start in starts:
        lasts = [last_day(date.fromisoformat(start.value), months) for months in terms]
        if matches := printed & {str(last + timedelta(slack)) for last in lasts for slack in (0, 1)}:
            start.add(2, "term_agrees")
            agreeing |= matches
    for end in ends:
        if end.value in agreeing:
            end.add(2, "term_agrees")


def _role(prose: Prose, day: Day) -> tuple[str | None, float]:
    paper, sentence = prose.paper, prose.sentence(day.start)
    floor = max([sentence.start, day.start - 90, *(one.end for one in paper.dates[:_MOST] if one.end <= day.start)])
    for term in paper.terms_in(floor, day.start, *_ROLES)[-1:]:
        role = next(role for role in _ROLES if role in term.meanings)
        between = len(paper.unknown_words(term.end, day.start))
        # "Received from the tenant on 5 May"
        between += 4 * (role != "made" and bool(paper.terms_in(term.end, term.end + 6, "landlord", "tenant")))
        return role, 3.3 - (0.2 if role == "made" else 0.6) * between
    is_signed_off = is_after_place(paper, day) and day.end == paper.cell_at(day.start).end
    if (label := label_of(paper, day, (*_ROLES, "date"))) and not (label.above and label.after and is_signed_off):
        role = next((role for role in _ROLES if label.has(role)), "made")
        return role, 2.5 - label.after - 0.5 * label.before
    if is_signed_off:
        return "made", 2.6
    return ("made", 2.4) if day in paper.dates[:1] and day.start < 400 else (None, 0)


def _topic(prose: Prose, day: Day, role: str) -> float:
    """A date counts for more in a sentence about the term, and for less in one about a rise in the rent."""
    paper, sentence = prose.paper, prose.sentence(day.start)
    start = max(sentence.start, day.start - 150)
    # The full stop of "geb." can seem to end the sentence.
    floor = min(max(start, day.start - 60), day.start - 6)
    if role == "made" and paper.terms_in(floor, day.start, "other_deed"):
        return -3
    if role == "made" and not paper.terms_of(sentence, "deposit"):
        return 0.6 if day.start < 600 else -1.0 if day.start < len(paper.text) - 900 else 0
    topics = paper.terms_in(max(start, day.start - 70), day.start, "charge", "deposit", "term")
    if role == "made" or any("term" not in topic.meanings for topic in topics[-1:]):
        return -3 if role == "made" else -2
    if paper.terms_in(max(start, day.start - 70), min(sentence.end, day.end + 30), "increase"):
        return -2.5
    return 0.6 * bool(paper.terms_in(start, day.start, "term", "lease"))


def _as_term(prose: Prose, duration: Duration) -> Candidate | None:
    if duration.unit not in ("month", "year") or duration.days > 365 * 99:
        return None
    paper, sentence = prose.paper, prose.sentence(duration.start)
    start, end = max(sentence.start, duration.start - 70), min(sentence.end, duration.end + 45)
    months = duration.count * (12 if duration.unit == "year" else 1)
    candidate = _counted(duration, months, -0.5)
    heading = prose.clause_start(sentence) if duration.start - sentence.start < 5 else start
    if paper.terms_in(heading, duration.end + 12, "term", "lease"):
        candidate.add(2.8, "labelled")
    elif any(
        prose.is_bare(one.end, duration.start) for one in paper.terms_in(duration.start - 12, duration.start, "for")
    ):
        candidate.add(1.8, "labelled")
    if paper.terms_in(duration.end, end, "start") or any(
        sentence.start <= day.start < sentence.end for day in paper.dates[:_MOST]
    ):
        candidate.add(1.8)
    if paper.terms_in(max(start, duration.start - 55), duration.start, "renewal", "increase", "address"):
        candidate.add(-3)
    if _is_timing(prose, duration) or paper.terms_in(start, duration.start, "other_notice"):
        candidate.add(-3)
    if paper.terms_in(duration.start - 25, min(end, duration.end + 22), "notice", "deposit"):
        candidate.add(-3)
    if paper.terms_in(duration.end, duration.end + 9, "rent") or months < 3:
        candidate.add(-2)
    return candidate


def _is_timing(prose: Prose, duration: Duration) -> bool:
    """Tells whether a length of time says when, as in "within 30 days", and not for how long."""
    terms = prose.paper.terms_in(duration.start - 20, duration.start, "timing")
    return any(prose.is_bare(term.end, duration.start) for term in terms)


def _counted(duration: Duration, value: int, weight: float) -> Candidate:
    candidate = Candidate(str(value), duration, weight)
    if duration.in_words:
        candidate.add(0.5, "in_words")
    if duration.conflicts:
        candidate.doubts.append("words_differ")
    return candidate


def _end(prose: Prose, start: Field | None, term: Field | None, printed: list[Candidate]) -> Field | None:
    """Takes the printed end, checked against the start and the term, or else works it out from those."""
    for one in printed:
        next_day = date.fromisoformat(one.value) + timedelta(1)
        if start and one.value > start.value and next_day.day == date.fromisoformat(start.value).day:
            one.add(1, "dates_in_order")
    end = decide(prose.paper, [one for one in printed if start is None or one.value != start.value])
    computed = last_day(date.fromisoformat(start.value), int(term.value)).isoformat() if start and term else None
    if end and start and end.value < start.value:
        return doubted(end, "dates_out_of_order", *filter(None, [computed]))
    if (
        end
        and computed
        and term
        and term.status == "sure"
        and "term_agrees" not in end.because
        and end.value != computed
    ):
        return doubted(end, "term_differs", computed)
    if end or not (start and term and computed):
        return end
    if prose.paper.meaning("open_ended") and int(term.value) < 3:
        return None
    others = [last_day(date.fromisoformat(one), int(term.value)).isoformat() for one in start.alternatives]
    others += [last_day(date.fromisoformat(start.value), int(one)).isoformat() for one in term.alternatives]
    doubts = [reason for one in (start, term) if one.status == "doubtful" for reason in one.because]
    return Field(
        value=computed,
        status="doubtful" if doubts else "sure",
        because=list(dict.fromkeys(doubts)) or ["start_plus_term"],
        page=term.page,
        box=term.box,
        alternatives=others,
    )


def _as_notice(prose: Prose, duration: Duration) -> Candidate | None:
    paper, sentence = prose.paper, prose.sentence(duration.start)
    start, end = max(sentence.start, duration.start - 110), min(sentence.end, duration.end + 60)
    gaps = [max(term.start - duration.end, duration.start - term.end) for term in paper.terms_in(start, end, "notice")]
    if duration.unit == "year":
        return None
    if not gaps:
        ends = paper.terms_in(start, end, "ending") and not paper.terms_of(sentence, "other_notice", "rent", "deposit")
        is_usual = 14 <= duration.days <= 92 and not _is_timing(prose, duration)
        return guess(str(duration.days), duration) if ends and is_usual else None
    candidate = _counted(duration, duration.days, 3.0 - max(min(gaps) - 18, 0) / 25)
    candidate.add(0, "labelled")
    around = (max(prose.clause_start(sentence), duration.start - 220), min(sentence.end, duration.end + 160))
    if paper.terms_in(*around, "ending"):
        candidate.add(1.2)
    if paper.terms_in(*around, "other_notice"):
        candidate.add(-2.4)
    if not 14 <= duration.days <= 186 or paper.terms_in(duration.end, duration.end + 9, "rent"):
        candidate.add(-2.5)
    if _is_timing(prose, duration):
        candidate.add(-2)
    return candidate
