"""Take back a fix, a refresh, a write or an import, also one that was stopped midway.

If any of its files was edited since, nothing is touched. What a hook did is undone only by its number.
"""

from __future__ import annotations

import argparse

from memtend.edit.targets import personal_target
from memtend.edit.undo import read_receipt, run_numbers, undo
from memtend.errors import MemtendError
from memtend.gate.snapshot import of_work_tree
from memtend.report.fix_text import run_line, undo_lines
from memtend.report.terminal import escape_unprintable, show
from memtend.stores.scopes import SCOPES
from memtend.stores.workspace import Workspace, workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", type=int, metavar="RUN", help="its number (default: the latest that stands)")
    parser.add_argument("--list", action="store_true", help="list the runs, the latest first, and undo nothing")
    parser.add_argument("--scope", choices=SCOPES, default="project", help="for a write to the user or machine scope")


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of()
    if args.scope != "project":
        workspace = personal_target(of_work_tree(workspace), args.scope).workspace
    if args.list:
        lines = [line for number in run_numbers(workspace) if (line := _listed(workspace, number))]
        show(lines or ["No fix has been applied here."])
    else:
        show(undo_lines(*undo(workspace, args.run)))
    return 0


def _listed(workspace: Workspace, number: int) -> str | None:
    try:
        receipt = read_receipt(workspace, number)
    except MemtendError as error:
        return escape_unprintable(f"{number:>3}  {error}")
    return run_line(receipt) if receipt else None
