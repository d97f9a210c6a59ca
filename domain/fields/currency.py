"""Finds the currency that a paper's amounts are in."""

import re
from collections import Counter
from unicodedata import category

from deedbook.contracts.fields import Field
from deedbook.domain.fields.paper import Placed, Span
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.regions import currency_marks, regions
from deedbook.domain.fields.scoring import Candidate, decide


def find_currency(paper: Reading, main: Field | None) -> Field | None:
    """Prefers the mark beside the main amount, which is the total or the rent."""
    marks: list[tuple[str, Placed, bool]] = [
        (one.mark, one, main is not None and f"{abs(one.value):.2f}" == main.value.lstrip("-"))
        for one in paper.amounts
        if one.mark
    ]
    marks += [(word, Span(start, end), False) for start, end, word in paper.words if _is_code(paper, start, end, word)]
    marks += [(sign[0], Span(*sign.span()), False) for sign in re.finditer("[€£₹$]", paper.text)]
    counts = Counter(_currency(paper, mark) for mark, _, _ in marks)
    candidates = []
    for mark, span, is_main in sorted(marks, key=lambda mark: not mark[2])[:400]:
        code = _currency(paper, mark)
        candidate = Candidate(code, span, 2.5 * counts[code] / counts.total() + 2.5 * is_main, ["printed"])
        is_settled = regions()[code].is_presumed or code in {*paper.regions, *paper.currency_codes}
        if len(currency_marks()[mark]) > 1 and not is_settled:
            candidate.doubts.append("ambiguous_currency")
            candidate.alternatives += [other for other in currency_marks()[mark][:3] if other != code]
        candidates.append(candidate)
    found = decide(paper, candidates)
    if found and found.because == ["hard_to_read"] and found.value in paper.regions:
        return found.model_copy(update={"status": "sure", "because": ["printed", "region"], "alternatives": []})
    places = paper.regions or [code for code, region in regions().items() if paper.languages[0] in region.languages]
    if found or not places or main is None:
        return found
    # With no mark at all, the amounts are in the money of the place.
    sure = len(paper.regions) == 1 and not _has_unknown_mark(paper, main)
    return Field(
        value=places[0],
        status="sure" if sure else "doubtful",
        because=["region" if sure else "ambiguous_currency"],
        page=main.page,
        box=main.box,
        alternatives=places[1:],
    )


def _has_unknown_mark(paper: Reading, main: Field) -> bool:
    """Tells whether what may be another currency's code or sign stands beside the main amount."""
    for one in paper.amounts:
        if f"{abs(one.value):.2f}" == main.value.lstrip("-"):
            cell = paper.cell_at(one.start)
            rest = (paper.text[cell.start : one.start] + paper.text[one.end : cell.end]).strip()
            is_code = re.fullmatch("[A-Z]{3}", rest) and not paper.terms_of(cell)
            if is_code or any(category(char) == "Sc" for char in rest):
                return True
    return False


def _is_code(paper: Reading, start: int, end: int, word: str) -> bool:
    """Tells "EUR" and "euros" from a short word that only looks like a mark."""
    return word in currency_marks() and (paper.text[start:end].isupper() or len(word) > 4)


def _currency(paper: Reading, mark: str) -> str:
    """Chooses among the currencies that share a mark: one that the paper names, or else that of its region."""
    codes = currency_marks()[mark]
    if len(codes) == 1:
        return codes[0]
    named = (code for code in codes if code in paper.currency_codes)
    return next(named, None) or next((code for code in paper.regions if mark in regions()[code].marks), codes[0])
