"""Give a topic a new description: in its frontmatter and any index line that quotes it, or else in its index line."""

from __future__ import annotations

import argparse

from memtend.api.correcting import describe
from memtend.cli.correcting import add_options, report, shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC", help="a path, a file stem or a name")
    parser.add_argument("description", metavar="TEXT", help="what it tells, or when to open it")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "describe", describe(args.topic, args.description, **shared(args)))
