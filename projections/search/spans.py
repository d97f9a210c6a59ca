"""Where a query matches in a chunk's text."""

from collections.abc import Iterator

from projections.search.codes import codes
from projections.search.query import Query
from projections.search.terms import CODE, ROOT, placed_terms, word_terms
from projections.search.units import ATOM, Unit, plain, units
from projections.search.words import fold


def spans(text: str, language: str, query: Query) -> list[tuple[int, int]]:
    """In code points and in order, with those that touch merged."""
    text = plain(text)
    written = list(units(text))
    places = [
        place
        for unit in written
        if not query.anchors.isdisjoint(word_terms(unit, language))
        for place in _words(unit, language, query)
    ]
    if any(term.startswith(CODE) for term in query.anchors):
        places += [(code.start, code.end) for code in codes(text, written) if CODE + code.term in query.anchors]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(places):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _words(unit: Unit, language: str, query: Query) -> Iterator[tuple[int, int]]:
    for term, start, end in placed_terms(unit.text, unit.unspaced, language):
        if term in query.anchors and (
            not term.startswith(ROOT)
            or fold("".join(ATOM.findall(unit.text, start, end))).startswith(tuple(query.beginnings))
        ):
            yield unit.start + start, unit.start + end
