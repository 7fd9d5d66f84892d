"""Tells English from other languages, and finds the cues of those that have a list."""

from __future__ import annotations

import re
from functools import cache
from typing import Literal

from memtend.checks.dated_facts.lexicon import WORDS, languages
from memtend.checks.dated_facts.tokenizer import Sentence, pattern

# These are also words of other languages, so they do not show that a sentence is English.
_ENGLISH = WORDS["function-words"] - {
    "a",
    "an",
    "no",
    "in",
    "i",
    "do",
    "so",
    "as",
    "to",
    "on",
    "am",
    "was",
    "will",
    "by",
}
_FOREIGN = frozenset(word for language in languages() for word in language.function_words.split(", ") if word)
_NOT_LEAD_BYTES = bytes(byte for byte in range(256) if byte not in (0xD0, 0xD1, *range(0xE3, 0xEE)))


def has_other_script(text: str) -> bool:
    # In UTF-8, the lead bytes of Cyrillic, of Chinese and Japanese, and of Korean.
    return not text.isascii() and bool(text.encode(errors="replace").translate(None, _NOT_LEAD_BYTES))


def pinned_cue(sentence: Sentence) -> tuple[int, int] | None:
    """A word of another script inside an English sentence is mentioned, not used."""
    return None if has_other_script(sentence.said) and is_english(sentence) else cue_in(sentence.said, "pinned")


def is_english(sentence: Sentence) -> bool:
    """Notes are often too terse to have function words, so English is assumed until something speaks against it."""
    words = sentence.words
    foreign = len(_FOREIGN.intersection(words))
    if not sentence.said.isascii():
        foreign += 2 * has_other_script(sentence.said) + sum(word.isalpha() and not word.isascii() for word in words)
    return foreign < 2 or sum(word in _ENGLISH for word in words) >= foreign


def cue_in(text: str, kind: Literal["pinned", "plans"]) -> tuple[int, int] | None:
    """The offsets of the first cue that no word of its language sets aside."""
    plain = " ".join(text.lower().split())
    for language in languages():
        if not any(map(plain.__contains__, getattr(language, kind).split(", "))):
            continue
        is_spaced = bool(language.function_words)
        found = _any_of(getattr(language, kind), is_spaced).search(text)
        if found and not _any_of(language.unless, is_spaced).search(text):
            return found.span()
    return None


@cache
def _any_of(cues: str, is_spaced: bool) -> re.Pattern[str]:
    choices = "|".join(r"\s".join(map(re.escape, cue.split())) for cue in cues.split(", "))
    return pattern(rf"\b(?:{choices})\b" if is_spaced else choices, re.IGNORECASE)
