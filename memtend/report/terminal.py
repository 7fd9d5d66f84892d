"""Puts text on a terminal, or in a pipe, without letting a note's bytes act there."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from typing import Literal

Style = Literal["bold", "dim", "red", "yellow", "green", "cyan"]
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def plain(text: str) -> str:
    """Control, bidi and hidden characters as visible escapes. Pass every path and excerpt through this."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def paint(text: str, style: Style) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if _wants_colour() else text


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    # The old console of Windows prints colour codes as text. Its successors set one of these.
    is_able = sys.platform != "win32" or not {"WT_SESSION", "TERM", "TERM_PROGRAM"}.isdisjoint(os.environ)
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and is_able and os.environ.get("TERM") != "dumb")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def show(lines: Iterable[str]) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))
