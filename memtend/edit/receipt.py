"""The record of one applied plan, in `.memtend/runs/NUMBER/`. docs/queue.md has the format."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from memtend.edit.state import read_state
from memtend.edit.writer import STATE, inside, write_state
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE
from memtend.notes.document import is_markdown
from memtend.stores.workspace import Workspace

VERSION = 1
RUNS = "runs"
Stage = Literal["started", "applied", "undone"]


class Gap(NamedTuple):
    """Bytes that hold a credential. Gaps with one `number` hold the same one."""

    offset: int
    length: int
    number: int


@dataclass(frozen=True)
class Content:
    """Identifies a file's bytes without a trace of the credentials in them."""

    sha256: str
    gaps: Sequence[Gap]

    @classmethod
    def of(cls, data: bytes, gaps: Sequence[Gap]) -> Content:
        return cls(hashlib.sha256(blanked(data, gaps)).hexdigest(), gaps)


@dataclass(frozen=True)
class FileRecord:
    path: str
    before: Content | None
    after: Content | None
    """With `before`, None where there is no file."""
    executable: bool = False
    modified_ns: int = 0
    mode: int = 0


@dataclass(frozen=True)
class Receipt:
    number: int
    fix: str
    time: str
    stage: Stage
    files: Sequence[FileRecord]
    steps: Sequence[str]
    branch: str | None = None
    """Empty where there is none. None in the receipts of 0.1.0, which did not record it."""
    unasked: bool = False
    """A hook did it, so a bare `undo` passes it by."""

    @cached_property
    def surviving(self) -> set[int]:
        """The credentials that the run left in some file. One that it removed is kept nowhere."""
        return {gap.number for record in self.files if record.after for gap in record.after.gaps}

    def backup(self, record: FileRecord) -> str:
        """Where the old bytes are, from `.memtend/`. No tool takes a file of this name for a note."""
        return f"{RUNS}/{self.number}/files/{record.path}.bak"


def blanked(data: bytes, gaps: Sequence[Gap]) -> bytes:
    result = bytearray(data)
    for offset, length, _ in gaps:
        result[offset : offset + length] = b"*" * len(result[offset : offset + length])
    return bytes(result)


def holds(data: bytes | None, content: Content | None) -> bool:
    return content is None if data is None else content is not None and Content.of(data, content.gaps) == content


def receipt_path(number: int) -> str:
    return f"{RUNS}/{number}/receipt.json"


def write_receipt(workspace: Workspace, receipt: Receipt) -> None:
    text = json.dumps({"version": VERSION, **asdict(receipt)}, indent=2)
    write_state(workspace, receipt_path(receipt.number), f"{text}\n".encode())


def run_numbers(workspace: Workspace) -> list[int]:
    """The latest first."""
    folder = inside(workspace.root, f"{STATE}/{RUNS}")
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted((int(name) for name in names if re.fullmatch(r"[1-9][0-9]{0,17}", name)), reverse=True)


def read_receipt(workspace: Workspace, number: int) -> Receipt | None:
    """None if the run was stopped before its receipt, and so before any edit."""
    remedy = f"restore files by hand from {STATE}/{RUNS}/{number}/files, then remove that run's folder"
    if (record := read_state(workspace, receipt_path(number), VERSION, remedy)) is None:
        return None
    try:
        if record["stage"] not in ("started", "applied", "undone"):
            raise ValueError
        files = [_file_record(entry) for entry in record["files"]]
        steps = list(map(str, record["steps"]))
        branch = None if record.get("branch") is None else str(record["branch"])
        fix, time, unasked = str(record["fix"]), str(record["time"]), bool(record.get("unasked"))
        return Receipt(number, fix, time, record["stage"], files, steps, branch, unasked)
    except (KeyError, TypeError, ValueError):
        raise MemtendError(f"{STATE}/{receipt_path(number)}: it is damaged; {remedy}") from None


def _file_record(entry: Any) -> FileRecord:
    before, after = (
        None if side is None else Content(side["sha256"], [Gap(*map(_count, gap)) for gap in side["gaps"]])
        for side in (entry["before"], entry["after"])
    )
    if not isinstance(entry["path"], str) or b"\0" in os.fsencode(entry["path"]):
        raise ValueError
    mode = _count(entry.get("mode", 0)) & 0o777
    return FileRecord(entry["path"], before, after, bool(entry["executable"]), _count(entry["modified_ns"]), mode)


def _count(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < 2**63:
        raise ValueError
    return value


def require_editable(workspace: Workspace, path: str, *, may_be_attachment: bool = False) -> None:
    """Plans edit Markdown and the baseline, and may add other files to a store. Undo holds to the same, whatever a
    receipt says."""
    real = inside(workspace.root, path).relative_to(os.path.realpath(workspace.root)).as_posix()
    for spelling in (path, real):
        parts = re.split(r"[/\\]", spelling.lower())
        is_plain = not {"", ".", "..", ".git", STATE} & set(parts) and not os.path.splitdrive(spelling)[0]
        if not is_plain or not (may_be_attachment or is_markdown(spelling) or spelling == BASELINE):
            raise MemtendError(f"{path}: memtend edits only Markdown files of the work tree, so nothing was written")
