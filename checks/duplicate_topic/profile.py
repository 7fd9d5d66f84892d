"""What a topic says, as the terms that it can be compared by."""

from __future__ import annotations

from memtend.store import fields
from memtend.store.document import Document
from memtend.store.layouts import Layout
from memtend.store.terms import distinct_terms, words


def profile(topic: Document, layout: Layout) -> str:
    """Its distinct terms in one string, which is the quickest thing to read back from the cache."""
    kind = f"terms-{layout.name}" if layout.boilerplate else "terms"
    return topic.remember(kind, lambda _: " ".join(sorted(_terms(topic, layout))))


def said(topic: Document, layout: Layout) -> str:
    """The description and the body, without comments and the layout's fixed notices."""
    body = topic.text[topic.header.body_start :]
    if "<!--" in body:
        first, *rest = body.split("<!--")
        body = " ".join([first, *(piece.split("-->", 1)[-1] for piece in rest)])
    if layout.boilerplate:
        paragraphs = body.replace("\r\n", "\n").split("\n\n")
        body = "\n\n".join(text for text in paragraphs if not text.lstrip("\n>*_ ").startswith(layout.boilerplate))
    return f"{topic.header.value(*fields.DESCRIPTION)}\n{body}"


def _terms(topic: Document, layout: Layout) -> set[str]:
    return distinct_terms(said(topic, layout)).union(words(topic.header.value("name")))
