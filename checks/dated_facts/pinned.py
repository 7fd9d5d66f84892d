"""Finds facts that are true only of the moment in which they were written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.dates import dates_in
from memtend.checks.dated_facts.evidence import Evidence
from memtend.checks.dated_facts.grammar import english_phrases, is_instruction, role_at
from memtend.checks.dated_facts.languages.english import CLASSES, RULE_WORDS
from memtend.checks.dated_facts.languages.english_signals import (
    ABSENCE,
    PLACEHOLDERS,
    PROGRESS,
    SIGNALS,
    WANTING,
    Signal,
)
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import START, Phrases
from memtend.checks.dated_facts.sentences import Sentence
from memtend.checks.dated_facts.sieve import traces
from memtend.checks.rule import excerpt

_ABOUT_OPEN_WORK = ("open work", "gaps", "open points", "status")
_OPENING_SENTENCES = 2


@cache
def _signals() -> Phrases[tuple[Signal, bool]]:
    sure = [((signal, True), signal.sure) for signal in SIGNALS]
    return english_phrases([*sure, *(((signal, False), signal.doubtful) for signal in SIGNALS)])


@cache
def _absence() -> Phrases[None]:
    return english_phrases([(None, ABSENCE)])


def may_be_pinned(passage: Passage) -> bool:
    """False for most text, at little cost."""
    return passage.above.section in _ABOUT_OPEN_WORK or passage.checked is False or _may_have_cue(passage.text)


def _may_have_cue(text: str) -> bool:
    found = traces(text)
    return _signals().sieve.passes(found) or foreign.may_have_cue(text, found)


def pinned_in(passage: Passage, sentences: Sequence[Sentence]) -> Evidence | None:
    """The first sure sign, or else the first doubtful one.

    A lone doubtful sign late in a block is an aside to something that lasts, and is let go.
    """
    doubtful = []
    for evidence in _evidence(passage, sentences):
        if evidence.is_sure:
            return evidence
        doubtful.append(evidence)
    signed = {evidence.sentence for evidence in doubtful}
    return doubtful[0] if len(signed) > 1 or not signed.isdisjoint(sentences[:_OPENING_SENTENCES]) else None


def _evidence(passage: Passage, sentences: Sequence[Sentence]) -> Iterator[Evidence]:
    for position, sentence in enumerate(sentences):
        if sentence.said.rstrip().endswith("?"):
            continue
        found = traces(sentence.said)
        if _signals().sieve.passes(found):
            yield from _in_words(passage, sentence, is_aside=position > _OPENING_SENTENCES)
        if span := foreign.may_have_cue(sentence.said, found) and foreign.pinned_cue(sentence):
            yield Evidence("other-language", "may be true only on the day it was written", sentence, span, False)
    if sentences and sentences[0].said.strip():
        yield from _from_above(passage, sentences[0])


def _in_words(passage: Passage, sentence: Sentence, *, is_aside: bool) -> Iterator[Evidence]:
    words = sentence.words
    matches = list(_signals().find(words))
    if not matches or not foreign.is_english(sentence) or _is_placeholder(words):
        return
    for (signal, is_sure), first, last in matches:
        role = role_at(words, first, last)
        if role == "condition" or (role == "rule" and not signal.in_rules) or (role == "past" and not signal.in_past):
            continue
        if passage.is_entry and words[first] == START and not sentence.start:
            continue  # A topic may be called "Next steps".
        if signal.name == "relative-day" and dates_in(sentence.said):
            continue
        is_sure = is_sure or passage.above.section in ("gaps", "status")
        if role == "rule" or (is_aside and not signal.in_asides) or _is_of_its_day(signal, words[:first]):
            is_sure = False
        yield Evidence(signal.name, signal.reason, sentence, sentence.span(first, last), is_sure)


def _is_placeholder(words: Sequence[str]) -> bool:
    return " ".join(words).strip("^$() ").partition(" —")[0] in PLACEHOLDERS


def _is_of_its_day(signal: Signal, before: Sequence[str]) -> bool:
    """A dated line of a log, or a count given as the outcome of some work, shows its own age."""
    is_outcome = signal.name == "running-count" and not CLASSES["work"].isdisjoint(before)
    return is_outcome or "<date>" in before[:2]


def _from_above(passage: Passage, opening: Sentence) -> Iterator[Evidence]:
    """A block with no cue of its own may be open work by where it stands."""
    block, (section, heading) = passage.block, passage.above
    if not block or block.checked or (section not in _ABOUT_OPEN_WORK and block.checked is None):
        return
    words, whole = opening.words, (0, len(opening.text))
    if "✅" in words or passage.text.startswith("~~") or len(words) < 4 or words[1] == "none":
        return
    under = f"stands under “{excerpt(heading.rstrip(':'), 40)}”"
    until_done = f"{under}, so it goes false when the work is done"
    is_rule = not RULE_WORDS.isdisjoint(words)
    if section == "open work":
        is_task = block.kind != "paragraph" and not is_rule and foreign.is_english(opening)
        yield Evidence("open-work-heading", until_done, opening, whole, is_task)
    elif section in ("gaps", "open points"):
        lacks = any(role_at(words, first, last) == "claim" for _, first, last in _absence().find(words))
        if lacks or not WANTING.isdisjoint(words) or is_instruction(words[1:]):
            yield Evidence("gap-heading", until_done, opening, whole, section == "gaps" and lacks and not is_rule)
    elif block.checked is None:
        if not is_rule and not PROGRESS.isdisjoint(words):
            yield Evidence("status-heading", f"{under}, so it goes false as work goes on", opening, whole, False)
    elif section != "checklist":
        yield Evidence("open-task", "is an open task, which will be done or dropped", opening, whole, False)
