"""A text as a reader sees it: without colour codes, escapes and invisible characters, which can split a token."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable

_SIGNS = (
    "\x1b",
    "\\033",
    "\\x1",
    "\\u001",
    "\\e[",
    "^[",
    "␛",
    "\\_",
    "\\-",
    "\\.",
    "&#",
    "&lowbar;",
    "%5F",
    "\0",
    "<wbr",
    "<!-->",
    "<!---->",
)
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
_UNSEEN = (
    r"(?:\x1b|\\(?:033|x1[bB]|u001[bB]|e)|\^\[|␛)\[[0-9;?]{0,40}[A-Za-z]|\x1b\(B|\\(?=[_.-])"
    rf"|[\0{_INVISIBLE}]|<wbr ?/?>|<!-{{2,4}}>|(?P<entity>&(?:#\d{{2,3}}|#[xX][0-9a-fA-F]{{2}}|lowbar);|%5F)"
)


def as_rendered(text: str) -> tuple[str, Callable[[int], int]] | None:
    """That text, and for each of its offsets the one in `text`. None where the two are the same."""
    if not any(sign in text for sign in (*_SIGNS, *(() if text.isascii() else _INVISIBLE))):
        return None
    from html import unescape

    pieces, starts, shifts, done, length = [], [0], [0], 0, 0
    for match in re.finditer(_UNSEEN, text):
        shown = unescape(match[0].replace("%5F", "_"))[:1] if match["entity"] else ""
        pieces.append(text[done : match.start()] + shown)
        done, length = match.end(), length + len(pieces[-1])
        starts.append(length)
        shifts.append(done - length)
    return ("".join(pieces) + text[done:], lambda at: at + shifts[bisect_right(starts, at) - 1]) if pieces else None
