"""Finds facts that are true only of the moment in which they were written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.dates import dates_in
from memtend.checks.dated_facts.evidence import Evidence
from memtend.checks.dated_facts.grammar import english_phrases, role_at
from memtend.checks.dated_facts.languages.english import CLASSES, RULE_WORDS
from memtend.checks.dated_facts.languages.english_open_work import (
    IN_FLIGHT,
    SHORTFALL,
    STATUS_LABEL,
    TEST_GAP,
    UNFINISHED,
)
from memtend.checks.dated_facts.languages.english_places import PLACEHOLDERS
from memtend.checks.dated_facts.languages.english_signals import (
    LATEST_OF_SERIES,
    PRESENT_MOMENT,
    RELATIVE_DAY,
    RUNNING_COUNT,
    STOPGAP,
    Signal,
)
from memtend.checks.dated_facts.passages import OPEN_ENDED, Passage
from memtend.checks.dated_facts.phrases import START, Phrases
from memtend.checks.dated_facts.placement import from_place, may_be_placed
from memtend.checks.dated_facts.sentences import Sentence
from memtend.checks.dated_facts.sieve import Sieve, traces

SIGNALS = (
    PRESENT_MOMENT,
    STOPGAP,
    RELATIVE_DAY,
    UNFINISHED,
    IN_FLIGHT,
    STATUS_LABEL,
    RUNNING_COUNT,
    LATEST_OF_SERIES,
    TEST_GAP,
    SHORTFALL,
)
_FAINT, _DOUBTFUL, _SURE = range(3)
_OPENING_SENTENCES = 2
_BRIEF = 200


class _Sign(NamedTuple):
    strength: int
    signal: Signal
    sentence: Sentence
    first: int
    last: int

    def evidence(self, *, is_sure: bool) -> Evidence:
        span = self.sentence.span(self.first, self.last)
        return Evidence(self.signal.name, self.signal.reason, self.sentence, span, is_sure)


@cache
def _signals() -> Phrases[tuple[Signal, int]]:
    sure = [((signal, _SURE), signal.sure) for signal in SIGNALS]
    return english_phrases([*sure, *(((signal, _DOUBTFUL), signal.doubtful) for signal in SIGNALS)])


@cache
def _faint_signals() -> Phrases[tuple[Signal, int]]:
    return english_phrases(((signal, _FAINT), signal.faint) for signal in SIGNALS)


def pinned_sieves() -> list[Sieve]:
    """For the cues that count under any heading."""
    return [_signals().sieve, foreign.sieve()]


def may_be_pinned(passage: Passage) -> bool:
    """False for most text, at little cost."""
    if may_be_placed(passage):
        return True
    found = traces(passage.text)
    return _signals().sieve.passes(found) or foreign.may_have_cue(passage.text, found)


def pinned_in(passage: Passage, sentences: Sequence[Sentence]) -> Evidence | None:
    """The strongest evidence, from the words, from the place of the block, or from both together."""
    claims = [sentence for sentence in sentences if not _is_question(sentence)]
    signs = [sign for at, sentence in enumerate(claims) for sign in _signs(passage, sentence, at > _OPENING_SENTENCES)]
    is_lesson = bool(signs) and any(not RULE_WORDS.isdisjoint(sentence.words) for sentence in sentences)
    found = [
        *_from_words(passage, signs, sentences[:_OPENING_SENTENCES], is_lesson),
        *_from_other_languages(claims),
    ]
    if sentences and sentences[0].said.strip():
        names_a_lack = any(_is_main_lack(sign, sentences[0]) for sign in signs)
        found += from_place(passage, sentences[0], names_a_lack=names_a_lack)
    return max(found, key=lambda evidence: evidence.is_sure, default=None)


def _from_words(
    passage: Passage, signs: Sequence[_Sign], opening: Sequence[Sentence], is_lesson: bool
) -> Iterator[Evidence]:
    """A doubtful sign blocks if the heading or another sign agrees, unless the block teaches something.
    No heading makes a count sure: a list may give sizes only to describe its items.

    A lone weaker sign late in a block, or under a heading of lessons, is an aside to something that lasts.
    """
    if sure := [sign for sign in signs if sign.strength == _SURE]:
        yield sure[0].evidence(is_sure=True)
        return
    doubtful = [sign for sign in signs if sign.strength == _DOUBTFUL]
    early = [sign for sign in signs if sign.sentence in opening]
    if doubtful:
        first, is_count = doubtful[0], all(sign.signal is RUNNING_COUNT for sign in doubtful)
        is_seconded = any(sign.sentence is not first.sentence or sign.first > first.last for sign in doubtful)
        if is_seconded or first.signal is STOPGAP or (first in early and passage.above.section != "lasting"):
            agreed = not is_count and (is_seconded or _heading_agrees(passage))
            yield first.evidence(is_sure=agreed and not is_lesson and first in early)
    elif early and not is_lesson and (len(passage.text) <= _BRIEF or early[0].sentence is opening[0]):
        yield early[0].evidence(is_sure=False)


def _is_question(sentence: Sentence) -> bool:
    return sentence.said.rstrip().endswith("?") and ":" not in sentence.said


def _heading_agrees(passage: Passage) -> bool:
    """A survey holds explanations too, and those are long."""
    section = passage.above.section
    return section in OPEN_ENDED and (section != "findings" or len(passage.text) <= _BRIEF)


def _signs(passage: Passage, sentence: Sentence, is_aside: bool) -> Iterator[_Sign]:
    is_open = passage.above.section in OPEN_ENDED and "✅" not in passage.text
    lists = [_signals(), _faint_signals()] if is_open else [_signals()]
    found = traces(sentence.said)
    matches = [match for phrases in lists if phrases.sieve.passes(found) for match in phrases.find(sentence.words)]
    if not matches or not foreign.is_english(sentence) or _is_placeholder(sentence.words):
        return
    words = sentence.words
    for (signal, strength), first, last in matches:
        role = role_at(words, first, last)
        if role == "condition" or (role == "rule" and not signal.in_rules) or (role == "past" and not signal.in_past):
            continue
        if passage.is_entry and words[first] == START and not sentence.start:
            continue  # A topic may be called "Next steps".
        if signal is IN_FLIGHT and words[first] == START and passage.above.section == "lasting":
            continue  # One of a list of cases: "Awaiting review".
        if signal is RELATIVE_DAY and dates_in(sentence.said):
            continue
        if role == "rule" or (is_aside and not signal.in_asides) or _is_of_its_day(signal, words[:first]):
            strength = min(strength, _DOUBTFUL)
        yield _Sign(strength, signal, sentence, first, last)


def _is_placeholder(words: Sequence[str]) -> bool:
    return " ".join(words).strip("^$() ").partition(" —")[0] in PLACEHOLDERS


def _is_of_its_day(signal: Signal, before: Sequence[str]) -> bool:
    """A dated line of a log, or a count given as the outcome of some work, shows its own age."""
    is_outcome = signal is RUNNING_COUNT and not CLASSES["work"].isdisjoint(before)
    return is_outcome or "<date>" in before[:2]


def _from_other_languages(sentences: Sequence[Sentence]) -> Iterator[Evidence]:
    for sentence in sentences[:_OPENING_SENTENCES]:
        if span := foreign.may_have_cue(sentence.said, traces(sentence.said)) and foreign.pinned_cue(sentence):
            yield Evidence("other-language", "may be true only on the day it was written", sentence, span, False)


def _is_main_lack(sign: _Sign, opening: Sentence) -> bool:
    before = opening.words[: sign.first + 1]
    return sign.signal is SHORTFALL and sign.sentence is opening and before.count("(") <= before.count(")")
