"""Ranks the notes of any number of stores against a question, by BM25F."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from memtend.gate.snapshot import Snapshot
from memtend.store.document import Document
from memtend.store.entries import entries
from memtend.store.model import Store
from memtend.store.paths import within
from memtend.store.prose import body_text
from memtend.store.terms import search_terms, terms

Scope = tuple[str, Snapshot]
"""A label to show, such as "project", and the stores behind it."""

# BM25's usual constants: how soon repetition stops counting, and how far length is held against a note.
_SATURATION = 1.2
_LENGTH_NORM = 0.75
_LABEL_MENTIONS = 3
"""A word in the name or description counts as this many in the prose."""
_INDEX_FACTOR = 0.6
"""An index touches every subject, and its reader has loaded it already."""
# A match is confident if it is worth this many words that no other note has, or holds nearly all of the question.
_CONFIDENT_WORDS = 1.15
_CONFIDENT_SHARE = 0.8
_LACKS_A_NAME = 0.5
"""How much more it must be worth if it lacks a name that was asked about: "Does it run on Solaris?"."""
_NAME = re.compile(r"(?<=[^.?!:] )[a-z]*[A-Z][A-Za-z]+")
"""A capital that no sentence start explains."""


@dataclass(frozen=True)
class Note:
    """A topic, record or index, reduced to what the question asks about."""

    scope: str
    snapshot: Snapshot
    store: Store
    document: Document
    description: str
    body: str
    """Without an index's entries, which speak for their topics."""
    in_label: frozenset[str]
    in_body: Mapping[str, int]
    length: int

    @property
    def matched(self) -> frozenset[str]:
        return self.in_label.union(self.in_body)


@dataclass(frozen=True)
class Ranking:
    scored: Sequence[tuple[Note, float]]
    """The notes that match at all, best first."""
    weights: Mapping[str, float]
    """Of each term of the question, in its order."""
    confident: bool
    searched: int
    unreadable: Sequence[Document]


def rank(question: str, scopes: Sequence[Scope]) -> Ranking:
    asked = list(dict.fromkeys(search_terms(question)))
    notes = [note for scope in scopes for store in scope[1].stores for note in _notes(scope, store, frozenset(asked))]
    holders = Counter(term for note in notes for term in note.matched)
    weights = {term: _rarity(holders[term], len(notes)) for term in asked}
    usual_length = max(sum(note.length for note in notes) / max(len(notes), 1), 1)
    scored = [(note, _score(note, weights, usual_length)) for note in notes if note.matched]
    scored.sort(key=lambda pair: -pair[1])  # Stable: of equals, the earlier scope and path comes first.
    confident = bool(scored) and _is_confident(question, *scored[0], weights, len(notes))
    # Asking for the error parses the Markdown, and a note that has text was searched whether it parses or not.
    unreadable = [note.document for note in notes if not note.document.text and note.document.error]
    return Ranking(scored, weights, confident, len(notes), unreadable)


def _notes(scope: Scope, store: Store, asked: frozenset[str]) -> Iterator[Note]:
    hooks: dict[str | None, list[str]] = defaultdict(list)
    pointers: dict[str, set[int]] = defaultdict(set)
    for index in store.indexes:
        for entry in entries(store, index):
            if entry.stands_alone:
                hooks[entry.path].append(entry.hook)
                pointers[index.path].update(range(entry.line, entry.end_line + 1))
    for document in store.notes:
        body, outline = body_text(document, store.layout), document.outline
        if document.path in pointers:
            lines = enumerate(body.split("\n"), 1)
            body = "\n".join("" if number in pointers[document.path] else line for number, line in lines)
        label = [outline.name, outline.description, *outline.aliases, *hooks[document.path], _title(body)]
        if store.roles[document.path] != "index":
            label.append(within(document.path, store.topic_folder).rpartition(".")[0])
        body_terms = search_terms(body)
        yield Note(
            *scope,
            store,
            document,
            description=outline.description or next(iter(hooks[document.path]), ""),
            body=body,
            in_label=asked.intersection(search_terms(" ".join(label))),
            in_body=Counter(filter(asked.__contains__, body_terms)),
            length=len(body_terms),
        )


def _title(body: str) -> str:
    first = body.lstrip().partition("\n")[0]
    return first if first.startswith("#") else ""


def _rarity(holders: int, notes: int) -> float:
    return math.log(1 + (notes - holders + 0.5) / (holders + 0.5))


def _score(note: Note, weights: Mapping[str, float], usual_length: float) -> float:
    dilution = 1 - _LENGTH_NORM + _LENGTH_NORM * note.length / usual_length
    score = 0.0
    for term, weight in weights.items():
        mentions = note.in_body.get(term, 0) / dilution + _LABEL_MENTIONS * (term in note.in_label)
        score += weight * mentions / (mentions + _SATURATION)
    return score * (_INDEX_FACTOR if note.store.roles[note.document.path] == "index" else 1)


def _is_confident(question: str, best: Note, score: float, weights: Mapping[str, float], notes: int) -> bool:
    share = sum(weight for term, weight in weights.items() if term in best.matched) / sum(weights.values())
    lacks_a_name = not best.matched.issuperset(weights.keys() & terms(" ".join(_NAME.findall(question))))
    return score >= (_CONFIDENT_WORDS + _LACKS_A_NAME * lacks_a_name) * _rarity(1, notes) or share >= _CONFIDENT_SHARE
