"""Keeps the receipt of each applied plan in `.memtend/runs/NUMBER/`, and takes such a run back."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from memtend.edit.plan import Plan
from memtend.edit.writer import STATE, clear_leftover, inside, locked, on_disk, read_state, write_file, write_state
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE
from memtend.gate.snapshot import of_work_tree
from memtend.notes.document import Document, is_markdown
from memtend.notes.source import Edit
from memtend.stores.settings import EVIDENCE
from memtend.stores.workspace import Workspace

_VERSION = 1
KEPT_RUNS = 200
_RUNS = "runs"
_RECEIPT = f"{_RUNS}/{{}}/receipt.json"
_OWN_FILES = (BASELINE, EVIDENCE, ".gitattributes")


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
    stage: Literal["started", "applied", "undone"]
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
        return f"{_RUNS}/{self.number}/files/{record.path}.bak"


def start_run(plan: Plan, old: Mapping[str, bytes | None], command: str, *, unasked: bool) -> Receipt:
    """Writes the backups and then the receipt. Credentials are blanked: undo takes them from a file that has them."""
    workspace, numbers, records = plan.before.workspace, dict[bytes, int](), []
    for name in (".gitignore", _RUNS):  # The folder's own .gitignore must cover the backups.
        if inside(workspace.root, f"{STATE}/{name}") != workspace.root.resolve() / STATE / name:
            raise MemtendError(f"{STATE}/{name}: it is behind a symlink, where git could track a backup; remove that")
    for path, data in sorted(plan.files.items(), key=lambda item: item[1] is None):  # Files are removed last.
        before = _content(plan.before.file(path), old[path], numbers)
        status = (workspace.root / path).stat() if before else None
        mode, modified = (status.st_mode & 0o7777, max(0, status.st_mtime_ns)) if status else (0, 0)
        after = _content(plan.after.file(path), data, numbers)
        records.append(FileRecord(path, before, after, bool(mode & 0o100), modified, mode))
    number, time = max(run_numbers(workspace), default=0) + 1, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    branch = workspace.repo.branch() if workspace.repo else ""
    receipt = Receipt(number, command, time, "started", records, list(map(str, plan.steps)), branch, unasked)
    for record in records:
        if record.before:
            backup = _filled(old[record.path] or b"", record.before.gaps, {})
            write_state(workspace, receipt.backup(record), backup, record.mode)
    _write_receipt(workspace, receipt)
    return receipt


def finish_run(workspace: Workspace, receipt: Receipt) -> None:
    """Marks the run as applied, and forgets the oldest ones."""
    _write_receipt(workspace, replace(receipt, stage="applied"))
    for number in run_numbers(workspace)[KEPT_RUNS:]:
        with suppress(MemtendError):  # 0.1.0 set no limit, so its runs stay.
            if not (oldest := read_receipt(workspace, number)) or oldest.branch is not None:
                forget_run(workspace, number)


def forget_run(workspace: Workspace, number: int) -> None:
    shutil.rmtree(workspace.root / STATE / _RUNS / str(number), ignore_errors=True)


def clear_killed_run(workspace: Workspace, command: str) -> None:
    """Undoes a killed run of this command. Half a `write` stays, since its facts are nowhere else."""
    with suppress(MemtendError, OSError):  # Its files were edited since, so it is left to the user.
        latest = read_receipt(workspace, max(run_numbers(workspace), default=0))
        if latest and latest.stage == "started":
            for record in latest.files:
                clear_leftover(workspace.root, record.path)
            is_whole = all(_holds(on_disk(workspace.root, record.path), record.after) for record in latest.files)
            if not is_whole and latest.fix == command != "write":
                undo(workspace, latest.number)


def _content(file: Document | None, data: bytes | None, numbers: dict[bytes, int]) -> Content | None:
    """Describes a file's bytes. `numbers` gives each credential of the run its number."""
    if file is None or data is None:
        return None
    source, gaps = file.source, []
    for secret in file.secrets:
        start, end = (len(source.edited([Edit(cut, len(source.text), "")])) for cut in secret[:2])
        gaps.append(Gap(start, end - start, numbers.setdefault(data[start:end], len(numbers))))
    return Content(hashlib.sha256(_filled(data, gaps, {})).hexdigest(), gaps)


def _filled(data: bytes, gaps: Sequence[Gap], credentials: Mapping[int, bytes]) -> bytes:
    """Returns the bytes with each gap filled by its credential or, if that is not given, by `*`."""
    result = bytearray(data)
    for offset, length, number in gaps:
        result[offset : offset + length] = credentials.get(number) or b"*" * len(result[offset : offset + length])
    return bytes(result)


def _holds(data: bytes | None, content: Content | None) -> bool:
    if data is None or content is None:
        return data is None and content is None
    return hashlib.sha256(_filled(data, content.gaps, {})).hexdigest() == content.sha256


def _write_receipt(workspace: Workspace, receipt: Receipt) -> None:
    text = json.dumps({"version": _VERSION, **asdict(receipt)}, indent=2)
    write_state(workspace, _RECEIPT.format(receipt.number), f"{text}\n".encode())


def run_numbers(workspace: Workspace) -> list[int]:
    """Returns the numbers of the runs, the latest first."""
    folder = inside(workspace.root, f"{STATE}/{_RUNS}")
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted((int(name) for name in names if re.fullmatch(r"[1-9][0-9]{0,17}", name)), reverse=True)


def read_receipt(workspace: Workspace, number: int) -> Receipt | None:
    """Returns None if the run was stopped before its receipt was written, and so before any edit."""
    remedy = f"restore files by hand from {STATE}/{_RUNS}/{number}/files, then remove that run's folder"
    if (record := read_state(workspace, _RECEIPT.format(number), _VERSION, remedy)) is None:
        return None
    try:
        if record["stage"] not in ("started", "applied", "undone"):
            raise ValueError
        files, steps = list(map(_file_record, record["files"])), list(map(str, record["steps"]))
        branch = None if record.get("branch") is None else str(record["branch"])
        fix, time, unasked = str(record["fix"]), str(record["time"]), bool(record.get("unasked"))
        return Receipt(number, fix, time, record["stage"], files, steps, branch, unasked)
    except (KeyError, TypeError, ValueError):
        raise MemtendError(f"{STATE}/{_RECEIPT.format(number)}: it is damaged; {remedy}") from None


def _file_record(entry: Any) -> FileRecord:
    """Reads one file's part of a receipt, and raises if it is damaged."""
    sides = entry["before"], entry["after"]
    before, after = (None if s is None else Content(s["sha256"], [Gap(*gap) for gap in s["gaps"]]) for s in sides)
    path, modified, mode = entry["path"], entry["modified_ns"], entry.get("mode", 0)
    numbers = [modified, mode, *(number for side in (before, after) if side for gap in side.gaps for number in gap)]
    if b"\0" in os.fsencode(path) or not all(isinstance(number, int) and 0 <= number < 2**63 for number in numbers):
        raise ValueError
    return FileRecord(path, before, after, bool(entry["executable"]), modified, mode & 0o777)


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
        if workspace.work_tree().is_tracked(f"{STATE}/{_RECEIPT.format(receipt.number)}"):
            raise MemtendError(f"run {receipt.number} came with the repo: git tracks its receipt, so it is not undone")
        _require_its_branch(workspace, receipt, is_named=number is not None)
        now = {record.path: on_disk(workspace.root, record.path) for record in receipt.files}
        # In reverse, so that text is back in its old place before it leaves the new one.
        pending = [record for record in reversed(receipt.files) if not _holds(now[record.path], record.before)]
        attachments = [record.path for record in pending if not record.before and not is_markdown(record.path)]
        stores = of_work_tree(workspace).stores if attachments else []
        for record in pending:
            in_store = record.path in attachments and any(record.path in store.documents for store in stores)
            require_editable(workspace, record.path, may_be_attachment=in_store)
        if edited := [record.path for record in pending if not _holds(now[record.path], record.after)]:
            raise MemtendError(
                f"{', '.join(edited)}: edited since run {receipt.number} ({receipt.fix}), so nothing was undone. "
                f"Undo any later run first, or copy what you need from {STATE}/runs/{receipt.number}/files"
            )
        for record, data in list(_backups(workspace, receipt, pending, now)):
            write_file(workspace.root, record.path, data, executable=record.executable, mode=record.mode)
            if data is not None:  # Outside git, the file's time is its only age.
                os.utime(workspace.root / record.path, ns=(record.modified_ns, record.modified_ns))
        for record in receipt.files:
            clear_leftover(workspace.root, record.path)
        _write_receipt(workspace, replace(receipt, stage="undone"))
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


def _backups(
    workspace: Workspace, receipt: Receipt, records: Sequence[FileRecord], now: Mapping[str, bytes | None]
) -> Iterator[tuple[FileRecord, bytes | None]]:
    """Yields the old bytes of each file, with the credentials that the run's files still hold put back."""
    credentials = {
        gap.number: data[gap.offset : gap.offset + gap.length]
        for record in receipt.files
        for content in (record.before, record.after)
        if content and (data := now[record.path]) and _holds(data, content)
        for gap in content.gaps
    }
    for record in records:
        path = f"{STATE}/{receipt.backup(record)}"
        backup = on_disk(workspace.root, path) if record.before else None
        gaps = [gap for gap in record.before.gaps if gap.number in receipt.surviving] if record.before else []
        if not _holds(backup, record.before) or any(len(credentials.get(g.number, b"")) != g.length for g in gaps):
            raise MemtendError(f"{path}: this backup is missing or damaged, so nothing was undone")
        yield record, backup and _filled(backup, gaps, credentials)
