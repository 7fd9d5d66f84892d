"""Merge three versions of an index into OURS. Git runs this; `memtend init` tells it to.

Exit 0: merged. 3: OURS holds conflict markers. Anything else: OURS is untouched, and git's own merge should run.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from memtend.edit.writer import write_file
from memtend.index.merge import merge_index

CONFLICT = 3
"""Not 1, which is also how a broken Python exits."""
LEFT_TO_GIT = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("base", "ours", "theirs"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("--marker-size", type=int, default=7)
    parser.add_argument("--path", default="MEMORY.md", help="where the index is in the repo")


def run(args: argparse.Namespace) -> int:
    base, ours, theirs = (file.read_bytes() for file in (args.base, args.ours, args.theirs))
    merged = merge_index(base, ours, theirs, args.path, args.marker_size)
    if merged is None:
        return LEFT_TO_GIT
    # OURS is a temporary file that git made for this call alone, so it needs no lock.
    write_file(args.ours.parent, args.ours.name, merged.data)
    return CONFLICT if merged.conflicts else 0
