"""Pairs the statements that cannot both be true."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from memtend.checks.context import Context
from memtend.checks.duplicate_topic import exemptions
from memtend.checks.duplicate_topic.conflicts.restating import disagree
from memtend.checks.duplicate_topic.conflicts.statements import Statement, statements_of
from memtend.checks.duplicate_topic.conflicts.topic_states import listed_states, own_state
from memtend.checks.duplicate_topic.conflicts.words import listed, words_of
from memtend.checks.duplicate_topic.overlap import Corpus
from memtend.notes.document import Document
from memtend.stores.instructions import globs_of, scope_of
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.words import distinct_terms

_MOST_VALUES = 3
_MOST_STATEMENTS = 30
"""A name that is given more often, or more values, is a field of a form that each subject fills in."""
_MOST_READ = 50
"""A name whose words more topics have is left to a whole-store run."""


class Line(NamedTuple):
    note: Document
    statement: Statement


Pair = tuple[Line, Line]


def conflicting_pairs(store: Store, context: Context, corpus: Callable[[], Corpus]) -> Iterator[Pair]:
    """Each has a line in a judged file. Two values of one name make one pair, however often each is given."""
    judged = set(context.in_focus([*store.indexes, *store.topics]))
    yield from _index_against_topics(store, judged)
    groups: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for note in _worth_reading(store, judged, corpus) if context.change else (*store.indexes, *store.topics):
        for statement in statements_of(note):
            groups[_subject(store, note, statement)].append(Line(note, statement))
    for lines in groups.values():
        if len(lines) <= _MOST_STATEMENTS and len({line.statement.value for line in lines}) <= _MOST_VALUES:
            yield from _distinct(
                pair
                for pair in combinations(lines, 2)
                if not judged.isdisjoint(line.note for line in pair) and _conflict(store, *pair)
            )


def _worth_reading(store: Store, judged: set[Document], corpus: Callable[[], Corpus]) -> Sequence[Document]:
    """Beside the judged notes, only those that have all the words of a name which these state are parsed."""
    notes = [*store.indexes, *store.topics]
    names = {each.name for note in judged for each in statements_of(note) if not each.is_generic}
    holders = (corpus().holding(distinct_terms(name)) for name in names)
    wanted = judged.union(store.topics[at] for topics in holders if len(topics) <= _MOST_READ for at in topics)
    wanted.update(store.indexes if names else ())
    return [note for note in notes if note in wanted]


def _subject(store: Store, note: Document, statement: Statement) -> tuple[str, ...]:
    """Statements are about one thing if this is the same."""
    kind, name = statement.kind, statement.name
    if kind == "state" and name.partition(" ")[0] in listed("counters"):  # Every plan has its own phase 2.
        return kind, " ".join(name.split()[:2]), statement.variant, note.path
    if statement.is_generic:
        return kind, name, statement.variant, note.path, statement.section
    if store.layout.is_instructions:  # A nested file is there to overrule the one above it.
        name = f"{name} in {scope_of(note.path)} for {[glob for glob, _ in globs_of(note)]}"
    by_path = listed("variants").intersection(words_of(within(note.path, store.root))) - {*words_of(name)}
    return kind, name, *sorted(by_path.union(statement.variant.split()))


def _conflict(store: Store, one: Line, other: Line) -> bool:
    mine, theirs = one.statement, other.statement
    if not disagree(mine.kind, mine.value, theirs.value):
        return False
    if one.note is not other.note:
        return store.layout.is_instructions or not (
            exemptions.declared_separate(store, one.note, other.note) or _in_one_series(one.note, other.note)
        )
    if mine.line == theirs.line:
        return False
    is_one_section = mine.section == theirs.section
    if mine.kind == "state":
        # A bare "Phase 2" under two headings may belong to two plans.
        return (
            mine.name == theirs.name if is_one_section or not mine.is_generic else mine.is_generic != theirs.is_generic
        )
    return not (is_one_section and mine.is_explained and theirs.is_explained)


def _in_one_series(one: Document, other: Document) -> bool:
    """Each runbook or version may have its own value. Two names with no word in common are no series."""
    is_alike = not set(re.findall(r"[^\W\d_]+", one.stem)).isdisjoint(re.findall(r"[^\W\d_]+", other.stem))
    return is_alike and exemptions.in_one_series(one, other)


def _distinct(pairs: Iterable[Pair]) -> Iterable[Pair]:
    first: dict[frozenset[str], Pair] = {}
    for pair in pairs:
        first.setdefault(frozenset(line.statement.value for line in pair), pair)
    return first.values()


def _index_against_topics(store: Store, judged: set[Document]) -> Iterator[Pair]:
    if not any(store.roles[note.path] == "index" or own_state(note) for note in judged):
        return
    for index in store.indexes:
        if not (states := listed_states(index)):
            continue
        links = {link.line: link for link in reversed(index.links) if link.leads}
        for state in states:
            path = store.resolve(index, links[state.line]) if state.line in links else None
            topic = store.documents[path] if path and store.roles.get(path) == "topic" else None
            if topic and {index, topic} & judged and (own := own_state(topic)) and own.value != state.value:
                yield Line(index, state), Line(topic, own)
