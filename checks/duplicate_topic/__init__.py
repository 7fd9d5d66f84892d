"""Finds a topic that says again what another says, and topics that answer to one name."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.checks.context import Context
from memtend.checks.duplicate_topic import kinship
from memtend.checks.duplicate_topic.identity import contradictions
from memtend.checks.duplicate_topic.overlap import Corpus, Overlap
from memtend.checks.duplicate_topic.profile import label_terms, profile, said
from memtend.checks.duplicate_topic.rules import CONTRADICTORY, DUPLICATE_TOPIC
from memtend.checks.rule import Finding, excerpt
from memtend.store.document import Document
from memtend.store.model import Store
from memtend.store.paths import within
from memtend.store.terms import spellings

RULES = (DUPLICATE_TOPIC, CONTRADICTORY)

# Thresholds on the share of a topic's terms that another holds beyond chance. Two authors choose the same word
# about two times in three, so a third of the terms stands for half of what is said.
_DOUBTFUL = 0.24
_SAME_GROUND = 0.29
_SAME_GROUND_LATER = 0.33
"""Topics that have stood side by side have grown together, and are dearer to merge."""
_SAME_TEXT = 0.6
_SAME_SUBJECT = 0.2
"""The least share of a topic's name and description that its original holds."""
_COPY = 0.9
"""At this share, between topics of like length, chance is no excuse: it only means that there are more copies."""
_MIN_SHARED_TERMS = 5
_EVIDENCE_TERMS = 6


class Match(NamedTuple):
    original: Document
    overlap: Overlap
    blocks: bool


def check(store: Store, context: Context) -> Iterator[Finding]:
    added = context.change.added if context.change else frozenset()
    subjects = [topic for topic in context.judged(store.topics) if not context.change or topic.path in added]
    if not subjects or len(store.topics) < 2:
        return
    yield from contradictions(store, subjects, added)
    positions = {topic.path: position for position, topic in enumerate(store.topics)}
    measured = [positions[topic.path] for topic in subjects]
    corpus = Corpus([profile(topic, store.layout) for topic in store.topics], measured if context.change else None)
    for topic, position in zip(subjects, measured, strict=True):
        matches = _matches(store, context, corpus, position)
        if best := max(matches, key=lambda match: (match.blocks, match.overlap.excess), default=None):
            yield _finding(store, topic, best)


def _matches(store: Store, context: Context, corpus: Corpus, position: int) -> Iterator[Match]:
    topic, change = store.topics[position], context.change
    for candidate, overlap, strength in _look_alikes(corpus, position, topic):
        other = store.topics[candidate]
        is_as_old = not change or other.path in change.added
        if is_as_old and (kinship.is_excused(other) or _says_more(store.topics, corpus, position, candidate, overlap)):
            continue
        if kinship.declared_separate(store, topic, other) or kinship.in_one_series(topic, other):
            continue
        if strength >= _SAME_TEXT:
            yield Match(other, overlap, blocks=True)
        elif kinship.linked(store, topic, other):
            continue
        elif change:
            # An author who writes to both in one change has seen both, and is only told.
            yield Match(other, overlap, blocks=strength >= _SAME_GROUND and other.path not in (context.focus or ()))
        elif strength >= _SAME_GROUND_LATER:
            yield Match(other, overlap, blocks=True)


def _look_alikes(corpus: Corpus, position: int, topic: Document) -> Iterator[tuple[int, Overlap, float]]:
    """Each with the strength that the thresholds apply to."""
    for candidate in corpus.candidates(position):
        overlap = corpus.overlap(position, candidate, at_least=_DOUBTFUL + corpus.noise)
        if not overlap or len(overlap.shared) < _MIN_SHARED_TERMS:
            continue
        is_copy = overlap.share >= _COPY and corpus.size(candidate) * _COPY <= corpus.size(position)
        strength = 1.0 if is_copy else overlap.excess - corpus.noise
        if strength >= _SAME_TEXT or (strength >= _DOUBTFUL and _has_its_subject(corpus, topic, overlap)):
            yield candidate, overlap, strength


def _has_its_subject(corpus: Corpus, topic: Document, overlap: Overlap) -> bool:
    """Two notes may share their phrasing and their examples, and still be about two things."""
    label = label_terms(topic)
    return corpus.weight(label.intersection(overlap.shared)) >= _SAME_SUBJECT * corpus.weight(label)


def _says_more(topics: Sequence[Document], corpus: Corpus, one: int, other: int, overlap: Overlap) -> bool:
    """Of two topics of one age, the one that says more is kept. Of two alike, `deploy` is, and not `deploy-copy`."""
    back = corpus.overlap(other, one)
    mine, theirs = topics[one].path, topics[other].path
    return back is not None and (overlap.excess, len(mine), mine) < (back.excess, len(theirs), theirs)


def _finding(store: Store, topic: Document, match: Match) -> Finding:
    original, written = match.original, spellings(said(topic, store.layout))
    evidence = [excerpt(written[term], 40) for term in match.overlap.shared if term in written][:_EVIDENCE_TERMS]
    message = (
        f"{original.path} {'already covers' if match.blocks else 'may already cover'} this: "
        f"it has {match.overlap.share:.0%} of this topic's telling words, such as {', '.join(evidence)}"
    )
    hint = f"Add what is new to {original.path} and remove this file. If it is another subject, add "
    if topic.header.present and store.layout.allows_extra_keys:
        hint += f"`separate_from: [{_reference(store, original)}]` to its frontmatter."
    else:
        hint += "the line `<!-- memtend: ignore duplicate-topic -->` to it."
    return DUPLICATE_TOPIC.finding(topic.path, 1, message, hint, related=(original.path,), blocking=match.blocks)


def _reference(store: Store, topic: Document) -> str:
    """Its name as an item of a YAML list."""
    name = within(topic.path, store.topic_folder).removesuffix(".md")
    is_plain = all(character.isalnum() or character in "-_./" for character in name)
    return name if is_plain else json.dumps(name, ensure_ascii=False)
