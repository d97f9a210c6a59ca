"""Bytes to text, through chardet."""

import io
import re

import chardet

from consumers.reading.formats.document import unsupported
from contracts.errors import Code, Refusal

# With every code page to choose from, one pound sign in an English file comes out as Greek.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030"),
)
DECLARED = re.compile(rb"<meta[^>]*charset=\W?(?!utf)\w", re.I)


def decode(content: bytes, name: str) -> str:
    """Line ends become \\n."""
    allowed = None if DECLARED.search(content[:2048]) else ENCODINGS
    found = chardet.detect(content, include_encodings=allowed, prefer_superset=True, max_bytes=len(content) or 1)
    encoding = found["encoding"]
    if encoding is None:
        raise unsupported(name)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except UnicodeError:
        detail = f"{name} is not in one text encoding that can be told. Save it as UTF-8 and upload that."
        raise Refusal(Code.TEXT_ENCODING_UNKNOWN, detail) from None
