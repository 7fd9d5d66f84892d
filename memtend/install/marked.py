"""The lines that memtend keeps between two marks in a file that is the user's."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from memtend.edit.writer import write_file

_START = "# >>> memtend, version 1: `memtend init` rewrites these lines"
_END = "# <<< memtend"
_MARKED = re.compile(r"^# >>> memtend\b[^\n]*\n(.*?)^# <<< memtend[^\n]*\n?", re.DOTALL | re.MULTILINE)


def text_of(file: Path) -> str:
    """Any bytes survive the way back. A file that is missing reads as empty."""
    return os.fsdecode(file.read_bytes()) if file.is_file() else ""


def marked_lines(file: Path) -> list[str]:
    found = _MARKED.search(text_of(file))
    return found[1].splitlines() if found else []


def with_marked(text: str, lines: Sequence[str]) -> str:
    """No lines take the marks away too."""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join([_START, *lines, _END, ""]) if lines else ""
    if found := _MARKED.search(text):
        return text[: found.start()] + block + text[found.end() :]
    return text + (newline if block and text and not text.endswith("\n") else "") + block


def write_marked(root: Path, path: str, lines: Sequence[str]) -> bool:
    old = text_of(root / path)
    new = with_marked(old, lines)
    return new != old and write_file(root, path, os.fsencode(new))


def literal(path: str) -> str:
    """A path as a git pattern that matches nothing else."""
    return re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)
