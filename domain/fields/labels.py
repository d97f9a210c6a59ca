"""Finds the words that name a value: those before it on its line, or those over it in its column."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from deedbook.domain.fields.paper import Paper, Placed, Row, Span, overlap
from deedbook.domain.fields.regions import currency_marks
from deedbook.domain.fields.vocabulary import Term

_VALUE = re.compile(r"\d[\d.,/-]{2,}\d(?![\d.,]* ?%)")
_QUANTITY = re.compile(r"\d+ ?[^\W\d]{1,5}\.?")
_HEADINGS = (
    *("date", "issued", "due_date", "other_date", "period", "number", "account", "other_number", "reference"),
    *("tax_id", "total", "gross", "due", "net", "subtotal", "tax", "tendered", "seller", "buyer", "landlord", "tenant"),
)


@dataclass(frozen=True)
class Label:
    span: Span
    terms: list[Term]
    """Those that have one of the meanings asked for."""
    before: int
    """How many unknown words stand before the first term."""
    after: int
    """How many stand after it. They change what a label means: "total energy" is no total."""
    above: bool

    @property
    def is_bare(self) -> bool:
        return not self.before + self.after

    def has(self, *meanings: str) -> bool:
        return any(not term.meanings.isdisjoint(meanings) for term in self.terms)


def label_of(paper: Paper, value: Placed, meanings: Collection[str], *, floor: int | None = None) -> Label | None:
    """Finds a value's label among the terms with these meanings. It starts after `floor`, or the last value."""
    row = paper.row_at(value.start)
    if floor is None:
        floor = _after_last_value(paper, row.start, value.start)
    words = _last_worded_cell(paper, Span(max(floor, row.start), value.start), meanings)
    if words and (label := label_in(paper, words, meanings, above=False)):
        return label
    if words is None and floor <= row.start and (left := paper.row_to_the_left(row)):
        beside = _last_worded_cell(paper, Span(_after_last_value(paper, left.start, left.end), left.end), meanings)
        if beside and (label := label_in(paper, beside, meanings, above=False)):
            return label
    if words and words.end == value.start and len(_unknown(paper, *words)) > 1:
        return None
    heading = cell_above(paper, value)
    if heading is None or _VALUE.search(paper[heading]):
        return None
    return label_in(paper, heading, meanings, above=True)


def cell_above(paper: Paper, value: Placed) -> Span | None:
    rows = paper.rows_near(value)
    return cell_in_line_with(paper, value, rows[0]) if rows else None


def cell_in_line_with(paper: Paper, value: Placed, other: Row) -> Span:
    """Picks the part of another row that is in a value's column."""
    row = paper.row_at(value.start)
    own, cells = list(paper.cells(row)), list(paper.cells(other))
    column = sum(cell.end < value.start for cell in own)
    if len(own) == len(cells) > 1 and "\t" in row.line.text and "\t" in other.line.text:
        return cells[column]
    if len(in_line := _cells_in_line(paper, value, other)) == 1 and len(_headings(paper, in_line[0])) == 1:
        return in_line[0]
    if len(own) == len(cells) > 1:
        return cells[column]
    # A table's headings often have nothing over its first column, which holds the rows' names.
    if len(own) == len(cells) + 1 > 2 and column and not re.search(r"\d", paper[own[0]]):
        return cells[column - 1]
    parts = [part for cell in cells for part in _headings(paper, cell)]
    if len(own) == len(parts) > 1:
        return parts[column]
    box = paper.upright_box(value)
    if box is None:
        return parts[min(column, len(parts) - 1)]

    def distance(part: Span) -> float:
        left, _, right, _ = paper.upright_box(part) or box
        return min(abs(left - box[0]), abs(right - box[2]), abs(left + right - box[0] - box[2]) / 2)

    return min(parts, key=distance)


def _cells_in_line(paper: Paper, value: Placed, other: Row) -> list[Span]:
    """Lists the cells of another row that lie straight over or under a value, where the words' boxes tell."""
    box = paper.upright_box(value)
    if box is None or not other.words or not paper.row_at(value.start).words:
        return []
    return [cell for cell, place in paper.placed_cells(other) if overlap(place, box)]


def cell_below(paper: Paper, value: Placed) -> Span | None:
    """Finds the caption under a value, as on a tile: the value's row has no words, and the next row no figures."""
    row = paper.row_at(value.start)
    cells = [cell for cell in paper.cells(row) if paper[cell].strip()]
    if len(cells) < 2 or not all(re.search(r"\d", paper[cell]) and len(_unknown(paper, *cell)) < 2 for cell in cells):
        return None
    below = [other for other in paper.rows_near(value, below=True)[:1] if not re.search(r"\d", paper[other])]
    return cell_in_line_with(paper, value, below[0]) if below else None


def _headings(paper: Paper, cell: Span) -> list[Span]:
    """Parts a cell that holds several headings, since a line with few columns has no tabs."""
    terms = paper.terms_of(cell, *_HEADINGS)
    starts = [term.start for term in terms[1:] if paper.text[term.start].isupper()]
    return [Span(start, end) for start, end in zip([cell.start, *starts], [*starts, cell.end], strict=True)]


def _after_last_value(paper: Paper, start: int, end: int) -> int:
    return max((found.end() for found in _VALUE.finditer(paper.folded, max(start, end - 200), end)), default=start)


def _last_worded_cell(paper: Paper, span: Span, meanings: Collection[str]) -> Span | None:
    for cell in reversed(list(paper.cells(Span(max(span.start, span.end - 200), span.end)))):
        if cell.start > span.start and _QUANTITY.fullmatch(paper[cell]) and not paper.terms_of(cell, *meanings):
            continue
        telling = (term for term in paper.terms_of(cell) if term.meanings.isdisjoint({"filler", "to"}))
        if _unknown(paper, *cell) or any(telling) or paper.terms_of(cell, *meanings):
            return cell
    return None


def _unknown(paper: Paper, start: int, end: int) -> list[str]:
    return [word for word in paper.unknown_words(start, end) if word not in currency_marks()]


def label_in(paper: Paper, span: Span, meanings: Collection[str], *, above: bool) -> Label | None:
    terms = paper.terms_of(span, *meanings)
    if not terms:
        return None
    first = terms[0].start
    # A service's name narrows a label as an unknown word does: "total electricity" is one part of a bill.
    narrowing = paper.terms_in(terms[0].end, span.end, "electricity", "gas", "water", "trade", "repair", "waste")
    after = len(_unknown(paper, first, span.end)) + len(narrowing)
    return Label(span, terms, len(_unknown(paper, span.start, first)), after, above)
