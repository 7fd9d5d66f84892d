"""The words that tell a reader nothing. `data/words.txt` says what each list is for."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, lru_cache

from memtend.store.terms import without_accents, words
from memtend.store.word_lists import read_lists

_BY_STEM = ("filler", "padding", "everyday", "recorded", "authors", "agents", "months", "calendar")
_OPENING = 2
"""A word and its stem open with this many letters in common."""
_FIRST_UNSPACED = "\u2e80"
"""Chinese, Japanese and Korean come after it in Unicode, and the lists' other scripts before."""


@lru_cache(1 << 16)
def lists_with(stem: str) -> frozenset[str]:
    return frozenset(name for name, other in _stems(stem[:_OPENING]) if other == stem)


@cache
def spelled(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def unspaced(*names: str) -> list[str]:
    """The entries in scripts without spaces, longest first."""
    entries = (entry for name in names for entry in _lists()[name].split() if entry >= _FIRST_UNSPACED)
    return sorted(entries, key=len, reverse=True)


@cache
def phrases(name: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in _lists()[name].split(",")[:-1])


@cache
def synonyms() -> list[list[str]]:
    """Each short form with its long one, and each long one with its short form."""
    groups = [words(group) for group in phrases("synonyms")]
    return [*groups, *([word, group[0]] for group in groups for word in group[1:])]


@cache
def _stems(opening: str) -> list[tuple[str, str]]:
    """Stemming all the lists would take longer than the rest of the check of a commit."""
    return [(name, stem) for name, entry in _by_opening().get(opening, ()) for stem in words(entry)]


@cache
def _by_opening() -> dict[str, list[tuple[str, str]]]:
    entries = defaultdict(list)
    for name in _BY_STEM:
        for entry in _lists()[name].split():
            if entry < _FIRST_UNSPACED:
                entries[without_accents(entry[:_OPENING])].append((name, entry))
    return entries


@cache
def _lists() -> dict[str, str]:
    return read_lists("memtend.checks.weak_description", "data/words.txt")
