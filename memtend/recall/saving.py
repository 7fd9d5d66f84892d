"""Writes the files of one change to a store: all of them, or none."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from memtend.care.writer import inside, write_file


def save(root: Path, files: Mapping[str, bytes]) -> None:
    """In order, so a topic goes before its index line. The caller holds the lock."""
    targets = {path: inside(root, path) for path in files}
    earlier: dict[str, bytes | None] = {}
    try:
        for path, data in files.items():
            old = targets[path].read_bytes() if targets[path].is_file() else None
            write_file(root, path, data)
            earlier[path] = old
    except BaseException:
        for path, old in reversed(earlier.items()):
            write_file(root, path, old)
        raise
