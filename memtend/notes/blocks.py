"""The values that Markdown is read into."""

from __future__ import annotations

import re
from datetime import date
from typing import Literal, NamedTuple

from memtend.notes.check_tails import without_checks
from memtend.text.dates import read_date

BlockKind = Literal["paragraph", "item", "row", "heading", "code", "html"]
LinkKind = Literal["markdown", "wiki", "code", "bare"]

_TAIL = re.compile(r"\[([A-Za-z][\w -]{0,30}:[^\[\]]{1,2000})\]")


class Link(NamedTuple):
    """A link, or a name in backticks or in plain text that may be one."""

    kind: LinkKind
    target: str
    """As written, with any anchor."""
    line: int
    start: int
    end: int
    """With `start`, the offsets of the whole link in the document's text."""
    leads: bool
    """No words stand before it in its table cell, or on its line, and that line is no wrapped sentence."""

    @property
    def is_explicit(self) -> bool:
        """Written as a link, so it is meant to resolve. A mere name may stand for anything."""
        return self.kind in ("markdown", "wiki")


class Block(NamedTuple):
    """A list item without its nested items, a paragraph, a table row, a heading, or a run of code or HTML."""

    kind: BlockKind
    text: str
    """Without markup, but for `code`, ~~struck text~~ and [[wikilinks]]. Line breaks are kept."""
    line: int
    end_line: int
    headings: tuple[str, ...]
    """The headings above, outermost first."""
    links: tuple[Link, ...]
    depth: int
    """How many lists it is in."""
    lead_in: str
    """For a list item or table row, the text of its parent item or of the paragraph that introduces it; of a long
    one, the end."""
    quoted: bool
    checked: bool | None
    """The state of a task list item."""
    cells: tuple[str, ...]
    columns: tuple[str, ...]
    """For a table row, the table's header cells. The header row is no block."""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("paragraph", "item", "row")

    def is_nested_in(self, item: Block) -> bool:
        """Whether it is still part of a list item that it follows."""
        return self.depth > item.depth or (self.depth == item.depth and self.kind != "item")

    def line_at(self, offset: int) -> int:
        """The file's line for an offset into `text`."""
        return min(self.line + self.text.count("\n", 0, offset), self.end_line)

    @property
    def tail(self) -> list[tuple[str, str]]:
        """The pairs of any `[key: value; key: value]` outside code, keys in lower case. A check's value is blank."""
        if "[" not in self.text:
            return []
        prose = "".join(without_checks(self.text, keep_keys=True).split("`")[::2])
        parts = (part.partition(":") for match in _TAIL.finditer(prose) for part in match[1].split(";"))
        return [(key.strip().lower(), value.strip()) for key, colon, value in parts if colon]

    @property
    def until(self) -> date | None:
        """The expiry declared with `[until: DATE]`."""
        return next((read_date(value) for key, value in self.tail if key == "until"), None)


class Comment(NamedTuple):
    """The inside of an HTML comment that is not in code."""

    text: str
    line: int
    end_line: int


class Body(NamedTuple):
    blocks: tuple[Block, ...] = ()
    comments: tuple[Comment, ...] = ()
