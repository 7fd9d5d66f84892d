"""These fixes change the words of a note: `replace`, `remove` and `renames`."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated

from memtend.checks.code_drift import MISSING_PATH
from memtend.checks.code_drift.drifts import drifts
from memtend.checks.rule import excerpt
from memtend.edit.facts import (
    CELL_END,
    Provenance,
    checked_line,
    checked_provenance,
    escaped,
    fact_text,
    in_place_of,
    unproven,
    with_checks,
    with_expiry,
    without_tails,
)
from memtend.edit.fixes import Argument, Paths
from memtend.edit.fixes.steps import PlanInSteps, files_to_fix, files_to_skip, findings_for_fix, update_index
from memtend.edit.meaning import Lines, Position, is_lead_in, line_removals, positions, safely_edited, without_lines
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import Place, Span, exact_spans, fact_with, place_named, quoted_lines, spans_in
from memtend.errors import MemtendError
from memtend.gate.run import context_of
from memtend.gate.snapshot import Snapshot
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit, Source
from memtend.text.markers import BULLET, NUMBER

_QUOTED = 400
_PlaceName = Annotated[str, Argument("a path, a file stem or a name; or an index", "TOPIC[:LINE]")]
_CHECK = Argument("what bears it out, as in `write`", "TEST", flag="--check", label="a check", is_project_only=True)
_EVIDENCE = Argument("record that the whole new fact holds, and on what", "EVIDENCE", is_project_only=True)
_ENDS_A_SENTENCE = tuple(".!?。")
_MARKUP_ALONE = re.compile(rf"(?:[\s>#]|{BULLET}|{NUMBER}|\[[ xX]\])*+")


def plan_replace(
    snapshot: Snapshot,
    today: date,
    topic: _PlaceName,
    old: Annotated[str, Argument("words of the note, however they are wrapped", "OLD")],
    new: Annotated[str, Argument("what they should say", "NEW", label="the new text")],
    *,
    whole: Annotated[bool, Argument("replace all of the fact that has those words")] = False,
    until: Annotated[date | None, Argument("the last day on which the fact can be trusted", "YYYY-MM-DD")] = None,
    checks: Annotated[Sequence[str], _CHECK] = (),
    evidence: Annotated[Sequence[str], _EVIDENCE] = (),
    source: Annotated[str, Argument("with --whole: a path, URL or command", "TEXT", label="the source")] = "",
) -> Plan:
    """Put new words in the place of old ones, and change nothing else.

    OLD must stand in one place only: give more words, or the line.
    """
    provenance = checked_provenance(Provenance(today, source, until, checks))
    place = place_named(snapshot, topic)
    store, note, _ = place
    if failing := list(unproven(snapshot, store, note.path, provenance.checks)):
        return Plan(refusals=failing)
    work = PlanInSteps(snapshot)
    if whole:
        choices = [[in_place_of(note, fact_with(place, old), fact_text(new), store.layout, provenance)]]
    else:
        choices = _reworded(place, old, new)
    edits = choices[0]
    line = note.source.line_at(min(edits).start)
    work.edit({note.path: safely_edited(note, *choices)})
    if not whole:
        _add_expiry_and_checks(work, note.path, line, provenance)
    after = work.document(note.path)
    if after.source.text == note.source.text:
        return Plan()
    last = note.source.line_at(max(edits).end - 1)
    work.steps.append(Note(note.path, line, f"was “{_quoted_fact(note, line, last)}”"))
    if (last := last + after.text.count("\n") - note.text.count("\n")) >= line and after.source.lines(line).strip():
        work.steps.append(Note(note.path, line, f"now “{_quoted_fact(after, line, last)}”"))
    if store.roles[note.path] != "index":
        update_index(work, snapshot, note.path, today)
    if not evidence:
        return work.plan()
    from memtend.code.records import fact_at
    from memtend.edit.verify import with_records

    lines = [number for number in range(line, max(line, last) + 1) if fact_at(after, number)]
    return with_records(snapshot, work.plan(), note.path, lines or [line], evidence, today)


def _reworded(place: Place, old: str, given: str) -> list[list[Edit]]:
    """Returns the ways to write the new words, the plainest first."""
    note, spans, new = place.note, exact_spans(place, old), checked_line(given, "the new text")
    first, last = (note.block_at(note.source.line_at(at)) for at in (spans[0][0], spans[-1][1] - 1))
    if first != last:
        raise MemtendError(f"{note.path}: those words span several facts; replace one at a time")
    line = note.source.line_at(spans[0][0])
    if any(e.kind == "Table" and e.first <= line <= e.last for e in read_elements(note.text, note.header.body_start)):
        new = new if CELL_END.search(old) else CELL_END.sub(r"\\|", new)
        if len(CELL_END.findall(new)) != len(CELL_END.findall(old)):
            raise MemtendError(f"{note.path}:{line}: the row would gain or lose a cell; replace the words of one cell")
    if new and first and first.kind == "code":  # Two commands on one line would be one command.
        margin = re.split(r"[^ \t>]", note.source.lines(line), maxsplit=1)[0]
        return [[Edit(start, end, f"\n{margin}".join(given.strip().splitlines())) for start, end in spans]]
    if new:
        return [[Edit(start, end, text) for start, end in spans] for text in (new, escaped(new))]
    rest = note.text[note.source.span(first.line)[0] : spans[0][0]] if first else ""
    rest += note.text[spans[0][1] : note.source.span(first.end_line)[1]] if first else ""
    if first and first.is_prose and not re.search(r"\w", rest):
        raise MemtendError(f"{note.path}:{first.line}: that is all of the fact; `memtend fix remove` takes it out")
    return [_word_removals(note.source, spans)]


def _add_expiry_and_checks(work: PlanInSteps, path: str, line: int, provenance: Provenance) -> None:
    if provenance.source:
        raise MemtendError("--source goes with --whole; without it, replace the old source's own words")
    if provenance.until or provenance.checks:
        note = work.document(path)
        if not (block := note.block_at(line)) or not block.is_prose:
            raise MemtendError(f"{path}:{line}: only a fact takes --until or --check, and this is none")
        edits = [with_expiry(note, block, provenance.until)] if provenance.until else []
        work.edit({path: safely_edited(note, [*edits, *with_checks(note, block, provenance.checks)])})


def _quoted_fact(note: Document, first: int, last: int) -> str:
    block = note.block_at(first)
    first, last = (block.line, block.end_line) if block and block.is_prose else (first, last)
    return quoted_lines(note, first, last, _QUOTED)


def plan_remove(
    snapshot: Snapshot,
    today: date,
    topic: _PlaceName,
    facts: Annotated[Sequence[str], Argument("of one fact each", "WORDS")] = (),
) -> Plan:
    """Take facts out of a note, each with its code and the lines nested under it.

    Pick a fact by its line, or by some of its words. Words that are a whole sentence take out only that sentence.
    """
    place = place_named(snapshot, topic)
    note, work = place.note, PlanInSteps(snapshot)
    chosen = [(fact_with(place, words), words) for words in facts or [""]]
    placed = positions(note)
    lines = {
        _lines_of_fact(place, placed, block, words) for block, words in chosen if not _sentences(note, block, words)
    }
    kept = [(block, words) for block, words in chosen if not any(a <= block.line <= b for a, b in lines)]
    spans = sorted({span for block, words in kept if (span := _sentences(note, block, words))})
    steps = [Note(note.path, first, f"remove “{quoted_lines(note, first, last, 200)}”") for first, last in lines]
    steps += (Note(note.path, note.source.line_at(a), f"remove “{excerpt(note.text[a:b], 200)}”") for a, b in spans)
    work.edit({note.path: without_lines(note, lines, _word_removals(note.source, spans))}, sorted(steps))
    if place.store.roles[note.path] != "index":
        update_index(work, snapshot, note.path, today)
        if (after := work.snapshot.document(note.path)) and not place.store.facts(after):
            work.left.append(Note(note.path, 0, "it holds no fact now; `memtend fix clean --apply` removes it"))
    return work.plan()


def _word_removals(source: Source, spans: Sequence[Span]) -> list[Edit]:
    """Returns edits that take out these words, and the space or the lines that they would leave over."""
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
    """Returns the span of the words if they are whole sentences of a longer fact."""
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


def _lines_of_fact(place: Place, placed: Mapping[Block, Position], block: Block, words: str) -> Lines:
    """Returns the lines of a fact, with what is nested in it and any code that it introduces."""
    first, last = placed[block].lines
    if block.kind == "code":
        return _lines_of_command(place, block, words) or (first, last)
    below = (
        position.lines[1]
        for other, position in placed.items()
        if other.kind == "code" and position.above[-1:] == (block,)
    )
    return first, max(below, default=last) if is_lead_in(block) else last


def _lines_of_command(place: Place, code: Block, words: str) -> Lines | None:
    """Returns the picked line of code with those that continue it, or None if the block holds nothing else."""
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


def plan_renames(snapshot: Snapshot, today: date, paths: Paths = ()) -> Plan:
    """Write the new names of renamed files, functions and scripts into the notes that cite them.

    Nothing else of a note changes, and it does not count as reviewed. A silenced citation stays as it is.
    """
    focus = files_to_fix(snapshot, paths)
    findings = findings_for_fix(snapshot, today, focus, MISSING_PATH.check)
    untouchable = files_to_skip(findings)
    reported = {(finding.path, finding.rule.id, finding.key): finding.lines for finding in findings}
    edits: dict[Document, set[Edit]] = {}
    steps: list[Note] = []
    left: list[Note] = []
    for store, drift in drifts(snapshot.stores, context_of(snapshot, today, focus)):
        note = store.documents[drift.note]
        if not (lines := reported.get((note.path, drift.rule, drift.cited))):
            continue
        wanted = [edit for edit in drift.edits if note.source.line_at(edit.start) in lines]
        if not wanted:
            left.append(Note(note.path, lines[0], f"{excerpt(drift.cited)} was not simply renamed; correct it by hand"))
        elif note.path in untouchable:
            left.append(untouchable[note.path])
        else:
            edits.setdefault(note, set()).update(wanted)
            steps.append(Note(note.path, lines[0], f"{excerpt(drift.cited, 160)} is now cited as {drift.now}"))
    files = {note.path: note.source.edited(_without_overlaps(changes)) for note, changes in edits.items()}
    return Plan(files, sorted(steps), sorted(set(left)))


def _without_overlaps(edits: set[Edit]) -> list[Edit]:
    """Keeps the longer of two edits that overlap, as when one word is cited as a name and as a script."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end, edit.text)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept
