"""The default engine: PP-OCR's networks, run directly."""

from pathlib import Path

import numpy as np

from consumers.reading.ink import Pixels
from consumers.reading.ocr.detector import detect, size_of
from consumers.reading.ocr.engine import Finding, Sheet
from consumers.reading.ocr.networks import load
from consumers.reading.ocr.recogniser import Decoder, cut
from domain.reading.readings import confidence_of


class BuiltinEngine:
    def __init__(self, detector: Path, recogniser: Path) -> None:
        self._det, self._rec, *head = load(detector, recogniser)
        self._decode = Decoder(*head)

    def read(self, image: Pixels) -> Sheet:
        best = None
        for turn in (0, 180, 90, 270):
            turned = np.ascontiguousarray(np.rot90(image, -turn // 90))
            lines = detect(self._det, turned, min(1.5, (0.8e6 / image.shape[0] / image.shape[1]) ** 0.5))
            found = [Finding(line, self._decode(self._rec(cut(turned, line, 0.8)[None])[0])) for line in lines]
            score = sum(len(f.reading) for f in found if confidence_of(f.reading) > 0.9)
            if best is None or score > best[0]:
                best = score, Sheet(turn, found)
            if score > 20 and score > 0.5 * sum(len(f.reading) for f in found):
                break
        return best[1]
