"""Word's automatic numbering. A lease refers to its clauses by these numbers."""

import re

from lxml import etree

from consumers.reading.formats.numbering import spelled

Element = etree._Element
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


def value(element: Element, path: str) -> str | None:
    found = element.find("/".join(W + step for step in path.split("/")))
    return None if found is None else found.get(f"{W}val")


class Lists:
    def __init__(self, numbering: list[Element], styles: dict[str | None, Element]) -> None:
        self._styles = styles
        self._lists = {one.get(f"{W}numId"): one for part in numbering for one in part.iterfind(f"{W}num")}
        self._levels = {
            scheme.get(f"{W}abstractNumId"): {int(one.get(f"{W}ilvl", 0)): one for one in scheme.iterfind(f"{W}lvl")}
            for part in numbering
            for scheme in part.iterfind(f"{W}abstractNum")
        }
        self._counts: dict[str | None, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Counts the paragraph, so call it once for each, in order."""
        key, depth = self._setting(paragraph, "numId"), int(self._setting(paragraph, "ilvl") or 0)
        if key is None or key not in self._lists:
            return ""
        scheme = value(self._lists[key], "abstractNumId")
        levels = dict(self._levels.get(scheme, {}))
        # Lists of one scheme count on from each other, unless one says where it restarts.
        counts = self._counts.setdefault(scheme, {})
        for override in self._lists[key].iterfind(f"{W}lvlOverride"):
            at = int(override.get(f"{W}ilvl", 0))
            if (own := override.find(f"{W}lvl")) is not None:
                levels[at] = own
            if at == depth and (start := value(override, "startOverride")) and (key, at) not in self._restarted:
                self._restarted.add((key, at))
                counts[at] = int(start) - 1
        if depth not in levels:
            return ""
        if value(levels[depth], "numFmt") == "bullet":
            return "•"
        starts = {at: int(value(level, "start") or 0) for at, level in levels.items()}
        counts[depth] = counts.get(depth, starts[depth] - 1) + 1
        for deeper in [at for at in counts if at > depth]:
            del counts[deeper]

        def number(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            if at not in levels:
                return ""
            style = "" if levels[depth].find(f"{W}isLgl") is not None else value(levels[at], "numFmt") or ""
            return "" if style == "none" else spelled(counts.setdefault(at, starts[at]), STYLES.get(style, "1"))

        return re.sub(r"%(\d)", number, value(levels[depth], "lvlText") or "")

    def _setting(self, paragraph: Element, name: str) -> str | None:
        """The paragraph's own, or else that of its style or of a style that this is based on."""
        found = value(paragraph, f"pPr/numPr/{name}")
        style = self._styles.get(value(paragraph, "pPr/pStyle"))
        for _ in range(10):
            if found is None and style is not None:
                found, style = value(style, f"pPr/numPr/{name}"), self._styles.get(value(style, "basedOn"))
        return found
