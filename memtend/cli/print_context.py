"""Print what an agent should load: when to look in memory, then the project, user and machine indexes.

It fits the budget, and says what it cut. It does not guess which topics matter.
A fact in an index that is drifted, failing its check, expired, lapsed or pinned ends with a caveat.
As Claude Code's SessionStart hook, it fits that host's cap, and passes in silence where there is no store.
"""

from __future__ import annotations

import argparse

from memtend.agents.session_start import opened, start_text
from memtend.cli import options
from memtend.cli.host_event import is_session_start
from memtend.gate.scoped_stores import open_scopes
from memtend.gate.snapshot import of_work_tree
from memtend.report.terminal import escape_unprintable, runnable, show
from memtend.search.session_context import context_lines, usual_budget
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--budget", type=int, metavar="BYTES", help="default: the layout's limit for an index")
    parser.add_argument("--store", metavar="FOLDER", help="only this one of the project's stores")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    if args.budget is None and is_session_start():
        snapshot = opened(workspace_of(code=args.code))
        if text := start_text(
            snapshot, options.today(args), lambda line: escape_unprintable(runnable(line)), args.store
        ):
            print(text)
        return 0
    stores = open_scopes(of_work_tree(workspace_of(code=args.code)), store=args.store)
    budget = usual_budget(stores) if args.budget is None else args.budget
    show(context_lines(stores, budget, options.today(args), lambda line: escape_unprintable(runnable(line))))
    return 0
