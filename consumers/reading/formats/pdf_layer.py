"""A PDF page's text layer and what else is painted on the page, from PyMuPDF."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import pymupdf

from contracts.pages import Box
from domain.reading.geometry import Turn, upright
from domain.reading.order import Piece
from domain.reading.trust import UNMAPPED

# Left out: ligatures are expanded, images are not decoded, and an unmapped glyph is U+FFFD instead of its number.
FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
TURNS: dict[tuple[int, int], Turn] = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
BOLD = pymupdf.TEXT_FONT_BOLD
# These fonts' pictures extract as letters and digits, so that a form's tick would read as 3 or 4.
DINGBATS = dict(zip("345678o", "✓✓✗✗✗✗☐", strict=True))
WINGDINGS = dict(zip("üûþýxo¨", "✓✗☑☒☒☐☐", strict=True))
WINGDINGS |= {chr(0xF000 + ord(char)): symbol for char, symbol in WINGDINGS.items()}
SYMBOL_FONTS = {"ZapfDingbats": DINGBATS, "Wingdings": WINGDINGS, "Wingdings-Regular": WINGDINGS}


@dataclass
class Layer:
    """Boxes are on the served image, which shows the crop box with the page's rotation applied."""

    sound: list[Piece] = field(default_factory=list)
    broken: list[Piece] = field(default_factory=list)
    """Lines with characters that their font does not name."""
    invisible: list[str] = field(default_factory=list)
    texts_by_font: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unmapped: int = 0
    turn: Turn = 0
    images: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    """Filled paths. Text that was turned into outlines is among them."""
    painted: bool = False
    damaged: bool = False


class Placing:
    """Maps PyMuPDF's coordinates, which ignore the page's rotation, to the served image."""

    def __init__(self, page: pymupdf.Page) -> None:
        self.rotation = page.rotation
        self.width, self.height = page.rect.width, page.rect.height
        self._unturned = (self.height, self.width) if self.rotation % 180 else (self.width, self.height)

    def box(self, bounds: Box) -> Box:
        width, height = self._unturned
        x0, y0, x1, y1 = bounds
        box = (
            round(x0 / width, 5) if 0 < x0 < width else float(x0 > 0),
            round(y0 / height, 5) if 0 < y0 < height else float(y0 > 0),
            round(x1 / width, 5) if 0 < x1 < width else float(x1 > 0),
            round(y1 / height, 5) if 0 < y1 < height else float(y1 > 0),
        )
        return upright(box, self.rotation)


def layer_of(page: pymupdf.Page) -> Layer:
    layer, placing = Layer(), Placing(page)
    painted_over = _read_paint(page, placing, layer)
    lines = [line for block in page.get_text("dict", flags=FLAGS)["blocks"] for line in block.get("lines", ())]
    directions: Counter[Turn | None] = Counter()
    sizes: Counter[int] = Counter()
    for line in lines:
        line["turn"] = _turn(line["dir"], placing.rotation)
        for span in line["spans"]:
            directions[line["turn"]] += len(span["text"])
            sizes[round(span["size"])] += len(span["text"])
    if not lines:
        return layer
    layer.turn = directions.most_common(1)[0][0] or 0
    body_size = sizes.most_common(1)[0][0]
    width, height = (placing.height, placing.width) if layer.turn % 180 else (placing.width, placing.height)
    seen = set()
    for line in lines:
        box = placing.box(line["bbox"])
        covered = any(_holds(cover, box) for cover in painted_over)
        text, unmapped = _visible_text(line["spans"], covered, layer)
        x0, y0, x1, y1 = upright(box, layer.turn)
        # Bold is sometimes made by printing a line twice.
        place = text, round(x0 * width / 3), round(y0 * height / 3)
        if not text or place in seen:
            continue
        seen.add(place)
        piece = Piece(text, x0 * width, y0 * height, x1 * width, y1 * height, box)
        piece.sideways = line["turn"] != layer.turn
        piece.heading = _is_heading(text, line["spans"], body_size)
        (layer.broken if unmapped else layer.sound).append(piece)
        layer.unmapped += unmapped
    return layer


def _read_paint(page: pymupdf.Page, placing: Placing, layer: Layer) -> list[Box]:
    """Notes images and shapes. Returns the images that hide text, as a scan hides an OCR layer beneath it."""
    texts: list[Box] = []
    covers = []
    for kind, bounds in page.get_bboxlog():
        layer.painted = True
        if kind == "fill-text":
            texts.append(bounds)
        elif kind == "fill-path":
            if bounds[3] - bounds[1] > 2 and bounds[2] - bounds[0] > 0.5:
                layer.shapes.append(placing.box(bounds))
        elif kind in ("fill-image", "fill-imgmask"):
            box = placing.box(bounds)
            layer.images.append(box)
            if kind == "fill-image" and area(box) > 0.5 and any(_holds(bounds, text) for text in texts):
                covers.append(box)
    return covers if covers and not _text_shows(page) else []


def _text_shows(page: pymupdf.Page) -> bool:
    """An image over text may be a see-through watermark. Only taking the text away tells."""
    with pymupdf.open() as copy:
        copy.insert_pdf(page.parent, from_page=page.number, to_page=page.number, annots=False, widgets=False)
        scale = 500 / max(page.rect.width, page.rect.height)
        before = copy[0].get_pixmap(matrix=pymupdf.Matrix(scale, scale)).samples
        remove_text(copy[0], [(0.05, 0.08, 0.95, 0.92)])
        return bool(copy[0].get_pixmap(matrix=pymupdf.Matrix(scale, scale)).samples != before)


def remove_text(page: pymupdf.Page, boxes: list[Box]) -> None:
    """From the page in memory. Images and drawings stay."""
    width, height = page.rect.width, page.rect.height
    for x0, y0, x1, y1 in boxes:
        page.add_redact_annot(pymupdf.Rect(x0 * width, y0 * height, x1 * width, y1 * height) * page.derotation_matrix)
    page.apply_redactions(images=0, graphics=0)


def _visible_text(spans: list[dict[str, Any]], covered: bool, layer: Layer) -> tuple[str, int]:
    parts = []
    unmapped = 0
    for span in spans:
        text = span["text"]
        if covered or not span["alpha"]:
            layer.invisible.append(text)
            continue
        if symbols := SYMBOL_FONTS.get(span["font"]):
            text = "".join(symbols.get(char, "•" if "!" <= char <= "ÿ" else char) for char in text)
        if not text.isprintable() or "\ufffd" in text:
            if len(text.strip()) == 1:
                text = UNMAPPED.sub(" ", text)  # An icon or a bullet, in a font of its own.
            unmapped += sum(map(len, UNMAPPED.findall(text)))
            text = UNMAPPED.sub("\ufffd", text).replace("\xad", "-")
        layer.texts_by_font[span["font"]].append(text)
        parts.append(text)
    return " ".join("".join(parts).split()), unmapped


def _is_heading(text: str, spans: list[dict[str, Any]], body_size: int) -> bool:
    if len(text) > 100 or not (spans[0]["size"] > 1.15 * body_size or spans[0]["flags"] & BOLD):
        return False
    stands_out = all(span["size"] > 1.15 * body_size or span["flags"] & BOLD for span in spans if span["text"].strip())
    return stands_out and sum(map(str.isalpha, text)) > 0.3 * len(text)


def _turn(direction: tuple[float, float], rotation: int) -> Turn | None:
    """The turn of the served image that stands this line upright. None for slanted writing."""
    x, y = direction
    if min(abs(x), abs(y)) > 0.2:
        return None
    turns = list(TURNS.values())
    return turns[(TURNS.get((round(x), round(y)), 0) - rotation) // 90 % 4]


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
