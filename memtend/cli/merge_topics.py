"""Move the text of one topic to the end of another, word for word, and remove the first.

The text keeps its title and expiry. Links and the index follow.
A fact that the other topic has already is not repeated.
"""

from __future__ import annotations

import argparse

from memtend.api.correcting import merge
from memtend.cli.correcting import add_options, report, shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC", help="a path, a file stem or a name")
    parser.add_argument("into", metavar="INTO", help="the topic that stays")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "merge", merge(args.topic, args.into, **shared(args)))
