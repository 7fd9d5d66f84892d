"""Add facts to a topic, or start one, in the store's own layout. The index is kept up to date.

A credential, a weak description and a second topic on the same ground are refused (exit 1), and nothing is written.
So is a fact that gives an old one another value, until you say --replace or --keep-both.
A fact that is true only for now is written and reported: give it --until, or a --check that the code passes.
"""

from __future__ import annotations

import argparse

from memtend.api import day
from memtend.api.editing import write
from memtend.cli import options
from memtend.edit.screening import masked
from memtend.errors import MemtendError
from memtend.report import json_format
from memtend.report.terminal import show
from memtend.report.write_text import written_lines, written_record
from memtend.stores.scopes import SCOPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a topic to extend, or the name of a new one")
    parser.add_argument("--fact", action="extend", nargs="+", required=True, metavar="TEXT", help="one fact each")
    parser.add_argument("--description", default="", metavar="TEXT", help="for a new topic: when to open it")
    parser.add_argument("--scope", choices=SCOPES, default="project", help="whom it is true of (default: project)")
    parser.add_argument("--store", metavar="FOLDER", help="which store, where the project has several")
    parser.add_argument("--separate", action="store_true", help="record that a look-alike is another subject")
    restated = parser.add_mutually_exclusive_group()
    restated.add_argument("--replace", action="store_true", help="drop an old fact that gives another value")
    restated.add_argument("--keep-both", action="store_true", help="keep such a fact beside the new one")
    parser.add_argument("--until", metavar="YYYY-MM-DD", help="the last day on which the facts can be trusted")
    parser.add_argument(
        "--check",
        action="append",
        default=[],
        metavar="TEST",
        help='what bears the facts out: PATH has "TEXT", PATH lacks "TEXT", PATH exists or PATH is absent',
    )
    parser.add_argument("--source", default="", metavar="TEXT", help="a path, URL or command that shows it")
    parser.add_argument("--type", default="", help="for a new topic, such as feedback or reference (default: project)")
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON")
    options.add_dry_run(parser)
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    try:
        today, until = options.today(args), day(args.until, "--until") if args.until else None
    except MemtendError as error:
        raise MemtendError(masked(str(error))) from None
    given = {name: getattr(args, name) for name in ("description", "scope", "store", "separate", "source", "type")}
    given |= {"checks": args.check, "until": until, "dry_run": args.dry_run, "today": today, "code": args.code}
    given["if_restated"] = "replace" if args.replace else "keep-both" if args.keep_both else "ask"
    written = write(args.name, args.fact, **given)
    if args.json:
        print(json_format.dumps(written_record(written)))
    else:
        show(written_lines(written))
    return int(written.outcome == "refused")
