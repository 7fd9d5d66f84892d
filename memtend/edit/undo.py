"""Keeps the receipt of each applied plan in `.memtend/runs/NUMBER/`, and takes such a run back."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from memtend.edit.writer import STATE, clear_leftover, inside, locked, on_disk, read_state, write_file, write_state
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE
from memtend.gate.snapshot import of_work_tree
from memtend.notes.document import is_markdown
from memtend.stores.settings import EVIDENCE
from memtend.stores.workspace import Workspace

_VERSION = 1
RUNS = "runs"
_OWN_FILES = (BASELINE, EVIDENCE, ".gitattributes")
Stage = Literal["started", "applied", "undone"]


class Gap(NamedTuple):
    """Marks bytes that hold a credential. Gaps with one `number` hold the same one."""

    offset: int
    length: int
    number: int


@dataclass(frozen=True)
class Content:
    """Identifies a file's bytes without a trace of the credentials in them."""

    sha256: str
    gaps: Sequence[Gap]

    @classmethod
    def of(cls, data: bytes, gaps: Sequence[Gap]) -> Self:
        return cls(hashlib.sha256(blanked(data, gaps)).hexdigest(), gaps)


@dataclass(frozen=True)
class FileRecord:
    path: str
    before: Content | None
    after: Content | None
    """Like `before`, it is None where there is no file."""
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
    """It is empty where there is none, and None in the receipts of 0.1.0, which did not record it."""
    unasked: bool = False
    """A hook did it, so a bare `undo` skips it."""

    @cached_property
    def surviving(self) -> set[int]:
        """Returns the credentials that the run left in some file. One that it removed is kept nowhere."""
        return {gap.number for record in self.files if record.after for gap in record.after.gaps}

    def backup(self, record: FileRecord) -> str:
        """Returns where the old bytes are, from `.memtend/`. No tool takes a file of this name for a note."""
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
    text = json.dumps({"version": _VERSION, **asdict(receipt)}, indent=2)
    write_state(workspace, receipt_path(receipt.number), f"{text}\n".encode())


def run_numbers(workspace: Workspace) -> list[int]:
    """Returns the numbers of the runs, the latest first."""
    folder = inside(workspace.root, f"{STATE}/{RUNS}")
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted((int(name) for name in names if re.fullmatch(r"[1-9][0-9]{0,17}", name)), reverse=True)


def read_receipt(workspace: Workspace, number: int) -> Receipt | None:
    """Returns None if the run was stopped before its receipt was written, and so before any edit."""
    remedy = f"restore files by hand from {STATE}/{RUNS}/{number}/files, then remove that run's folder"
    if (record := read_state(workspace, receipt_path(number), _VERSION, remedy)) is None:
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
        None if side is None else Content(side["sha256"], [Gap(*map(_checked_number, gap)) for gap in side["gaps"]])
        for side in (entry["before"], entry["after"])
    )
    if not isinstance(entry["path"], str) or b"\0" in os.fsencode(entry["path"]):
        raise ValueError
    mode = _checked_number(entry.get("mode", 0)) & 0o777
    return FileRecord(
        entry["path"], before, after, bool(entry["executable"]), _checked_number(entry["modified_ns"]), mode
    )


def _checked_number(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < 2**63:
        raise ValueError
    return value


def require_editable(workspace: Workspace, path: str, *, may_be_attachment: bool = False) -> None:
    """Raises unless the path is Markdown, a tracked file of memtend's or an attachment, inside the work tree."""
    real = inside(workspace.root, path).relative_to(os.path.realpath(workspace.root)).as_posix()
    for spelling in (path, real):
        parts = re.split(r"[/\\]", spelling.lower())
        is_plain = not {"", ".", "..", ".git", STATE} & set(parts) and not os.path.splitdrive(spelling)[0]
        if not is_plain or not (may_be_attachment or is_markdown(spelling) or spelling in _OWN_FILES):
            raise MemtendError(f"{path}: memtend edits only Markdown files of the work tree, so nothing was written")


def undo(workspace: Workspace, number: int | None = None) -> tuple[Receipt, list[FileRecord]]:
    """Takes back a run, by default the latest that a user asked for. It returns the receipt and the restored files."""
    if not run_numbers(workspace):  # Taking the lock would make a folder.
        _receipt_to_undo(workspace, number)
    with locked(workspace):
        receipt = _receipt_to_undo(workspace, number)
        if workspace.work_tree().is_tracked(f"{STATE}/{receipt_path(receipt.number)}"):
            raise MemtendError(f"run {receipt.number} came with the repo: git tracks its receipt, so it is not undone")
        _require_its_branch(workspace, receipt, is_named=number is not None)
        now = {record.path: on_disk(workspace.root, record.path) for record in receipt.files}
        # In reverse, so that text is back in its old place before it leaves the new one.
        pending = [record for record in reversed(receipt.files) if not holds(now[record.path], record.before)]
        attachments = [record.path for record in pending if not record.before and not is_markdown(record.path)]
        stores = of_work_tree(workspace).stores if attachments else []
        for record in pending:
            in_store = record.path in attachments and any(record.path in store.documents for store in stores)
            require_editable(workspace, record.path, may_be_attachment=in_store)
        if edited := [record.path for record in pending if not holds(now[record.path], record.after)]:
            raise MemtendError(
                f"{', '.join(edited)}: edited since run {receipt.number} ({receipt.fix}), so nothing was undone. "
                f"Undo any later run first, or copy what you need from {STATE}/runs/{receipt.number}/files"
            )
        credentials = _credentials_on_disk(receipt, now)
        old = [_bytes_from_backup(workspace, receipt, record, credentials) for record in pending]
        for record, data in zip(pending, old, strict=True):
            write_file(workspace.root, record.path, data, executable=record.executable, mode=record.mode)
            if data is not None:  # Outside git, the file's time is its only age.
                os.utime(workspace.root / record.path, ns=(record.modified_ns, record.modified_ns))
        for record in receipt.files:
            clear_leftover(workspace.root, record.path)
        write_receipt(workspace, replace(receipt, stage="undone"))
    return receipt, pending


def _receipt_to_undo(workspace: Workspace, number: int | None) -> Receipt:
    if number is None:
        receipts = (read_receipt(workspace, number) for number in run_numbers(workspace))
        if receipt := next((one for one in receipts if one and one.stage != "undone" and not one.unasked), None):
            return receipt
        raise MemtendError("there is no applied fix to undo; `memtend undo --list` shows what hooks did, too")
    if not (receipt := read_receipt(workspace, number)):
        raise MemtendError(f"there is no run {number}; `memtend undo --list` shows the runs")
    if receipt.stage == "undone":
        raise MemtendError(f"run {number} ({receipt.fix}) is undone already")
    return receipt


def _require_its_branch(workspace: Workspace, receipt: Receipt, *, is_named: bool) -> None:
    """Raises on another branch, which may look as if the run had happened there or had been undone."""
    repo, branch = workspace.repo, receipt.branch
    if not repo or branch in (None, repo.branch()):
        return
    run = f"run {receipt.number} ({receipt.fix}) was made on {branch or 'no branch'}, so nothing was undone"
    if repo.resolve(f"refs/heads/{branch}"):
        raise MemtendError(f"{run}; switch to that branch first")
    if not is_named:
        raise MemtendError(f"{run}; `memtend undo {receipt.number}` undoes it here")


def _credentials_on_disk(receipt: Receipt, now: Mapping[str, bytes | None]) -> dict[int, bytes]:
    return {
        gap.number: data[gap.offset : gap.offset + gap.length]
        for record in receipt.files
        for content in (record.before, record.after)
        if content and (data := now[record.path]) and holds(data, content)
        for gap in content.gaps
    }


def _bytes_from_backup(
    workspace: Workspace, receipt: Receipt, record: FileRecord, credentials: Mapping[int, bytes]
) -> bytes | None:
    if record.before is None:
        return None
    path = f"{STATE}/{receipt.backup(record)}"
    backup = on_disk(workspace.root, path)
    gaps = [gap for gap in record.before.gaps if gap.number in receipt.surviving]
    is_whole = all(len(credentials.get(gap.number, b"")) == gap.length > 0 for gap in gaps)
    if backup is None or not is_whole or not holds(backup, record.before):
        raise MemtendError(f"{path}: this backup is missing or damaged, so nothing was undone")
    data = bytearray(backup)
    for offset, length, number in gaps:
        data[offset : offset + length] = credentials[number]
    return bytes(data)
