"""Loads the word lists and signals in `data/`, and refuses an entry that is malformed."""

from __future__ import annotations

import pkgutil
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from memtend.errors import MemtendError

Strength = Literal["sure", "doubtful", "faint"]
STRENGTHS: tuple[Strength, ...] = ("sure", "doubtful", "faint")
_ARROW = "  =>  "
_Entry = TypeVar("_Entry", "Signal", "Language")


class Signal(NamedTuple):
    """The top of `data/pinned.toml` explains the fields."""

    name: str
    reason: str
    spares: str
    sure: str = ""
    doubtful: str = ""
    faint: str = ""
    in_rules: bool = False
    in_past: bool = False
    in_asides: bool = True
    is_open_work: bool = False

    def phrases(self, strength: Strength) -> Iterator[tuple[str, str]]:
        """Each with its example."""
        for line in getattr(self, strength).splitlines():
            phrase, _, example = line.partition(_ARROW)
            yield phrase, example


class Language(NamedTuple):
    """The top of `data/other_languages.toml` explains the fields."""

    name: str
    pinned: str
    plans: str
    unless: str
    function_words: str = ""


@cache
def signals(file: str) -> list[Signal]:
    return parse_signals(file, _text_of(file))


@cache
def languages() -> list[Language]:
    return _entries(Language, "other_languages.toml", _text_of("other_languages.toml"))


def parse_signals(file: str, text: str) -> list[Signal]:
    found = _entries(Signal, file, text)
    for signal in found:
        phrases = [pair for strength in STRENGTHS for pair in signal.phrases(strength)]
        if not phrases:
            raise malformed(file, f"{signal.name} has no phrase")
        for phrase, example in phrases:
            if not example.strip() or not phrase.islower():
                raise malformed(file, f"“{phrase}” must read: phrase in lower case{_ARROW}An example")
        if unknown := set(re.findall(r"@([\w-]+)", " ".join(phrase for phrase, _ in phrases))) - WORDS.keys():
            raise malformed(file, f"{signal.name} names @{min(unknown)}, which words.toml lacks")
    return found


def parse_words(file: str, text: str) -> Mapping[str, frozenset[str]]:
    lists: dict[str, frozenset[str]] = {}
    for name, written in _toml(file, text).items():
        items = written.split() if isinstance(written, str) else written
        if stray := re.search(r"[^a-z .'<>@–-]", " ".join(items)):
            raise malformed(file, f"{name} holds “{stray[0]}”, which is part of no word")
        included = [item for item in items if item[0] == "@"]
        if unknown := [item for item in included if item[1:] not in lists]:
            raise malformed(file, f"{name} names {unknown[0]}, which is no list above it")
        lists[name] = frozenset(items).difference(included).union(*(lists[item[1:]] for item in included))
    return lists


def malformed(file: str, cause: str) -> MemtendError:
    return MemtendError(f"checks/dated_facts/data/{file}: {cause}")


def _entries(kind: type[_Entry], file: str, text: str) -> list[_Entry]:
    entries = []
    for name, table in _toml(file, text).items():
        try:
            entries.append(kind(name, **table))
        except TypeError as error:
            raise malformed(file, f"{name}: {str(error).partition('() ')[2]}") from None
    return entries


def _toml(file: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise malformed(file, str(error)) from None


def _text_of(file: str) -> str:
    return (pkgutil.get_data(__name__, f"data/{file}") or b"").decode()


WORDS = parse_words("words.toml", _text_of("words.toml"))
