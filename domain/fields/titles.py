"""Finds the words that name a paper, and tells them from the same words in a label, a table or a sentence."""

from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES, Term

_TOP_ROWS = 45


def titles(paper: Reading, *meanings: str) -> list[Term]:
    """Lists the terms near the top that stand as a heading does: at the start of a short cell, or in capitals."""
    found = []
    for term in paper.meaning(*meanings):
        row, cell = paper.row_at(term.start), paper.cell_at(term.start)
        if not paper.on_first_page(term.start) or (row.index > _TOP_ROWS and (row.box is None or row.box[1] > 0.4)):
            continue
        if "other_paper" in term.meanings and paper.money_in(row):
            continue
        words = len(paper.words_in(*cell))
        leads = len(paper.words_in(cell.start, term.start)) <= 2 and words <= 7 and not paper[cell].endswith(".")
        # A title at the right of the letterhead shares its line with the issuer's name.
        leads = leads or (term.end == cell.end and paper[term][0].isupper() and words <= 9 and row.index < 4)
        leads = leads or (term.start == 0 and "lease" in term.meanings and " " in paper[term])
        if (leads and not paper[cell].islower()) or (paper[term].isupper() and words <= 12):
            found.append(term)
    return found


def credit_title(paper: Reading) -> Term | None:
    """Finds the title of a credit note. A label such as "Invoice no." before it does not outrank it."""
    found = titles(paper, "credit_note", "correction", "invoice")
    first = min(found, key=lambda term: "number" in term.meanings, default=None)
    return first if first and not first.meanings.isdisjoint({"credit_note", "correction"}) else None


def is_marked_void(paper: Reading) -> bool:
    """Tells whether "void" or "draft" stands alone or beside the title. On a till's roll it means only one item."""
    for term in () if paper.meaning("change") else paper.meaning("void"):
        cell = paper.cell_at(term.start)
        words = len(paper.words_in(*cell)) - len(paper.terms_of(cell, *PAYABLE_TITLES))
        is_line = paper.money_in(paper.row_at(term.start))
        if words == 1 and not is_line and paper.on_first_page(term.start) and not paper[cell].islower():
            return True
    return False


def is_cited(paper: Reading, term: Term) -> bool:
    """Tells whether a credit note names the invoice that it corrects: "We cancel our invoice no. 88"."""
    in_sentence = len(paper.words_in(paper.cell_at(term.start).start, term.start)) > 1
    is_invoice = "invoice" in term.meanings and term.meanings.isdisjoint({"credit_note", "correction"})
    title = credit_title(paper) if in_sentence and is_invoice else None
    return title is not None and title.start < term.start


def own_titles(paper: Reading) -> list[Term]:
    """Lists the titles by which a paper calls itself an invoice, a bill, a receipt or a credit note."""
    return [term for term in titles(paper, *PAYABLE_TITLES) if _is_own_title(paper, term)]


def _is_own_title(paper: Reading, term: Term) -> bool:
    """Rules out a label, a column's heading, a line of a ledger and the subject of a letter."""
    row = paper.row_at(term.start)
    in_table = sum(bool(paper[cell].strip()) for cell in paper.cells(row)) > 2 and row.index > 2
    in_subject = ":" in paper.text[paper.cell_at(term.start).start : term.start]
    is_label = "number" in term.meanings and len(paper.words_in(*term[:2])) > 1 and not paper[term].isupper()
    is_charged = row.index > 2 and paper.money_in(row)
    return not (in_table or in_subject or is_label or is_charged)
