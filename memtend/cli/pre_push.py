"""Git's pre-push hook: stop a push whose new commits put a credential into memory."""

from __future__ import annotations

import argparse
import os
import sys

from memtend.checks.rule import Finding
from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.unchecked import credentials_beyond
from memtend.gate.workspace import workspace_of
from memtend.git import graph
from memtend.report.terminal import plain, show
from memtend.report.text import grouped


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of()
    repo = workspace.git("a hook")
    # Each row is a local ref, its id, a remote ref and its id. A hook that ran before may have read them all.
    rows = [] if sys.stdin.isatty() else [row.split() for row in os.fsdecode(sys.stdin.buffer.read()).splitlines()]
    pairs = [(row[-3], row[-1]) for row in rows if len(row) >= 4] or [("HEAD", "")]
    known = [*graph.remote_tips(repo), *filter(None, (repo.resolve(old) for _, old in pairs if old.strip("0")))]
    found: list[Finding] = []
    for commit in filter(None, (repo.resolve(new) for new, _ in pairs if new.strip("0"))):
        try:
            found += credentials_beyond(workspace, commit, known, options.today(args))
        except MemtendError as error:  # Such as a broken config on an old branch, which the push does not make worse.
            print(f"memtend: the push was not screened for credentials: {plain(str(error))}")
        known.append(commit)
    if found:
        show(
            [*grouped(found, None), "memtend: the push is stopped. Take the value out of its commit, then push again."]
        )
    return int(bool(found))
