"""Reads the name of a person, or of a firm, where a contract's wording says that one starts."""

import re

from deedbook.domain.fields.names import capitalised_from, firm_ending_at, legal_forms
from deedbook.domain.fields.paper import Span
from deedbook.domain.fields.prose import Prose
from deedbook.domain.fields.vocabulary import Term

_TO_NAME = re.compile(r"(?:\(s\)|/\w+)?[\s:;,.)_/\"”«»–—-]*(?:\(?\d[.)]?\s*)?(?:Name(?: ?: ?| ))?")
_SUFFIX = re.compile(r",? (?:[JS]r\.?|III?)(?!\w)")


class PersonNames:
    def __init__(self, prose: Prose, limit: int) -> None:
        self._prose, self._paper = prose, prose.paper
        self.forms = [form for form in legal_forms(self._paper) if form.start < limit]

    def at(self, offset: int) -> Span | None:
        """Reads the name that starts at an offset, after any punctuation and titles."""
        paper = self._paper
        is_titled = False
        for _ in range(3):
            gap = _TO_NAME.match(paper.text, offset)
            offset = gap.end() if gap else offset
            titles = paper.terms_in(offset, offset + 1, "honorific")
            if not titles or self._is_initial(titles[0]):
                break
            is_titled = True
            # The S of "Mr. S. Rao" is an initial, though the letters spell "Mrs".
            offset = titles[0].end - bool(re.fullmatch(r"\w{2,}\. ?[A-Z]", paper[titles[0]]))
        limit = self._line_limit(offset)
        name = capitalised_from(paper, offset, limit) or (self._in_lower_case(offset) if is_titled else None)
        if name is None or len(paper[name]) < 3:
            return None
        for form in self.forms:
            firm = firm_ending_at(paper, form, offset) if offset < form.start < min(limit, offset + 70) else None
            if firm and firm.start == offset and not self._runs_on(firm):
                return firm
        suffix = _SUFFIX.match(paper.text, name.end)
        return Span(name.start, suffix.end()) if suffix else name

    def _runs_on(self, firm: Span) -> bool:
        """Tells whether what seems one firm's name holds a description, or another party's role in brackets."""
        roles = self._paper.terms_of(firm, "landlord", "tenant")
        in_brackets = any(self._paper.text[role.end] in ')"”' for role in roles)
        return in_brackets or bool(self._paper.terms_of(firm, "relative", "address", "defined"))

    def is_described(self, name: Span) -> bool:
        """Tells whether a name is followed as a party's is: by a parent, an age, an address or an id."""
        paper = self._paper
        if any(name.start < form.start < name.end for form in self.forms):
            return True
        follows = paper.terms_in(name.end, name.end + 5, "relative", "address", "identity")
        return any(not re.search(r"\w", paper.text[name.end : term.start]) for term in follows)

    def _in_lower_case(self, offset: int) -> Span | None:
        """Reads a name with no capitals, which only a title before it and a description after it can mark."""
        paper = self._paper
        for marker in paper.terms_in(offset + 3, offset + 35, "relative", "address")[:1]:
            name = Span(offset, offset + len(paper.text[offset : marker.start].rstrip(" ,(\n")))
            if re.fullmatch(r"[^\W\d_]+(?:[ .]{1,2}[^\W\d_]+){0,3}", paper[name]) and not paper.terms_in(
                *name, "wording"
            ):
                return name
        return None

    def _is_initial(self, title: Term) -> bool:
        """In English, the D of "D. Rao" and the M.S. of "M.S. Rao" are no titles."""
        printed = self._paper[title]
        return self._paper.languages[0] == "en" and bool(re.fullmatch(r"[A-Z](?:\. ?[A-Z])?", printed))

    def _line_limit(self, offset: int) -> int:
        """A name runs on to the next line only in running text."""
        row = self._paper.row_at(offset)
        wraps = row.end - row.start > 60 and row.box is not None
        return self._prose.sentence(offset).end if wraps else row.end
