"""Cuts a line into the values that may be remembered, each with the words that label it."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from deedbook.contracts.document_fields import PlacedField
from deedbook.contracts.pages import Line
from deedbook.domain.fields import REMEMBERED
from deedbook.domain.fields.regions import currency_marks, regions
from deedbook.domain.fields.vocabulary import languages
from deedbook.domain.reading.groups import groups_in_text
from deedbook.domain.review.figures import is_figure
from deedbook.domain.review.key_fields import box_of, field_at

_TOKEN = re.compile(r"[^\W_]+(?:[.,/-][^\W_]+)*")
_GROUP = re.compile(r" \d{2,}")
_CHANGING = re.compile(
    r"""\d[.,]\d{1,2}(?![\d.,])(?<!\d\.\d\d\.\d\d\.\d\d)  # An amount, but no telephone number in pairs.
    | (?<![\d./-])\d{1,4}[./-]\w{1,3}[./-]\d{2,4}(?![\d./-])  # A date.
    | \d:\d\d  # A time.
    | [$€£¥]\ ?\d | \d\ ?[$€£¥%]""",
    re.VERBOSE,
)
_LASTING_LABEL = re.compile(
    r"\b(?:tel\w*|tlf|tfno|phone|fax|mobile?|m[oó]vil|vat|tva|iva|ust\w*|steuer\w*|gst|tax id|[cn]if|nie|siret|siren"
    r"|reg|co no|company no|iban|bic|cups|pod|customer|client\w*|kunden\w*)\b"
)
_NOT_ITS_LABEL = re.compile(
    r"total|amount|importe|betrag|montant|importo|invoice|factura|facture|fattura|rechnung|bill|order|ref"
)
_CONTEXT_WORDS = 2
_NAMES = ("recipient", "landlord", "tenant")


class Value(NamedTuple):
    start: int
    end: int
    text: str
    context: str
    field: str | None
    changing: bool
    """It is an amount, a date, a time or a paper's own number, or stands too close to one to tell."""
    labelled: bool
    """Its label or its field says that it stays the same from bill to bill."""

    @property
    def is_number(self) -> bool:
        return any(map(str.isdigit, self.text))

    @property
    def is_item_code(self) -> bool:
        """Tells whether it is capitals and then digits, beside words that do not make it the paper's own number.

        `Rs1500`, `120kWh` and `MAR-25` mix letters and digits too, and change from bill to bill.
        """
        head = "".join(takewhile(str.isalpha, self.text))
        is_code = self.is_number and head.isupper() and head.casefold() not in _heads_of_figures()
        return is_code and self.context != "|" and not _NOT_ITS_LABEL.search(self.context)


@cache
def _heads_of_figures() -> frozenset[str]:
    """Returns the letters that make the digits after them an amount, a quantity or a date."""
    initials = (it.initial.casefold() for it in regions().values() if it.initial)
    months = (name for it in languages().values() for name in it.months)
    return frozenset({*currency_marks(), *initials, *months, "x", "qty"})


def compact(text: str) -> str:
    """Returns a value without the spaces and the punctuation that OCR and people place as they like."""
    return re.sub(r"[\W_]", "", text)


def values_of(
    line: Line, fields: Mapping[str, PlacedField], wanted: Callable[[int, int], bool] | None = None
) -> list[Value]:
    """Returns a line's words and numbers, or those whose start and end are `wanted`."""
    text, spans = line.text, _spans_in(line.text)
    if not (chosen := [it for it in spans if not wanted or wanted(it[0], it[1])]):
        return []
    words = [(start, text[start:end].casefold()) for start, end, _ in spans if text[start:end].isalpha()]
    values = []
    for start, end, changes in chosen:
        before = " ".join([word for at, word in words if at < start][-_CONTEXT_WORDS - 1 :])
        after = " ".join([word for at, word in words if at > start][:_CONTEXT_WORDS])
        field = field_at(fields, box_of(line, start, end)) if fields else None
        lasts = field in (*REMEMBERED, *_NAMES)
        by_label = bool(_LASTING_LABEL.search(before)) and not _NOT_ITS_LABEL.search(before)
        by_label &= len(compact(text[start:end])) >= 6
        changes |= not lasts and (bool(field) or is_figure(text, start, end))
        values.append(Value(start, end, text[start:end], f"{before}|{after}", field, changes, lasts or by_label))
    return values


def _spans_in(text: str) -> list[tuple[int, int, bool]]:
    """Returns where each value lies, and whether its form says that it changes.

    Groups of digits with single spaces between them are one value.
    """
    changing = {at for it in _CHANGING.finditer(text) for at in range(*it.span())}
    grouped = {at for first, stop in groups_in_text(text) for at in range(first + 1, stop)}
    spans: list[tuple[int, int, bool]] = []
    joins = False
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        changes = not changing.isdisjoint(range(start, end))
        goes_on = start in grouped and not spans[-1][2]
        if not changes and (goes_on or (joins and _GROUP.fullmatch(text[spans[-1][1] : end]))):
            start = spans.pop()[0]
        spans.append((start, end, changes))
        joins = not changes and token[0][-1].isdigit() and end - start > 1
    return spans
