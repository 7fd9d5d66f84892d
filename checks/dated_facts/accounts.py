"""Finds blocks that only tell of work done."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.evidence import Evidence
from memtend.checks.dated_facts.grammar import english_phrases, is_instruction, is_past, role_at
from memtend.checks.dated_facts.languages.english import RULE_WORDS
from memtend.checks.dated_facts.languages.english_signals import WORK_DONE
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import Phrases
from memtend.checks.dated_facts.sentences import Sentence
from memtend.checks.dated_facts.sieve import rough_words, traces

_REASON = "tells what was done, not what to rely on"
_OPENING = 100
_RULE_WORDS = frozenset(word.encode() for word in RULE_WORDS)


@cache
def _openings() -> Phrases[None]:
    return english_phrases([(None, WORK_DONE)])


def may_be_account(passage: Passage) -> bool:
    """False for most text, at little cost."""
    if passage.is_entry or (passage.block and passage.block.kind == "row"):
        return False
    return passage.above.section == "work done" or _openings().sieve.passes(traces(passage.text[:_OPENING]))


def account_in(passage: Passage, sentences: Sequence[Sentence]) -> Evidence | None:
    if not sentences or any(not _RULE_WORDS.isdisjoint(rough_words(sentence.said)) for sentence in sentences):
        return None
    opening = sentences[0]
    words = opening.words
    if words[1] in ("why", "reason") or is_instruction(words[1:]) or not foreign.is_english(opening):
        return None
    tells_of_work = any(role_at(words, first, last) in ("claim", "past") for _, first, last in _openings().find(words))
    if not tells_of_work and not (
        passage.above.section == "work done" and (len(sentences) == 1 or any(map(is_past, words)))
    ):
        return None
    if any(is_instruction(sentence.words[1:]) for sentence in sentences[1:]):
        return None
    return Evidence("work-done", _REASON, opening, (0, len(opening.text)), False)
