"""A document's pages as one text, in which any span knows its words, its place and its neighbours."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Protocol

from deedbook.contracts.pages import Box, Line, Page
from deedbook.domain.fields.vocabulary import WORD, Term, fold, languages_of, vocabulary
from deedbook.domain.reading.geometry import around
from deedbook.domain.reading.words import words_of

FIRST_PAGES, LAST_PAGES = 30, 5
MAX_CHARACTERS = 200_000
GUTTER = 4.0
"""The gap between two words, in widths of a character, from which they are in different columns."""
LEGIBLE = 0.9
"""The confidence that OCR must have in each character of a value that no check proves."""
CLEAR = 0.98
"""The confidence in each letter from which OCR is taken to have added none."""


class Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Row:
    """A line, with its offsets in the paper's text and its box on the upright page."""

    index: int
    start: int
    end: int
    page: Page
    line: Line
    box: Box | None
    words: list[tuple[int, int, Box]]
    """Each word's offsets in the line, and its box on the upright page. Empty where they are not known."""


def turned(box: Box, turn: int) -> Box:
    """Returns where a box lies once its page is turned clockwise."""
    for _ in range(turn % 360 // 90):
        box = (1 - box[3], box[0], 1 - box[1], box[2])
    return box


def span_box(line: Line, start: int, end: int, turn: int) -> Box | None:
    """Returns the box of `line.text[start:end]` on the upright page: by its words' boxes, or else by an estimate."""
    return line.box and _box_among(_upright_words(line, turn), turned(line.box, turn), start, end, len(line.text))


def _upright_words(line: Line, turn: int) -> list[tuple[int, int, Box]]:
    return [(start, end, turned(box, turn)) for start, end, box in words_of(line)]


def _box_among(words: list[tuple[int, int, Box]], line: Box, start: int, end: int, characters: int) -> Box:
    within = words[bisect_right(words, start, key=itemgetter(1)) : bisect_left(words, end, key=itemgetter(0))]
    parts = [
        _share(box, max(start, first) - first, min(end, stop) - first, stop - first) for first, stop, box in within
    ]
    return around(parts) if parts else _share(line, start, end, characters)


def _with_gutters(row: Row) -> str:
    """Returns a row's text with a tab in each wide gap, since blocks that stand side by side often share a line."""
    text = list(row.line.text[: row.end - row.start])
    inked = sum(box[2] - box[0] for _, _, box in row.words)
    character = inked / max(sum(end - start for start, end, _ in row.words), 1)
    for (_, end, left), (start, _, right) in pairwise(row.words):
        if right[0] - left[2] > GUTTER * character and start < len(text) and "\t" not in text[end:start]:
            text[end] = "\t"
    return "".join(text)


def _share(box: Box, start: int, end: int, characters: int) -> Box:
    left, top, right, bottom = box
    step = (right - left) / max(characters, 1)
    return left + start * step, top, left + end * step, bottom


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] + 0.01 and other[0] < one[2] + 0.01


class Paper:
    """`folded` is `text` in lower case without accents, and both have the same offsets."""

    def __init__(self, pages: Sequence[Page], languages: tuple[str, ...] = (), *, for_lease: bool = False) -> None:
        self.rows: list[Row] = []
        self._by_page: dict[int, list[Row]] = defaultdict(list)
        offset = 0
        for page in [*pages[:FIRST_PAGES], *pages[FIRST_PAGES:][-LAST_PAGES:]]:
            for line in page.lines:
                if line.text.strip() and offset < MAX_CHARACTERS:
                    end = min(offset + len(line.text), MAX_CHARACTERS)
                    box = line.box and turned(line.box, page.turn)
                    row = Row(len(self.rows), offset, end, page, line, box, _upright_words(line, page.turn))
                    self.rows.append(row)
                    self._by_page[id(page)].append(row)
                    offset = end + 1
        self.text = "\n".join(map(_with_gutters, self.rows))
        self.folded = fold(self.text)
        self._row_starts = [row.start for row in self.rows]
        words = [(*found.span(), found[0]) for found in WORD.finditer(self.folded)]
        self.languages = languages or languages_of(word for _, _, word in words)
        self.vocabulary = vocabulary(tuple(sorted(self.languages)), for_lease)
        self.words = [(start, end, self._respelt(Span(start, end), word, for_lease)) for start, end, word in words]
        self._word_starts = [start for start, _, _ in words]
        self.terms = self.vocabulary.find(self.text, self.words)
        self._term_starts = [term.start for term in self.terms]
        self._by_meaning: dict[str, list[Term]] = defaultdict(list)
        for term in self.terms:
            for meaning in term.meanings:
                self._by_meaning[meaning].append(term)
        self._neighbours: dict[tuple[int, bool], list[Row]] = {}
        self._boxes: dict[tuple[int, int], Box | None] = {}
        self._placed_cells: dict[Row, list[tuple[Span, Box]]] = {}

    def _respelt(self, span: Span, word: str, for_lease: bool) -> str:
        """Mends a slip. OCR slips anywhere, and those who type their own lease slip in its long words."""
        if for_lease and len(word) > 6 - self.text[span.start].islower():
            return self.vocabulary.respell(word)
        row = self.row_at(span.start)
        if row.line.confidence is None:
            return word
        known = self.vocabulary.respell(word)
        # A clearly read word is no slip for a shorter one: "medida" is not "media".
        scores = row.line.char_confidences[span.start - row.start : span.end - row.start]
        return word if len(known) < len(word) and min(scores, default=0) >= CLEAR else known

    def __getitem__(self, span: Placed) -> str:
        return self.text[span.start : span.end]

    def row_at(self, offset: int) -> Row:
        return self.rows[max(bisect_right(self._row_starts, offset) - 1, 0)]

    def on_first_page(self, offset: int) -> bool:
        return self.row_at(offset).page is self.rows[0].page

    def meaning(self, *meanings: str) -> list[Term]:
        """Lists the terms that have any of these meanings, in reading order."""
        return sorted({term for meaning in meanings for term in self._by_meaning.get(meaning, ())})

    def terms_in(self, start: int, end: int, *meanings: str) -> list[Term]:
        """Lists the terms that start in a range; with meanings, only those that have one of them."""
        terms = self.terms[bisect_left(self._term_starts, start) : bisect_left(self._term_starts, end)]
        return [term for term in terms if not term.meanings.isdisjoint(meanings)] if meanings else terms

    def terms_of(self, span: Placed, *meanings: str) -> list[Term]:
        return self.terms_in(span.start, span.end, *meanings)

    def words_in(self, start: int, end: int) -> list[tuple[int, int, str]]:
        return self.words[bisect_left(self._word_starts, start) : bisect_left(self._word_starts, end)]

    def unknown_words(self, start: int, end: int) -> list[str]:
        """Lists the words of three letters or more in a range that are in no term."""
        terms = self.terms_in(start, end)
        return [
            word
            for at, _, word in self.words_in(start, end)
            if len(word) > 2 and not any(term.start <= at < term.end for term in terms)
        ]

    def cells(self, row: Placed) -> Iterator[Span]:
        start = row.start
        for cell in self[row].split("\t"):
            yield Span(start, start + len(cell))
            start += len(cell) + 1

    def cell_at(self, offset: int) -> Span:
        row = self.row_at(offset)
        end = self.text.find("\t", offset, row.end)
        return Span(max(self.text.rfind("\t", row.start, offset) + 1, row.start), row.end if end < 0 else end)

    def upright_box(self, span: Placed) -> Box | None:
        """Returns the box of a span, or of its first line if it has several."""
        if (key := (span.start, span.end)) not in self._boxes:
            row = self.row_at(span.start)
            start, end = span.start - row.start, min(span.end, row.end) - row.start
            self._boxes[key] = row.box and _box_among(row.words, row.box, start, end, len(row.line.text))
        return self._boxes[key]

    def placed_cells(self, row: Row) -> list[tuple[Span, Box]]:
        """Lists the cells of a row that hold something, with their boxes."""
        if row not in self._placed_cells:
            filled = (cell for cell in self.cells(row) if self[cell].strip())
            self._placed_cells[row] = [(cell, box) for cell in filled if (box := self.upright_box(cell))]
        return self._placed_cells[row]

    def place(self, span: Placed) -> tuple[int, Box | None]:
        """Returns the page number of a span, and its box on the served image."""
        page, box = self.row_at(span.start).page, self.upright_box(span)
        if box is None:
            return page.page, None
        left, top, right, bottom = (round(edge, 4) for edge in turned(box, -page.turn))
        return page.page, (left, top, right, bottom)

    def is_legible(self, span: Placed) -> bool:
        """Tells whether OCR was confident of every letter and digit of a span, and raised no grave flag on it."""
        for row in self.rows[self.row_at(span.start).index : self.row_at(span.end - 1).index + 1]:
            line, start, end = row.line, max(span.start - row.start, 0), span.end - row.start
            # A line that was mended has lost its scores, so any flag that is left on it has to stand for them.
            grave = (it for it in line.flags if it.priority == "high" or not line.char_confidences)
            if any(flag.start < end and start < flag.end for flag in grave):
                return False
            scored = zip(line.text[start:end], line.char_confidences[start:end], strict=False)
            if any(score < LEGIBLE for char, score in scored if char.isalnum()):
                return False
        return True

    def rows_near(self, span: Placed, *, below: bool = False) -> list[Row]:
        """Lists the rows within a few lines over a span, or under it, the nearest first."""
        row, box = self.row_at(span.start), self.upright_box(span)
        if row.box is None or box is None:
            return self.rows[row.index + 1 : row.index + 5] if below else self.rows[: row.index][:-5:-1]
        if (row.index, below) not in self._neighbours:
            height, middle = row.box[3] - row.box[1], (row.box[1] + row.box[3]) / 2
            distances = (
                (((other.box[1] + other.box[3]) / 2 - middle) * (1 if below else -1), other.index)
                for other in self._by_page[id(row.page)]
                if other.box
            )
            near = sorted(pair for pair in distances if height * 0.5 < pair[0] < height * 6)
            self._neighbours[row.index, below] = [self.rows[index] for _, index in near]
        # A heading and its value can keep to opposite sides of their column, so a table's rows are compared whole.
        tabbed = "\t" in row.line.text
        return [
            other
            for other in self._neighbours[row.index, below]
            if other.box and overlap(other.box, row.box if tabbed and "\t" in other.line.text else box)
        ]

    def row_to_the_left(self, row: Row) -> Row | None:
        """Finds the nearest line that is level with a row and to its left, as when a page was read by columns."""
        if row.box is None:
            return None
        left, top, _, bottom = row.box
        level = [
            (other.box[2], other.index)
            for other in self._by_page[id(row.page)]
            if other.box
            and other.box[2] <= left + 0.01
            and other is not row
            and min(bottom, other.box[3]) - max(top, other.box[1]) > min(bottom - top, other.box[3] - other.box[1]) / 2
        ]
        return self.rows[max(level)[1]] if level else None
