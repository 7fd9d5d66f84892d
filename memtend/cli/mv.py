"""Rename or move a topic, and update every link to it.

A new name without a slash stays in the same folder, and `.md` may be left out.
"""

from __future__ import annotations

import argparse

from memtend.cli.fixing import add_fix_options, run_fix
from memtend.edit.fixes.move import plan_move


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC", help="a path, a file stem or a name")
    parser.add_argument("new", metavar="NEW", help="a name, a path or a folder in the same store")
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    return run_fix(args, "mv", lambda snapshot, today: plan_move(snapshot, args.topic, args.new))
