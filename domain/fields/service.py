"""Finds what an invoice is for: water, electricity, a repair and so on."""

from collections import defaultdict
from math import log1p

from deedbook.contracts.fields import SERVICES, Field
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.scoring import Candidate, decide, stated
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES

_ANY_ENERGY = {"kwh", "energia"}
"""Words of electricity bills that gas bills have too."""


def find_service(paper: Reading) -> dict[str, Field]:
    """Counts each service's words. They count most in the title and on lines that are charged for."""
    candidates = []
    metered = bool(paper.ranges or paper.meaning("period", "period_start")) or bool(paper.supply_codes)
    for service in SERVICES:
        weights: dict[str, float] = defaultdict(float)
        terms = paper.meaning(service)[:60]
        for term in terms:
            row = paper.row_at(term.start)
            titled = row.index < 15 and paper.terms_in(term.start - 25, term.end + 15, *PAYABLE_TITLES)
            charged = paper.money_in(row)
            weights[paper.folded[term.start : term.end]] += 6 if titled else 2 if charged or row.index < 4 else 0.5
        if terms and not (service == "electricity" and paper.meaning("gas") and weights.keys() <= _ANY_ENERGY):
            weight = 1.5 * sum(log1p(count) for count in weights.values()) - 1
            # A plumber's invoice speaks of water too, but only a supplier bills a period.
            weight += 1 if metered != (service == "repair") else -1.5 if paper.meaning("repair") else -0.4
            candidates.append(Candidate(service, terms[0], min(weight, 30), ["vocabulary"]))
    return stated(service=decide(paper, candidates))
