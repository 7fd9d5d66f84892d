"""Bring an index that is over its budget under the limit.

Whole sections move verbatim, the last first, into sub-indexes named MEMORY-<section>.md that the index links to.
"""

from __future__ import annotations

import argparse

from memtend.cli.fixing import add_fix_options, add_paths, one_workspace, run_fix
from memtend.edit.fixes.split import plan_split


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", action="store_true", required=True, help="move sections into sub-indexes")
    add_paths(parser)
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    workspace, focus = one_workspace(args.paths)
    return run_fix(args, "index", lambda snapshot, today: plan_split(snapshot, today, focus(snapshot)), workspace)
