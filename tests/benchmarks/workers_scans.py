"""Scans for the benchmarks of workers and lanes."""

import random

import pymupdf

from tests.support.files import word

WORDS = ["the", "tenant", "shall", "pay", "rent", "to", "landlord", "for", "premises", "within", "days", "of", "notice"]


def drawn_scan(pages, lines=35):
    """A4 pages of print at 200 dpi, all alike in how much they hold. No two calls give the same bytes."""
    chance = random.Random(pages)
    with pymupdf.open() as source, pymupdf.open() as pdf:
        for _ in range(pages):
            text = "\n".join(f"{' '.join(chance.choices(WORDS, k=12))} {chance.randrange(10**5)}" for _ in range(lines))
            (page := source.new_page()).insert_text((60, 70), text, fontsize=11, lineheight=1.8)
            pdf.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=200, colorspace="gray"))
        pdf.set_metadata({"keywords": word()})
        return pdf.tobytes(deflate=True)
