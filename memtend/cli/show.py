"""Print a topic, by its name or path. Credentials are masked. The project's comes before the user's."""

from __future__ import annotations

import argparse
import sys

from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.snapshot import of_work_tree
from memtend.gate.workspace import workspace_of
from memtend.recall.scopes import SCOPES, open_scopes
from memtend.recall.screening import masked
from memtend.recall.topic_names import topics_named
from memtend.report.terminal import plain, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--scope", choices=SCOPES, help="look only in this scope")
    parser.add_argument("--store", metavar="FOLDER", help="look only in this one of the project's stores")
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    stores = open_scopes(
        of_work_tree(workspace_of(code=args.code)), args.scope or ("project" if args.store else None), args.store
    )
    found = [(one, topic) for one in stores for topic in topics_named(one.store, args.name)]
    if not found:
        stems = [topic.stem for one in stores for topic in one.store.topics]
        near = suggestion(args.name, stems)
        advice = near if near.startswith("did you") else "`memtend topics list` shows them all"
        raise MemtendError(f"no topic is named `{masked(args.name)}`; {advice}")
    (one, topic), others = found[0], found[1:]
    if topic.error:
        raise MemtendError(f"{one.shown(topic.path)}: {topic.error}")
    show("\t".join(map(plain, line.split("\t"))) for line in topic.text.removesuffix("\n").split("\n"))
    if others:
        also = ", ".join(f"{other.shown(note.path)} ({other.scope})" for other, note in others)
        print(plain(f"That was {one.shown(topic.path)}. The name also fits {also}."), file=sys.stderr)
    return 0
