"""Tells from pre-commit's call which mode is meant, and runs the gate."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from memtend import checks
from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.comparison import Comparison, staged_change
from memtend.gate.modes import check_change, check_files
from memtend.gate.outcome import Outcome
from memtend.gate.snapshot import of_work_tree
from memtend.git.hook_manager import hook_manager, push_arguments
from memtend.hooks import earlier_hook
from memtend.hooks.split_run import is_later_part
from memtend.report.terminal import escape_unprintable, show
from memtend.report.text import check_lines
from memtend.stores.workspace import Workspace, workspace_of


def run(names: Sequence[str], words: Sequence[str], key: str) -> int:
    """With a `key`, a commit is also checked for the hooks that follow in this run of pre-commit."""
    args = _parse(names, words)
    workspace, today = workspace_of(), options.today(args)
    since, until = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    paths = [] if since and until else _files_to_check(workspace, args.files)
    if paths in ([], [""]) and is_later_part(workspace, names, args.files):
        return 0
    if "credentials" in names and (branch := os.environ.get("PRE_COMMIT_LOCAL_BRANCH")):
        code = _screen_push(workspace, until or branch, since or "", today)
        if code or len(names) == 1:
            return code
    if since and until:
        from memtend.gate.ranges import check_range

        outcome = check_range(workspace, since, until, today, names)
    elif paths:
        outcome = check_files(of_work_tree(workspace), today, names, paths)
    else:
        change = staged_change(workspace)
        outcome = _check_for_later_hooks(change, names[0], args.all, today, key) or check_change(change, today, names)
    # The commits of a range are made, and no edit on disk can change them.
    fixes = args.fix and outcome.blocking and not outcome.is_range
    show(_fixed(outcome, today, args.all) if fixes else _report(outcome, args.all))
    return int(bool(outcome.blocking))


def _parse(names: Sequence[str], words: Sequence[str]) -> argparse.Namespace:
    """pre-commit passes file names with no `--` before them, and a name may start with a dash."""
    parser = argparse.ArgumentParser(description=f"A pre-commit hook that checks: {', '.join(names)}.")
    parser.add_argument("files", nargs="*", help="what pre-commit passes")
    parser.add_argument("--all", action="store_true", help="list every finding, without folding")
    parser.add_argument("--fix", action="store_true", help="fix on disk what blocks and needs no author, then fail")
    options.add_today(parser)
    args = parser.parse_args([word for word in words if not os.path.lexists(word)])
    args.files += filter(os.path.lexists, words)
    return args


def _files_to_check(workspace: Workspace, files: Sequence[str]) -> list[str]:
    """Empty for a commit. With `--all-files` it is the root, since a filter in pre-commit's config may hide notes."""
    if workspace.repo and os.environ.get("GIT_INDEX_FILE"):
        return []
    words = manager.words if (manager := hook_manager()) else []
    if any(re.fullmatch(r"--all(-f.*)?|-v*av*", word) for word in words):
        return [""]
    paths = [workspace.relative(file) for file in files]
    if workspace.repo and not (paths and "--files" in words) and _is_bare_run(workspace, paths):
        return []
    return paths or [""]


def _screen_push(workspace: Workspace, pushed: str, replaced: str, today: date) -> int:
    """pre-commit tells of one ref of a push alone, and gives no range for a first push."""
    from memtend.cli.pre_push import screen_push
    from memtend.git.log import named_by_push

    return screen_push([pushed, *named_by_push(workspace.git("a hook"), push_arguments())], [replaced], today)


def _report(outcome: Outcome, unfolded: bool) -> list[str]:
    if not outcome.found_store:
        return ["memtend: no memory store in this repo, so there is nothing to check."]
    has_news = outcome.findings or outcome.self_approvals or outcome.unknown
    return list(check_lines(outcome, unfolded=unfolded)) if has_news else []


def _fixed(outcome: Outcome, today: date, unfolded: bool) -> list[str]:
    from memtend.edit.commit_fix import fix_blocking
    from memtend.report.fix_text import commit_fix_lines

    try:
        fix = fix_blocking(outcome, today)
    except MemtendError as error:  # The findings still have to be told.
        return [*_report(outcome, unfolded), escape_unprintable(f"--fix changed nothing: {error}")]
    if fix is None:
        return _report(outcome, unfolded)
    return [*(_report(fix.left, unfolded) if fix.left.blocking else ()), *commit_fix_lines(fix)]


def _check_for_later_hooks(change: Comparison, own: str, unfolded: bool, today: date, key: str) -> Outcome | None:
    """Runs the checks of all configured hooks at once, and records those that pass. None if this hook is on its own."""
    if not key or len(together := earlier_hook.configured(checks.NAMES, own)) < 2:
        return None
    with suppress(MemtendError):  # It may be another hook's to tell.
        if not (whole := check_change(change, today, together)).unknown:
            # This hook is left out of the record, so that the next run of pre-commit starts afresh.
            others = {name: _part(whole, name) for name in together if name != own}
            reports = {name: _report(part, unfolded) for name, part in others.items() if not part.blocking}
            earlier_hook.record(key, {name: "".join(f"{line}\n" for line in lines) for name, lines in reports.items()})
            return _part(whole, own)
    return None


def _part(outcome: Outcome, check: str) -> Outcome:
    """What the check alone would have found."""
    approvals = outcome.self_approvals if check == "credentials" else ()
    return replace(
        outcome,
        self_approvals=approvals,
        findings=[f for f in outcome.findings if f.rule.check == check or f.rule.id == "unreadable"],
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
