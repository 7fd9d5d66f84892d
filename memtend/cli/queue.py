"""Holds the commands about upkeep: `queue`, `refresh`, `fix plan` and `topics status`."""

from argparse import Namespace
from dataclasses import asdict

from memtend import api
from memtend.checks import all_rules
from memtend.cli.options import CODE, DRY_RUN, JSON, TODAY, flag, format_option, option, print_json, today_of
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.snapshot import of_work_tree
from memtend.refresh_queue.tasks import read_dismissals, set_aside
from memtend.report.fix_text import proposal_lines
from memtend.report.queue_text import SHORT_ID, queue_lines, refresh_lines, task_list
from memtend.report.terminal import escape_unprintable, show
from memtend.stores.workspace import workspace_of


@flag("--all", "list every finding, those of low priority too")
@option("--rule", "only entries of this rule", action="append")
@format_option("markdown", help="markdown is a task list")
@option("--dismiss", "set an entry aside until its topic changes (an id, or RULE:PATH)", "ID", group="action")
@option("--restore", "bring a dismissed entry back", "ID", group="action")
@flag("--dismissed", "list the dismissed entries and their reasons", group="action")
@option("--reason", "why the entry is dismissed")
@TODAY
@CODE
def run_queue(args: Namespace) -> int:
    """List what needs doing, most urgent first: one entry for each topic and rule. No topic is edited."""
    for rule in args.rule or ():
        if rule not in all_rules():
            raise MemtendError(f"unknown rule `{rule}`; {suggestion(rule, all_rules())}")
    queue = api.queue(today=today_of(args), code=args.code)
    if args.dismiss or args.restore:
        entry = queue.named(args.dismiss or args.restore, dismissed=not args.dismiss)
        set_aside(workspace_of(code=args.code), entry, (args.reason or "") if args.dismiss else None, today_of(args))
        done = f"Dismissed {entry.key} until the file changes." if args.dismiss else f"Restored {entry.key}."
        print(escape_unprintable(done))
        return 0
    listed = queue.dismissed if args.dismissed else queue.entries
    entries = [entry for entry in listed if entry.rule in (args.rule or [entry.rule])]
    if args.format == "json":
        print_json({"entries": list(map(asdict, entries))})
    elif args.format == "markdown":
        show(task_list(entries))
    elif args.dismissed:
        reasons = read_dismissals(workspace_of())
        lines = (f"{e.fingerprint[:SHORT_ID]} {e.key}: {reasons[e.key].reason} ({reasons[e.key].day})" for e in entries)
        show(map(escape_unprintable, lines) if entries else ["No entry is dismissed."])
    else:
        show(queue_lines(queue, args.rule, unfolded=args.all))
    return 0


@flag("--commit", "commit the index alone, fixed for what is committed")
@DRY_RUN
@TODAY
@CODE
def run_refresh(args: Namespace) -> int:
    """Fix the index and rewrite the queue.

    Adds a line for each orphan, follows renames, drops dead and repeated entries, and updates a line that still
    quotes an old description. Every other byte of the index stays.
    """
    show(refresh_lines(api.refresh(commit=args.commit, dry_run=args.dry_run, today=today_of(args), code=args.code)))
    return 0


@option("paths", "only these files or folders (default: this repo)", "PATH", nargs="*")
@flag("--all", "list every plan, without folding")
@JSON
@TODAY
def run_plan(args: Namespace) -> int:
    """Plan what would fix each stale, expired, undated or undersourced topic. Nothing is written.

    Each plan has the candidate fields, what blocks it, and the next command.
    """
    from memtend.edit.fixes.frontmatter import proposals
    from memtend.edit.targets import repo_of_paths

    workspace, paths = repo_of_paths(args.paths, None)
    plans = list(proposals(of_work_tree(workspace), today_of(args), paths))
    if args.json:
        print_json({"plans": list(map(asdict, plans))})
    else:
        show(proposal_lines(plans, unfolded=args.all))
    return 0


@JSON
@TODAY
@CODE
def run_status(args: Namespace) -> int:
    """Show how many topics have review dates, expiry dates, a confidence and evidence."""
    from memtend.refresh_queue.health import health_of
    from memtend.report.audit import health_lines, health_record

    snapshot = of_work_tree(workspace_of(code=args.code))
    healths = [health_of(snapshot, store, today_of(args)) for store in snapshot.require_stores()]
    if args.json:
        print_json({"stores": list(map(health_record, healths))})
    else:
        show([line for health in healths for line in ("", *health_lines(health, with_unused=True))][1:])
    return 0
