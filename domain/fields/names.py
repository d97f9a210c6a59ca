"""Cuts the names of firms and people out of a text, and gives the key under which spellings are one name."""

import re
from functools import cache

from rapidfuzz import fuzz

from deedbook.domain.fields.paper import Paper, Span
from deedbook.domain.fields.vocabulary import Term, fold, languages

_PARTICLE = re.compile(r"del?|l[ao]s|l[ae]|el|i|&|\+|v[ao]n|de[rs]|d[uia]|dela|della|bin|binti|bte?|a/[lp]")
_JOINT = re.compile(r"and|y|e|und|et|of|the|für")
"""These stand inside a firm's name, and between two people's."""
_TOKEN = re.compile(r"\S+")
_LABELS = ("seller", "buyer", "third_party", "landlord", "tenant", "between", "registry", "tax_id")
_NOT_IN_NAMES = (
    *("landlord", "tenant", "defined", "relative", "address", "tax_id", "between", "guarantor", "lease"),
    *("first_party", "second_party", "honorific", "wording", "made", "identity"),
)


@cache
def _legal_forms() -> re.Pattern[str]:
    forms = {form for language in languages().values() for form in language.phrases.get("legal_form", ())}
    spaced = (" ?".join(form.split()) for form in sorted(forms, key=len, reverse=True))
    return re.compile(rf"(?: (?:{'|'.join(spaced)}))+$")


def issuer_key(name: str) -> str:
    """Returns one key for a name whatever its case, accents, punctuation and legal form."""
    plain = fold(name.replace("ß", "ss"))
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"\(\W*\d[^)]*\)", " ", plain)))
    bare = _legal_forms().sub("", words).removeprefix("the ")
    return "".join(word for word in bare.split() if word not in ("and", "y", "und", "et")) or words


def is_same_name(one: str, other: str) -> bool:
    """Tells whether two names are one, allowing for a misread letter or two."""
    return fuzz.ratio(issuer_key(one), issuer_key(other)) >= 90


def tidy(name: str) -> str:
    name = " ".join(name.split()).strip(' ,;:-–*_|·•"“”')
    return name[:-1] if re.search(r"[^\W\d_]{5}\.$", name) else name


def legal_forms(paper: Paper) -> list[Term]:
    """Lists the legal forms that end a name, and not the ordinary words that are spelled as one."""
    forms: list[Term] = []
    for term in paper.meaning("legal_form"):
        printed = paper[term]
        if printed.islower() or (len(printed) == 2 and not printed.isupper() and printed != "Co"):
            continue
        # Colorado, in "Denver, CO 80216".
        if re.match(r", CO \d{5}\b", paper.text[max(term.start - 2, 0) : term.end + 7]):
            continue
        if forms and re.fullmatch(r"[ .,&]{1,4}(?:\(\w{1,12}\) ?)?", paper.text[forms[-1].end : term.start]):
            forms[-1] = forms[-1]._replace(end=term.end)
        else:
            forms.append(term)
    return forms


def firm_ending_at(paper: Paper, form: Term, floor: int) -> Span | None:
    """Extends a legal form to the left over the capitalised words of its name."""
    tokens = list(_TOKEN.finditer(paper.text, max(floor, form.start - 90), form.start))
    start = None
    for count, token in enumerate(reversed(tokens)):
        word = token[0]
        labels = paper.terms_in(token.start() - 25, token.end(), *_LABELS)
        named = any(term.end > token.start() and _is_label(paper, term) for term in labels)
        closes = word[-1] in ":;" or (count and (word[-1] == "," or re.search(r"[^\W\d_]{4}\.$", word)))
        earlier = count and _ends_a_firm(paper, Span(*token.span()))
        is_year = not count and re.fullmatch(r"(?:19|20)\d\d,?", word)
        titled = paper.terms_in(*token.span(), "invoice", "bill", "receipt") and count
        if (
            named
            or titled
            or closes
            or earlier
            or count > 7
            or (re.search(r"\d{4}|^\d[A-Z]{2}$", word) and not is_year)
        ):
            break
        if word.lower() in ("de", "of", "y", "and") and count:
            continue
        if word.lstrip("(\"“'")[:1].isupper() or re.fullmatch(r"\d+[A-Za-z]*,?|[a-z]{1,2}-?[A-Z]\w+", word):
            start = token.start()
        elif not (_PARTICLE.fullmatch(word) or _JOINT.fullmatch(word)):
            break
    ends_sentence = paper.terms_in(form.end, form.end + 3, "registry")
    end = form.end + (
        paper.text[form.end : form.end + 1] == "."
        and ("." in paper[form] or (len(paper[form]) < 5 and not ends_sentence))
    )
    return None if start is None else Span(start, end)


def _is_label(paper: Paper, term: Term) -> bool:
    """One word, such as "Client", can be part of a name. Several, or one before a colon, cannot."""
    return paper.text[term.end : term.end + 1] in ":\t." or bool(re.search(r" |\w{3}\.\w", paper[term]))


def _ends_a_firm(paper: Paper, word: Span) -> bool:
    forms = paper.terms_of(word, "legal_form")
    return any(2 < len(paper[form]) < 6 and form.end >= word.end - 1 for form in forms)


def capitalised_from(paper: Paper, start: int, limit: int) -> Span | None:
    """Takes the capitalised words that begin at an offset, with their initials and particles."""
    end = None
    for count, token in enumerate(_TOKEN.finditer(paper.text, start, min(limit, start + 90))):
        word = re.match(r"a/[lp]\b|(?:[^\W\d_]{1,2}\. ?)*[^\W\d_](?:[^\W\d_]|['’-](?=\w)|\.(?=[A-Z]))*|&", token[0])
        if not word or count > 7 or "\t" in paper.text[end or start : token.start()]:
            break
        stops = paper.terms_in(token.start(), token.start() + len(word[0]), *_NOT_IN_NAMES)
        stop = next((term for term in stops if len(paper[term]) > 1 and _is_wording(paper, term)), None)
        if stop and (count or stop.start == start):
            break
        if re.sub(r"^(?:[a-z]\.)+", "", word[0])[:1].isupper() and word[0] not in ("AND", "Y"):
            end = token.start() + len(word[0])
        elif not _PARTICLE.fullmatch(word[0]) or end is None:
            break
        rest = token[0][len(word[0]) :]
        if rest and not (rest == "." and _is_initials(word[0].split(".")[-1], is_first=not count)):
            break
    return None if end is None else Span(start, end)


def _is_initials(word: str, *, is_first: bool) -> bool:
    return len(word) == 1 or (is_first and len(word) == 2)


def _is_wording(paper: Paper, term: Term) -> bool:
    """Tells "S/o" from the initials in "S. O. Rao"."""
    return not re.fullmatch(r"[A-Z]\. ?[A-Z]", paper[term])
