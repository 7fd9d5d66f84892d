"""These are the gate's entry points for commits that already exist: a range, a push, or all of history."""

from collections.abc import Sequence
from datetime import date

from memtend import checks
from memtend.errors import MemtendError
from memtend.gate import snapshot as snapshots
from memtend.gate.added_credentials import FETCH_ADVICE, Excuses, secrets_in_commits
from memtend.gate.baseline import read_baseline
from memtend.gate.comparison import compare_with_commits, findings_fixed
from memtend.gate.config import read_settings
from memtend.gate.matching import Known
from memtend.gate.modes import check_change
from memtend.gate.outcome import Outcome
from memtend.gate.run import run_checks
from memtend.gate.self_approval import EDITS_TO_THE_GATE, fixes_and_approvals, settled_by_new_records, with_excused
from memtend.gate.snapshot import NoStoreError, Snapshot
from memtend.git import log
from memtend.git.repo import Repo
from memtend.stores.workspace import Workspace


def check_range(
    workspace: Workspace, since: str, until: str, today: date, names: Sequence[str] = checks.NAMES
) -> Outcome:
    """Checks the head of the range against the merge base, and every commit between them for credentials."""
    repo = workspace.git("--since")
    start, head = _required_commit(repo, since), _required_commit(repo, until)
    if not (base := repo.merge_base(start, head)):
        raise MemtendError(f"{since} and {until} have no commit in common{_fetch_advice(repo)}")
    after = snapshots.of_commit(workspace, head)
    outcome = check_commits(after, [base], [start], today, names)
    if not any(approval.kind in EDITS_TO_THE_GATE for approval in outcome.self_approvals):
        return outcome
    try:
        tree = workspace.commit_tree(base)
        unedited = snapshots.of_commit(workspace, head, read_settings(tree))
        return with_excused(outcome, check_commits(unedited, [base], [start], today, names, read_baseline(tree)))
    except MemtendError:  # The range fixes a config or baseline that could not be read.
        return outcome


def check_commits(
    after: Snapshot,
    bases: Sequence[str],
    known: Sequence[str],
    today: date,
    names: Sequence[str] = checks.NAMES,
    baseline: Sequence[Known] | None = None,
    excuses: Excuses = "base",
) -> Outcome:
    """Checks `after` against `bases`, and screens each commit up to it that no `known` one reaches for credentials."""
    sides = compare_with_commits(after, bases)
    outcome = check_change(sides, today, names, baseline)
    revisions = [str(after.commit), *(f"^{commit}" for commit in known)]
    past = secrets_in_commits(after, revisions, excuses, bases, outcome.blocking) if "credentials" in names else []
    gone, settled = findings_fixed(sides, today, names), settled_by_new_records(sides, today, names)
    fixed, approvals = fixes_and_approvals(sides, outcome.findings, gone, settled)
    return Outcome(sides.after, [*past, *outcome.findings], True, sides.touches_store or bool(past), approvals, fixed)


def check_history(workspace: Workspace, today: date) -> Outcome:
    """Looks for credentials in the files as they are, and in every commit of every branch and tag."""
    repo = workspace.git("--history")
    if not repo.bare:
        snapshot = snapshots.of_work_tree(workspace)
    elif newest := repo.resolve("HEAD") or next(filter(None, map(repo.resolve, log.tips(repo))), None):
        snapshot = snapshots.of_commit(workspace, newest)
    else:
        raise NoStoreError(workspace.root)
    past = secrets_in_commits(snapshot, tips, "head") if (tips := log.tips(repo)) else []
    return Outcome(snapshot, [*past, *run_checks(snapshot, today, ["credentials"])])


def _required_commit(repo: Repo, ref: str) -> str:
    if not (commit := repo.resolve(ref)):
        if ".." in ref:
            raise MemtendError(f"{ref}: that is a range; give only the commit or branch at which it starts")
        raise MemtendError(f"{ref}: no such commit or branch in this clone{_fetch_advice(repo)}")
    return commit


def _fetch_advice(repo: Repo) -> str:
    return f". {FETCH_ADVICE}" if repo.shallow else ""
