"""Chooses the text of a note that is read as present truth, with what stands above it."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from memtend.checks.context import NoteContext
from memtend.checks.dated_facts.headings import OPEN_ENDED, Above, above_of, is_log_heading, names
from memtend.checks.dated_facts.lexicon import WORDS
from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.document import Document

BLOCK_CHARACTERS, NOTE_CHARACTERS, NOTE_BLOCKS = 20_000, 250_000, 10_000
"""How much is read. A generated file must not stall a commit."""
_TRACKING_COLUMNS = WORDS["status-columns"] | WORDS["tally-columns"] | WORDS["estimate-columns"]
_EMPTY_CELLS = frozenset({"", "-", "—", "–", "none", "n/a", "never", "no"})


class Passage(NamedTuple):
    text: str
    line: int
    end_line: int
    block: Block | None = None
    """None for the description in the frontmatter."""
    above: Above = Above()
    is_entry: bool = False
    """It points to a topic, and opens with that topic's name."""

    def line_at(self, offset: int) -> int:
        return min(self.line + self.text.count("\n", 0, offset), self.end_line)

    @property
    def checked(self) -> bool | None:
        return self.block.checked if self.block else None

    @property
    def is_tracked(self) -> bool:
        """It is a row of a table that keeps track of work."""
        return bool(self.block and not _TRACKING_COLUMNS.isdisjoint(map(str.lower, self.block.columns[1:])))

    @property
    def has_telling_position(self) -> bool:
        """Where it stands can make it pinned, whatever its words."""
        return self.above.section in OPEN_ENDED or self.checked is False or self.is_tracked

    @property
    def until(self) -> date | None:
        """Its own `[until: …]`, or else that of the line which introduces it."""
        block = self.block
        return (block.until or block._replace(text=block.lead_in).until) if block else None

    @property
    def has_recheck(self) -> bool:
        """Whoever reads the table's recheck column will catch it."""
        cells = zip(self.block.columns, self.block.cells, strict=False) if self.block else ()
        return any(_is_expiry(column) and cell.lower() not in _EMPTY_CELLS for column, cell in cells)


def passages_of(note: Document, context: NoteContext) -> Iterator[Passage]:
    if description := note.header.get(*fields.DESCRIPTION):
        yield Passage(description.value[:BLOCK_CHARACTERS], description.line, description.line)
    is_index = context.role == "index"
    for block in filter(context.layout.is_fact, _within_limits(note.blocks)):
        if block.quoted or any(map(is_log_heading, block.headings)):
            continue
        is_entry = is_index and any(link.leads and link.target.endswith(".md") for link in block.links[:1])
        above = Above() if is_entry else above_of(block)
        if above.section != "examples":
            text = _without_provenance(block) if block.cells else block.text
            yield Passage(text[:BLOCK_CHARACTERS], block.line, block.end_line, block, above, is_entry)


def first_unread_line(note: Document) -> int | None:
    """Where the limits on what is read first leave something out."""
    read = _within_limits(note.blocks)
    cut = (block.line_at(BLOCK_CHARACTERS) for block in read if len(block.text) > BLOCK_CHARACTERS and block.is_prose)
    return next(cut, None) or next((block.line for block in note.blocks[len(read) :]), None)


def _within_limits(blocks: Sequence[Block]) -> Sequence[Block]:
    lengths = [min(len(block.text), BLOCK_CHARACTERS) for block in blocks[:NOTE_BLOCKS]]
    return blocks[: bisect(list(accumulate(lengths)), NOTE_CHARACTERS)]


def _without_provenance(row: Block) -> str:
    columns = [*row.columns, *[""] * len(row.cells)]
    return " | ".join(
        cell
        for column, cell in zip(columns, row.cells, strict=False)
        if not names(column, WORDS["provenance-columns"]) and not names(column, frozenset({"recheck"}))
    )


def _is_expiry(column: str) -> bool:
    return names(column.partition("[")[0], WORDS["expiry-columns"])
