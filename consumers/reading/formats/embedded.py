"""Pictures inside a document or a message: a pasted scan is a page to read, and a logo is not."""

from consumers.reading.formats import PICTURE
from consumers.reading.formats.document import Document, parsing
from contracts.errors import Refusal

LEAST_MARKS = 25
"""More letters than a company's name and motto have."""


def picture_to_read(content: bytes, name: str, alone: bool) -> Document | None:
    """`alone` says that the document has no text, so that its pictures are all there is to it."""
    if not PICTURE.match(content):
        return None
    import numpy as np

    from consumers.reading.formats.pictures import Pictures
    from consumers.reading.ink import stretches

    try:
        with parsing(name):
            picture = Pictures(content, name)
        grey = np.asarray(picture.image(1, 1400).convert("L"))
    except Refusal:
        return None  # Its own program shows nothing for it either.
    large = grey.size > 600_000 and min(grey.shape) > 600
    marks = sum(stretch.marks for stretch in stretches(grey) if stretch.marks >= 4)
    return picture if alone or marks >= (LEAST_MARKS // 3 if large else LEAST_MARKS) else None
