"""PDF files, through PyMuPDF."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pymupdf
from PIL import Image

from consumers.reading.formats.document import Scan, Source, corrupt, locked, parsing, served_scale, unsupported
from consumers.reading.formats.pdf_layer import Layer, area, layer_of, remove_text
from contracts.pages import Box, Extracted, Judgement, Page, PageFlag
from domain.reading.lines import around, lines_of
from domain.reading.order import Piece
from domain.reading.quality import DAMAGED
from domain.reading.trust import GARBLED, Measures, judge, letter_share, word_likeness

if TYPE_CHECKING:
    from consumers.reading.ink import Pixels

DPI = 200
WHOLE: Box = (0, 0, 1, 1)
# MuPDF draws what it can and only warns, so a page that lost its content would pass for a blank one.
LOST_CONTENT = (
    "cannot load content stream",
    "premature end of jpeg",
    "jpeg error",
    "cannot find xobject",
    "cannot load image",
    "padding truncated image",
    "non-page object in page tree",
    "zlib error",
    "jpx error",
)


class Pdf:
    media_type = "application/pdf"

    def __init__(self, source: Source, name: str) -> None:
        self._name = name
        pymupdf.TOOLS.mupdf_display_errors(False)
        pymupdf.TOOLS.store_shrink(100)
        if isinstance(source, Path):
            self._file = pymupdf.open(source, filetype="pdf")
        else:
            self._file = pymupdf.open(stream=source, filetype="pdf")
        if self._file.needs_pass:
            raise locked(name)
        self.pages = len(self._file)
        if not self.pages or (self._file.is_repaired and _is_cut_short(source)):
            raise corrupt(name)
        # The page of such a file only says that another viewer is needed.
        catalog = self._file.pdf_catalog()
        if self._file.xref_get_key(catalog, "NeedsRendering")[1] == "true":
            raise unsupported(name, "an XFA form, which only Adobe's reader can show")
        if self._file.xref_get_key(catalog, "Collection")[0] != "null":
            raise unsupported(name, "a portfolio of other files")

    def check(self) -> None:
        if self._file.is_repaired:
            for page in range(1, self.pages + 1):
                self._layer(page)

    def extract(self, page: int) -> Extracted:
        layer = self._layer(page)
        judgement = self._judge(page, layer)
        layer.damaged |= _lost_content()
        if layer.damaged and judgement.verdict == "blank" and self.pages == 1:
            raise corrupt(self._name)
        return Extracted(judgement=judgement, text=None if judgement.verdict == "ocr" else _native(page, layer))

    def image(self, page: int, width: int | None = None) -> Image.Image:
        with parsing(self._name):
            sheet = self._file[page - 1]
            return _drawn(sheet, min(DPI / 72, width / sheet.rect.width) if width else DPI / 72)

    def scan(self, page: int) -> Scan:
        layer = self._layer(page)
        everything = "\n".join([*(piece.text for piece in layer.sound + layer.broken), *layer.invisible])
        reasons = set(self._judge(page, layer).reasons)
        scanned = "earlier_ocr_layer" in reasons and sum(map(len, layer.invisible)) > len(everything) / 2
        if scanned or reasons & GARBLED or len(layer.broken) > len(layer.sound):
            native = _native(page, layer)
            confirmable = reasons <= GARBLED and not self._uncovered_letters(page, layer)
            return self._scan(page, layer, (), everything)._replace(if_confirmed=native if confirmable else None)
        trusted = [piece for piece in layer.sound if not (layer.broken and piece.sideways)]
        if trusted:
            with parsing(self._name):
                self._file.bake()
                remove_text(self._file[page - 1], [_core(piece.box) for piece in trusted] if layer.broken else [WHOLE])
        return self._scan(page, layer, trusted, "\n".join([*(piece.text for piece in layer.broken), *layer.invisible]))

    def _scan(self, page: int, layer: Layer, trusted: Sequence[Piece], distrusted: str) -> Scan:
        with parsing(self._name):
            sheet = self._file[page - 1]
            # Some programs put a whole scan on a page the size of a postcard.
            image = _drawn(sheet, max(DPI / 72, min(8, (2e6 / sheet.rect.get_area()) ** 0.5)))
        layer.damaged |= _lost_content()
        return Scan(image, trusted, distrusted, flags=_flags(layer))

    def _layer(self, page: int) -> Layer:
        with parsing(self._name):
            pymupdf.TOOLS.reset_mupdf_warnings()
            layer = layer_of(self._file[page - 1])
        layer.damaged = _lost_content()
        if layer.damaged and self._file.is_repaired:
            raise corrupt(self._name)
        return layer

    def _judge(self, page: int, layer: Layer) -> Judgement:
        measures = replace(_text_measures(layer), image_share=min(1, sum(map(area, layer.images))))
        with parsing(self._name):
            if not measures.characters or measures.image_share > 0.5 or measures.invisible_characters:
                measures = replace(measures, inked=layer.painted and self._is_inked(page, layer))
            if judge(page, measures).verdict == "native":
                measures = replace(measures, uncovered_letters=self._uncovered_letters(page, layer))
        return judge(page, measures)

    def _is_inked(self, page: int, layer: Layer) -> bool:
        from consumers.reading.ink import is_blank

        return not is_blank(self._grey_without_text(page, layer, WHOLE, pixels=0.5e6))

    def _uncovered_letters(self, page: int, layer: Layer) -> int:
        """Looks at the images and shapes that could hold writing. Most pages have none, and are never drawn."""
        images = [box for box in layer.images if not _is_emblem(box)]
        shapes = [box for box in layer.shapes if not _is_emblem(box)]
        texts = [((x0 + x1) / 2, (y0 + y1) / 2) for x0, y0, x1, y1 in (piece.box for piece in layer.sound)]
        # A shape that has text on it is a cell or a banner.
        bare = [box for box in shapes[:500] if not any(box[1] < y < box[3] and box[0] < x < box[2] for x, y in texts)]
        if not images and not (bare and self._has_curves(page)):
            return 0
        from consumers.reading.ink import stretches

        region = around(images + bare + shapes[500:])
        grey = self._grey_without_text(page, layer, region, pixels=1.5e6)
        body = margins = 0
        for stretch in stretches(grey):
            middle = region[1] + (stretch.top + stretch.bottom) / 2 / len(grey) * (region[3] - region[1])
            if stretch.marks >= 5 and 0.14 < middle < 0.9:
                body += stretch.marks
            elif stretch.marks >= 5:
                margins += stretch.marks
        # A name and a motto in a letterhead are a logo. An address or a bank account is more.
        return body + (margins if margins >= 30 else 0)

    def _has_curves(self, page: int) -> bool:
        fills = (path["items"] for path in self._file[page - 1].get_cdrawings() if "f" in path["type"])
        return sum(len(items) for items in fills if len(items) > 8) >= 40

    def _grey_without_text(self, page: int, layer: Layer, region: Box, pixels: float) -> "Pixels":
        import numpy as np

        sheet = self._file[page - 1]
        width, height = sheet.rect.width, sheet.rect.height
        scale = (pixels / (width * height)) ** 0.5
        clip = pymupdf.Rect(region[0] * width, region[1] * height, region[2] * width, region[3] * height)
        clip = (clip + (-6, -6, 6, 6)) & sheet.rect  # noqa: RUF005
        drawn = sheet.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=clip, colorspace=pymupdf.csGRAY)
        grey = np.frombuffer(drawn.samples_mv, np.uint8).reshape(drawn.height, drawn.width).copy()
        for piece in layer.sound:
            x0, x1 = (max(0, round(x * width * scale) - drawn.x) for x in piece.box[::2])
            y0, y1 = (max(0, round(y * height * scale) - drawn.y) for y in piece.box[1::2])
            patch = grey[max(0, y0 - 1) : y1 + 1, max(0, x0 - 1) : x1 + 1]
            # The box of a slanted watermark covers much else.
            if patch.size and min(piece.box[2] - piece.box[0], piece.box[3] - piece.box[1]) < 0.1:
                patch[:] = np.median(patch[::2, ::4])
        return grey


def _drawn(sheet: pymupdf.Page, scale: float) -> Image.Image:
    # The size in pixels is rounded up, and must stay within the limits.
    scale = min(scale, 0.999 * served_scale(sheet.rect.width, sheet.rect.height))
    pixels = sheet.get_pixmap(matrix=pymupdf.Matrix(scale, scale))
    return Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples_mv)


def _text_measures(layer: Layer) -> Measures:
    text = " ".join(piece.text for piece in layer.sound + layer.broken)
    return Measures(
        characters=len(text),
        letter_share=letter_share(text),
        word_likeness=word_likeness(" ".join(texts) for texts in layer.texts_by_font.values()),
        unmapped_characters=layer.unmapped,
        invisible_characters=len("".join(layer.invisible).strip()),
    )


def _native(page: int, layer: Layer) -> Page:
    lines = lines_of(layer.sound)
    return Page(page=page, method="native", lines=lines, flags=_flags(layer), has_image=True, turn=layer.turn)


def _flags(layer: Layer) -> list[PageFlag]:
    return [PageFlag(reason=DAMAGED, priority="high")] if layer.damaged else []


def _lost_content() -> bool:
    """Since the last call."""
    warnings = pymupdf.TOOLS.mupdf_warnings().lower()
    return any(sign in warnings for sign in LOST_CONTENT)


def _is_emblem(box: Box) -> bool:
    """Too small to hold a word, or a logo at the head or the foot of the page."""
    width, height = box[2] - box[0], box[3] - box[1]
    return min(width, height) < 0.003 or (width < 0.42 and height < 0.13 and (box[3] < 0.2 or box[1] > 0.88))


def _core(box: Box) -> Box:
    """Redaction takes every character that it touches, and the boxes of neighbouring lines overlap."""
    inset = 0.35 * (box[3] - box[1])
    return box[0], box[1] + inset, box[2], box[3] - inset


def _is_cut_short(source: Source) -> bool:
    """A file whose objects are all there is read, even if its index is not."""
    content = source.read_bytes() if isinstance(source, Path) else source
    tail = content[content.rfind(b"endobj") :]
    return b"xref" not in tail and b"%%EOF" not in tail
