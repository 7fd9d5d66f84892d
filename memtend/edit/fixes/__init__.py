"""Holds the table of fixes, from which the commands of `memtend fix`, the API and the MCP tool `correct` are made.

A fix is a function `plan_NAME(plan, …)` that adds its edits to the plan, and a row of `FIXES`. Its docstring
is its help. Each further parameter is annotated with an `Argument`, and is an option if it is keyword-only.
Every command reads this table, so the module imports the rest only when a fix runs.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from memtend.errors import MemtendError

if TYPE_CHECKING:
    from datetime import date

    from memtend.edit.plan import Corrected
    from memtend.stores.workspace import ScopeName, Workspace


class Argument(NamedTuple):
    """Describes a parameter of a fix for the command line."""

    help: str
    metavar: str = ""
    flag: str = ""
    """This is the option's name, if it differs from the parameter's."""
    label: str = ""
    """It is set for words that the fix writes, which are screened first. A refusal calls them so."""
    is_project_only: bool = False


Topic = Annotated[str, Argument("a path, a file stem or a name", "TOPIC")]
Paths = Annotated[
    Sequence[str], Argument("only these files or folders (default: this repo)", "PATH", is_project_only=True)
]
"""A parameter of this type is named `paths`. The fix is given them as paths from the root of their repo."""


class Fix(NamedTuple):
    name: str
    module: str
    summary: str
    tool_fields: tuple[str, ...] | None = None
    """The MCP tool passes these of its fields after the topic. With None, it does not offer the fix."""

    @property
    def planner(self) -> Callable[..., None]:
        planner: Callable[..., None] = getattr(import_module(f"{__name__}.{self.module}"), f"plan_{self.name}")
        return planner

    @property
    def arguments(self) -> dict[str, tuple[object, Argument]]:
        """Returns the type and the description of each of the fix's own parameters."""
        hints = self.planner.__annotations__.items()
        return {name: (hint.__origin__, hint.__metadata__[0]) for name, hint in hints if hasattr(hint, "__metadata__")}


_ROWS = (
    Fix("replace", "rewording", "correct the words of a fact", ("old", "new")),
    Fix("remove", "rewording", "take a fact out", ("old",)),
    Fix("merge", "move", "move one topic into another", ("new",)),
    Fix("archive", "move", "retire a topic", ()),
    Fix("describe", "frontmatter", "give a topic a new description", ("new",)),
    Fix("renames", "rewording", "give renamed code its new name in notes"),
    Fix("review", "frontmatter", "record that a topic was checked against its evidence"),
    Fix("backfill", "frontmatter", "derive review and expiry dates from git"),
    Fix("clean", "clean", "remove empty topics, repeated facts and dead index lines"),
    Fix("mv", "move", "rename a topic and update every link to it"),
    Fix("index", "split", "--split an index that is over its budget"),
    Fix("compress", "compress", "move facts out of CLAUDE.md or AGENTS.md into topics"),
)
FIXES = {fix.name: fix for fix in _ROWS}


def run_fix(
    fix: Fix, given: Mapping[str, Any], workspace: Workspace, scope: ScopeName, today: date, *, dry_run: bool
) -> Corrected:
    """Screens the arguments, which are given by name, and hands the fix to the runner."""
    from memtend.edit.plan import Corrected
    from memtend.edit.runner import run_edit
    from memtend.edit.screening import leaks, masking_errors
    from memtend.edit.topics import repo_of_paths
    from memtend.gate.scoped_stores import open_scopes
    from memtend.gate.snapshot import of_work_tree

    texts: dict[str, str] = {}
    for name, (_, argument) in fix.arguments.items():
        value = given.get(name) or ""
        if argument.label:
            texts[argument.label] = value if isinstance(value, str) else "\n".join(value)
        if value and argument.is_project_only and scope != "project":
            raise MemtendError(f"{argument.flag or argument.metavar} does not go with the {scope} scope")
    if given.get("paths"):
        workspace, paths = repo_of_paths(given["paths"], workspace.code)
        given = {**given, "paths": paths}
    project = of_work_tree(workspace)
    if refusals := leaks(texts, project.settings):
        return Corrected("refused", scope, refusals)
    with masking_errors(project.settings):
        homes = [workspace] if scope == "project" else [one.snapshot.workspace for one in open_scopes(project, scope)]
        if not homes:
            raise MemtendError(f"there is no {scope} store here")
        planner = partial(fix.planner, **given)
        edited = run_edit(homes[0], fix.name, planner, today, dry_run=dry_run, has_new_words=bool(texts))
    if edited.plan.refusals:
        return Corrected("refused", scope, edited.plan.refusals)
    blocking = [finding for finding in edited.findings if finding.blocking]
    notices = [f for f in edited.findings if f.rule.announced and f.status == "new" and not f.blocking]
    return Corrected("changed" if edited.plan.files else "unchanged", scope, (), edited, blocking, notices)
