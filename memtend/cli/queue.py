"""List what needs doing, most urgent first: one entry for each topic and rule. No topic is edited."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import asdict

from memtend.care.dismissals import Dismissal, content_digest, read_dismissals, write_dismissals
from memtend.care.queue import Queue, QueueEntry, build_queue, write_queue
from memtend.care.writer import locked
from memtend.checks import all_rules
from memtend.checks.credentials import CREDENTIAL, screen_for
from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.findings import find
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.gate.workspace import workspace_of
from memtend.report import json_format
from memtend.report.queue_text import SHORT_ID, queue_lines, task_list
from memtend.report.terminal import plain, show

_SHORT_VIEW = 10
_SHORTEST_ID = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help=f"list every entry, not the first {_SHORT_VIEW}")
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
    snapshot = of_work_tree(workspace_of(code=args.code))
    snapshot.require_stores()
    queue = build_queue(snapshot, find(snapshot, options.today(args)))
    if args.dismiss or args.restore:
        return _set_aside(snapshot, queue, args)
    listed = queue.dismissed if args.dismissed else queue.entries
    entries = [entry for entry in listed if entry.rule in (args.rule or [entry.rule])]
    if args.format == "json":
        print(json_format.dumps({"version": json_format.VERSION, "entries": list(map(asdict, entries))}))
    elif args.format == "markdown":
        show(task_list(entries))
    elif args.dismissed:
        reasons = read_dismissals(snapshot.workspace)
        lines = (f"{e.fingerprint[:SHORT_ID]} {e.key}: {reasons[e.key].reason} ({reasons[e.key].day})" for e in entries)
        show(map(plain, lines) if entries else ["No entry is dismissed."])
    else:
        show(queue_lines(entries if args.all else entries[:_SHORT_VIEW], entries, len(queue.dismissed)))
    return 0


def _set_aside(snapshot: Snapshot, queue: Queue, args: argparse.Namespace) -> int:
    entry = _named(queue.entries if args.dismiss else queue.dismissed, args.dismiss or args.restore)
    if args.dismiss:
        if not (args.reason or "").strip():
            raise MemtendError("--dismiss needs a --reason, so that the next reader knows why")
        if entry.rule == CREDENTIAL.id:
            raise MemtendError("a credential cannot be dismissed; remove it, or mark it `pragma: allowlist secret`")
        if screen_for(snapshot.settings)(args.reason):
            raise MemtendError("the --reason holds a credential, so it was not stored")
    with locked(snapshot.workspace):
        dismissals = read_dismissals(snapshot.workspace)
        dismissals.pop(entry.key, None)
        if args.dismiss:
            content = content_digest(snapshot.document(entry.path))
            dismissals[entry.key] = Dismissal(args.reason, options.today(args).isoformat(), content)
        write_dismissals(snapshot.workspace, dismissals)
        write_queue(snapshot, options.today(args))
    print(plain(f"Dismissed {entry.key} until the file changes." if args.dismiss else f"Restored {entry.key}."))
    return 0


def _named(entries: Sequence[QueueEntry], name: str) -> QueueEntry:
    found = [e for e in entries if e.key == name or (len(name) >= _SHORTEST_ID and e.fingerprint.startswith(name))]
    if len(found) != 1:
        problem = "several entries have" if found else "no entry has"
        raise MemtendError(f"{problem} the id `{name}`; `memtend queue --all` shows the ids")
    return found[0]
