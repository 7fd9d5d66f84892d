"""Finds dates that a sentence speaks of as still to come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from memtend.checks.dated_facts import other_languages
from memtend.checks.dated_facts.dates import Mention, dates_in
from memtend.checks.dated_facts.grammar import is_past
from memtend.checks.dated_facts.lexicon import WORDS
from memtend.checks.dated_facts.phrases import MARKS, Phrases, phrases_in
from memtend.checks.dated_facts.tokenizer import Sentence

_DAY, _BREAK = "<day>", "|"
PLAN_GAP = 10
_REACH = 160
_FOREIGN_REACH = 24


class Plan(NamedTuple):
    sentence: Sentence
    span: tuple[int, int]
    last_day: date
    is_sure: bool


def plans_in(sentence: Sentence, phrases: Phrases | None = None) -> Iterator[Plan]:
    """`phrases` stand in for those of `data/lapsed.toml`."""
    said = sentence.said
    for start, end, last_day in _periods(said):
        if not other_languages.is_english(sentence):
            if other_languages.cue_in(said[max(start - _FOREIGN_REACH, 0) : end + _FOREIGN_REACH], "plans"):
                yield Plan(sentence, (start, end), last_day, False)
            continue
        before = _up_to_the_date(_words(said[max(start - _REACH, 0) : start])[:-1])
        after = _words(said[end : end + _REACH])[1:]
        if _looks_back(before, after):
            continue
        is_sure = _is_worded_as_a_plan(before, after, phrases or phrases_in("lapsed.toml", gap=PLAN_GAP))
        if is_sure or _is_in_the_present(before, after):
            yield Plan(sentence, (start, end), last_day, is_sure)


def _periods(said: str) -> list[Mention]:
    """Two dates that bound a period are one, which is over when its last day is."""
    periods: list[Mention] = []
    for mention in dates_in(said):
        if periods and said[periods[-1].end : mention.start].strip() in WORDS["period-links"]:
            mention = mention._replace(start=periods.pop().start)
        periods.append(mention)
    return periods


def _words(said: str) -> list[str]:
    return list(Sentence(said, said, 0).words)


def _up_to_the_date(before: list[str]) -> list[str]:
    """Ending in the date's preposition: without "the end of", a weekday or asides."""
    while before[-1] in WORDS["fillers"] or (before[-1] == "," and before[-2] in WORDS["fillers"]):
        before.pop()
    if before[-2:] in (["until", "at"], ["by", "at"]):  # "Until at least", "by at the latest".
        before.pop()
    return _without_asides(before)


def _looks_back(before: Sequence[str], after: Sequence[str]) -> bool:
    """As in "as of 1 March", "from the review on 1 March" and "the audit due 1 March found…"."""
    return (
        before[-1] == "as"
        or is_past(after[0])
        or (len(before) > 4 and before[-2] in WORDS["past-events"] and "from" in before[-5:-2])
        or not WORDS["test-data"].isdisjoint(before)
        or _goes_on_in_the_past(before, after)
    )


def _is_in_the_present(before: Sequence[str], after: Sequence[str]) -> bool:
    """English tells of a past day in the past tense, so any verb in the present makes it a timetable."""
    if before[-1] not in WORDS["time-prepositions"] or before[-2] in WORDS["past-events"]:
        return False
    clause = list(takewhile(lambda word: word not in MARKS, reversed(before)))[::-1]
    rest = list(takewhile(lambda word: word not in MARKS, after))
    pairs = list(zip(["", *clause], clause, strict=False))
    if any(_takes_the_date(word, previous) for previous, word in pairs) or any(map(is_past, rest)):
        return False
    if not WORDS["data"].isdisjoint(clause[-2:]) or not WORDS["bygone"].isdisjoint(clause) or "(" in before[-12:]:
        return False
    # The date may only name something: "in the 1 March release", "the switch on 1 March is why…".
    if rest and (rest[0] not in WORDS["function-words"] or rest[0] in WORDS["present"]):
        return False
    if any(word in WORDS["finite"] and previous not in WORDS["determiners"] for previous, word in pairs):
        return True
    # The verb may be one that no list has.
    is_whole = len(clause) == len(before) - 1 and len(clause) > 2 and clause[0] not in WORDS["same-in-the-past"]
    return is_whole and WORDS["past-events"].isdisjoint(clause) and not any(map(is_past, after))


def _is_worded_as_a_plan(before: Sequence[str], after: Sequence[str], phrases: Phrases) -> bool:
    written = [*before, _DAY, *after]
    return any(
        WORDS["bygone"].isdisjoint(_lead(written, first)) and WORDS["bygone"].isdisjoint(after[:2])
        for _, first, _ in phrases.find(_in_clauses(written))
    )


def _goes_on_in_the_past(before: Sequence[str], after: Sequence[str]) -> bool:
    """The main verb follows the date: "Until March we deployed by hand", "The launch, planned for May, slipped"."""
    is_fronted = len(before) <= 2 and before[-1] in WORDS["limit"]
    is_aside = after[0] == "," and "," in before[-4:] and WORDS["present"].isdisjoint(before)
    if not (is_fronted or is_aside):
        return False
    verbs = (word for word in after[:6] if word in WORDS["present"] or is_past(word))
    return is_past(next(verbs, ""))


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
    if word in WORDS["conjunctions"] or (previous in WORDS["data"] and word in WORDS["data-bounds"]):
        return True
    if word in WORDS["state"] and (previous in MARKS or previous == "<code>"):
        return False
    return is_past(word) and word not in WORDS["planned"] and previous not in WORDS["participle-signs"]
