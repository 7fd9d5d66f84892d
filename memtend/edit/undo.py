"""Takes back an applied plan, all of it or nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace

from memtend.edit.receipt import (
    FileRecord,
    Receipt,
    holds,
    read_receipt,
    receipt_path,
    require_editable,
    run_numbers,
    write_receipt,
)
from memtend.edit.writer import STATE, clear_leftover, locked, on_disk, write_file
from memtend.errors import MemtendError
from memtend.gate.snapshot import of_work_tree
from memtend.notes.document import is_markdown
from memtend.stores.workspace import Workspace


def undo(workspace: Workspace, number: int | None = None) -> tuple[Receipt, list[FileRecord]]:
    """The run, by default the latest that was asked for and still stands, and the files that were put back."""
    if not run_numbers(workspace):  # Taking the lock would make a folder.
        _chosen(workspace, number)
    with locked(workspace):
        receipt = _chosen(workspace, number)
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
        credentials = _credentials(receipt, now)
        old = [_old_bytes(workspace, receipt, record, credentials) for record in pending]
        for record, data in zip(pending, old, strict=True):
            write_file(workspace.root, record.path, data, executable=record.executable, mode=record.mode)
            if data is not None:  # Outside git, the file's time is its only age.
                os.utime(workspace.root / record.path, ns=(record.modified_ns, record.modified_ns))
        for record in receipt.files:
            clear_leftover(workspace.root, record.path)
        write_receipt(workspace, replace(receipt, stage="undone"))
    return receipt, pending


def _chosen(workspace: Workspace, number: int | None) -> Receipt:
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
    """Another branch may look as if the run had happened there, or had been undone."""
    repo, branch = workspace.repo, receipt.branch
    if not repo or branch in (None, repo.branch()):
        return
    run = f"run {receipt.number} ({receipt.fix}) was made on {branch or 'no branch'}, so nothing was undone"
    if repo.resolve(f"refs/heads/{branch}"):
        raise MemtendError(f"{run}; switch to that branch first")
    if not is_named:
        raise MemtendError(f"{run}; `memtend undo {receipt.number}` undoes it here")


def _credentials(receipt: Receipt, now: Mapping[str, bytes | None]) -> dict[int, bytes]:
    return {
        gap.number: data[gap.offset : gap.offset + gap.length]
        for record in receipt.files
        for content in (record.before, record.after)
        if content and (data := now[record.path]) and holds(data, content)
        for gap in content.gaps
    }


def _old_bytes(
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
