"""Git's pre-push hook: stop a push whose new commits put a credential into memory, or cannot be screened."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from datetime import date

from memtend.checks.rule import Finding
from memtend.cli import options
from memtend.cli.guard import guarded
from memtend.gate.pushes import credentials_beyond
from memtend.git import log
from memtend.report.terminal import escape_unprintable, show
from memtend.report.text import grouped
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    # Each row is a local ref, its id, a remote ref and its id. A hook that ran before may have read them all.
    lines = [] if sys.stdin.isatty() else os.fsdecode(sys.stdin.buffer.read()).splitlines()
    rows = [row for row in map(str.split, lines) if len(row) >= 4]
    pushed, replaced = [row[-3] for row in rows] or ["HEAD"], [row[-1] for row in rows]
    return screen_push(pushed, replaced, options.today(args))


def screen_push(pushed: Sequence[str], replaced: Sequence[str], today: date) -> int:
    """An error exits 1 like a finding, since some installed hooks stop the push for no other code."""
    if code := guarded(lambda: _screen(pushed, replaced, today)):
        remedy = "Fix the commits" if code == 1 else "It could not be screened for credentials. Fix that"
        print(f"memtend: the push is stopped. {remedy}, then push again.")
    return min(code, 1)


def _screen(pushed: Sequence[str], replaced: Sequence[str], today: date) -> int:
    os.environ["GIT_NO_REPLACE_OBJECTS"] = "1"  # Git pushes the real commits, not those of refs/replace/.
    workspace = workspace_of()
    repo = workspace.git("a hook")
    known = [*log.fetched_tips(repo), *filter(None, (repo.resolve(old) for old in replaced if old.strip("0")))]
    found: list[Finding] = []
    for commit in filter(None, (repo.resolve(new) for new in pushed if new.strip("0"))):
        findings, problem = credentials_beyond(workspace, commit, known, today)
        if problem:
            print(
                f"memtend: the push was screened without a file that could not be read. {escape_unprintable(problem)}"
            )
        found += findings
        known.append(commit)
    show(grouped(found, None))
    return int(any(finding.blocking for finding in found))
