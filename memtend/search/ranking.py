"""Answers a question: ranks the notes of any number of stores by BM25F, and picks the lines that match."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from memtend.checks.credentials import screen_for
from memtend.checks.rule import excerpt
from memtend.gate.snapshot import Snapshot
from memtend.notes.cache import digest
from memtend.notes.document import Document
from memtend.notes.header import written_yaml
from memtend.search.caveats import Caveat, Caveats, caveats_by_snapshot
from memtend.stores.entries import entries
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.words import search_terms, spellings, term_counter, terms

Scope = tuple[str, Snapshot]
"""This is a label to show, such as "project", and the stores behind it."""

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
"""This much of that worth comes from its best paragraph, since words that lie scattered over a note match by chance."""
_LACKS_A_NAME = 0.75
"""It must be worth this much more if it lacks a name that was asked about: "Does it run on Solaris?"."""
_READ_BEYOND_THE_LIMIT = 10
"""A rough count ranks all notes. Only as many as are asked for, and this many more, are screened and scored."""
_NAME = re.compile(r"(?<=[^.?!:] )[a-z]*[A-Z][A-Za-z]+")
"""This matches a word with a capital that does not start a sentence."""
_SHOWN_LINES = 3
_LINE_WIDTH = 160
_WIDTH_BEFORE_MATCH = 40
_WORTH_SHOWING = 0.33
"""A note or line that scores less than this share of the best shares only a stray word with the question."""


@dataclass(frozen=True)
class Note:
    """Holds a note, and what it has of the terms that were asked for. Its text is read on first use."""

    scope: str
    snapshot: Snapshot
    store: Store
    document: Document
    count_asked: Callable[[str], Counter[str]]
    """This counts the terms of the question in a text."""
    index_descriptions: Sequence[str]
    """The store's indexes say this about it."""
    entry_lines: Collection[int]
    """In an index, these lines only point to a topic. They count for that topic, and not for the index."""

    @property
    def role(self) -> str:
        return self.store.roles[self.document.path]

    @property
    def description(self) -> str:
        return self.document.outline.description or next(iter(self.index_descriptions), "")

    @property
    def label(self) -> str:
        """Returns what is known of the note without opening it."""
        name = "" if self.role == "index" else within(self.document.path, self.store.topic_folder).rpartition(".")[0]
        return " ".join([*self.index_descriptions, name])

    @cached_property
    def body(self) -> str:
        lines = self.document.prose(self.store.layout.boilerplate).split("\n")
        return "\n".join("" if number in self.entry_lines else line for number, line in enumerate(lines, 1))

    @cached_property
    def body_terms(self) -> Counter[str]:
        return self.count_asked(self.body)

    @cached_property
    def in_label(self) -> frozenset[str]:
        outline, first_line = self.document.outline, self.body.lstrip().partition("\n")[0]
        title = first_line if first_line.startswith("#") else ""
        text = " ".join([outline.name, outline.description, *outline.aliases, title, self.label])
        return frozenset(self.count_asked(text))

    @property
    def matched(self) -> frozenset[str]:
        return self.in_label.union(self.body_terms)


class Line(NamedTuple):
    number: int
    text: str
    expired: bool
    """It is in a fact that is past its own `[until: DATE]`."""


@dataclass(frozen=True)
class Result:
    note: Note
    score: float
    lines: Sequence[Line]
    expired: bool
    stale: bool
    caveats: Sequence[Caveat]
    """These cover the whole note, and not only `lines`."""

    @property
    def path(self) -> str:
        return self.note.document.path

    @property
    def is_record(self) -> bool:
        return self.note.role == "record"


@dataclass(frozen=True)
class Answer:
    results: Sequence[Result]
    confident: bool
    missing: Sequence[str]
    """The best result lacks these words of the question. The rarest comes first."""
    searched: int
    unreadable: Sequence[str]
    has_terms: bool
    """It is False for a question of nothing but words such as "how" and "the"."""
    unknown: Sequence[str]
    """These sentences say what could not be found out about the results."""


def answer(question: str, scopes: Sequence[Scope], today: date, limit: int) -> Answer:
    for _, snapshot in scopes:  # A pasted error may hold a credential, and the answer repeats words of the question.
        for start, end, _ in screen_for(snapshot.settings)(question):
            question = question[:start] + " " * (end - start) + question[end:]
    asked = list(dict.fromkeys(search_terms(question)))
    count_asked = term_counter(asked)
    everything = [note for scope in scopes for note in _notes(scope, count_asked)]
    notes, weights, usual_length = _shortlist(everything, asked, limit + _READ_BEYOND_THE_LIMIT)
    scored = []
    for note in filter(lambda note: note.matched, notes):
        score = _bm25(note.in_label, note.body_terms, len(note.body), weights, usual_length)
        scored.append((note, score * (_INDEX_FACTOR if note.role == "index" else 1)))
    scored.sort(key=lambda pair: -pair[1])  # The sort is stable, so of equals the earlier scope and path comes first.
    best = [(note, score) for note, score in scored[:limit] if score >= _WORTH_SHOWING * scored[0][1]]
    caveats = caveats_by_snapshot([(note.snapshot, note.document.path) for note, _ in best], today)
    written, found = spellings(question), best[0][0].matched if best else frozenset()
    return Answer(
        results=[_result(note, score, weights, caveats[note.snapshot]) for note, score in best],
        confident=bool(scored) and _is_confident(question, *scored[0], weights, len(everything)),
        missing=[written[term] for term in sorted(asked, key=lambda term: -weights[term]) if term not in found],
        searched=len(everything),
        # Asking for the error parses the Markdown, and a note that has text was searched whether it parses or not.
        unreadable=[note.document.path for note in notes if not note.document.text and note.document.error],
        has_terms=bool(asked),
        unknown=sorted({line for of_one in caveats.values() for line in of_one.unknown}),
    )


def _notes(scope: Scope, count_asked: Callable[[str], Counter[str]]) -> Iterator[Note]:
    for store in (*scope[1].chosen_stores, *(each for each in scope[1].stores if each.layout.is_instructions)):
        descriptions: dict[str | None, list[str]] = defaultdict(list)
        entry_lines: dict[str, set[int]] = defaultdict(set)
        for index in store.indexes:
            for path, description, lines in _pointers(scope[1], store, index):
                descriptions[path].append(description)
                entry_lines[index.path].update(lines)
        for note in store.notes:
            yield Note(*scope, store, note, count_asked, descriptions[note.path], entry_lines[note.path])


def _pointers(snapshot: Snapshot, store: Store, index: Document) -> list[tuple[str | None, str, range]]:
    """Returns the file, description and lines of each entry that only points to a file. It is cached, since parsing
    the indexes would cost more than the search."""
    state = digest(snapshot.listing_digest, store.site, [note.identity for note in store.notes])
    with suppress(KeyError):
        known, found = index.load_from_cache("pointers")
        if known == state:
            return list(found)
    alone = (entry for entry in entries(store, index) if entry.stands_alone)
    found = [(entry.path, entry.description, range(entry.line, entry.end_line + 1)) for entry in alone]
    index.save_in_cache("pointers", (state, found))
    return list(found)


def _shortlist(notes: Sequence[Note], asked: Sequence[str], most: int) -> tuple[list[Note], dict[str, float], float]:
    """Returns the notes that are worth reading in full, the weight of each term, and the usual length of a note.

    Most of a note's cost is its frontmatter and the masking of credentials. This needs neither: it only counts.
    """
    counted = []
    for note in notes:
        whole = note.document.unscreened()
        text = " ".join(line for number, line in enumerate(whole.split("\n"), 1) if number not in note.entry_lines)
        in_label = note.count_asked(" ".join([note.label, written_yaml(whole) or whole.partition("\n")[0]]))
        counted.append((in_label, note.count_asked(text), len(text)))
    holders = Counter(term for in_label, in_text, _ in counted for term in {*in_label, *in_text})
    weights = {term: _rarity(holders[term], len(notes)) for term in asked}
    usual_length = max(sum(length for _, _, length in counted) / max(len(notes), 1), 1)
    scores = [_bm25(*each, weights, usual_length) for each in counted]
    best = nlargest(most, range(len(notes)), key=scores.__getitem__)
    # A note without text may be unreadable, which the answer must say.
    chosen = {*filter(scores.__getitem__, best), *(at for at, (_, _, length) in enumerate(counted) if not length)}
    return [notes[at] for at in sorted(chosen)], weights, usual_length


def _rarity(holders: int, notes: int) -> float:
    return math.log(1 + (notes - holders + 0.5) / (holders + 0.5))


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

    passages = [best.in_label, *(best.count_asked(paragraph) for paragraph in best.body.split("\n\n"))]
    strength = (1 - _PASSAGE_PART) * score + _PASSAGE_PART * max(map(worth, passages))
    lacks_a_name = not best.matched.issuperset(weights.keys() & terms(" ".join(_NAME.findall(question))))
    needed = (_CONFIDENT_WORDS + _LACKS_A_NAME * lacks_a_name) * _rarity(1, notes)
    return strength >= needed or worth(best.matched) >= _CONFIDENT_SHARE * worth(weights)


def _result(note: Note, score: float, weights: Mapping[str, float], caveats: Caveats) -> Result:
    own = caveats.by_path[note.document.path]
    expiries = [caveat for caveat in own if caveat.rule == "expired"]
    lines, is_expired = _matching_lines(note, weights, expiries), any(caveat.is_about_topic for caveat in expiries)
    return Result(note, score, list(lines), is_expired, note.document.path in caveats.stale, own)


def _matching_lines(note: Note, weights: Mapping[str, float], expiries: Sequence[Caveat]) -> Iterator[Line]:
    lines = note.body.split("\n")
    found = [sorted(note.count_asked(line)) for line in lines]
    worth = {at: sum(weights[term] for term in terms) for at, terms in enumerate(found) if terms}
    for at in sorted(nlargest(_SHOWN_LINES, worth, key=worth.__getitem__)):
        if worth[at] >= _WORTH_SHOWING * max(worth.values()):
            text = _excerpt_around(lines[at], max(found[at], key=weights.__getitem__))
            yield Line(at + 1, text, any(caveat.covers(at + 1) for caveat in expiries))


def _excerpt_around(line: str, term: str) -> str:
    """A long line is shown from shortly before the term, so that the cut does not hide the match."""
    at = line.find(spellings(line).get(term, ""))
    if at < _LINE_WIDTH - _WIDTH_BEFORE_MATCH or len(line) <= _LINE_WIDTH:
        return excerpt(line, _LINE_WIDTH)
    start = min(at - _WIDTH_BEFORE_MATCH, len(line) - _LINE_WIDTH + 1)
    start = max(line.find(" ", start, start + _WIDTH_BEFORE_MATCH), start)
    return "…" + excerpt(line[start:], _LINE_WIDTH - 1)
