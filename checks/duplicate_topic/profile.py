"""What a topic says, as the terms that it can be compared by."""

from __future__ import annotations

import re

from memtend.checks.duplicate_topic.overlap import Corpus
from memtend.store import fields
from memtend.store.document import Document
from memtend.store.layouts import Layout
from memtend.store.model import Store
from memtend.store.postings import Postings
from memtend.store.prose import body_text
from memtend.store.terms import distinct_terms

_WIKILINK = r"\[\[[^\s\[\]][^\[\]\n]{0,200}\]\]"
_LINK_TO_A_NOTE = r"\[[^\[\]\n]{0,200}\]\([^()\s]{1,200}\.md(?:#[^()\s]{0,100})?\)"


def corpus_of(store: Store) -> Corpus:
    layout, topics = store.layout, store.topics
    kind = f"terms-{layout.name}" if layout.boilerplate else "terms"

    def terms(topic: Document) -> list[str]:
        return topic.remember(kind, lambda _: distinct_terms(f"{_label(topic)}\n{statements(topic, layout)}"))

    holders = Postings(topics, f"{kind} of {store.root}", terms)
    return Corpus(lambda position: terms(topics[position]), holders, holders.sizes)


def statements(topic: Document, layout: Layout) -> str:
    """Its body without links to notes: neighbours list the same related notes, whatever each one says."""
    body = body_text(topic, layout)
    if "[[" in body:
        body = re.sub(_WIKILINK, " ", body)
    return re.sub(_LINK_TO_A_NOTE, " ", body) if "](" in body else body


def label_terms(topic: Document) -> set[str]:
    """Those of its terms that are in its name or description."""
    return set(distinct_terms(_label(topic)))


def _label(topic: Document) -> str:
    name = topic.header.value("name").replace("_", " ").replace("-", " ")
    return f"{topic.header.value(*fields.DESCRIPTION)} {name}"
