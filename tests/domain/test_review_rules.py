"""Which flags stay, what memory may clear, and what policy may pass, on typed pages."""

import pytest

from deedbook.contracts.api.review import Addition, Correction
from deedbook.contracts.pages import FileText, Flag, Line, Page, PageFlag, Picture
from deedbook.contracts.texts import VersionText
from deedbook.contracts.types import new_id
from deedbook.domain.corrections import correct, line_sha256
from deedbook.domain.reading.words import as_text, pack, spread
from deedbook.domain.review.flag_ids import flags_in
from deedbook.domain.review.key_fields import facts_in, passes, with_facts
from deedbook.domain.review.lessons import lesson_of, lesson_of_part
from deedbook.domain.review.memory import Memory, with_memory
from deedbook.domain.review.picture_text import asked_in, decisions_of, with_decisions, with_picture_text
from deedbook.domain.review.unchecked import marked
from tests.fields.typesetting import pages_of
from tests.support.papers import bill

FILE = new_id()


def text_of(typed, reason="low_confidence", page_flags=()):
    """Makes a text in which each «token» is flagged."""

    def flagged(line):
        text, flags = line.text, []
        while "«" in text:
            flags.append(Flag(start=text.index("«"), end=text.index("»") - 1, reason=reason, priority="medium"))
            text = text.replace("«", "", 1).replace("»", "", 1)
        boxes, scores = as_text(pack(spread(text, line.box, 0))), [0.99] * len(text)
        return Line(text=text, box=line.box, confidence=0.99, char_confidences=scores, flags=flags, word_boxes=boxes)

    page = Page(page=1, method="ocr", lines=list(map(flagged, pages_of(typed)[0].lines)), flags=list(page_flags))
    text = VersionText(reading=1, files=[FileText(file_id=FILE, pages=[page])])
    return with_facts(text, facts_in(text))


def tokens(text):
    return [it.line.text[it.flag.start : it.flag.end] for it in flags_in(text) if it.line]


@pytest.mark.parametrize(
    ("typed", "after", "left"),
    [
        ("Pay «12.50» or «13.50»", "Please pay 12.50 or 18.50", "Please pay 12.50[unchecked] or 18.50"),
        ("«12.50» «13.50»", "13.50 13.50", "13.50 13.50[unchecked]"),
        ("Total «12.50»", "Total 112.50", "Total 112.50"),
        ("IBAN «ES91 2100» due", "IBAN: ES91 2100 is due", "IBAN: ES91 2100[unchecked] is due"),
        ("IBAN «ES91 2100» due", "IBAN ES91 2700 due", "IBAN ES91 2700 due"),
        ("Total «12.50»€", "Sum 12.50€", "Sum 12.50€[unchecked]"),
    ],
)
def test_a_correction_settles_only_the_flags_whose_tokens_it_changes(typed, after, left):
    text = text_of(typed)
    seen = line_sha256(text.files[0].pages[0].lines[0])
    approved, _ = correct(text, [Correction(line_id="f1-p1-l1", expected_line_sha256=seen, text=after)])
    assert [line.text for line in marked(approved.files[0].pages)[0].lines] == [left]


def test_unread_writing_stays_marked_until_it_is_checked_or_typed():
    box = (0.1, 0.5, 0.4, 0.55)
    text = text_of("A line", page_flags=[PageFlag(reason="unread_writing", priority="medium", box=box)])
    typed = [Addition(file_id=FILE, page=1, text="Paid", box=box)]
    outcomes = [correct(text), correct(text, checked=["f1-p1-n0"]), correct(text, additions=typed)]
    assert [approved.flag_count for approved, _ in outcomes] == [1, 0, 0]
    assert marked(outcomes[0][0].files[0].pages)[0].lines[-1].text.startswith("[unchecked")


def paper(day, more="", **parts):
    return bill("Elm Water Ltd", **{"date": f"{day} March 2025", "number": f"W-{day}731", "more": more} | parts)


def memory_of(*typed):
    texts = list(map(text_of, typed))
    return Memory([lesson_of(it, [], {flag.id for flag in flags_in(it)}) for it in texts])


def test_amounts_dates_and_a_papers_own_number_are_never_cleared():
    same = paper(14, "Phone «020 7946 0321» at «10»:30\nUnits «12»", number="«W-4711203»").replace("84.00", "«84.00»")
    same = same.replace("14 March", "«14» March")
    memory = memory_of(same, same.replace("«14»", "«15»"), same.replace("«14»", "«16»"))
    assert tokens(with_memory(text_of(same), memory)) == ["W-4711203", "14", "10", "12", "84.00"]


def test_a_number_with_no_known_label_is_cleared_only_once_it_has_stayed_the_same():
    steady = [paper(day, "Supply point «4400123»") for day in (1, 2, 3)]
    assert tokens(with_memory(text_of(steady[2]), memory_of(steady[0]))) == ["4400123"]
    assert tokens(with_memory(text_of(steady[2]), memory_of(steady[0], steady[0]))) == ["4400123"]
    assert tokens(with_memory(text_of(steady[2]), memory_of(*steady[:2]))) == []
    readings = [paper(day, f"Last reading «{value}»") for day, value in enumerate((10023, 10023, 10410, 10977), 1)]
    assert tokens(with_memory(text_of(paper(9, "Last reading «10023»")), memory_of(*readings))) == ["10023"]


def test_an_items_code_is_cleared_beside_its_name_once_a_person_has_confirmed_it():
    memory = memory_of(paper(1, "Ball valve «WD40O»\nOrder «K4471»"))
    later = paper(2, "Ball valve «WD40O»\nDrain hose «WD40O»\nBall valve «WD48O»\nOrder «K4471»")
    assert tokens(with_memory(text_of(later), memory)) == ["WD40O", "WD48O", "K4471"]


@pytest.mark.parametrize(
    "value",
    ["Rs1500", "Rs.15,000", "RM150", "USD1200", "R950", "1500EUR", "120kWh", "45m3", "12x", "X12", "Fee250", "MAR-25"],
)
def test_an_amount_a_quantity_or_a_month_with_letters_in_it_is_not_cleared_as_a_code(value):
    line = f"Water heating «{value}»"
    assert tokens(with_memory(text_of(paper(2, line)), memory_of(paper(1, line)))) == [value]


@pytest.mark.parametrize("phone", ["(«212) 373-7500»", "+«6 03 2026 6387»"])
def test_a_telephone_number_is_remembered_whole_however_it_is_grouped(phone):
    assert tokens(with_memory(text_of(paper(2, f"Fax {phone}")), memory_of(paper(1, f"Fax {phone}")))) == []


@pytest.mark.parametrize(
    "line",
    [
        *(
            "Rent «1500»",
            "Rs «1500»",
            "«Rs1500»",
            "Rs. «1500000»",
            "EUR «950»",
            "«1500» EUR",
            "«1500000»/-",
            "R «1500000»",
        ),
        *("Miete «1.500»", "Monthly rent\t«1500000»", "Garage «1500»", "Garage «1,50,000»", "Garage «1 500»", "«1500»"),
        *("Used «1200» kWh", "Used «1200kWh»", "VAT «150000»", "Customer deposit «150000»"),
    ],
)
def test_a_whole_amount_or_quantity_is_never_cleared_however_often_it_came(line):
    memory, later = memory_of(*(paper(day, line) for day in (1, 2, 3))), text_of(paper(4, line))
    assert tokens(with_memory(later, memory)) == tokens(later) != []


@pytest.mark.parametrize("line", ["Customer number «770012»", "Rent account number «7700123»", "GST «000656195584»"])
def test_an_identifier_is_cleared_though_its_label_has_an_amounts_word(line):
    assert tokens(with_memory(text_of(paper(2, line)), memory_of(paper(1, line), paper(3, line)))) == []


def test_of_two_known_accounts_that_are_twins_neither_is_cleared_and_a_third_is_not_suspect():
    memory = memory_of(paper(1, "Customer number «7700123»"), paper(2, "Customer number «7700128»"))
    assert tokens(with_memory(text_of(paper(3, "Customer number «7700123»")), memory)) == ["7700123"]
    assert tokens(with_memory(text_of(paper(3, "Customer number 7700125")), memory)) == []


def test_a_lookalike_is_cleared_only_by_a_person():
    doubted = text_of(paper(3, "Customer number «AB1O2345»"), reason="lookalike")
    read_clearly, confirmed = (memory_of(paper(1, f"Customer number {it}")) for it in ("AB1O2345", "«AB1O2345»"))
    assert (tokens(with_memory(doubted, read_clearly)), tokens(with_memory(doubted, confirmed))) == (["AB1O2345"], [])


def test_a_part_learns_only_what_it_prints_itself():
    ours, theirs = "Phone «020 7946 0321»", "Fax «020 7946 0999»"
    whole = text_of(paper(1, f"{ours}\n{theirs}"))
    lesson = lesson_of_part([lesson_of(whole, [], {it.id for it in flags_in(whole)})], text_of(paper(1, ours)))
    assert tokens(with_memory(text_of(paper(2, f"{ours}\n{theirs}")), Memory([lesson]))) == ["020 7946 0999"]


def test_memory_examines_only_the_values_that_are_flagged_or_like_a_known_one(monkeypatch):
    memory, examined = memory_of(paper(1, "VAT number «GB123456782»")), []
    suspects = memory.suspects
    monkeypatch.setattr(memory, "suspects", lambda value, line: examined.append(value.text) or suspects(value, line))
    later = text_of(paper(22, "VAT number GB123456783\nOrder 55012345 is for the second floor", number="X-90412"))
    assert tokens(with_memory(later, memory)) == examined == ["GB123456783"]


def test_fields_passes_only_a_legible_paper_whose_key_fields_are_sure():
    sure, poor = paper(14, "Meter «CBG04a»"), [PageFlag(reason="poor_page", priority="high")]
    texts = [
        text_of(sure),
        text_of(sure, page_flags=poor),
        text_of(sure.replace("84.00", "48.00")),
        text_of("A letter"),
    ]
    assert [passes("fields", it) for it in texts] == [True, False, False, False]
    assert [passes(it, texts[0]) for it in ("always", "flagged")] == [False, False]
    changed = with_memory(text_of(paper(2, "VAT number GB123456783")), memory_of(paper(1, "VAT number «GB123456782»")))
    assert (tokens(changed), passes("fields", changed)) == (["GB123456783"], False)


def test_mending_another_word_of_its_line_does_not_make_an_unchecked_value_sure():
    text = text_of(paper(14).replace("date: 14", "date: «14»"))
    lines = text.files[0].pages[0].lines
    lines[3].char_confidences[lines[3].flags[0].start] = 0.6
    mend = Correction(line_id="f1-p1-l4", expected_line_sha256=line_sha256(lines[3]), text="Issue date: 14 March 2025")
    outcomes = [correct(text), correct(text, [mend]), correct(text, [mend], checked="all")]
    assert [facts_in(it).fields["date"].status for it, _ in outcomes] == ["doubtful", "doubtful", "sure"]


def with_unread(box, pictures=(), read="Elm Water"):
    """Makes a born-digital text on which OCR read a logo, and found writing that it could not read."""
    own = Page(page=1, method="native", lines=[Line(text="A bill", box=(0.1, 0.3, 0.3, 0.32))], pictures=list(pictures))
    lines = [Line(text=read, box=(0.1, 0.1, 0.3, 0.12), confidence=0.99)] if read else []
    found = Page(page=1, method="ocr", lines=lines, flags=[PageFlag(reason="unread_writing", priority="high", box=box)])
    return VersionText(reading=1, files=[FileText(file_id=FILE, pages=[with_picture_text(own, found)])])


def decided_like(text, earlier, checked):
    decisions = decisions_of(earlier, correct(earlier, checked=checked)[0], was_asked=True)
    return with_decisions(text, {it.picture.digest: it for it in decisions})


@pytest.mark.parametrize("read", ["Elm Water", ""])
def test_unread_writing_in_outlines_is_not_decided_by_other_such_writing(read):
    signature, note = (with_unread(box, read=read) for box in ((0.6, 0.8, 0.8, 0.85), (0.4, 0.3, 0.5, 0.33)))
    assert [len(asked_in(decided_like(it, signature, "all"))) for it in (signature, note)] == [0, 1]


def test_writing_that_nobody_checked_in_a_picture_stays_marked_wherever_that_shows():
    first = with_unread((0.2, 0.2, 0.3, 0.25), [Picture(digest="logo", box=(0, 0, 0.5, 0.25))])
    moved = with_unread((0.3, 0.2, 0.4, 0.25), [Picture(digest="logo", box=(0.1, 0, 0.6, 0.25))])
    left, settled = (decided_like(moved, first, checked).files[0].pages[0] for checked in ((), "all"))
    assert ([it.box for it in left.flags], settled.flags) == ([(0.3, 0.2, 0.4, 0.25)], [])
