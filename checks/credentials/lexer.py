"""Cuts running text into words, marks and quoted values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memtend.checks.credentials.values import is_generated

_QUOTES = ("``", '""', "''", "“”", "‘’", "„“", "«»", "「」", "『』")
_QUOTED = "|".join(
    rf"{left}(?!\s|[,;)](?![^\s{right}]{{8}})|\. )[^{right}\n]{{1,200}}{right}" for left, right in map(tuple, _QUOTES)
)
_BARE = r"[!#-_a-~\u00c0-\u024f•…]"
_TERM = (
    rf"(?:[ \t\u00a0]|(?<![*_])(?:\*\*|__)(?![*_]))*+(?:(?P<quoted>{_QUOTED})"
    r"|(?P<mark>[=-]>|:=|={1,3}|[:(),;>\[](?![\w!@#$%^&*]*\))|[:(),;>]|[/|.*-](?!\S)|\n)"
    rf"|(?P<word>(?!'[^s]){_BARE}+|[^\x00-\u024f\u2000-\u303f\uff00-\uffef]+)|(?P<other>\S))"
)
# A quote inside a word is part of it.
_REST = rf"(?:{_BARE}|[\"`](?![,:;>)])(?=[!#-_a-~]{{0,3}}[A-Za-z0-9]{{2}}))*+"
# The next setting of a connection string or a query, a closing tag, or the end of a string.
_CUT = r"[;&,](?=(?:[A-Za-z][a-z]|[A-Z]{3}|_)[\w ]{0,30}=)|</[a-zA-Z]{2}|-->|'[,;)\]}](?![\w])|',(?=')|\\n"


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
    if cut := re.search(_CUT, word):
        word = word[: cut.start()]
    if word.endswith("..."):
        return word
    word = word.rstrip(".,;:'\\|(")
    for left, right in map(tuple, ("()", "[]", "{}")):
        if word.endswith(right) and left not in word:
            word = word.rstrip(right + ".,;:'")
    return word if word.endswith("***") else word.removesuffix("**").removesuffix("__").rstrip(".:")


def generated_at(text: str, term: Term, stop: int) -> tuple[int, int] | None:
    """All up to the next space, if that is a generated password: its brackets and quotes are no punctuation."""
    start = term.start - (term.role == "quoted")
    is_closed = term.role == "quoted" and not re.match(r"[!-~]*[A-Za-z0-9]", text[term.end + 1 : term.end + 5])
    if is_closed or text[start - 1] not in " \t\n=：|":
        return None
    match = re.compile(r"(?!`|\*\*)[!-~]{10,}").match(text, start, stop)
    value = trimmed(match[0].rstrip('`"')) if match else ""
    return (start, start + len(value)) if is_generated(value) else None


def whole(text: str, term: Term) -> Term:
    """With what lies beyond the stretch that was read, or beyond a quote."""
    rest = re.compile(_REST).match(text, term.end)
    if term.role != "word" or not rest or not rest[0]:
        return term
    word = trimmed(term.text + rest[0])
    return term._replace(end=term.start + len(word), text=word) if len(word) > len(term.text) else term
