"""DOCX, as it reads with its tracked changes accepted.

python-docx opens the package. Its own `text` leaves out insertions, content controls and text boxes, so the XML is
walked here.
"""

import io
from collections.abc import Iterator

import docx
from docx.opc.part import Part
from docx.oxml.parser import parse_xml
from lxml import etree

from consumers.reading.formats.flow import Flow
from consumers.reading.formats.word_lists import Lists, W, value

Element = etree._Element
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
GONE = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rPr", FALLBACK}
MARKS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
PICTURE_IDS = "//*[local-name()='blip']/@*[local-name()='embed'] | //*[local-name()='imagedata']/@*[local-name()='id']"


def add_docx(flow: Flow, content: bytes) -> list[bytes]:
    """Returns the pictures in the body."""
    document = docx.Document(io.BytesIO(content))
    related = [link for link in document.part.rels.values() if not link.is_external]

    def parts(kind: str) -> list[Element]:
        found: list[Part] = [link.target_part for link in related if link.reltype.endswith(f"/{kind}")]
        return [parse_xml(blob) for blob in dict.fromkeys(part.blob for part in found)]

    styles = {style.get(f"{W}styleId"): style for part in parts("styles") for style in part.iterfind(f"{W}style")}
    writer = Writer(flow, styles, Lists(parts("numbering"), styles))
    for part in (*parts("header"), document.element.body, *parts("footnotes"), *parts("endnotes"), *parts("footer")):
        writer.add(part)
    if parts_of_other_formats := [link for link in related if link.reltype.endswith("/aFChunk")]:
        flow.paragraph(f"({len(parts_of_other_formats)} imported parts not read: save the file again in Word)")
        flow.flag("unread_attachment")
    blobs = {link.rId: link.target_part.blob for link in related if link.reltype.endswith("/image")}
    return [blobs[key] for key in document.element.xpath(PICTURE_IDS) if key in blobs]


class Writer:
    def __init__(self, flow: Flow, styles: dict[str | None, Element], lists: Lists) -> None:
        self._flow = flow
        self._styles = styles
        self._lists = lists

    def add(self, container: Element) -> None:
        for block in _find(container, "p", "tbl"):
            if block.tag == f"{W}tbl":
                rows = (row for row in _find(block, "tr") if row.find(f"{W}trPr/{W}del") is None)
                self._flow.table([text for cell in _find(row, "tc") for text in self._cell(cell)] for row in rows)
                continue
            self._flow.paragraph(self._text(block), "heading" if self._is_heading(block) else "text")
            for box in _find(block, "txbxContent"):
                self.add(box)

    def _cell(self, cell: Element) -> list[str]:
        span = min(int(value(cell, "tcPr/gridSpan") or 1), 64)
        return [self._within(cell), *[""] * (span - 1)]

    def _within(self, container: Element) -> str:
        texts = []
        for paragraph in _find(container, "p"):
            texts += [self._text(paragraph), *map(self._within, _find(paragraph, "txbxContent"))]
        return " ".join(texts)

    def _text(self, paragraph: Element) -> str:
        text = "".join(_runs(paragraph))
        deleted = not text and paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
        return "" if deleted else f"{self._lists.label(paragraph)} {text}"

    def _is_heading(self, paragraph: Element) -> bool:
        """A style's id is in the author's language. Its name is always English."""
        style = self._styles.get(value(paragraph, "pPr/pStyle"))
        name = "" if style is None else (value(style, "name") or "").lower()
        levels = [value(one, "pPr/outlineLvl") for one in (paragraph, style) if one is not None]
        return name.startswith(("heading", "title")) or any(level not in (None, "9") for level in levels)


def _find(container: Element, *names: str) -> Iterator[Element]:
    """The outermost such elements, whatever they are wrapped in."""
    for child in container:
        if str(child.tag).removeprefix(W) in names:
            yield child
        elif child.tag not in GONE:
            yield from _find(child, *names)


def _runs(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag in GONE or child.tag == f"{W}txbxContent" or _is_hidden(child):
            continue
        if str(child.tag).endswith("}t"):
            yield child.text or ""
        elif child.tag in MARKS:
            yield MARKS[child.tag]
        else:
            yield from _runs(child)


def _is_hidden(run: Element) -> bool:
    vanish = run.find(f"{W}rPr/{W}vanish")
    return vanish is not None and vanish.get(f"{W}val", "1") not in ("0", "false")
