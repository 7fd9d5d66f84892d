"""Gives topics the review and expiry dates that they lack, from when they last changed."""

from __future__ import annotations

from datetime import UTC, date, datetime
from typing import NamedTuple

from memtend.checks.frontmatter import MISSING, is_expired
from memtend.edit.fixes.date_fields import UNEDITABLE, why_no_dates, window_end, with_dates
from memtend.edit.fixes.selection import faults, hands_off
from memtend.edit.plan import Note, Plan
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.stores.store import Store


class Age(NamedTuple):
    day: date
    origin: str


class Ages:
    """When each topic last changed, uncommitted edits aside."""

    def __init__(self, snapshot: Snapshot, today: date) -> None:
        self._workspace, self._today = snapshot.workspace, today
        head = snapshot.workspace.repo.resolve("HEAD") if snapshot.workspace.repo else None
        self._committed = snapshot.at_commit(head) if head else None

    def of(self, topic: Document) -> Age | None:
        if topic.reviewed:
            return Age(topic.reviewed, "its review date")
        if self._committed and topic.path in self._committed.tree.paths:
            day = self._committed.ages.last_changed(topic.path)
            return Age(min(day, self._today), "its last commit") if day else None
        day = datetime.fromtimestamp((self._workspace.root / topic.path).stat().st_mtime, UTC).date()
        return Age(min(day, self._today), "the file's time, which is less certain")


def plan_backfill(snapshot: Snapshot, today: date, focus: frozenset[str]) -> Plan:
    stores = [store for store in snapshot.require_stores() if not focus.isdisjoint(store.documents)]
    left = [Note(store.root or ".", 0, why) for store in stores if (why := why_no_dates(store))]
    if left and len(left) == len(stores):
        raise MemtendError(f"{left[0].path}: {left[0].text}, so nothing was written")
    findings = faults(snapshot, today, focus, "frontmatter")
    passed_by = hands_off(findings)
    # A header of dates alone would hide that the name and description are missing.
    passed_by |= {f.path: Note(f.path, 1, "it needs its frontmatter first") for f in findings if f.rule is MISSING}
    ages = Ages(snapshot, today)
    files, steps, expired = {}, [], 0
    topics = [(store, topic) for store in stores if store.layout.takes_dates for topic in store.topics]
    for store, topic in topics:
        if topic.path not in focus or not _lacking(topic) or snapshot.tree.symlink(topic.path):
            continue
        if topic.path in passed_by:
            left.append(passed_by[topic.path])
        elif topic.header.value(*fields.REVIEWED) and not topic.reviewed:
            left.append(Note(topic.path, 1, "its review date is not written as YYYY-MM-DD"))
        elif not (age := ages.of(topic)):
            left.append(Note(topic.path, 1, "its age is unknown in this shallow clone; run `git fetch --unshallow`"))
        elif data := with_dates(topic, dates := _derived(store, topic, age.day)):
            files[topic.path] = data
            values = ", ".join(f"{keys[0]}: {day}" for keys, day in dates.items())
            steps.append(Note(topic.path, 1, f"add {values} (from {age.origin})"))
            expired += is_expired(store.layout, dates.get(fields.EXPIRY), today)
        else:
            left.append(Note(topic.path, 1, UNEDITABLE))
    summary = (
        f"Already past the new expiry: {expired:,} of {len(files):,}. That does not block this commit, but "
        "`memtend check` fails on each until `memtend fix review TOPIC --apply` or `memtend baseline`."
    )
    return Plan(files, steps, left, summary if expired else "")


def _lacking(topic: Document) -> list[tuple[str, ...]]:
    return [keys for keys in (fields.REVIEWED, fields.EXPIRY) if not topic.header.value(*keys)]


def _derived(store: Store, topic: Document, day: date) -> dict[tuple[str, ...], date]:
    return {keys: day if keys == fields.REVIEWED else window_end(store, day) for keys in _lacking(topic)}
