"""Gathers the chunks that may answer a query, each with its score by every measure."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from contracts.search import Where
from contracts.vectors import Dense, Match, Payload, Probe, Sparse, VectorIndex

Admit = Callable[[set[str]], set[str]]
MOST_TITLES = 5


@dataclass(frozen=True)
class Sought:
    """A query as vectors. Those that its mode does not use are empty."""

    anchors: Sparse
    hints: Sparse
    identifiers: Sparse
    dense: Dense


@dataclass
class Candidate:
    id: str
    payload: Payload
    anchors: float = 0.0
    hints: float = 0.0
    identifiers: float = 0.0
    dense: float = 0.0

    @property
    def keyword(self) -> float:
        return self.anchors + self.hints


def gather(vectors: VectorIndex, sought: Sought, where: Where, depth: int, admit: Admit) -> list[Candidate]:
    """The best `depth` admitted chunks of each measure, or nearly: a few that are refused are not made up for."""
    measures: dict[str, Dense | Sparse] = {name: vector for name, vector in vars(sought).items() if vector}
    leading = [name for name in measures if name != "hints"]
    found = _admitted(vectors, [Probe(measures[name], depth, where) for name in leading], admit)
    candidates: dict[str, Candidate] = {}
    scored: dict[str, set[str]] = {name: set() for name in measures}

    def note(name: str, matches: list[Match]) -> None:
        for match in matches:
            setattr(candidates.setdefault(match.id, Candidate(match.id, match.payload)), name, match.score)
            scored[name].add(match.id)

    for name, matches in zip(leading, found, strict=True):
        note(name, matches)

    # `Harbour Street deposit`: the title names the lease, and its clause is one of a thousand alike.
    by_keyword = sorted(candidates.values(), key=lambda candidate: -candidate.anchors)[: 2 * MOST_TITLES]
    titled = [c.payload["generation_id"] for c in by_keyword if c.anchors and c.payload["details"]][:MOST_TITLES]
    if titled:
        within = [Probe(sought.anchors, 4, generations=frozenset([generation])) for generation in titled]
        for matches in vectors.query(within):
            note("anchors", matches)

    unscored = {name: frozenset(candidates.keys() - known) for name, known in scored.items()}
    rest = {
        name: Probe(measures[name], len(ids), points=ids, with_payload=False) for name, ids in unscored.items() if ids
    }
    for name, matches in zip(rest, vectors.query(list(rest.values())), strict=True):
        note(name, matches)
    return list(candidates.values())


def _admitted(vectors: VectorIndex, probes: list[Probe], admit: Admit) -> list[list[Match]]:
    """Asks again, deeper and without the refused generations, until each probe has enough or has seen all."""
    allowed: set[str] = set()
    refused: set[str] = set()
    asked = probes
    while True:
        found = vectors.query(asked)
        if new := {match.payload["generation_id"] for matches in found for match in matches} - allowed - refused:
            allowed |= admit(set(new)) & new
            refused |= new - allowed
        kept = [[match for match in matches if match.payload["generation_id"] in allowed] for matches in found]
        if all(
            len(matches) < probe.limit or 2 * len(good) >= wanted.limit
            for wanted, probe, matches, good in zip(probes, asked, found, kept, strict=True)
        ):
            return [good[: probe.limit] for probe, good in zip(probes, kept, strict=True)]
        asked = [
            replace(probe, limit=min(4 * probe.limit, 4096), except_generations=frozenset(refused)) for probe in asked
        ]
