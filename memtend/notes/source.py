"""Decodes a file, and applies edits to it in a way that leaves every other byte as it was."""

import json
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from memtend.errors import UnreadableError

_BOM = "\ufeff"


class Edit(NamedTuple):
    """Replaces `Source.text[start:end]`. Newlines in `text` are written as the file writes them."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Source:
    raw: str
    """This is the decoded text, with its own line ends and without the byte-order mark."""
    encoding: str = "utf-8"
    bom: bytes = b""

    @cached_property
    def newline(self) -> str:
        """Returns the line end that most lines of the file have."""
        feeds = self.raw.count("\n")
        if not feeds:
            return "\r" if "\r" in self.raw else "\n"
        return "\r\n" if 2 * self.raw.count("\r\n") > feeds else "\n"

    @cached_property
    def text(self) -> str:
        """Returns the text with `\\n` for every line end. All offsets and line numbers refer to this."""
        if "\r" not in self.raw:
            return self.raw
        return self.raw.replace("\r\n", "\n").replace("\r", "\n" if self.newline == "\r" else " ")

    @property
    def as_counted(self) -> str:
        """Returns `text` with the carriage returns that an agent's loader would count towards its limit."""
        return self.raw if self.newline == "\r\n" else self.text

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return array("L", accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def line_at(self, offset: int) -> int:
        """Returns the line of an offset, counted from 1."""
        return bisect_right(self._line_starts, offset)

    def last_filled_line(self, before: int | None = None) -> int:
        """Returns the last line with text above a line, or in the whole file. It is 0 if there is none."""
        lines = self.text.split("\n")
        last = before - 1 if before else len(lines)
        while last and not lines[last - 1].strip():
            last -= 1
        return last

    def span(self, first: int, last: int | None = None) -> tuple[int, int]:
        """Returns the offsets of whole lines, counted from 1, with the last one's line end."""
        return min(self._line_starts[first - 1], len(self.text)), min(self._line_starts[last or first], len(self.text))

    def lines(self, first: int, last: int | None = None) -> str:
        start, end = self.span(first, last)
        return self.text[start:end]

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """Returns the file's bytes after edits that do not overlap. Insertions at one place keep their order."""
        # A CRLF is one character of `text` but two of `raw`, so each one shifts the offsets after it.
        crlfs = [found.start() - before for before, found in enumerate(re.finditer("\r\n", self.raw))]
        shifted = (
            Edit(start + bisect_left(crlfs, start), end + bisect_left(crlfs, end), text.replace("\n", self.newline))
            for start, end, text in edits
        )
        return self.bom + with_edits(self.raw, shifted).encode(self.encoding)


def with_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        if start < done:
            raise ValueError("edits overlap")
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def decode(data: bytes, errors: str = "strict") -> Source:
    """Reads UTF-8, or UTF-16 and UTF-32 as Windows saves them. Anything else raises `UnreadableError`."""
    encoding = _encoding(data)
    try:
        raw = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        if is_binary(data):
            raise UnreadableError("it is binary, not text") from error
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(f"line {line} is not valid {encoding.upper()}") from error
    if "\0" in raw:
        line = raw.count("\n", 0, raw.index("\0")) + 1
        raise UnreadableError(f"line {line} holds a NUL byte, so it is binary, not text")
    return Source(raw.removeprefix(_BOM), encoding, _BOM.encode(encoding) * raw.startswith(_BOM))


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def _encoding(data: bytes) -> str:
    """Returns the name of the encoding with its byte order, which an edit must keep."""
    if (named := json.detect_encoding(data)) in ("utf-16", "utf-32"):
        return f"{named}-le" if data[0] == 0xFF else f"{named}-be"
    # With no mark that call goes by one character, and so takes a stray NUL for UTF-16 and Cyrillic for UTF-8.
    even, odd = data[0:200:2].count(0), data[1:200:2].count(0)
    is_utf16 = not (even and odd) and 4 * (even + odd) > len(data[:200])
    return "utf-8" if not is_utf16 else "utf-16-be" if even else "utf-16-le"
