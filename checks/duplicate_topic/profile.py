"""What a topic says, as the terms that it can be compared by."""

from __future__ import annotations

from memtend.store import fields
from memtend.store.document import Document
from memtend.store.layouts import Layout
from memtend.store.prose import body_text
from memtend.store.terms import distinct_terms, words


def profile(topic: Document, layout: Layout) -> str:
    """Its distinct terms in one string, which is the quickest thing to read back from the cache."""
    kind = f"terms-{layout.name}" if layout.boilerplate else "terms"
    return topic.remember(kind, lambda _: " ".join(sorted(_terms(topic, layout))))


def said(topic: Document, layout: Layout) -> str:
    return f"{topic.header.value(*fields.DESCRIPTION)}\n{body_text(topic, layout)}"


def label_terms(topic: Document) -> set[str]:
    """Those of its terms that are in its name or description."""
    return distinct_terms(topic.header.value(*fields.DESCRIPTION)).union(words(topic.header.value("name")))


def _terms(topic: Document, layout: Layout) -> set[str]:
    return distinct_terms(body_text(topic, layout)) | label_terms(topic)
