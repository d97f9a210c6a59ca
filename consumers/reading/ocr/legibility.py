"""Parts an engine's findings into text, writing that was not made out, and the patterns of a picture."""

from collections.abc import Callable

import cv2
import numpy as np

from consumers.reading.ink import Pixels, grey
from consumers.reading.ocr.corners import padded, size_of
from consumers.reading.ocr.crops import cut
from consumers.reading.ocr.engine import Finding, rotated
from contracts.pages import Box, PageFlag
from domain.reading.geometry import Turn
from domain.reading.quality import LEGIBLE, UNREAD, WORTH_SHOWING, grade
from domain.reading.readings import confidence_of

MOST_FLAGS = 20
NOTICEABLE = 30
"""Letters' worth of illegible marks from which an image with no legible word counts as writing."""


def sift(
    findings: list[Finding], image: Pixels, turn: Turn, served: Callable[[Pixels], Box]
) -> tuple[list[Finding], list[PageFlag]]:
    """The findings to make lines of, and the page's own flags."""
    legible = [one for one in findings if _is_legible(one)]
    poor = [one for one in findings if not _is_legible(one)]
    turned = rotated(image, turn) if poor else image
    poor = [one for one in poor if (one.detected and one.reading) or _looks_written(turned, one.corners)]
    if not any(_is_word(one) for one in legible):
        # With no word to vouch for them, only marks on paper count.
        poor = [one for one in poor if _looks_written(turned, one.corners)]
        if sum(map(_letters, poor)) < NOTICEABLE:
            return [one for one in legible if len(one.reading) > 1 and confidence_of(one.reading) > 0.95], []
    shown = {id(one) for one in poor if _is_worth_showing(one)} | set(map(id, legible))
    unread = sorted((one for one in poor if id(one) not in shown and _letters(one) >= 4), key=_letters, reverse=True)
    reason = grade(sum(map(_letters, legible)), sum(map(_letters, poor)))
    flags = [PageFlag(reason=reason, priority="high")] if reason else []
    flags += [PageFlag(reason=UNREAD, priority="medium", box=served(one.corners)) for one in unread[:MOST_FLAGS]]
    return [one for one in findings if id(one) in shown], flags


def _letters(finding: Finding) -> float:
    """How many would fit."""
    length, height = size_of(finding.corners)
    return 2.5 * length / height


def _is_legible(finding: Finding) -> bool:
    # Of a long smudge the recogniser may make one confident character.
    return confidence_of(finding.reading) >= LEGIBLE and len(finding.reading) >= 0.12 * _letters(finding)


def _is_worth_showing(finding: Finding) -> bool:
    return confidence_of(finding.reading) >= WORTH_SHOWING and len(finding.reading) >= 0.12 * _letters(finding)


def _is_word(finding: Finding) -> bool:
    return (
        len({glyph.char for glyph in finding.reading if glyph.char.isalnum()}) >= 2
        and confidence_of(finding.reading) > 0.9
    )


def _looks_written(image: Pixels, corners: Pixels) -> bool:
    """Uneven marks on a plain, light ground, as against a rule, a bar code, an edge or a row of bricks."""
    line = cut(image, padded(corners, 0.2, 0.1), 1)
    shades = cv2.GaussianBlur(grey(line), (0, 0), 2).astype(np.float32)
    paper, ink = np.percentile(shades, (85, 3))
    if paper < 110 or paper - ink < 5 or np.ptp(np.median(line.reshape(-1, 3)[::7], axis=0)) > 70:
        return False
    depth = (paper - shades) / (paper - ink)
    middle, rim = depth[17:31].mean(axis=0), np.minimum(depth[:4].mean(axis=0), depth[-4:].mean(axis=0))
    inner = middle[len(middle) // 8 : -len(middle) // 8]
    return bool(middle.mean() - rim.mean() > 0.25 and inner.std() > 0.06)
