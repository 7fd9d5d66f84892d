"""Tells code from comments, by the signs that open a comment in each family of languages."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

_LONGEST_LINE = 5_000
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


def any_in_code(path: str, text: str, offsets: Iterable[int]) -> bool:
    """Tells whether any of these places is outside comments and docstrings. In doubt, it is.

    It reads back from each place to a sign that opens a comment, since reading whole files would take seconds.
    """
    signs, blocks = _syntax(_ending(path))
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
    """Returns the text without its comments and docstrings. Every line keeps its number."""
    pattern = _comment_or_string(_ending(path))
    return pattern.sub(lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], text)


@cache
def _comment_or_string(ending: str) -> re.Pattern[str]:
    """Strings are matched too, so that no sign within one is taken for a comment."""
    signs, blocks = _syntax(ending)
    comments = [rf"(?<!\S){re.escape(sign)}(?!\[).*" for sign in signs]
    strings = [r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){0,500}+'""", *[r"`[^`]*+`"] * ("//" in signs)]
    for opening, closing in map(str.split, blocks):
        block = rf"{re.escape(opening)}(?s:.*?)(?:{re.escape(closing)}|\Z)"
        comments.append(rf"^[ \t]*+[rRuU]?{block}" if opening == closing else rf"(?<![\w/*]){block}")
        strings[:0] = [block] * (opening == closing)
    return re.compile(f"(?P<comment>{'|'.join(comments)})|{'|'.join(strings)}", re.MULTILINE)


def _ending(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


@cache
def _syntax(ending: str) -> tuple[Sequence[str], Sequence[str]]:
    return next((row[1:] for row in _SYNTAX if ending in row[0].split()), _USUAL_SYNTAX)
