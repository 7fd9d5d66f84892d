"""Tells from pre-commit's call which mode is meant, and runs the gate."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from memtend import checks
from memtend.api.checking import judge
from memtend.cli import options
from memtend.cli.guard import guarded
from memtend.errors import MemtendError
from memtend.gate.outcome import Outcome
from memtend.gate.workspace import Workspace, workspace_of
from memtend.hooks import earlier_hook
from memtend.report.split_run import was_just_shown
from memtend.report.terminal import plain, show
from memtend.report.text import check_lines


def run(names: Sequence[str], words: Sequence[str], key: str) -> int:
    """With a `key`, a commit is judged for the hooks that follow as well."""
    parser = argparse.ArgumentParser(description=f"A pre-commit hook that checks: {', '.join(names)}.")
    parser.add_argument("files", nargs="*", help="what pre-commit passes")
    parser.add_argument("--all", action="store_true", help="list every finding, without folding")
    parser.add_argument("--fix", action="store_true", help="fix on disk what blocks and needs no author, then fail")
    options.add_today(parser)
    return guarded(lambda: _run(names, _parsed(parser, words), key))


def _parsed(parser: argparse.ArgumentParser, words: Sequence[str]) -> argparse.Namespace:
    """pre-commit passes file names with no `--` before them, and a name may start with a dash."""
    files = [word for word in words if os.path.lexists(word)]
    args = parser.parse_args([word for word in words if not os.path.lexists(word)])
    args.files += files
    return args


def _run(names: Sequence[str], args: argparse.Namespace, key: str) -> int:
    today = options.today(args)
    outcome = _judge(workspace_of(), names, args, today, key)
    # A range has a review. Its commits are made, and no edit on disk can change them.
    fixes = args.fix and outcome.blocking and not outcome.review
    report = _fixed(outcome, today, args.all) if fixes else _report(outcome, args.all)
    if report and not was_just_shown(outcome.snapshot.workspace, args.files, report):
        show(report)
    return int(bool(outcome.blocking))


def _report(outcome: Outcome, unfolded: bool) -> list[str]:
    if not outcome.found_store:
        return ["memtend: no memory store in this repo, so there is nothing to check."]
    has_news = outcome.findings or outcome.self_approvals or outcome.unknown
    return list(check_lines(outcome, unfolded=unfolded)) if has_news else []


def _fixed(outcome: Outcome, today: date, unfolded: bool) -> list[str]:
    from memtend.care.commit_fix import fix_blocking
    from memtend.report.fix_text import commit_fix_lines

    try:
        fix = fix_blocking(outcome, today)
    except MemtendError as error:  # The findings still have to be told.
        return [*_report(outcome, unfolded), plain(f"--fix changed nothing: {error}")]
    if fix is None:
        return _report(outcome, unfolded)
    return [*(_report(fix.left, unfolded) if fix.left.blocking else ()), *commit_fix_lines(fix)]


def _judge(workspace: Workspace, names: Sequence[str], args: argparse.Namespace, today: date, key: str) -> Outcome:
    since, until = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if since and until:
        return judge(workspace, (), names, today, since=since, until=until)
    paths = [workspace.relative(file) for file in args.files]
    staged = bool(workspace.repo and (os.environ.get("GIT_INDEX_FILE") or _is_bare_run(workspace, paths)))
    if key and staged and (others := set(earlier_hook.configured(checks.NAMES)) - set(names)):
        with suppress(MemtendError):  # It may be another hook's to tell.
            whole = judge(
                workspace, paths, [name for name in checks.NAMES if name in {*names, *others}], today, staged=True
            )
            parts = {name: _part(whole, name) for name in (*names, *others)}
            if not whole.unknown:
                reports = {name: _report(part, args.all) for name, part in parts.items() if not part.blocking}
                earlier_hook.record(
                    key, {name: "".join(f"{line}\n" for line in lines) for name, lines in reports.items()}
                )
                return parts[names[0]]
    return judge(workspace, paths, names, today, staged=staged)


def _part(outcome: Outcome, check: str) -> Outcome:
    """What the check alone would have found."""
    return replace(
        outcome, findings=[f for f in outcome.findings if f.rule.check == check or f.rule.id == "unreadable"]
    )


def _is_bare_run(workspace: Workspace, paths: Sequence[str]) -> bool:
    """A bare `pre-commit run` passes staged files alone, and has stashed any edits to them.

    During a merge it passes the files that conflicted, which may now differ from the other parent only.
    """
    repo = workspace.git("a hook")
    if not paths:
        return True
    others = repo.parents_of_next_commit()[1:]
    staged = {path for parent in (None, *others) for path in repo.changed_paths(parent, staged=True)}
    return staged.issuperset(paths) and repo.changed_paths().isdisjoint(paths)
