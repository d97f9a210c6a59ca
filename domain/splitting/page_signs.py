"""What one page shows of its place in a paper: its number, its heading, its letterhead and its fields."""

import re
from functools import cached_property
from typing import NamedTuple

from deedbook.contracts.fields import Facts
from deedbook.contracts.pages import Page
from deedbook.domain.fields.finder import fields_of
from deedbook.domain.fields.reading import Reading
from deedbook.domain.fields.titles import titles
from deedbook.domain.fields.vocabulary import PAYABLE_TITLES, fold
from deedbook.domain.reading.geometry import upright

_PAGE, _OF = r"(?:page|pag(?:ina)?|seite|blatt|hoja|folio|blad|sheet|pg|p(?=\.))", r"(?:/|of|de|von|sur|di|van)"
NUMBERED = re.compile(rf"(?<![a-z]){_PAGE}\s*[.:]?\s*(?:no?\.?\s*)?(\d{{1,3}})(?:\s*{_OF}\s*(\d{{1,3}}))?(?![/.,-]?\d)")
ALONE = re.compile(rf"[-–(\[ ]*(\d{{1,3}})(?:\s*{_OF}\s*(\d{{1,3}}))?[-–)\] ]*")
ANNEX = re.compile(
    r"(?:annexe?|annexure|anexo|anlage|anhang|allegato|appendi(?:x|ce)|apendice|schedule|exhibit|addendum|bijlage"
    r"|inventar(?:io|)|inventory|inventaire|etat des lieux|hausordnung|house rules|(?:general )?terms|condiciones"
    r"|conditions|condizioni|allgemeine|continu(?:ed|acion|a)|fortsetzung|suite|segue|ubertrag)\b"
)
CLAUSE = re.compile(
    r"(?:(?:clause|article|articulo|articolo|art\.?|clausula|section|§)\s*(\d{1,2})\b"
    r"|(\d{1,2})(?:\.\d{1,2})*[.)] +[a-z]"
    r"|(segund|tercer|cuart|quint|sext|septim|octav|noven|decim|undecim|duodecim|vigesim)[a-z]*(?: [a-z]+)?\s*[.:ª-])"
)
SIGNED = re.compile(
    r"\b(?:signed|signatures?|in witness|witness(?:es)?|sincerely|faithfully|regards|fdo|firma(?:n|do|s)?|firme"
    r"|atentamente|unterschrift|gru(?:ss|ß|s)en|salutations|cordialement|fait a|saluti|sottoscritto)\b"
)
POSTCODE = re.compile(r"\b\d{4,5},? [A-ZÀ-Þ][^\W\d]{2}|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b")
WORD = re.compile(r"[a-z]{3,}")
EDGE, HEAD = 0.13, 0.36
"""How far from a page's edge its number lies, and how far down its letterhead goes, as shares of its height."""


class Numbering(NamedTuple):
    number: int
    of: int | None
    labelled: bool
    """Whether it is plainly a page's number. A figure alone at the page's edge may be anything."""


class PageSigns:
    """Each sign is worked out when it is first asked for, since a page's number often settles the matter."""

    def __init__(self, page: Page) -> None:
        self.page = page
        lines = [line for line in page.lines if line.text.strip()]
        tops = [upright(line.box, page.turn)[1] if line.box else at / len(lines) for at, line in enumerate(lines)]
        self.lines = [line.text.strip() for line in lines]
        self.folded = [fold(text) for text in self.lines]
        self._tops = tops

    @cached_property
    def numbering(self) -> Numbering | None:
        last = len(self.lines) - 1
        near = [(at, top) for at, top in enumerate(self._tops) if top < HEAD or top > 0.8 or at >= last - 1]
        for at, top in reversed(near):
            text, at_edge = self.folded[at], top < EDGE or top > 1 - EDGE or at == last
            for found in NUMBERED.finditer(text):
                # A sentence may refer to a page too.
                if (found[2] or (at_edge and len(text.split("\t")[-1]) < 25)) and (it := _numbering(found, True)):
                    return it
        for at, top in reversed(near):
            if (top < EDGE / 1.5 or top > 1 - EDGE) and (alone := ALONE.fullmatch(self.folded[at])):
                return _numbering(alone, bool(alone[2]))
        return None

    @cached_property
    def head(self) -> list[str]:
        return [text for text, top in zip(self.lines, self._tops, strict=True) if top < HEAD]

    @cached_property
    def head_words(self) -> set[str]:
        return set(WORD.findall(" ".join(self.folded[:6])))

    @cached_property
    def characters(self) -> str:
        """Its letters and digits alone, in which another page's code can be looked for."""
        return re.sub(r"[\W_]", "", "".join(self.folded))

    @cached_property
    def reading(self) -> Reading:
        return Reading([self.page])

    @cached_property
    def facts(self) -> Facts:
        return fields_of(self.reading)

    def value(self, name: str) -> str | None:
        return self.facts.fields[name].value if name in self.facts.fields else None

    @cached_property
    def has_payable_title(self) -> bool:
        return any("number" not in it.meanings for it in titles(self.reading, *PAYABLE_TITLES))

    @cached_property
    def has_other_title(self) -> bool:
        return any(self.reading.row_at(it.start).index < 8 for it in titles(self.reading, "other_paper"))

    @cached_property
    def has_lease_title(self) -> bool:
        found = titles(self.reading, "lease")
        return any(self.reading.row_at(it.start).index < 5 for it in found) and not self.is_annex

    @property
    def is_lease_cover(self) -> bool:
        """Tells whether it only announces a lease, as a title page or a stamp duty's certificate does."""
        is_slight = len(self.characters) < 400 or "stampduty" in self.characters
        return is_slight and bool(self.reading.meaning("lease")) and not self.is_signed

    @cached_property
    def greets(self) -> bool:
        rows = (self.reading.row_at(it.start) for it in self.reading.meaning("salutation"))
        return any(row.index < 20 and row.end - row.start < 60 for row in rows)

    @cached_property
    def has_address(self) -> bool:
        return any(POSTCODE.search(text) for text in [*self.head, *self.lines[:8]])

    @cached_property
    def has_date(self) -> bool:
        rows = (self.reading.row_at(it.start) for it in self.reading.dates)
        return any(row.index < (5 if self.opens_with_table else max(len(self.head), 6)) for row in rows)

    @property
    def opens_with_table(self) -> bool:
        """Tells whether a table's head is among its first lines, which leaves no room for a letterhead."""
        return any(text.count("\t") > 2 and not re.search(r"\d", text) for text in self.lines[:3])

    @property
    def is_annex(self) -> bool:
        return any(ANNEX.match(text) and len(text) < 70 for text in self.folded[:2])

    @cached_property
    def first_clause(self) -> int | None:
        """Returns the number of its first numbered clause, with 2 for any later one that is numbered in words."""
        for text in self.folded:
            if re.match(r"primer[ao]\s*[.:ª-]", text):
                return 1
            if found := CLAUSE.match(text):
                return 2 if found[3] else int(found[1] or found[2])
        return None

    @property
    def begins_mid_sentence(self) -> bool:
        return self.lines[0][0].islower() and len(self.lines[0].split()) > 4

    @property
    def ends_mid_sentence(self) -> bool:
        last = next((text for text in reversed(self.lines[-3:]) if len(text.split()) > 4), "")
        return len(last) > 60 and "\t" not in last and (last[-1].islower() or last[-1] == ",") and "·" not in last

    @property
    def is_signed(self) -> bool:
        return any(SIGNED.search(text) for text in self.folded[-8:])


def _numbering(found: re.Match[str], labelled: bool) -> Numbering | None:
    number, of = int(found[1]), int(found[2]) if found[2] else None
    return Numbering(number, of, labelled) if 0 < number <= (of or number) else None
