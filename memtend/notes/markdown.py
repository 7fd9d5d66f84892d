"""Turns CommonMark parser events into blocks and links with true line numbers."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, count, islice
from typing import Any, NamedTuple

import pyromark

from memtend import limits
from memtend.errors import UnreadableError
from memtend.notes.blocks import Block, BlockKind, Body, Comment, Link, LinkKind
from memtend.notes.source import Source
from memtend.text.markers import BULLET, NUMBER

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_WIKILINKS
)
_CONTINUATION_AS_FF = bytes(0xFF if 0x80 <= byte < 0xC0 else byte for byte in range(256))
_COMMENT = re.compile(r"(?s:<!--(?P<comment>.*?)(?:-->|\Z))")
_COMMENT_OR_HREF = re.compile(rf"""(?i){_COMMENT.pattern}|<a\s[^<>]{{0,200}}?href=["'](?P<href>[^"'<>]+)["']""")
_NAME_IN_CODE = re.compile(r"[\w.@~/\\-]{2,200}(?:[:#][\w:,-]{1,60})?|[\w./ -]{1,120}\.(?i:md)")
# CommonMark reads `[a](my notes.md)` as text; agents and their loaders read it as a link.
_NAME_IN_TEXT = re.compile(
    r"\[[^\[\]\n]{1,200}\]\((?P<spaced>[^()\s]{1,100} [^()\n]{1,100}\.md)\)"
    r"|(?<![\w./\\:*<>{}~-])(?P<bare>[\w./\\~-]{1,200}\.md)(?![\w/-])",
    re.IGNORECASE,
)
# `- deploy_steps — how to ship` starts with a file's name, but `- Deploys: on Fridays` starts with a label.
_LEADING_NAME = re.compile(r"(?![A-Z][A-Za-z]*\b(?!-))\w[\w/-]{1,100}(?=:\s|\s[—–-]\s|\s*$)")
# Text from a web page may have a no-break space after a bullet.
_NO_BREAK_AFTER_MARKER = re.compile(rf"(?m)^( {{0,20}}(?:{BULLET}|{NUMBER}|#{{1,6}}))\xa0")
_MOST_NAMES_IN_A_RUN = 10_000
_LONGEST_CONTEXT = 1_000
"""A lead-in or a column's name is cut to this length, since it is read again for each item or row."""
_UNFINISHED_SENTENCE = re.compile(r"[\w,(]\s*$")
_MOST_SPACES_IN_A_LABEL = 3
_MOST_PIECES_OF_DECORATION = 6
_LETTER = re.compile(r"[^\W\d_]")
_BLOCK_KINDS: dict[str, BlockKind] = {
    "Item": "item",
    "Heading": "heading",
    "CodeBlock": "code",
    "HtmlBlock": "html",
    "TableHead": "row",
    "TableRow": "row",
}


class Element(NamedTuple):
    """Says where a list, item, fence, code span or the like stands. Only edits need that, so blocks do not carry it."""

    kind: str
    """This is the parser's name for the element."""
    start: int
    end: int
    first: int
    last: int
    """`first` and `last` are its lines, without the blank ones around it."""
    number: int
    """An item of a numbered list is shown with this number. It is 0 for other elements."""


def read_body(text: str, start: int = 0) -> Body:
    """Returns the blocks and comments of `text` from offset `start` on."""
    return _Reader(text).read(start)


def read_elements(text: str, body_start: int = 0) -> list[Element]:
    """Returns the elements of `text` from offset `body_start` on, in the order in which they open."""
    line_at, found, numbers = Source(text).line_at, [], list[Iterator[int]]()
    for event, span in _events(text, body_start):
        (name, value), start, end = _name_and_value(event), span["start"], span["end"]
        kind, detail = _name_and_value(value) if name in ("Start", "End") else (name, None)
        if kind == "List" and name == "End":
            numbers.pop()
        elif name in ("Start", "Code", "InlineHtml"):
            if kind == "List":
                numbers.append(count(detail or 0, detail is not None))
            first = line_at(end - len(text[start:end].lstrip()))
            last = line_at(start + len(text[start:end].rstrip(" \t\n>")))
            found.append(Element(kind, start, end, first, last, next(numbers[-1]) if kind == "Item" else 0))
    return found


def _events(text: str, body_start: int) -> Iterator[tuple[Any, Any]]:
    """Returns the parser's events, each with its range of characters in `text`."""
    text = "\n" * body_start + text[body_start:]
    text = _NO_BREAK_AFTER_MARKER.sub(r"\1 ", text) if "\xa0" in text else text
    events = pyromark.events_with_range(text, options=_OPTIONS, merge_text=True)
    return events if text.isascii() else _in_characters(events, text.encode())


def _in_characters(events: Iterator[tuple[Any, Any]], data: bytes) -> Iterator[tuple[Any, Any]]:
    """The parser counts bytes, so this takes each byte that only continues a character off its offsets."""
    extra = array("L", accumulate(len(run) + 1 for run in data.translate(_CONTINUATION_AS_FF).split(b"\xff")))
    for event, span in events:
        span["start"] -= bisect_right(extra, span["start"])
        span["end"] -= bisect_right(extra, span["end"])
        yield event, span


def _name_and_value(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else event.popitem()


class _Reader:
    """Collects the text and links of one block at a time, and finishes it when the parser starts or ends another."""

    def __init__(self, text: str) -> None:
        self.text, self.line_at = text, Source(text).line_at
        self.blocks: list[Block] = []
        self.comments: list[Comment] = []
        self.headings: dict[str, str] = {}
        """This maps the level of each heading above to its text."""
        self.lead_ins = [""]
        self.columns: tuple[str, ...] = ()
        self.open_lists = self.open_quotes = self.open_links = 0
        self.first = self.last = self.cells_end = 0
        self.start_block()

    def start_block(self) -> None:
        self.kind: BlockKind = "paragraph"
        self.pieces: list[str] = []
        self.links: list[Link] = []
        self.cells: list[str] = []
        self.checked: bool | None = None
        self.line_start = 0
        """The current line or table cell began at this index of `pieces`."""
        self.is_wrapped = False
        """The current line goes on with the sentence of the one before."""

    def read(self, body_start: int) -> Body:
        events = _events(self.text, body_start)
        for event, span in islice(events, limits.MARKDOWN_ELEMENTS):
            name, value = (event, None) if isinstance(event, str) else event.popitem()
            if name not in ("Start", "End"):
                self.read_leaf(name, value, span["start"], span["end"])
            elif value != "Paragraph":
                kind, detail = _name_and_value(value)
                (self.open if name == "Start" else self.close)(kind, detail, span["start"], span["end"])
            elif self.pieces or name == "End":
                self.finish_block()
        if next(events, None):
            raise UnreadableError(f"it has more than the limit of {limits.MARKDOWN_ELEMENTS:,} Markdown elements")
        self.finish_block()
        return Body(tuple(self.blocks), tuple(self.comments))

    def open(self, kind: str, detail: Any, start: int, end: int) -> None:
        if kind in _BLOCK_KINDS:
            self.finish_block()
            self.kind = _BLOCK_KINDS[kind]
        elif kind in ("Table", "List"):
            self.finish_block()
            self.lead_ins.append(self.lead_in())
            self.open_lists += kind == "List"
        elif kind == "BlockQuote":
            self.finish_block()
            self.open_quotes += 1
        elif kind in ("Link", "Image"):
            if detail["link_type"] != "Email":
                target = detail["dest_url"].rstrip("\\")  # In a table the `|` before a wikilink's label is escaped.
                self.add_link("wiki" if isinstance(detail["link_type"], dict) else "markdown", target, start, end)
            self.open_links += 1
            self.add("[[" if self.text.startswith("[[", start) else "", start, end)
        elif kind == "Strikethrough":
            self.add("~~", start, end)

    def close(self, kind: str, detail: Any, start: int, end: int) -> None:
        if kind in ("Item", "CodeBlock"):
            self.finish_block()
        elif kind in ("Table", "List"):
            self.lead_ins.pop()
            self.open_lists -= kind == "List"
        elif kind == "BlockQuote":
            self.open_quotes -= 1
        elif kind in ("Link", "Image"):
            self.open_links -= 1
            self.add("]]" if self.text.startswith("[[", start) else "", start, end)
        elif kind == "Strikethrough":
            self.add("~~", start, end)
        elif kind == "TableCell":
            self.cells.append("".join(self.pieces[self.line_start :]).strip())
            self.add(" | ", start, end)
            self.cells_end, self.line_start = end, len(self.pieces)
        elif kind in ("TableHead", "TableRow"):
            self.close_row(kind == "TableHead", start, end)
        elif kind == "HtmlBlock":
            self.pieces = [self.read_html("".join(self.pieces), start, end)]
            self.finish_block()
        elif kind == "Heading":
            self.headings = {level: title for level, title in self.headings.items() if level < detail}
            title, self.first, self.last = "".join(self.pieces).strip(), start, end
            self.finish_block()
            self.headings[detail] = title

    def close_row(self, is_header: bool, start: int, end: int) -> None:
        if is_header:
            self.columns = tuple(cell[:_LONGEST_CONTEXT] for cell in self.cells)
            self.links = [link for link in self.links if link.is_explicit]
        self.pieces = [" | ".join(self.cells)] if self.links or not is_header else []
        # The parser drops what follows the last cell, but authors put comments and tails there.
        rest = self.text[self.cells_end : end]
        if "<!--" in rest:
            rest = self.read_html(rest, self.cells_end, end)
        if self.pieces and "[" in rest:
            self.pieces.append(f" {rest.strip()}")
        self.first, self.last = start, end
        self.finish_block()

    def lead_in(self) -> str:
        """Returns the text of the item or paragraph that introduces the list or table which starts here."""
        if not self.blocks or (previous := self.blocks[-1]).depth != self.open_lists:
            return ""
        return previous.text[-_LONGEST_CONTEXT:] if previous.kind in ("item", "paragraph") else ""

    def read_leaf(self, kind: str, value: Any, start: int, end: int) -> None:
        if kind in ("Text", "Html"):
            if not self.open_links and self.kind not in ("code", "html"):
                self.add_names_in_text(value, start, end)
            self.add(value, start, end)
        elif kind == "Code":
            if not self.open_links and _NAME_IN_CODE.fullmatch(value):
                self.add_link("code", value, start, end)
            self.add(f"`{value}`", start, end)
        elif kind in ("SoftBreak", "HardBreak"):
            self.is_wrapped = kind == "SoftBreak" and self.sentence_goes_on()
            self.add("\n", start, end)
            self.line_start = len(self.pieces)
        elif kind == "InlineHtml":
            self.add(self.read_html(value, start, end), start, end)
        elif kind == "TaskListMarker":
            self.checked = value

    def add(self, piece: str, start: int, end: int) -> None:
        if not self.pieces:
            self.first = start
        self.pieces.append(piece)
        if end > self.last:
            self.last = end

    def sentence_goes_on(self) -> bool:
        """Tells whether a line break only wraps a sentence. A line that is an entry without a bullet does not count."""
        if not self.pieces or self.kind == "row" or not _UNFINISHED_SENTENCE.search(self.pieces[-1][-2:]):
            return False
        link, line = self.links[-1] if self.links else None, self.line_at(self.last - 1)
        if link and link.line == line and (self.kind != "item" or link.end >= self.last):
            return not any(other.leads and other.line == line for other in self.links[-8:])
        # One short line above a list is its label.
        return self.line_start > 0 or sum(piece.count(" ") for piece in self.pieces[:20]) > _MOST_SPACES_IN_A_LABEL

    def add_link(self, kind: LinkKind, target: str, start: int, end: int, *, may_lead: bool = True) -> None:
        """Adds a link, which leads if no words stand before it in its line or cell."""
        leads = may_lead and not self.is_wrapped
        if leads and (before := len(self.pieces) - self.line_start):
            leads = before < _MOST_PIECES_OF_DECORATION and not any(map(_LETTER.search, self.pieces[-before:]))
        self.links.append(Link(kind, target, self.line_at(start), start, end, leads))

    def add_names_in_text(self, value: str, start: int, end: int) -> None:
        """Adds a link for each file name in plain text, and for a name that opens a list item or a cell."""
        if ".md" in value or ".MD" in value:
            word = _LETTER.search(written := self.text[start:end])
            for name in islice(_NAME_IN_TEXT.finditer(written), _MOST_NAMES_IN_A_RUN):
                kind: LinkKind = "markdown" if name["spaced"] else "bare"
                span, is_first = (start + name.start(), start + name.end()), not word or word.start() >= name.start()
                self.add_link(kind, name["spaced"] or name["bare"], *span, may_lead=is_first)
        if len(self.pieces) == self.line_start and self.kind in ("item", "row"):
            opening = _LEADING_NAME.match(value)
            if opening and self.text.startswith(opening[0], start):
                self.links.append(Link("bare", opening[0], self.line_at(start), start, start + opening.end(), True))

    def read_html(self, value: str, start: int, end: int) -> str:
        """Collects the comments and links in a run of HTML, and returns it without the comments."""
        for found in _COMMENT_OR_HREF.finditer(self.text, start, end):
            if found["href"]:
                self.add_link("markdown", found["href"], *found.span(), may_lead=self.kind != "html")
            else:
                self.comments.append(Comment(found["comment"].strip(), *map(self.line_at, found.span())))
        return _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), value)

    def finish_block(self) -> None:
        if (text := "".join(self.pieces).rstrip()) or self.links:
            line = self.line_at(self.first)
            block = Block(
                self.kind,
                text.lstrip(" "),
                line,
                self.line_at(self.last - 1) if self.last > self.first else line,
                tuple(self.headings.values()),
                tuple(self.links),
                self.open_lists,
                self.lead_ins[-1],
                self.open_quotes > 0,
                self.checked,
                tuple(self.cells),
                self.columns if self.kind == "row" else (),
            )
            self.blocks.append(block)
        self.start_block()
