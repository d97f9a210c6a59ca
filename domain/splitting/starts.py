"""Proposes the page at which each paper of a file starts."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from deedbook.contracts.document_fields import PAYABLE_TYPES
from deedbook.contracts.pages import Page
from deedbook.contracts.splitting import Section
from deedbook.domain.fields.vocabulary import fold
from deedbook.domain.splitting.page_signs import PageSigns
from deedbook.domain.splitting.separators import left_out, separated_starts

ENOUGH = 3.0
"""The weight of signs at which a page starts a paper. With fewer it goes on with the one before."""
DECISIVE = 9.0
MOST_SPECKS = 8


def starts_of(pages: Sequence[Page], sections: Sequence[Section]) -> list[int]:
    """Returns the first page of each paper. Each file within the file is one at least."""
    starts: list[int] = []
    for section in sections:
        if section.kind == "pages":
            starts += starts_among(pages[section.first - 1 : section.last])
        elif section.kind == "whole":
            starts.append(section.first)
    return starts or [1]


def starts_among(pages: Sequence[Page]) -> Iterator[int]:
    """Yields the first page of each paper in one file, and looks no further than it is asked to."""
    separated, dropped = separated_starts(pages), left_out(pages)
    yield from separated
    if len(separated) > 1 or len(pages) == 1:  # Whoever put separators in has said where the papers start.
        return
    written = (PageSigns(page) for page in pages if page.page not in dropped and _says_something(page))
    backs, paper = _backs(pages), list(islice(written, 1))
    for page in written:
        weight = _by_numbering(paper, page)
        if abs(weight) < DECISIVE:
            weight += sum(_by_content(paper, page)) + sum(_by_sheets(paper[-1], page, backs))
        if weight >= ENOUGH:
            yield page.page.page
            paper = []
        paper.append(page)


def _says_something(page: Page) -> bool:
    """Tells a written page from a blank one, on which OCR may have read a speck or two."""
    characters = (character for line in page.lines for character in line.text if character.isalnum())
    return any(islice(characters, MOST_SPECKS, None))


def _backs(pages: Sequence[Page]) -> set[int]:
    """Returns the pages that are the back of a sheet, if the blank ones show that both sides were scanned."""
    blank = [at for at, page in enumerate(pages) if not _says_something(page)]
    is_duplex = len(blank) > 1 and all(at % 2 for at in blank)
    return {page.page for page in pages[1::2]} if is_duplex else set()


def _by_sheets(before: PageSigns, page: PageSigns, backs: set[int]) -> Iterator[float]:
    if page.page.page in backs:
        yield -4
    elif page.page.page > before.page.page + 1:  # The sheet before has a blank back.
        yield 1
    if {before.page.method, page.page.method} == {"native", "ocr"}:
        yield 1


def _by_numbering(paper: list[PageSigns], page: PageSigns) -> float:
    own, before = page.numbering, paper[-1].numbering
    if own and own.number > 1:
        follows = bool(before and before.number + 1 == own.number and before.of == own.of)
        if follows or own.number == len(paper) + 1:
            return -DECISIVE if own.labelled or follows else -3
        return -3 if own.labelled else -1
    if own and own.labelled:
        return 0 if page.is_annex else DECISIVE if before and before.of == before.number else 4
    if before and before.of:
        return 3 if before.number == before.of else -4
    return 1 if own or (before and len(paper) > 1) else 0


def _by_content(paper: list[PageSigns], page: PageSigns) -> Iterator[float]:
    before = paper[-1]
    if page.is_annex:
        yield -4
    if page.opens_with_table and not page.has_date:
        yield -2
    if page.begins_mid_sentence:
        yield -3
    elif before.ends_mid_sentence:
        yield -0.5
    if page.first_clause and page.first_clause > 1:
        yield -3
    if before.is_signed:
        yield 1
    if min(len(before.characters), len(page.characters)) > 300:
        yield 1.5 * (before.reading.languages[0] not in page.reading.languages)
    yield from _by_opening(paper, page)
    yield from _by_fields(paper, page)


def _by_opening(paper: list[PageSigns], page: PageSigns) -> Iterator[float]:
    """Weighs what first pages have: a title, an address, a date and a greeting."""
    is_running_head = len(paper) > 1 and page.folded[0] == paper[-1].folded[0]
    if page.has_lease_title and len(paper) == 1 and paper[0].is_lease_cover:
        yield -4
    elif page.has_lease_title:
        introduces = page.first_clause == 1 or (not page.first_clause and page.facts.document_type == "contract")
        yield 4 if introduces else 0 if any(page.folded[0] == it.folded[0] for it in paper) else 3
    elif page.has_payable_title or page.has_other_title:
        yield 0.5 if is_running_head and not page.has_date else 2 if page.has_other_title else 1.5
    elif page.facts.document_type == "contract" and page.first_clause == 1 and paper[0].first_clause:
        yield 2
    elif any(it.has_lease_title for it in paper[:2]) and page.facts.document_type not in PAYABLE_TYPES:
        yield -1.5  # A lease's later pages have addresses and dates too: those of its parties and witnesses.
    yield 3 * page.greets + page.has_address + page.has_date


def _by_fields(paper: list[PageSigns], page: PageSigns) -> Iterator[float]:
    """Weighs whether the page has the number, the date and the issuer of the paper so far, or others."""
    first, is_payable = paper[0], page.facts.document_type in PAYABLE_TYPES
    number, date = first.value("number"), first.value("date")
    code = re.sub(r"[\W_]", "", fold(number or ""))
    own_number = page.value("number")
    if len(code) > 3 and code in page.characters and own_number in (None, number):
        # The same paper twice in a row has the same number too.
        yield 0 if _alike(page.characters, first.characters) else -5
        return
    if page.opens_with_table and not page.has_date:  # What looks like its own number is then an item's.
        return
    if not is_payable:
        yield 1 if page.has_payable_title and page.has_date and page.head_words != paper[-1].head_words else 0
        return
    is_complete = any(it.value("total") for it in paper[-2:]) or first.facts.document_type not in PAYABLE_TYPES
    if own_number and own_number != number:
        yield 2 if number else 1
    total = page.value("total")
    if total and total == first.value("total") and not page.has_date and not own_number:
        yield -3
    elif page.value("date") and page.value("date") != date and total and is_complete:
        yield 2 if page.facts.document_type == "receipt" else 1  # A till prints its date anywhere.
    shared = len(page.head_words & first.head_words) / max(len(page.head_words), 1)
    if page.has_address and (shared < 0.3 or (shared > 0.7 and is_complete and page.value("date"))):
        yield 1


def _alike(one: str, other: str) -> bool:
    return one[:300] == other[:300] and abs(len(one) - len(other)) < 0.02 * len(one)
