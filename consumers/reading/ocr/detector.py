"""Finds the lines of writing on an image, with PP-OCR's detection network."""

from collections.abc import Callable

import cv2
import numpy as np

from consumers.reading.ink import Pixels, resized

# PaddleOCR's own thresholds.
INK = 0.3
LINE = 0.6
UNCLIP = 1.5


def detect(network: Callable[[Pixels], Pixels], image: Pixels, scale: float) -> list[Pixels]:
    """Each line's corners in the image's pixels, clockwise from the top left."""
    height, width = image.shape[:2]
    columns, rows = (max(32, round(side * scale / 32) * 32) for side in (width, height))
    small = resized(image, columns, rows)
    if small.ndim == 2:
        small = cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    chances = network(small[None])[0, 0]
    outlines = cv2.findContours((chances > INK).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    lines = []
    for outline in outlines[:3000]:
        centre, (long, short), angle = cv2.minAreaRect(outline)
        if min(long, short) < 2 or _mean_inside(chances, outline) < LINE:
            continue
        # The network marks a line's core. The rest lies at a distance that follows from area and perimeter.
        margin = UNCLIP * long * short / (long + short)
        corners = cv2.boxPoints((centre, (long + margin, short + margin), angle))
        lines.append(_clockwise((corners + 0.5) * np.float32([width / columns, height / rows])))
    return lines


def _mean_inside(chances: Pixels, outline: Pixels) -> float:
    x, y, width, height = cv2.boundingRect(outline)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [outline], [1], offset=(-x, -y))
    return float(cv2.mean(chances[y : y + height, x : x + width], mask)[0])


def _clockwise(corners: Pixels) -> Pixels:
    """OpenCV lists them clockwise from any corner. The top edge is the one that points most to the right."""
    edges = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -int(np.argmax(edges[:, 0] / np.hypot(*edges.T))), axis=0)


def size_of(corners: Pixels) -> tuple[float, float]:
    """Along the writing, and across it."""
    (x0, y0), (x1, y1), _, (x3, y3) = corners.tolist()
    return max(1.0, abs(complex(x1 - x0, y1 - y0))), max(1.0, abs(complex(x3 - x0, y3 - y0)))
