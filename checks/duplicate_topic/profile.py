"""What a topic says, as the terms that it can be compared by."""

from __future__ import annotations

import re

from memtend.checks.duplicate_topic.overlap import Corpus
from memtend.checks.duplicate_topic.postings import Postings
from memtend.notes.document import Document, per_note
from memtend.stores.prose import body_text
from memtend.stores.store import Store
from memtend.text.words import distinct_terms

_WIKILINK = r"\[\[[^\s\[\]][^\[\]\n]{0,200}\]\]"
_TAIL = r"(?<!\[)\[[a-z][a-z_-]{1,30}: [^\[\]]{1,2000}\](?!\()"
_LINK_TO_A_NOTE = r"\[[^\[\]\n]{0,200}\]\([^()\s]{1,200}\.md(?:#[^()\s]{0,100})?\)"


def corpus_of(store: Store) -> Corpus:
    notices, topics = store.layout.boilerplate, store.topics
    holders = Postings(topics, f"terms of {store.root} {notices}", lambda topic: terms_of(topic, notices))
    return Corpus(lambda position: terms_of(topics[position], notices), holders, holders.sizes)


@per_note
def terms_of(topic: Document, notices: tuple[str, ...]) -> list[str]:
    return distinct_terms(f"{_label(topic)}\n{statements(topic, notices)}")


def statements(topic: Document, notices: tuple[str, ...]) -> str:
    """Its body without `[source: …]` tails and links to notes: neighbours share those, whatever each one says."""
    body = body_text(topic, notices)
    if "]" in body:
        body = re.sub(_TAIL, " ", body)
    if "[[" in body:
        body = re.sub(_WIKILINK, " ", body)
    return re.sub(_LINK_TO_A_NOTE, " ", body) if "](" in body else body


def label_terms(topic: Document) -> set[str]:
    """Those of its terms that are in its name or description."""
    return set(distinct_terms(_label(topic)))


def _label(topic: Document) -> str:
    return f"{topic.outline.description} {topic.outline.name.replace('_', ' ').replace('-', ' ')}"
