"""The files and folders that a note draws as a directory tree."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.code.citations import Citation
from memtend.notes.document import Document, per_note

_BRANCH = re.compile(r"[├└┣┗+|`\\][─━-]{1,3} ")
_ENTRY = re.compile(r"(?P<indent>[\s│├└─┃┣┗━|+`\\-]*?)(?P<name>[\w.@\[(][\w./@\[\]()+-]*)(?:\s*$|\s+[^\w\s]|\s{2})")


@per_note
def drawn_paths(note: Document) -> list[Citation]:
    return list(_drawn_paths(note))


def _drawn_paths(note: Document) -> Iterator[Citation]:
    """Each with the folders that it is drawn in. The folder at the top may be the repo's own name, and is left out."""
    if "/\n" not in note.text and "/ " not in note.text and not _BRANCH.search(note.text):
        return
    for block in note.blocks:
        if block.kind != "code" and not _BRANCH.search(block.text):
            continue
        above: list[tuple[int, str]] = []
        for number in range(block.line, block.end_line + 1):
            start, end = note.source.span(number)
            if not (entry := _ENTRY.match(note.text[start : min(end, start + 300)])):
                continue
            depth, name = len(entry["indent"]), entry["name"]
            above = [folder for folder in above if folder[0] < depth]
            is_drawn = _BRANCH.search(entry["indent"]) or (above and above[-1][1].endswith("/"))
            if is_drawn:
                folders = "".join(folder.rstrip("/") + "/" for _, folder in above if folder.strip("./"))
                yield Citation(name, start + depth, folders)
            above.append((depth, name))
