"""Finds the one place in a note that some words pick out.

Words are looked for in masked text and never quoted back, since they may be a credential that is to go.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from memtend.checks.rule import excerpt
from memtend.edit.fixes.selection import topic_named
from memtend.edit.meaning import positions
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.notes.blocks import Block
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document
from memtend.stores.store import Store

Span = tuple[int, int]
_PLACES_SHOWN = 5
_LONGEST_WORDS = 10_000
# Other scripts are written without spaces, so there a word may end anywhere.
_LETTER = r"[0-9A-Za-z_\u00c0-\u052f]"


class Place(NamedTuple):
    store: Store
    note: Document
    line: int | None


def place_named(snapshot: Snapshot, name: str) -> Place:
    """A topic or an index, with `:LINE` after it as findings have."""
    match = re.fullmatch(r"(.+):(\d{1,9}):?", name)
    store, note = topic_named(snapshot, match[1] if match else name, text_only=True)
    require_no_conflict(note)
    return Place(store, note, int(match[2]) if match else None)


def require_no_conflict(note: Document) -> None:
    if note.is_in_conflict:
        raise MemtendError(f"{note.path}: it is in the middle of a conflict; resolve that first")


def block_at(note: Document, line: int) -> Block | None:
    return next((block for block in note.blocks if block.line <= line <= block.end_line), None)


def spans_in(text: str, words: str, flags: int = 0) -> list[Span]:
    """However they are wrapped. `500` is not in `5000`."""
    if len(words) > _LONGEST_WORDS:
        raise MemtendError(f"give at most {_LONGEST_WORDS:,} characters to pick out a fact")
    if not (words := words.strip()):
        raise MemtendError("give some words of the fact, to pick it out")
    start = f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    end = f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else ""
    pattern = start + r"(?:\s*\n[ \t>]*|\s+)".join(map(re.escape, words.split())) + end
    return [match.span() for match in re.finditer(pattern, text, flags)]


def exact_spans(place: Place, words: str) -> list[Span]:
    """The one place that has the words as they are written, and any `[check: …]` of that fact that has them too."""
    note, spans = place.note, spans_in(place.note.text, words)
    if place.line:
        first, last = (b.line, b.end_line) if (b := block_at(note, place.line)) else (place.line, place.line)
        spans = [span for span in spans if first <= note.source.line_at(span[0]) <= last]
    lines = [note.source.line_at(start) for start, _ in spans]
    if len(spans) > 1 and (block := block_at(note, lines[0])) and lines[-1] <= block.end_line:
        written = note.text[slice(*note.source.span(block.line, block.end_line))]
        if len(spans_in(without_checks(written), words)) == 1:
            return spans
    _require_one(place, lines, "as they are written, markup and all")
    return spans


def fact_with(place: Place, words: str) -> Block:
    """By its words as written or as findings quote them, or by its line alone."""
    note, line = place.note, place.line
    blocks = [b for b in note.blocks if b.kind != "heading" and (not line or b.line <= line <= b.end_line)]
    if line and not blocks:  # A fence names its code.
        blocks = [b for b, at in positions(note).items() if b.kind == "code" and line in at.lines]
    if line and not blocks:
        raise MemtendError(f"{note.path}:{line}: there is no fact on that line")
    if words or not line:
        words = words.strip("… ")
        texts = {b: (b.text, note.text[slice(*note.source.span(b.line, b.end_line))]) for b in blocks}
        exact = [block for block in blocks if any(spans_in(text, words) for text in texts[block])]
        blocks = exact or [block for block in blocks if any(spans_in(text, words, re.I) for text in texts[block])]
        blocks = [block for block in blocks if block.text.split() == words.split()] or blocks
    _require_one(place, [block.line for block in blocks], "in a fact")
    return blocks[0]


def _require_one(place: Place, lines: Sequence[int], how: str) -> None:
    note = place.note
    if not lines:
        where = f"{note.path}:{place.line}" if place.line else note.path
        show = f"`memtend topics show {shlex.quote(note.path)}`"
        raise MemtendError(f"{where}: it does not have those words {how}; {show} prints it")
    if len(lines) > 1:
        shown = (f"line {line} “{quoted_lines(note, line, line)}”" for line in [*dict.fromkeys(lines)][:_PLACES_SHOWN])
        advice = "give more words" + f", or name the topic as {note.path}:LINE" * (len(set(lines)) > 1)
        raise MemtendError(f"{note.path}: those words stand in {len(lines):,} places ({', '.join(shown)}); {advice}")


def quoted_lines(note: Document, first: int, last: int, limit: int = 80) -> str:
    return excerpt(re.sub(r"^\s*[-*+]\s", "", note.text[slice(*note.source.span(first, last))]), limit)
