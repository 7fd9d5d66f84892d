"""Show how many topics have review dates, expiry dates, a confidence and evidence."""

from __future__ import annotations

import argparse

from memtend.cli import options
from memtend.gate.snapshot import of_work_tree
from memtend.refresh_queue.health import health_of
from memtend.report import json_format
from memtend.report.audit import health_lines, health_record
from memtend.report.terminal import show
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    snapshot = of_work_tree(workspace_of(code=args.code))
    healths = [health_of(snapshot, store, options.today(args)) for store in snapshot.require_stores()]
    if args.json:
        print(json_format.dumps({"version": json_format.VERSION, "stores": list(map(health_record, healths))}))
    else:
        show([line for health in healths for line in ("", *health_lines(health, with_unused=True))][1:])
    return 0
