"""Makes the fixes that need no author, for `check --fix` and a hook's `--fix`: frontmatter quotes and index lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from memtend.checks.frontmatter import FRAGILE
from memtend.checks.index_rot import DEAD_INDEX_LINK, DEAD_LINK, DUPLICATE_INDEX_ENTRY, ORPHAN
from memtend.checks.rule import Finding
from memtend.edit.plan import Edited, Plan
from memtend.edit.runner import apply, editing, run_edit
from memtend.gate.modes import Outcome, selected
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.git.hook_manager import restored, stashed_paths
from memtend.git.repo import Repo
from memtend.git.trees import is_absent
from memtend.index.regenerate import Scope, regenerate
from memtend.notes.fields import quoted
from memtend.notes.source import Edit
from memtend.stores.workspace import Workspace


def autofix(workspace: Workspace, today: date, names: Sequence[str], paths: Sequence[str], *, dry_run: bool) -> Edited:
    """Runs `check --fix` for these checks and paths."""

    def planner(plan: Plan) -> None:
        focus = selected(plan.before, paths)
        _quote_values(plan, run_checks(plan.before, today, ["frontmatter"], focus) if "frontmatter" in names else [])
        if "index-rot" in names:
            plan.with_index(regenerate(plan.after, today, Scope(covers=focus.__contains__)))

    return run_edit(workspace, "check --fix", planner, today, dry_run=dry_run, is_checked=False)


def _plan_for(snapshot: Snapshot, today: date, findings: Sequence[Finding]) -> Plan:
    """Fixes these findings alone. They may come from another tree, in which lines have other numbers."""
    plan, places = Plan(snapshot, today), set(map(_place, findings))
    _quote_values(plan, findings)
    scope = Scope(kinds=("renamed", "added", "dropped", "repeated"), is_wanted=lambda found: _place(found) in places)
    return plan.with_index(regenerate(plan.after, today, scope))


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.path, finding.key


def _quote_values(plan: Plan, findings: Iterable[Finding]) -> None:
    """Puts in quotes the frontmatter values that the findings call fragile."""
    fragile = {(finding.path, finding.key) for finding in findings if finding.rule is FRAGILE}
    for path in sorted({path for path, _ in fragile}):
        if (note := plan.before.document(path)) and not is_absent(plan.before.tree, path):
            spans = [one.span for one in note.header.problems if one.kind == "fragile" and (path, one.key) in fragile]
            edits = [Edit(start, end, _quoted_in_place(note.source.text[start:end])) for start, end in spans]
            if plan.put({path: note.source.edited(edits)}):
                plan.say(path, 0, "put a frontmatter value in quotes")


def _quoted_in_place(value: str) -> str:
    """Quotes a value. A wrapped one keeps its line breaks, which YAML folds the same inside quotes."""
    lines = (line[: len(line) - len(line.lstrip())] + quoted(line)[1:-1] for line in value.split("\n"))
    return '"' + "\n".join(lines) + '"'


@dataclass(frozen=True)
class CommitFix:
    edited: Edited
    left: Outcome
    """This is the outcome without the findings that are fixed on disk."""
    waiting: Sequence[str]
    """These files needed no edit, since the fix is among their unstaged edits."""
    partly_staged: Sequence[str]
    """These files hold a fix, and other unstaged edits too."""
    in_the_way: Sequence[str]
    """These files were left alone, because pre-commit could not put their unstaged edits back over the fix."""


def fix_blocking(outcome: Outcome, today: date) -> CommitFix | None:
    """Runs a hook's `--fix` on the disk, and never stages. It returns None if nothing that blocks has a safe fix."""
    judged, workspace = outcome.snapshot, outcome.snapshot.workspace
    wanted = [finding for finding in outcome.blocking if _needs_no_author(finding, outcome)]
    if not wanted or not (needed := _plan_for(judged, today, wanted).files):
        return None
    repo = workspace.repo if outcome.is_change else None
    with editing(workspace, "hook --fix") as disk:
        unstaged = {*repo.changed_paths(), *stashed_paths(repo)} if repo else set()
        plan = _plan_for(disk, today, wanted)
        in_the_way = _keep_what_survives_the_stash(plan, repo, wanted) if repo else []
        edited = apply(plan, "hook --fix", unasked=True)
    waiting = [path for path in needed if path in unstaged and path not in (*plan.files, *in_the_way)]
    fixed = {path: data for path, data in needed.items() if path in (*plan.files, *waiting)}
    checks, paths = sorted({f.rule.check for f in wanted}), frozenset(f.path for f in wanted)
    still = set(map(_place, run_checks(judged.edited(fixed), today, checks, paths)))
    left = [finding for finding in outcome.findings if finding not in wanted or _place(finding) in still]
    return CommitFix(edited, replace(outcome, findings=left), waiting, sorted(unstaged & {*plan.files}), in_the_way)


def _needs_no_author(finding: Finding, outcome: Outcome) -> bool:
    if finding.rule is ORPHAN:  # An index that was deleted is to be restored, not written afresh.
        return finding.related[0] in outcome.snapshot.tree.paths
    if finding.rule is DEAD_INDEX_LINK:  # A new entry for a file that never was is a slip, or is written ahead.
        return bool(finding.related) or not outcome.is_change
    return finding.rule in (FRAGILE, DUPLICATE_INDEX_ENTRY, DEAD_LINK)


def _keep_what_survives_the_stash(plan: Plan, repo: Repo, wanted: Sequence[Finding]) -> list[str]:
    """Takes out of the plan the files that have the fix among their stashed edits, and those that it returns.

    If its stash conflicts with one fix, pre-commit takes back those of every hook. So a file with stashed edits is
    fixed only if restoring them then gives what fixing the author's own version would have given.
    """
    patches = {path: patch for path, patch in stashed_paths(repo).items() if path in plan.files}
    own = {path: restored(repo, patch, path, plan.before.tree.read(path)) for path, patch in patches.items()}
    authors = plan.before.edited({path: data for path, data in own.items() if data})
    own_fixed, in_the_way = _plan_for(authors, plan.today, wanted).files if patches else {}, list[str]()
    for path, patch in patches.items():
        has_the_fix = own[path] and path not in own_fixed
        if has_the_fix or restored(repo, patch, path, plan.files[path] or b"") != own_fixed.get(path, b""):
            in_the_way += [] if has_the_fix else [path]
            plan.put({path: plan.before.tree.read(path)})
    plan.steps = [step for step in plan.steps if step.path in plan.files]
    return in_the_way
