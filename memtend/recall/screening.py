"""Screens text that is not in a store yet, such as a command's arguments, with the credentials check."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from memtend.checks.credentials import findings_in, screen_for
from memtend.checks.rule import Finding
from memtend.store.document import Document
from memtend.store.settings import Settings
from memtend.store.tree import DiskTree, EditedTree


def draft(text: str, settings: Settings, path: str = "draft.md") -> Document:
    """Text read as a note would be, with credentials masked."""
    tree = EditedTree(DiskTree(Path(), {}), {path: text.replace("\0", " ").encode(errors="replace")})
    return Document(tree, path, screen_for(settings))


def masked(text: str, settings: Settings | None = None) -> str:
    return draft(text, settings or Settings()).text


def credentials_in(texts: Mapping[str, str], settings: Settings) -> list[tuple[str, Finding]]:
    """For each labelled text that holds a credential, the label and the first finding."""
    found = ((label, next(findings_in(draft(text, settings), settings), None)) for label, text in texts.items() if text)
    return [(label, finding) for label, finding in found if finding]
