"""Rank topics by the words of a question, and show the lines that match.

It matches words, not meanings: use the names, commands and error text that a note would hold.
Exit 0: there are results, confident or not. 1: nothing matches.
"""

from __future__ import annotations

import argparse

from memtend.api.reading import find
from memtend.cli import options
from memtend.report import json_format
from memtend.report.find_results import answer_lines, answer_record
from memtend.report.terminal import show
from memtend.stores.scopes import SCOPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION", help="a question, an error message or a few words")
    parser.add_argument(
        "--repo",
        action="append",
        default=[],
        metavar="PATH",
        help="search this repo, or folder of repos, in place of the current one; may be repeated",
    )
    parser.add_argument("--scope", choices=SCOPES, help="search only this scope")
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="show at most N results (default: 5)")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    question = " ".join(args.question)
    found = find(question, *args.repo, scope=args.scope, limit=args.limit, today=options.today(args), code=args.code)
    if args.json:
        print(json_format.dumps(answer_record(found)))
    else:
        show(answer_lines(found))
    return 0 if found.results else 1
