"""Checks, previews and applies a plan. Under the lock it writes the backups, then the receipt, then the files."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.rule import Finding
from memtend.edit.new_topic import require_writable
from memtend.edit.plan import Edited, Plan
from memtend.edit.screening import DATED_RULES, KEEP_IT_OUT, Refusal, without_excuses
from memtend.edit.undo import Receipt, clear_killed_run, finish_run, forget_run, require_editable, start_run
from memtend.edit.writer import STATE, locked, on_disk, write_file
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.trees import is_absent
from memtend.stores.workspace import Workspace


def run_edit(
    workspace: Workspace,
    command: str,
    planner: Callable[[Plan], None],
    today: date,
    *,
    dry_run: bool,
    has_new_words: bool = False,
    is_checked: bool = True,
) -> Edited:
    """Makes a plan from the work tree, refuses it if the gate would block it, and otherwise previews or applies it."""

    def attempt(dry_run: bool) -> Edited:
        with editing(workspace, command, dry_run=dry_run) as snapshot:
            planner(plan := Plan(snapshot, today))
            findings = _check(plan, has_new_words) if plan.files and is_checked else ()
            edited = Edited(plan, dry_run) if plan.refusals else apply(plan, command, dry_run=dry_run)
            return replace(edited, findings=findings)

    # Outside git the lock makes a folder, which a refusal must not leave behind, so a dry run comes first. If the
    # folder appears meanwhile, another writer was at work, and what the dry run saw does not count.
    state = workspace.root / STATE
    if not (dry_run or workspace.repo or state.exists()):
        try:
            plan = attempt(dry_run=True).plan
            if (plan.refusals or not plan.files) and not state.exists():
                return Edited(plan, dry_run=False)
        except MemtendError:
            if not state.exists():
                raise
    return attempt(dry_run)


def _check(plan: Plan, has_new_words: bool) -> Sequence[Finding]:
    """Returns the gate's findings, and adds its refusals. A credential that the files held already is none."""
    findings = check_edits(plan.before, plan.files, plan.today, renames=plan.renames).findings
    faults = [finding for finding in findings if finding.blocking]
    old, new = (list(filter(None, map(side.file, plan.files))) for side in (plan.before, plan.after))
    had, has = (Counter(n.source.text[s.start : s.end] for n in notes for s in n.secrets) for notes in (old, new))
    if has - had:  # Words that are harmless alone can complete a credential, as after `password:`.
        plan.refusals.append(Refusal(CREDENTIAL.id, "the note as it would be holds a new credential", KEEP_IT_OUT))
        return findings
    # New words could bring their own ignore comment. Only for a dated fact is that an honest way out.
    if has_new_words and any(without_excuses(note.text) != note.text for note in new):
        was, now = ({n.path: without_excuses(n.source.text).encode() for n in notes} for notes in (old, new))
        unexcused = check_edits(plan.before.edited(was), plan.files | now, plan.today).blocking
        faults += (finding for finding in unexcused if finding.rule.id not in DATED_RULES)
    for fault in (fault for fault in faults if fault.rule is not CREDENTIAL and not plan.tolerates(fault)):
        # The usual hint for personal data offers an ignore comment, which does not count here.
        hint = fault.rule.action if fault.rule.check == "privacy" else fault.hint
        refusal = Refusal(fault.rule.id, f"{fault.path} as it would be: {fault.message}", hint)
        plan.refusals += [refusal] * (refusal not in plan.refusals)
    return findings


@contextmanager
def editing(workspace: Workspace, command: str, *, dry_run: bool = False) -> Iterator[Snapshot]:
    """Takes the lock and yields the work tree, from which to make a plan. Edits that may be refused use `run_edit`."""
    with nullcontext() if dry_run else locked(workspace):
        if not dry_run:
            clear_killed_run(workspace, command)
        yield of_work_tree(workspace)


def apply(plan: Plan, command: str, *, dry_run: bool = False, unasked: bool = False) -> Edited:
    """Writes all of the plan or none of it. A dry run only tests that it could. `unasked` marks a hook's edit."""
    for store in filter(None, map(plan.before.store_of, plan.files)):
        require_writable(store)
    old = {path: _as_planned(plan.before, path) for path in plan.files}
    if dry_run or not old:
        return Edited(plan, dry_run)
    receipt = start_run(plan, old, command, unasked=unasked)
    _write(plan, receipt, old)
    finish_run(plan.before.workspace, receipt)
    return Edited(plan, False, receipt.number)


def _write(plan: Plan, receipt: Receipt, old: Mapping[str, bytes | None]) -> None:
    """Writes the files, and puts the old ones back if any write fails."""
    root, new, written = plan.before.workspace.root, plan.files, []
    modes = {plan.renames.get(record.path): record.mode for record in receipt.files}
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
            forget_run(plan.before.workspace, receipt.number)
        raise


def _as_planned(snapshot: Snapshot, path: str) -> bytes | None:
    """Returns the file's bytes, and raises unless they are those that the plan was made from."""
    if is_absent(snapshot.tree, path):
        raise MemtendError(f"{path}: it is outside the sparse checkout, so nothing was written; check it out first")
    data = on_disk(snapshot.workspace.root, path)
    require_editable(snapshot.workspace, path, may_be_attachment=data is None)
    if not (known := snapshot.file(path)) and data is not None:
        raise MemtendError(f"{path}: it exists already, so nothing was written")
    if known and data != known.source.edited(()):
        raise MemtendError(f"{path}: it changed while the edit was planned, so nothing was written; run it again")
    return data
