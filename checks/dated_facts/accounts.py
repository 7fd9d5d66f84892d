"""Finds blocks that only tell of work done."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from memtend.checks.dated_facts import other_languages
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.grammar import is_instruction, is_past, role_at
from memtend.checks.dated_facts.lexicon import WORDS, signals
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import MARKS, phrases_in
from memtend.checks.dated_facts.tokenizer import Sentence, pattern, plain_words

_VERSION = r"\b[vV]\d|(?<!\d)\d+\.\d+\.\d|[Cc]hanges from"


def account_in(passage: Passage, sentences: Sequence[Sentence]) -> Cue | None:
    if not sentences or passage.is_entry or (passage.block and passage.block.kind == "row"):
        return None
    opening = sentences[0]
    words = opening.words
    if words[1] in ("why", "reason") or is_instruction(words[1:]) or not other_languages.is_english(opening):
        return None
    if not _is_listed_as_work(passage, sentences) and (_describes(passage) or not _tells_of_work(words)):
        return None
    if any(is_instruction(sentence.words[1:]) for sentence in sentences[1:]):
        return None
    if any(not WORDS["rule-words"].isdisjoint(plain_words(sentence.said)) for sentence in sentences):
        return None
    signal = signals("accounts.toml")[0]
    return Cue(signal.name, signal.reason, opening, (0, len(opening.text)), False)


def _is_listed_as_work(passage: Passage, sentences: Sequence[Sentence]) -> bool:
    """In a report of status, "now" and "no longer" tell what was changed."""
    if passage.above.section == "status":
        return not {"now", "longer"}.isdisjoint(sentences[0].words)
    has_past = any(is_past(word) for sentence in sentences[:2] for word in sentence.words)
    return passage.above.section == "work done" and (len(sentences) == 1 or has_past)


def _tells_of_work(words: Sequence[str]) -> bool:
    return any(
        role_at(words, first, last) in ("claim", "past") and not _is_adjective(words, first, last)
        for _, first, last in phrases_in("accounts.toml").find(words)
    )


def _is_adjective(words: Sequence[str], first: int, last: int) -> bool:
    """As in "Generated files are ignored", "Unified pipeline: …", "Rows are soft deleted" and "Updated: DATE"."""
    verb = next((at for at in range(last, first, -1) if is_past(words[at])), None)
    if verb is None:
        return False
    gives_an_age = verb == 1 and words[1] in WORDS["dating"] and "<date>" in words[2:4]
    if gives_an_age or words[verb - 1] in ("the", "a", "an") or not WORDS["not-an-account"].isdisjoint(words[:verb]):
        return True
    subject = list(takewhile(lambda word: word not in MARKS, words[verb + 1 : verb + 5]))
    if not subject or subject[0] in WORDS["function-words"]:
        return False
    if words[verb] in WORDS["adjectives"] and subject[0].isalpha():
        return True
    return not WORDS["not-an-account"].isdisjoint(subject) or (verb == 1 and subject[0].isalpha() and words[3] == ":")


def _describes(passage: Passage) -> bool:
    """Under "Benefits", or a heading that compares versions, the same words say what something is like."""
    headings = passage.block.headings if passage.block else ()
    return passage.above.section == "lasting" or any(map(pattern(_VERSION, 0).search, headings))
