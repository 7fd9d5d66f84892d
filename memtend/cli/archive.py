"""Move a topic to the archive, where it can still be found but is not held to be true. Links and the index follow."""

from __future__ import annotations

import argparse

from memtend.api.correcting import archive
from memtend.cli.correcting import add_options, report, shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC", help="a path, a file stem or a name")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "archive", archive(args.topic, **shared(args)))
