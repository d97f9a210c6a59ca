"""Finds the names on an invoice that could be a party's, and the labels that give them a role."""

import re
from collections.abc import Iterator
from itertools import islice

from deedbook.domain.fields.labels import cell_in_line_with
from deedbook.domain.fields.names import capitalised_from, firm_ending_at, issuer_key, legal_forms
from deedbook.domain.fields.paper import Placed, Row, Span
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.regions import currency_marks
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES, Term

_ROLES = ("seller", "buyer", "third_party")
_NOT_NAMES = (
    *PAYABLE_TITLES,
    *("greeting", "other_paper", "number", "account", "other_number", "tax_id", "date", "issued", "due_date"),
    *("period", "total", "due", "gross", "registry", "lease", "seller", "buyer"),
)
_SEPARATOR = re.compile(r" [·•●|–-] |[·•●|]|\s*\(\W*\d| (?=\S*\d{4}|P\.? ?O\.? (?i:box))")
POSTAL = re.compile(r"\b\d{4,6}\b|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")
_ADDRESS = re.compile(rf"{POSTAL.pattern}|\d\w?,|, ?\d|(?i:\bno\W{{0,2}}\d|(?:stra(?:ss|ß)e|weg|allee|platz) \d)")
_FORM_ROW = re.compile(r"[^\d:\t]{3,25}:[^:]+$|\t")
TOP_ROWS = 8
MOST_NAMES = 60


def find_names(paper: Reading) -> dict[Span, bool]:
    """Maps each span that could be a party's name to whether it ends in a legal form."""
    names: dict[Span, bool] = {}
    for form in legal_forms(paper)[:MOST_NAMES]:
        if firm := _firm(paper, form):
            names[firm] = True
    for span in _plain_names(paper):
        if not any(other.start < span.end and span.start < other.end for other in names):
            names[span] = False
    return names


def _firm(paper: Reading, form: Term) -> Span | None:
    cell, row = paper.cell_at(form.start), paper.row_at(form.start)
    firm = firm_ending_at(paper, form, cell.start)
    if row.index and cell.start == row.start and (firm is None or firm.start == row.start):
        # A long name wraps, and leaves its legal form alone or with one word.
        above = paper.rows[row.index - 1]
        short = firm is None or len(paper.words_in(firm.start, form.start)) < 2 or paper[firm][0] in "(&"
        unfinished = paper[above].rstrip().endswith(("&", ",")) or firm is None or paper[firm][0] in "(&"
        alike = firm is not None and paper[above].isupper() and paper[firm].isupper() and row.index < 4
        generic = firm is not None and bool(paper.terms_in(firm.start, form.start, "trade"))
        unfinished = unfinished or (firm is not None and _heads_page_with(paper, above, firm))
        if (unfinished or (short and (generic or alike))) and _could_be_name(paper, above) and "\t" not in paper[above]:
            return firm_ending_at(paper, form, above.start)
    # At the top, a line in capitals is one name, whatever OCR made of its brackets and full stops.
    if firm and row.index < 4 and paper[cell].isupper() and paper[firm].count(")") > paper[firm].count("("):
        return Span(cell.start, firm.end)
    # A name that fills its cell can hold a comma or a short form: "Power, Gas & Light Co."
    if firm and firm.end == cell.end and paper.text.endswith((", ", ". "), cell.start, firm.start):
        head = Span(cell.start, firm.start - 2)
        first = capitalised_from(paper, *head)
        if (
            first == head
            and not is_address(paper, head)
            and not paper.terms_of(head, "legal_form", "honorific", "greeting")
        ):
            return cell
    # A town can follow the legal form: "Stahl AG Essen".
    if firm and firm.start == cell.start and re.fullmatch(r" [A-Z][^\W\d]+", paper.text[firm.end : cell.end]):
        return firm if paper.terms_in(firm.end, cell.end) or paper[firm].endswith(".") else cell
    return firm


def _heads_page_with(paper: Reading, above: Row, firm: Span) -> bool:
    """Tells whether a born-digital page's first line and the firm under it are one paragraph, in type of its own."""
    row = paper.row_at(firm.start)
    if above.index or row.line.confidence is not None or not (above.box and row.box) or firm.end < row.end:
        return False
    after = paper.rows[row.index + 1 : row.index + 2]
    alone = all(other.line.block != row.line.block for other in after) and above.line.block == row.line.block
    alike = abs((above.box[3] - above.box[1]) / (row.box[3] - row.box[1] or 1) - 1) < 0.03
    return alone and alike and not issuer_key(paper[firm]).startswith(issuer_key(paper[above]))


def _plain_names(paper: Reading) -> Iterator[Span]:
    """Yields the names with no legal form: at the top, after a label, and at the head of a line with a tax id."""
    first_page = [row for row in paper.rows[:200] if paper.on_first_page(row.start)]
    top = sorted(first_page, key=lambda row: row.box[1] if row.box else 0)[:TOP_ROWS]
    starts = [cell.start for row in top for cell in islice(paper.cells(row), 12) if not _is_charged(paper, cell)]
    starts += [paper.row_at(one.start).start for one in paper.tax_ids[:10]]
    starts += [row.start for one in paper.tax_ids[:4] for row in paper.rows_near(one)[:4]]
    starts += [paper.row_at(term.start).start for term in paper.meaning("registry")[:6]]
    for term in paper.meaning("seller", "buyer", "name_label")[:20]:
        row = paper.row_at(term.start)
        if gap := re.match(r" ?[:\t][ \t]*(?=\w)", paper.text[term.end : row.end]):
            starts.append(term.end + gap.end())
        elif is_heading(paper, term) and "name_label" not in term.meanings:
            below = (cell_in_line_with(paper, term, other) for other in paper.rows_near(term, below=True)[:3])
            starts += [cell.start for cell in below if _could_be_name(paper, _head(paper, cell.start))][:1]
    for start in dict.fromkeys(starts):
        if _could_be_name(paper, head := _head(paper, start)) and not _heads_figures(paper, head):
            yield head


def _is_charged(paper: Reading, cell: Span) -> bool:
    """Tells whether a cell describes an item: its price follows, with no label between."""
    prices = paper.money_in(Span(cell.start, paper.row_at(cell.start).end))
    return bool(prices) and not paper.words_in(cell.end, prices[0].start - 4)


def _heads_figures(paper: Reading, span: Span) -> bool:
    """Tells whether a text is a street over its postcode, or one of several headings over their figures."""
    below = [paper[cell_in_line_with(paper, span, row)] for row in paper.rows_near(span, below=True)[:1]]
    if re.search(r" \d", paper[span]):
        return any(re.match(r"\d{4,5} \D", cell) for cell in below)
    row = paper.row_at(span.start)
    is_heading_row = len(paper[row].strip().split("\t")) > 2 and not re.search(r"\d", paper[row])
    return is_heading_row and any(re.fullmatch(r"[\d.,/ -]+", cell) for cell in below)


def _head(paper: Reading, start: int) -> Span:
    """Takes the text from an offset up to the first separator, title or label."""
    end = paper.cell_at(start).end
    if named := re.match(r"(?i:name|nombre|nom|nome) ?: ?", paper.text[start:end]):
        start += named.end()
    if separator := _SEPARATOR.search(paper.text, start + 1, end):
        end = separator.start()
    for term in paper.terms_in(
        start + 8, end, *PAYABLE_TITLES, "tax_id", "number", "issued", "date", "account", "due_date"
    )[:1]:
        if paper.text[term.start].isupper():
            end = term.start
    return Span(start, end)


def _could_be_name(paper: Reading, span: Placed) -> bool:
    text = paper[span].strip()
    letters = sum(char.isalpha() and char < "\u0530" for char in text)
    if (
        letters < 3
        or letters < 0.6 * len(text.replace(" ", ""))
        or len(text.split()) > 8
        or re.search(r"[:@]|\d[.,]\d\d", text)
    ):
        return False
    if re.match(r"\d+ \D+$", text) and re.match(r",? \d{5}\b", paper.text[span.end : span.end + 8]):
        return False
    if text.lower() in currency_marks():
        return False
    if paper.terms_of(span, *_NOT_NAMES) and not paper.terms_of(span, "trade"):
        return False
    if re.search(r"\d", text) and (
        is_address(paper, span) or any(span.start <= day.start < span.end for day in paper.dates[:50])
    ):
        return False
    return bool(paper.unknown_words(span.start, span.end) or paper.terms_of(span, "trade"))


def is_heading(paper: Reading, term: Placed) -> bool:
    cell = paper.cell_at(term.start)
    # "Customer charge  $30.00" is an item.
    if paper.unknown_words(*cell) and _is_charged(paper, cell):
        return False
    return not paper[term].islower() and len(paper.unknown_words(*cell)) < 2 and not re.search(r"\d", paper[cell])


def role_of(paper: Reading, span: Placed) -> str | None:
    """Reads the label before a name, or the heading of the block that it is in."""
    row = paper.row_at(span.start)
    titled = paper.terms_in(span.start, span.start + 1, "honorific") and re.match(r"[A-Z][a-z]+\.? ", paper[span])
    if titled and not paper.terms_of(span, "legal_form", "trade") and paper.meaning("legal_form"):
        return "buyer"
    for term in paper.terms_in(max(row.start, span.start - 45), span.start, *_ROLES)[-1:]:
        adjoins = not paper.unknown_words(term.end, span.start) and not re.search(
            r"\d", paper.text[term.end : span.start]
        )
        if adjoins and not _heads_own_block(paper, term, span):
            return next(role for role in _ROLES if role in term.meanings)
    for other in paper.rows_near(span)[:3]:
        cell = cell_in_line_with(paper, span, other)
        for term in paper.terms_of(cell, *_ROLES)[:1]:
            if is_heading(paper, term) and not paper.unknown_words(term.end, cell.end):
                return next(role for role in _ROLES if role in term.meanings)
        if _could_be_name(paper, cell):
            break
    return _section_of(paper, row)


def _heads_own_block(paper: Reading, label: Term, name: Placed) -> bool:
    """Tells whether a label far to the left of a name has another name straight under it."""
    here, there = paper.upright_box(label), paper.upright_box(name)
    if here is None or there is None or there[0] - here[2] < 0.2:
        return False
    below = (cell_in_line_with(paper, label, row) for row in paper.rows_near(label, below=True)[:1])
    return any(
        _could_be_name(paper, cell) and abs(box[0] - here[0]) < 0.02
        for cell in below
        if (box := paper.upright_box(cell))
    )


def _section_of(paper: Reading, row: Row) -> str | None:
    """Reads the heading over a form's rows, each of which is a label and its value: "Seller", then "Name: …"."""
    for other in paper.rows[max(row.index - 9, 0) : row.index + 1][::-1]:
        if _FORM_ROW.match(paper[other]):
            continue
        terms = paper.terms_of(other, "seller", "buyer")
        roles = {role for term in terms for role in _ROLES if role in term.meanings}
        return roles.pop() if other is not row and len(roles) == 1 and is_heading(paper, terms[0]) else None
    return None


def is_address(paper: Reading, span: Placed) -> bool:
    return bool(paper.terms_of(span, "street") or _ADDRESS.search(paper[span]))
