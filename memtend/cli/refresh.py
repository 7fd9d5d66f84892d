"""Fix the index and rewrite the queue.

Adds a line for each orphan, follows renames, drops dead and repeated entries, and updates a line that still
quotes an old description. Every other byte of the index stays.
"""

from __future__ import annotations

import argparse

from memtend.api.editing import refresh
from memtend.cli import options
from memtend.report.queue_text import refresh_lines
from memtend.report.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--commit", action="store_true", help="commit the index alone, fixed for what is committed")
    options.add_dry_run(parser)
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    show(refresh_lines(refresh(commit=args.commit, dry_run=args.dry_run, today=options.today(args), code=args.code)))
    return 0
