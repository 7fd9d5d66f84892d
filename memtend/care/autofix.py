"""`check --fix`: the fixes that are safe without a look, namely frontmatter quoting and index lines.

On request it also follows renames of cited code.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from memtend.care.edits.editor import editing
from memtend.care.edits.plan import Edited, Note, Plan
from memtend.care.fixes.follow_renames import plan_renames
from memtend.care.regenerate import Scope, regenerate
from memtend.checks.code_drift import MISSING_PATH
from memtend.checks.frontmatter import FRAGILE
from memtend.gate.findings import find
from memtend.gate.modes import selected
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.gate.workspace import Workspace
from memtend.store.header import quoted
from memtend.store.source import Edit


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
    files: dict[str, bytes | None] = {**_with_quotes(snapshot, today, focus)} if "frontmatter" in names else {}
    steps = [Note(path, 0, "put a frontmatter value in quotes") for path in sorted(files)]
    if follow_renames and MISSING_PATH.check in names:
        plan = plan_renames(snapshot.edited(files), today, focus)
        files, steps = {**files, **plan.files}, [*steps, *(step._replace(line=0) for step in plan.steps)]
    if "index-rot" in names:
        plan = regenerate(snapshot.edited(files), today, Scope(covers=focus.__contains__)).plan
        files, steps = {**files, **plan.files}, [*steps, *plan.steps]
    return Plan(files, steps)


def _with_quotes(snapshot: Snapshot, today: date, focus: frozenset[str]) -> dict[str, bytes]:
    lines: dict[str, set[int]] = {}
    for finding in find(snapshot, today, ["frontmatter"], focus):
        if finding.rule is FRAGILE:
            lines.setdefault(finding.path, set()).add(finding.line)
    files = {}
    for path, fragile in lines.items():
        if document := snapshot.document(path):
            spans = [problem.span for problem in document.header.problems if problem.line in fragile]
            text = document.source.text
            files[path] = document.source.edited(
                Edit(start, end, _quoted_in_place(text[start:end])) for start, end in spans
            )
    return files


def _quoted_in_place(value: str) -> str:
    """A wrapped value keeps its line breaks, which YAML folds the same inside quotes."""
    lines = (line[: len(line) - len(line.lstrip())] + quoted(line)[1:-1] for line in value.split("\n"))
    return '"' + "\n".join(lines) + '"'
