"""Which candidates are hits, and in what order."""

from typing import NamedTuple

from projections.search.retrieval import Candidate

RELATED = 0.3
DENSE_WEIGHT = 1.0


class Ranked(NamedTuple):
    score: float
    candidate: Candidate
    by_meaning: bool
    """Whether it is a hit even if its text turns out to hold none of the query's terms."""


def rank(candidates: list[Candidate], trust: float) -> list[Ranked]:
    best = max((candidate.keyword for candidate in candidates), default=0) or 1
    levels = sorted({0.0} | {round(candidate.identifiers, 4) for candidate in candidates})
    ranked = [
        Ranked(c.keyword / best + trust * c.dense + 4 * levels.index(round(c.identifiers, 4)), c, c.dense >= RELATED)
        for c in candidates
        if c.anchors or c.dense >= RELATED
    ]
    return sorted(ranked, key=lambda hit: (-hit.score, hit.candidate.id))
