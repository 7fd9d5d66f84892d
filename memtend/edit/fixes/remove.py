"""Takes facts out of a note."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date

from memtend.checks.rule import excerpt
from memtend.edit.facts import without_tails
from memtend.edit.fixes.places import Place, Span, fact_with, place_named, quoted_lines, spans_in
from memtend.edit.meaning import Lines, Position, is_lead_in, line_removals, positions, without_lines
from memtend.edit.plan import Note, Plan, PlanInSteps
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index import index_lines
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.source import Edit, Source

_ENDS_A_SENTENCE = tuple(".!?。")
_MARKUP_ALONE = re.compile(r"(?:[\s>*+#-]|\d+[.)]|\[[ xX]\])*+")


def plan_remove(snapshot: Snapshot, today: date, name: str, picks: Sequence[str]) -> Plan:
    """Each pick is some words of a fact. Where they are whole sentences of a longer one, only those go."""
    place = place_named(snapshot, name)
    note, work = place.note, PlanInSteps(snapshot)
    chosen = [(fact_with(place, words), words) for words in picks or [""]]
    placed = positions(note)
    lines = {_lines(place, placed, block, words) for block, words in chosen if not _sentences(note, block, words)}
    kept = [(block, words) for block, words in chosen if not any(a <= block.line <= b for a, b in lines)]
    spans = sorted({span for block, words in kept if (span := _sentences(note, block, words))})
    steps = [Note(note.path, first, f"remove “{quoted_lines(note, first, last, 200)}”") for first, last in lines]
    steps += (Note(note.path, note.source.line_at(a), f"remove “{excerpt(note.text[a:b], 200)}”") for a, b in spans)
    work.edit({note.path: without_lines(note, lines, cuts(note.source, spans))}, sorted(steps))
    if place.store.roles[note.path] != "index":
        index_lines.follow(work, snapshot, note.path, today)
        if (after := work.snapshot.document(note.path)) and not place.store.facts(after):
            work.left.append(Note(note.path, 0, "it holds no fact now; `memtend fix clean --apply` removes it"))
    return work.plan()


def cuts(source: Source, spans: Sequence[Span]) -> list[Edit]:
    """Edits that take out these words, and the space or the lines that they would leave over."""
    text, joined = source.text, list[Span]()
    for start, end in spans:
        if joined and not text[joined[-1][1] : start].strip(" "):
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    edits, lines = [], []
    for start, end in joined:
        first, last = source.line_at(start), source.line_at(end - 1)
        before, after = text[source.span(first)[0] : start], text[end : source.span(last)[1]]
        if not after.strip() and _MARKUP_ALONE.fullmatch(before) and not before.strip(" \t>#"):
            lines.append((first, last))
        elif _MARKUP_ALONE.fullmatch(before):
            edits.append(Edit(start, end + len(after) - len(after.lstrip(" ")), ""))
        else:
            edits.append(Edit(start - len(before) + len(before.rstrip(" ")), end, ""))
    return [*edits, *line_removals(source, lines)]


def _sentences(note: Document, block: Block, words: str) -> Span | None:
    start, end = note.source.span(block.line, block.end_line)
    text = note.text[start:end]
    if block.kind not in ("paragraph", "item") or not words.strip().endswith(_ENDS_A_SENTENCE):
        return None
    for first, last in spans_in(text, words)[:1]:
        is_first = _MARKUP_ALONE.fullmatch(text, 0, first)
        rest = without_tails(re.sub(r"(?s)<!--.*?-->", "", text[:first] + text[last:]))
        if (is_first or text[:first].rstrip().endswith(_ENDS_A_SENTENCE)) and not _MARKUP_ALONE.fullmatch(rest):
            return start + first, start + last
    return None


def _lines(place: Place, placed: Mapping[Block, Position], block: Block, words: str) -> Lines:
    """A fact with what is nested in it, and with the code that it introduces."""
    first, last = placed[block].lines
    if block.kind == "code":
        return _command(place, block, words) or (first, last)
    below = (
        position.lines[1]
        for other, position in placed.items()
        if other.kind == "code" and position.above[-1:] == (block,)
    )
    return first, max(below, default=last) if is_lead_in(block) else last


def _command(place: Place, code: Block, words: str) -> Lines | None:
    """The line of code that was picked, with those that continue it. None if the block holds nothing else."""
    note, (start, end) = place.note, place.note.source.span(code.line, code.end_line)
    spans = spans_in(note.text[start:end], words.strip("… ")) if words and not place.line else []
    picked = [note.source.line_at(start + at) for a, b in spans for at in (a, b - 1)] or [place.line or 0]
    first, last = min(picked), max(picked)
    if len(spans) > 1:
        raise MemtendError(f"{note.path}: those words stand in several lines of code; name one as {note.path}:LINE")
    if not code.line <= first <= code.end_line:
        return None
    text = dict(enumerate(note.text[start:end].split("\n"), code.line))
    indent = {number: len(line) - len(line.lstrip(" \t>")) for number, line in text.items()}
    while text.get(first - 1, "").endswith("\\"):
        first -= 1
    while last < code.end_line and (text[last].endswith("\\") or indent[last + 1] > indent[first]):
        last += 1
    return (first, last) if any(text[n].strip(" \t>") for n in text if not first <= n <= last) else None
