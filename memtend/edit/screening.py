"""Screens words that are not in a store yet, such as a command's arguments, and says why they are refused."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from memtend.checks.credentials import CREDENTIAL, findings_in, screen_for
from memtend.checks.rule import Finding
from memtend.edit.plan import Refusal
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.document import Document
from memtend.stores.settings import Settings

_EXCUSE = re.compile(r"(pragma|memtend):")
_KEEP_IT_OUT = "Leave the value out, and say where it is kept instead."


def as_note(text: str, settings: Settings, path: str = "draft.md") -> Document:
    """Text read as a note would be, with credentials masked."""
    tree = EditedTree(DiskTree(Path(), {}), {path: text.replace("\0", " ").encode(errors="replace")})
    return Document(tree, path, screen_for(settings))


def masked(text: str, settings: Settings | None = None) -> str:
    return as_note(text, settings or Settings()).text


def credentials_in(texts: Mapping[str, str], settings: Settings) -> list[tuple[str, Finding]]:
    """For each labelled text that holds a credential, the label and the first finding."""
    found = (
        (label, next(findings_in(as_note(without_excuses(text), settings), settings), None))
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


def leaks(texts: Mapping[str, str], settings: Settings) -> list[Refusal]:
    """Ask first of all, and by the project's patterns in every scope, so that no later message can quote one."""
    found = credentials_in(texts, settings)
    return [Refusal(CREDENTIAL.id, f"{label} {finding.message}", _KEEP_IT_OUT) for label, finding in found]


def added_secret(before: Snapshot, files: Mapping[str, bytes | None]) -> list[Refusal]:
    """Words that are harmless alone can complete a credential, as after `password:`. Nothing excuses that."""

    def secrets(side: Snapshot) -> Counter[str]:
        notes = filter(None, map(side.file, files))
        return Counter(note.source.text[start:end] for note in notes for start, end, _ in note.secrets)

    refusal = Refusal(CREDENTIAL.id, "the note as it would be holds a new credential", _KEEP_IT_OUT)
    return [refusal] if secrets(before.edited(files)) - secrets(before) else []


def refusal_of(finding: Finding) -> Refusal:
    """Its hint offers no comment as a way out, since none counts here."""
    hint = finding.rule.action if finding.rule.check == "privacy" else finding.hint
    return Refusal(finding.rule.id, f"{finding.path} as it would be: {finding.message}", hint)
