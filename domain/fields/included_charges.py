"""Finds the charges and the tax that a lease says its rent includes."""

import re
from decimal import Decimal

from deedbook.domain.fields.paper import Span
from deedbook.domain.fields.prose import Prose, Sum
from deedbook.domain.fields.vocabulary import Term

_REACH = 45
_MOST_SUMS = 300
_RATE = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d\d?)?) ?%")


def without_included(prose: Prose, rent: Sum) -> Decimal | None:
    """Returns a rent less the parts that it is said to include, or None if it includes none that can be told apart.

    A rent that includes tax at no stated rate is returned whole. "Bills included" names no part.
    """
    paper, sentence = prose.paper, prose.sentence(rent.start)
    later = [one for one in prose.sums if rent.end <= one.start < sentence.end]
    floor = max([sentence.start, rent.start - _REACH, *(one.end for one in prose.sums if one.end <= rent.start)])
    ceiling = min([sentence.end, rent.end + _REACH, *(one.start for one in later)])
    for marker in paper.terms_in(floor, ceiling, "including", "of_which")[-1:]:
        parts = _listed(prose, marker.end, later) if marker.start >= rent.end else []
        parts = parts or _stated_elsewhere(prose, rent, marker)
        if 0 < (included := sum(one.value for one in parts)) < rent.value / 2:
            return rent.value - included
        for tax in paper.terms_in(max(floor, marker.start - 16), min(ceiling, marker.end + 16), "rent_tax")[:1]:
            gap = Span(min(tax.end, marker.end), max(tax.start, marker.start))
            if not paper.terms_of(gap, "excluding", "addition") and not re.search("[,;] ", paper[gap]):
                rate = _RATE.search(paper.text, max(floor, tax.start - 10), min(sentence.end, tax.end + 14))
                return rent.value / (1 + Decimal(rate[1].replace(",", ".")) / 100) if rate else rent.value
    return None


def _listed(prose: Prose, start: int, sums: list[Sum]) -> list[Sum]:
    """Lists the sums that follow straight on "including": "50 for water and 30 for parking". "Up to 50" is no part."""
    paper = prose.paper
    parts: list[Sum] = []
    for one in sums:
        is_joined = bool(paper.terms_in(start, one.start, "and"))
        is_apart = paper.terms_in(start, one.start, "excluding", "deposit", "rent", "to") or any(
            "rent_tax" not in term.meanings for term in paper.terms_in(start, one.start, "addition")
        )
        is_far = one.start - start > _REACH or re.search("[,;] ", paper.text[start : one.start])
        if is_far or is_apart or is_joined != bool(parts):
            break
        if one.is_money:
            parts.append(one)
            start = one.end
    return parts


def _stated_elsewhere(prose: Prose, rent: Sum, marker: Term) -> list[Sum]:
    """Finds the sum that is called as the included charge is: "charges included. … The charges are 50"."""
    paper = prose.paper
    near = paper.terms_in(marker.start - 20, marker.end + 2, "charge")
    for charge in (term for term in near if max(term.start, marker.start) - min(term.end, marker.end) == 1):
        for one in prose.sums[:_MOST_SUMS]:
            sentence = prose.sentence(one.start)
            names = paper.terms_in(max(one.start - 30, sentence.start), min(one.end + 25, sentence.end), "charge")
            is_named = any(name != charge and paper[name].lower() == paper[charge].lower() for name in names)
            if is_named and one.is_money and one.value < rent.value / 2:
                return [one]
    return []
