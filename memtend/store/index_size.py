"""Measures an index as its loader does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.store.header import read_header
from memtend.store.model import Store

_COMMENT_OR_FENCE = r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {0,3}<!--.*?(?:-->[ \t]*\n?|\Z)"


def running_size(store: Store, text: str) -> Iterator[tuple[int, int, int]]:
    """For each loaded line that has words: its number in the file, and the lines and the size up to its end.

    `text` keeps its own line ends, since a carriage return counts.
    """
    is_trimmed, lines, size = store.layout.index_unit == "characters", 0, 0
    for number, line in _without_comments(text) if is_trimmed else enumerate(text.split("\n"), 1):
        if is_trimmed and not lines and not (line := line.lstrip()):
            continue
        lines += 1
        if line.strip():
            yield number, lines, size + _size(line.rstrip() if is_trimmed else line, is_trimmed)
        size += _size(line, is_trimmed) + 1


def _size(line: str, in_characters: bool) -> int:
    return len(line.encode("utf-16-le", "replace")) // 2 if in_characters else len(line.encode(errors="replace"))


def _without_comments(text: str) -> Iterator[tuple[int, str]]:
    """Frontmatter goes too. A comment within a line, or in code, is loaded."""
    plain = text.replace("\r\n", "\n")
    dropped = set(range(1, plain.count("\n", 0, read_header(plain).body_start) + 1))
    line, counted = 1, 0
    for found in re.finditer(_COMMENT_OR_FENCE, plain) if "<!--" in plain else ():
        line, counted = line + plain.count("\n", counted, found.start()), found.start()
        if not found[1] and "-->" in found[0]:
            dropped.update(range(line, line + found[0].count("\n") + (found.end() == len(plain))))
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if number not in dropped)


def size_of(store: Store, text: str) -> tuple[int, int]:
    """Its lines, and its size in the layout's unit."""
    *_, last = (0, 0, 0), *running_size(store, text)
    return last[1:]


def first_lost_line(store: Store, text: str) -> tuple[int, str] | None:
    """The first line with words on it that the loader would not read, and the limit that it is past."""
    max_lines, max_size = store.layout.index_lines, store.index_bytes
    for number, lines, size in running_size(store, text) if max_lines or max_size else ():
        if max_lines and lines > max_lines:
            return number, f"{max_lines} lines"
        if max_size and size > max_size:
            shared = f" (what {store.loaded_with.path} leaves of the budget)" if store.loaded_with else ""
            return number, f"{max_size:,} {store.layout.index_unit}{shared}"
    return None
