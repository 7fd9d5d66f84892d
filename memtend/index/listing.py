"""Gives new topics their lines in the index."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_position import insertions
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.stores.entries import Entry, entries, orphans
from memtend.stores.store import Store


def store_at(snapshot: Snapshot, root: str) -> Store:
    return next(store for store in snapshot.stores if store.root == root)


def entries_by_topic(store: Store) -> dict[str | None, Entry]:
    found = [entry for index in store.indexes for entry in entries(store, index)]
    return {entry.path: entry for entry in reversed(found)}


def index_edits(after: Snapshot, root: str, topics: Sequence[Document]) -> dict[str, bytes]:
    """The indexes with a line for each topic that has none. `after` holds the topics already.

    A line is worded from the document given, which may be a draft with a description that the file lacks.
    Unlike a refresh, this also lists a topic that another happens to link to.
    """
    store, files = store_at(after, root), {}
    if store.index_path is None or not topics:
        return {}
    if store.index is None:
        if os.path.lexists(after.workspace.root / store.index_path):
            raise MemtendError(f"{store.index_path}: git ignores it or the config leaves it out, so it takes no line")
        files[store.index_path] = b"# Memory\n"
        after = after.edited(files)
        store = store_at(after, root)
    listed, lost = entries_by_topic(store), set(orphans(store))
    unlisted = [topic for topic in topics if topic.path not in listed]
    edits: dict[Document, list[Edit]] = {}
    for index, _, edit in insertions(store, [index for index in store.indexes if index not in lost], unlisted):
        if index.error or index.is_in_conflict:
            raise MemtendError(f"{index.path}: {index.error or 'it is in conflict'}; fix that first")
        edits.setdefault(index, []).append(edit)
    files |= {index.path: index.source.edited(own) for index, own in edits.items()}
    store = store_at(after.edited(files), root)
    reached = {store.resolve(index, link) for index in store.indexes for link in index.links}
    if any(topic.path not in reached for topic in unlisted):
        raise MemtendError(f"{store.index_path}: a new line would be no entry; close its open code block or comment")
    return files


def described_topics(store: Store) -> list[tuple[Document, str]]:
    """Each topic with its description: its own, else its index line's, else its title."""
    hooks = {path: entry.description for path, entry in entries_by_topic(store).items()}
    return [(topic, topic.outline.description or hooks.get(topic.path) or topic.title) for topic in store.topics]
