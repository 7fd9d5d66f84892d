"""These are the gate's entry points for files, for a change, and for edits that are not yet written."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from memtend import checks
from memtend.checks.rule import Finding
from memtend.gate import snapshot as snapshots
from memtend.gate.baseline import apply_baseline, read_baseline
from memtend.gate.comparison import Comparison, as_old, compare, compare_with_commits, mark_old
from memtend.gate.matching import Known
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import SelfApproval
from memtend.stores.workspace import Workspace
from memtend.text.paths import is_within

# GitHub, GitLab, Bitbucket, Azure, Jenkins and Buildkite set these in pull-request jobs alone.
_PULL_REQUEST_BASES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
)
# The runner image of pre-commit.ci sets this, and names no base.
_HOME_AT_PRE_COMMIT_CI = "/pc"


@dataclass(frozen=True)
class Outcome:
    """Holds what the gate decided about one repo."""

    snapshot: Snapshot
    findings: Sequence[Finding]
    is_change: bool = False
    """A commit, range or edit was checked, so findings may be old."""
    touches_store: bool = True
    self_approvals: Sequence[SelfApproval] = ()
    fixed: Sequence[Finding] | None = None
    """A range or push fixes these findings, given at their old paths and lines. It is None in other modes."""

    @property
    def is_range(self) -> bool:
        return self.fixed is not None

    @property
    def found_store(self) -> bool:
        """Tells whether there was a store to check, on either side of a change or in the history."""
        is_about_one = self.findings or self.self_approvals or (self.is_change and self.touches_store)
        return bool(is_about_one or self.snapshot.stores)

    @property
    def unknown(self) -> list[str]:
        """Returns a sentence about each thing that could not be checked, for example in a shallow clone."""
        masked = self.snapshot.loader.masked_words
        codes = [self.snapshot.own_code, *map(self.snapshot.code_of, self.snapshot.stores)]
        return sorted({masked(line) for code in codes for line in code.unknown})

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def errors_and_warnings(self) -> list[Finding]:
        """Returns the findings that make an audit fail. A baseline excuses a commit, but not the store."""
        return [finding for finding in self.findings if finding.severity != "info"]


def check_files(
    snapshot: Snapshot, today: date, names: Sequence[str] = checks.NAMES, paths: Sequence[str] = ("",)
) -> Outcome:
    """Checks these files and folders. A blocking finding counts, however old, unless it is in the baseline."""
    focus = None if "" in paths else selected(snapshot, paths)
    if focus is not None and not snapshot.holds_any(focus):
        return Outcome(snapshot, [], touches_store=False)
    shown = focus and focus | set(map(snapshot.loader.masked, focus))
    findings = [each for each in run_checks(snapshot, today, names, focus) if shown is None or each.path in shown]
    findings = apply_baseline(findings, read_baseline(snapshot.tree))
    return Outcome(snapshot, _unblock_dates_that_a_pull_request_did_not_write(findings, snapshot.workspace, today))


def check_change(
    sides: Comparison, today: date, names: Sequence[str] = checks.NAMES, baseline: Sequence[Known] | None = None
) -> Outcome:
    """Checks a change. A finding blocks only if it is new and not in the baseline, by default the changed tree's."""
    findings: list[Finding] = []
    excused: list[SelfApproval] = []
    is_empty = not (sides.touched or sides.removed or sides.is_merge)
    affected = [name for name in names if sides.touches_store or ("code" in checks.READS[name] and not is_empty)]
    if affected and (stores := [*sides.after.stores, *sides.removed_stores()]):
        findings = run_checks(sides.after, today, affected, sides.touched, sides.change, stores)
        findings = mark_old(findings, sides, today)
    if baseline is None:
        baseline = read_baseline(sides.after.tree) if findings or (sides.touches_store and sides.after.stores) else ()
    findings = apply_baseline(findings, baseline)
    if sides.is_staged and "credentials" in names:
        strict = sides.after.under(sides.after.settings_before([before.tree for before in sides.befores]))
        if strict.holds_any(sides.touched):
            from memtend.gate.added_credentials import refuse_own_excuses

            findings, excused = refuse_own_excuses(sides, strict, findings)
    return Outcome(sides.after, findings, True, sides.touches_store, excused)


def check_edits(
    before: Snapshot,
    edits: Mapping[str, bytes | None],
    today: date,
    names: Sequence[str] = checks.NAMES,
    renames: Mapping[str, str] | None = None,
) -> Outcome:
    """Checks what writing (or, for None, removing) these files would introduce, without touching the disk."""
    touched = frozenset(path for path, data in edits.items() if data is not None)
    sides = compare(before.edited(edits), [before.at(before.tree)], touched, lambda: renames or {})
    return check_change(sides, today, names)


def selected(snapshot: Snapshot, paths: Sequence[str]) -> frozenset[str]:
    """Returns the files of the tree that these paths name, or that lie in the folders which they name."""
    files = {path for path in paths if path in snapshot.tree.paths}
    folders = [path for path in paths if path not in files]
    return frozenset(files | {path for folder in folders for path in snapshot.tree.paths if is_within(path, folder)})


def _unblock_dates_that_a_pull_request_did_not_write(
    findings: list[Finding], workspace: Workspace, today: date
) -> list[Finding]:
    """Returns the findings so that, in a pull-request job, a past date blocks only text that the request wrote."""
    bases = [base.removeprefix("refs/heads/") for name in _PULL_REQUEST_BASES if (base := os.environ.get(name))]
    in_pull_request = bases or os.environ.get("GITHUB_EVENT_NAME", "").startswith(("pull_request", "merge_group"))
    in_pull_request = in_pull_request or os.environ.get("PRE_COMMIT_HOME") == _HOME_AT_PRE_COMMIT_CI
    dated = {finding for finding in findings if finding.blocking and finding.by_date}
    if not (repo := workspace.repo) or not in_pull_request or not dated:
        return findings
    commits = (repo.resolve(ref) for base in bases for ref in (f"origin/{base}", base))
    if (target := next(filter(None, commits), None)) and (base := repo.merge_base(target, "HEAD")):
        sides = compare_with_commits(snapshots.of_commit(workspace, repo.resolve("HEAD") or base), [base])
        blocking = check_change(sides, today, sorted({f.rule.check for f in dated})).blocking
        written = {(f.path, f.rule, f.key) for f in blocking}
        dated = {f for f in dated if (f.path, f.rule, f.key) not in written}
    return [as_old(finding) if finding in dated else finding for finding in findings]
