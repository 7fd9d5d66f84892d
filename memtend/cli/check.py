"""Holds the commands that report findings: `check`, `audit`, `baseline` and `explain`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from datetime import date

from memtend import api, checks
from memtend.cli import options
from memtend.cli.options import flag, follow_auto_memory, format_option, option, print_json, today_of
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, baseline_text, can_be_baselined
from memtend.gate.config import suggestion
from memtend.gate.modes import Outcome
from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_work_tree
from memtend.progress import progress_shown
from memtend.report import json_format
from memtend.report.terminal import count, paint, show
from memtend.report.text import check_lines, grouped
from memtend.stores.workspace import Workspace, workspace_of, workspaces_of


def _unprefixed(name: str) -> str:
    """Lets the id of a hook stand for its check."""
    return name.removeprefix("memory-")


@option("paths", "files, folders or repos (default: this repo)", "PATH", nargs="*")
@option("--check", f"only: {', '.join(checks.NAMES)}", "NAME", action="append", type=_unprefixed, choices=checks.NAMES)
@flag("--staged", "block only what the staged changes introduce", group="mode")
@option("--since", "block only what the commits since REF introduce", "REF", group="mode")
@flag("--history", "screen every commit of every branch for credentials", group="mode")
@flag("--fix", "first fix index lines and frontmatter quoting on disk")
@flag("--dry-run", "with --fix, show the edits as a diff, and write nothing")
@format_option("sarif", "github")
@flag("--all", "list every finding, those of low priority too")
@options.TODAY
@options.CODE
@options.AUTO_MEMORY
def run_check(args: Namespace) -> int:
    """Run the checks on the work tree, the staged tree, a range of commits or the whole history."""
    follow_auto_memory(args, writes=args.fix)
    if args.dry_run and not args.fix:
        raise MemtendError("--dry-run previews the fixes, so it needs --fix")
    if args.history and (args.fix or set(args.check or ()) - {"credentials"}):
        raise MemtendError("--history looks for credentials alone, so it goes with neither --fix nor another --check")
    today, names = today_of(args), args.check or checks.NAMES
    mode = {"staged": args.staged, "since": args.since, "history": args.history}
    with progress_shown():
        for workspace, paths in workspaces_of(args.paths, args.code).items() if args.fix else ():
            _fix(workspace, today, names, paths, args)
        result = api.check(*args.paths, checks=names, today=today, code=args.code, **mode)
    outcomes, blocked = result.outcomes, not result.passed
    if args.format == "json":
        print_json(json_format.report(outcomes, "blocked" if blocked else "passed"))
    elif args.format == "sarif":
        from memtend.report.ci_formats import sarif_report

        print(json_format.dumps(sarif_report(outcomes)))
    elif args.format == "github":
        _print_for_github(outcomes)
    else:
        _print_text(outcomes, args)
    return int(blocked)


def _fix(workspace: Workspace, today: date, names: Sequence[str], paths: Sequence[str], args: Namespace) -> None:
    from memtend.edit.autofix import autofix
    from memtend.report.fix_text import edit_lines

    edited = autofix(workspace, today, names, paths, dry_run=args.dry_run)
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


def _print_text(outcomes: Sequence[Outcome], args: Namespace) -> None:
    for outcome in outcomes:
        _print_repo(outcome, outcomes)
        if args.history:
            print("Screened for credentials: the files, and every commit of every branch and tag.")
        if outcome.touches_store or outcome.is_change:
            show(check_lines(outcome, unfolded=args.all))
        else:
            print("Nothing to check: none of these paths is part of a memory store.")


def _print_repo(outcome: Outcome, outcomes: Sequence[Outcome]) -> None:
    if len(outcomes) > 1:
        print(paint(f"== {outcome.snapshot.workspace.root}", "bold"))


@option("paths", "folders or repos (default: this repo)", "PATH", nargs="*")
@format_option("html", help="html: one self-contained page")
@flag("--all", "list every finding, those of low priority too")
@options.TODAY
@options.CODE
@options.AUTO_MEMORY
def run_audit(args: Namespace) -> int:
    """Give the verdict on a store, with counts and freshness coverage.

    Errors and warnings fail the audit (exit 1), whether or not they are in the baseline.
    """
    from memtend.report.audit import audit_lines, health_record, html_page

    follow_auto_memory(args, writes=False)
    today = today_of(args)
    with progress_shown():
        result = api.audit(*args.paths, today=today, code=args.code)
    outcomes, needs_attention, remaining = result.outcomes, not result.passed, iter(result.stores)
    healths = [[next(remaining) for _ in outcome.snapshot.stores] for outcome in outcomes]
    if args.format == "html":
        print(html_page(outcomes, healths, today))
    elif args.format == "json":
        report = json_format.report(outcomes, "held" if needs_attention else "healthy")
        for store, health in zip(report["stores"], result.stores, strict=True):
            store.update(health_record(health))
        report["counts"] = {
            name: dict(Counter(finding[name] for finding in report["findings"])) for name in ("severity", "rule")
        }
        print_json(report)
    else:
        for outcome, stores in zip(outcomes, healths, strict=True):
            _print_repo(outcome, outcomes)
            show(audit_lines(outcome, stores, unfolded=args.all))
    return int(needs_attention)


@options.TODAY
@options.CODE
def run_baseline(args: Namespace) -> int:
    """Accept the findings that block today, so that `check` and `--all-files` fail only on new ones.

    They stay in the queue and in the audit. Credentials are never accepted.
    """
    from memtend.edit.writer import locked, write_file

    workspace = workspace_of(code=args.code)
    snapshot = of_work_tree(workspace)
    snapshot.require_stores()
    blocking = [finding for finding in run_checks(snapshot, today_of(args)) if finding.blocking]
    accepted = [finding for finding in blocking if can_be_baselined(finding)]
    refused = [finding for finding in blocking if not can_be_baselined(finding)]
    if accepted or BASELINE in snapshot.tree.paths:
        with locked(workspace):
            changed = write_file(workspace.root, BASELINE, baseline_text(accepted).encode())
        print(f"{BASELINE} holds {count(len(accepted), 'finding')}. {'Commit it.' if changed else 'It is unchanged.'}")
    else:
        print("There is nothing to put in a baseline.")
    if refused:
        show(["", "A credential is never baselined. These still block:", "", *grouped(refused, None)])
    return int(bool(refused))


@option("rule", "a rule or a check (default: list every rule)", "RULE", nargs="?")
@flag("--markdown", "print every rule as a Markdown page")
def run_explain(args: Namespace) -> int:
    """Say what a rule finds and why, with an example that fails and one that passes."""
    from memtend.report import rule_text

    rules = checks.all_rules()
    name = _unprefixed(args.rule or "all")
    if args.markdown:
        show(rule_text.reference(rules.values()))
    elif name in rules:
        show(rule_text.manual(rules[name]))
    elif name in (*checks.NAMES, "all"):
        show(rule_text.overview(rule for rule in rules.values() if name in ("all", rule.check)))
    else:
        raise MemtendError(f"unknown rule `{name}`; {suggestion(name, rules)}")
    return 0
