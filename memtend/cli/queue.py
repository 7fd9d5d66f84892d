"""List what needs doing, most urgent first: one entry for each topic and rule. No topic is edited."""

from __future__ import annotations

import argparse
from dataclasses import asdict

from memtend.api import reading
from memtend.checks import all_rules
from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.refresh_queue.tasks import read_dismissals, set_aside
from memtend.report import json_format
from memtend.report.queue_text import SHORT_ID, queue_lines, task_list
from memtend.report.terminal import escape_unprintable, show
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="list every finding, those of low priority too")
    parser.add_argument("--rule", action="append", help="only entries of this rule")
    options.add_format(parser, "markdown", help="markdown is a task list")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--dismiss", metavar="ID", help="set an entry aside until its topic changes (an id, or RULE:PATH)"
    )
    action.add_argument("--restore", metavar="ID", help="bring a dismissed entry back")
    action.add_argument("--dismissed", action="store_true", help="list the dismissed entries and their reasons")
    parser.add_argument("--reason", help="why the entry is dismissed")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    for rule in args.rule or ():
        if rule not in all_rules():
            raise MemtendError(f"unknown rule `{rule}`; {suggestion(rule, all_rules())}")
    queue = reading.queue(today=options.today(args), code=args.code)
    if args.dismiss or args.restore:
        entry = queue.named(args.dismiss or args.restore, dismissed=not args.dismiss)
        set_aside(
            workspace_of(code=args.code), entry, (args.reason or "") if args.dismiss else None, options.today(args)
        )
        print(
            escape_unprintable(
                f"Dismissed {entry.key} until the file changes." if args.dismiss else f"Restored {entry.key}."
            )
        )
        return 0
    listed = queue.dismissed if args.dismissed else queue.entries
    entries = [entry for entry in listed if entry.rule in (args.rule or [entry.rule])]
    if args.format == "json":
        print(json_format.dumps({"version": json_format.VERSION, "entries": list(map(asdict, entries))}))
    elif args.format == "markdown":
        show(task_list(entries))
    elif args.dismissed:
        reasons = read_dismissals(workspace_of())
        lines = (f"{e.fingerprint[:SHORT_ID]} {e.key}: {reasons[e.key].reason} ({reasons[e.key].day})" for e in entries)
        show(map(escape_unprintable, lines) if entries else ["No entry is dismissed."])
    else:
        show(queue_lines(queue, args.rule, unfolded=args.all))
    return 0
