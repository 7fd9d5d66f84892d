"""Judges whether a line tells a reader anything that the topic's name does not."""

from __future__ import annotations

import pkgutil
import re
import tomllib
from functools import cache
from typing import Literal, NamedTuple

from memtend.store.terms import is_unspaced, words

Weakness = Literal["placeholder", "filler", "provenance", "name"]

_READ_CHARACTERS = 600
_SHORTEST_ABBREVIATION = 3
_TEMPLATE_SLOT = re.compile(r"<[^<>]*>|\$?\{\{?[^{}]*\}\}?")
_ID = re.compile(r"\b[0-9a-f]*\d[0-9a-f]*(?:st|nd|rd|th|t\d+|z)?\b")


class WordList(NamedTuple):
    stems: frozenset[str]
    unspaced: tuple[str, ...]
    """Longest first."""
    spelled: frozenset[str]


def weakness(description: str, name: str) -> Weakness | None:
    """`name` is all that the reader sees besides: the file name, and any name in the frontmatter."""
    text = description[:_READ_CHARACTERS].strip()
    if _is_placeholder(text.casefold()):
        return "placeholder"
    name_words = words(name)
    told = _without(text, "filler")
    is_provenance = _without(text, "provenance") != words(text)
    if is_provenance:
        told = _without(_ID.sub(" ", text.casefold()), "filler", "provenance", "calendar")
    if any(not _repeats(word, name_words) for word in told):
        return None
    echoes = any(_repeats(word, name_words) for word in words(text))
    if echoes and _has_directive(text) and not _has_directive(name):
        return None
    if is_provenance and not told:
        return "provenance"
    return "name" if echoes else "filler"


def _is_placeholder(text: str) -> bool:
    """A slot left from a template, such as `<one line>`, or its stock text."""
    return bool(_TEMPLATE_SLOT.fullmatch(text)) or any(phrase in text for phrase in _placeholders())


def _without(text: str, *kinds: str) -> list[str]:
    lists = [_word_list(kind) for kind in kinds]
    if not text.isascii():
        for phrase in (phrase for word_list in lists for phrase in word_list.unspaced):
            text = text.replace(phrase, " ")
    return [word for word in words(text) if not any(word in word_list.stems for word_list in lists)]


def _repeats(word: str, name_words: list[str]) -> bool:
    """The same word, its abbreviation ("env" for "environment"), or two run together ("Datenbankmigration")."""
    if is_unspaced(word[0]):
        return len(word) == 1 or set(word) <= set("".join(name_words))
    return any(
        word == own or (min(len(word), len(own)) >= _SHORTEST_ABBREVIATION and _one_opens_the_other(word, own))
        for own in name_words
    )


def _one_opens_the_other(word: str, own: str) -> bool:
    return word.isalpha() and own.isalpha() and (word.startswith(own) or own.startswith(word))


def _has_directive(text: str) -> bool:
    directives = _word_list("directive")
    spelled = re.findall(r"(?:[^\W_]|')+", text.casefold().replace("’", "'"))
    return not directives.spelled.isdisjoint(spelled) or any(phrase in text for phrase in directives.unspaced)


@cache
def _languages() -> list[dict[str, str]]:
    data = pkgutil.get_data("memtend.checks.weak_description", "data/words.toml") or b""
    return list(tomllib.loads(data.decode()).values())


@cache
def _placeholders() -> list[str]:
    return [phrase for language in _languages() for phrase in language.get("placeholders", ())]


@cache
def _word_list(kind: str) -> WordList:
    entries = [entry for language in _languages() for entry in language.get(kind, "").split()]
    unspaced = sorted((entry for entry in entries if is_unspaced(entry[0])), key=len, reverse=True)
    spaced = frozenset(entries).difference(unspaced)
    return WordList(frozenset(words(" ".join(spaced))), tuple(unspaced), spaced)
