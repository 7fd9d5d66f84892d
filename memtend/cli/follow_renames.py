"""Write the new names of renamed files, functions and scripts into the notes that cite them.

Nothing else of a note changes, and it does not count as reviewed.
"""

from __future__ import annotations

import argparse

from memtend.cli.fixing import add_fix_options, add_paths, one_workspace, run_fix
from memtend.edit.fixes.rewording import plan_renames


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    workspace, focus = one_workspace(args.paths)
    return run_fix(
        args, "follow-renames", lambda snapshot, today: plan_renames(snapshot, today, focus(snapshot)), workspace
    )
