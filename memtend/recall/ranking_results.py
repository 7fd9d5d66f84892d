"""Makes the best of a ranking into results: the lines that match, and what a reader should distrust."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memtend.checks.credentials import screen_for
from memtend.checks.frontmatter import EXPIRED, STALE
from memtend.checks.rule import Finding, excerpt
from memtend.gate import findings
from memtend.recall.ranking import Note, Scope, rank
from memtend.store.terms import search_terms, spellings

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


def answer(question: str, scopes: Sequence[Scope], today: date, limit: int) -> Answer:
    question = _without_secrets(question, scopes)
    ranking = rank(question, scopes)
    best = [pair for pair in ranking.scored[:limit] if pair[1] >= _WORTH_SHOWING * ranking.scored[0][1]]
    aged = dict(_aged([note for note, _ in best], today))
    results = [_result(note, score, ranking.weights, aged[id(note)]) for note, score in best]
    written, found = spellings(question), best[0][0].matched if best else frozenset()
    lacking = sorted((term for term in ranking.weights if term not in found), key=lambda term: -ranking.weights[term])
    return Answer(
        results,
        ranking.confident,
        missing=[written[term] for term in lacking],
        searched=ranking.searched,
        unreadable=[document.path for document in ranking.unreadable],
        has_terms=bool(ranking.weights),
    )


def _without_secrets(question: str, scopes: Sequence[Scope]) -> str:
    """A pasted error may hold a credential, and the answer repeats words of the question."""
    for _, snapshot in scopes:
        for start, end, _ in screen_for(snapshot.settings)(question):
            question = question[:start] + " " * (end - start) + question[end:]
    return question


def _aged(notes: Sequence[Note], today: date) -> Iterator[tuple[int, list[Finding]]]:
    """The gate decides what is expired or stale, so the config and the ignore comments hold here too."""
    for snapshot in dict.fromkeys(note.snapshot for note in notes):
        own = [note for note in notes if note.snapshot is snapshot]
        found = findings.find(snapshot, today, ["frontmatter"], frozenset(note.document.path for note in own))
        for note in own:
            yield id(note), [finding for finding in found if finding.path == note.document.path]


def _result(note: Note, score: float, weights: Mapping[str, float], found: Sequence[Finding]) -> Result:
    expiries = {finding.line for finding in found if finding.rule is EXPIRED}
    facts = [block for block in note.document.blocks if block.line in expiries]
    lines = [
        Line(number, text, any(block.line <= number <= block.end_line for block in facts))
        for number, text in _matching_lines(note, weights)
    ]
    is_expired = len(expiries) > len(facts)  # The one that is in no block is the frontmatter's.
    return Result(note, score, lines, is_expired, any(finding.rule is STALE for finding in found))


def _matching_lines(note: Note, weights: Mapping[str, float]) -> list[tuple[int, str]]:
    lines = note.body.split("\n")
    held = [weights.keys() & search_terms(line) for line in lines]
    worth = {at: sum(weights[term] for term in sorted(terms)) for at, terms in enumerate(held) if terms}
    best = sorted(worth, key=lambda at: -worth[at])[:_LINES]
    return [
        (at + 1, _around(lines[at], max(sorted(held[at]), key=weights.__getitem__)))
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
