"""Turns CommonMark parser events into blocks and links with true line numbers."""

from __future__ import annotations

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
from memtend.text.markers import BULLET, NUMBER

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_WIKILINKS
)
_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_HREF = re.compile(r"""<a\s[^<>]{0,200}?href=["']([^"'<>]+)["']""", re.IGNORECASE)
_NAME_IN_CODE = re.compile(r"[\w.@~/\\-]{2,200}(?:[:#][\w:,-]{1,60})?|[\w./ -]{1,120}\.(?i:md)")
# CommonMark reads `[a](my notes.md)` as text; agents and their loaders read it as a link.
_NAME_IN_TEXT = re.compile(
    r"\[[^\[\]\n]{1,200}\]\((?P<spaced>[^()\s]{1,100} [^()\n]{1,100}\.md)\)"
    r"|(?<![\w./\\:*<>{}~-])(?P<bare>[\w./\\~-]{1,200}\.md)(?![\w/-])",
    re.IGNORECASE,
)
# `- deploy_steps — hook` names a file. `- Deploys: on Fridays` is a label.
_LEADING_NAME = re.compile(r"(?![A-Z][A-Za-z]*\b(?!-))\w[\w/-]{1,100}(?=:\s|\s[—–-]\s|\s*$)")
# Text from a web page may have a no-break space after a bullet. It takes two bytes, so two spaces keep every offset.
_NO_BREAK_AFTER_MARKER = re.compile(rf"(?m)^( {{0,20}}(?:{BULLET}|{NUMBER}|#{{1,6}}))\xa0")
_MOST_NAMES_IN_A_RUN = 10_000
_LONGEST_CONTEXT = 1_000
"""Of a lead-in or a column's name, which is read again for each item or row."""
_OPEN_END = re.compile(r"[\w,(]\s*$")
_LONGEST_LABEL = 3
_WORD = re.compile(r"[^\W\d_]")


def read_body(text: str, start: int = 0) -> Body:
    """The blocks of `text` from offset `start` on."""
    return _Reader(text, start).read()


class Element(NamedTuple):
    """Where a list, item, fence, code span or the like stands. Only edits need that, so blocks do not carry it."""

    kind: str
    """The parser's name for it."""
    start: int
    end: int
    first: int
    last: int
    """With `first`, its lines, without the blank ones around it."""
    number: int
    """What an item of a numbered list is shown with, or 0."""


def read_elements(text: str, start: int = 0) -> list[Element]:
    """In the order in which they open."""
    cursor, found, numbers = _Cursor(text, start), [], list[Iterator[int]]()
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(
        _NO_BREAK_AFTER_MARKER.sub(r"\1  ", text[start:]), options=_OPTIONS
    )
    for event, span in events:
        name, value = _named(event)
        kind, detail = _named(value) if name in ("Start", "End") else (name, None)
        if kind == "List" and name == "End":
            numbers.pop()
        elif name in ("Start", "Code", "InlineHtml"):
            if kind == "List":
                numbers.append(count(detail or 0, detail is not None))
            written = cursor.data[span["start"] : span["end"]]
            first = cursor.line(span["end"] - len(written.lstrip()))
            last = cursor.line(span["start"] + len(written.rstrip(b" \t\n>")))
            number = next(numbers[-1]) if kind == "Item" else 0
            found.append(Element(kind, cursor.offset(span["start"]), cursor.offset(span["end"]), first, last, number))
    return found


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


class _Cursor:
    """Turns the parser's byte offsets into character offsets and lines, in time linear in the file."""

    def __init__(self, text: str, start: int) -> None:
        self.data = text[start:].encode()
        self._byte, self._offset = 0, start
        self._first_line = text.count("\n", 0, start) + 1
        self._line_ends = array("L", accumulate(len(line) + 1 for line in self.data.split(b"\n")))

    def line(self, byte: int) -> int:
        return self._first_line + bisect_right(self._line_ends, byte)

    def offset(self, byte: int) -> int:
        if byte >= self._byte:
            self._offset += len(self.data[self._byte : byte].decode(errors="ignore"))
        else:
            self._offset -= len(self.data[byte : self._byte].decode(errors="ignore"))
        self._byte = byte
        return self._offset


class _Reader:
    def __init__(self, text: str, start: int) -> None:
        self.text, self.offset = text, start
        self.cursor = _Cursor(text, start)
        self.blocks: list[Block] = []
        self.comments: list[Comment] = []
        # Where the reader is.
        self.levels: list[str] = []
        self.headings: tuple[str, ...] = ()
        self.lead_ins: list[str] = []
        self.quotes = self.open_links = 0
        self.columns: tuple[str, ...] = ()
        self.table_lead_in = ""
        # The block being read.
        self.kind: BlockKind = "paragraph"
        self.pieces: list[str] = []
        self.links: list[Link] = []
        self.cells: list[str] = []
        self.checked: bool | None = None
        self.first = self.last = self.cells_end = 0
        self.line_start = 0
        """The index in `pieces` at which the current line or table cell began."""
        self.is_wrapped = False
        """The current line goes on with the sentence of the one before."""

    def read(self) -> Body:
        body = self.text[self.offset :]
        if "\xa0" in body:
            body = _NO_BREAK_AFTER_MARKER.sub(r"\1  ", body)
        events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(body, options=_OPTIONS, merge_text=True)
        for number, (event, span) in enumerate(events):
            if number > limits.MARKDOWN_ELEMENTS:
                raise UnreadableError(f"it has more than the limit of {limits.MARKDOWN_ELEMENTS:,} Markdown elements")
            if isinstance(event, str):
                if event != "Rule":
                    self.is_wrapped = event == "SoftBreak" and self.sentence_goes_on()
                    self.pieces.append("\n")
                    self.line_start = len(self.pieces)
                continue
            ((name, value),) = event.items()
            if name not in ("Start", "End"):
                self.inline(name, value, span["start"], span["end"])
            elif value == "Paragraph":  # The commonest, so it takes the shortest way.
                if self.pieces or name == "End":
                    self.flush()
            else:
                tag, detail = _named(value)
                (self.open if name == "Start" else self.close)(tag, detail, span["start"], span["end"])
        self.flush()
        return Body(tuple(self.blocks), tuple(self.comments))

    def open(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag in _BLOCK_TAGS:
            self.flush()
            self.kind = _BLOCK_TAGS[tag]
        elif tag == "Table":
            self.flush()
            self.table_lead_in = self.lead_in()
        elif tag == "List":
            self.flush()
            self.lead_ins.append(self.lead_in())
        elif tag == "BlockQuote":
            self.flush()
            self.quotes += 1
        elif tag in ("Link", "Image"):
            self.open_link(detail, start, end)
        elif tag == "Strikethrough":
            self.add("~~", start, end)

    def close(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag == "Item":
            self.flush()
        elif tag in _BLOCK_TAGS:
            self.close_block(tag, detail, start, end)
        elif tag == "List":
            self.lead_ins.pop()
        elif tag == "BlockQuote":
            self.quotes -= 1
        elif tag in ("Link", "Image"):
            self.open_links -= 1
            self.add("]]" if self.cursor.data.startswith(b"[[", start) else "", start, end)
        elif tag == "Strikethrough":
            self.add("~~", start, end)
        elif tag == "TableCell":
            self.cells.append("".join(self.pieces[self.line_start :]).strip())
            self.cells_end = end
            self.add(" | ", start, end)
            self.line_start = len(self.pieces)

    def close_block(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag == "TableHead":
            self.columns = tuple(cell[:_LONGEST_CONTEXT] for cell in self.cells)
            self.links = [link for link in self.links if link.is_explicit]
        if tag in ("TableRow", "TableHead"):
            self.pieces = [" | ".join(self.cells)] if tag == "TableRow" or self.links else []
            self.first, self.last = start, end
            self.after_cells(end)
        elif tag == "Heading":
            self.levels = [level for level in self.levels if level < detail]
            self.headings = self.headings[: len(self.levels)]
            self.first, self.last = start, end
        elif tag == "HtmlBlock":
            self.pieces = [self.html("".join(self.pieces), start, end)]
        title = "".join(self.pieces).strip() if tag == "Heading" else None
        self.flush()
        if title is not None:
            self.levels.append(detail)
            self.headings += (title,)

    def after_cells(self, end: int) -> None:
        """The parser drops what follows a row's last cell, where authors put a comment or `[until: …]`."""
        rest = self.cursor.data[self.cells_end : end].decode(errors="ignore")
        if "<!--" in rest:
            rest = self.html(rest, self.cells_end, end)
        if self.pieces and "[" in rest:
            self.pieces.append(f" {rest.strip()}")

    def lead_in(self) -> str:
        if not self.blocks or (previous := self.blocks[-1]).depth != len(self.lead_ins):
            return ""
        return previous.text[-_LONGEST_CONTEXT:] if previous.kind in ("item", "paragraph") else ""

    def inline(self, name: str, value: Any, start: int, end: int) -> None:
        if name in ("Text", "Html"):
            if not self.open_links and self.kind not in ("code", "html"):
                self.names_in_text(value, start, end)
            self.add(value, start, end)
        elif name == "Code":
            if not self.open_links and _NAME_IN_CODE.fullmatch(value):
                self.link("code", value, start, end, self.leads())
            self.add(f"`{value}`", start, end)
        elif name == "InlineHtml":
            self.add(self.html(value, start, end), start, end)
        elif name == "TaskListMarker":
            self.checked = value

    def add(self, piece: str, start: int, end: int) -> None:
        if not self.pieces:
            self.first = start
        self.pieces.append(piece)
        if end > self.last:
            self.last = end

    def sentence_goes_on(self) -> bool:
        """Entries without bullets end in a word too, but each opens with a link."""
        if not self.pieces or self.kind == "row" or not _OPEN_END.search(self.pieces[-1][-2:]):
            return False
        link, line = self.links[-1] if self.links else None, self.cursor.line(self.last - 1)
        if link and link.line == line and (self.kind != "item" or link.end >= self.cursor.offset(self.last)):
            return not any(other.leads and other.line == line for other in self.links[-8:])
        # One short line above a list is its label.
        return self.line_start > 0 or sum(piece.count(" ") for piece in self.pieces[:20]) > _LONGEST_LABEL

    def leads(self) -> bool:
        if self.is_wrapped:
            return False
        before = len(self.pieces) - self.line_start
        return not before or (before < 6 and not any(map(_WORD.search, self.pieces[self.line_start :])))

    def link(self, kind: LinkKind, target: str, start: int, end: int, leads: bool) -> None:
        cursor = self.cursor
        self.links.append(Link(kind, target, cursor.line(start), cursor.offset(start), cursor.offset(end), leads))

    def open_link(self, detail: Any, start: int, end: int) -> None:
        wiki = isinstance(detail["link_type"], dict)
        if detail["link_type"] != "Email":
            # In a table the `|` before a wikilink's label is escaped.
            target = detail["dest_url"].rstrip("\\")
            self.link("wiki" if wiki else "markdown", target, start, end, self.leads())
        self.open_links += 1
        self.add("[[" if self.cursor.data.startswith(b"[[", start) else "", start, end)

    def names_in_text(self, value: str, start: int, end: int) -> None:
        if ".md" in value or ".MD" in value:
            written = self.cursor.data[start:end].decode(errors="ignore")
            offset, line = self.cursor.offset(start), self.cursor.line(start)
            word = _WORD.search(written)
            for match in islice(_NAME_IN_TEXT.finditer(written), _MOST_NAMES_IN_A_RUN):
                leads = (not word or word.start() >= match.start()) and self.leads()
                kind: LinkKind = "markdown" if match["spaced"] else "bare"
                span = offset + match.start(), offset + match.end()
                self.links.append(Link(kind, match["spaced"] or match["bare"], line, *span, leads))
        if len(self.pieces) == self.line_start and self.kind in ("item", "row"):
            name = _LEADING_NAME.match(value)
            if name and self.cursor.data.startswith(written_name := name[0].encode(), start):
                self.link("bare", name[0], start, start + len(written_name), True)

    def html(self, value: str, start: int, end: int) -> str:
        """Note the comments and links in a run of HTML, and return it without the comments."""
        offset, line = self.cursor.offset(start), self.cursor.line(start)
        written = self.cursor.data[start:end].decode(errors="ignore")
        visible = _COMMENT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), written)
        for match, first in _with_lines(_COMMENT, written, line):
            self.comments.append(Comment(match[1].strip(), first, first + match[0].count("\n")))
        for match, first in _with_lines(_HREF, visible, line):
            span = offset + match.start(), offset + match.end()
            self.links.append(Link("markdown", match[1], first, *span, self.kind != "html" and self.leads()))
        return _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), value)

    def flush(self) -> None:
        self.is_wrapped = False
        if not self.pieces and not self.links:
            self.kind, self.checked, self.cells, self.line_start = "paragraph", None, [], 0
            return
        text = "".join(self.pieces).rstrip()
        if text or self.links:
            line = self.cursor.line(self.first)
            end_line = self.cursor.line(self.last - 1) if self.last > self.first else line
            self.blocks.append(
                Block(
                    self.kind,
                    text.lstrip(" "),
                    line,
                    end_line,
                    self.headings,
                    tuple(self.links),
                    len(self.lead_ins),
                    self.table_lead_in if self.kind == "row" else self.lead_ins[-1] if self.lead_ins else "",
                    self.quotes > 0,
                    self.checked,
                    tuple(self.cells),
                    self.columns if self.kind == "row" else (),
                )
            )
        self.kind, self.pieces, self.links, self.cells = "paragraph", [], [], []
        self.checked, self.line_start = None, 0


_BLOCK_TAGS: dict[str, BlockKind] = {
    "Item": "item",
    "Heading": "heading",
    "CodeBlock": "code",
    "HtmlBlock": "html",
    "TableHead": "row",
    "TableRow": "row",
}


def _with_lines(pattern: re.Pattern[str], text: str, line: int) -> Iterator[tuple[re.Match[str], int]]:
    counted = 0
    for match in pattern.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        yield match, line
