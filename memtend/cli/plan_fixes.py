"""Plan what would fix each stale, expired, undated or undersourced topic. Nothing is written.

Each plan has the candidate fields, what blocks it, and the next command.
"""

from __future__ import annotations

import argparse
from dataclasses import asdict

from memtend.cli import options
from memtend.cli.fixing import add_paths, one_workspace
from memtend.edit.fixes.frontmatter import proposals
from memtend.gate.snapshot import of_work_tree
from memtend.report import json_format
from memtend.report.fix_text import proposal_lines
from memtend.report.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--all", action="store_true", help="list every plan, without folding")
    parser.add_argument("--json", action="store_true", help="print the plans as JSON")
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    workspace, focus = one_workspace(args.paths)
    snapshot = of_work_tree(workspace)
    plans = list(proposals(snapshot, options.today(args), focus(snapshot)))
    if args.json:
        print(json_format.dumps({"version": json_format.VERSION, "plans": list(map(asdict, plans))}))
    else:
        show(proposal_lines(plans, unfolded=args.all))
    return 0
