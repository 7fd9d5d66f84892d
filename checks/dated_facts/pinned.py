"""Finds facts that are true only of the moment in which they were written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.dates import dates_in
from memtend.checks.dated_facts.evidence import Evidence
from memtend.checks.dated_facts.grammar import english_phrases, is_instruction, role_at
from memtend.checks.dated_facts.languages.english import RULE_WORDS
from memtend.checks.dated_facts.languages.english_signals import ABSENCE, SIGNALS, WANTING, Signal
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import START, Phrases
from memtend.checks.dated_facts.sentences import Sentence, rough_words
from memtend.checks.rule import excerpt

_ABOUT_OPEN_WORK = ("open work", "gaps", "open points")


@cache
def _signals() -> Phrases[tuple[Signal, bool]]:
    sure = [((signal, True), signal.sure) for signal in SIGNALS]
    return english_phrases([*sure, *(((signal, False), signal.doubtful) for signal in SIGNALS)])


@cache
def _absence() -> Phrases[None]:
    return english_phrases([(None, ABSENCE)])


@cache
def _key_words() -> frozenset[bytes]:
    return foreign.KEY_WORDS | {max(rough_words(word), key=len, default=b"") for word in _signals().key_words}


def may_be_pinned(passage: Passage) -> bool:
    """False for most text, at little cost."""
    return passage.above.section in _ABOUT_OPEN_WORK or passage.checked is False or _has_key_word(passage.text)


def _has_key_word(text: str) -> bool:
    return not _key_words().isdisjoint(rough_words(text)) or foreign.has_other_script(text)


def pinned_in(passage: Passage, sentences: Sequence[Sentence]) -> Evidence | None:
    """The first sure sign, or else the first doubtful one."""
    doubtful = None
    for evidence in _evidence(passage, sentences):
        if evidence.is_sure:
            return evidence
        doubtful = doubtful or evidence
    return doubtful


def _evidence(passage: Passage, sentences: Sequence[Sentence]) -> Iterator[Evidence]:
    for sentence in sentences:
        if not _has_key_word(sentence.said) or sentence.said.rstrip().endswith("?"):
            continue
        if foreign.is_english(sentence):
            yield from _in_words(passage, sentence)
        is_foreign = not foreign.is_english(sentence) or not foreign.KEY_WORDS.isdisjoint(rough_words(sentence.said))
        if is_foreign and (span := foreign.cue_in(sentence.said, "pinned")):
            yield Evidence("other-language", "may be true only on the day it was written", sentence, span, False)
    if sentences and sentences[0].said.strip():
        yield from _from_above(passage, sentences[0])


def _in_words(passage: Passage, sentence: Sentence) -> Iterator[Evidence]:
    words = sentence.words
    for (signal, is_sure), first, last in _signals().find(words):
        role = role_at(words, first, last)
        if role == "condition" or (role == "rule" and not signal.in_rules) or (role == "past" and not signal.in_past):
            continue
        if passage.is_entry and words[first] == START and not sentence.start:
            continue  # A topic may be called "Next steps".
        if signal.name == "relative-day" and dates_in(sentence.said):
            continue
        is_sure = is_sure or passage.above.section in ("gaps", "status")
        is_log_line = words[1] == "<date>"
        is_sure = is_sure and role != "rule" and not is_log_line
        yield Evidence(signal.name, signal.reason, sentence, sentence.span(first, last), is_sure)


def _from_above(passage: Passage, opening: Sentence) -> Iterator[Evidence]:
    """A block with no cue of its own may be open work by where it stands."""
    block, (section, heading) = passage.block, passage.above
    if not block or block.checked or (section not in _ABOUT_OPEN_WORK and block.checked is None):
        return
    words, whole = opening.words, (0, len(opening.text))
    if "✅" in words or passage.text.startswith("~~") or len(words) < 4 or words[1] == "none":
        return
    under = f"stands under “{excerpt(heading.rstrip(':'), 40)}”, so it goes false when the work is done"
    is_rule = not RULE_WORDS.isdisjoint(words)
    if section == "open work":
        is_task = block.kind != "paragraph" and not is_rule and foreign.is_english(opening)
        yield Evidence("open-work-heading", under, opening, whole, is_task)
    elif section in ("gaps", "open points"):
        lacks = any(role_at(words, first, last) == "claim" for _, first, last in _absence().find(words))
        if lacks or not WANTING.isdisjoint(words) or is_instruction(words[1:]):
            yield Evidence("gap-heading", under, opening, whole, section == "gaps" and lacks and not is_rule)
    else:
        yield Evidence("open-task", "is an open task, which will be done or dropped", opening, whole, False)
