"""What the commands of all fixes share: a preview unless `--apply` is given."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from datetime import date

from memtend.cli import options
from memtend.edit.plan import Plan, blockers
from memtend.edit.runner import editing
from memtend.errors import MemtendError
from memtend.gate.modes import selected
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import is_absent
from memtend.report import json_format
from memtend.report.fix_text import diff_lines, plan_lines, plan_record
from memtend.report.terminal import show
from memtend.stores.workspace import Workspace, workspace_of, workspaces_of


def add_fix_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="write the edits, with a backup for `memtend undo`")
    parser.add_argument("--all", action="store_true", help="list every edit, without folding")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="show the edits line by line")
    output.add_argument("--json", action="store_true", help="print the result as JSON")
    options.add_today(parser)


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only these files or folders (default: this repo)")


def one_workspace(paths: Sequence[str]) -> tuple[Workspace, Callable[[Snapshot], frozenset[str]]]:
    """The repo that the paths lie in, and what they select of it."""
    (workspace, inside), *others = workspaces_of(paths).items()
    if others:
        raise MemtendError("a fix works on one repo at a time; run it inside each")

    def focus(snapshot: Snapshot) -> frozenset[str]:
        files = selected(snapshot, inside)
        if all(files.isdisjoint(store.documents) for store in snapshot.require_stores()):
            raise MemtendError(f"{', '.join(paths)}: not part of a memory store")
        return frozenset(path for path in files if not is_absent(snapshot.tree, path))

    return workspace, focus


def run_fix(
    args: argparse.Namespace, fix: str, planner: Callable[[Snapshot, date], Plan], workspace: Workspace | None = None
) -> int:
    workspace, today = workspace or workspace_of(), options.today(args)
    with editing(workspace, fix, dry_run=not args.apply) as editor:
        plan = planner(editor.snapshot, today)
        blocking = blockers(editor.snapshot, plan, today)
        edited = editor.apply(plan)
    if args.json:
        print(json_format.dumps(plan_record(fix, edited, blocking)))
    else:
        show([*(diff_lines(edited) if args.diff else ()), *plan_lines(edited, blocking, unfolded=args.all)])
    return 0
