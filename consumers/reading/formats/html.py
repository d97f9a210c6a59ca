"""HTML, through lxml. Nothing that a page links to is fetched."""

import re
from collections.abc import Iterator

from lxml import etree

from consumers.reading.formats.flow import Flow

Element = etree._Element
HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "details", "div", "dl", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "legend", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
LINES = {"br", "li", "dt", "dd", "option"}
UNSHOWN = {"script", "style", "template", "noscript", "iframe", "datalist"}
HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def add_html(flow: Flow, text: str) -> None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop what mail gateways append after the end of the page.
    root = etree.fromstring(re.sub(r"</(?:body|html)\s*>", "", text, flags=re.I).encode() or b" ", parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise ValueError("The parser gave up before the end")
    if root is None:
        return
    for element, content in _blocks(root, tables=True):
        if element.tag == "table" and not content:
            flow.paragraph(" ".join(map(_text, element.iterfind("caption"))))
            flow.table(_cells(row) for row in element.iter("tr") if not _is_unshown(row))
        else:
            flow.paragraph(content, "heading" if element.tag in HEADINGS else "text")


def _blocks(root: Element, tables: bool) -> Iterator[tuple[Element, str]]:
    """Each run of text with the block that it stands in, and with `tables` each table of data with no text."""
    blocks = [root]
    parts: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    skipped = None
    for event, element in walk:
        if element.tag in BLOCKS or element is root:
            if text := "".join(parts).strip():
                yield blocks[-1], text
            parts = []
            blocks = [*blocks, element] if event == "start" else blocks[:-1]
        if event == "end":
            parts.append(_spaced(element.tail, blocks[-1]))
            continue
        if _is_unshown(element):
            skipped = element
        elif tables and element.tag == "table" and _holds_data(element):
            skipped = element
            yield element, ""
        if skipped is element:
            walk.skip_subtree()
        else:
            parts += [_opening(element), _spaced(element.text, blocks[-1])]


def _opening(element: Element) -> str:
    if element.tag == "input" and element.get("type", "text") in ("text", "number", "date", "email", "tel"):
        return f" {element.get('value', '')} "
    # Raised cents or a footnote's number must not run into the figure before them.
    return "\n" if element.tag in LINES else " " if element.tag == "sup" and (element.text or "").isdigit() else ""


def _spaced(text: str | None, block: Element) -> str:
    return (text or "") if block.tag == "pre" else re.sub(r"\s+", " ", text or "")


def _is_unshown(element: Element) -> bool:
    return element.tag in UNSHOWN or "hidden" in element.attrib or bool(HIDDEN.search(element.get("style", "")))


def _holds_data(table: Element) -> bool:
    """As against the tables that lay out most e-mail."""
    inner = next(table.iterdescendants("table", "h1", "h2", "h3"), None)
    return inner is None and any(len(row) > 1 for row in table.iter("tr"))


def _cells(row: Element) -> list[str]:
    cells = []
    for cell in row.iter("td", "th"):
        span = cell.get("colspan", "")
        cells += [_text(cell), *[""] * (min(int(span), 50) - 1 if span.isdecimal() else 0)]
    return cells


def _text(element: Element) -> str:
    return " ".join(text for _, text in _blocks(element, tables=False))
