"""OpenDocument text, through lxml, as it reads with its tracked changes accepted."""

from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from consumers.reading.formats.flow import Flow
from consumers.reading.formats.numbering import spelled

Element = etree._Element
OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
GONE = {f"{TEXT}tracked-changes", f"{OFFICE}annotation", f"{OFFICE}binary-data", f"{TEXT}note-citation"}
MARKS = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}


def add_odt(flow: Flow, archive: ZipFile) -> list[bytes]:
    """Returns the pictures in the body."""
    entries = set(archive.namelist())
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    content = etree.fromstring(archive.read("content.xml"), parser)
    styles = etree.fromstring(archive.read("styles.xml") if "styles.xml" in entries else b"<none/>", parser)
    _write_numbers(content, styles)
    for part in (*styles.iter(f"{STYLE}header"), *content.iter(f"{OFFICE}body"), *styles.iter(f"{STYLE}footer")):
        _add(flow, part)
    links = (image.get("{http://www.w3.org/1999/xlink}href") for image in content.iter("{*}image"))
    return [archive.read(link) for link in links if link and link in entries]


def _add(flow: Flow, container: Element) -> None:
    for block in _find(container, *PARAGRAPHS, f"{TABLE}table"):
        if block.tag == f"{TABLE}table":
            flow.table(list(_cells(row)) for row in _find(block, f"{TABLE}table-row"))
        else:
            flow.paragraph("".join(_runs(block)), "heading" if block.tag == f"{TEXT}h" else "text")
            _add(flow, block)  # Its frames and footnotes.


def _cells(row: Element) -> Iterator[str]:
    for cell in row.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
        yield from [_within(cell)] * min(int(cell.get(f"{TABLE}number-columns-repeated", 1)), 64)


def _within(container: Element) -> str:
    return " ".join(f"{''.join(_runs(one))} {_within(one)}" for one in _find(container, *PARAGRAPHS))


def _find(container: Element, *tags: str) -> Iterator[Element]:
    for child in container:
        if child.tag in tags:
            yield child
        elif child.tag not in GONE:
            yield from _find(child, *tags)


def _runs(element: Element) -> Iterator[str]:
    yield (element.text or "").replace("\n", " ")
    for child in element:
        if child.tag in MARKS:
            yield MARKS[child.tag]
        elif str(child.tag).startswith(TEXT) and child.tag not in (*PARAGRAPHS, *GONE):
            yield from _runs(child)
        yield (child.tail or "").replace("\n", " ")


def _write_numbers(content: Element, styles: Element) -> None:
    """Puts each list item's number in front of its text."""
    schemes = {one.get(f"{STYLE}name"): one for part in (styles, content) for one in part.iter(f"{TEXT}list-style")}
    counts: dict[str | None, list[int]] = {}
    for item in content.iter(f"{TEXT}list-item"):
        lists = list(item.iterancestors(f"{TEXT}list"))
        name, depth = lists[-1].get(f"{TEXT}style-name"), len(lists)
        levels = list(schemes[name])[:depth] if name in schemes else []
        continues = lists[-1].get(f"{TEXT}continue-numbering") == "true" or lists[-1].get(f"{TEXT}continue-list")
        if depth == 1 and item.getprevious() is None and not continues:
            counts[name] = []
        first = next(iter(item), None)
        if len(levels) < depth or first is None or first.tag not in PARAGRAPHS:
            continue
        starts = [int(level.get(f"{TEXT}start-value", 1)) for level in levels]
        known = counts.get(name, [])[:depth]
        numbers = counts[name] = known + starts[len(known) :]
        numbers[-1] = int(item.get(f"{TEXT}start-value", numbers[-1] + (len(known) == depth)))
        if levels[-1].get(f"{STYLE}num-format"):
            shown = [spelled(n, level.get(f"{STYLE}num-format", "1")) for n, level in zip(numbers, levels, strict=True)]
            label = ".".join(shown[-int(levels[-1].get(f"{TEXT}display-levels", 1)) :])
            before, after = (levels[-1].get(f"{STYLE}num-{end}", "") for end in ("prefix", "suffix"))
            first.text = f"{before}{label}{after} {first.text or ''}"
