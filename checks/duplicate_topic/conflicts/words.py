"""The word lists. `data/words.txt` says what each is for."""

from __future__ import annotations

import re
from functools import cache

from memtend.text.word_data import read_lists


@cache
def listed(name: str) -> frozenset[str]:
    text = _lists()[name]
    return frozenset(phrase.strip() for phrase in text.split(",")[:-1]) if "," in text else frozenset(text.split())


def any_of(*names: str) -> str:
    """A pattern for an entry of these lists, in any letter case."""
    entries = sorted((entry for name in names for entry in listed(name)), key=lambda entry: (-len(entry), entry))
    return f"(?i:{'|'.join(map(re.escape, entries))})"


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:\.[^\W_]+)*", text.lower())


@cache
def _lists() -> dict[str, str]:
    return read_lists("memtend.checks.duplicate_topic.conflicts", "data/words.txt")
