"""Lines that are drawn on the spot, to calibrate the 8-bit network."""

import cv2
import numpy as np
import pymupdf

from consumers.reading.ink import Pixels

TEXTS = (
    "Invoice 2047/B covers the boiler",
    "TOTAL DUE: 8,395.61 (VAT 21%)",
    "Größe, señor, perché & déjà vu",
    "quickly fix #60 @ Jazz Wharf",
)
FONTS = ("helv", "tiro", "cour", "hebo", "tiit")


def drawn(text: str, font: str) -> Pixels:
    """Black on white, as the recogniser takes it."""
    with pymupdf.open() as file:
        page = file.new_page(width=pymupdf.Font(font).text_length(text, 36) + 16, height=48)
        page.insert_text((8, 36), text, fontname=font, fontsize=36)
        pixels = page.get_pixmap()
        line = np.frombuffer(pixels.samples, np.uint8).reshape(pixels.height, pixels.width, 3)
    return cv2.resize(line, (384, 48), interpolation=cv2.INTER_AREA)


def calibration_lines() -> list[Pixels]:
    """Clean, blurred, grainy, faded, tinted and reversed."""
    random = np.random.default_rng(0)
    lines = []
    for index in range(14):
        line = (
            drawn(TEXTS[index % 4], FONTS[index % 5])
            if index < 13
            else drawn("租赁合同 第三条 家賃の支払い", "china-s")
        )
        if index % 3:
            coarse = cv2.resize(line, None, fx=0.6 / (index % 3), fy=0.6 / (index % 3), interpolation=cv2.INTER_AREA)
            line = cv2.resize(coarse, (384, 48))
        if index % 7 == 3:
            line = cv2.threshold(line, 150, 255, cv2.THRESH_BINARY)[1]
        if index % 2 == 0:
            ink, paper = random.uniform(0, 110, 3), random.uniform(170, 255, 3)
            line = ink + line / 255 * (paper - ink) + random.normal(0, index, (48, 384, 1))
        lines.append((255 - line if index == 5 else line).clip(0, 255).astype(np.uint8)[None])
    return lines
