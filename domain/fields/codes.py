"""Finds the codes that have a label, such as an invoice's number or a customer's."""

import re
from collections.abc import Iterator, Sequence

from deedbook.domain.fields.labels import Label, label_of
from deedbook.domain.fields.paper import Paper, Placed, Span
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES

CODE = re.compile(
    r"(?<![A-Za-z\d])(?:"
    r"(?:\d{2,4}|\d(?= \d{3} \d{3}))(?: \d{2,4}(?!\w|[.,/-]\d)){1,5}"  # 8841 2207 19
    r"|(?:[A-Z]{1,4} (?=\d{3}))?(?:[A-Z\d]|(?<=# )[a-z])[A-Za-z\d]*(?:[-/_.][A-Za-z\d]+)*)"  # CS 24399, INV/2025-7
)
_SPACED_CODE = re.compile(r"(?:[A-Z]{1,3}|[A-Z]+\d+)(?: [A-Z]?\d[A-Z\d/-]*){1,4}")
"""A code that fills its cell can have spaces anywhere: "GB 2210 4471", "M071 4Q"."""
_MEANINGS = ("other_invoice", "number", "reference", "account", "other_number", "tax_id", *PAYABLE_TITLES)
_MAX_CODES = 400


def labelled_codes(paper: Paper, taken: Sequence[Placed]) -> Iterator[tuple[Span, Label]]:
    """Yields each code with its label, outside the spans that are taken."""
    covered = {offset for span in taken for offset in range(span.start, span.end)}
    count, last = 0, -1
    for found in CODE.finditer(paper.text):
        if not (digit := re.search(r"\d", found[0])) or count > _MAX_CODES:
            continue
        start, end = found.span()
        cell = paper.cell_at(start)
        if _SPACED_CODE.fullmatch(paper[cell]) and paper.row_at(start).words and covered.isdisjoint(range(*cell)):
            start, end = cell
        # A label that touches its value is no part of it: "No.1234", "NR 1234".
        for term in paper.terms_in(start - 20, start + digit.start(), *_MEANINGS):
            if term.end > start and (paper.text[term.end] in ". " or term.meanings & {"number", "account"}):
                start = term.end + (not paper.text[term.end].isalnum())
        if start >= end or (start in covered and end - 1 in covered) or paper.text[end : end + 1] in ("%", ":"):
            continue
        if paper.text[start - 1 : start] == "(" and end - start < 4:
            continue
        if start == last:
            continue
        count, last = count + 1, start
        if label := label_of(paper, Span(start, end), _MEANINGS):
            yield Span(start, end), label


def words_between(paper: Paper, span: Span, label: Label) -> int:
    """Counts the words and numbers between a label's last term and the value."""
    if label.above:
        return len(paper.unknown_words(label.terms[-1].end, label.span.end))
    on_its_line = paper.row_at(label.span.start) is paper.row_at(span.start)
    between = paper.text[label.terms[-1].end : span.start if on_its_line else label.span.end]
    return len(re.findall(r"[^\W_º°]{2,}|\d", between))
