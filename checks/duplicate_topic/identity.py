"""Finds topics that answer to one name, or that say that they contradict another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.checks.duplicate_topic.kinship import declared_separate, is_named
from memtend.checks.duplicate_topic.rules import CONTRADICTORY
from memtend.checks.rule import Finding, excerpt
from memtend.store.document import Document
from memtend.store.model import Store
from memtend.store.resolver import name_key


class Claim(NamedTuple):
    """A name that a topic answers to."""

    key: str
    """The frontmatter key that gives it, or "file name"."""
    value: str
    line: int
    folder: str | None
    """Where it must be unique. None for the whole store."""


def contradictions(store: Store, subjects: Sequence[Document], added: frozenset[str]) -> Iterator[Finding]:
    """The later of two topics is reported: the one that a change adds, or else the second by path."""
    # The cached outline narrows the search, so that only the headers of namesakes are parsed.
    namesakes: dict[str, list[Document]] = defaultdict(list)
    for topic in sorted(store.topics, key=lambda topic: topic.path in added):
        outline = topic.outline
        for name in {topic.stem, outline.identity, outline.name, *outline.aliases}:
            namesakes[name_key(name)].append(topic)
    for topic in subjects:
        yield from _declared(store, topic)
        clashes = ((claim, _earlier_owner(store, topic, claim, namesakes)) for claim in _claims(store, topic))
        if clash := next(((claim, owner) for claim, owner in clashes if owner), None):
            claim, owner = clash
            message = f"its {claim.key} “{excerpt(claim.value, 50)}” also names {owner.path}"
            hint = f"If both are on one subject, merge this into {owner.path}. If not, change its {claim.key}."
            yield CONTRADICTORY.finding(topic.path, claim.line, message, hint, related=(owner.path,))


def _earlier_owner(
    store: Store, topic: Document, claim: Claim, namesakes: dict[str, list[Document]]
) -> Document | None:
    key = name_key(claim.value)
    for other in namesakes.get(key, ()):
        if other is topic:
            break
        if claim.folder is not None and (other.folder != claim.folder or declared_separate(store, topic, other)):
            continue
        if any((name_key(own.value), own.folder) == (key, claim.folder) for own in _claims(store, other)):
            return other
    return None


def _claims(store: Store, topic: Document) -> Iterator[Claim]:
    """An id is unique anywhere. A name need only be so in its folder, and `topic` may be a mere category."""
    if store.layout.unique_names:
        scopes: dict[str, str | None] = dict.fromkeys(("id", "card_id", "topic", "aliases"))
    else:
        scopes = {"id": None, "card_id": None, "name": topic.folder, "aliases": topic.folder}
    for key, folder in scopes.items():
        if field := topic.header.get(key):
            for value in filter(None, field.items if key == "aliases" else [field.value]):
                yield Claim("alias" if key == "aliases" else key, value, field.line, folder)
    if store.layout.unique_names:
        yield Claim("file name", topic.stem, 1, None)


def _declared(store: Store, topic: Document) -> Iterator[Finding]:
    if not (field := topic.header.get("contradicts")):
        return
    for other in store.topics:
        if other is not topic and is_named(store, other, field.items):
            hint = "Find out which is true. Correct or remove the other, then remove `contradicts`."
            message = f"it says that it contradicts {other.path}, and a reader may open either"
            yield CONTRADICTORY.finding(topic.path, field.line, message, hint, key=other.stem, related=(other.path,))
