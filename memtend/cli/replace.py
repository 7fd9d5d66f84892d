"""Put new words in the place of old ones, and change nothing else.

OLD must stand in one place only: give more words, or the line. What the gate would block is refused (exit 1).
"""

from __future__ import annotations

import argparse

from memtend.api import day
from memtend.api.correcting import replace
from memtend.cli.correcting import add_options, report, shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC[:LINE]", help="a path, a file stem or a name; or an index")
    parser.add_argument("old", metavar="OLD", help="words of the note, however they are wrapped")
    parser.add_argument("new", metavar="NEW", help="what they should say")
    parser.add_argument("--whole", action="store_true", help="replace all of the fact that has those words")
    parser.add_argument("--until", metavar="YYYY-MM-DD", help="the last day on which the fact can be trusted")
    parser.add_argument("--check", action="append", default=[], metavar="TEST", help="what bears it out, as in `write`")
    parser.add_argument(
        "--source", default="", metavar="TEXT", help="with --whole: a path, URL or command that shows it"
    )
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    until = day(args.until, "--until") if args.until else None
    given = {"whole": args.whole, "until": until, "checks": args.check, "source": args.source} | shared(args)
    return report(args, "replace", replace(args.topic, args.old, args.new, **given))
