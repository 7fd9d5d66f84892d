"""Checks, previews and applies a plan. Under the lock it writes the backups, then the receipt, then the files."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from memtend.edit.plan import Edited, Plan
from memtend.edit.screening import refusals_of
from memtend.edit.targets import require_writable
from memtend.edit.undo import (
    RUNS,
    Content,
    FileRecord,
    Gap,
    Receipt,
    blanked,
    holds,
    read_receipt,
    require_editable,
    run_numbers,
    undo,
    write_receipt,
)
from memtend.edit.writer import STATE, clear_leftover, inside, locked, mode_of, on_disk, write_file, write_state
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.trees import is_absent
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.stores.workspace import Workspace

KEPT_RUNS = 200
_Files = Mapping[str, bytes | None]


def run_edit(
    workspace: Workspace,
    command: str,
    planner: Callable[[Snapshot], Plan],
    today: date,
    *,
    dry_run: bool,
    has_new_words: bool = False,
) -> Edited:
    """Makes a plan from the work tree, refuses it if the gate would block it, and otherwise previews or applies it."""

    def attempt(dry_run: bool) -> Edited:
        with editing(workspace, command, dry_run=dry_run) as editor:
            before = editor.snapshot
            plan = planner(before)
            findings = check_edits(before, plan.files, today, renames=plan.renames).findings if plan.files else ()
            if refusals := [*plan.refusals, *refusals_of(before, plan, findings, today, has_new_words)]:
                return Edited(before, plan, dry_run, refusals=refusals)
            return replace(editor.apply(plan), findings=findings)

    # Outside git the lock makes a folder, which a refusal must not leave behind, so a dry run comes first. If the
    # folder appears meanwhile, another writer was at work, and what the dry run saw does not count.
    state = workspace.root / STATE
    if not (dry_run or workspace.repo or state.exists()):
        try:
            rehearsal = attempt(dry_run=True)
            if (rehearsal.refusals or not rehearsal.plan.files) and not state.exists():
                return replace(rehearsal, dry_run=False)
        except MemtendError:
            if not state.exists():
                raise
    return attempt(dry_run)


@dataclass(frozen=True)
class Editor:
    workspace: Workspace
    command: str
    dry_run: bool
    unasked: bool

    @cached_property
    def snapshot(self) -> Snapshot:
        """Returns the work tree, from which the plan is to be made."""
        return of_work_tree(self.workspace)

    def apply(self, plan: Plan) -> Edited:
        """Writes all of the plan or, after an error, none of it. A dry run only tests that it could be written."""
        workspace = self.workspace
        for store in filter(None, map(self.snapshot.store_of, plan.files)):
            require_writable(store)
        old = {path: _as_planned(self.snapshot, path) for path in plan.files}
        new = {path: data for path, data in plan.files.items() if data != old[path]}
        if self.dry_run or not new:
            return Edited(self.snapshot, plan, self.dry_run)
        earlier = run_numbers(workspace)
        receipt = Receipt(
            number=max(earlier, default=0) + 1,
            fix=self.command,
            time=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            stage="started",
            files=_records(self.snapshot, old, new),
            steps=list(map(str, plan.steps)),
            branch=workspace.repo.branch() if workspace.repo else "",
            unasked=self.unasked,
        )
        _require_ignored(workspace)
        for record in receipt.files:
            if record.before:
                backup = blanked(old[record.path] or b"", record.before.gaps)
                write_state(workspace, receipt.backup(record), backup, record.mode)
        write_receipt(workspace, receipt)
        _write(workspace, receipt, old, new, plan.renames)
        write_receipt(workspace, replace(receipt, stage="applied"))
        for number in earlier[KEPT_RUNS - 1 :]:
            with suppress(MemtendError):  # 0.1.0 set no limit, so its runs stay.
                if not (oldest := read_receipt(workspace, number)) or oldest.branch is not None:
                    _forget(workspace, number)
        return Edited(self.snapshot, plan, False, receipt.number)


@contextmanager
def editing(workspace: Workspace, command: str, *, dry_run: bool = False, unasked: bool = False) -> Iterator[Editor]:
    """Takes the lock and yields an editor. Edits that may be refused use `run_edit`. `unasked` marks a hook's edit."""
    with nullcontext() if dry_run else locked(workspace):
        if not dry_run:
            with suppress(MemtendError, OSError):  # Its files were edited since, so it is left to the user.
                _clear_killed_run(workspace, command)
        yield Editor(workspace, command, dry_run, unasked)


def _clear_killed_run(workspace: Workspace, command: str) -> None:
    """Undoes a killed run of this command. Half a `write` stays, since its facts are nowhere else."""
    latest = read_receipt(workspace, max(run_numbers(workspace), default=0))
    if latest and latest.stage == "started":
        for record in latest.files:
            clear_leftover(workspace.root, record.path)
        is_whole = all(holds(on_disk(workspace.root, record.path), record.after) for record in latest.files)
        if not is_whole and latest.fix == command != "write":
            undo(workspace, latest.number)


def _write(workspace: Workspace, receipt: Receipt, old: _Files, new: _Files, renames: Mapping[str, str]) -> None:
    """Writes the files, and puts the old ones back if any write fails."""
    root, written = workspace.root, []
    modes = {renames.get(record.path): record.mode for record in receipt.files}
    try:
        for record in receipt.files:
            path = record.path
            # Editors and agents do not take the lock. A symlink may show what was just written by another name.
            if on_disk(root, path) not in (old[path], new[path]):
                raise MemtendError(f"{path}: another program changed it meanwhile, so nothing was written")
            written.append(record)
            write_file(root, path, new[path], mode=modes.get(path, 0))
            if on_disk(root, path) != new[path]:
                raise MemtendError(f"{path}: it did not read back as it was written")
    except BaseException:
        for record in reversed(written):
            if on_disk(root, record.path) == new[record.path]:
                write_file(root, record.path, old[record.path], mode=record.mode)
        if all(on_disk(root, record.path) == old[record.path] for record in written):
            _forget(workspace, receipt.number)
        raise


def _forget(workspace: Workspace, number: int) -> None:
    shutil.rmtree(workspace.root / STATE / RUNS / str(number), ignore_errors=True)


def _as_planned(snapshot: Snapshot, path: str) -> bytes | None:
    """Returns the file's bytes, and raises unless they are those that the plan was made from."""
    if is_absent(snapshot.tree, path):
        raise MemtendError(f"{path}: it is outside the sparse checkout, so nothing was written; check it out first")
    data = on_disk(snapshot.workspace.root, path)
    require_editable(snapshot.workspace, path, may_be_attachment=data is None)
    if path not in snapshot.tree.paths:
        if data is not None:
            raise MemtendError(f"{path}: it exists already, so nothing was written")
    elif data != snapshot.loader.document(snapshot.tree, path).source.edited(()):
        raise MemtendError(f"{path}: it changed while the edit was planned, so nothing was written; run it again")
    return data


def _records(snapshot: Snapshot, old: _Files, new: _Files) -> list[FileRecord]:
    """Describes each file for the receipt. Credentials are blanked: undo takes them from a file that has them."""
    numbers: dict[bytes, int] = {}

    def contents(side: Snapshot, files: _Files) -> dict[str, Content]:
        return {
            path: Content.of(data, _gaps(side.loader.document(side.tree, path), data, numbers))
            for path, data in files.items()
            if data is not None
        }

    after = contents(snapshot.edited(new), new)
    before = contents(snapshot, old)
    records = []
    for path in new:
        file = snapshot.workspace.root / path
        mode, time = (mode_of(file), max(0, file.stat().st_mtime_ns)) if path in before else (0, 0)
        records.append(FileRecord(path, before.get(path), after.get(path), bool(mode & 0o100), time, mode))
    return records


def _gaps(document: Document, data: bytes, numbers: dict[bytes, int]) -> list[Gap]:
    source, gaps = document.source, []
    for secret in document.secrets:
        start, end = (len(source.edited([Edit(cut, len(source.text), "")])) for cut in secret[:2])
        gaps.append(Gap(start, end - start, numbers.setdefault(data[start:end], len(numbers))))
    return gaps


def _require_ignored(workspace: Workspace) -> None:
    """Raises if a symlink leads the backups out of `.memtend/`, whose own .gitignore covers them."""
    for name in (".gitignore", RUNS):
        if inside(workspace.root, f"{STATE}/{name}") != Path(workspace.root.resolve(), STATE, name):
            raise MemtendError(f"{STATE}/{name}: it is behind a symlink, where git could track a backup; remove that")
