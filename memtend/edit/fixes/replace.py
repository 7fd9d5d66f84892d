"""Puts new words in the place of old ones: some words anywhere in a note, or a whole fact."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memtend.edit import extend
from memtend.edit.facts import Provenance, escaped, fact_text, one_line
from memtend.edit.fixes.places import Place, block_at, exact_spans, fact_with, place_named, quoted_lines
from memtend.edit.fixes.remove import cuts
from memtend.edit.meaning import safely_edited
from memtend.edit.plan import Note, Plan, PlanInSteps
from memtend.edit.refusals import Refusal, unproven
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index import index_lines
from memtend.notes.document import Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit

_QUOTED = 400


def plan_replace(
    snapshot: Snapshot, name: str, old: str, new: str, provenance: Provenance, *, whole: bool
) -> Plan | Sequence[Refusal]:
    place = place_named(snapshot, name)
    store, note, _ = place
    if failing := list(unproven(snapshot, store, note.path, provenance.checks)):
        return failing
    work = PlanInSteps(snapshot)
    if whole:
        choices = [[extend.in_place_of(note, fact_with(place, old), fact_text(new), store.layout, provenance)]]
    else:
        choices = _reworded(place, old, new)
    edits = choices[0]
    line = note.source.line_at(min(edits).start)
    work.edit({note.path: safely_edited(note, *choices)})
    if not whole:
        _attach(work, note.path, line, provenance)
    after = work.document(note.path)
    if after.source.text == note.source.text:
        return Plan()
    last = note.source.line_at(max(edits).end - 1)
    work.steps.append(Note(note.path, line, f"was “{_around(note, line, last)}”"))
    if (last := last + after.text.count("\n") - note.text.count("\n")) >= line and new.strip():
        work.steps.append(Note(note.path, line, f"now “{_around(after, line, last)}”"))
    if store.roles[note.path] != "index":
        index_lines.follow(work, snapshot, note.path, provenance.today)
    return work.plan()


def _reworded(place: Place, old: str, given: str) -> list[list[Edit]]:
    """Ways to write the new words, the plainest first."""
    note, spans, new = place.note, exact_spans(place, old), one_line(given, "the new text")
    first, last = (block_at(note, note.source.line_at(at)) for at in (spans[0][0], spans[-1][1] - 1))
    if first != last:
        raise MemtendError(f"{note.path}: those words span several facts; replace one at a time")
    line = note.source.line_at(spans[0][0])
    if any(e.kind == "Table" and e.first <= line <= e.last for e in read_elements(note.text, note.header.body_start)):
        new = new if extend.CELL_END.search(old) else extend.CELL_END.sub(r"\\|", new)
        if len(extend.CELL_END.findall(new)) != len(extend.CELL_END.findall(old)):
            raise MemtendError(f"{note.path}:{line}: the row would gain or lose a cell; replace the words of one cell")
    if new and first and first.kind == "code":  # Two commands on one line would be one command.
        margin = re.split(r"[^ \t>]", note.source.lines(line), maxsplit=1)[0]
        return [[Edit(start, end, f"\n{margin}".join(given.strip().splitlines())) for start, end in spans]]
    if new:
        return [[Edit(start, end, text) for start, end in spans] for text in (new, escaped(new))]
    rest = note.text[note.source.span(first.line)[0] : spans[0][0]] if first else ""
    if (
        first
        and first.is_prose
        and not re.search(r"\w", rest + note.text[spans[0][1] : note.source.span(first.end_line)[1]])
    ):
        raise MemtendError(f"{note.path}:{first.line}: that is all of the fact; `memtend fix remove` takes it out")
    return [cuts(note.source, spans)]


def _attach(work: PlanInSteps, path: str, line: int, provenance: Provenance) -> None:
    if provenance.source:
        raise MemtendError("--source goes with --whole; without it, replace the old source's own words")
    if provenance.until or provenance.checks:
        note = work.document(path)
        if not (block := block_at(note, line)) or not block.is_prose:
            raise MemtendError(f"{path}:{line}: only a fact takes --until or --check, and this is none")
        edits = [extend.with_expiry(note, block, provenance.until)] if provenance.until else []
        work.edit({path: safely_edited(note, [*edits, *extend.with_checks(note, block, provenance.checks)])})


def _around(note: Document, first: int, last: int) -> str:
    block = block_at(note, first)
    first, last = (block.line, block.end_line) if block and block.is_prose else (first, last)
    return quoted_lines(note, first, last, _QUOTED)
