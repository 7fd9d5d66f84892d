"""Chooses the text of a note that is read as present truth, and tells what the headings above it say of it."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from memtend.checks.context import NoteContext
from memtend.checks.dated_facts.grammar import has_any, plain_words, sentences
from memtend.checks.dated_facts.phrases import WORDS, phrases_in, signals
from memtend.checks.dated_facts.plans import dates_in
from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document

BLOCK_CHARACTERS, NOTE_CHARACTERS, NOTE_BLOCKS = 20_000, 250_000, 10_000
"""No more than this is read, since a generated file must not stall a commit."""
OPEN_ENDED = frozenset({"open work", "gaps", "backlog", "open points", "status", "findings"})
_FAULTS = frozenset({"gaps", "open points"})
_LONGEST_HEADING = 200
_PLACEHOLDER = r"(?:[\w ]{1,30}: )?(?:\[[^\[\]:]+\]|<[^<>]+>|\{\{?[^{}]+\}\}?)\.?"
_HEADS_SPECIMENS = r"(?i)\W*(?:example|sample|template)s?\b|.*\b(?:examples|template)\W*$"
_EDGE_OF_A_SPECIMEN = r"(?m)^[ \t]*(?:```|</?(?:example|template|sample)>)|</(?:example|template|sample)>$"
"""A fence that is escaped, or a tag, encloses a specimen that Markdown reads as prose."""


class Section(NamedTuple):
    """Says what a heading, or the line that introduces a list, makes of the blocks below it."""

    kind: str = ""
    """This is the name of its entry in `data/headings.toml`, if it has one."""
    heading: str = ""


class Passage(NamedTuple):
    """Holds a block, or else the description in the frontmatter."""

    text: str
    line: int
    end_line: int
    block: Block | None = None
    section: Section = Section()
    is_entry: bool = False
    """It points to a topic, and opens with that topic's name."""

    @property
    def is_pinned_by_place(self) -> bool:
        """Tells whether its heading, its empty checkbox or its table's columns can pin it, whatever its words."""
        block = self.block
        if block and block.cells and has_any([*map(str.lower, block.columns[1:])], "tracking-columns"):
            return True
        return self.section.kind in OPEN_ENDED or (block is not None and block.checked is False)

    @property
    def until(self) -> date | None:
        """Returns its own `[until: …]`, or else that of the line which introduces it."""
        block = self.block
        return (block.until or block._replace(text=block.lead_in).until) if block else None

    def expires(self, context: NoteContext) -> bool:
        """Tells whether its own expiry, or whoever reads its table's recheck column, will catch it."""
        cells = zip(self.block.columns, self.block.cells, strict=False) if self.block else ()
        filled = [column.partition("[")[0] for column, cell in cells if cell.lower() not in WORDS["empty-cells"]]
        return is_within_a_year(self.until, context) or _mentions(" ".join(filled), "expiry-columns")


def is_within_a_year(expiry: date | None, context: NoteContext) -> bool:
    return expiry is not None and (expiry - context.today).days <= 366


def passages_of(note: Document, context: NoteContext) -> Iterator[Passage]:
    if description := note.header.get(*fields.DESCRIPTION):
        yield Passage(_as_read(description.value), description.line, description.line)
    is_index = context.role == "index"
    for block in filter(context.layout.is_fact, _outside_specimens(note, _within_limits(note))):
        is_placeholder = block.text.endswith(("]", ">", "}", "].")) and re.fullmatch(_PLACEHOLDER, block.text)
        if block.quoted or is_placeholder or not (section := _section_under(block.headings)):
            continue
        is_entry = is_index and any(link.leads and link.target.endswith(".md") for link in block.links[:1])
        if is_entry:
            section = Section()
        elif block.lead_in.endswith(":") and (introduced := section_of(block.lead_in[-_LONGEST_HEADING:])).kind:
            section = introduced
        if section.kind != "examples":
            text = _without_provenance(block) if block.cells else block.text
            yield Passage(_as_read(text), block.line, block.end_line, block, section, is_entry)


def first_unread_line(note: Document) -> int | None:
    """Returns the line at which the limits on what is read first leave something out."""
    read = _within_limits(note)
    cut = (block.line_at(BLOCK_CHARACTERS) for block in read if len(block.text) > BLOCK_CHARACTERS and block.is_prose)
    return next(cut, None) or next((block.line for block in note.blocks[len(read) :]), None)


def _within_limits(note: Document) -> Sequence[Block]:
    if len(note.text) <= BLOCK_CHARACTERS:
        return note.blocks
    lengths = [min(len(block.text), BLOCK_CHARACTERS) for block in note.blocks[:NOTE_BLOCKS]]
    return note.blocks[: bisect(list(accumulate(lengths)), NOTE_CHARACTERS)]


def _outside_specimens(note: Document, blocks: Sequence[Block]) -> Sequence[Block]:
    if "\\`" not in note.text and "</" not in note.text:
        return blocks
    edges = [block for block in blocks if block.kind != "code" for _ in re.finditer(_EDGE_OF_A_SPECIMEN, block.text)]
    pairs = zip(edges[::2], edges[1::2], strict=False)
    inside = {line for first, last in pairs for line in range(first.line, last.end_line + 1)}
    return [block for block in blocks if block.line not in inside]


def _as_read(text: str) -> str:
    return without_checks(text[:BLOCK_CHARACTERS], keep_keys=True) if "[" in text else text[:BLOCK_CHARACTERS]


def _without_provenance(row: Block) -> str:
    cells = zip_longest(row.columns[: len(row.cells)], row.cells, fillvalue="")
    return " | ".join(cell for column, cell in cells if not _mentions(column, "provenance-columns"))


@lru_cache(maxsize=256)
def section_of(heading: str) -> Section:
    if not heading:
        return Section()
    *_, sentence = sentences(heading)
    words = [word for word in sentence.words if word not in ("✅", "❌")]
    found = {phrase.signal.name for phrase, _, _ in phrases_in("headings.toml").find(words)}
    is_resolved = has_any(words, "resolved") and {"not", "be"}.isdisjoint(words)
    if {"if", "when", "whenever"}.intersection(words):  # It heads a procedure.
        found &= {"lasting"}
    elif is_resolved or "lasting" in found:  # It lists faults that are over, or kinds of fault to look out for.
        found -= _FAULTS
    return Section(next((entry.name for entry in signals("headings.toml") if entry.name in found), ""), sentence.text)


@lru_cache(maxsize=256)
def _section_under(headings: tuple[str, ...]) -> Section | None:
    """Returns None within a log or a part of examples. Otherwise the nearest heading speaks for the block.

    One further out only says that the block is part of a survey, in which a heading that names a lack is a gap.
    """
    titles = [heading[:_LONGEST_HEADING] for heading in headings or ("",)]
    # The first heading may be the note's subject, as in "Email template".
    if any(map(_heads_a_log, titles)) or any(re.match(_HEADS_SPECIMENS, title) for title in titles[1:-1]):
        return None
    *outer, nearest = map(section_of, titles)
    survey = next((section for section in reversed(outer) if section.kind in OPEN_ENDED), None)
    if nearest.kind in _FAULTS and any(section.kind == "lasting" for section in outer):
        return Section("lasting", nearest.heading)
    if not nearest.kind and _mentions(" ".join(titles), "checklists"):
        return Section("lasting")
    if not survey or nearest.kind not in ("", "findings"):
        return nearest
    if _mentions(titles[-1], "lack-headings"):
        return Section("gaps", titles[-1])
    if survey.kind == "gaps" and not _mentions(titles[-1], "resolved"):
        return Section("open points", survey.heading)
    return nearest if nearest.kind else Section("findings", survey.heading)


def _heads_a_log(heading: str) -> bool:
    """Tells whether it opens with a day ("2026-03-01: uploads"), or gives one to a checkpoint or session."""
    dates = dates_in(heading)
    return bool(dates) and (not plain_words(heading[: dates[0][0]]) or _mentions(heading, "log-headings"))


def _mentions(title: str, name: str) -> bool:
    return has_any(plain_words(title), name)
