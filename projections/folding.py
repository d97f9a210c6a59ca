"""Finding titles and names by a part of them, whatever their case and accents."""

import unicodedata

from sqlalchemy import ColumnElement


def fold(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(char))


def holds(folded: ColumnElement[str], word: str) -> ColumnElement[bool]:
    return folded.contains(fold(word), autoescape=True)
