"""Refuse pushes that introduce blocking findings. On the server: `memtend pre-receive --install REPO.git`.

Git then runs `memtend pre-receive` for each push. The config and baselines are never those of the push:
they are the default branch's as it stands, or else, where REPO.git holds a .memtend.toml, the ones there.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.config import CONFIG
from memtend.gate.pushes import CheckedRef, check_push, read_updates
from memtend.gate.self_approval import EDITS_TO_THE_GATE
from memtend.report.terminal import escape_unprintable, show
from memtend.report.text import change_verdict, grouped, self_approval_lines
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--install", nargs="?", const=".", metavar="REPO", help="install the hook (default: here)")
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    if args.install is not None:
        return _install(Path(args.install))
    if sys.stdin.isatty():
        raise MemtendError("git runs this on a push. To set that up: `memtend pre-receive --install REPO.git`")
    os.environ["GIT_NO_REPLACE_OBJECTS"] = "1"  # A pushed refs/replace/ would show the gate other commits.
    updates = read_updates(os.fsdecode(sys.stdin.buffer.read()))
    judged = list(check_push(workspace_of(), updates, options.today(args)))
    for one in judged:
        show(_lines(one))
    if refused := any(one.outcome.blocking for one in judged):
        print("memtend: the push is refused, and no ref has moved. Fix the commits, then push again.")
    return int(refused)


def _lines(judged: CheckedRef) -> Iterator[str]:
    outcome = judged.outcome
    if not (outcome.blocking or outcome.self_approvals or judged.terms.problem):
        return
    yield f"memtend: {escape_unprintable(judged.ref)}"
    if judged.terms.problem:
        problem = escape_unprintable(judged.terms.problem)
        yield f"Judged without this file, until it is fixed on the default branch: {problem}"
    yield from grouped(outcome.blocking, None)
    yield from self_approval_lines(outcome)
    if outcome.blocking and any(approval.kind in EDITS_TO_THE_GATE for approval in outcome.self_approvals):
        yield "A push is judged by the server's config and baselines, not by its own."
    yield change_verdict(outcome)


def _install(folder: Path) -> int:
    from memtend.install.git_hooks import install_pre_receive

    if not folder.is_dir():
        raise MemtendError(f"{folder}: no such folder")
    workspace = workspace_of(folder)
    hook, changed, moved = install_pre_receive(workspace)
    pinned = workspace.git("pre-receive").common_dir / CONFIG
    print(f"{'Installed' if changed else 'Already installed:'} {escape_unprintable(str(hook))}")
    if moved:
        print(escape_unprintable(f"The hook that was there is now {moved}, and runs once memtend has passed a push."))
    if pinned.is_file():
        print(f"Pushes are judged by {escape_unprintable(str(pinned))}.")
    else:
        print("Pushes are judged by the config and baselines of the default branch, as it stands before each push.")
        print(f"To put them beyond the reach of any push, create {escape_unprintable(str(pinned))} (it may be empty).")
    return 0
