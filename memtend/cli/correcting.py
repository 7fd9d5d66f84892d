"""What the commands that correct memory share."""

from __future__ import annotations

import argparse
from typing import Any

from memtend.cli import options
from memtend.cli.fixing import add_fix_options
from memtend.edit.fixes.corrected import Corrected
from memtend.report import json_format
from memtend.report.terminal import show
from memtend.report.write_text import corrected_lines, corrected_record
from memtend.stores.scopes import SCOPES


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scope", choices=SCOPES, default="project", help="whose memory it is (default: project)")
    add_fix_options(parser)
    options.add_code(parser)


def shared(args: argparse.Namespace) -> dict[str, Any]:
    return {"scope": args.scope, "dry_run": not args.apply, "today": options.today(args), "code": args.code}


def report(args: argparse.Namespace, fix: str, corrected: Corrected) -> int:
    if args.json:
        print(json_format.dumps(corrected_record(fix, corrected)))
    else:
        show(corrected_lines(corrected, diff=args.diff, unfolded=args.all))
    return int(corrected.outcome == "refused")
