"""The words that tell a reader nothing. `data/words.txt` says what each list is for."""

from __future__ import annotations

import unicodedata
from functools import cache, lru_cache

from memtend.text.word_data import FIRST_UNSPACED, read_lists
from memtend.text.words import opening, words

_BY_STEM = ("filler", "padding", "everyday", "recorded", "authors", "agents", "months", "calendar", "synonyms")
_OPENING = 4
"""Chinese, Japanese and Korean come after it in Unicode, and the lists' other scripts before."""


@lru_cache(1 << 16)
def lists_with(stem: str) -> frozenset[str]:
    return frozenset(name for name, other in _stems(opening(stem)[:_OPENING]) if other == stem)


@cache
def spelled(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def unspaced(*names: str) -> list[str]:
    """The entries in scripts without spaces, longest first."""
    entries = (entry for name in names for entry in _lists()[name].split() if entry >= FIRST_UNSPACED)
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
def _stems(start: str) -> list[tuple[str, str]]:
    """Of the entries that start so. Stemming all would take longer than the rest of the check of a commit."""
    return [
        (name, stem)
        for name, text in _searchable(start.isascii())
        for rest in text.split(f" {start}")[1:]
        for stem in words(start + rest.partition(" ")[0])
    ]


@cache
def _searchable(as_ascii: bool) -> list[tuple[str, str]]:
    """Stems have no accents, so an entry is found without its own."""
    texts = [(name, _lists()[name]) for name in _BY_STEM]
    if not as_ascii:
        return texts
    return [(name, unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()) for name, text in texts]


@cache
def _lists() -> dict[str, str]:
    return read_lists("memtend.checks.weak_description", "data/words.txt")
