"""Move standing facts out of an always-loaded instruction file into topics, by heading.

Only list items move, verbatim, and they leave the file only once they were read back from the store.
"""

from __future__ import annotations

import argparse

from memtend.cli.fixing import add_fix_options, run_fix
from memtend.edit.fixes.compress import plan_compress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="such as CLAUDE.md or AGENTS.md")
    parser.add_argument("--store", metavar="FOLDER", help="which store, if the repo has several")
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    return run_fix(
        args,
        "compress",
        lambda snapshot, today: plan_compress(snapshot, today, snapshot.workspace.relative(args.file), args.store),
    )
