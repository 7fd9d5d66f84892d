"""Screens text that is not in a store yet, such as a command's arguments, with the credentials check."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from memtend.checks.credentials import findings_in, screen_for
from memtend.checks.rule import Finding
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.document import Document
from memtend.stores.settings import Settings

_EXCUSE = re.compile(r"(pragma|memtend):")


def draft(text: str, settings: Settings, path: str = "draft.md") -> Document:
    """Text read as a note would be, with credentials masked."""
    tree = EditedTree(DiskTree(Path(), {}), {path: text.replace("\0", " ").encode(errors="replace")})
    return Document(tree, path, screen_for(settings))


def masked(text: str, settings: Settings | None = None) -> str:
    return draft(text, settings or Settings()).text


def credentials_in(texts: Mapping[str, str], settings: Settings) -> list[tuple[str, Finding]]:
    """For each labelled text that holds a credential, the label and the first finding."""
    found = (
        (label, next(findings_in(draft(without_excuses(text), settings), settings), None))
        for label, text in texts.items()
        if text
    )
    return [(label, finding) for label, finding in found if finding]


def without_excuses(text: str) -> str:
    """With each pragma and ignore comment made inert. Whoever writes the text could write its excuse too."""
    return _EXCUSE.sub(r"\1 ", text)


def unexcused(before: Snapshot, files: Mapping[str, bytes | None], today: date) -> list[Finding]:
    """What these edits would bring in and the gate block, if no pragma or ignore comment counted on either side."""

    def inert(side: Snapshot) -> dict[str, bytes]:
        notes = filter(None, map(side.file, files))
        return {note.path: without_excuses(note.source.text).encode() for note in notes if _EXCUSE.search(note.text)}

    old, new = inert(before), inert(before.edited(files))
    return check_edits(before.edited(old), {**files, **new}, today).blocking if new else []
