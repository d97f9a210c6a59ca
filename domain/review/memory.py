"""Lays what is remembered of an issuer over a text's flags. The text itself is never changed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from deedbook.contracts.document_fields import PlacedField
from deedbook.contracts.pages import Flag, Line
from deedbook.contracts.review_memory import Lesson, SeenValue
from deedbook.contracts.texts import VersionText
from deedbook.domain.review.figures import FIGURE
from deedbook.domain.review.key_fields import DIFFERS, box_of, in_order, map_lines
from deedbook.domain.review.unchecked import SAMPLE, with_checks
from deedbook.domain.review.values import Value, compact, values_of

SAME_CONTEXT = 75
"""The similarity, of 100, from which two values have the same label in spite of OCR's slips."""
USUAL = 2 / 3
"""The share of the papers with a label that must have one value under it, for that to be the one to expect."""
SHORTEST_TWIN = 5
TWIN_PROBABILITY = 0.8
MOST_SUGGESTIONS = 4
_NOT_DOUBTS = ("changed_reading", SAMPLE)
"""Memory answers OCR's doubts, and these flags are none."""
_NEEDS_A_PERSON = ("lookalike", "checksum")
"""OCR may read such a token wrongly every time, and with no doubt."""


class Memory:
    """The values on one issuer's approved papers."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._by_text: defaultdict[str, list[tuple[str, SeenValue]]] = defaultdict(list)
        self._by_misreading: defaultdict[str, list[SeenValue]] = defaultdict(list)
        self._numbers: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        """By context, each paper with a number that it has there."""
        mended = {(lesson.paper, it.misread) for lesson in lessons for it in lesson.values if it.misread}
        for lesson in lessons:
            # What was approved on a paper, and mended there later, is forgotten.
            for it in (it for it in lesson.values if (lesson.paper, it.text) not in mended):
                self._by_text[compact(it.text)].append((lesson.paper, it))
                if it.misread:
                    self._by_misreading[it.misread].append(it)
                if any(map(str.isdigit, it.text)):
                    self._numbers[it.context].add((lesson.paper, compact(it.text)))
        self._texts = list(self._by_text)
        self._under = cache(self._count_under)
        self._near = cache(self._find_near)

    def __bool__(self) -> bool:
        return bool(self._by_text)

    def vouches_for(self, value: Value, reason: str) -> bool:
        """Tells whether a value that OCR doubted is one that this issuer always prints there."""
        seen = self._sightings(value, value.text)
        checked = any(it.checked for _, it in seen)
        if value.changing or not seen or (reason in _NEEDS_A_PERSON and not checked):
            return False
        # Where a person has found this very reading wrong, or a twin of it right, it could be either.
        if self._mends(value) or any(self._is_checked(value, twin) for twin in self._twins(value)):
            return False
        lasts = any(it.lasting for _, it in seen) or (checked and value.is_item_code)
        # Under a label that says nothing, such as an item's name, a plain number may be its price.
        return lasts or (not FIGURE.fullmatch(value.text) and self._is_expected(value, compact(value.text)))

    def suggestions(self, value: Value) -> list[str]:
        """Returns what people mended this reading to, and then the known values that it is a near twin of."""
        if value.changing:
            return []
        twins = [twin for twin in self._twins(value) if self._is_established(value, twin)]
        printed = [self._sightings(value, twin)[0][1].text for twin in twins]
        return [it for it in dict.fromkeys([*self._mends(value), *printed]) if it != value.text]

    def resembles(self, text: str) -> bool:
        """Tells whether a value with this text could be suspect. It is far quicker than `suspects`."""
        return text in self._by_misreading or bool(self._near(text))

    def suspects(self, value: Value, line: Line) -> bool:
        """Tells whether a value that OCR did not doubt should be asked about."""
        if value.changing or self._is_checked(value, value.text):
            return False
        # One supplier has many accounts, so a twin is suspect only where there has been one value.
        twins = (
            it
            for it in self._twins(value)
            if self._is_established(value, it) and it not in compact(line.text).replace(compact(value.text), " ")
        )
        return bool(self._mends(value)) or any(
            value.field in ("issuerTaxId", "iban") or self._is_usual(value, twin) for twin in twins
        )

    def _sightings(self, value: Value, text: str) -> list[tuple[str, SeenValue]]:
        """Returns where a text was seen under this value's label. A long identifier may have had any."""
        anywhere = value.labelled and len(compact(text)) >= 6
        return [
            (paper, it)
            for paper, it in self._by_text.get(compact(text), ())
            if (anywhere and it.lasting) or _same_context(it.context, value.context)
        ]

    def _mends(self, value: Value) -> list[str]:
        mends, is_distinct = self._by_misreading.get(value.text, ()), value.is_number and len(value.text) > 3
        return [it.text for it in mends if is_distinct or _same_context(it.context, value.context)]

    def _twins(self, value: Value) -> list[str]:
        return [it for it in self._near(value.text) if self._sightings(value, it)]

    def _find_near(self, printed: str) -> list[str]:
        """Returns the known texts that a number differs from in a character, or in two if it is long."""
        text = compact(printed)
        if not any(map(str.isdigit, text)) or len(text) < SHORTEST_TWIN:
            return []
        most = 1 if len(text) < 10 else 2
        near = process.extract(text, self._texts, scorer=Levenshtein.distance, score_cutoff=most, limit=None)
        return [it for it, distance, _ in near if distance]

    def _is_checked(self, value: Value, text: str) -> bool:
        return any(it.checked for _, it in self._sightings(value, text))

    def _is_established(self, value: Value, text: str) -> bool:
        """Tells whether a text is known well enough to cast doubt on another."""
        return any(it.checked and it.lasting for _, it in self._sightings(value, text)) or self._is_expected(
            value, text
        )

    def _is_expected(self, value: Value, text: str) -> bool:
        """Tells whether a text has come again under this value's label, and little else has."""
        return self._under(value.context)[0][text] >= 2 and self._is_usual(value, text)

    def _is_usual(self, value: Value, text: str) -> bool:
        papers, all_papers = self._under(value.context)
        return papers[text] >= USUAL * all_papers

    def _count_under(self, context: str) -> tuple[Counter[str], int]:
        """Counts the papers that have each number under a label, and those that have any."""
        seen = {it for other, pairs in self._numbers.items() if _same_context(other, context) for it in pairs}
        return Counter(text for _, text in seen), len({paper for paper, _ in seen})


def _same_context(one: str, other: str) -> bool:
    return fuzz.ratio(one, other) >= SAME_CONTEXT


def with_memory(text: VersionText, memory: Memory, suggest: bool = True, clear: bool = True) -> VersionText:
    """Clears the flags on known values, flags their near twins, and suggests what people typed before.

    A text that is to be stored gets no suggestions, since they come from other documents.
    """

    def recalled(line: Line, fields: Mapping[str, PlacedField]) -> Line:
        def matters(start: int, end: int) -> bool:
            return memory.resembles(line.text[start:end]) or any(start < it.end and it.start < end for it in line.flags)

        values, flags, cleared = values_of(line, fields, matters), [], []
        if not values and not line.flags:
            return line

        def under(flag: Flag) -> list[Value]:
            return [it for it in values if it.start < flag.end and flag.start < it.end]

        for flag in line.flags:
            if flag.reason in _NOT_DOUBTS or not (own := under(flag)):
                flags.append(flag)
            elif clear and all(memory.vouches_for(it, flag.reason) for it in own):
                cleared.append(flag.start)
            else:
                flags.append(_with_suggestions(line, flag, own[0], memory, suggest) if len(own) == 1 else flag)
        # A flag on one group of a number says nothing of another, in which it differs from the known one.
        whole = (flag for flag in [*line.flags, *flags] if flag.start in cleared or _asks_for_all(flag, under(flag)))
        flagged = [it for flag in whole for it in under(flag)]
        for it in values:
            if it not in flagged and not _was_typed(line, it) and memory.suspects(it, line):
                box = box_of(line, it.start, it.end)
                twin = Flag(start=it.start, end=it.end, reason=DIFFERS, priority="high", box=box, field=it.field)
                flags = [flag for flag in flags if it not in under(flag)]
                flags.append(_with_suggestions(line, twin, it, memory, suggest))
        return with_checks(line, cleared).model_copy(update={"flags": in_order(flags)})

    return map_lines(text, recalled) if memory else text


def _asks_for_all(flag: Flag, values: Sequence[Value]) -> bool:
    """Tells whether a flag already puts all that is doubtful in these values before a person."""
    is_part = len(values) == 1 and values[0].start <= flag.start and flag.end <= values[0].end
    is_less = is_part and (flag.start, flag.end) != (values[0].start, values[0].end)
    return not is_less or flag.reason in (DIFFERS, *_NOT_DOUBTS)


def _was_typed(line: Line, value: Value) -> bool:
    """Tells whether a person has already typed the line, which is then more than any memory."""
    return line.confidence == 1 and not line.char_confidences[value.start : value.end]


def _with_suggestions(line: Line, flag: Flag, value: Value, memory: Memory, suggest: bool) -> Flag:
    if not (known := memory.suggestions(value)):
        return flag
    # A suggestion replaces the flag's stretch, which may be more or less than the value.
    before, after = line.text[flag.start : value.start], line.text[value.end : flag.end]
    head, tail = line.text[value.start : flag.start], line.text[flag.end : value.end]
    fitting = [it[len(head) : len(it) - len(tail)] for it in known if it.startswith(head) and it.endswith(tail)]
    if not any(fitting):
        return flag
    offered = dict.fromkeys([*(before + it + after for it in fitting if it and suggest), *flag.suggestions])
    update = {"reason": DIFFERS, "priority": "high", "probability": max(flag.probability or 0, TWIN_PROBABILITY)}
    return flag.model_copy(update=update | {"suggestions": list(offered)[:MOST_SUGGESTIONS]})
