"""Reads one line of writing with PP-OCR's recognition network, keeping each character's confidence and rival."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from consumers.reading.ink import Pixels
from consumers.reading.ocr.detector import size_of
from domain.reading.readings import Glyph, Reading

HEIGHT = 48
# The runtime compiles the network anew for each width, so lines are stretched to one of a few.
WIDTHS = (32, 48, 64, 80, 96, 128, 160, 192, 224, 256, 320, 384, 448, 512, 576, 672, 768, 896, 1024, 1280, 1536, 2048, 3072)  # fmt: skip


def cut(image: Pixels, corners: Pixels, squeeze: float) -> Pixels:
    """The line made level and 48 pixels high, at about `squeeze` times its natural width."""
    length, height = size_of(corners)
    wanted = HEIGHT * length / height * squeeze
    width = next((width for width in WIDTHS if width >= 0.95 * wanted), WIDTHS[-1])
    columns, rows = round(length), round(height)
    along, across = (corners[1] - corners[0]) / columns, (corners[3] - corners[0]) / rows
    source = np.column_stack([along, across, corners[0] + (along + across) / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    level = cv2.warpAffine(image, source, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    line = cv2.resize(
        level, (width, HEIGHT), interpolation=cv2.INTER_AREA if columns > 1.5 * width else cv2.INTER_LINEAR
    )
    return cv2.cvtColor(line, cv2.COLOR_GRAY2RGB) if line.ndim == 2 else line


class Decoder:
    """The network's last layer, and the decoding of its steps into characters."""

    def __init__(self, weights: Pixels, bias: Pixels, characters: Sequence[str]) -> None:
        self._weights, self._bias = weights, bias
        self._characters = ["", *characters, " "]

    def __call__(self, features: Pixels) -> Reading:
        scores = features @ self._weights + self._bias
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        best = chances.argmax(axis=1)
        reading = []
        for step in np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]])):
            confidence = float(chances[step, best[step]])
            chances[step, best[step]] = 0
            rival = self._characters[chances[step].argmax()]
            reading.append(Glyph(self._characters[best[step]], confidence, rival, (step + 0.5) / len(best)))
        while reading and reading[-1].char == " ":
            reading.pop()
        while reading and reading[0].char == " ":
            reading.pop(0)
        return reading
