"""Takes facts out of a note."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import takewhile

from memtend.care.edits.plan import Note, Plan, PlanInSteps
from memtend.care.fixes.clean import line_removals
from memtend.checks.rule import excerpt
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.recall.correct import index_lines
from memtend.recall.correct.places import Span, fact_with, place_named, quoted_lines, spans_in
from memtend.recall.facts import without_tails
from memtend.store.blocks import Block
from memtend.store.document import Document
from memtend.store.source import Edit, Source

_ENDS_A_SENTENCE = tuple(".!?。")
_MARKUP_ALONE = re.compile(r"(?:[\s>*+#-]|\d+[.)]|\[[ xX]\])*+")


def plan_remove(snapshot: Snapshot, today: date, name: str, picks: Sequence[str]) -> Plan:
    """Each pick is some words of a fact. Where they are whole sentences of a longer one, only those go."""
    place = place_named(snapshot, name)
    note, work = place.note, PlanInSteps(snapshot)
    chosen = [(fact_with(place, words), words) for words in picks or [""]]
    whole = {
        part for block, words in chosen if not _sentences(note, block, words) for part in _with_nested(note, block)
    }
    spans = sorted({span for block, words in chosen if block not in whole if (span := _sentences(note, block, words))})
    lines = [(block.line, block.end_line) for block in whole]
    steps = [Note(note.path, first, f"remove “{quoted_lines(note, first, last, 200)}”") for first, last in lines]
    steps += (Note(note.path, note.source.line_at(a), f"remove “{excerpt(note.text[a:b], 200)}”") for a, b in spans)
    edits = [*line_removals(note.source, [*lines, *_comments_above(note, whole)]), *cuts(note.source, spans)]
    work.edit({note.path: note.source.edited(edits)}, sorted(steps))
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


def _with_nested(note: Document, block: Block) -> list[Block]:
    below = note.blocks[note.blocks.index(block) + 1 :] if block.kind == "item" else ()
    return [block, *takewhile(lambda other: other.is_nested_in(block), below)]


def _comments_above(note: Document, blocks: set[Block]) -> Iterator[tuple[int, int]]:
    """Left behind, an ignore comment would silence the next fact."""
    above = {block.line - 1 for block in blocks if block.kind != "row"}
    for comment in suppressions(note):
        if comment.covers and comment.line in above and comment.covers[-1] > comment.line:
            yield comment.line, comment.line
