"""Finds blocks that only tell of work done."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.evidence import Evidence
from memtend.checks.dated_facts.grammar import english_phrases, is_instruction, is_past, role_at
from memtend.checks.dated_facts.languages.english import FUNCTION_WORDS, RULE_WORDS
from memtend.checks.dated_facts.languages.english_accounts import ADJECTIVES, DATING, NOT_AN_ACCOUNT, WORK_DONE
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import MARKS, Phrases
from memtend.checks.dated_facts.sentences import Sentence, opening_of, pattern
from memtend.checks.dated_facts.sieve import Sieve, rough_words, traces

_REASON = "tells what was done, not what to rely on"
_OPENING = 200
_VERSION = r"\b[vV]\d|(?<!\d)\d+\.\d+\.\d|[Cc]hanges from"
_PRESENT_PASSIVE = r" (?:is|are) [a-z]+ed\b"
"""It says how things are done, and is where most of the verbs of work stand."""
_RULE_WORDS = frozenset(word.encode() for word in RULE_WORDS)


@cache
def _openings() -> Phrases[None]:
    return english_phrases([(None, WORK_DONE)])


def account_sieve() -> Sieve:
    return _openings().sieve


def may_be_account(passage: Passage) -> bool:
    """False for most text, at little cost."""
    if passage.is_entry or (passage.block and passage.block.kind == "row"):
        return False
    if passage.above.section in ("work done", "status"):
        return True
    opening = pattern(_PRESENT_PASSIVE, 0).sub(" is", opening_of(passage.text[:_OPENING]))
    return _openings().sieve.passes(traces(opening))


def account_in(passage: Passage, sentences: Sequence[Sentence]) -> Evidence | None:
    if not sentences or any(not _RULE_WORDS.isdisjoint(rough_words(sentence.said)) for sentence in sentences):
        return None
    opening = sentences[0]
    words = opening.words
    if words[1] in ("why", "reason") or is_instruction(words[1:]) or not foreign.is_english(opening):
        return None
    if not _is_listed_as_work(passage, sentences) and (_describes(passage) or not _tells_of_work(words)):
        return None
    if any(is_instruction(sentence.words[1:]) for sentence in sentences[1:]):
        return None
    return Evidence("work-done", _REASON, opening, (0, len(opening.text)), False)


def _is_listed_as_work(passage: Passage, sentences: Sequence[Sentence]) -> bool:
    """In a report of status, "now" and "no longer" tell what was changed."""
    if passage.above.section == "status":
        return not {"now", "longer"}.isdisjoint(sentences[0].words)
    has_past = any(is_past(word) for sentence in sentences[:2] for word in sentence.words)
    return passage.above.section == "work done" and (len(sentences) == 1 or has_past)


def _tells_of_work(words: Sequence[str]) -> bool:
    return any(
        role_at(words, first, last) in ("claim", "past") and not _is_adjective(words, first, last)
        for _, first, last in _openings().find(words)
    )


def _is_adjective(words: Sequence[str], first: int, last: int) -> bool:
    """As in "Generated files are ignored", "Unified pipeline: …", "Rows are soft deleted" and "Updated: DATE"."""
    verb = next((at for at in range(last, first, -1) if is_past(words[at])), None)
    if verb is None:
        return False
    gives_an_age = verb == 1 and words[1] in DATING and "<date>" in words[2:4]
    if gives_an_age or words[verb - 1] in ("the", "a", "an") or not NOT_AN_ACCOUNT.isdisjoint(words[:verb]):
        return True
    subject = list(takewhile(lambda word: word not in MARKS, words[verb + 1 : verb + 5]))
    if not subject or subject[0] in FUNCTION_WORDS:
        return False
    if words[verb] in ADJECTIVES and subject[0].isalpha():
        return True
    return not NOT_AN_ACCOUNT.isdisjoint(subject) or (verb == 1 and subject[0].isalpha() and words[3] == ":")


def _describes(passage: Passage) -> bool:
    """Under "Benefits", or a heading that compares versions, the same words say what something is like."""
    headings = passage.block.headings if passage.block else ()
    return passage.above.section == "lasting" or any(map(pattern(_VERSION, 0).search, headings))
