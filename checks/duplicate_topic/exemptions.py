"""Signs that two topics which look alike were meant to be two."""

from __future__ import annotations

import re
from collections.abc import Iterable

from memtend.checks.duplicate_topic.rules import DUPLICATE_TOPIC
from memtend.notes.document import Document
from memtend.stores.links import name_key
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.words import words

_SUBJECT_MENTIONS = 3
"""A word of a file name is the topic's subject if its name, description and body use it this often."""


def is_named(store: Store, topic: Document, names: Iterable[str]) -> bool:
    """By stem, frontmatter name or path, bare or as a wikilink."""
    own = topic.stem, topic.outline.name, topic.outline.identity, topic.path, within(topic.path, store.root)
    own_keys = {name_key(name) for name in (*own, within(topic.path, store.topic_folder)) if name}
    return any(name_key(name.strip("[] ").removeprefix("./")) in own_keys for name in names)


def declared_separate(store: Store, one: Document, other: Document) -> bool:
    return is_named(store, other, one.outline.separate_from) or is_named(store, one, other.outline.separate_from)


def is_excused(topic: Document) -> bool:
    """It has an ignore comment for the rule. That must not turn the finding on the topic that it resembles."""
    comments = topic.body.comments if "memtend:" in topic.text else ()
    return any(comment.text.startswith("memtend:") and DUPLICATE_TOPIC.id in comment.text for comment in comments)


def in_one_series(one: Document, other: Document) -> bool:
    """One note per version, ticket or service repeats its neighbour's form, and is about something else."""
    return _numbered_apart(one, other) or _named_apart(one, other)


def _numbered_apart(one: Document, other: Document) -> bool:
    """Each has a number of its own in its name: `protocol-v2` and `protocol-v3`, but not `deploy` and `deploy-2`."""
    mine, theirs = (set(re.findall(r"\d+", " ".join(_numbered_words(topic)))) for topic in (one, other))
    return bool(mine - theirs and theirs - mine)


def _numbered_words(topic: Document) -> list[str]:
    """A digit between letters, as in "e2e" or "i18n", counts nothing."""
    return [word for word in re.split(r"[\W_]+", topic.path) if word[-1:].isdigit() or word[:1].isdigit()]


def _named_apart(one: Document, other: Document) -> bool:
    """The paths differ in one word, and each topic is about its own: `billing-runbook` and `search-runbook`."""
    mine, theirs = (words(topic.path.rpartition(".")[0]) for topic in (one, other))
    differing = [(a, b) for a, b in zip(mine, theirs, strict=False) if a != b]
    if len(mine) != len(theirs) or len(differing) != 1:
        return False
    (my_word, their_word), my_text, their_text = differing[0], words(one.text), words(other.text)
    return (
        min(my_text.count(my_word), their_text.count(their_word)) >= _SUBJECT_MENTIONS
        and my_word not in their_text
        and their_word not in my_text
    )


def linked(store: Store, one: Document, other: Document) -> bool:
    """An author who points from one to the other has seen both."""
    return any(
        store.resolve(source, link) == target.path
        for source, target in ((one, other), (other, one))
        for link in source.links
    )
