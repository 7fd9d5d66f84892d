"""Cuts an index into runs of whole lines that can stand in a file of their own."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtend.edit.meaning import is_lead_in, positions
from memtend.notes.document import Document
from memtend.notes.source import Edit

_DEFINITION = re.compile(r"(?m)^ {0,3}(\[[^\]\n]+\]):[ \t]*\S.*")


class Section(NamedTuple):
    title: str
    first: int
    last: int


def last_line(index: Document) -> int:
    return index.text.removesuffix("\n").count("\n") + 1


def sections(index: Document) -> list[Section]:
    """At the outermost level of heading below the title. What stands above the first belongs to none."""
    headings = [block for block in index.blocks if block.kind == "heading" and not block.depth and not block.quoted]
    levels = [len(block.headings) for block in headings]
    if headings and headings[0] is index.blocks[0] and levels.count(0) == 1:
        headings, levels = headings[1:], levels[1:]
    outermost = min(levels, default=0)
    starts = [block for block, level in zip(headings, levels, strict=True) if level == outermost]
    ends = [*(block.line - 1 for block in starts[1:]), last_line(index)]
    return [Section(block.text, block.line, end) for block, end in zip(starts, ends, strict=False)]


def cuts(index: Document) -> list[int]:
    """The lines before which a cut parts no heading, lead-in or item from what is under it, and no code."""
    lines: list[int] = []
    for previous, block in zip(index.blocks, index.blocks[1:], strict=False):
        is_first_row = block.kind == "row" and (previous.kind != "row" or previous.end_line + 1 != block.line)
        is_outermost = block.depth == (block.kind == "item") and block.kind != "code" and not block.quoted
        if is_outermost and previous.kind != "heading" and not is_lead_in(previous):
            lines.append(block.line - 2 * (is_first_row and bool(block.columns)))
        if is_outermost and block.kind == "paragraph":  # Entries without bullets run together.
            lines += (link.line for link in block.links if link.leads and link.line > block.line)
    return sorted(set(lines))


def parts(index: Document, section: Section, fits: Callable[[Section], bool]) -> Iterator[Section]:
    """The section whole if it fits, or else in as few parts as do, cut at a heading where there is one."""
    inner = [line for line in cuts(index) if section.first < line <= section.last]
    headings = {block.line for block in index.blocks if block.kind == "heading"}
    rest = section
    while inner and not fits(rest):
        fitting = inner[: max(1, bisect_left(inner, True, key=lambda cut: not fits(rest._replace(last=cut - 1))))]
        cut = next((line for line in reversed(fitting) if line in headings), fitting[-1])
        yield rest._replace(last=cut - 1)
        rest, inner = rest._replace(first=cut), inner[inner.index(cut) + 1 :]
    yield rest


def alone(index: Document, section: Section) -> list[Edit]:
    """Edits that leave only the section, with copies of what it needs from the rest of the index."""
    start, end = index.source.span(section.first, section.last)
    needed = definitions(index, index.text[start:end])
    silencers = (comment for comment in index.body.comments if re.match(r"memtend:\s*ignore-file", comment.text))
    needed += "".join(f"\n<!-- {c.text} -->\n" for c in silencers if not section.first <= c.line <= section.last)
    gap = "\n" * (bool(needed) and not index.text.endswith("\n", 0, end))
    opening = f"---\nfresh_until: {index.expiry}\n---\n\n" if index.expiry else ""
    opening += _headings_above(index, section.first) + _table_head(index, section.first)
    return [Edit(0, start, opening), Edit(end, len(index.text), gap + needed)]


def definitions(index: Document, text: str) -> str:
    """The link definitions of the index that `text` uses and lacks."""
    if "]:" not in index.text:
        return ""
    folded = text.casefold()
    used = (found for found in _DEFINITION.finditer(index.text) if found[1].casefold() in folded)
    lines = "".join(f"{found[0]}\n" for found in used if found[0] not in text)
    return f"\n{lines}" if lines else ""


def _headings_above(index: Document, line: int) -> str:
    """With any label or lead-in. They say what the lines are about, to a reader and to the checks."""
    above = next((position.above for block, position in positions(index).items() if block.line >= line), ())
    return "".join(f"{index.text[slice(*index.source.span(block.line, block.end_line))]}\n" for block in above)


def _table_head(index: Document, line: int) -> str:
    rows = {block.line for block in index.blocks if block.kind == "row" and block.columns}
    if line not in rows:
        return ""
    while line - 1 in rows:
        line -= 1
    return index.source.lines(line - 2, line - 1)
