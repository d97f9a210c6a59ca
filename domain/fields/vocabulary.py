"""Loads each language's words from its data file, and finds them in a text."""

import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

WORD = re.compile(r"[a-z]{2,}(?:(?<=[a-z]{3})[01]|11)\b(?![.,/-]\d)|[a-z]+(?:[01][a-z]+)*")
"""A word of folded text. OCR puts a 0 or a 1 inside some."""
PAYABLE_TITLES = ("invoice", "bill", "receipt", "credit_note", "correction")
_JOINT = re.compile(r"[ .\-/'’°&(]{0,3}| ?\n")
_SHORT_JOINT = re.compile(r"[ .-]{1,2}")
_LONGEST_LABEL = 3
_DIGITS_AS_LETTERS = str.maketrans("01", "ol")


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        plain = unicodedata.normalize("NFKD", char)[0].lower()[0]
        special = {"ß": "s", "œ": "o", "ø": "o", "–": "-", "—": "-", "−": "-", "º": "°", "´": "'"}
        self[code] = special.get(char, char if plain.isdigit() and not char.isdecimal() else plain)
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lowers the case and drops the accents, and keeps every character at its offset."""
    return text.translate(_FOLDING)


class Term(NamedTuple):
    """A phrase of the vocabulary in a text, with everything that it can mean."""

    start: int
    end: int
    meanings: frozenset[str]


@dataclass(frozen=True)
class Language:
    phrases: dict[str, list[str]]
    invoice_meanings: frozenset[str]
    words: frozenset[str]
    months: dict[str, int]
    multipliers: dict[str, int]
    misspelt_numbers: dict[str, str]
    also: list[str]


def _expand(phrases: str) -> list[str]:
    expanded: list[str] = []
    for phrase in fold(phrases).split(","):
        parts = [part.split("|") for part in re.split(r"[{}]", phrase.strip())]
        expanded += ["".join(choice) for choice in product(*parts)]
    # ß folds to one s, and the data files spell it with two.
    return expanded + [phrase.replace("ss", "s") for phrase in expanded if re.search("(?:a|ie)ss[el]", phrase)]


@cache
def languages() -> dict[str, Language]:
    loaded = {}
    for file in sorted((files(__package__) / "languages").iterdir(), key=lambda file: file.name):
        data = tomllib.loads(file.read_text("utf-8"))
        terms = data["common"] | data["invoices"] | data.get("leases", {})
        phrases = {meaning: _expand(listed) for meaning, listed in terms.items()}
        months = {name: at for at, names in enumerate(fold(data["months"]).split(","), 1) for name in names.split()}
        words = frozenset(word for listed in phrases.values() for phrase in listed for word in phrase.split())
        loaded[file.name.removesuffix(".toml")] = Language(
            phrases,
            frozenset(data["invoices"]),
            words | months.keys(),
            months,
            data.get("multipliers", {}),
            data.get("misspelt_numbers", {}),
            data.get("also", []),
        )
    return loaded


def languages_of(words: Iterable[str]) -> tuple[str, ...]:
    """Names the languages that a text is written in, the main one first. English is always among them."""
    known = languages()
    seen = {word for word in words if len(word) > 2}
    english = seen & known["en"].words
    own = {code: (seen & language.words) - english for code, language in known.items() if code != "en"}
    chosen: list[str] = []
    explained: set[str] = set()
    for code in sorted(own, key=lambda code: -len(own[code])):
        if len(own[code] - explained) >= max(2, len(explained) / 4, len(english) / 15):
            chosen += [code, *known[code].also]
            explained |= own[code]
    ordered = [*chosen, "en"] if len(explained) > len(english) * 0.7 else ["en", *chosen]
    return tuple(dict.fromkeys(ordered))


def _squeeze(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


class Vocabulary:
    """The words of some languages together.

    For a lease it leaves out the phrases of invoices, or "deposit paid" would hide the "deposit" in it.
    """

    def __init__(self, codes: tuple[str, ...], for_lease: bool) -> None:
        chosen = [languages()[code] for code in codes]
        meanings: dict[str, set[str]] = defaultdict(set)
        for language in chosen:
            for meaning, phrases in language.phrases.items():
                for phrase in () if for_lease and meaning in language.invoice_meanings else phrases:
                    # Without its spaces, one key matches "I.V.A.", "Sub Total" and "TOTALDUE".
                    meanings[phrase.replace(" ", "")].add(meaning)
        self._endings = {key[1:]: frozenset(meanings.pop(key)) for key in list(meanings) if key.startswith("*")}
        self._meanings = {key: frozenset(found) for key, found in meanings.items()}
        self._prefixes = {key[:length] for key in meanings for length in range(1, len(key) + 1)}
        self._words = frozenset(word for language in chosen for word in language.words)
        self._long_words = sorted(word for word in self._words if len(word) >= 5)
        # OCR reads a double letter as one, and people double the wrong one.
        self._squeezed = {_squeeze(word): word for word in sorted(self._words) if len(word) > 3}
        self._for_lease = for_lease
        self._sorted_words = sorted(self._words)
        self._labels = frozenset(meaning for language in chosen for meaning in language.invoice_meanings)
        self.months = {name: number for language in chosen for name, number in language.months.items()}
        self.respell = lru_cache(maxsize=20_000)(self._respell)
        self._completed = lru_cache(maxsize=20_000)(self._complete)

    def _respell(self, word: str) -> str:
        """Returns the known word that is a slip away from a misread one, or else the word itself."""
        word = word.translate(_DIGITS_AS_LETTERS)
        if word in self._words:
            return word
        if len(word) < 4 or (len(word) < 8 and word in self._prefixes):
            return self._squeezed.get(word, word)
        if len(word) > 5 and _squeeze(word) in self._squeezed:
            return self._squeezed[_squeeze(word)]
        if (swapped := word.replace("i", "l")) in self._words or (swapped := word.replace("l", "i")) in self._words:
            return swapped
        slips = 2 if len(word) > 10 else 1
        near = len(word) > 4 and process.extractOne(word, self._long_words, scorer=OSA.distance, score_cutoff=slips)
        # "President" is no slip for "resident".
        return near[0] if near and near[0] != word[1:] else word

    def find(self, text: str, words: Sequence[tuple[int, int, str]]) -> list[Term]:
        """Finds the longest phrase at each place. A phrase runs on to the next line only in lower case."""
        terms = []
        endings = tuple(self._endings)
        at = 0
        while at < len(words):
            key = ""
            longest: tuple[int, frozenset[str]] | None = None
            for last in range(at, len(words)):
                start, _, word = words[last]
                key += word
                joint = text[words[last - 1][1] : start] if last > at else ""
                if key not in self._prefixes or not _JOINT.fullmatch(joint.replace("º", "°")):
                    break
                if "\n" in joint and not text[start].islower():
                    break
                if key in self._meanings:
                    meanings = self._meanings[key]
                    # "Credit note no." is a title as well as a label.
                    longest = last, meanings | longest[1] if longest and "number" in meanings else meanings
            if (
                not self._for_lease
                and (short := self._abbreviated(text, words, at))
                and short[0] > (longest or (at,))[0]
            ):
                longest = short
            if longest:
                terms.append(Term(words[at][0], words[longest[0]][1], longest[1]))
                at = longest[0]
            elif words[at][2].endswith(endings):
                ending = max((one for one in endings if words[at][2].endswith(one)), key=len)
                terms.append(Term(words[at][0], words[at][1], self._endings[ending]))
            at += 1
        return terms

    def _abbreviated(
        self, text: str, words: Sequence[tuple[int, int, str]], at: int
    ) -> tuple[int, frozenset[str]] | None:
        """Finds the label whose words are cut short with full stops, as in "Imp. tot. fact.", and its last word."""
        if not text[words[at][0]].isupper():
            return None
        run = list(words[at : at + 1])
        for word in words[at + 1 : at + _LONGEST_LABEL]:
            if not _SHORT_JOINT.fullmatch(text, run[-1][1], word[0]):
                break
            run.append(word)
        # "Supply Co." is a firm, and no supply code.
        spelled = tuple((word, text[end : end + 1] == "." and word != "co") for _, end, word in run)
        found = self._completed(spelled) if any(is_cut for _, is_cut in spelled) else None
        return found and (at + found[0], found[1])

    def _complete(self, words: tuple[tuple[str, bool], ...]) -> tuple[int, frozenset[str]] | None:
        """Completes the words that are cut short. A single letter can stand only for the first."""
        keys, found = {""}, None
        for count, (word, is_cut) in enumerate(words):
            wholes = self._starting_with(word) if is_cut and (len(word) > 1 or not count) else [word]
            keys = {key + whole for key in keys if key + word in self._prefixes for whole in wholes} & self._prefixes
            meanings = {self._meanings[key] for key in keys if key in self._meanings}
            is_telling = count and any(len(one) > 3 for one, _ in words[: count + 1])
            if is_telling and len(meanings) == 1 and (meant := meanings.pop()) <= self._labels:
                found = count, meant
        return found

    def _starting_with(self, letters: str) -> list[str]:
        known = self._sorted_words
        return known[bisect_left(known, letters) : bisect_left(known, f"{letters}~")]


@lru_cache(maxsize=32)
def vocabulary(codes: tuple[str, ...], for_lease: bool) -> Vocabulary:
    return Vocabulary(codes, for_lease)
