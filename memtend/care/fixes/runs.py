"""Applies a plan: first the backup, then the receipt, then one whole file at a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from memtend.care.fixes.plan import Plan
from memtend.care.fixes.receipt import (
    RUNS,
    Content,
    FileRecord,
    Gap,
    Receipt,
    blanked,
    require_editable,
    run_numbers,
    write_receipt,
)
from memtend.care.writer import STATE, inside, write_file, write_state
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.gate.workspace import Workspace
from memtend.store.document import Document
from memtend.store.source import Edit


def apply(snapshot: Snapshot, fix: str, plan: Plan) -> Receipt:
    """The caller has held the lock since it took the snapshot."""
    workspace = snapshot.workspace
    old = {path: _as_planned(snapshot, path) for path in plan.files}
    steps = [f"{step.path}:{step.line}: {step.text}" for step in plan.steps]
    number = max(run_numbers(workspace), default=0) + 1
    time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    receipt = Receipt(number, fix, time, "started", _records(snapshot, old, plan.files), steps)
    _require_ignored(workspace)
    for record in receipt.files:
        if record.before:
            write_state(workspace, receipt.backup(record), blanked(old[record.path] or b"", record.before.gaps))
    write_receipt(workspace, receipt)
    try:
        for path, data in plan.files.items():
            # Editors and agents do not take the lock.
            if on_disk(workspace, path) != old[path]:
                raise MemtendError(f"{path}: another program changed it during the fix")
            write_file(workspace.root, path, data)
            if on_disk(workspace, path) != data:
                raise MemtendError(f"{path}: it did not read back as it was written")
    except MemtendError as error:
        raise MemtendError(f"{error}. The fix stopped there; `memtend undo` takes back what it did") from error
    receipt = replace(receipt, stage="applied")
    write_receipt(workspace, receipt)
    return receipt


def on_disk(workspace: Workspace, path: str) -> bytes | None:
    try:
        return inside(workspace.root, path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _as_planned(snapshot: Snapshot, path: str) -> bytes | None:
    """The file's bytes, which must be those that the plan was made from."""
    require_editable(snapshot.workspace, path)
    data = on_disk(snapshot.workspace, path)
    if path not in snapshot.tree.paths:
        if data is not None:
            raise MemtendError(f"{path}: it exists already, so nothing was written")
    elif data != snapshot.loader.document(snapshot.tree, path).source.edited(()):
        raise MemtendError(f"{path}: it changed while the fix was planned, so nothing was written; run it again")
    return data


def _records(snapshot: Snapshot, old: Mapping[str, bytes | None], new: Mapping[str, bytes | None]) -> list[FileRecord]:
    """A credential is blanked in the backup. Undo takes it from the file that still holds it."""
    numbers: dict[bytes, int] = {}

    def contents(side: Snapshot, files: Mapping[str, bytes | None]) -> dict[str, Content]:
        return {
            path: Content.of(data, _gaps(side.loader.document(side.tree, path), data, numbers))
            for path, data in files.items()
            if data is not None
        }

    after = contents(snapshot.edited(new), new)
    kept = len(numbers)
    before = contents(snapshot, old)
    records = []
    for path in new:
        if path not in before:
            records.append(FileRecord(path, None, after.get(path)))
            continue
        if any(gap.number >= kept for gap in before[path].gaps):
            raise MemtendError(f"{path}: its backup would have to hold a credential, so nothing was written")
        facts = (snapshot.workspace.root / path).stat()
        is_executable = bool(facts.st_mode & 0o100)
        records.append(FileRecord(path, before[path], after.get(path), is_executable, max(0, facts.st_mtime_ns)))
    return records


def _gaps(document: Document, data: bytes, numbers: dict[bytes, int]) -> list[Gap]:
    source, gaps = document.source, []
    for secret in document.secrets:
        start, end = (len(source.edited([Edit(cut, len(source.text), "")])) for cut in secret[:2])
        gaps.append(Gap(start, end - start, numbers.setdefault(data[start:end], len(numbers))))
    return gaps


def _require_ignored(workspace: Workspace) -> None:
    """The folder's own .gitignore covers the backups, unless a symlink leads them elsewhere."""
    for name in (".gitignore", RUNS):
        if inside(workspace.root, f"{STATE}/{name}") != Path(workspace.root.resolve(), STATE, name):
            raise MemtendError(f"{STATE}/{name}: it is behind a symlink, where git could track a backup; remove that")
