"""Records that someone checked a topic against its evidence."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from memtend.checks.frontmatter import MISSING, MISSING_FRESHNESS, is_expired
from memtend.checks.rule import excerpt
from memtend.edit.fixes.date_fields import UNEDITABLE, expiry_follows_review, why_no_dates, window_end, with_dates
from memtend.edit.fixes.selection import faults, hands_off, topic_named
from memtend.edit.plan import Note, Plan
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.notes import fields
from memtend.notes.document import Document


def plan_review(snapshot: Snapshot, today: date, names: Sequence[str], until: date | None = None) -> Plan:
    if until and until <= today:
        raise MemtendError(f"--until: {until} is not in the future")
    topics = {topic: store for store, topic in (topic_named(snapshot, name) for name in names)}
    findings = faults(snapshot, today, frozenset(topic.path for topic in topics), "frontmatter")
    passed_by, found = hands_off(findings), {(finding.rule, finding.path) for finding in findings}
    files, steps, left = {}, [], []
    for topic, store in topics.items():
        why = passed_by[topic.path].text if topic.path in passed_by else why_no_dates(store)
        if why or (MISSING, topic.path) in found:
            raise MemtendError(f"{topic.path}: {why or 'it needs its frontmatter first'}")
        dates: dict[tuple[str, ...], date] = {fields.REVIEWED: today}
        lacks_expiry = (MISSING_FRESHNESS, topic.path) in found
        if until or lacks_expiry or expiry_follows_review(store, topic):
            dates[fields.EXPIRY] = until or window_end(store, today)
        elif is_expired(store.layout, topic.expiry, today):
            left.append(Note(topic.path, 1, f"its author's expiry, {topic.expiry}, has passed; --until DATE moves it"))
        if not (data := with_dates(topic, dates)):
            raise MemtendError(f"{topic.path}: {UNEDITABLE}")
        if data != topic.source.edited(()):
            files[topic.path] = data
            values = ", ".join(f"{key_for(topic, keys)}: {day}" for keys, day in dates.items())
            evidence = excerpt(topic.header.value(*fields.EVIDENCE), 160)
            steps.append(Note(topic.path, 1, f"set {values}" + (f" (its evidence: {evidence})" if evidence else "")))
    return Plan(files, steps, left, "A review date says that each claim was checked against its source." * bool(files))


def key_for(topic: Document, keys: tuple[str, ...]) -> str:
    field = topic.header.get(*keys)
    return field.key if field else keys[0]
