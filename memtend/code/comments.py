"""Tells code from comments, in any language that Pygments knows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_LEXED = 300_000
_LONGEST_LINE = 5_000
"""Past either, a file is generated, and lexing it could take minutes. All of it then counts as code."""
_LONGEST_COMMENT = 10_000
_MOST_PLACES = 30
"""What a file mentions more often than this is hardly left in its comments alone."""
_BLOCKS = (("/*", "*/"), ("<!--", "-->"), ("<#", "#>"), ("\n=begin", "\n=end"), ("--[[", "]]"))
_LINE_SIGN = re.compile(r"#|//|-- |^\s*(?:[;%']|(?i:rem) )")
_READ_AS = {".env": "bash", ".jsonc": "json", ".mts": "ts", ".cts": "ts", ".razor": "html", ".svelte": "html"}
"""Endings that Pygments does not know."""


def any_in_code(path: str, text: str, offsets: Sequence[int]) -> bool:
    """Tells whether any of these places is outside comments and docstrings. It lexes only where a sign leaves doubt."""
    starts = [_start_of_doubt(text, offset) for offset in offsets[:_MOST_PLACES]]
    if None in starts or len(offsets) > _MOST_PLACES:
        return True
    return any(_is_in_code(path, text, start or 0, offset) for start, offset in zip(starts, offsets, strict=True))


def _start_of_doubt(text: str, offset: int) -> int | None:
    """Returns the start of the line that may open a comment around this place, or None if none does."""
    line = text.rfind("\n", 0, offset) + 1
    opened = [at for sign, end in _BLOCKS if (at := text.rfind(sign, 0, offset)) > text.rfind(end, 0, offset)]
    opened += [text.rfind(quotes, 0, offset) for quotes in ('"""', "'''") if text.count(quotes, 0, offset) % 2]
    if opened:
        return text.rfind("\n", 0, min(opened)) + 1
    return line if _LINE_SIGN.search(text[line:offset]) else None


def _is_in_code(path: str, text: str, start: int, offset: int) -> bool:
    if text[text.rfind("\n", 0, offset) + 1 : offset].lstrip().startswith(("//", "# ")):
        return False
    # A lexer knows a block comment only once it has seen its end.
    for piece, is_comment in _pieces(path, text[start : offset + _LONGEST_COMMENT]):
        if (start := start + len(piece)) > offset:
            return not is_comment
    return True


def without_comments(path: str, text: str) -> str:
    """The text with its comments and docstrings taken out. Every line keeps its number."""
    return "".join("\n" * piece.count("\n") if is_comment else piece for piece, is_comment in _pieces(path, text))


def _pieces(path: str, text: str) -> Iterator[tuple[str, bool]]:
    """The text piece by piece, each with whether it is a comment."""
    is_generated = len(text) > _LONGEST_LEXED or max(map(len, text.split("\n"))) > _LONGEST_LINE
    if is_generated or not (lexer := _lexer(path.rpartition("/")[2])):
        yield text, False
        return
    from pygments.token import Comment, String

    tokens: Iterable[tuple[int, Any, str]] = lexer.get_tokens_unprocessed(text + "\n")
    for _, kind, value in tokens:
        yield value, (kind in Comment and kind not in (Comment.Preproc, Comment.PreprocFile)) or kind in String.Doc


def _lexer(name: str) -> Lexer | None:
    ending = ".env" if name.startswith(".env") else name[name.rfind(".") :].lower()
    whole, by_ending = _aliases()
    aliases = [alias for pattern, alias in whole if pattern[0] == name[0] and fnmatchcase(name, pattern)]
    return _best((_READ_AS[ending],) if ending in _READ_AS else tuple(aliases or by_ending.get(ending, ())))


@cache
def _aliases() -> tuple[list[tuple[str, str]], dict[str, list[str]]]:
    """Pygments' own look-up by file name compiles all of its patterns, which would double the time of a hook."""
    from pygments.lexers import get_all_lexers

    whole: list[tuple[str, str]] = []
    by_ending: dict[str, list[str]] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            if re.fullmatch(r"\*\.[\w+-]+", pattern):
                by_ending.setdefault(pattern[1:], []).append(aliases[0])
            else:
                whole.append((pattern, aliases[0]))
    return whole, by_ending


@cache
def _best(aliases: tuple[str, ...]) -> Lexer | None:
    from pygments.lexers import find_lexer_class_by_name

    classes = [find_lexer_class_by_name(alias) for alias in aliases]
    # `startinline`: a single line of PHP has no `<?php` before it.
    return max(classes, key=lambda kind: kind.priority)(startinline=True) if classes else None
