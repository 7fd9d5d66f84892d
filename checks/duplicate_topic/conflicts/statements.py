"""What the lines of a note state, and where each statement holds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memtend.checks.duplicate_topic.conflicts.sentences import sentences
from memtend.checks.duplicate_topic.conflicts.statement_forms import Kind, Said, may_state, said_in, state_of
from memtend.checks.duplicate_topic.conflicts.words import listed, words_of
from memtend.checks.duplicate_topic.rules import CONFLICTING_FACTS
from memtend.checks.rule import excerpt
from memtend.notes.blocks import Block, Comment
from memtend.notes.document import Document, per_note

_VALUE_COLUMNS = ("value", "version", "status", "state")
_ABOUT_TESTS = frozenset({"test", "tests", "testing"})
_OWN_NUMBER = r"\bv?\d[\d.-]*\b(?<!^\d)(?<!^\d\d)"
"""In a heading it names a version, a phase or a day. At the start it only counts the sections."""


class Statement(NamedTuple):
    kind: Kind
    name: str
    value: str
    is_generic: bool
    is_explained: bool
    """These five are as in `Said`."""
    variant: str
    """The words around it that limit where it holds, such as "staging"."""
    section: str
    line: int
    end_line: int
    quote: str


@per_note
def statements_of(note: Document) -> list[Statement]:
    return list(_read(note))


def is_silenced(note: Document, first: int, last: int) -> bool:
    """An ignore comment on either line silences a conflict. It must not move the finding to the other."""
    for_the_file, by_last_line = _ignore_comments(note)
    near = (by_last_line[line] for line in range(first - 2, last + 1) if line in by_last_line)
    return for_the_file or any(comment.line >= first or _stands_alone(note, comment.line) for comment in near)


@lru_cache(1)
def _ignore_comments(note: Document) -> tuple[bool, dict[int, Comment]]:
    comments = note.body.comments if "memtend:" in note.text else ()
    ours = [each for each in comments if each.text.startswith("memtend:") and CONFLICTING_FACTS.id in each.text]
    return any("ignore-file" in each.text for each in ours), {each.end_line: each for each in ours}


def _stands_alone(note: Document, line: int) -> bool:
    return note.source.lines(line, line).lstrip().startswith("<!--")


def _read(note: Document) -> Iterator[Statement]:
    for block in note.blocks:
        if block.quoted or not (block.is_prose or block.kind == "heading"):
            continue
        found = list(_said_in_block(block))
        if not found or is_silenced(note, block.line, block.end_line):
            continue
        above = (*block.headings, block.lead_in)
        around = listed("variants").intersection(words_of(" ".join(text for _, text in sentences(block.text))))
        for offset, sentence, said in found:
            if (variants := _variants_under(above, said.kind)) is None:
                continue
            variants = (variants | around) - {*words_of(said.name), *(() if said.kind == "setting" else _ABOUT_TESTS)}
            variant, section = " ".join(sorted(variants)), excerpt(" / ".join(above[::-1]), 200)
            yield Statement(*said, variant, section, block.line_at(offset), block.end_line, excerpt(sentence, 120))


def _said_in_block(block: Block) -> Iterator[tuple[int, str, Said]]:
    state = _state_by_place(block)
    for offset, sentence in sentences(_text(block)) if state or may_state(block.text) else ():
        found = list(said_in(sentence))
        if not found and not offset and state:
            found = [said for said in said_in(f"{sentence}: {state}") if said.kind == "state"]
        for said in found:
            if block.kind != "heading" or said.kind == "state":
                yield offset, sentence, said._replace(is_generic=said.is_generic or block.depth > 1)


def _text(block: Block) -> str:
    """A table row is read as `name: value`, and an index entry without its title."""
    if block.kind == "row":
        cells = dict(zip(map(str.lower, block.columns[1:]), block.cells[1:], strict=False))
        values = [cells[column] for column in _VALUE_COLUMNS if column in cells]
        return f"{block.cells[0]}: {values[0]}" if len(values) == 1 else ""
    link = block.links[0] if block.links else None
    if link and link.leads and link.is_explicit and (title := re.match(r".{1,200}? [—–-] ", block.text)):
        return " " * title.end() + block.text[title.end() :]
    return block.text


def _state_by_place(block: Block) -> str:
    """A ticked item is done, and one listed under "Not started" is not. An empty box may be a checklist's."""
    if block.checked:
        return "done"
    if block.kind != "item" or block.depth > 1:
        return ""
    return _as_a_state((block.lead_in or "".join(block.headings[-1:]))[:40])


@lru_cache(256)
def _as_a_state(label: str) -> str:
    return label if state_of(label := " ".join(words_of(label))) else ""


@lru_cache(256)
def _variants_under(above: tuple[str, ...], kind: Kind) -> frozenset[str] | None:
    """None where these headings and this lead-in make a value a supposed or a past one."""
    words = words_of(" ".join(above))
    if not listed("unreal").isdisjoint(words) and (kind != "state" or {"example", "examples"} & {*words}):
        return None
    numbers = [] if kind == "state" else [number for text in above for number in re.findall(_OWN_NUMBER, text)]
    return listed("variants").intersection(words).union(numbers)
