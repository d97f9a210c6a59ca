"""Health and upkeep."""

from contracts.errors import Problem
from contracts.shape import Shape


class Part(Shape):
    ok: bool
    problem: Problem | None = None
    figures: dict[str, float] = {}


class Health(Shape):
    ok: bool
    parts: dict[str, Part] = {}


class SweepReport(Shape):
    reviews_expired: int = 0
    versions_trimmed: int = 0
    versions_purged: int = 0
    orphans_removed: int = 0
    index_compacted: bool = False


class Finding(Shape):
    """Something that `deedbook verify` found wrong."""

    code: str
    subject: str
    remedy: str
