"""Tells an expiry that will catch a pinned fact from one that only hides it."""

from __future__ import annotations

from datetime import date

from memtend.checks.dated_facts.passages import Passage
from memtend.notes.document import Document
from memtend.stores.store import Store

_YEAR = 366


def block_expires(passage: Passage, today: date) -> bool:
    return _is_near(passage.until, today) or passage.has_recheck


def topic_expires(store: Store, note: Document, today: date) -> bool:
    return heeds_topic_expiry(store) and _is_near(note.expiry, today) and not _is_derived(store, note)


def heeds_topic_expiry(store: Store) -> bool:
    """Where the layout asks every topic for an expiry, that date is routine and says nothing of any one fact."""
    return "missing-freshness" not in store.layout.extra_rules


def idle_expiry(store: Store, note: Document, passage: Passage) -> str:
    """Of a passage that no expiry excuses: why the one that it has does not. Empty if it has none."""
    if passage.until:
        return f"its expiry, {passage.until}, is more than a year off"
    if not note.expiry or not heeds_topic_expiry(store):
        return ""
    cause = "only follows from its review date" if _is_derived(store, note) else "is more than a year off"
    return f"the topic's expiry, {note.expiry}, {cause}"


def _is_near(expiry: date | None, today: date) -> bool:
    return expiry is not None and (expiry - today).days <= _YEAR


def _is_derived(store: Store, note: Document) -> bool:
    """`backfill` and `review` put an expiry one stale window after the review, whatever the topic says."""
    return bool(note.expiry and note.reviewed and (note.expiry - note.reviewed).days == store.layout.stale_after_days)
