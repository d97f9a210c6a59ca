"""Finds a lease's landlord and tenant.

A party is named after a label ("Tenant: Ann Lee"), or before a definition ("Ann Lee, hereinafter the Tenant").
"""

import re
from collections.abc import Iterator

from deedbook.contracts.fields import Field
from deedbook.domain.fields.names import firm_ending_at, issuer_key, tidy
from deedbook.domain.fields.paper import Span
from deedbook.domain.fields.person_names import PersonNames
from deedbook.domain.fields.prose import Prose
from deedbook.domain.fields.scoring import Candidate, decide, doubted, stated
from deedbook.domain.fields.vocabulary import Term

_ROLES = {"landlord": "landlord", "tenant": "tenant", "guarantor": "guarantor"}
_ORDINALS = {"first_party": "landlord", "second_party": "tenant"}
_JOINT = re.compile(r"\s*(?:\([^)]{1,30}\))?,?\s+(&\s*)?")
_LISTED = re.compile(r"(?:\band|&|(?<![\w/-])[2-4][.)])\s*$")
_OPENING = 6000
"""How many characters from the start the parties are looked for in."""


def find_lease_parties(prose: Prose) -> dict[str, Field]:
    found: dict[str, list[Candidate]] = {"landlord": [], "tenant": [], "guarantor": []}
    reader = _Parties(prose)
    for role, candidate in reader.candidates():
        found[role].append(candidate)
    landlord, tenant = (decide(prose.paper, found[role], _first_person) for role in ("landlord", "tenant"))
    if landlord and tenant and _first_person(landlord.value) == _first_person(tenant.value):
        others = [one for one in found["tenant"] if _first_person(one.value) != _first_person(landlord.value)]
        tenant = decide(prose.paper, others, _first_person)
    parties = stated(landlord=landlord, tenant=tenant)
    if len(parties) == 2:
        return parties
    # With a party missing, the wording was not understood, and the other may have the wrong role.
    taken = {_first_person(one.value) for one in parties.values()}
    unused = (one for one in reader.introduced() if _first_person(one.value) not in taken)
    for role in ("landlord", "tenant"):
        if role not in parties and (other := next(unused, None)):
            taken.add(_first_person(other.value))
            parties |= stated(**{role: decide(prose.paper, [other])})
    return {name: doubted(one, "little_evidence") for name, one in parties.items()}


def _first_person(names: str) -> str:
    return issuer_key(names.split(" & ")[0])


class _Parties:
    def __init__(self, prose: Prose) -> None:
        self._prose, self._paper = prose, prose.paper
        self._names = PersonNames(prose, _OPENING)

    def candidates(self) -> Iterator[tuple[str, Candidate]]:
        paper = self._paper
        floor = 0
        defined: set[str] = set()
        for term in paper.terms_in(0, _OPENING, *_ROLES, *_ORDINALS):
            role = next(role for meaning, role in (_ROLES | _ORDINALS).items() if meaning in term.meanings)
            ordinal = term.meanings.isdisjoint(_ROLES)
            if self._defines(term):
                name, weight = self._name_before(floor, term)
                if name and role not in defined:
                    defined.add(role)
                    yield role, self._candidate(name, weight - 0.7 * ordinal, "defined", term.start)
                floor = term.end
            elif name := self._name_after(term):
                role = self._first_role(term) or role
                is_label = bool(re.search(r"[:\t]", paper.text[term.end : name.start]))
                weight = 0.9 if ordinal and not is_label else 3.6 if is_label else 2.8
                yield role, self._candidate(name, weight - 3.2 * (role in defined), "labelled")
                if not ordinal:
                    defined.add(role)
                    floor = name.end
        yield from self._by_order()
        yield from self._by_verb()

    def introduced(self) -> Iterator[Candidate]:
        """Yields the names that the opening introduces, in their order, whatever it calls them."""
        offset = 0
        while name := self._first_introduced(offset, min(_OPENING // 3, len(self._paper.text))):
            yield self._candidate(name, 2, "named_in_order")
            offset = name.end

    def _first_role(self, term: Term) -> str | None:
        """In "Owner/Principal Tenant:", the role before the slash is the party's."""
        paper = self._paper
        earlier = paper.terms_in(max(paper.row_at(term.start).start, term.start - 25), term.start, *_ROLES)
        return next(
            (role for one in earlier if paper.text[one.end] == "/" for role in _ROLES if role in one.meanings), None
        )

    def _by_verb(self) -> Iterator[tuple[str, Candidate]]:
        """Reads "Tom Baird agrees to rent the flat to Luis Ortega", and the same with "from"."""
        paper = self._paper
        for verb in paper.terms_in(0, _OPENING, "lets")[:1]:
            sentence = self._prose.sentence(verb.start)
            starts = (start for start, _, _ in paper.words_in(sentence.start, verb.start))
            subject = next(filter(None, map(self._names.at, starts)), None)
            for link in paper.terms_in(verb.end, sentence.end, "to", "start", "of_place"):
                # "The flat of Mrs Lee" names a party, and "the flat at Elm Court" does not.
                titled = "of_place" not in link.meanings or paper.terms_in(link.end, link.end + 2, "honorific")
                other = self._names.at(link.end) if titled else None
                if subject and other and " " in paper[other]:
                    roles = ("landlord", "tenant") if "to" in link.meanings else ("tenant", "landlord")
                    yield roles[0], self._candidate(subject, 1.8, "lets_to")
                    yield roles[1], self._candidate(other, 1.8, "lets_to")
                    break

    def _by_order(self) -> Iterator[tuple[str, Candidate]]:
        """With nothing else to go by, the landlord is named first."""
        for between in self._paper.terms_in(0, _OPENING, "between")[:1]:
            if first := self._names.at(between.end):
                yield "landlord", self._candidate(first, 0.3, "named_first")
                joints = self._paper.terms_in(first.end, first.end + 600, "and")
                if second := next(filter(None, (self._names.at(joint.end) for joint in joints)), None):
                    yield "tenant", self._candidate(second, 0.3, "named_second")

    def _candidate(self, name: Span, weight: float, check: str, until: int = 0) -> Candidate:
        """Makes a party's candidate, with those who share its role. They are looked for up to `until`."""
        paper = self._paper
        second = None if check == "named_first" else self._joined_to(name)
        people = [name, second] if second else [name, *self._listed_after(name, until)]
        candidate = Candidate(" & ".join(tidy(paper[one]) for one in people), name, weight, [check])
        titled = any(name.start - one.end < 3 for one in paper.terms_in(name.start - 12, name.start, "honorific"))
        if len(paper[name].replace(".", " ").split()) < 2 and not (titled or self._names.is_described(name)):
            candidate.add(-1.5)
        return candidate

    def _joined_to(self, name: Span) -> Span | None:
        """Finds the second person of "Ann Lee and Bo Chan"."""
        paper = self._paper
        joint = _JOINT.match(paper.text, name.end)
        if not joint:
            return None
        ends = [joint.end()] if joint[1] else [one.end for one in paper.terms_in(joint.end(), joint.end() + 1, "and")]
        second = next(filter(None, map(self._names.at, ends)), None)
        return second if second and not paper.terms_in(name.end, second.start, *_ROLES) else None

    def _listed_after(self, first: Span, until: int) -> Iterator[Span]:
        """Yields a party's further people, each described: "1. Ann Lee, aged 40, 2. Mr Bo Chan, aged 42"."""
        paper = self._paper
        if any(first.start < form.start < first.end for form in self._names.forms):
            return
        for title in paper.terms_in(first.end, until, "honorific"):
            listed = _LISTED.search(paper.folded, title.start - 8, title.start)
            name = self._names.at(title.start)
            kin = paper.terms_in(max(first.end, title.start - 45), title.start, "relative")
            is_parent = any(not re.search(r"[,\d]", paper.text[one.end : title.start]) for one in kin)
            if listed and name and self._names.is_described(name) and not is_parent:
                yield name

    def _defines(self, term: Term) -> bool:
        """Tells whether a role's word gives a name to the party before it."""
        paper = self._paper
        before = paper.text[max(term.start - 30, 0) : term.start]
        if re.search(r"\(\s*[\"“]?(?:[^\W\d_]+:?\s+){0,2}[\"“«'‘]?\s*$", before):
            return True
        # A German form closes each party's block with a line of its own: "- Vermieter -".
        if re.fullmatch(rf"[-–] ?{re.escape(paper[term])} ?[-–]", paper[paper.row_at(term.start)]):
            return True
        if self._name_after(term) and not re.search(r"[\"“«]$", before):
            return False
        if any(
            self._prose.is_bare(cue.end, term.start) for cue in paper.terms_in(term.start - 20, term.start, "acting_as")
        ):
            return len(paper.words_in(self._prose.sentence(term.start).start, term.start)) > 3
        cues = paper.terms_in(term.start - 45, term.start, "defined")
        if any(len(paper.unknown_words(cue.end, term.start)) < 2 for cue in cues):
            return True
        # A role can close its party's block, after a comma or a row of dots.
        if term.meanings & _ORDINALS.keys() or re.search(r"(?:,\s+(?:the\s+)?|[.…_-]{3} ?)[\"“]?$", before):
            rest = paper.words_in(term.end, min(term.end + 2, paper.row_at(term.start).end))
            return not rest or bool(paper.terms_in(term.end, term.end + 3, "and"))
        return False

    def _name_after(self, term: Term) -> Span | None:
        paper = self._paper
        row = paper.row_at(term.start)
        start = after = term.end + paper[term].endswith("(s")
        titles = paper.terms_in(start, min(start + 25, row.end), "honorific")
        if titles and re.fullmatch(r"(?: [a-z]+){1,3}[,:] ", paper.text[start : titles[0].start]):
            start = titles[0].start
        for word in paper.terms_in(start, start + 12, "wording"):
            if paper.folded[word.start : word.end].startswith(("nam", "nom")) or paper[word] == "is":
                start = word.end
        name = self._names.at(start)
        if name is None:
            return None
        gap = paper.text[after : name.start]
        opens = len(paper.words_in(row.start, term.start)) <= (3 if re.search("[:\t]", gap) else 0)
        titled = bool(paper.terms_in(term.end, name.start, "honorific"))
        two_words = len(paper[name].split()) > 1 and not paper.terms_in(name.start, name.start + 1)
        if re.match(r"[\"”»)]*[.)]", gap.removeprefix("(s)")) or ("\n" in gap and not opens):
            return None
        return (
            name
            if titled or ":" in gap or "\t" in gap or (two_words and (opens or not paper[name].isupper()))
            else None
        )

    def _name_before(self, floor: int, term: Term) -> tuple[Span | None, float]:
        """Finds the party that a definition is about: the first one named since the last definition."""
        paper = self._paper
        start = max(floor, term.start - 700)
        opener = paper.terms_in(start, term.start, "between")
        start = opener[-1].start if opener else start
        for agent in paper.terms_in(start, term.start, "on_behalf")[-1:]:
            firms = (
                firm_ending_at(paper, form, agent.end)
                for form in self._names.forms
                if agent.end < form.start < term.start
            )
            if name := next(firms, None) or self._names.at(agent.end):
                return name, 3.6
        if name := self._first_introduced(start, term.start):
            return name, 3.6
        adjoining = re.search(
            r"(?:[A-ZÀ-Ý][^\s,()]*\s+){1,4}[A-ZÀ-Ý][^\s,()]*(?=,?\s*\(?[^(,]{0,32}$)", paper.text[start : term.start]
        )
        if adjoining and (name := self._names.at(start + adjoining.start())):
            led = paper.terms_in(name.start - 5, name.start, "to", "and")
            in_address = paper.terms_in(
                name.start if led else max(start, name.start - 80), name.end, "street", "address"
            )
            in_address = in_address or paper.terms_in(name.start - 4, name.start, "of_place")
            return name, 3.0 if term.start - name.end < 35 and not in_address else 1.0
        lines = (row.start for row in paper.rows[paper.row_at(start).index + 1 : paper.row_at(term.start).index + 1])
        return next(filter(None, map(self._names.at, lines)), None), 1.0

    def _first_introduced(self, start: int, end: int) -> Span | None:
        """Finds the first name that a word leads up to, or that opens a line and is described as a party is."""
        paper = self._paper
        found = []
        for cue in paper.terms_in(start, end, "between", "honorific", "and", "by", "to", *_ORDINALS):
            name = self._names.at(cue.start if "honorific" in cue.meanings else cue.end)
            if not name or name.start >= end or self._is_about_another(cue):
                continue
            if "and" in cue.meanings and self._is_introduced(cue, name):
                found.append(self._partner_before(cue, start) or name)
            elif not cue.meanings & {"and", "by", "to"} or self._names.is_described(name):
                found.append(name)
        for row in paper.rows[paper.row_at(start).index + 1 : paper.row_at(end).index + 1]:
            name = self._names.at(row.start) if self._prose.sentence(row.start).start >= row.start - 1 else None
            if name and name.start < end and self._names.is_described(name):
                found.append(name)
        return min(found, default=None)

    def _partner_before(self, joint: Term, floor: int) -> Span | None:
        """Finds the first of two people on a line of their own: "Amy Zhou and Ben Zhou"."""
        row = self._paper.row_at(joint.start)
        name = self._names.at(row.start) if row.start > floor else None
        return name if name and 0 <= joint.start - name.end < 3 else None

    def _is_introduced(self, joint: Term, name: Span) -> bool:
        """Tells the "and" before a party from one inside an address or a phrase."""
        paper = self._paper
        follows = self._names.is_described(name) or paper.terms_in(name.end, name.end + 4, "defined")
        stands_out = paper[joint].isupper() or paper.text[name.end : name.end + 2] == " ("
        plausible = len(re.findall(r"\w+", paper[name])) > 1 and not paper.terms_of(name, "street")
        return bool(follows or stands_out or plausible)

    def _is_about_another(self, cue: Term) -> bool:
        """Tells whether a title belongs to a party's father or agent, or is a letter in an address."""
        paper = self._paper
        others = paper.terms_in(cue.start - 20, cue.start, "relative")
        lowered = "honorific" in cue.meanings and len(paper[cue]) < 3 and paper[cue].islower()
        return lowered or any(not paper.words_in(other.end, cue.start) for other in others)
