"""Makes the best of a ranking into results: the lines that match, and what a reader should distrust."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memtend.checks.credentials import screen_for
from memtend.checks.rule import excerpt
from memtend.search.caveats import Caveat, Caveats, caveats_of
from memtend.search.ranking import Note, Scope, rank
from memtend.text.words import search_terms, spellings

_LINES = 3
_LINE_WIDTH = 160
_LEAD = 40
_WORTH_SHOWING = 0.33
"""A note or line that scores less than this share of the best shares only a stray word with the question."""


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
    """Of the whole note, not only of `lines`."""

    @property
    def path(self) -> str:
        return self.note.document.path

    @property
    def is_record(self) -> bool:
        return self.note.store.roles[self.note.document.path] == "record"


@dataclass(frozen=True)
class Answer:
    results: Sequence[Result]
    confident: bool
    missing: Sequence[str]
    """The words of the question that the best result lacks, rarest first."""
    searched: int
    unreadable: Sequence[str]
    has_terms: bool
    """False for a question of nothing but words such as "how" and "the"."""
    unknown: Sequence[str]
    """What could not be found out about the results."""


def answer(question: str, scopes: Sequence[Scope], today: date, limit: int) -> Answer:
    question = _without_secrets(question, scopes)
    ranking = rank(question, scopes)
    best = [pair for pair in ranking.scored[:limit] if pair[1] >= _WORTH_SHOWING * ranking.scored[0][1]]
    caveats = {
        snapshot: caveats_of(snapshot, [note.document.path for note, _ in best if note.snapshot is snapshot], today)
        for snapshot in dict.fromkeys(note.snapshot for note, _ in best)
    }
    results = [_result(note, score, ranking.weights, caveats[note.snapshot]) for note, score in best]
    written, found = spellings(question), best[0][0].matched if best else frozenset()
    lacking = sorted((term for term in ranking.weights if term not in found), key=lambda term: -ranking.weights[term])
    return Answer(
        results,
        ranking.confident,
        missing=[written[term] for term in lacking],
        searched=ranking.searched,
        unreadable=[document.path for document in ranking.unreadable],
        has_terms=bool(ranking.weights),
        unknown=sorted({line for of_one in caveats.values() for line in of_one.unknown}),
    )


def _without_secrets(question: str, scopes: Sequence[Scope]) -> str:
    """A pasted error may hold a credential, and the answer repeats words of the question."""
    for _, snapshot in scopes:
        for start, end, _ in screen_for(snapshot.settings)(question):
            question = question[:start] + " " * (end - start) + question[end:]
    return question


def _result(note: Note, score: float, weights: Mapping[str, float], caveats: Caveats) -> Result:
    path = note.document.path
    expiries = [caveat for caveat in caveats.by_path[path] if caveat.rule == "expired"]
    lines = [
        Line(number, text, any(caveat.line <= number <= caveat.end_line for caveat in expiries))
        for number, text in _matching_lines(note, weights)
    ]
    is_expired = any(caveat.is_about_topic for caveat in expiries)
    return Result(note, score, lines, is_expired, path in caveats.stale, caveats.by_path[path])


def _matching_lines(note: Note, weights: Mapping[str, float]) -> list[tuple[int, str]]:
    lines = note.body.split("\n")
    found = [weights.keys() & search_terms(line) for line in lines]
    worth = {at: sum(weights[term] for term in sorted(terms)) for at, terms in enumerate(found) if terms}
    best = sorted(worth, key=lambda at: -worth[at])[:_LINES]
    return [
        (at + 1, _around(lines[at], max(sorted(found[at]), key=weights.__getitem__)))
        for at in sorted(best)
        if worth[at] >= _WORTH_SHOWING * worth[best[0]]
    ]


def _around(line: str, term: str) -> str:
    """A long line from shortly before the term, so that the cut does not hide the match."""
    at = line.find(spellings(line).get(term, ""))
    if at < _LINE_WIDTH - _LEAD or len(line) <= _LINE_WIDTH:
        return excerpt(line, _LINE_WIDTH)
    start = min(at - _LEAD, len(line) - _LINE_WIDTH + 1)
    start = max(line.find(" ", start, start + _LEAD), start)
    return "…" + excerpt(line[start:], _LINE_WIDTH - 1)
