"""Holds the commands about upkeep: `audit`, `verify`, `queue`, `refresh`, `fix plan` and `topics status`."""

import os
import re
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from memtend import api
from memtend.checks import all_rules
from memtend.cli.options import flag, follow_auto_memory, format_option, option, print_result, shared
from memtend.errors import MemtendError, UnreadableError
from memtend.gate.config import suggestion
from memtend.gate.snapshot import of_work_tree
from memtend.notes.source import decode
from memtend.progress import progress_shown
from memtend.refresh_queue.health import health_of
from memtend.refresh_queue.tasks import read_dismissals, set_aside
from memtend.report import audit, queue_text
from memtend.report.terminal import say, show
from memtend.stores.workspace import workspace_of, workspaces_of


@option("paths", "folders or repos (default: this repo)", "PATH", nargs="*")
@format_option("html", help="html is one self-contained page")
@shared("--all", "--today", "--code", "--auto-memory")
def run_audit(args: Namespace) -> int:
    """Give the verdict on a store, with counts and freshness coverage.

    Errors and warnings fail the audit (exit 1), whether or not they are in the baseline.
    """
    follow_auto_memory(args, writes=False)
    with progress_shown():
        result = api.audit(*args.paths, today=args.today, code=args.code)
    if args.format == "json":
        print_result(args, audit.audit_record(result))
    else:
        show(audit.audit_lines(result, args.all) if args.format == "text" else [audit.html_page(result, args.today)])
    return int(not result.passed)


@option("paths", "only these notes or folders; with --holds, one fact as PATH:LINE", "PATH", nargs="*")
@flag("--all", f"list every fact to check, and not only the first {api.ONE_SITTING}")
@option("--holds", "record that the fact holds, and on what", "EVIDENCE", nargs="*", group="record")
@option("--record", "record many: a line of JSON for each, or - for standard input", "FILE", group="record")
@shared("--json", "--dry-run", "--today", "--code", "--auto-memory")
def run_verify(args: Namespace) -> int:
    """List the facts to check against the code, the most doubtful first. Or record that one holds.

    Evidence is what in the code bears a fact out, by its path from the root:
      src/dues.py:40-58   these lines; name the few that would have to change
      src/plugins         something is at this path
      'src/plugins/*.py'  the glob matches what it does today; use it for a count or a complete list
    A line for --record is {"path": "CLAUDE.md", "line": 7, "evidence": ["src/dues.py:40-58"]}.
    A bad record is named and skipped, and the exit code is then 1.
    """
    if args.holds is not None or args.record is not None:
        return _record(args)
    follow_auto_memory(args, writes=False)
    listed = api.verify(*args.paths, limit=None if args.all else api.ONE_SITTING, today=args.today, code=args.code)
    print_result(args, queue_text.verify_record(listed), queue_text.verify_lines(listed))
    return 0


def _record(args: Namespace) -> int:
    from memtend.edit.verify import Verdict, read_verdicts, record_verdicts

    place = None
    if args.holds is not None:
        if len(args.paths) != 1 or not (place := re.fullmatch(r"(.+):(\d{1,9})(?:-\d+)?:?", args.paths[0])):
            raise MemtendError("--holds needs one fact before it, as PATH:LINE")
        args.paths = [place[1]] if os.path.lexists(place[1]) and not args.auto_memory else []
    follow_auto_memory(args, writes=True)
    workspace, (inside, *_) = next(iter(workspaces_of(args.paths, args.code).items()))
    try:
        data = b"" if place else sys.stdin.buffer.read() if args.record == "-" else Path(args.record).read_bytes()
        verdicts, bad = read_verdicts(decode(data).text, "standard input" if args.record == "-" else args.record)
    except UnreadableError as error:
        raise MemtendError(f"{args.record}: {error}") from None
    if place:
        verdicts = [Verdict(inside or place[1], int(place[2]), args.holds)]
    edited = record_verdicts(workspace, verdicts, args.today, dry_run=args.dry_run)
    notes = {"recorded": edited.plan.steps, "skipped": [*bad, *edited.plan.left]}
    record = {key: [note._asdict() for note in own] for key, own in notes.items()}
    print_result(args, record, queue_text.recorded_lines(edited, notes["skipped"]))
    return int(bool(notes["skipped"]))


@shared("--all")
@option("--rule", "only entries of this rule", action="append")
@format_option("markdown", help="markdown is a task list")
@option("--dismiss", "set an entry aside until its topic changes (an id, or RULE:PATH)", "ID", group="action")
@option("--restore", "bring a dismissed entry back", "ID", group="action")
@flag("--dismissed", "list the dismissed entries and their reasons", group="action")
@option("--reason", "with --dismiss: why", "TEXT", default="")
@shared("--today", "--code")
def run_queue(args: Namespace) -> None:
    """List what needs doing, most urgent first: one entry for each topic and rule. No topic is edited."""
    for rule in args.rule or ():
        if rule not in all_rules():
            raise MemtendError(f"unknown rule `{rule}`; {suggestion(rule, all_rules())}")
    queue = api.queue(today=args.today, code=args.code)
    listed = queue.dismissed if args.dismissed else queue.entries
    entries = [entry for entry in listed if entry.rule in (args.rule or [entry.rule])]
    if args.dismiss or args.restore:
        entry = queue.named(args.dismiss or args.restore, dismissed=not args.dismiss)
        set_aside(workspace_of(code=args.code), entry, args.reason if args.dismiss else None, args.today)
        say(f"Dismissed {entry.key} until the file changes." if args.dismiss else f"Restored {entry.key}.")
    elif args.format != "text":
        print_result(args, {"entries": list(map(asdict, entries))}, queue_text.task_list(entries))
    elif args.dismissed:
        show(queue_text.dismissed_lines(entries, read_dismissals(workspace_of())))
    else:
        show(queue_text.queue_lines(queue, args.rule, unfolded=args.all))


@flag("--commit", "commit the index alone, fixed for what is committed")
@shared("--dry-run", "--today", "--code")
def run_refresh(args: Namespace) -> None:
    """Fix the index and rewrite the queue.

    Adds a line for each orphan, follows renames, drops dead and repeated entries, and updates a line that still
    quotes an old description. Every other byte of the index stays.
    """
    done = api.refresh(commit=args.commit, dry_run=args.dry_run, today=args.today, code=args.code)
    show(queue_text.refresh_lines(done))


@option("paths", "only these files or folders (default: this repo)", "PATH", nargs="*")
@flag("--all", "list every plan, without folding")
@shared("--json", "--today")
def run_plan(args: Namespace) -> None:
    """Plan what would fix each stale, expired, undated or undersourced topic. Nothing is written.

    Each plan has the candidate fields, what blocks it, and the next command.
    """
    from memtend.edit.fixes.frontmatter import proposals
    from memtend.edit.topics import repo_of_paths

    workspace, paths = repo_of_paths(args.paths, None)
    plans = list(proposals(of_work_tree(workspace), args.today, paths))
    print_result(args, {"plans": list(map(asdict, plans))}, queue_text.proposal_lines(plans, unfolded=args.all))


@shared("--json", "--today", "--code")
def run_status(args: Namespace) -> None:
    """Show how many topics have review dates, expiry dates, a confidence and evidence."""
    snapshot = of_work_tree(workspace_of(code=args.code))
    pairs = [(store, health_of(snapshot, store, args.today)) for store in snapshot.require_stores()]
    lines = [line for store, health in pairs for line in ("", *audit.health_lines(store, health, with_unused=True))]
    print_result(args, {"stores": [audit.health_record(health) for _, health in pairs]}, lines[1:])
