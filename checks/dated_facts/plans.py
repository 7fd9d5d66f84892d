"""Finds dates that a sentence speaks of as still to come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.dates import Mention, dates_in
from memtend.checks.dated_facts.grammar import is_past
from memtend.checks.dated_facts.languages import english_plans as english
from memtend.checks.dated_facts.phrases import MARKS, Phrases
from memtend.checks.dated_facts.sentences import Sentence

_DAY, _BREAK = "<day>", "|"
_REACH_WORDS = 10
_REACH = 160
_FOREIGN_REACH = 24


class Plan(NamedTuple):
    sentence: Sentence
    span: tuple[int, int]
    last_day: date
    is_sure: bool


@cache
def _plans() -> Phrases[str]:
    return Phrases(english.PLANS.items(), english.CLASSES, gap=_REACH_WORDS)


def plans_in(sentence: Sentence) -> Iterator[Plan]:
    said = sentence.said
    for start, end, last_day in _periods(said):
        if not foreign.is_english(sentence):
            if foreign.cue_in(said[max(start - _FOREIGN_REACH, 0) : end + _FOREIGN_REACH], "plans"):
                yield Plan(sentence, (start, end), last_day, False)
        elif _is_ahead(_words(said[max(start - _REACH, 0) : start])[:-1], _words(said[end : end + _REACH])[1:]):
            yield Plan(sentence, (start, end), last_day, True)


def _periods(said: str) -> list[Mention]:
    """Two dates that bound a period are one, which is over when its last day is."""
    periods: list[Mention] = []
    for mention in dates_in(said):
        if periods and said[periods[-1].end : mention.start].strip() in english.PERIOD_LINKS:
            mention = mention._replace(start=periods.pop().start)
        periods.append(mention)
    return periods


def _words(said: str) -> list[str]:
    return list(Sentence(said, said, 0).words)


def _is_ahead(before: list[str], after: list[str]) -> bool:
    """Whether the words around a date look forward to it."""
    while before[-1] in english.FILLERS or (before[-1] == "," and before[-2] in english.FILLERS):
        before.pop()
    before = _without_asides(before)
    if before[-1] == "as" or is_past(after[0]):  # "As of 1 March", "the audit due 1 March found…"
        return False
    written = [*before, _DAY, *after]
    return any(
        english.BYGONE.isdisjoint(_lead(written, first)) and english.BYGONE.isdisjoint(after[:2])
        for _, first, _ in _plans().find(_in_clauses(written))
    )


def _without_asides(words: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if word == ")" and "(" in kept:
            del kept[len(kept) - 1 - kept[::-1].index("(") :]
        else:
            kept.append(word)
    return kept


def _lead(words: Sequence[str], first: int) -> Iterator[str]:
    """The few words of its clause before a match."""
    if words[first] in MARKS:
        return
    for word in reversed(words[max(first - 3, 0) : first]):
        if word in MARKS:
            return
        yield word


def _in_clauses(words: Sequence[str]) -> list[str]:
    """With a break for each word that takes the date for itself, so that no cue reaches across it."""
    return [
        _BREAK if _takes_the_date(word, previous) else word for previous, word in zip(["", *words], words, strict=False)
    ]


def _takes_the_date(word: str, previous: str) -> bool:
    if word in english.CONJUNCTIONS or (previous in english.DATA and word in english.DATA_BOUNDS):
        return True
    if word in english.STATES and (previous in MARKS or previous == "<code>"):
        return False
    return is_past(word) and word not in english.PLANNED and previous not in english.PARTICIPLE_SIGNS
