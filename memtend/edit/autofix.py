"""Makes the fixes that need no author, for `check --fix` and a hook's `--fix`: frontmatter quotes and index lines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from memtend.checks.frontmatter import FRAGILE
from memtend.checks.index_rot import DEAD_INDEX_LINK, DEAD_LINK, DUPLICATE_INDEX_ENTRY, ORPHAN
from memtend.checks.rule import Finding
from memtend.edit.plan import Edited, Note, Plan, index_plan
from memtend.edit.runner import editing
from memtend.gate.modes import Outcome, selected
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.hook_manager import restored, stashed_paths
from memtend.git.trees import is_absent
from memtend.index.regenerate import Scope, regenerate
from memtend.notes.fields import quoted
from memtend.notes.source import Edit
from memtend.stores.workspace import Workspace


def autofix(workspace: Workspace, today: date, names: Sequence[str], paths: Sequence[str], *, dry_run: bool) -> Edited:
    """Runs `check --fix` for these checks and paths."""
    has_store = bool(of_work_tree(workspace).stores)  # Otherwise the lock would leave a file, with nothing to fix.
    with editing(workspace, "check --fix", dry_run=dry_run or not has_store) as editor:
        snapshot, focus = editor.snapshot, selected(editor.snapshot, paths)
        fragile = run_checks(snapshot, today, ["frontmatter"], focus) if "frontmatter" in names else []
        scope = Scope(covers=focus.__contains__) if "index-rot" in names else None
        return editor.apply(_safe_fixes(snapshot, today, fragile, scope))


def plan_for(snapshot: Snapshot, today: date, findings: Sequence[Finding]) -> Plan:
    """Fixes these findings alone. They may come from another tree, in which lines have other numbers."""
    places = {(finding.rule, finding.path, finding.key) for finding in findings}

    def is_wanted(finding: Finding) -> bool:
        return (finding.rule, finding.path, finding.key) in places

    paths = frozenset(finding.path for finding in findings if finding.rule is FRAGILE)
    fragile = filter(is_wanted, run_checks(snapshot, today, ["frontmatter"], paths) if paths else [])
    return _safe_fixes(snapshot, today, fragile, Scope(kinds=Scope.kinds - {"described"}, is_wanted=is_wanted))


def _safe_fixes(snapshot: Snapshot, today: date, findings: Iterable[Finding], scope: Scope | None) -> Plan:
    """Quotes the fragile values among the findings, and then regenerates the indexes within the scope."""
    quotes = _quoting_plan(snapshot, findings)
    index = index_plan(regenerate(snapshot.edited(quotes.files), today, scope)) if scope else Plan()
    return Plan({**quotes.files, **index.files}, [*quotes.steps, *index.steps])


def _quoting_plan(snapshot: Snapshot, findings: Iterable[Finding]) -> Plan:
    lines: dict[str, set[int]] = {}
    for finding in findings:
        if finding.rule is FRAGILE:
            lines.setdefault(finding.path, set()).add(finding.line)
    files = {}
    for path, fragile in lines.items():
        if (document := snapshot.document(path)) and not is_absent(snapshot.tree, path):
            spans = [problem.span for problem in document.header.problems if problem.line in fragile]
            text = document.source.text
            files[path] = document.source.edited(
                Edit(start, end, _quoted_in_place(text[start:end])) for start, end in spans
            )
    return Plan(files, [Note(path, 0, "put a frontmatter value in quotes") for path in sorted(files)])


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
    if not wanted or not (needed := plan_for(judged, today, wanted).files):
        return None
    repo = workspace.repo if outcome.is_change else None
    with editing(workspace, "hook --fix", unasked=True) as editor:
        unstaged = {*repo.changed_paths(), *stashed_paths(repo)} if repo else set()
        plan = plan_for(editor.snapshot, today, wanted)
        plan, in_the_way = _surviving_the_stash(editor.snapshot, plan, today, wanted) if repo else (plan, [])
        edited = editor.apply(plan)
    waiting = [path for path in needed if path in unstaged and path not in (*plan.files, *in_the_way)]
    fixed = {path: data for path, data in needed.items() if path in (*plan.files, *waiting)}
    partly_staged = sorted(unstaged.intersection(plan.files))
    return CommitFix(edited, _without_fixed(outcome, fixed, today, wanted), waiting, partly_staged, in_the_way)


def _needs_no_author(finding: Finding, outcome: Outcome) -> bool:
    if finding.rule is ORPHAN:  # An index that was deleted is to be restored, not written afresh.
        return finding.related[0] in outcome.snapshot.tree.paths
    if finding.rule is DEAD_INDEX_LINK:  # A new entry for a file that never was is a slip, or is written ahead.
        return bool(finding.related) or not outcome.is_change
    return finding.rule in (FRAGILE, DUPLICATE_INDEX_ENTRY, DEAD_LINK)


def _surviving_the_stash(disk: Snapshot, plan: Plan, today: date, wanted: Sequence[Finding]) -> tuple[Plan, list[str]]:
    """Returns the part of the plan to apply, and the files that it must leave alone.

    If its stash conflicts with one fix, pre-commit takes back those of every hook. So a file with stashed edits is
    fixed only if restoring them then gives what fixing the author's own version would have given.
    """
    repo = disk.workspace.git("a hook")
    patches = {path: patch for path, patch in stashed_paths(repo).items() if path in plan.files}
    if not patches:
        return plan, []
    own = {path: restored(repo, patch, path, disk.tree.read(path)) for path, patch in patches.items()}
    own_fixed = plan_for(disk.edited({path: data for path, data in own.items() if data}), today, wanted).files
    has_the_fix = [path for path in patches if own[path] and path not in own_fixed]
    in_the_way = [
        path
        for path, patch in patches.items()
        if path not in has_the_fix and restored(repo, patch, path, plan.files[path] or b"") != own_fixed.get(path, b"")
    ]
    kept = {path: data for path, data in plan.files.items() if path not in (*has_the_fix, *in_the_way)}
    return Plan(kept, [step for step in plan.steps if step.path in kept]), in_the_way


def _without_fixed(
    outcome: Outcome, files: Mapping[str, bytes | None], today: date, wanted: Sequence[Finding]
) -> Outcome:
    checks, paths = sorted({f.rule.check for f in wanted}), frozenset(f.path for f in wanted)
    still = {(f.rule, f.path, f.key) for f in run_checks(outcome.snapshot.edited(files), today, checks, paths)}
    fixed = {finding for finding in wanted if (finding.rule, finding.path, finding.key) not in still}
    return replace(outcome, findings=[finding for finding in outcome.findings if finding not in fixed])
