"""Finds an invoice's number, the customer's account, and the IBAN to pay to."""

import re
from collections.abc import Iterator
from itertools import islice

from deedbook.contracts.fields import Field
from deedbook.domain.fields.citations import Citations
from deedbook.domain.fields.codes import CODE, words_between
from deedbook.domain.fields.identifiers import compact
from deedbook.domain.fields.labels import Label
from deedbook.domain.fields.paper import Span
from deedbook.domain.fields.party_names import is_address
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate, decide, stated
from deedbook.domain.fields.titles import is_cited
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES

_CHECK_LETTER = re.compile(r" [A-Z](?![^\t\n])")


def find_references(paper: Reading, cited: Citations) -> dict[str, Field]:
    numbers = [cited.discount(found, label) for span, label in paper.codes if (found := _as_number(paper, span, label))]
    numbers += _hashed_under_title(paper)
    # A bare "No." or "Ref." stands in only where nothing is called the invoice's number.
    numbers = [one for one in numbers if one.weight > 3.2] or [one for one in numbers if one.weight > 2] or numbers
    return stated(number=decide(paper, numbers, compact), account=_account(paper), iban=_iban(paper))


def numbers_called(paper: Reading, kind: str) -> set[str]:
    """Returns the codes whose label names a kind of paper, such as `invoice`, just before them."""
    return {
        compact(paper[span])
        for span, label in paper.codes
        if any(kind in term.meanings for term in label.terms[-2:]) and not words_between(paper, span, label)
    }


def _hashed_under_title(paper: Reading) -> Iterator[Candidate]:
    """Finds a number that has only a # for its label, straight under the title."""
    for mark in islice(re.finditer(r"(?<![^\t\n])# ?", paper.text), 20):
        code = CODE.match(paper.text, mark.end())
        if code and re.search(r"\d", code[0]) and not is_address(paper, paper.cell_at(code.start())):
            span = Span(*code.span())
            if any(paper.terms_of(row, *PAYABLE_TITLES) for row in paper.rows_near(span)[:1]):
                yield Candidate(code[0], span, 3.3, ["labelled"])


def _as_number(paper: Reading, span: Span, label: Label) -> Candidate | None:
    if label.has("other_invoice") or any(is_cited(paper, term) for term in label.terms):
        return None
    if (weight := _label_weight(paper, span, label)) is None:
        return None
    weight -= 2.2 * words_between(paper, span, label) + 0.5 * label.above + 0.8 * (not paper.on_first_page(span.start))
    # "Less the advance on invoice no. 144   -1,500.00" is a line of this invoice.
    row, named = paper.row_at(span.start), label.terms[-1]
    charged = paper.money_in(Span(span.end, row.end))
    if charged and paper.terms_in(paper.cell_at(named.start).start, named.start, "carried"):
        return None
    if len(paper[span]) < 2 or re.fullmatch(r"20[0-3]\d", paper[span]):
        weight -= 1.5
    town = re.match(r" [A-Z][^\W\d]{3}", paper.text[span.end : span.end + 5])
    if town and re.fullmatch(r"\d{5}", paper[span]) and not paper.terms_in(span.end, span.end + 2):
        weight -= 3.5
    return Candidate(paper[span], span, weight, ["labelled"])


def _label_weight(paper: Reading, span: Span, label: Label) -> float | None:
    """Weighs a label as that of the invoice's number. Returns None if it names something else."""
    last = label.terms[-1].meanings
    if "number" in last:
        return 4.6
    if "reference" in last and _follows_title(paper, label):
        return 3.6
    if "reference" in last and label.has(*PAYABLE_TITLES) and not label.has("other_number"):
        return 3.6 - min(label.after, 2)
    if not last.isdisjoint(PAYABLE_TITLES):
        return _title_weight(paper, label)
    if "reference" in last and not label.has("other_number", "account", "tax_id"):
        return _reference_weight(paper, span, label)
    return None


def _title_weight(paper: Reading, label: Label) -> float:
    """Weighs a label that is only a title: "Invoice 4410", "Invoice # 4410"."""
    title = label.terms[-1]
    if "#" in paper.text[title.end : label.span.end + 1]:
        return 4.0
    weight = 0.5 if label.above else 3.4 - 0.6 * min(label.before, 3)
    # Among the headings of columns, "Invoice" alone names the number.
    if label.above and label.is_bare and paper.terms_of(paper.row_at(label.span.start), "date", "issued"):
        weight += 2.8
    return weight - 2 * paper[title].islower()


def _reference_weight(paper: Reading, span: Span, label: Label) -> float:
    """Weighs a bare "No." or "Ref.", which is the invoice's under a title, and a house's before a street."""
    weight = 0.8 - 0.3 * min(label.before, 2) - (len(paper[span]) < 4) + 0.5 * label.above
    if paper.terms_in(span.end, paper.cell_at(span.start).end, "street"):
        return weight - 2
    return weight + 2.2 * any(paper.terms_of(row, *PAYABLE_TITLES) for row in paper.rows_near(span)[:2])


def _follows_title(paper: Reading, label: Label) -> bool:
    """Tells whether only a remark in brackets stands between a title and a label: "Invoice (copy) No."."""
    start = label.terms[-1].start
    titles = paper.terms_in(paper.row_at(start).start, start, *PAYABLE_TITLES)
    return any(re.fullmatch(r"(?:\s*\([^)]*\))+\s*", paper.text[title.end : start]) for title in titles)


def _account(paper: Reading) -> Field | None:
    """Any of a customer's numbers is right, so they do not compete: the supply point's comes first."""
    options = [
        Candidate(compact(paper[span]), span, 5 if valid else 2.5, ["check_digit" if valid else "labelled"])
        for span, valid in paper.supply_codes
    ]
    for span, label in paper.codes:
        named = [term for term in label.terms if "reference" not in term.meanings][-1:]
        if (
            named
            and "account" in named[0].meanings
            and label.terms[-1].start - named[0].end < 3
            and len(paper[span]) > 2
            and not words_between(paper, span, label)
        ):
            near = paper.folded[max(span.start - 120, 0) : span.end + 60]
            banking = re.search(r"\b(?:sort code|ifsc|routing|swift|bank)\b|\*\*|xxx", near)
            letter = _CHECK_LETTER.match(paper.text, span.end) if paper[span].isdigit() else None
            code = Span(span.start, letter.end()) if letter else span
            options.append(Candidate(paper[code], code, 3.5 - 0.3 * label.above - 2.5 * bool(banking), ["labelled"]))
    if not options:
        return None
    best = max(options, key=lambda one: one.weight + paper.is_legible(one.span))
    return decide(paper, [one for one in options if compact(one.value) == compact(best.value)])


def _iban(paper: Reading) -> Field | None:
    """Leaves out the customer's own account, from which a direct debit is drawn."""
    candidates = []
    for span, valid in paper.ibans:
        candidate = Candidate(compact(paper[span]), span, 3.0 if valid else 1.0, ["check_digit"] * valid)
        if not valid:
            candidate.doubts.append("wrong_check_digit")
        rows = [paper.row_at(span.start), *paper.rows_near(span)[:2]]
        if paper.terms_in(max(rows[0].start, span.start - 70), span.start, "debit"):
            continue
        if paper.meaning("debit") and not any(paper.terms_of(row, "transfer") for row in rows):
            candidate.add(-3.5 if any(paper.terms_of(row, "debit") for row in rows) else -1.5)
        candidates.append(candidate)
    return decide(paper, candidates)
