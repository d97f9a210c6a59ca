"""Following a scanner's folder."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path

from ops.intake import MANY, Intake, Taken, files_in

Look = tuple[int, int, int]
"""A file's inode, size and time of change."""


def _look(path: Path) -> Look | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@dataclass
class Watcher:
    """It polls, because a scanner's share sends no change notices."""

    folder: Path
    intake: Intake
    settle_seconds: float
    delete: bool
    memory: Path
    """A folder with an empty file for each file that was taken in."""
    clock: Callable[[], float] = time.monotonic
    _growing: dict[Path, tuple[Look, float]] = field(default_factory=dict)
    _refused: dict[Path, Look] = field(default_factory=dict)

    def _mark(self, path: Path, look: Look) -> Path:
        """So that a file which stays in the folder is not taken in again once its document is erased or moved."""
        return self.memory / sha256(f"{path.resolve()!a} {look[1:]}".encode()).hexdigest()

    def settled(self) -> list[tuple[Path, Look]]:
        now, before = self.clock(), self._growing
        self._growing = {}
        for path in files_in(self.folder):
            if (look := _look(path)) and self._refused.get(path) != look and not self._mark(path, look).exists():
                self._growing[path] = before[path] if path in before and before[path][0] == look else (look, now)
        return [(path, look) for path, (look, since) in self._growing.items() if now - since >= self.settle_seconds]

    def take_in(self) -> Iterator[Taken]:
        """One pass. A file that is refused stays where it is, and is tried again when it changes."""
        ready = self.settled()
        for path, look in ready:
            if _look(path) != look:
                continue
            taken = self.intake.send([path], self.folder, "import" if len(ready) > MANY else "interactive")
            if taken.error:
                self._refused[path] = look
            elif not (self.delete and self._delete_if_stored(path, look, taken)):
                self.memory.mkdir(0o700, parents=True, exist_ok=True)
                self._mark(path, look).touch()
            yield taken

    def _delete_if_stored(self, path: Path, look: Look, taken: Taken) -> bool:
        """Only if the server holds exactly the bytes that are in the file now."""
        stored = self.intake.client.get((taken.receipt or {})["statusUrl"])["files"]
        try:
            with path.open("rb") as file:
                digest = file_digest(file, "sha256").hexdigest()
            if same := digest in [it["sha256"] for it in stored] and _look(path) == look:
                path.unlink()
        except OSError:
            return False
        return same
