"""Takes back an applied fix, all of it or nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace

from memtend.care.fixes.receipt import (
    FileRecord,
    Receipt,
    holds,
    read_receipt,
    receipt_path,
    require_editable,
    run_numbers,
    write_receipt,
)
from memtend.care.fixes.runs import on_disk
from memtend.care.writer import STATE, clear_leftover, locked, write_file
from memtend.errors import MemtendError
from memtend.gate.workspace import Workspace


def undo(workspace: Workspace, number: int | None = None) -> tuple[Receipt, list[FileRecord]]:
    """The run, by default the latest that still stands, and the files that were put back."""
    with locked(workspace):
        receipt = _chosen(workspace, number)
        if workspace.work_tree().is_tracked(f"{STATE}/{receipt_path(receipt.number)}"):
            raise MemtendError(f"run {receipt.number} came with the repo: git tracks its receipt, so it is not undone")
        for record in receipt.files:
            require_editable(workspace, record.path)
        now = {record.path: on_disk(workspace, record.path) for record in receipt.files}
        # In reverse, so that text is back in its old place before it leaves the new one.
        pending = [record for record in reversed(receipt.files) if not holds(now[record.path], record.before)]
        if edited := [record.path for record in pending if not holds(now[record.path], record.after)]:
            raise MemtendError(
                f"{', '.join(edited)}: edited since run {receipt.number} ({receipt.fix}), so nothing was undone. "
                f"Undo any later run first, or copy what you need from {STATE}/runs/{receipt.number}/files"
            )
        credentials = _credentials(receipt, now)
        old = [_old_bytes(workspace, receipt, record, credentials) for record in pending]
        for record, data in zip(pending, old, strict=True):
            write_file(workspace.root, record.path, data, executable=record.executable)
            if data is not None:  # Outside git, the file's time is its only age.
                os.utime(workspace.root / record.path, ns=(record.modified_ns, record.modified_ns))
        for record in receipt.files:
            clear_leftover(workspace.root, record.path)
        write_receipt(workspace, replace(receipt, stage="undone"))
    return receipt, pending


def _chosen(workspace: Workspace, number: int | None) -> Receipt:
    if number is None:
        receipts = (read_receipt(workspace, number) for number in run_numbers(workspace))
        if receipt := next((receipt for receipt in receipts if receipt and receipt.stage != "undone"), None):
            return receipt
        raise MemtendError("there is no applied fix to undo")
    if not (receipt := read_receipt(workspace, number)):
        raise MemtendError(f"there is no run {number}; `memtend undo --list` shows the runs")
    if receipt.stage == "undone":
        raise MemtendError(f"run {number} ({receipt.fix}) is undone already")
    return receipt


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
    backup = on_disk(workspace, path)
    is_whole = all(len(credentials.get(gap.number, b"")) == gap.length > 0 for gap in record.before.gaps)
    if backup is None or not is_whole or not holds(backup, record.before):
        raise MemtendError(f"{path}: this backup is missing or damaged, so nothing was undone")
    data = bytearray(backup)
    for offset, length, number in record.before.gaps:
        data[offset : offset + length] = credentials[number]
    return bytes(data)
