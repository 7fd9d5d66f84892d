"""Retires a topic: it stays in git and can be searched, but is no longer listed or held to be true."""

from __future__ import annotations

import posixpath
from datetime import date
from itertools import count

from memtend.edit.fixes.move import plan_move_to
from memtend.edit.fixes.places import require_no_conflict
from memtend.edit.fixes.selection import topic_named
from memtend.edit.plan import Plan, PlanInSteps
from memtend.edit.topic_names import is_archived
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index import index_lines
from memtend.notes.document import Document
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.paths import join, within


def plan_archive(snapshot: Snapshot, today: date, name: str) -> Plan:
    store, topic = topic_named(snapshot, name)
    if is_archived(store, topic):
        return Plan()
    require_no_conflict(topic)
    new, work = _path_in_archive(snapshot, store, topic), PlanInSteps(snapshot)
    index_lines.unlist(work, topic.path)
    moved = plan_move_to(work.snapshot, store, work.snapshot.document(topic.path) or topic, new)
    work.edit(moved.files)
    work.steps[:0] = moved.steps
    work.left += moved.left
    index_lines.follow(work, snapshot, topic.path, today)
    return work.plan(moved.renames)


def _path_in_archive(snapshot: Snapshot, store: Store, topic: Document) -> str:
    """In the archive that the store has, or else where its layout would have one."""
    shape = store.layout.shape
    # Beside code, a folder at the root would be no part of the store.
    base = topic.folder if store.site.shared_folder and not store.layout.topic_folder else store.root
    used = [record.folder for record in store.records if is_archived(store, record)]
    folder = min(used, key=len, default=join(base, shape.archive))
    stem, suffix = posixpath.splitext(posixpath.basename(topic.path))
    paths = (join(folder, f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    path = next(path for path in paths if path not in snapshot.tree.paths)
    if not shape.archive or shape.section_of or role_of(within(path, store.root), store.layout) != "record":
        raise MemtendError(
            f"{topic.path}: this layout has no archive; `memtend fix remove` takes facts out, and git keeps them"
        )
    return path
