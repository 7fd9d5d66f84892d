"""The gate's modes: all files, a commit, a range, the whole history, and an edit that is not yet on disk."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from memtend import checks
from memtend.errors import MemtendError
from memtend.gate import snapshot as snapshots
from memtend.gate.baseline import apply_baseline, read_baseline
from memtend.gate.change import Parent, judge_change
from memtend.gate.config import read_settings
from memtend.gate.findings import find
from memtend.gate.matching import Known
from memtend.gate.outcome import Outcome
from memtend.gate.past_secrets import FETCH_ADVICE, secrets_in_commits
from memtend.gate.range_summary import review, with_excused
from memtend.gate.self_approval import EDITS_TO_THE_GATE
from memtend.gate.snapshot import NoStoreError, Snapshot
from memtend.gate.workspace import Workspace
from memtend.git import graph
from memtend.git.repo import Repo
from memtend.store.paths import is_within
from memtend.store.tree import GitTree

# Set by GitHub, GitLab, Bitbucket, Azure, Jenkins and Buildkite in pull-request jobs alone.
_PULL_REQUEST_BASES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
)


def judge_files(
    snapshot: Snapshot, today: date, names: Sequence[str] = checks.NAMES, paths: Sequence[str] = ("",)
) -> Outcome:
    """Every blocking finding in these files and folders that is not in the baseline."""
    focus = None if "" in paths else selected(snapshot, paths)
    if focus is not None and not any(focus & {*store.documents, *store.local_only} for store in snapshot.stores):
        return Outcome(snapshot, [], touches_store=False)
    findings = [finding for finding in find(snapshot, today, names, focus) if focus is None or finding.path in focus]
    outcome = Outcome(snapshot, apply_baseline(findings, read_baseline(snapshot.tree)))
    return _spared_the_calendar(outcome, today)


def selected(snapshot: Snapshot, paths: Sequence[str]) -> frozenset[str]:
    files = {path for path in paths if path in snapshot.tree.paths}
    folders = [path for path in paths if path not in files]
    return frozenset(files | {path for folder in folders for path in snapshot.tree.paths if is_within(path, folder)})


def _spared_the_calendar(outcome: Outcome, today: date) -> Outcome:
    """In a pull-request job, a date that has passed blocks only text that the pull request wrote."""
    repo = outcome.snapshot.workspace.repo
    bases = [base.removeprefix("refs/heads/") for name in _PULL_REQUEST_BASES if (base := os.environ.get(name))]
    in_pull_request = bases or os.environ.get("GITHUB_EVENT_NAME", "").startswith(("pull_request", "merge_group"))
    dated = [finding for finding in outcome.blocking if finding.rule.by_date]
    if not repo or not in_pull_request or not dated:
        return outcome
    written: set[tuple[str, str, str]] = set()
    commits = (repo.resolve(ref) for base in bases for ref in (f"origin/{base}", base))
    if (base := next(filter(None, commits), None)) and repo.merge_base(base, "HEAD"):
        judged = judge_range(outcome.snapshot.workspace, base, "HEAD", today, sorted({f.rule.check for f in dated}))
        written = {(finding.path, finding.rule.id, finding.key) for finding in judged.blocking}
    findings = [
        replace(finding, blocking=False, status="old")
        if finding.blocking and finding.rule.by_date and (finding.path, finding.rule.id, finding.key) not in written
        else finding
        for finding in outcome.findings
    ]
    return replace(outcome, findings=findings)


def judge_staged(workspace: Workspace, today: date, names: Sequence[str] = checks.NAMES) -> Outcome:
    after = snapshots.of_staged(workspace)
    repo = workspace.git("--staged")
    parents = [_parent(repo, commit, after) for commit in repo.parents_of_next_commit()]
    return judge_change(after, parents, today, names)


def judge_commit(after: Snapshot, parents: Sequence[str], today: date, names: Sequence[str] = checks.NAMES) -> Outcome:
    """A snapshot of a commit against the commits that it starts from."""
    repo = after.workspace.git("judging a commit")
    return judge_change(after, [_parent(repo, commit, after) for commit in parents], today, names)


def judge_range(
    workspace: Workspace, since: str, until: str, today: date, names: Sequence[str] = checks.NAMES
) -> Outcome:
    """The head of the range against the merge base, and every commit between them for credentials."""
    repo = workspace.git("--since")
    start, head = _commit(repo, since), _commit(repo, until)
    if not (base := repo.merge_base(start, head)):
        raise MemtendError(f"{since} and {until} have no commit in common{_fetch_advice(repo)}")
    after = snapshots.of_commit(workspace, head)
    outcome = judge_commits(after, [base], [start], today, names)
    if not any(approval.kind in EDITS_TO_THE_GATE for approval in outcome.self_approvals):
        return outcome
    try:
        tree = after.at_commit(base).tree
        unedited = snapshots.of_commit(workspace, head, read_settings(tree))
        return with_excused(outcome, judge_commits(unedited, [base], [start], today, names, read_baseline(tree)))
    except MemtendError:  # The range fixes a config or baseline that could not be read.
        return outcome


def judge_commits(
    after: Snapshot,
    bases: Sequence[str],
    known: Sequence[str],
    today: date,
    names: Sequence[str] = checks.NAMES,
    baseline: Sequence[Known] | None = None,
) -> Outcome:
    """The commits that lead to `after` and that no `known` one reaches: their result against `bases`, and each
    for credentials."""
    repo = after.workspace.git("judging commits")
    revisions = [str(after.commit), *(f"^{commit}" for commit in known)]
    past = secrets_in_commits(after, revisions, bases) if "credentials" in names else []
    parents = [_parent(repo, commit, after) for commit in bases]
    outcome = judge_change(after, parents, today, names, baseline)
    return replace(
        outcome,
        findings=[*past, *outcome.findings],
        touches_store=outcome.touches_store or bool(past),
        review=review(outcome, parents, today, names),
    )


def judge_history(workspace: Workspace, today: date) -> Outcome:
    """Credentials in the files as they are, and in every commit of every branch and tag."""
    repo = workspace.git("--history")
    if not repo.bare:
        snapshot = snapshots.of_work_tree(workspace)
    elif newest := repo.resolve("HEAD") or next(filter(None, map(repo.resolve, graph.tips(repo))), None):
        snapshot = snapshots.of_commit(workspace, newest)
    else:
        raise NoStoreError(workspace.root)
    past = secrets_in_commits(snapshot, tips, is_accepted=True) if (tips := graph.tips(repo)) else []
    return Outcome(snapshot, [*past, *find(snapshot, today, ["credentials"])])


def judge_edits(
    before: Snapshot,
    edits: Mapping[str, bytes | None],
    today: date,
    names: Sequence[str] = checks.NAMES,
    renames: Mapping[str, str] | None = None,
) -> Outcome:
    """What writing (or, for None, removing) these files would introduce. Nothing touches the disk."""
    after = before.edited(edits)
    touched = frozenset(path for path, data in edits.items() if data is not None)
    return judge_change(after, [Parent(before.tree, touched, lambda: renames or {})], today, names)


def _commit(repo: Repo, ref: str) -> str:
    if not (commit := repo.resolve(ref)):
        if ".." in ref:
            raise MemtendError(f"{ref}: that is a range; give only the commit or branch at which it starts")
        raise MemtendError(f"{ref}: no such commit or branch in this clone{_fetch_advice(repo)}")
    return commit


def _fetch_advice(repo: Repo) -> str:
    return f". {FETCH_ADVICE}" if repo.shallow else ""


def _parent(repo: Repo, commit: str, after: Snapshot) -> Parent:
    old = repo.committed_files(commit)
    new = after.tree.paths
    assert isinstance(new, dict)
    touched = frozenset(path for path, facts in new.items() if old.get(path) != facts)
    return Parent(
        GitTree(repo, old),
        touched,
        lambda: repo.renames(commit, after.commit, staged=after.commit is None),
        commit,
    )
