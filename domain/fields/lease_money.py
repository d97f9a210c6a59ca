"""Finds a lease's monthly rent and its deposit."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from deedbook.contracts.fields import Field
from deedbook.domain.fields.amounts import amount_text
from deedbook.domain.fields.included_charges import without_included
from deedbook.domain.fields.prose import Duration, Prose, Sum
from deedbook.domain.fields.regions import currency_marks
from deedbook.domain.fields.scoring import Candidate, decide, guess, stated
from deedbook.domain.fields.vocabulary import Term

_ROLES = ("deposit", "charge", "whole_term", "rent")
_A_YEAR = {"monthly": 12, "yearly": 1, "half_yearly": 2, "quarterly": 4, "weekly": 52}
_REACH = 170
_MOST_MONTHS = 15
"""How many months of rent a sum with no name can be, and still be taken for the deposit."""
_BRACKET = re.compile(r"[^(\d]{0,10}\([^()]{10,160}\)")


class _Named(NamedTuple):
    """A sum with what the words around it call it."""

    sum: Sum
    role: str | None
    weight: float
    period: str | None
    term: Term | None = None


def find_lease_money(prose: Prose) -> dict[str, Field]:
    sums = _without_parts(prose, [one for one in prose.sums if one.is_money or _could_be_money(prose, one)][:300])
    named = [
        _name(prose, one, sums[at - 1].end if at else 0, sums[at + 1].start if at + 1 < len(sums) else None)
        for at, one in enumerate(sums)
    ]
    unnamed = [one.sum for one in named if one.role is None and one.sum.is_money and one.sum.value >= 100]
    rent = decide(prose.paper, _rents(prose, named)) or _first_of(prose, unnamed)
    monthly = Decimal(rent.value if rent else 0)
    paid = [one for one in unnamed if monthly < one.value <= _MOST_MONTHS * monthly and one.value != 12 * monthly]
    return stated(rent=rent, deposit=decide(prose.paper, _deposits(prose, named, rent)) or _first_of(prose, paid))


def _first_of(prose: Prose, sums: list[Sum]) -> Field | None:
    return decide(prose.paper, [guess(amount_text(one.value), one.figures) for one in sums[:1]])


def _without_parts(prose: Prose, sums: list[Sum]) -> list[Sum]:
    """Takes unnamed parts into their sum: "7,000 (2,000 in cash and 5,000 by cheque)"."""
    whole: list[Sum] = []
    skipped = 0
    for at, one in enumerate(sums):
        if one.start < skipped:
            continue
        near = [part for part in sums[at + 1 : at + 5] if part.start - one.end < 250]
        running = list(accumulate(part.value for part in near))
        parts = near[: running.index(one.value) + 1] if one.value in running[1:] else []
        if parts and not prose.paper.terms_in(
            parts[0].start, min(parts[-1].end + 12, prose.sentence(parts[-1].start).end), *_ROLES
        ):
            skipped = parts[-1].end
            bracket = _BRACKET.match(prose.paper.text, one.end)
            whole.append(replace(one, end=bracket.end()) if bracket else one)
        else:
            whole.append(one)
    return whole


def _could_be_money(prose: Prose, one: Sum) -> bool:
    """A bare number is a sum only straight after the word for one, or before "a month"."""
    paper = prose.paper
    named = any(prose.is_bare(term.end, one.start) for term in paper.terms_in(one.start - 30, one.start, *_ROLES))
    return one.value >= 100 and (named or bool(paper.terms_in(one.end, one.end + 3, *_A_YEAR)))


def _role(term: Term) -> str:
    return next(role for role in _ROLES if role in term.meanings)


def _is_counted(prose: Prose, term: Term) -> bool:
    # "The rent for two months"
    if any(
        0 < one.start - term.end < 6 and prose.is_bare(term.end, one.start) for one in prose.durations if one.count > 1
    ):
        return bool(prose.paper.terms_of(prose.sentence(term.start), "deposit"))
    near = (one for one in prose.durations if one.start < term.start < one.end + 8)
    return any("\n" not in prose.paper.text[one.end : term.start] or prose.paper[term].islower() for one in near)


def _names_a_sum(prose: Prose, term: Term) -> bool:
    """Rules out the rent in "two months' rent", and the charges in "excluding water charges"."""
    paper = prose.paper
    if _role(term) == "rent" and _is_counted(prose, term):
        return False
    if _role(term) == "charge" and _is_said_to_be_included(prose, term):
        return False
    aside = paper.terms_in(max(term.start - 45, prose.sentence(term.start).start), term.start, "excluding", "including")
    return not aside or _role(term) == "deposit" or bool(paper.terms_in(aside[-1].end, term.start, "rent"))


def _is_said_to_be_included(prose: Prose, term: Term) -> bool:
    """Tells the charges in "a rent of 750, bills included" from those in "50 of charges included"."""
    paper = prose.paper
    said = paper.terms_in(term.end + 1, term.end + 2, "including", "excluding")
    follows = said and paper.text[term.end] == " "
    is_led_to = paper.terms_in(term.start - 4, term.start, "filler")
    return bool(follows and not is_led_to and paper.terms_in(prose.sentence(term.start).start, term.start, "rent"))


def _name(prose: Prose, one: Sum, floor: int, ceiling: int | None) -> _Named:
    paper, sentence = prose.paper, prose.sentence(one.start)
    start, end = max(sentence.start, one.start - _REACH), min(sentence.end, ceiling or sentence.end, one.end + 75)
    before = [term for term in paper.terms_in(start, one.start, *_ROLES) if _names_a_sum(prose, term)]
    own = [term for term in before if term.start >= floor]
    after = [term for term in paper.terms_in(one.end, end, *_ROLES) if _names_a_sum(prose, term)]
    other = next((term.start for term in after if _role(term) != "rent"), end)
    # A "per month" that touches the sum before is that sum's.
    period = _period(prose, one, max(start, floor and floor + 5), end, other)
    if _is_set_apart(prose, one, after):
        return _Named(one, "charge", 3.2, period)
    if after and _is_linked(prose, one.end, after[0].start, 0) and not (own and _starts_anew(prose, after[0], ceiling)):
        return _Named(one, _role(after[0]), 3.2, period, after[0])
    if own:
        # In "a late fee on unpaid rent of $40", the sum is the fee.
        rivals = any(_role(term) != _role(own[-1]) for term in own)
        return _Named(one, _role(own[-1]), 3.4 - (one.start - own[-1].end) / 80 - 1.0 * rivals, period, own[-1])
    if after and not re.search("[,;]", paper.text[one.end : after[0].start]):
        return _Named(one, _role(after[0]), 1.4, period)
    # "… by cheque no. 1234, drawn on the Town Bank, as advance"
    later = paper.terms_in(end, min(sentence.end, ceiling or sentence.end, one.end + _REACH), "deposit")
    if not (before or period) and (later or [_role(term) for term in after[:1]] == ["deposit"]):
        return _Named(one, "deposit", 1.4, period)
    if before:
        return _Named(one, _role(before[-1]), 0.9 if period else 0.2, period)
    titled = paper.terms_in(max(prose.clause_start(sentence), floor), sentence.start, *_ROLES)
    return _Named(one, _role(titled[0]), 2.6, period) if titled else _Named(one, None, 0, period)


def _is_set_apart(prose: Prose, one: Sum, after: list[Term]) -> bool:
    """Tells whether a sum is deducted from another, or is a deposit for something else: "as deposit for water"."""
    paper = prose.paper
    deducted = paper.terms_in(one.start - 25, one.end + 25, "deducted")
    if any(
        not re.search(r"[,;(\d]", paper.text[min(term.end, one.end) : max(term.start, one.start)]) for term in deducted
    ):
        return True
    if len(after) < 2 or [_role(term) for term in after[:2]] != ["deposit", "charge"]:
        return False
    return "utility" in after[1].meanings and prose.is_bare(after[0].end, after[1].start)


def _period(prose: Prose, one: Sum, start: int, end: int, next_name: int) -> str | None:
    """Finds what length of time a sum is for. A "yearly rent of 6,000, paid monthly" is for a year."""
    paper = prose.paper
    before = paper.terms_in(start, one.start, *_A_YEAR)[-1:]
    after = [term for term in paper.terms_in(one.end, end, *_A_YEAR) if not _is_counted(prose, term)][:1]
    adjoining = [
        term for term in after if not paper.terms_in(one.end, term.start) and _is_linked(prose, one.end, term.start, 0)
    ]
    linked = [term for term in after if _is_linked(prose, one.end, term.start, 1)]
    # "975 on the first day of each month"
    loose = [term for term in after if "monthly" in term.meanings and term.start < next_name]
    terms = (*adjoining, *before, *linked, *loose)
    return next((period for term in terms for period in _A_YEAR if period in term.meanings), None)


def _starts_anew(prose: Prose, term: Term, next_sum: int | None) -> bool:
    """Tells whether a term after a sum is the label of another: "Rent 500 Deposit 900"."""
    paper = prose.paper
    opens = paper.text[term.start - 1] in "\n\t" and paper.text[term.start].isupper()
    labels = next_sum is not None and next_sum - term.end < 25 and _is_linked(prose, term.end, next_sum, 0)
    return opens or labels or "addition" in term.meanings


def _is_linked(prose: Prose, start: int, end: int, slack: int) -> bool:
    """Tells whether only words such as "as a" stand between a sum and a term."""
    paper = prose.paper
    # "… as two months' deposit"
    for one in prose.durations:
        if start < one.start < one.end < end < one.end + 4 and paper.terms_in(end, end + 1, "deposit"):
            end = one.start
    unknown = [word for word in paper.unknown_words(start, end) if word not in currency_marks()]
    others = [term for term in paper.terms_in(start, end) if not term.meanings & {"filler", *_A_YEAR}]
    return len(unknown) + len(others) <= slack and not re.search(r"[,;\d]", paper.text[start:end])


def _candidate(named: _Named, value: Decimal, weight: float) -> Candidate:
    one = named.sum
    candidate = Candidate(amount_text(value), one.figures, weight - 0.8 * (not one.is_money), ["labelled"])
    if one.may_be_partial:
        candidate.doubts.append("hard_to_read")
    if one.in_words == int(one.value):
        candidate.add(1.5, "in_words")
    elif one.in_words is not None:
        candidate.doubts.append("words_differ")
        candidate.alternatives.append(amount_text(one.in_words * value / one.value))
    return candidate


def _rents(prose: Prose, sums: list[_Named]) -> list[Candidate]:
    candidates: list[Candidate] = []
    for named in sums:
        if named.role != "rent" and not (named.role in (None, "whole_term") and named.period):
            continue
        weight = (named.weight or 1.6) + (1.0 if named.period else -0.6)
        candidate = _candidate(named, _monthly(named.sum.value, named.period), weight)
        if bare := without_included(prose, named.sum):
            candidate.alternatives.append(candidate.value)
            candidate.value = amount_text(_monthly(bare, named.period))
            candidate.alternatives = [one for one in candidate.alternatives if one != candidate.value]
            candidate.doubts.append("includes_charges")
        sentence = prose.sentence(named.sum.start)
        if prose.paper.terms_in(max(prose.clause_start(sentence), named.sum.start - 90), named.sum.start, "increase"):
            candidate.add(-2.5)
        # "The total rent is 3,000, at 500 a month": the first sum is for the whole term, and the second is the rent.
        if named.role == "whole_term" and named.period != "yearly":
            candidate.add(-4 if named.weight > 1 else 0.6)
        if named.period == "weekly":
            candidate.doubts.append("converted")
        if _is_for_something_else(prose, named):
            candidate.doubts.append("other_period")
        if not candidates and candidate.weight > 1:
            candidate.add(0.6)
        candidates.append(candidate)
    return candidates


def _monthly(rent: Decimal, period: str | None) -> Decimal:
    return (rent * _A_YEAR[period or "monthly"] / 12).quantize(Decimal("0.01"))


def _is_for_something_else(prose: Prose, named: _Named) -> bool:
    """Tells whether a rent is for a unit that gives no monthly one: "per fortnight", "per m²", "for six months"."""
    paper, one = prose.paper, named.sum
    sentence = prose.sentence(one.start)
    end = min(one.end + 12, sentence.end)
    if paper.terms_in(max(one.start - 30, sentence.start), end, "other_period"):
        return True
    counted = any(one.end < it.start < end + 6 and it.days != 30 for it in prose.durations)
    return named.period is None and (counted or bool(paper.terms_in(one.end, end, "per")))


def _deposits(prose: Prose, sums: list[_Named], rent: Field | None) -> list[Candidate]:
    deposits = [named for named in sums if named.role == "deposit"]
    # An advance is the deposit in India, and elsewhere the first rent, paid beside the deposit.
    advances = [named for named in deposits if named.term and "advance" in named.term.meanings]
    demoted = advances if any(named.weight > 2 and named not in advances for named in deposits) else []
    candidates = [
        _candidate(named, named.sum.value, named.weight - 2.5 * _recurs(prose, named) - 2.5 * (named in demoted))
        for named in deposits
    ]
    for duration in prose.durations if rent else ():
        if rent and duration.unit == "month" and _measures_deposit(prose, duration):
            value = amount_text(Decimal(rent.value) * duration.count)
            printed = [one for one in candidates if one.value == value]
            for one in printed:
                one.add(1.5, "adds_up")
            if not printed:
                computed = Candidate(value, duration, 0.5 if candidates else 3, ["months_of_rent"])
                computed.doubts += ["rent_is_doubtful"] * (rent.status == "doubtful")
                candidates.append(computed)
    return candidates


def _recurs(prose: Prose, named: _Named) -> bool:
    """Tells whether a sum's own words make it monthly or yearly, and not those of the rent in the same sentence."""
    one = named.sum
    return bool(named.period and prose.paper.terms_in(one.start - 16, one.end + 16, *_A_YEAR))


def _measures_deposit(prose: Prose, duration: Duration) -> bool:
    paper, sentence = prose.paper, prose.sentence(duration.start)
    of_rent = paper.terms_in(duration.start, duration.end + 9, "rent") or len(paper[duration].split()[-1]) > 8
    timing = paper.terms_in(duration.start - 12, duration.start, "timing") or paper.terms_of(sentence, "notice")
    return bool(of_rent and not timing and paper.terms_of(sentence, "deposit"))
