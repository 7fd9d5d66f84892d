"""Queue entries that someone has looked at and set aside, each until its topic changes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from memtend.edit.state import read_state
from memtend.edit.writer import STATE, write_state
from memtend.errors import MemtendError
from memtend.notes.document import Document
from memtend.stores.workspace import Workspace

DISMISSALS = "dismissals.json"
VERSION = 1
_REMEDY = "fix it, or remove it to bring every dismissed entry back"


@dataclass(frozen=True)
class Dismissal:
    reason: str
    day: str
    content: str
    """A digest of the topic as it was."""


def content_digest(document: Document | None) -> str:
    """Of the masked text with plain line ends: it tells nothing of a secret, and survives a new checkout."""
    return hashlib.sha256((document.text if document else "").encode()).hexdigest()[:16]


def is_dismissed(dismissals: Mapping[str, Dismissal], key: str, document: Document | None) -> bool:
    return key in dismissals and dismissals[key].content == content_digest(document)


def read_dismissals(workspace: Workspace) -> dict[str, Dismissal]:
    record = read_state(workspace, DISMISSALS, VERSION, _REMEDY) or {"dismissals": {}}
    try:
        stored = record["dismissals"].items()
        return {key: Dismissal(str(entry["reason"]), entry["day"], entry["content"]) for key, entry in stored}
    except (AttributeError, KeyError, TypeError):
        raise MemtendError(f"{STATE}/{DISMISSALS}: an entry is damaged; {_REMEDY}") from None


def write_dismissals(workspace: Workspace, dismissals: Mapping[str, Dismissal]) -> None:
    record = {"version": VERSION, "dismissals": {key: asdict(dismissals[key]) for key in sorted(dismissals)}}
    write_state(workspace, DISMISSALS, (json.dumps(record, indent=2) + "\n").encode())
