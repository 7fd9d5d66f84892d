"""Keeps the index in step with a correction, and leaves its old faults alone."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from memtend.edit.fixes.places import require_no_conflict
from memtend.edit.meaning import without_lines
from memtend.edit.plan import Note, PlanInSteps
from memtend.gate.snapshot import Snapshot
from memtend.index.past import Past
from memtend.index.regenerate import Scope, regenerate
from memtend.stores.entries import Entry, entries, orphans


class _JustBefore(Past):
    """The description that a correction replaces may not be committed yet."""

    def descriptions(self, path: str) -> Iterator[str]:
        yield from (note.outline.description for note in filter(None, [self._now.document(path)]))
        yield from super().descriptions(path)


def entries_for(snapshot: Snapshot, path: str) -> list[Entry]:
    listed = (entry for store in snapshot.stores for index in store.indexes for entry in entries(store, index))
    return [entry for entry in listed if entry.path == path]


def unlist(work: PlanInSteps, path: str) -> None:
    """An entry that also holds a fact or another link stays."""
    listed = entries_for(work.snapshot, path)
    work.left += (Note(e.index.path, e.line, "it says more than a link does") for e in listed if not e.stands_alone)
    for index in dict.fromkeys(entry.index for entry in listed if entry.stands_alone):
        require_no_conflict(index)
        lines = [(entry.line, entry.end_line) for entry in listed if entry.index is index and entry.stands_alone]
        steps = (Note(index.path, first, "remove the topic's line") for first, _ in lines)
        work.edit({index.path: without_lines(index, lines)}, steps)


def follow(work: PlanInSteps, before: Snapshot, path: str, today: date) -> None:
    """Requotes the description of the topic at `path`, and lists any topic that lost the only link to it."""
    was, now = ({note.path for store in side.stores for note in orphans(store)} for side in (before, work.snapshot))
    old, new = (note.outline.description if (note := side.document(path)) else "" for side in (before, work.snapshot))
    covered = (now - was) | ({path} if new and new != old else set())
    if covered:
        scope = Scope(kinds=frozenset({"described", "added"}), covers=covered.__contains__)
        plan = regenerate(work.snapshot, today, scope, _JustBefore(before)).plan
        work.edit(plan.files, plan.steps)
