"""List the topics of every scope, with their descriptions."""

from __future__ import annotations

import argparse

from memtend.checks.rule import excerpt
from memtend.gate.scoped_stores import open_scopes
from memtend.gate.snapshot import of_work_tree
from memtend.index.entry_edits import described_topics
from memtend.report import json_format
from memtend.report.terminal import count, escape_unprintable, paint, show
from memtend.stores.scopes import SCOPES
from memtend.stores.workspace import workspace_of
from memtend.text.paths import within

_DESCRIPTION_WIDTH = 120
_WIDEST_NAME = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scope", choices=SCOPES, help="only this scope")
    parser.add_argument("--store", metavar="FOLDER", help="only this one of the project's stores")
    parser.add_argument("--json", action="store_true", help="print the topics as JSON")


def run(args: argparse.Namespace) -> int:
    stores = open_scopes(of_work_tree(workspace_of()), args.scope or ("project" if args.store else None), args.store)
    if args.json:
        topics = [
            {
                "scope": one.scope,
                "repo": one.snapshot.workspace.root.as_posix(),
                "path": topic.path,
                "description": about,
            }
            for one in stores
            for topic, about in described_topics(one.store)
        ]
        print(json_format.dumps({"version": json_format.VERSION, "topics": topics}))
        return 0
    for position, one in enumerate(stores):
        store = one.store
        heading = f"{one.scope}: {one.shown(store.topic_folder)} ({count(len(store.topics), 'topic')})"
        rows = {within(t.path, store.topic_folder).rpartition(".")[0]: about for t, about in described_topics(store)}
        width = min(max(map(len, rows), default=0), _WIDEST_NAME)
        show([*[""] * bool(position), paint(escape_unprintable(heading), "bold")])
        show(
            escape_unprintable(f"  {name:<{width}}  {excerpt(about, _DESCRIPTION_WIDTH)}").rstrip()
            for name, about in rows.items()
        )
    if not stores:
        print(f"There is no {args.scope} store.")
    return 0
