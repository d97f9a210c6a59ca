"""File operations that outlast a power cut."""

import os
from pathlib import Path


def sync(path: Path) -> None:
    """For a file, its content; for a folder, the names in it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(path: Path) -> None:
    """Unlike `mkdir(parents=True)`, makes the parents private too."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        sync(path.parent)


def touch(path: Path) -> None:
    if not path.exists():
        path.touch(mode=0o600)
        sync(path.parent)
