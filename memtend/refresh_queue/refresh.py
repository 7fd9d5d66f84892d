"""Regenerates the index and rewrites the queue, by hand or after a merge.

Most pulls leave the index alone, so the code that regenerates and edits it is imported only where it is needed.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from memtend.checks.rule import Finding
from memtend.code.history import differences
from memtend.edit.writer import locked
from memtend.gate.comparison import compare_with_commits
from memtend.gate.matching import Known, without_ordinal
from memtend.gate.modes import check_change
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_commit, of_work_tree
from memtend.git import operation
from memtend.git.hook_manager import stashed_paths
from memtend.git.repo import Repo
from memtend.refresh_queue.tasks import Queue, build_queue, write_queue
from memtend.stores.workspace import Workspace

if TYPE_CHECKING:
    from memtend.edit.plan import Edited
    from memtend.index.regenerate import IndexFix, Regenerated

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
    from memtend.edit.plan import Plan
    from memtend.edit.runner import apply, editing
    from memtend.index.regenerate import regenerate

    of_work_tree(workspace).require_stores()
    with editing(workspace, "refresh", dry_run=dry_run) as snapshot:
        obstacle = _why_not_commit(workspace.git("--commit"), by_hand=True) if commit else ""
        if commit and not obstacle:
            result, skipped = _regenerate_from_commit(snapshot, None, today)
            obstacle = "the index has uncommitted edits" if skipped else ""
        if obstacle or not commit:
            result = regenerate(snapshot, today)
        edited = apply(Plan(snapshot, today).with_index(result), "refresh", dry_run=dry_run)
        return _conclude(snapshot, result, edited, today, commit, obstacle)


def refresh_after_merge(workspace: Workspace, today: date, *, queue_only: bool, commit: bool) -> Refreshed | None:
    """Fixes only what the merge or rebase brought in. Returns None if the repo has no store."""
    repo = workspace.git("a hook")
    with locked(workspace):
        if not (snapshot := of_work_tree(workspace)).stores:
            return None
        start = None if queue_only else operation.starting_point(repo)
        if not start or not _may_have_outdated_an_index(snapshot, start) or operation.has_autostash(repo):
            return Refreshed(write_queue(snapshot, today))
        edited, (result, skipped) = None, _regenerate_from_commit(snapshot, start, today)
        if result.files:
            from memtend.edit.plan import Plan
            from memtend.edit.runner import apply, editing

            with editing(workspace, "refresh") as disk:
                edited = apply(Plan(disk, today).with_index(result), "refresh", unasked=True)
        obstacle = _why_not_commit(repo, by_hand=False) if commit else ""
        return replace(_conclude(snapshot, result, edited, today, commit, obstacle), skipped=skipped)


def _may_have_outdated_an_index(snapshot: Snapshot, start: str) -> bool:
    """Tells whether the commits since `start` removed any file, or changed one in a store that has an index."""
    if not (stores := [store for store in snapshot.stores if store.layout.has_index]):
        return False
    changes = differences(snapshot.workspace.git("a hook").committed_files(start), snapshot.own_code.committed)
    return any(change.status == "D" or any(change.path in store.documents for store in stores) for change in changes)


def _why_not_commit(repo: Repo, *, by_hand: bool) -> str:
    if os.environ.get("PRE_COMMIT"):
        return "a commit under pre-commit would destroy the unstaged edits that it has stashed"
    parents = repo.parents_of_next_commit()
    if by_hand and (len(parents) > 1 or operation.is_rebasing(repo)):
        return "a merge or rebase is under way"
    return "" if parents else "there is no commit yet"


def _regenerate_from_commit(on_disk: Snapshot, start: str | None, today: date) -> tuple[Regenerated, list[str]]:
    """Regenerates the indexes as HEAD has them, and also returns those that it skipped for their uncommitted edits.

    What was wrong at the commit `start` is left as it is.
    """
    from memtend.index.regenerate import Past, Scope, regenerate

    workspace, repo, head = on_disk.workspace, on_disk.workspace.git("a refresh"), str(on_disk.own_code.history.tip)
    now = of_commit(workspace, head)
    before = replace(now.at_commit(start), known_sites=[store.site for store in now.stores]) if start else None
    committed = {index.path: index.source.edited(()) for store in now.stores for index in store.indexes}
    staged_or_stashed = repo.changed_paths(head, staged=True) | set(stashed_paths(repo))
    files = {path: workspace.root / path for path in committed}
    found = {path: file.read_bytes() for path, file in files.items() if file.is_file() and not file.is_symlink()}

    def is_on_disk(path: str, data: bytes) -> bool:
        return path in found and found[path].replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")

    # Git does not vouch for a file that is marked skip-worktree or assume-unchanged, so that one is compared.
    clean = {path for path in found if on_disk.own_code.files.get(path) or is_on_disk(path, committed[path])}
    unedited = {path: found[path] for path in clean - staged_or_stashed}  # They must keep the checkout's line ends.
    scope = Scope(old_debt=_known_index_findings(before, now, today) if before else ())
    result = regenerate(now.edited(unedited), today, scope, Past(now, before))
    # An uncommitted edit may be this very fix, left by an earlier run.
    edited = committed.keys() - unedited.keys()
    skipped = [path for path, data in result.files.items() if path in edited and not is_on_disk(path, data)]
    result.files = {path: data for path, data in result.files.items() if path not in skipped}
    result.fixes = [fix for fix in result.fixes if fix.index not in skipped]
    return result, skipped


def _known_index_findings(before: Snapshot, now: Snapshot, today: date) -> list[Known]:
    renamed = now.workspace.git("a hook").renames(before.commit or "HEAD", now.commit)
    indexes = frozenset(index.path for store in before.stores for index in store.indexes)
    return [
        Known(renamed.get(old.path, old.path), old.rule.id, without_ordinal(old.fingerprint), may_have_moved=False)
        for old in run_checks(before, today, ["index-rot"], indexes)
    ]


def _conclude(
    before: Snapshot, result: Regenerated, edited: Edited | None, today: date, commit: bool, obstacle: str
) -> Refreshed:
    """Writes the queue once the indexes are written, and commits those if asked to, unless there is an `obstacle`."""
    workspace, written, made = before.workspace, sorted(result.files), None
    if edited and edited.dry_run:
        now = before.edited(result.files)
        queue = build_queue(now, run_checks(now, today))
    else:
        queue = write_queue(now := of_work_tree(workspace) if written else before, today)
        if written and commit and not obstacle and (head := before.own_code.history.tip):
            made = operation.commit_alone(workspace.git("--commit"), head, written, COMMIT_MESSAGE)
    in_conflict = [index.path for store in now.stores for index in store.indexes if index.is_in_conflict]
    left = [finding for finding in result.left if {finding.path, *finding.related}.isdisjoint(in_conflict)]
    return Refreshed(queue, edited, result.fixes, left, written, (), in_conflict, made, obstacle if written else "")


def newly_blocking(workspace: Workspace, queue: Queue, today: date) -> list[Finding]:
    """Returns the findings that fail `check` after a merge or rebase, and that the branch did not have before."""
    # The queue is fresh, so only the checks that have a blocking or a dismissed entry in it need to run again.
    places = {(each.rule.check, each.rule.id, each.path) for each in queue.findings if each.blocking}
    places |= {(entry.check, entry.rule, entry.path) for entry in queue.dismissed}
    repo = workspace.git("a hook")
    if not places or not (head := repo.resolve("HEAD")) or not (start := operation.starting_point(repo)):
        return []
    sides = compare_with_commits(of_commit(workspace, head), [start])
    found = check_change(sides, today, sorted({check for check, _, _ in places})).blocking
    return [f for f in found if any((f.rule.check, f.rule.id, path) in places for path in (f.path, *f.related))]
