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
# `- deploy_steps — how to ship` starts with a file's name, but `- Deploys: on Fridays` starts with a label.
_LEADING_NAME = re.compile(r"(?![A-Z][A-Za-z]*\b(?!-))\w[\w/-]{1,100}(?=:\s|\s[—–-]\s|\s*$)")
# Text from a web page may have a no-break space after a bullet. It takes two bytes, so two spaces keep every offset.
_NO_BREAK_AFTER_MARKER = re.compile(rf"(?m)^( {{0,20}}(?:{BULLET}|{NUMBER}|#{{1,6}}))\xa0")
_MOST_NAMES_IN_A_RUN = 10_000
_LONGEST_CONTEXT = 1_000
"""A lead-in or a column's name is cut to this length, since it is read again for each item or row."""
_UNFINISHED_SENTENCE = re.compile(r"[\w,(]\s*$")
_MOST_SPACES_IN_A_LABEL = 3
_LETTER = re.compile(r"[^\W\d_]")
_BLOCK_TAGS: dict[str, BlockKind] = {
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
    return _Reader(text, start).read()


def read_elements(text: str, start: int = 0) -> list[Element]:
    """Returns the elements of `text` from offset `start` on, in the order in which they open."""
    cursor, found, numbers = _Positions(text, start), [], list[Iterator[int]]()
    for event, span in _events(text[start:]):
        name, value = _name_and_value(event)
        kind, detail = _name_and_value(value) if name in ("Start", "End") else (name, None)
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


class _Reader:
    """Collects the text and links of one block at a time, and finishes it when the parser starts or ends another."""

    def __init__(self, text: str, start: int) -> None:
        self.body = text[start:]
        self.cursor = _Positions(text, start)
        self.blocks: list[Block] = []
        self.comments: list[Comment] = []
        # These say where in the document the reader is.
        self.levels: list[str] = []
        self.headings: tuple[str, ...] = ()
        self.lead_ins: list[str] = []
        self.quotes = self.open_links = 0
        self.columns: tuple[str, ...] = ()
        self.table_lead_in = ""
        # These hold the block that is being read.
        self.kind: BlockKind = "paragraph"
        self.pieces: list[str] = []
        self.links: list[Link] = []
        self.cells: list[str] = []
        self.checked: bool | None = None
        self.first = self.last = self.cells_end = 0
        self.line_start = 0
        """The current line or table cell began at this index of `pieces`."""
        self.is_wrapped = False
        """The current line goes on with the sentence of the one before."""

    def read(self) -> Body:
        for number, (event, span) in enumerate(_events(self.body)):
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
                self.read_inline(name, value, span["start"], span["end"])
            elif value == "Paragraph":  # This is the commonest tag, so it takes a short cut.
                if self.pieces or name == "End":
                    self.finish_block()
            else:
                tag, detail = _name_and_value(value)
                (self.open if name == "Start" else self.close)(tag, detail, span["start"], span["end"])
        self.finish_block()
        return Body(tuple(self.blocks), tuple(self.comments))

    def open(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag in _BLOCK_TAGS or tag in ("Table", "List", "BlockQuote"):
            self.finish_block()
        if tag in _BLOCK_TAGS:
            self.kind = _BLOCK_TAGS[tag]
        elif tag == "Table":
            self.table_lead_in = self.lead_in()
        elif tag == "List":
            self.lead_ins.append(self.lead_in())
        elif tag == "BlockQuote":
            self.quotes += 1
        elif tag in ("Link", "Image"):
            self.open_link(detail, start, end)
        elif tag == "Strikethrough":
            self.add("~~", start, end)

    def close(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag == "Item":
            self.finish_block()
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
            self.read_after_cells(end)
        elif tag == "Heading":
            self.levels = [level for level in self.levels if level < detail]
            self.headings = self.headings[: len(self.levels)]
            self.first, self.last = start, end
        elif tag == "HtmlBlock":
            self.pieces = [self.read_html("".join(self.pieces), start, end)]
        title = "".join(self.pieces).strip() if tag == "Heading" else None
        self.finish_block()
        if title is not None:
            self.levels.append(detail)
            self.headings += (title,)

    def read_after_cells(self, end: int) -> None:
        """Keeps what follows a row's last cell. The parser drops it, but authors put comments and tails there."""
        rest = self.cursor.data[self.cells_end : end].decode(errors="ignore")
        if "<!--" in rest:
            rest = self.read_html(rest, self.cells_end, end)
        if self.pieces and "[" in rest:
            self.pieces.append(f" {rest.strip()}")

    def lead_in(self) -> str:
        """Returns the text of the item or paragraph that introduces the list or table which starts here."""
        if not self.blocks or (previous := self.blocks[-1]).depth != len(self.lead_ins):
            return ""
        return previous.text[-_LONGEST_CONTEXT:] if previous.kind in ("item", "paragraph") else ""

    def read_inline(self, name: str, value: Any, start: int, end: int) -> None:
        if name in ("Text", "Html"):
            if not self.open_links and self.kind not in ("code", "html"):
                self.add_names_in_text(value, start, end)
            self.add(value, start, end)
        elif name == "Code":
            if not self.open_links and _NAME_IN_CODE.fullmatch(value):
                self.add_link("code", value, start, end, self.is_at_line_start())
            self.add(f"`{value}`", start, end)
        elif name == "InlineHtml":
            self.add(self.read_html(value, start, end), start, end)
        elif name == "TaskListMarker":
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
        link, line = self.links[-1] if self.links else None, self.cursor.line(self.last - 1)
        if link and link.line == line and (self.kind != "item" or link.end >= self.cursor.offset(self.last)):
            return not any(other.leads and other.line == line for other in self.links[-8:])
        # One short line above a list is its label.
        return self.line_start > 0 or sum(piece.count(" ") for piece in self.pieces[:20]) > _MOST_SPACES_IN_A_LABEL

    def is_at_line_start(self) -> bool:
        """Tells whether a link that starts here has no words before it in its line or cell."""
        if self.is_wrapped:
            return False
        before = len(self.pieces) - self.line_start
        return not before or (before < 6 and not any(map(_LETTER.search, self.pieces[self.line_start :])))

    def add_link(self, kind: LinkKind, target: str, start: int, end: int, leads: bool) -> None:
        cursor = self.cursor
        self.links.append(Link(kind, target, cursor.line(start), cursor.offset(start), cursor.offset(end), leads))

    def open_link(self, detail: Any, start: int, end: int) -> None:
        wiki = isinstance(detail["link_type"], dict)
        if detail["link_type"] != "Email":
            # In a table the `|` before a wikilink's label is escaped.
            target = detail["dest_url"].rstrip("\\")
            self.add_link("wiki" if wiki else "markdown", target, start, end, self.is_at_line_start())
        self.open_links += 1
        self.add("[[" if self.cursor.data.startswith(b"[[", start) else "", start, end)

    def add_names_in_text(self, value: str, start: int, end: int) -> None:
        """Adds a link for each file name in plain text, and for a name that opens a list item or a cell."""
        if ".md" in value or ".MD" in value:
            written = self.cursor.data[start:end].decode(errors="ignore")
            offset, line = self.cursor.offset(start), self.cursor.line(start)
            word = _LETTER.search(written)
            for match in islice(_NAME_IN_TEXT.finditer(written), _MOST_NAMES_IN_A_RUN):
                leads = (not word or word.start() >= match.start()) and self.is_at_line_start()
                kind: LinkKind = "markdown" if match["spaced"] else "bare"
                span = offset + match.start(), offset + match.end()
                self.links.append(Link(kind, match["spaced"] or match["bare"], line, *span, leads))
        if len(self.pieces) == self.line_start and self.kind in ("item", "row"):
            name = _LEADING_NAME.match(value)
            if name and self.cursor.data.startswith(written_name := name[0].encode(), start):
                self.add_link("bare", name[0], start, start + len(written_name), True)

    def read_html(self, value: str, start: int, end: int) -> str:
        """Collects the comments and links in a run of HTML, and returns it without the comments."""
        offset, line = self.cursor.offset(start), self.cursor.line(start)
        written = self.cursor.data[start:end].decode(errors="ignore")
        visible = _COMMENT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), written)
        for match, first in _matches_with_lines(_COMMENT, written, line):
            self.comments.append(Comment(match[1].strip(), first, first + match[0].count("\n")))
        for match, first in _matches_with_lines(_HREF, visible, line):
            span = offset + match.start(), offset + match.end()
            self.links.append(Link("markdown", match[1], first, *span, self.kind != "html" and self.is_at_line_start()))
        return _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), value)

    def finish_block(self) -> None:
        self.is_wrapped = False
        text = "".join(self.pieces).rstrip()
        if text or self.links:
            line = self.cursor.line(self.first)
            end_line = self.cursor.line(self.last - 1) if self.last > self.first else line
            block = Block(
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
            self.blocks.append(block)
        self.kind, self.pieces, self.links, self.cells = "paragraph", [], [], []
        self.checked, self.line_start = None, 0


class _Positions:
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


def _events(text: str) -> Iterator[tuple[Any, Any]]:
    """Returns the parser's events, each with its range in bytes."""
    text = _NO_BREAK_AFTER_MARKER.sub(r"\1  ", text) if "\xa0" in text else text
    return pyromark.events_with_range(text, options=_OPTIONS, merge_text=True)


def _name_and_value(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _matches_with_lines(pattern: re.Pattern[str], text: str, line: int) -> Iterator[tuple[re.Match[str], int]]:
    counted = 0
    for match in pattern.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        yield match, line
