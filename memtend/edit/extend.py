"""The edits that add facts to a note: under its title, in one of its sections, or in the place of another."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from memtend.code.own_checks import checks_in
from memtend.edit.facts import Provenance, check_tails, row, tail
from memtend.edit.meaning import is_lead_in, positions
from memtend.errors import MemtendError
from memtend.notes.blocks import Block
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit
from memtend.stores.layouts import Layout
from memtend.stores.links import name_key
from memtend.text.words import words

_UNTIL = re.compile(r"(?i)[\[;] ?until: ?(\d{4}-\d\d-\d\d)")
_MARKER = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t\xa0]+(?:\[[ xX]\] )?)*")
CELL_END = re.compile(r"(?<!\\)\|")
_DATED_HEADING = re.compile(r"\d{4}-\d\d-\d\d")


class Section(NamedTuple):
    first: int
    last: int
    """Its last line with text on it, before any heading below it."""


def bullets(facts: Sequence[str], layout: Layout, provenance: Provenance, marker: str = "-") -> str:
    return "".join(f"{marker} {fact}{tail(layout, provenance)}\n" for fact in facts)


def at_end(note: Document, facts: Sequence[str], layout: Layout, provenance: Provenance) -> Edit:
    return _listed(note, note.source.last_filled_line(), facts, layout, provenance)


def under_title(note: Document, facts: Sequence[str], layout: Layout, provenance: Provenance) -> Edit:
    """Not in its last section, whose heading may say "Staging" or "No longer true"."""
    title = title_block(note)
    first = title.line if title else note.text.count("\n", 0, note.header.body_start)
    return _in(note, Section(first, note.source.last_filled_line()), facts, layout, provenance, as_rows=False)


def title_block(note: Document) -> Block | None:
    """The heading that opens a note, if it names the subject of the whole note and not that of one section."""
    if not note.title:
        return None
    first, *rest = note.blocks
    is_over_all = all(block.headings for block in rest) and not note.source.lines(first.line).startswith("##")
    return first if is_over_all or {*words(first.text)} & {*words(f"{note.stem} {note.outline.name}")} else None


def in_section(note: Document, title: str, facts: Sequence[str], layout: Layout, provenance: Provenance) -> Edit:
    """Under the heading with this title. With none, in the first table if facts are rows, or under a new heading."""
    headings = [block for block in note.blocks if block.kind == "heading"]
    sections = {
        heading: Section(heading.line, note.source.last_filled_line(following.line if following else None))
        for heading, following in zip(headings, [*headings[1:], None], strict=False)
    }
    # A dated section is a log, and so is all that is below it.
    lasting = [h for h in headings if not _DATED_HEADING.search(" ".join([*h.headings, h.text]))]
    chosen = [heading for heading in lasting if name_key(heading.text) == name_key(title)]
    if not chosen and layout.shape.columns:
        chosen = [heading for heading in lasting if _table(note, sections[heading])]
    if chosen:
        return _in(note, sections[chosen[0]], facts, layout, provenance, as_rows=bool(layout.shape.columns))
    if columns := layout.shape.columns:
        rows = [f"| {' | '.join(columns)} |", f"|{' --- |' * len(columns)}"]
        body = "".join(f"{line}\n" for line in (*rows, *(row(fact, columns, layout, provenance) for fact in facts)))
    else:
        body = bullets(facts, layout, provenance)
    log = next((heading for heading in headings if heading not in lasting), None)
    return _after(note, note.source.last_filled_line(log.line if log else None), f"\n## {title}\n\n{body}")


def _in(
    note: Document, section: Section, facts: Sequence[str], layout: Layout, provenance: Provenance, *, as_rows: bool
) -> Edit:
    if as_rows and (table := _table(note, section)):
        columns = [cell.strip(" *") for cell in CELL_END.split(note.source.lines(table.first).strip().strip("|"))]
        return _after(note, table.last, "".join(f"{row(fact, columns, layout, provenance)}\n" for fact in facts))
    # New facts follow the last one that stands under no further heading, label or lead-in.
    placed, last = positions(note), section.first
    parents = {parent for position in placed.values() for parent in position.above}
    inside = [block for block in note.blocks if section.first < block.line <= section.last]
    for block in inside:
        opens = block.kind == "heading" or is_lead_in(block) or (block.kind == "paragraph" and block in parents)
        if not opens and all(parent.line <= section.first for parent in placed[block].above):
            last = max(last, placed[block].lines[1])
    last = last if inside and inside[-1].line > last else section.last
    return _listed(note, last, facts, layout, provenance)


def _listed(note: Document, line: int, facts: Sequence[str], layout: Layout, provenance: Provenance) -> Edit:
    """After this line, and as part of any list that ends there."""
    elements = read_elements(note.text, note.header.body_start)
    opening = next((note.source.lines(e.first)[:2] for e in elements if e.kind == "List" and e.last == line), "")
    is_bullet = opening in ("- ", "* ", "+ ")
    below = note.text[note.source.span(line)[1] if line else 0 :]
    text = bullets(facts, layout, provenance, opening[0] if is_bullet else "-") + "\n" * bool(below[:1].strip())
    return _after(note, line, text if is_bullet or not line else f"\n{text}")


def _table(note: Document, section: Section) -> Section | None:
    tables = (e for e in read_elements(note.text, note.header.body_start) if e.kind == "Table")
    return next((Section(e.first, e.last) for e in tables if section.first < e.first <= section.last), None)


def _after(note: Document, line: int, text: str) -> Edit:
    offset = note.source.span(line)[1] if line else 0
    return Edit(offset, offset, text if note.text[offset - 1 : offset] in ("", "\n") else f"\n{text}")


def with_expiry(note: Document, block: Block, until: date) -> Edit:
    """Move a fact's `[until: …]` date, or give it one."""
    start, end = note.source.span(block.line, block.end_line)
    if found := _UNTIL.search(without_checks(note.text[start:end], keep_keys=True)):
        return Edit(start + found.start(1), start + found.end(1), str(until))
    return appended(note, block, f" [until: {until}]")


def with_checks(note: Document, block: Block, checks: Sequence[str]) -> list[Edit]:
    """Give a fact those of the checks that it lacks."""
    attached = {check.written.replace("\\|", "|") for check in checks_in(note, block)}
    tails = check_tails([check for check in checks if check.replace("\\|", "|") not in attached])
    return [appended(note, block, tails)] if tails else []


def in_place_of(note: Document, block: Block, fact: str, layout: Layout, provenance: Provenance) -> Edit:
    """The old fact's tails go with it. Its bullet and the lines nested under it stay."""
    start, end = note.source.span(block.line, block.end_line)
    end = start + len(note.text[start:end].rstrip())
    if block.kind == "row" and layout.shape.columns:
        return Edit(start, end, row(fact, block.columns, layout, provenance))
    if block.kind not in ("item", "paragraph") or not (marker := _MARKER.match(note.text, start)):
        raise MemtendError(
            f"{note.path}:{block.line}: that is a table row or code, so it is not replaced whole; "
            "give `memtend fix replace` the very words to change, without --whole"
        )
    return Edit(marker.end(), end, fact + tail(layout, provenance))


def appended(note: Document, block: Block, text: str) -> Edit:
    start, end = note.source.span(block.line, block.end_line)
    if block.kind == "row" and (cell_end := CELL_END.search(note.text, start + 1, end)):
        end = cell_end.start()
    offset = start + len(note.text[start:end].rstrip().removesuffix(":"))  # A lead-in still ends with its colon.
    return Edit(offset, offset, CELL_END.sub(r"\\|", text) if block.kind == "row" else text)
