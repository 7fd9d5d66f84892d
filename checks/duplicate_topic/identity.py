"""Finds topics that answer to one name, or that say that they contradict another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memtend.checks.duplicate_topic.exemptions import declared_separate, is_named
from memtend.checks.duplicate_topic.postings import Postings
from memtend.checks.duplicate_topic.rules import CONTRADICTORY
from memtend.checks.rule import Finding, excerpt, fix_command
from memtend.notes.document import Document, per_note
from memtend.stores.links import name_key
from memtend.stores.store import Store

_ANYWHERE = ("id", "card_id", "topic", "aliases")
_IN_A_FOLDER = ("id", "card_id", "name", "aliases")
"""Each folder may have its own `overview`, and `topic` may be a mere category."""


class Claim(NamedTuple):
    """A name that a topic answers to."""

    kind: str
    value: str
    line: int


def contradictions(store: Store, subjects: Sequence[Document], added: frozenset[str]) -> Iterator[Finding]:
    """The later of two topics is reported: the one that a change adds, or else the second by path."""
    is_global = store.layout.unique_names
    scopes: dict[str | None, list[Document]] = defaultdict(list)
    for topic in store.topics:
        scopes[None if is_global else topic.folder].append(topic)

    @cache
    def holders(folder: str | None) -> Postings:
        return Postings(scopes[folder], f"names in {folder} of {store.root}", lambda topic: names_of(topic, is_global))

    @cache
    def owner_of(folder: str | None, name: str) -> Document:
        return min(map(scopes[folder].__getitem__, holders(folder)[name]), key=lambda topic: topic.path in added)

    for topic in subjects:
        yield from _declared(store, topic)
        for claim in [*_claims(topic, is_global), *([Claim("file name", topic.stem, 1)] if is_global else [])]:
            owner = owner_of(None if is_global else topic.folder, name_key(claim.value))
            if owner is not topic and (is_global or not declared_separate(store, topic, owner)):
                message = f"its {claim.kind} “{excerpt(claim.value, 50)}” also names {owner.path}"
                merge = fix_command("merge", topic.path, owner.path)
                hint = f"If both are on one subject, run {merge}. If not, change its {claim.kind}."
                yield CONTRADICTORY.finding(topic.path, claim.line, message, hint, related=(owner.path,))
                break


@per_note
def names_of(topic: Document, is_global: bool) -> list[str]:
    declared = [name_key(claim.value) for claim in _claims(topic, is_global)]
    return list(dict.fromkeys([*declared, name_key(topic.stem)] if is_global else declared))


def _claims(topic: Document, is_global: bool) -> Iterator[Claim]:
    present = {field.key for field in topic.header.fields}
    for key in _ANYWHERE if is_global else _IN_A_FOLDER:
        if key in present and (field := topic.header.get(key)):
            kind, values = ("alias", field.items) if key == "aliases" else (key, (field.value,))
            yield from (Claim(kind, value, field.line) for value in values if value)


def _declared(store: Store, topic: Document) -> Iterator[Finding]:
    if not (field := topic.header.get("contradicts")):
        return
    for other in store.topics:
        if other is not topic and is_named(store, other, field.items):
            hint = "Find out which is true. Correct the other with `memtend fix replace`, then remove `contradicts`."
            message = f"it says that it contradicts {other.path}, and a reader may open either"
            yield CONTRADICTORY.finding(topic.path, field.line, message, hint, key=other.stem, related=(other.path,))
