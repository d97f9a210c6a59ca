"""Cuts a line of writing out of an image, as the recognition network takes it."""

import cv2
import numpy as np

from consumers.reading.ink import Pixels
from consumers.reading.ocr.corners import size_of

HEIGHT = 48
# The runtime compiles the network anew for each width, so lines are stretched to one of a few.
WIDTHS = (
    *(32, 48, 64, 80, 96, 128, 160, 192, 224, 256, 320, 384, 448, 512),
    *(576, 672, 768, 896, 1024, 1280, 1536, 2048, 3072, 4096),
)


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
    return cv2.cvtColor(line, cv2.COLOR_GRAY2BGR if line.ndim == 2 else cv2.COLOR_RGB2BGR)
