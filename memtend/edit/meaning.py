"""Keeps an edit from changing what other facts mean, which depends on the headings and items above them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from memtend.errors import MemtendError
from memtend.gate.suppression import suppressions
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit, Source

Lines = tuple[int, int]
_LABEL = re.compile(r"(\*\*|__)(?:(?!\1).)*[^.!?。]\1:?")
_ENDS_WITH_A_COLON = re.compile(r"[:：](?:\s*\[[^\[\]]*\])*\Z")
_INTRODUCED = ("List", "Table", "CodeBlock", "BlockQuote", "Paragraph")
_INLINE = ("Code", "InlineHtml", "Link", "Image", "Emphasis", "Strong", "Strikethrough")


class Position(NamedTuple):
    above: tuple[Block, ...]
    """The block stands under these headings, bold labels, lead-ins and list items, outermost first."""
    lines: Lines
    """These include its fences and all that is nested in it."""
    number: int
    """A step is shown with this number. Other blocks have 0."""


@lru_cache(maxsize=4)
def positions(note: Document) -> dict[Block, Position]:
    """Tells for each block what it stands under, which lines it spans, and any number that it has."""
    elements = read_elements(note.text, note.header.body_start)
    items, fences = ([e for e in elements if e.kind == kind] for kind in ("Item", "CodeBlock"))
    parts = [e for e in elements if e.kind in (*_INTRODUCED, "Item", "Heading")]
    found: dict[Block, Position] = {}
    headings: list[Block] = []
    parents: list[tuple[Block, int]] = []  # Each with the last line that is under it.
    for block in note.blocks:
        lines, number = (block.line, block.end_line), 0
        if block.kind in ("item", "code") and (around := items if block.kind == "item" else fences):
            element = around[bisect_right(around, block.line, key=lambda e: e.first) - 1]
            lines, number = (element.first, max(element.last, block.end_line)), element.number
        is_outermost = block.kind == "paragraph" and not block.depth and not block.quoted
        is_label = is_outermost and bool(_LABEL.fullmatch(note.text[slice(*note.source.span(*lines))].strip()))
        if block.kind == "heading" or is_label:
            del headings[len(block.headings) :]
        parents = [(parent, last) for parent, last in parents if last >= block.line and not is_label]
        if is_lead_in(block) and parents and parents[-1][0].kind == "paragraph" and parents[-1][0].depth == block.depth:
            parents.pop()  # Of two lead-ins in a row, the first introduces nothing.
        found[block] = Position((*headings, *(parent for parent, _ in parents)), lines, number)
        if block.kind == "heading" or is_label:
            headings.append(block)
        elif block.kind == "item":
            parents.append((block, lines[1]))
        elif is_lead_in(block):
            at = bisect_right(parts, block.end_line, key=lambda e: e.first)
            parents += ((block, e.last) for e in parts[at : at + 1] if e.kind in _INTRODUCED)
    return found


def is_lead_in(block: Block) -> bool:
    return block.kind == "paragraph" and bool(_ENDS_WITH_A_COLON.search(block.text))


def require_no_conflict(note: Document) -> Document:
    if note.is_in_conflict:
        raise MemtendError(f"{note.path}: it is in the middle of a conflict; resolve that first")
    return note


def insert_after(note: Document, line: int, text: str) -> Edit:
    offset = note.source.span(line)[1] if line else 0
    return Edit(offset, offset, text if note.text[offset - 1 : offset] in ("", "\n") else f"\n{text}")


def at_the_end(note: Document, lines: str) -> Edit:
    return insert_after(note, note.source.line_at(len(note.text)), lines)


def after_edits(note: Document, edits: Iterable[Edit]) -> Document:
    """Returns the note as it would read. New text in it is not masked, so none of it may be shown."""
    data = Source(note.text).edited(edits)
    return Document(EditedTree(DiskTree(Path(), {}), {note.path: data}), note.path, lambda _: ())


def safely_edited(note: Document, *choices: Sequence[Edit], adds_facts: bool = False) -> bytes:
    """Returns the file after the first choice of edits that leaves all other text reading as it did, or raises."""
    for edits in choices:
        if not (fault := _first_changed_meaning(note, sorted(edits), adds_facts)):
            return note.source.edited(edits)
        line, what = fault
    raise MemtendError(f"{note.path}:{line}: {what}, so nothing was written; change that too, or edit the file by hand")


def without_lines(note: Document, ranges: Iterable[Lines], others: Sequence[Edit] = ()) -> bytes:
    """Returns the file without these lines and their ignore comments. A blank line keeps the rest apart."""
    ranges = list(ranges)
    gone = {line for first, last in ranges for line in range(first, last + 1)}
    loose = {c.line: c.end_line for c in note.body.comments if not note.block_at(c.line)}
    covered = {s.line: [*filter(note.block_at, s.covers)] or s.covers for s in suppressions(note) if s.covers}
    ranges += ((line, loose[line]) for line, lines in covered.items() if line in loose and gone.issuperset(lines))
    removals = line_removals(note.source, ranges)
    return safely_edited(note, [*removals, *others], [*(edit._replace(text="\n") for edit in removals), *others])


def line_removals(source: Source, ranges: Iterable[Lines]) -> list[Edit]:
    """Returns edits that take out whole lines. Where a blank line stands on both sides, the first goes too."""
    edits = []
    for start, end in joined_spans((source.span(*lines) for lines in ranges), source.text, None):
        doubles_a_gap = source.text.endswith("\n\n", 0, start) and source.text[end : end + 1] in ("\n", "")
        edits.append(Edit(start - doubles_a_gap, end, ""))
    return edits


def joined_spans(spans: Iterable[tuple[int, int]], text: str, blanks: str | None) -> list[tuple[int, int]]:
    """Joins spans that overlap, or have only these characters between them. None stands for any white space."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip(blanks):
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _first_changed_meaning(note: Document, edits: Sequence[Edit], adds_facts: bool) -> tuple[int, str] | None:
    """Returns the first line that would read otherwise than the edits intend, and says how."""
    after, source = after_edits(note, edits), note.source
    ends = [edit.end for edit in edits]
    growth = list(accumulate((len(text) - end + start for start, end, text in edits), initial=0))

    def edit_in(start: int, end: int) -> Edit | None:
        at = bisect_right(ends, start)
        return edits[at] if at < len(edits) and edits[at].start < end else None

    def moved(offset: int) -> int:
        edit = edit_in(offset, offset + 1)
        return (edit.start if edit else offset) + growth[bisect_right(ends, offset)]

    old, new = positions(note), positions(after)
    twins: dict[Block, Block] = {}
    reworded: set[Block] = set()  # Its author may turn a sentence into a lead-in, or the other way.
    for block, position in old.items():
        start, end = source.span(block.line, block.end_line)
        edit = edit_in(start, end)
        if edit and edit.start <= start and edit.end >= end and not edit.text.strip():
            continue
        at = bisect_left(after.blocks, after.source.line_at(moved(start)), key=lambda other: other.end_line)
        twin = after.blocks[at] if at < len(after.blocks) else None
        if not twin or shape_of(twin) != shape_of(block) or (not edit and twin.text != block.text):
            return block.line, "this would be read as something else"
        if block.until and not twin.until and f"until: {block.until}" in twin.text:
            return block.line, "this would lose its expiry"
        twins[block] = twin
        reworded.update([twin] if edit and block.kind == "paragraph" else ())
        if lost := next((parent for parent in position.above if parent not in twins), None):
            return block.line, f"this would lose line {lost.line}, which says what it is about"
        if twin not in reworded and ({twins[parent] for parent in position.above} ^ {*new[twin].above}) - reworded:
            return block.line, "this would come under another heading, lead-in or item"
        if not edit and new[twin].number > position.number:
            return block.line, "this step would join another list and get another number"
    line = source.line_at(edits[0].start) if edits else 1
    if len({*twins.values()}) < len(twins) or (len(new) > len(twins) and not adds_facts):
        return line, "the edit would split this text or join it to the next"
    written = [(e.start + grown, e.start + grown + len(e.text)) for e, grown in zip(edits, growth, strict=False)]
    if [*map(moved, _markup_offsets(note, [edit[:2] for edit in edits]))] != _markup_offsets(after, written):
        return line, "the edit would open or close a code span, fence, link, comment or emphasis around other words"
    return None


def shape_of(block: Block) -> tuple[object, ...]:
    return block.kind, block.depth, block.quoted, len(block.columns)


def _markup_offsets(note: Document, skipped: Sequence[tuple[int, int]]) -> list[int]:
    """Returns the offsets, outside the skipped spans, at which a fence opens or inline markup opens or closes."""
    elements = read_elements(note.text, note.header.body_start)
    marks = [offset for e in elements if e.kind in _INLINE for offset in (e.start, e.end - 1)]
    marks += (e.start for e in elements if e.kind == "CodeBlock" and note.text.startswith(("```", "~~~"), e.start))
    bounds = [offset for span in skipped for offset in span]
    return sorted(offset for offset in marks if bisect_right(bounds, offset) % 2 == 0)
