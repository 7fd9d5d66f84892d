"""`check --fix`: the fixes that are safe without a look, namely frontmatter quoting and index lines.

On request it also follows renames of cited code.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date

from memtend.checks.code_drift import MISSING_PATH
from memtend.checks.frontmatter import FRAGILE
from memtend.checks.rule import Finding
from memtend.edit.fixes.follow_renames import plan_renames
from memtend.edit.plan import Edited, Note, Plan
from memtend.edit.runner import editing
from memtend.gate.modes import selected
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.trees import is_absent
from memtend.index.regenerate import Scope, regenerate
from memtend.notes.fields import quoted
from memtend.notes.source import Edit
from memtend.stores.workspace import Workspace


def autofix(
    workspace: Workspace,
    today: date,
    names: Sequence[str],
    paths: Sequence[str],
    *,
    follow_renames: bool,
    dry_run: bool,
) -> Edited:
    """Within these checks and paths."""
    has_store = bool(of_work_tree(workspace).stores)  # Or the lock would leave a file where there is nothing to fix.
    with editing(workspace, "check --fix", dry_run=dry_run or not has_store) as editor:
        return editor.apply(_plan(editor.snapshot, today, names, paths, follow_renames))


def _plan(snapshot: Snapshot, today: date, names: Sequence[str], paths: Sequence[str], follow_renames: bool) -> Plan:
    focus = selected(snapshot, paths)
    plan = _quotes(snapshot, run_checks(snapshot, today, ["frontmatter"], focus) if "frontmatter" in names else [])
    if follow_renames and MISSING_PATH.check in names:
        renames = plan_renames(snapshot.edited(plan.files), today, focus)
        plan = _then(plan, Plan(renames.files, [step._replace(line=0) for step in renames.steps]))
    if "index-rot" in names:
        plan = _then(plan, regenerate(snapshot.edited(plan.files), today, Scope(covers=focus.__contains__)).plan)
    return plan


def plan_for(snapshot: Snapshot, today: date, findings: Sequence[Finding]) -> Plan:
    """For these findings alone. They may come from another tree, in which lines have other numbers."""
    places = {(finding.rule, finding.path, finding.key) for finding in findings}

    def is_wanted(finding: Finding) -> bool:
        return (finding.rule, finding.path, finding.key) in places

    fragile = frozenset(finding.path for finding in findings if finding.rule is FRAGILE)
    plan = _quotes(
        snapshot, filter(is_wanted, run_checks(snapshot, today, ["frontmatter"], fragile) if fragile else [])
    )
    scope = Scope(kinds=Scope.kinds - {"described"}, is_wanted=is_wanted)
    return _then(plan, regenerate(snapshot.edited(plan.files), today, scope).plan)


def _then(first: Plan, second: Plan) -> Plan:
    return Plan({**first.files, **second.files}, [*first.steps, *second.steps])


def _quotes(snapshot: Snapshot, findings: Iterable[Finding]) -> Plan:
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
    """A wrapped value keeps its line breaks, which YAML folds the same inside quotes."""
    lines = (line[: len(line) - len(line.lstrip())] + quoted(line)[1:-1] for line in value.split("\n"))
    return '"' + "\n".join(lines) + '"'
