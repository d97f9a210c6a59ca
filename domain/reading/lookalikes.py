"""Characters that print alike, where no word or number around them says which is meant."""

import re

TWINS = {"O": "0", "0": "O", "I": "1l", "l": "1I", "1": "lI"}
"""The same shape in many typefaces, so that the recogniser's confidence is only a habit."""
COUSINS = {"S": "5", "5": "S", "B": "8", "8": "B", "Z": "2", "2": "Z", "G": "6", "6": "G", "o": "0"}

_PART = re.compile(r"[^\W_]+")
_MEASURE = re.compile(
    r"(?i:\d+(?:st|nd|rd|th|am|pm|h|min|[ck]?m[23]?|mm|ml|[km]?g|kwh?|pcs?|x|º|ª|eur|usd|gbp|chf)"
    r"|(?:x|rm|eur|usd|gbp|chf)\d+)"
)
_CODE_WITHOUT_DIGITS = re.compile(r"[A-Z]{2,}[a-z]*[Il][A-Za-z]*[a-z]|[A-Z]{2,}[OI][A-Z]*[a-rt-z]")


def lookalikes(token: str) -> tuple[list[int], list[int]]:
    """Offsets in the parts that mix letters and digits: those to doubt always, and those to doubt unless very clear."""
    always, unless_clear = [], []
    for part in _PART.finditer(token):
        text = part[0]
        mixed = re.search(r"\d", text) and re.search("[A-Za-z]", text) and not _MEASURE.fullmatch(text)
        if not mixed and not _CODE_WITHOUT_DIGITS.fullmatch(text):
            continue
        for index, char in enumerate(text):
            beside = text[max(0, index - 1) : index + 2]
            at_border = not beside.isdigit() and not beside.isalpha()
            if char in TWINS and (at_border or not mixed or index in (0, len(text) - 1)):
                always.append(part.start() + index)
            elif char in TWINS or char in COUSINS:
                unless_clear.append(part.start() + index)
    return always, unless_clear


def mistaken_for(char: str) -> str:
    return TWINS.get(char) or COUSINS.get(char, "")
