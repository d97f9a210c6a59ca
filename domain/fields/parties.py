"""Finds who issued a paper, their tax id, and who it is addressed to."""

import re

from deedbook.contracts.fields import Field
from deedbook.domain.fields.identifiers import TaxId
from deedbook.domain.fields.issuer_evidence import IssuerEvidence
from deedbook.domain.fields.labels import cell_in_line_with, label_of
from deedbook.domain.fields.names import is_same_name, issuer_key, tidy
from deedbook.domain.fields.paper import Placed, Span
from deedbook.domain.fields.party_names import MOST_NAMES, find_names, is_address, role_of
from deedbook.domain.fields.person_names import PersonNames
from deedbook.domain.fields.prose import Prose
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate, decide, doubted, stated
from deedbook.domain.fields.titles import titles

_PERSONAL_ID = re.compile(r"(?:ES)?[\dXYZ]\d{7}[A-Z]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]")
"""A person's tax id in Spain or Italy, which no firm has."""


def find_parties(paper: Reading) -> dict[str, Field]:
    names = find_names(paper)
    roles = {span: role_of(paper, span) for span in names}
    buyers = [tidy(paper[span]) for span in names if roles[span] == "buyer"]
    evidence = IssuerEvidence(paper, buyers, {span: names[span] for span in names if roles[span] in (None, "seller")})
    candidates = [evidence.weigh(span, roles[span], has_form=names[span]) for span in names]
    spellings = _Spellings(candidates)
    # A firm's full name stands for its brand, and takes its weight.
    for firm in (one for one in candidates if "legal_form" in one.checks):
        for brand in candidates:
            if "legal_form" not in brand.checks and spellings.key(brand.value) == spellings.key(firm.value):
                firm.weight = max(firm.weight, brand.weight + 0.1)
    issuer = decide(paper, candidates, spellings.key)
    if issuer and (payees := _other_sellers(issuer, candidates)):
        issuer = doubted(issuer, "other_candidates", *payees)
    own = [one.span for one in candidates if issuer and spellings.key(one.value) == spellings.key(issuer.value)]
    addressed = [
        Candidate(tidy(paper[span]), span, 2.6 if roles[span] == "buyer" else 0.5, ["labelled"])
        for span in names
        if span not in own
        and (names[span] or _is_personal(paper, span))
        and (roles[span] == "buyer" or (roles[span] is None and _heads_address(paper, span, own)))
    ]
    firms = {span for span, has_form in names.items() if has_form}
    if issuer and issuer.status == "sure" and len({issuer_key(one.value) for one in addressed}) == 1:
        for one in addressed:
            if one.weight < 1 and one.span in firms and _is_in_window(paper, one.span):
                one.weight, one.checks = 2.6, ["address_window"]
    tax_ids = [_as_issuers(paper, one, own, [one.span for one in addressed]) for one in paper.tax_ids[:MOST_NAMES]]
    if any(names[span] for span in names if span in own):
        for tax_id in tax_ids:
            tax_id.add(-3 * bool(_PERSONAL_ID.fullmatch(tax_id.value)))
    found = stated(
        issuer=issuer,
        issuerTaxId=decide(paper, tax_ids, lambda value: value.removeprefix("ES").removeprefix("IT")),
        recipient=decide(paper, addressed, issuer_key),
    )
    return found | {
        name: one
        for name, one in _of_rent_receipt(paper).items()
        if name not in found or found[name].status == "doubtful"
    }


def _other_sellers(issuer: Field, candidates: list[Candidate]) -> list[str]:
    """Lists the names that a label calls the seller or the payee, unless one of them starts as the issuer does."""
    sellers = [one.value for one in candidates if "labelled" in one.checks and one.weight > 1.5]
    return [] if any(issuer_key(name)[:4] == issuer_key(issuer.value)[:4] for name in sellers) else sellers


def is_only_mentioned(paper: Reading, name: Field) -> bool:
    """Tells whether a name stands only in running text, as in a note or an article that has no letterhead."""

    def is_prose(start: int) -> bool:
        words = [word for word in paper[paper.cell_at(start)].split() if word[0].isalpha()]
        return len(words) >= 10 and 2 * sum(word[0].islower() for word in words) > len(words)

    places = [found.start() for found in re.finditer(re.escape(name.value), paper.text)]
    return bool(places) and all(map(is_prose, places))


def _of_rent_receipt(paper: Reading) -> dict[str, Field]:
    """Takes a rent receipt's landlord for its issuer. On a plumber's invoice, the same label names the customer."""
    if not any(paper.terms_of(paper.cell_at(title.start), "rent") for title in titles(paper, "receipt")):
        return {}
    names = PersonNames(Prose(paper), len(paper.text))

    def labelled(role: str) -> Field | None:
        labels = (term for term in paper.meaning(role)[:MOST_NAMES] if paper.text.startswith((":", " :"), term.end))
        spans = filter(None, (names.at(label.end) for label in labels))
        return decide(paper, [Candidate(tidy(paper[span]), span, 3.0, ["labelled"]) for span in spans], issuer_key)

    return stated(issuer=labelled("landlord"), recipient=labelled("tenant"))


class _Spellings:
    """Counts a brand and the firm that starts with it, or two readings of one name, as one candidate."""

    def __init__(self, candidates: list[Candidate]) -> None:
        self._keys: dict[str, str] = {}
        for name in (one.value for one in sorted(candidates, key=lambda one: -one.weight)):
            key = issuer_key(name)
            same = (
                known
                for other, known in self._keys.items()
                if is_same_name(name, other) or (len(key) > 3 and known.startswith(key))
            )
            self._keys.setdefault(name, next(same, key))

    def key(self, name: str) -> str:
        return self._keys[name]


def _is_personal(paper: Reading, span: Span) -> bool:
    words = paper[span].split()
    capitalised = sum(word[0].isupper() for word in words) >= max(2, len(words) - 2)
    return capitalised and not re.search(r"[\d,]", paper[span]) and not paper.terms_of(span, "street", "item_heading")


def _is_in_window(paper: Reading, span: Placed) -> bool:
    """Tells whether a name has a line of its own where a born-digital letter's address stands."""
    row = paper.row_at(span.start)
    is_high = paper.on_first_page(span.start) and row.box is not None and row.box[1] < 0.35
    is_alone = tidy(paper[paper.cell_at(span.start)]) == tidy(paper[span])
    return is_high and is_alone and row.line.confidence is None


def _heads_address(paper: Reading, span: Span, issuer: list[Placed]) -> bool:
    """Tells whether a name stands over an address, and is no line of the issuer's own."""
    over = [cell_in_line_with(paper, span, row) for row in paper.rows_near(span)[:3]]
    if any(cell.start <= name.start < cell.end for cell in over for name in issuer if name.end > cell.end - 12):
        return False
    below = paper.rows_near(span, below=True)[:2]
    return any(is_address(paper, cell_in_line_with(paper, span, row)) for row in below)


def _as_issuers(paper: Reading, tax_id: TaxId, issuer: list[Placed], recipient: list[Placed]) -> Candidate:
    candidate = Candidate(tax_id.value, tax_id, 1.0, ["labelled"] * tax_id.is_labelled)
    if tax_id.is_valid:
        candidate.add(0.5, "check_digit")
    elif tax_id.is_valid is False:
        candidate.doubts.append("wrong_check_digit")
    row = paper.row_at(tax_id.start)
    found = label_of(paper, tax_id, ("tax_id",))
    label = found.span if found else Span(tax_id.start, tax_id.start)
    label = Span(max(label.start, label.end - 30), label.end)
    own, other = _nearness(paper, tax_id, issuer), _nearness(paper, tax_id, recipient)
    yours = paper.terms_of(label, "buyer", "yours") or role_of(paper, tax_id) in ("buyer", "third_party")
    if (yours and own < 3) or other > own:
        candidate.add(-3)
    elif own:
        candidate.add(own, "beside_issuer")
    if paper.terms_of(row, "registry") or (row.box and row.box[1] > 0.84):
        candidate.add(1.5)
    return candidate


def _nearness(paper: Reading, tax_id: TaxId, names: list[Placed]) -> float:
    """Scores how closely a tax id follows any of these names: on its line, or in the block under it."""
    row = paper.row_at(tax_id.start)
    over = [cell_in_line_with(paper, tax_id, other) for other in paper.rows_near(tax_id)[:6]]
    best = 0.0
    for name in names:
        if row.start <= name.start < tax_id.start and "\t" not in paper.text[name.end : tax_id.start].rstrip("\t"):
            return 3.0
        for depth, cell in enumerate(over):
            if cell.start < name.end and name.start < cell.end:
                best = max(best, 2.6 - 0.2 * depth)
    return best
