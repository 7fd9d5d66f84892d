"""Defines the values that Markdown is read into."""

import re
from datetime import date
from typing import Literal, NamedTuple

from memtend.notes.check_tails import without_checks
from memtend.text.dates import date_in, read_date

BlockKind = Literal["paragraph", "item", "row", "heading", "code", "html"]
LinkKind = Literal["markdown", "wiki", "code", "bare"]

_TAIL = re.compile(r"\[([A-Za-z][\w -]{0,30}:[^\[\]]{1,2000})\]")


class Link(NamedTuple):
    """Holds a link, or a name in backticks or in plain text that may be meant as one."""

    kind: LinkKind
    target: str
    """The target is kept as written, with any anchor."""
    line: int
    start: int
    end: int
    """`start` and `end` are the offsets of the whole link in the document's text."""
    leads: bool
    """No words stand before the link in its table cell or on its line, and that line continues no sentence."""

    @property
    def is_explicit(self) -> bool:
        """Tells whether it is written as a link, and so is meant to resolve. A mere name may stand for anything."""
        return self.kind in ("markdown", "wiki")


class Block(NamedTuple):
    """A block is a list item without its nested items, a paragraph, a table row, a heading, or some code or HTML."""

    kind: BlockKind
    text: str
    """The text has no markup except `code`, ~~struck text~~ and [[wikilinks]]. Line breaks are kept."""
    line: int
    end_line: int
    headings: tuple[str, ...]
    """These are the headings above the block, outermost first."""
    links: tuple[Link, ...]
    depth: int
    """This counts the lists that the block is in."""
    lead_in: str
    """For a list item or table row, this is the end of its parent item or of the paragraph that introduces it."""
    quoted: bool
    checked: bool | None
    """This says whether a task list item is ticked. It is None for other blocks."""
    cells: tuple[str, ...]
    columns: tuple[str, ...]
    """For a table row, these are the table's header cells. The header row itself is not a block."""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("paragraph", "item", "row")

    def is_nested_in(self, item: "Block") -> bool:
        """Tells whether this block is still part of a list item that it follows."""
        return self.depth > item.depth or (self.depth == item.depth and self.kind != "item")

    def line_at(self, offset: int) -> int:
        """Returns the file's line for an offset into `text`."""
        return min(self.line + self.text.count("\n", 0, offset), self.end_line)

    def cell(self, headers: tuple[str, ...]) -> tuple[str, str] | None:
        """Returns the header and text of a row's first cell whose header starts with any of these."""
        pairs = zip(self.columns, self.cells, strict=False)
        return next(((header, text) for header, text in pairs if header.lower().startswith(headers)), None)

    def date_under(self, headers: tuple[str, ...]) -> date | None:
        return read_date(date_in(found[1])) if (found := self.cell(headers)) else None

    @property
    def tail(self) -> list[tuple[str, str]]:
        """Returns the pairs of any `[key: value; key: value]` outside code, with lower-case keys and checks blanked."""
        if "[" not in self.text:
            return []
        prose = "".join(without_checks(self.text, keep_keys=True).split("`")[::2])
        parts = (part.partition(":") for match in _TAIL.finditer(prose) for part in match[1].split(";"))
        return [(key.strip().lower(), value.strip()) for key, colon, value in parts if colon]

    @property
    def until(self) -> date | None:
        """Returns the expiry declared with `[until: DATE]`."""
        return next((read_date(value) for key, value in self.tail if key == "until"), None)


class Comment(NamedTuple):
    """Holds the inside of an HTML comment that is not in code."""

    text: str
    line: int
    end_line: int


class Body(NamedTuple):
    blocks: tuple[Block, ...] = ()
    comments: tuple[Comment, ...] = ()
