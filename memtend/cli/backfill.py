"""Give topics the review and expiry dates that they lack.

`last_reviewed` is the day of the last commit (the time of the file, if it has none), and `fresh_until` is one
stale window later. No value is overwritten. An old topic is stale at once, and that does not block the commit.
"""

from __future__ import annotations

import argparse

from memtend.cli.fixing import add_fix_options, add_paths, one_workspace, run_fix
from memtend.edit.fixes.frontmatter import plan_backfill


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    workspace, focus = one_workspace(args.paths)
    return run_fix(args, "backfill", lambda snapshot, today: plan_backfill(snapshot, today, focus(snapshot)), workspace)
