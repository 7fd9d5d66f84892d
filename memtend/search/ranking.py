"""Ranks the notes of any number of stores against a question, by BM25F."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from memtend.gate.snapshot import Snapshot
from memtend.notes.document import Document
from memtend.stores.entries import entries
from memtend.stores.prose import body_text
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.words import search_terms, term_counter, terms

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
_CONFIDENT_WORDS = 1.05
_CONFIDENT_SHARE = 0.8
_PASSAGE_PART = 1 / 3
"""How much of that worth comes from its best paragraph: words that lie scattered over a note match by chance."""
_LACKS_A_NAME = 0.75
"""How much more it must be worth if it lacks a name that was asked about: "Does it run on Solaris?"."""
_READ_IN_FULL = 300
"""Of more notes than this, only those that a rough count ranks highest are parsed and scored."""
_LENGTH_SAMPLE = 100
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


@dataclass(frozen=True)
class _Listing:
    """A store, and what its indexes say."""

    scope: Scope
    store: Store
    hooks: Mapping[str | None, list[str]]
    """By the path of the note that they describe."""
    pointers: Mapping[str, set[int]]
    """The lines of each index that only point to a note."""

    @classmethod
    def of(cls, scope: Scope, store: Store) -> _Listing:
        hooks: dict[str | None, list[str]] = defaultdict(list)
        pointers: dict[str, set[int]] = defaultdict(set)
        for index in store.indexes:
            for entry in entries(store, index):
                if entry.stands_alone:
                    hooks[entry.path].append(entry.description)
                    pointers[index.path].update(range(entry.line, entry.end_line + 1))
        return cls(scope, store, hooks, pointers)

    def label(self, note: Document) -> str:
        """What is known of a note without opening it."""
        is_index = self.store.roles[note.path] == "index"
        name = "" if is_index else within(note.path, self.store.topic_folder).rpartition(".")[0]
        return " ".join([*self.hooks.get(note.path, ()), name])


def rank(question: str, scopes: Sequence[Scope]) -> Ranking:
    asked = list(dict.fromkeys(search_terms(question)))
    listings = [_Listing.of(scope, store) for scope in scopes for store in scope[1].chosen_stores or scope[1].stores]
    searched = sum(len(listing.store.notes) for listing in listings)
    if searched > _READ_IN_FULL:
        chosen, holders, usual_length = _shortlist(listings, asked)
        notes = [_note(listing, document, frozenset(asked)) for listing, document in chosen]
    else:
        notes = [_note(each, document, frozenset(asked)) for each in listings for document in each.store.notes]
        holders = Counter(term for note in notes for term in note.matched)
        usual_length = max(sum(note.length for note in notes) / max(searched, 1), 1)
    weights = {term: _rarity(holders[term], searched) for term in asked}
    scored = [(note, _score(note, weights, usual_length)) for note in notes if note.matched]
    scored.sort(key=lambda pair: -pair[1])  # Stable: of equals, the earlier scope and path comes first.
    confident = bool(scored) and _is_confident(question, *scored[0], weights, searched)
    # Asking for the error parses the Markdown, and a note that has text was searched whether it parses or not.
    unreadable = [note.document for note in notes if not note.document.text and note.document.error]
    return Ranking(scored, weights, confident, searched, unreadable)


def _note(listing: _Listing, document: Document, asked: frozenset[str]) -> Note:
    store, hooks = listing.store, listing.hooks.get(document.path, [])
    body, outline = body_text(document, store.layout.boilerplate), document.outline
    if pointers := listing.pointers.get(document.path):
        body = "\n".join("" if number in pointers else line for number, line in enumerate(body.split("\n"), 1))
    label = [outline.name, outline.description, *outline.aliases, _title(body), listing.label(document)]
    body_terms = search_terms(body)
    return Note(
        *listing.scope,
        store,
        document,
        description=outline.description or next(iter(hooks), ""),
        body=body,
        in_label=asked.intersection(search_terms(" ".join(label))),
        in_body=Counter(filter(asked.__contains__, body_terms)),
        length=len(body_terms),
    )


def _shortlist(
    listings: Sequence[_Listing], asked: Sequence[str]
) -> tuple[list[tuple[_Listing, Document]], Counter[str], float]:
    """The notes worth reading in full, how many notes hold each term, and the usual length of a note.

    Most of a note's cost is its frontmatter and the masking of credentials. This needs neither: it only counts.
    """
    count = term_counter(asked)
    notes = [(listing, document) for listing in listings for document in listing.store.notes]
    in_label = [count(listing.label(document).split()) for listing, document in notes]
    in_text, lengths = [], []
    for _, document in notes:
        chunks = document.unscreened().split()
        in_text.append(count(chunks))
        lengths.append(len(chunks))
    holders = Counter(term for label, text in zip(in_label, in_text, strict=True) for term in {*label, *text})
    weights = {term: _rarity(holders[term], len(notes)) for term in asked}
    usual = max(sum(lengths) / len(notes), 1)
    scores = [_bm25(*note, weights, usual) for note in zip(in_label, in_text, lengths, strict=True)]
    best = sorted(range(len(notes)), key=scores.__getitem__, reverse=True)[:_READ_IN_FULL]
    sample = notes[:: len(notes) // _LENGTH_SAMPLE]
    usual_length = sum(_note(*note, frozenset()).length for note in sample) / len(sample)
    # A note without text may be unreadable, which the answer must say.
    chosen = {*filter(scores.__getitem__, best), *(at for at, length in enumerate(lengths) if not length)}
    return [notes[at] for at in sorted(chosen)], holders, max(usual_length, 1)


def _title(body: str) -> str:
    first = body.lstrip().partition("\n")[0]
    return first if first.startswith("#") else ""


def _rarity(holders: int, notes: int) -> float:
    return math.log(1 + (notes - holders + 0.5) / (holders + 0.5))


def _score(note: Note, weights: Mapping[str, float], usual_length: float) -> float:
    score = _bm25(note.in_label, note.in_body, note.length, weights, usual_length)
    return score * (_INDEX_FACTOR if note.store.roles[note.document.path] == "index" else 1)


def _bm25(
    in_label: Collection[str], in_body: Mapping[str, int], length: int, weights: Mapping[str, float], usual: float
) -> float:
    dilution = 1 - _LENGTH_NORM + _LENGTH_NORM * length / usual
    score = 0.0
    for term, weight in weights.items():
        mentions = in_body.get(term, 0) / dilution + _LABEL_MENTIONS * (term in in_label)
        score += weight * mentions / (mentions + _SATURATION)
    return score


def _is_confident(question: str, best: Note, score: float, weights: Mapping[str, float], notes: int) -> bool:
    def worth(present: Collection[str]) -> float:
        return sum(weight for term, weight in weights.items() if term in present)

    passages = [best.in_label, *(set(search_terms(paragraph)) for paragraph in best.body.split("\n\n"))]
    strength = (1 - _PASSAGE_PART) * score + _PASSAGE_PART * max(map(worth, passages))
    lacks_a_name = not best.matched.issuperset(weights.keys() & terms(" ".join(_NAME.findall(question))))
    needed = (_CONFIDENT_WORDS + _LACKS_A_NAME * lacks_a_name) * _rarity(1, notes)
    return strength >= needed or worth(best.matched) >= _CONFIDENT_SHARE * worth(weights)
