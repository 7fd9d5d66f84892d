"""Record that you checked a topic against its evidence.

Sets `last_reviewed` to today. An expiry that was one stale window after the last review moves with it.
"""

from __future__ import annotations

import argparse

from memtend.api import day
from memtend.cli.fixing import add_fix_options, run_fix
from memtend.edit.fixes.frontmatter import plan_review


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topics", nargs="+", metavar="TOPIC", help="a path, a file stem or a name")
    parser.add_argument("--until", metavar="YYYY-MM-DD", help="set the expiry as well")
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    until = day(args.until, "--until") if args.until else None
    return run_fix(args, "review", lambda snapshot, today: plan_review(snapshot, today, args.topics, until))
