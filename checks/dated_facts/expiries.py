"""Tells an expiry that will catch a pinned fact from one that only hides it."""

from __future__ import annotations

from datetime import date

from memtend.checks.context import NoteContext
from memtend.checks.dated_facts.passages import Passage
from memtend.notes.document import Document
from memtend.stores.layouts import Layout

_YEAR = 366


def block_expires(passage: Passage, context: NoteContext) -> bool:
    return _is_near(passage.until, context) or passage.has_recheck


def topic_expires(note: Document, context: NoteContext) -> bool:
    return (
        heeds_topic_expiry(context.layout) and _is_near(note.expiry, context) and not _is_derived(context.layout, note)
    )


def heeds_topic_expiry(layout: Layout) -> bool:
    """Where the layout asks every topic for an expiry, that date is routine and says nothing of any one fact."""
    return "missing-freshness" not in layout.extra_rules


def idle_expiry(layout: Layout, note: Document, passage: Passage) -> str:
    """Of a passage that no expiry excuses: why the one that it has does not. Empty if it has none."""
    if passage.until:
        return f"its expiry, {passage.until}, is more than a year off"
    if not note.expiry or not heeds_topic_expiry(layout):
        return ""
    cause = "only follows from its review date" if _is_derived(layout, note) else "is more than a year off"
    return f"the topic's expiry, {note.expiry}, {cause}"


def _is_near(expiry: date | None, context: NoteContext) -> bool:
    return expiry is not None and (expiry - context.today).days <= _YEAR


def _is_derived(layout: Layout, note: Document) -> bool:
    """`backfill` and `review` put an expiry one stale window after the review, whatever the topic says."""
    return bool(note.expiry and note.reviewed and (note.expiry - note.reviewed).days == layout.stale_after_days)
