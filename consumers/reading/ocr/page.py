"""Makes a page of what an engine found: boxes on the served image, reading order, flags and the quality grade."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import median

import numpy as np

from consumers.reading.formats.document import Scan
from consumers.reading.ink import Pixels
from consumers.reading.ocr.corners import part, size_of
from consumers.reading.ocr.engine import Engine, Finding
from consumers.reading.ocr.legibility import sift
from contracts.pages import Box, Flag, Page
from domain.reading.flags import Setting, flags_of
from domain.reading.geometry import upright
from domain.reading.lines import lines_of
from domain.reading.order import Piece
from domain.reading.readings import text_of
from domain.reading.trust import is_confirmed


class Frame:
    """The turned image that the engine read, between the served image and a straightened page."""

    def __init__(self, served: tuple[int, int], turn: int, findings: Sequence[Finding]) -> None:
        self._turn = turn
        self.size = np.array(served[::-1] if turn % 180 else served)
        # In a photograph the slope of the lines changes from the top of the page to the bottom.
        spans = [(one.corners[1] - one.corners[0], one.corners.mean(axis=0)[1]) for one in findings if _is_long(one)]
        level = np.array([(dy / dx, y, dx) for (dx, dy), y in spans if dx > abs(dy)]).reshape(-1, 3)
        self._slope, self._drift = float(np.median(level[:, 0])) if len(level) else 0.0, 0.0
        level = level[abs(level[:, 0] - self._slope) < 0.08]
        self._middle = float(level[:, 1].mean()) if len(level) else 0.0
        if len(level) >= 6 and np.ptp(level[:, 1]) > 0.25 * self.size[1]:
            self._drift, self._slope = np.polyfit(level[:, 1] - self._middle, level[:, 0], 1, w=level[:, 2]).tolist()

    def served(self, corners: Pixels) -> Box:
        shares = (corners / self.size).clip(0, 1)
        x0, y0, x1, y1 = upright((*shares.min(axis=0).tolist(), *shares.max(axis=0).tolist()), -self._turn)
        return round(x0, 4), round(y0, 4), round(x1, 4), round(y1, 4)

    def corners(self, served: Box) -> Pixels:
        x0, y0, x1, y1 = upright(served, self._turn)
        corners: Pixels = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) * self.size
        return corners

    def straightened(self, corners: Pixels) -> Box:
        x, y = corners.mean(axis=0).tolist()
        length, height = size_of(corners)
        slope = self._slope + self._drift * (y - self._middle)
        stretch = (1 + self._slope**2) ** 0.5
        x, y = (x + self._slope * y) / stretch, (y - slope * (x - self.size[0] / 2)) / stretch
        # A detector's box is padded, by about a quarter of its height at each end.
        half = max(length / 2 - 0.2 * height, 0.1 * height)
        return x - half, y - 0.4 * height, x + half, y + 0.4 * height


def read_page(engine: Engine, scan: Scan, number: int) -> Page:
    image = np.asarray(scan.image)
    turn, findings = engine.read(image)
    if scan.if_confirmed and is_confirmed(scan.distrusted, " ".join(text_of(one.reading) for one in findings)):
        return scan.if_confirmed
    frame = Frame(scan.image.size, turn, findings)
    findings, page_flags = sift(findings, image, turn, frame.served)
    usual = median([size_of(finding.corners)[1] for finding in findings] or [1])
    recognised = [_piece(finding, frame, usual) for finding in findings]
    recognised = [piece for piece in recognised if not any(_repeats(piece, native) for native in scan.trusted)]
    if not recognised and scan.trusted:
        lines = lines_of(scan.trusted)
    else:
        lines = lines_of(recognised + [_placed(piece, frame) for piece in scan.trusted])
    return Page(
        page=number,
        method="ocr" if not scan.trusted else "mixed" if recognised else "native",
        flags=page_flags,
        lines=lines,
        native_text=scan.distrusted,
        has_image=True,
        turn=turn,
    )


def _is_long(finding: Finding) -> bool:
    length, height = size_of(finding.corners)
    return length > 4 * height


def _piece(finding: Finding, frame: Frame, usual_height: float) -> Piece:
    dx, dy = (finding.corners[1] - finding.corners[0]).tolist()
    height, sideways = size_of(finding.corners)[1], abs(dy) > 1.5 * abs(dx)
    flags = flags_of(finding.reading, finding.others, Setting(height, height / usual_height, sideways))
    return Piece(
        text_of(finding.reading),
        *frame.straightened(finding.corners),
        box=frame.served(finding.corners),
        confidences=[round(glyph.confidence, 3) for glyph in finding.reading],
        flags=[flag.model_copy(update={"box": frame.served(_corners_of(flag, finding))}) for flag in flags],
        sideways=sideways,
    )


def _corners_of(flag: Flag, finding: Finding) -> Pixels:
    length, height = size_of(finding.corners)
    margin = 0.45 * height / length
    start = max(0, finding.reading[flag.start].at - margin) if flag.start else 0
    end = min(1, finding.reading[flag.end - 1].at + margin) if flag.end < len(finding.reading) else 1
    return part(finding.corners, start, end)


def _placed(native: Piece, frame: Frame) -> Piece:
    left, top, right, bottom = frame.straightened(frame.corners(native.box))
    return replace(native, left=left, top=top, right=right, bottom=bottom)


def _repeats(piece: Piece, native: Piece) -> bool:
    """Some files print their text on top of a picture of it."""
    x0, y0, x1, y1 = native.box
    inside = x0 < (piece.box[0] + piece.box[2]) / 2 < x1 and y0 < (piece.box[1] + piece.box[3]) / 2 < y1
    return inside and (piece.text in native.text or SequenceMatcher(None, piece.text, native.text).ratio() > 0.9)
