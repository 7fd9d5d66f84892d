"""Works out from pre-commit's call whether a commit, a range or files are to be checked, and runs the gate."""

import argparse
import os
import re
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from memtend import checks
from memtend.checks.rule import UNREADABLE
from memtend.errors import MemtendError
from memtend.gate.comparison import Comparison, staged_change
from memtend.gate.modes import Outcome, check_change, check_files
from memtend.gate.snapshot import of_work_tree
from memtend.git.hook_manager import hook_manager, push_arguments
from memtend.git.repo import Repo
from memtend.report.terminal import escape_unprintable, show
from memtend.report.text import check_lines
from memtend.stores.workspace import Workspace, workspace_of
from memtend.text.dates import as_of

_PRE_COMMIT_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
_LONG_LIST = 16_000
"""This counts characters. pre-commit splits a list of files at about 30,000 on Windows and 130,000 elsewhere."""
_SAME_RUN_SECONDS = 60
Recorder = Callable[[dict[str, str]], None]
"""It saves the report of each check that passed, for the hooks that follow in this run of pre-commit."""


def run(names: Sequence[str], words: Sequence[str], record: Recorder | None) -> int:
    """Runs the named checks, prints their report and returns the exit code."""
    args = _parse_arguments(names, words)
    workspace, today = workspace_of(), as_of(args.today)
    since, until = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    paths = [] if since and until else _files_to_check(workspace, args.files)
    if paths in ([], [""]) and workspace.repo and _is_later_part(workspace.repo, names, args.files):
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
        shared = _check_for_later_hooks(change, names[0], args.all, today, record) if record else None
        outcome = shared or check_change(change, today, names)
    # The commits of a range already exist, so no edit on disk can fix them.
    fixes = args.fix and outcome.blocking and not outcome.is_range
    show(_fix_and_report(outcome, today, args.all) if fixes else _report(outcome, args.all))
    return int(bool(outcome.blocking))


def _parse_arguments(names: Sequence[str], words: Sequence[str]) -> argparse.Namespace:
    """Parses the arguments. Existing files are set aside first, since a file's name may start with a dash."""
    parser = argparse.ArgumentParser(description=f"A pre-commit hook that checks: {', '.join(names)}.")
    parser.add_argument("files", nargs="*", help="what pre-commit passes")
    parser.add_argument("--all", action="store_true", help="list every finding, without folding")
    parser.add_argument("--fix", action="store_true", help="fix on disk what blocks and needs no author, then fail")
    parser.add_argument("--today", metavar="YYYY-MM-DD", help="judge as of this day (default: today in UTC)")
    args = parser.parse_args([word for word in words if not os.path.lexists(word)])
    args.files += filter(os.path.lexists, words)
    return args


def _files_to_check(workspace: Workspace, files: Sequence[str]) -> list[str]:
    """Returns no paths for a commit, and the root for `--all-files`, since pre-commit's filters may hide notes."""
    if workspace.repo and os.environ.get("GIT_INDEX_FILE"):
        return []
    words = manager.words if (manager := hook_manager()) else []
    if any(re.fullmatch(r"--all(-f.*)?|-v*av*", word) for word in words):
        return [""]
    paths = [workspace.relative(file) for file in files]
    if workspace.repo and not (paths and "--files" in words) and _is_bare_run(workspace, paths):
        return []
    return paths or [""]


def _is_later_part(repo: Repo, names: Sequence[str], files: Sequence[str]) -> bool:
    """Tells whether pre-commit has split a long list of files over several calls, and this is not the first.

    Where each call would check everything, the first is enough.
    """
    mark, last, is_long = repo.git_dir / "memtend/first-part", b"", sum(map(len, files)) > _LONG_LIST
    with suppress(OSError):
        last = mark.read_bytes() if time.time() - mark.stat().st_mtime < _SAME_RUN_SECONDS else b""
    if not (last or is_long) or not (manager := hook_manager()):
        return False
    this_run = f"{manager.pid} {manager.started} {','.join(names)} ".encode()
    this_part = this_run + b"%d" % zlib.crc32(ascii(files).encode())
    if last.startswith(this_run):
        return last != this_part
    if is_long:
        with suppress(OSError):
            mark.parent.mkdir(exist_ok=True)
            mark.write_bytes(this_part)
    return False


def _screen_push(workspace: Workspace, pushed: str, replaced: str, today: date) -> int:
    """Screens a push for credentials. pre-commit names only one of its refs, so git's arguments supply the rest."""
    from memtend.cli.hooks import screen_push
    from memtend.git.log import named_by_push

    return screen_push([pushed, *named_by_push(workspace.git("a hook"), push_arguments())], [replaced], today)


def _report(outcome: Outcome, show_all: bool) -> list[str]:
    """Returns the lines to print, which are none if there is nothing to tell."""
    if not outcome.found_store:
        return ["memtend: no memory store in this repo, so there is nothing to check."]
    has_news = outcome.findings or outcome.self_approvals or outcome.unknown
    return list(check_lines(outcome, unfolded=show_all)) if has_news else []


def _fix_and_report(outcome: Outcome, today: date, show_all: bool) -> list[str]:
    from memtend.edit.autofix import fix_blocking
    from memtend.report.edit_text import commit_fix_lines

    try:
        fix = fix_blocking(outcome, today)
    except MemtendError as error:  # The findings must still be reported.
        return [*_report(outcome, show_all), escape_unprintable(f"--fix changed nothing: {error}")]
    if fix is None:
        return _report(outcome, show_all)
    return [*(_report(fix.left, show_all) if fix.left.blocking else ()), *commit_fix_lines(fix)]


def _check_for_later_hooks(change: Comparison, own: str, show_all: bool, today: date, save: Recorder) -> Outcome | None:
    """Runs the checks of all configured hooks at once, and returns this hook's outcome, or None if that cannot work."""
    if len(together := _configured_checks(own)) < 2:
        return None
    with suppress(MemtendError):  # The error may belong to another hook's check, which then reports it.
        if not (whole := check_change(change, today, together)).unknown:
            # This hook is left out of the record, so that the next run of pre-commit starts afresh.
            others = {name: _outcome_of_one_check(whole, name) for name in together if name != own}
            reports = {name: _report(part, show_all) for name, part in others.items() if not part.blocking}
            save({name: "".join(f"{line}\n" for line in lines) for name, lines in reports.items()})
            return _outcome_of_one_check(whole, own)
    return None


def _configured_checks(own: str) -> list[str]:
    """Guesses which checks have a hook in pre-commit's config. A wrong guess costs only time."""
    configs = b"".join(Path(name).read_bytes() for name in _PRE_COMMIT_CONFIGS if os.access(name, os.R_OK))
    named = [check for check in checks.NAMES if f"memory-{check}".encode() in configs]
    # If the running hook is not named, the config has an unusual file name and may hold them all.
    return named if own in named else list(checks.NAMES)


def _outcome_of_one_check(outcome: Outcome, check: str) -> Outcome:
    findings = [finding for finding in outcome.findings if finding.rule.check == check or finding.rule is UNREADABLE]
    return replace(outcome, findings=findings, self_approvals=outcome.self_approvals if check == "credentials" else ())


def _is_bare_run(workspace: Workspace, paths: Sequence[str]) -> bool:
    """Tells whether the paths look like those of a bare `pre-commit run`: staged, and with any edits stashed."""
    repo = workspace.git("a hook")
    if not paths:
        return True
    # During a merge it passes the files that conflicted, which may now differ from the other parent only.
    others = repo.parents_of_next_commit()[1:]
    staged = {path for parent in (None, *others) for path in repo.changed_paths(parent, staged=True)}
    return staged.issuperset(paths) and repo.changed_paths().isdisjoint(paths)
