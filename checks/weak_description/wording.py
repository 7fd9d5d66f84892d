"""Judges whether a line tells a reader anything that the topic's name does not."""

from __future__ import annotations

import pkgutil
import re
import tomllib
from functools import cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from memtend.store.terms import is_unspaced, words

Weakness = Literal["placeholder", "filler", "provenance", "name", "vague"]

_READ_CHARACTERS = 600
_STEM_OPENING = 4
_SIGNATURE_WORDS = 2
"""Room for the name of a person or a tool in "Recorded by … on 3 May"."""
_TEMPLATE_SLOT = re.compile(r"<[^<>]*>|\$?\{\{?[^{}]*\}\}?")
_SIGNED = re.compile(r"(?:[\w-]+ )?(?:recorded|noted|saved|captured|remembered) (?:by|during)\b[^;:—]*")
_NUMBER_OR_ID = re.compile(r"\b[0-9a-f]*\d[0-9a-f]*(?:st|nd|rd|th|t\d+|z)?\b", re.ASCII)
_SPELLED_WORD = re.compile(r"(?:[^\W_]|')+")


class WordList(NamedTuple):
    stems: frozenset[str]
    spelled: frozenset[str]
    unspaced: tuple[str, ...]
    """Longest first."""


def weakness(description: str, name: str) -> Weakness | None:
    """`name` is all that the reader sees besides: the file name, and any name in the frontmatter."""
    text = description[:_READ_CHARACTERS].strip().replace("’", "'").replace(".md", " ")
    name_words = _with_synonyms(words(name))

    def news(text: str, *ignored: str) -> list[str]:
        return [word for word in _without(text, *ignored) if not _repeats(word, name_words)]

    said, new, telling = _without(text), news(text), news(text, "filler", "padding")
    if _is_placeholder(text.casefold(), telling):
        return "placeholder"
    if _is_a_rule(text) and (len(new) > 1 or _adds_its_force(text, name, new)):
        return None
    echoes, has_filler = new != said, _without(text, "filler") != said
    # "Uploads are saved automatically" is about uploads. "Saved automatically" is about the note.
    if _holds(text, "recorded") and (has_filler or not echoes):
        rest = news(_NUMBER_OR_ID.sub(" ", text.casefold()), "filler", "padding", "recorded", "authors", "calendar")
        if len(rest) <= (_SIGNATURE_WORDS if _SIGNED.fullmatch(text.casefold()) else 0):
            return "provenance"
    if telling:
        return None
    if not has_filler and len(new) + _holds(text, "order") > 1:
        return "vague"
    return "name" if echoes else "filler"


def _is_placeholder(text: str, news: list[str]) -> bool:
    """A slot left from a template, such as `<one line>`, or its stock text and nothing else."""
    if _TEMPLATE_SLOT.fullmatch(text) or text.startswith(tuple(_phrases("templates"))):
        return True
    return not news and any(word in _word_list("placeholder").spelled for word in _SPELLED_WORD.findall(text))


def _is_a_rule(text: str) -> bool:
    """Rules about writing are made of the same words as filler: "Keep summaries short"."""
    if any(phrase in text.casefold() for phrase in _phrases("stock")):
        return False
    return _holds(text, "directive") or text.casefold().partition(" ")[0] in _word_list("imperative").spelled


def _adds_its_force(text: str, name: str, news: list[str]) -> bool:
    """The line "Never force-push" adds only "never" to `force-push`, and that is the point."""
    return _holds(text, "directive") and bool(words(text)) and (bool(news) or not _holds(name, "directive"))


def _holds(text: str, kind: str) -> bool:
    word_list = _word_list(kind)
    return not word_list.spelled.isdisjoint(_SPELLED_WORD.findall(text.casefold())) or (
        not text.isascii() and any(phrase in text for phrase in word_list.unspaced)
    )


def _without(text: str, *kinds: str) -> list[str]:
    """Its words but for those of these lists. A lone Chinese character is what is left of grammar."""
    lists = [_word_list(kind) for kind in kinds]
    if not text.isascii():
        for phrase in (phrase for word_list in lists for phrase in word_list.unspaced):
            text = text.replace(phrase, "、")
    kept = (word for word in words(text) if len(word) > 1 or not is_unspaced(word))
    return [word for word in kept if not any(word in word_list.stems for word_list in lists)]


def _with_synonyms(name_words: list[str]) -> list[str]:
    return [*name_words, *(word for group in _synonyms() if group[0] in name_words for word in group[1:])]


def _repeats(word: str, name_words: list[str]) -> bool:
    if is_unspaced(word[0]):
        return set(word) <= set("".join(name_words))
    return word in name_words or any(_joins(word, first, second) for first, second in pairwise(name_words))


def _joins(word: str, first: str, second: str) -> bool:
    """Two words of the name run together, as in "Datenbankmigration". The stemmer cuts a long word shorter."""
    return word.startswith(first) and second[:_STEM_OPENING] in word[len(first) :]


@cache
def _synonyms() -> list[list[str]]:
    """Each short form with its long one, and each long one with its short form."""
    groups = [words(group) for group in _phrases("synonyms")]
    return [*groups, *([word, group[0]] for group in groups for word in group[1:])]


@cache
def _languages() -> list[dict[str, Any]]:
    data = pkgutil.get_data("memtend.checks.weak_description", "data/words.toml") or b""
    return list(tomllib.loads(data.decode()).values())


@cache
def _phrases(kind: str) -> list[str]:
    return [phrase for language in _languages() for phrase in language.get(kind, ())]


@cache
def _word_list(kind: str) -> WordList:
    entries = [entry for language in _languages() for entry in language.get(kind, "").split()]
    unspaced = sorted((entry for entry in entries if is_unspaced(entry[0])), key=len, reverse=True)
    spaced = frozenset(entries).difference(unspaced)
    return WordList(frozenset(words(" ".join(spaced))), spaced, tuple(unspaced))
