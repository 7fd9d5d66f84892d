"""Take facts out of a note, each with its code and the lines nested under it.

Pick a fact by its line, or by some of its words. Words that are a whole sentence take out only that sentence.
"""

from __future__ import annotations

import argparse

from memtend.api.correcting import remove
from memtend.cli.correcting import add_options, report, shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC[:LINE]", help="a path, a file stem or a name; or an index")
    parser.add_argument("facts", nargs="*", metavar="WORDS", help="of one fact each")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "remove", remove(args.topic, args.facts, **shared(args)))
