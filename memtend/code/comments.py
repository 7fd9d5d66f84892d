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
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+(")?|'(?:[^'\\]|\\.)*+(')?""")
_SYNTAX: Sequence[tuple[str, Sequence[str], Sequence[str]]] = (
    ("py pyi", ["#"], ['""" """', "''' '''"]),
    ("rb rake sh bash zsh fish yml yaml toml env example cfg conf properties pl r ex exs nix mk", ["#"], []),
    ("dockerfile makefile justfile gemfile rakefile gitignore cmake", ["#"], []),
    ("ps1 psm1", ["#"], ["<# #>"]),
    ("php tf hcl", ["//", "#"], ["/* */"]),
    ("sql lua hs elm", ["--"], ["/* */"]),
    ("ini clj cljs el lisp scm asm", [";", "# "], []),
)
"""Each row has the endings of files, the signs that open a comment to the end of the line, and those of a block."""
_USUAL_SYNTAX = (["//"], ["/* */", "<!-- -->"])
_READ_AS = {".env": "bash", ".jsonc": "json", ".mts": "ts", ".cts": "ts", ".razor": "html", ".svelte": "html"}
"""Endings that Pygments does not know."""


def any_in_code(path: str, text: str, offsets: Iterable[int]) -> bool:
    """Tells whether any of these places is outside comments and docstrings. In doubt, it is.

    It reads back from each place to a sign that opens a comment, since lexing whole files would take seconds.
    """
    ending = path.rpartition("/")[2].rpartition(".")[2].lower()
    signs, blocks = next((row[1:] for row in _SYNTAX if ending in row[0].split()), _USUAL_SYNTAX)
    return any(not _is_in_comment(text, at, signs, blocks) for at in offsets)


def _is_in_comment(text: str, offset: int, signs: Sequence[str], blocks: Sequence[str]) -> bool:
    before = _line_before(text, offset)
    if any(before.lstrip().startswith(sign) or f" {sign}" in before for sign in signs):
        return not before.lstrip().startswith("#[")
    for opening, closing in map(str.split, blocks):
        at = text.rfind(opening, 0, offset)
        if at >= 0 and opening == closing:  # A docstring opens its line, unlike a text that is assigned or passed.
            if not _line_before(text, at).strip(" \trRuU") and text.count(opening, 0, offset) % 2:
                return True
        elif at >= 0 and text.find(closing, at, offset) < 0 and _line_before(text, at)[-1:] in " \t{(;":
            return not re.search(r"[\"'`]|//", _line_before(text, at))
    return False


def _line_before(text: str, offset: int) -> str:
    """Returns the start of a line without its strings, and cut off at the quote of any that is still open."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset][-_LONGEST_LINE:]
    return _STRING.sub(lambda string: string[0][0] * (string.lastindex is None), line)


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
