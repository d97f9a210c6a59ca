"""Weighs a name as the issuer's, by where it stands and what stands beside it."""

import re
from collections import Counter

from deedbook.domain.fields.labels import cell_in_line_with
from deedbook.domain.fields.names import is_same_name, issuer_key, tidy
from deedbook.domain.fields.paper import Row, Span
from deedbook.domain.fields.party_names import POSTAL, TOP_ROWS, is_address, is_heading
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate

_TILL_COLUMNS = 70
"""A paper that is more characters wide than this is a sheet, and no till's roll."""
_CONTACT = re.compile(r"\b(?:tel|fax|phone|fon|tfno|telefon\w*|www)\b")
_DOMAIN = re.compile(r"(?:www\.|@|https?://(?:www\.)?)([a-z\d-]{3,})\.")


class IssuerEvidence:
    """Weighs a name as the issuer's."""

    def __init__(self, paper: Reading, buyers: list[str], names: dict[Span, bool]) -> None:
        self._paper, self._buyers = paper, buyers
        self._domains = {domain.replace("-", "") for domain in _DOMAIN.findall(paper.folded)}
        rows = [row for row in paper.rows[:200] if paper.on_first_page(row.start)]
        self._order = {row: at for at, row in enumerate(sorted(rows, key=lambda row: row.box[1] if row.box else 0))}
        heights = Counter(round(row.box[3] - row.box[1], 3) for row in rows if row.box)
        self._height = sorted(heights.elements())[heights.total() // 2] if heights else 0
        self._letterhead = self._letterhead_among(names)
        self._in_imprint = [
            tidy(paper[span])
            for span in names
            if self._heads_imprint(span)
            and (names[span] or sum(is_same_name(paper[span], paper[one]) for one in names) > 1)
        ]

    def _heads_imprint(self, span: Span) -> bool:
        """Tells whether a name opens the line of small print that gives a firm's register entry, or its seat and id."""
        paper = self._paper
        row = paper.row_at(span.start)
        rest = Span(span.end, paper.cell_at(span.end - 1).end)
        if paper.text[row.start : span.start].strip() or row.index < TOP_ROWS:
            return False
        # A footer can be set in columns.
        is_last = all(other.page is not row.page for other in paper.rows[row.index + 6 : row.index + 7])
        if paper.terms_in(span.end, row.end if is_last else rest.end, "registry"):
            return len(paper.words_in(span.end, row.end)) > 2
        has_id = any(rest.start <= one.start < rest.end for one in paper.tax_ids[:20])
        return has_id and len(paper.words_in(*rest)) > 2 and is_address(paper, rest)

    def _letterhead_among(self, names: dict[Span, bool]) -> list[Span]:
        """Lists the names at the top, down to the first firm, address or customer's label."""
        paper = self._paper
        top = list(self._order)[:TOP_ROWS]
        head: list[Span] = []
        for row in top if top and not self._is_low(top[0]) else ():
            if any(is_heading(paper, term) for term in paper.terms_in(row.start, row.start + 1, "buyer")):
                break
            if paper.terms_in(row.start, row.start + 1, "total") and paper.money_in(row):
                break
            here = sorted(span for span in names if row.start <= span.start < row.end)
            head += [
                span
                for span in here[:1]
                if not paper[span].islower() and (names[span] or span.start == row.start or not head)
            ]
            # The address window can be level with the letterhead.
            if len(here) > 1 and names[here[1]] and not names[here[0]] and here[0] in head:
                head += [] if self._heads_address(here[0]) else [here[1]]
            ends = not here and is_address(paper, row) and len(paper.words_in(row.start, row.end)) > 1
            if (head and names[head[-1]]) or (ends and (head or paper.terms_of(row, "street"))):
                break
        return head

    def _heads_address(self, span: Span) -> bool:
        paper = self._paper
        return any(
            is_address(paper, cell_in_line_with(paper, span, row)) for row in paper.rows_near(span, below=True)[:1]
        )

    def _is_addressee(self, span: Span) -> bool:
        """Tells whether a firm is named only once, near the top of a sheet that has another's name and address."""
        paper = self._paper
        for first in self._letterhead[:1]:
            row, key = paper.row_at(span.start), issuer_key(paper[first])
            is_near = first.start < span.start and self._order.get(row, TOP_ROWS) < TOP_ROWS
            is_other = not issuer_key(paper[span]).startswith(key[:5]) and paper.text.count(paper[span]) == 1
            if is_near and is_other and row.line.confidence is None and self._heads_address(first):
                rest = Span(span.end, paper.cell_at(span.end - 1).end)
                return self._is_large(paper.row_at(first.start)) and not paper.words_in(*rest)
        return False

    def weigh(self, span: Span, role: str | None, *, has_form: bool) -> Candidate:
        paper, name = self._paper, tidy(self._paper[span])
        row = paper.row_at(span.start)
        candidate = Candidate(name, span, -1.8)
        if role == "third_party" or role == "buyer" or any(is_same_name(name, buyer) for buyer in self._buyers):
            candidate.add(-4)
        if role == "seller":
            candidate.add(3, "labelled")
        if has_form:
            candidate.add(2.4, "legal_form")
        elif (
            paper.terms_of(span, "trade")
            and (paper.unknown_words(*span) or span in self._letterhead[:1])
            and not name.split()[-1].islower()
        ):
            candidate.add(1.4)
        if span in self._letterhead:
            alone = len(self._letterhead) == 1
            candidate.add(3.4 if alone or has_form else 2.2 if span == self._letterhead[0] else 1.2, "letterhead")
        lower = sum(word.islower() and len(word) > 3 for word in name.split())
        if name.islower() or lower > 1 or (not has_form and len(name) < 5):
            candidate.add(-2)
        elif not has_form and (is_address(paper, span) or (span not in self._letterhead and not role)):
            candidate.add(-1.5)
        if self._is_large(row):
            candidate.add(0.4)
        if has_form and role is None and self._is_addressee(span):
            candidate.add(-2.5)
        if any(is_same_name(name, other) for other in self._in_imprint):
            candidate.add(1.5, "imprint")
        elif self._in_imprint and role != "seller":
            candidate.add(-2)
        # An issuer does not print its own name as a form's answer.
        if role is None and paper.terms_in(max(row.start, span.start - 16), span.start, "name_label"):
            candidate.add(-2.5)
        self._weigh_surroundings(candidate, span, row)
        return candidate

    def _is_large(self, row: Row) -> bool:
        return row.box is not None and row.box[3] - row.box[1] > 1.25 * self._height > 0

    def _is_low(self, first: Row) -> bool:
        """On a sheet whose first line is far down, that line is the address window, unless its type is large."""
        boxes = [(row.box, row.end - row.start) for row in self._order if row.box]
        if first.box is None or first.box[1] <= 0.1 or self._is_large(first):
            return False
        character = sorted((box[2] - box[0]) / length for box, length in boxes)[len(boxes) // 4]
        return max(box[2] for box, _ in boxes) - min(box[0] for box, _ in boxes) > character * _TILL_COLUMNS

    def _weigh_surroundings(self, candidate: Candidate, span: Span, row: Row) -> None:
        paper = self._paper
        rest = Span(span.end, min(paper.cell_at(span.end).end, span.end + 160))
        below = [cell_in_line_with(paper, span, other) for other in paper.rows_near(span, below=True)[:4]]
        if POSTAL.search(paper[rest]) and len(paper.words_in(*rest)) > 1:
            candidate.add(1.6, "sender_line")
        elif any(is_address(paper, cell) for cell in below[:2]):
            candidate.add(0.8)
        near = [rest, *below]
        if any(paper.terms_of(cell, "registry") for cell in near) or re.search(r"\(\W*\d{5,}", paper[rest]):
            candidate.add(1.2, "beside_registration")
        elif any(cell.start <= one.start < cell.end for cell in near for one in paper.tax_ids[:20]):
            candidate.add(0.7, "beside_tax_id")
        if any(_CONTACT.search(paper.folded, *cell) for cell in near):
            candidate.add(0.6)
        if row.box and row.box[1] > 0.88 and "legal_form" in candidate.checks:
            candidate.add(0.8)
        key = issuer_key(candidate.value)
        if len(key) > 3 and any(key.startswith(domain) or domain.startswith(key) for domain in self._domains):
            candidate.add(1.6, "web_address")
