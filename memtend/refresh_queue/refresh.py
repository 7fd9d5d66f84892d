"""Regenerates the index and rewrites the queue, by hand or after a merge."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date

from memtend.checks import all_rules
from memtend.checks.rule import Finding
from memtend.edit.plan import Edited, index_plan
from memtend.edit.runner import Editor, editing
from memtend.gate.comparison import compare_with_commits
from memtend.gate.matching import Known, without_ordinal
from memtend.gate.modes import check_change
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_commit, of_work_tree
from memtend.git import operation
from memtend.git.hook_manager import stashed_paths
from memtend.git.operation import commit_alone
from memtend.git.repo import Repo
from memtend.index.regenerate import IndexFix, Past, Regenerated, Scope, regenerate
from memtend.refresh_queue.tasks import Queue, build_queue, write_queue
from memtend.stores.workspace import Workspace

COMMIT_MESSAGE = "Refresh the memory index"


@dataclass(frozen=True)
class Refreshed:
    queue: Queue
    edited: Edited | None = None
    fixes: Collection[IndexFix] = ()
    left: Collection[Finding] = ()
    written: Collection[str] = ()
    skipped: Collection[str] = ()
    """These indexes need fixing, but have uncommitted edits."""
    in_conflict: Collection[str] = ()
    commit: str | None = None
    why_uncommitted: str = ""
    """It is set where a commit was asked for and would not have been safe."""


def refresh_all(workspace: Workspace, today: date, *, commit: bool = False, dry_run: bool = False) -> Refreshed:
    """Fixes everything. To commit, it works from the committed tree, so that the commit is right on its own."""
    of_work_tree(workspace).require_stores()
    with editing(workspace, "refresh", dry_run=dry_run) as editor:
        reason = ""
        if commit:
            repo = workspace.git("--commit")
            reason = _why_not_commit(repo, by_hand=True)
            if not reason and (head := repo.resolve("HEAD")):
                done = _fix_from_commit(editor, of_commit(workspace, head), None, today, commit=True)
                if not done.skipped:
                    return done
                reason = "the index has uncommitted edits"
        result = regenerate(editor.snapshot, today)
        return replace(_apply_and_write_queue(editor, result, today), why_uncommitted=reason if result.files else "")


def refresh_after_merge(workspace: Workspace, today: date, *, queue_only: bool, commit: bool) -> Refreshed | None:
    """Fixes only what the merge or rebase brought in. Returns None if the repo has no store."""
    repo = workspace.git("a hook")
    with editing(workspace, "refresh", unasked=True) as editor:
        if not (stores := editor.snapshot.stores):
            return None
        head, has_notes = editor.snapshot.history.tip, any(not store.layout.is_instructions for store in stores)
        start = operation.starting_point(repo) if has_notes and not queue_only else None
        if head and start and head != start and not operation.has_autostash(repo):
            sides = compare_with_commits(now := of_commit(workspace, head), [start])
            if sides.touches_store or sides.removed:  # No other change can put an index out of date.
                reason = _why_not_commit(repo, by_hand=False) if commit else ""
                done = _fix_from_commit(editor, now, start, today, commit=commit and not reason)
                return replace(done, why_uncommitted=reason if done.written else "")
        return Refreshed(write_queue(editor.snapshot, today))


def _why_not_commit(repo: Repo, *, by_hand: bool) -> str:
    if os.environ.get("PRE_COMMIT"):
        return "a commit under pre-commit would destroy the unstaged edits that it has stashed"
    if by_hand and (operation.is_merging(repo) or operation.is_rebasing(repo)):
        return "a merge or rebase is under way"
    return "" if repo.resolve("HEAD") else "there is no commit yet"


def _fix_from_commit(editor: Editor, now: Snapshot, start: str | None, today: date, *, commit: bool) -> Refreshed:
    """Regenerates the indexes of the committed tree `now`. What was wrong at the commit `start` is left as it is."""
    workspace, repo, head = now.workspace, now.workspace.git("a refresh"), now.commit or "HEAD"
    before = replace(now.at_commit(start), known_sites=[store.site for store in now.stores]) if start else None
    indexes = {index.path for store in now.stores for index in store.indexes}
    edited = repo.changed_paths(head) | repo.changed_paths(head, staged=True) | set(stashed_paths(repo))
    edited |= repo.hidden_edits(indexes)
    # A checkout may have other line ends than the commit, and must keep them.
    checked_out = {path: data for path in indexes - edited if (data := _read_regular_file(workspace, path)) is not None}
    scope = Scope(old_debt=_known_index_findings(before, now, today) if before else ())
    result = regenerate(now.edited(checked_out), today, scope, Past(now, before))
    in_use = indexes - set(checked_out)
    skipped = [path for path, data in result.files.items() if path in in_use and not _is_on_disk(workspace, path, data)]
    for path in skipped:
        del result.files[path]
    result.fixes = [fix for fix in result.fixes if fix.index not in skipped]
    if skipped and not before:
        result.files.clear()
    done = replace(_apply_and_write_queue(editor, result, today), skipped=skipped)
    if commit and result.files and not editor.dry_run:
        return replace(done, commit=commit_alone(repo, head, sorted(result.files), COMMIT_MESSAGE))
    return done


def _read_regular_file(workspace: Workspace, path: str) -> bytes | None:
    file = workspace.root / path
    return file.read_bytes() if file.is_file() and not file.is_symlink() else None


def _is_on_disk(workspace: Workspace, path: str, fixed: bytes) -> bool:
    """Tells whether the file's uncommitted edit is this very fix, left by an earlier run."""
    data = _read_regular_file(workspace, path)
    return data is not None and data.replace(b"\r\n", b"\n") == fixed.replace(b"\r\n", b"\n")


def _known_index_findings(before: Snapshot, now: Snapshot, today: date) -> list[Known]:
    renamed = now.workspace.git("a hook").renames(before.commit or "HEAD", now.commit)
    indexes = frozenset(index.path for store in before.stores for index in store.indexes)
    return [
        Known(renamed.get(old.path, old.path), old.rule.id, without_ordinal(old.fingerprint), may_have_moved=False)
        for old in run_checks(before, today, ["index-rot"], indexes)
    ]


def _apply_and_write_queue(editor: Editor, result: Regenerated, today: date) -> Refreshed:
    edited = editor.apply(index_plan(result))
    now = editor.snapshot
    if result.files:
        now = now.edited(result.files) if editor.dry_run else of_work_tree(editor.workspace)
    queue = build_queue(now, run_checks(now, today)) if editor.dry_run else write_queue(now, today)
    in_conflict = [index.path for store in now.stores for index in store.indexes if index.is_in_conflict]
    left = [finding for finding in result.left if {finding.path, *finding.related}.isdisjoint(in_conflict)]
    return Refreshed(queue, edited, result.fixes, left, sorted(result.files), in_conflict=in_conflict)


def newly_blocking(workspace: Workspace, queue: Queue, today: date) -> list[Finding]:
    """Returns the findings that fail `check` after a merge or rebase, and that the branch did not have before."""
    if not (entries := [*queue.entries, *queue.dismissed]):
        return []
    repo = workspace.git("a hook")
    head, start = repo.resolve("HEAD"), operation.starting_point(repo)
    if not head or not start or head == start:
        return []
    # The queue is fresh, so only the checks that have a blocking entry in it need to run again.
    now, rules = of_commit(workspace, head), all_rules()
    chosen = ((entry, now.settings.for_rule(entry.rule, entry.path).blocks) for entry in entries)
    places = {(e.rule, e.path) for e, blocks in chosen if (rules[e.rule].blocks if blocks is None else blocks)}
    names = sorted({rules[rule].check for rule, _ in places})
    found = check_change(compare_with_commits(now, [start]), today, names).blocking if names else []
    return [f for f in found if any((f.rule.id, path) in places for path in (f.path, *f.related))]
