"""Cuts running text into words, marks and quoted values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_QUOTES = ("``", '""', "''", "“”", "‘’", "„“", "«»", "「」", "『』")
_QUOTED = "|".join(rf"{left}(?![\s,;)]|\. )[^{right}\n]{{1,200}}{right}" for left, right in map(tuple, _QUOTES))
_BARE = r"[!#-_a-~\u00c0-\u024f•…]"
_TERM = (
    rf"(?:[ \t\u00a0]|(?<![*_])(?:\*\*|__)(?![*_]))*+(?:(?P<quoted>{_QUOTED})"
    r"|(?P<mark>[=-]>|:=|={1,3}|[:(),;>\[](?![\w!@#$%^&*]*\))|[:(),;>]|[/|.*-](?!\S)|\n)"
    rf"|(?P<word>(?!'[^s]){_BARE}+|[^\x00-\u024f\u2000-\u303f\uff00-\uffef]+)|(?P<other>\S))"
)
_REST = f"{_BARE}*"
# The next setting of a connection string or a query, a closing tag, or the end of a string.
_CUT = re.compile(r"[;&,](?=[A-Za-z_][\w ]{1,30}=)|</|-->|'[,;)\]}]|\\n")


class Term(NamedTuple):
    start: int
    end: int
    text: str
    role: Literal["quoted", "word", "mark"]


def terms_in(text: str, start: int, stop: int) -> Iterator[Term]:
    """A quoted term comes without its quotes, and a word without the punctuation after it."""
    term = re.compile(_TERM)  # Here, so that a note with no label does not pay for it.
    while match := term.match(text, start, stop):
        role = match.lastgroup or ""
        first, start = match.span(role)
        if role == "quoted":
            yield Term(first + 1, start - 1, text[first + 1 : start - 1], "quoted")
        elif role == "word" and (word := trimmed(match[role])):
            start = first + len(word)
            yield Term(first, start, word, "word")
        else:
            yield Term(first, start, match[role], "mark")


def trimmed(word: str) -> str:
    if word.isalnum():
        return word
    if cut := _CUT.search(word):
        word = word[: cut.start()]
    if word.endswith("..."):
        return word
    word = word.rstrip(".,;:'\\|")
    for left, right in map(tuple, ("()", "[]", "{}")):
        if word.endswith(right) and left not in word:
            word = word.rstrip(right + ".,;:'")
    return word if word.endswith("***") else word.removesuffix("**").removesuffix("__").rstrip(".:")


def whole(text: str, term: Term) -> Term:
    """With what lies beyond the stretch that was read."""
    rest = re.compile(_REST).match(text, term.end)
    if term.role != "word" or len(term.text) < 16 or not rest or not rest[0]:
        return term
    word = trimmed(term.text + rest[0])
    return term._replace(end=term.start + len(word), text=word)
