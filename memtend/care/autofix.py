"""`check --fix`: the fixes that are safe without a look, namely frontmatter quoting and index lines.

On request it also follows renames of cited code.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from memtend.care.fixes.follow_renames import plan_renames
from memtend.care.fixes.plan import Note
from memtend.care.regenerate import IndexFix, Scope, regenerate
from memtend.care.writer import locked, write_file
from memtend.checks.code_drift import MISSING_PATH
from memtend.checks.frontmatter import FRAGILE
from memtend.gate.findings import find
from memtend.gate.modes import selected
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.gate.workspace import Workspace
from memtend.store.header import quoted
from memtend.store.source import Edit


class Fixed(NamedTuple):
    quoted: list[str]
    """The files in which a value was put in quotes."""
    fixes: list[IndexFix]
    followed: list[Note]
    """The citations of code that were given its new name."""


def fix(
    workspace: Workspace, today: date, names: Sequence[str], paths: Sequence[str], *, follow_renames: bool = False
) -> Fixed:
    """Edit the work tree, within these checks and paths."""
    if not of_work_tree(workspace).stores:
        return Fixed([], [], [])
    with locked(workspace):
        snapshot = of_work_tree(workspace)
        focus = selected(snapshot, paths)
        files = _with_quotes(snapshot, today, focus) if "frontmatter" in names else {}
        done = Fixed(sorted(files), [], [])
        if follow_renames and MISSING_PATH.check in names:
            plan = plan_renames(snapshot.edited(files), today, focus)
            done.followed.extend(plan.steps)
            files |= {path: data for path, data in plan.files.items() if data is not None}
        if "index-rot" in names:
            result = regenerate(snapshot.edited(files), today, Scope(covers=focus.__contains__))
            files |= result.files
            done.fixes.extend(result.fixes)
        for path, data in files.items():
            write_file(workspace.root, path, data)
    return done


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
