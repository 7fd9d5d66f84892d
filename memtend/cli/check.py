"""Holds the commands that run and explain the checks: `check`, `baseline` and `explain`."""

import json
import os
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from memtend import api, checks
from memtend.checks.rule import Rule
from memtend.cli.options import flag, follow_auto_memory, format_option, option, print_result, shared
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, can_be_baselined, with_findings
from memtend.gate.config import suggestion
from memtend.gate.modes import Outcome
from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_work_tree
from memtend.progress import progress_shown
from memtend.report import json_format
from memtend.report.terminal import count, escape_unprintable, paint, runnable, show
from memtend.report.text import check_lines, grouped, repo_heading
from memtend.stores.workspace import workspace_of, workspaces_of

_WIDTH = 100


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
@shared("--all", "--today", "--code", "--auto-memory")
def run_check(args: Namespace) -> int:
    """Run the checks on the work tree, the staged tree, a range of commits or the whole history."""
    follow_auto_memory(args, writes=args.fix)
    if args.dry_run and not args.fix:
        raise MemtendError("--dry-run previews the fixes, so it needs --fix")
    if args.history and (args.fix or set(args.check or ()) - {"credentials"}):
        raise MemtendError("--history looks for credentials alone, so it goes with neither --fix nor another --check")
    names, mode = args.check or checks.NAMES, {"staged": args.staged, "since": args.since, "history": args.history}
    with progress_shown():
        if args.fix:
            _fix(args, names)
        result = api.check(*args.paths, checks=names, today=args.today, code=args.code, **mode)
    if args.format in ("sarif", "github"):
        _print_for_ci(result.outcomes, args.format)
    elif args.format == "json":
        print_result(args, json_format.report(result.outcomes, "passed" if result.passed else "blocked"))
    else:
        show(_report_lines(result.outcomes, args))
    return int(not result.passed)


def _fix(args: Namespace, names: Sequence[str]) -> None:
    from memtend.edit.autofix import autofix
    from memtend.report.edit_text import edit_lines

    for workspace, paths in workspaces_of(args.paths, args.code).items():
        edited = autofix(workspace, args.today, names, paths, dry_run=args.dry_run)
        lines = list(edit_lines(edited))
        if edited.run and (args.staged or args.since):
            lines.append(f"These edits count once they are {'staged' if args.staged else 'committed'}.")
        if lines:
            print(*lines, "", sep="\n", file=sys.stdout if args.format == "text" else sys.stderr)


def _print_for_ci(outcomes: Sequence[Outcome], format: str) -> None:
    from memtend.report.ci_formats import annotation_lines, job_summary, sarif_report

    show(annotation_lines(outcomes) if format == "github" else [json.dumps(sarif_report(outcomes), indent=2)])
    if format == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(path, "a", encoding="utf-8") as stream:
            stream.write(job_summary(outcomes))


def _report_lines(outcomes: Sequence[Outcome], args: Namespace) -> Iterator[str]:
    for outcome in outcomes:
        yield from repo_heading(outcome, outcomes)
        if args.history:
            yield "Screened for credentials: the files, and every commit of every branch and tag."
        if outcome.touches_store or outcome.is_change:
            yield from check_lines(outcome, unfolded=args.all)
        else:
            yield "Nothing to check: none of these paths is part of a memory store."


@shared("--today", "--code")
def run_baseline(args: Namespace) -> int:
    """Accept the findings that block today, so that `check` and `--all-files` fail only on new ones.

    They stay in the queue and in the audit. Credentials are never accepted.
    """
    from memtend.edit.writer import locked, write_file

    workspace = workspace_of(code=args.code)
    snapshot = of_work_tree(workspace)
    snapshot.require_stores()
    blocking = [finding for finding in run_checks(snapshot, args.today) if finding.blocking]
    accepted = [finding for finding in blocking if can_be_baselined(finding)]
    refused = [finding for finding in blocking if not can_be_baselined(finding)]
    if accepted or BASELINE in snapshot.tree.paths:
        with locked(workspace):
            changed = write_file(workspace.root, BASELINE, with_findings(None, accepted))
        print(f"{BASELINE} holds {count(len(accepted), 'finding')}. {'Commit it.' if changed else 'It is unchanged.'}")
    else:
        print("There is nothing to put in a baseline.")
    if refused:
        show(["", "A credential is never baselined. These still block:", "", *grouped(refused, None)])
    return int(bool(refused))


@option("rule", "a rule or a check (default: list every rule)", "RULE", nargs="?")
@flag("--markdown", "print every rule as a Markdown page")
def run_explain(args: Namespace) -> None:
    """Say what a rule finds and why, with an example that fails and one that passes."""
    rules = checks.all_rules()
    name = _unprefixed(args.rule or "all")
    if args.markdown:
        show(_reference(rules.values()))
    elif name in rules:
        show(_manual(rules[name]))
    elif name in (*checks.NAMES, "all"):
        for check, own in groupby(rules.values(), key=lambda rule: rule.check):
            if name in ("all", check):
                show([paint(check, "bold"), *(f"  {rule.id:<23}{rule.summary}" for rule in own)])
    else:
        raise MemtendError(f"unknown rule `{name}`; {suggestion(name, rules)}")


def _manual(rule: Rule) -> Iterator[str]:
    yield textwrap.fill(f"{paint(rule.id, 'bold')}: {rule.summary}", _WIDTH)
    blocks = ("Blocks" if rule.blocks else "Does not block") + (", and is off by default" if rule.optional else "")
    yield f"Hook memory-{rule.check}. Severity {rule.severity}. {blocks}."
    for paragraph in (rule.why, f"What to do: {runnable(rule.action)}"):
        yield ""
        yield textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False, break_long_words=False)
    for title, files in (("An earlier commit held", rule.earlier), ("Found", rule.bad), ("Passes", rule.good)):
        if files:
            yield f"\n{paint(title, 'bold')}"
        for name, text in files.items():
            yield f"  {paint(name, 'dim')}"
            yield from (f"    {escape_unprintable(line)}".rstrip() for line in text.splitlines())
    yield f"\nTo silence it for one block: <!-- memtend: ignore {rule.id} -->"
    yield f"To change it for the repo: [rules.{rule.id}] in .memtend.toml"


def _reference(rules: Iterable[Rule]) -> Iterator[str]:
    """Yields the text of docs/rules.md."""
    yield "# Rules\n"
    yield "`memtend explain RULE` gives the reason for each, what to do, and examples."
    yield "A rule that blocks fails the gate. Errors and warnings fail the audit. The [config](config.md)"
    yield "can change both. `memory-all` runs every check in one process. `make docs` writes this page."
    for check, its_rules in groupby(rules, key=lambda rule: rule.check):
        yield f"\n## `memory-{check}`\n"
        yield "| Rule | Finds | Blocks | Severity |\n|---|---|---|---|"
        for rule in its_rules:
            cells = f"`{rule.id}`", rule.summary, "yes" if rule.blocks else "no", rule.severity
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
