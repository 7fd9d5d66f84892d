"""The lines of a note outside its code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.notes.document import Document


def prose_lines(note: Document, longest: int | None = None) -> Iterator[tuple[int, str]]:
    """Each with its number, as it is written, and with `code` for any span of code."""
    code = {n for block in note.blocks if block.kind == "code" for n in range(block.line, block.end_line + 1)}
    for number, line in enumerate(note.text.split("\n"), 1):
        if line and number not in code and len(line) <= (longest or len(line)):
            yield number, re.sub(r"(`+)[^`]*\1", "`code`", line) if "`" in line else line
