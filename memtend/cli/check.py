"""Run the checks on the work tree, the staged tree, a range of commits or the whole history."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from datetime import date

from memtend import checks
from memtend.api.checking import check
from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.outcome import Outcome
from memtend.progress import progress_shown
from memtend.report import json_format
from memtend.report.terminal import escape_unprintable, paint, show
from memtend.report.text import check_lines
from memtend.stores.workspace import Workspace, workspaces_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders or repos (default: this repo)")
    parser.add_argument(
        "--check",
        action="append",
        type=lambda name: name.removeprefix("memory-"),
        choices=checks.NAMES,
        metavar="NAME",
        help=f"only: {', '.join(checks.NAMES)}",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--staged", action="store_true", help="block only what the staged changes introduce")
    mode.add_argument("--since", metavar="REF", help="block only what the commits since REF introduce")
    mode.add_argument("--history", action="store_true", help="screen every commit of every branch for credentials")
    parser.add_argument("--fix", action="store_true", help="first fix index lines and frontmatter quoting on disk")
    parser.add_argument("--follow-renames", action="store_true", help="with --fix, give cited code its new name too")
    options.add_dry_run(parser, "with --fix, show")
    options.add_format(parser, "sarif", "github")
    parser.add_argument("--all", action="store_true", help="list every finding, without folding")
    options.add_today(parser)
    options.add_code(parser)
    options.add_auto_memory(parser)


def run(args: argparse.Namespace) -> int:
    options.follow_auto_memory(args)
    if args.follow_renames and not args.fix:
        raise MemtendError("--follow-renames edits notes, so it needs --fix")
    if args.dry_run and not args.fix:
        raise MemtendError("--dry-run previews the fixes, so it needs --fix")
    if args.history and (args.fix or set(args.check or ()) - {"credentials"}):
        raise MemtendError("--history looks for credentials alone, so it goes with neither --fix nor another --check")
    today, names = options.today(args), args.check or checks.NAMES
    mode = {"staged": args.staged, "since": args.since, "history": args.history}
    with progress_shown():
        for workspace, paths in workspaces_of(args.paths, args.code).items() if args.fix else ():
            _fix(workspace, today, names, paths, args)
        result = check(*args.paths, checks=names, today=today, code=args.code, **mode)
    outcomes, blocked = result.outcomes, not result.passed
    if args.format == "json":
        print(json_format.dumps(json_format.report(outcomes, "blocked" if blocked else "passed")))
    elif args.format == "sarif":
        from memtend.report.ci_formats import sarif_report

        print(json_format.dumps(sarif_report(outcomes)))
    elif args.format == "github":
        _print_for_github(outcomes)
    else:
        _print_text(outcomes, args)
    return int(blocked)


def _fix(
    workspace: Workspace, today: date, names: Sequence[str], paths: Sequence[str], args: argparse.Namespace
) -> None:
    from memtend.edit.autofix import autofix
    from memtend.report.fix_text import edit_lines

    edited = autofix(workspace, today, names, paths, follow_renames=args.follow_renames, dry_run=args.dry_run)
    lines = list(edit_lines(edited))
    if edited.run and (args.staged or args.since):
        lines.append(f"These edits count once they are {'staged' if args.staged else 'committed'}.")
    if lines:
        print(*lines, "", sep="\n", file=sys.stdout if args.format == "text" else sys.stderr)


def _print_for_github(outcomes: Sequence[Outcome]) -> None:
    from memtend.report import ci_formats

    show(ci_formats.annotation_lines(outcomes))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as stream:
            stream.write(ci_formats.job_summary(outcomes))


def _print_text(outcomes: Sequence[Outcome], args: argparse.Namespace) -> None:
    for outcome in outcomes:
        if len(outcomes) > 1:
            print(paint(f"== {escape_unprintable(str(outcome.snapshot.workspace.root))}", "bold"))
        if args.history:
            print("Screened for credentials: the files, and every commit of every branch and tag.")
        if outcome.touches_store or outcome.is_change:
            show(check_lines(outcome, unfolded=args.all))
        else:
            print("Nothing to check: none of these paths is part of a memory store.")
