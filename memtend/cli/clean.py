"""Remove what needs no judgement.

That is empty topics, facts repeated word for word, and index lines whose file is gone.
"""

from __future__ import annotations

import argparse

from memtend.cli.fixing import add_fix_options, add_paths, one_workspace, run_fix
from memtend.edit.fixes.clean import plan_clean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_fix_options(parser)


def run(args: argparse.Namespace) -> int:
    workspace, focus = one_workspace(args.paths)
    return run_fix(args, "clean", lambda snapshot, today: plan_clean(snapshot, today, focus(snapshot)), workspace)
