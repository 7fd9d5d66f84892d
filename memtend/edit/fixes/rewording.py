"""These fixes change the words of a note: `replace`, `remove` and `renames`."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import takewhile
from operator import eq
from shlex import quote
from typing import Annotated

from memtend.checks.code_drift import MISSING_PATH
from memtend.checks.code_drift.drifts import drifts
from memtend.checks.personal import without_details
from memtend.checks.rule import excerpt
from memtend.code.records import fact_at
from memtend.edit.facts import CELL_END, Provenance, in_place_of, with_checks, with_expiry, without_tails
from memtend.edit.fixes import Argument, Paths
from memtend.edit.meaning import Lines, is_lead_in, joined_spans, line_removals, positions, safely_edited, without_lines
from memtend.edit.plan import Note, Plan
from memtend.edit.screening import checked_line, escaped, fact_text
from memtend.edit.topics import Place, Span, exact_spans, fact_with, place_named, quoted_lines, select, spans_in
from memtend.edit.verify import add_evidence, carry_records
from memtend.errors import MemtendError
from memtend.gate.run import context_of
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit, Source
from memtend.text.markers import BULLET, NUMBER, without_opening

_WORDS_AROUND = 5
_PlaceName = Annotated[str, Argument("a path, a file stem or a name; or an index", "TOPIC[:LINE]")]
_CHECK = Argument("what bears it out, as in `write`", "TEST", flag="--check", label="a check", is_project_only=True)
_EVIDENCE = Argument("record that the whole new fact holds, and on what", "EVIDENCE", is_project_only=True)
_FACTS = Argument("of one fact each", "WORDS")
_ENDS_A_SENTENCE = tuple(".!?。")
_MARKUP_ALONE = re.compile(rf"(?:[\s>#]|{BULLET}|{NUMBER}|\[[ xX]\])*+")


def plan_replace(
    plan: Plan,
    topic: _PlaceName,
    old: Annotated[str, Argument("words of the note, however they are wrapped", "OLD")],
    new: Annotated[str, Argument("what they should say", "NEW", label="the new text")],
    *,
    whole: Annotated[bool, Argument("replace all of the fact that has those words")] = False,
    until: Annotated[date | None, Argument("the last day on which the fact can be trusted", "YYYY-MM-DD")] = None,
    checks: Annotated[Sequence[str], _CHECK] = (),
    evidence: Annotated[Sequence[str], _EVIDENCE] = (),
    source: Annotated[str, Argument("with --whole: a path, URL or command", "TEXT", label="the source")] = "",
) -> None:
    """Put new words in the place of old ones, and change nothing else.

    OLD must stand in one place only: give more words, or the line.
    """
    provenance = Provenance(plan.today, source, until, checks).checked()
    store, note, _ = place = place_named(plan.before, topic)
    if source and not whole:
        raise MemtendError("--source goes with --whole; without it, replace the old source's own words")
    plan.refusals += provenance.unproven(plan.before, store, note.path)
    if plan.refusals:
        return
    if whole:
        choices = [[in_place_of(note, fact_with(place, old), fact_text(new), store.layout, provenance)]]
    else:
        choices = _reworded(place, old, new)
    line, last = note.source.line_at(min(choices[0]).start), note.source.line_at(max(choices[0]).end - 1)
    plan.put({note.path: safely_edited(note, *choices)})
    if (until or checks) and not whole:
        after = plan.note(note.path)
        if not (block := after.block_at(line)) or not block.is_prose:
            raise MemtendError(f"{note.path}:{line}: only a fact takes --until or --check, and this is none")
        edits = [with_expiry(after, block, until)] if until else []
        plan.put({note.path: safely_edited(after, [*edits, *with_checks(after, block, provenance.checks)])})
    if not plan.files:
        return
    after = plan.note(note.path)
    end = last + after.text.count("\n") - note.text.count("\n")
    was, now = _words_of(note, line, last), _words_of(after, line, end) if end >= line else []
    plan.steps += (Note(note.path, line, text) for text in _was_and_now(was, now))
    plan.update_index(note.path)
    if evidence:
        add_evidence(plan, note.path, [n for n in range(line, end + 1) if fact_at(after, n)] or [line], evidence)
    elif plan.before.records.of_line(note.path, line):
        again = f"`memtend verify {quote(f'{note.path}:{line}')} --holds EVIDENCE`"
        plan.say(note.path, line, f"the new words are not verified, as the old ones were; record them with {again}")


def _words_of(note: Document, first: int, last: int) -> list[str]:
    """Returns the words of the fact on these lines or, in code and headings, of the lines alone."""
    block = note.block_at(first)
    first, last = (block.line, block.end_line) if block and block.is_prose else (first, last)
    return without_details(without_opening(note.text[slice(*note.source.span(first, last))])).split()


def _was_and_now(was: list[str], now: list[str]) -> Iterator[str]:
    """Quotes a fact before and after a change. Of a long one it quotes only the words around the change."""
    same_start = len([*takewhile(bool, map(eq, was, now))])
    same_end = len([*takewhile(bool, map(eq, was[same_start:][::-1], now[same_start:][::-1]))])
    start, end = (same - _WORDS_AROUND if same > 2 * _WORDS_AROUND else 0 for same in (same_start, same_end))
    for label, words in [("was", was), ("now", now)][: 2 if now else 1]:
        shown = ["…"] * bool(start) + words[start : len(words) - end] + ["…"] * bool(end)
        yield f"{label} “{excerpt(' '.join(shown), 400)}”"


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


def plan_remove(plan: Plan, topic: _PlaceName, facts: Annotated[Sequence[str], _FACTS] = ()) -> None:
    """Take facts out of a note, each with its code and the lines nested under it.

    Pick a fact by its line, or by some of its words. Words that are a whole sentence take out only that sentence.
    """
    store, note, _ = place = place_named(plan.before, topic)
    chosen = [(fact_with(place, words), words) for words in facts or [""]]
    lines = {_lines_of_fact(place, block, words) for block, words in chosen if not _sentences(note, block, words)}
    kept = [(block, words) for block, words in chosen if not any(a <= block.line <= b for a, b in lines)]
    spans = sorted({span for block, words in kept if (span := _sentences(note, block, words))})
    removed = [(first, quoted_lines(note, first, last, 200)) for first, last in lines]
    removed += ((note.source.line_at(start), excerpt(note.text[start:end], 200)) for start, end in spans)
    plan.steps += (Note(note.path, line, f"remove “{text}”") for line, text in sorted(removed))
    plan.put({note.path: without_lines(note, lines, _word_removals(note.source, spans))})
    plan.update_index(note.path)
    if store.roles[note.path] != "index" and not store.facts(plan.note(note.path)):
        plan.leave(note.path, 0, "it holds no fact now; `memtend fix clean --apply` removes it")


def _word_removals(source: Source, spans: Sequence[Span]) -> list[Edit]:
    """Returns edits that take out these words, and the space or the lines that they would leave over."""
    text, edits, lines = source.text, [], []
    for start, end in joined_spans(spans, text, " "):
        first, last = source.line_at(start), source.line_at(end - 1)
        before, after = text[source.span(first)[0] : start], text[end : source.span(last)[1]]
        if not after.strip() and not before.strip(" \t>#"):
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


def _lines_of_fact(place: Place, block: Block, words: str) -> Lines:
    """Returns the lines of a fact, with what is nested in it and any code that it introduces."""
    placed = positions(place.note)
    first, last = placed[block].lines
    if block.kind == "code":
        return _lines_of_command(place, block, words) or (first, last)
    below = (at.lines[1] for other, at in placed.items() if other.kind == "code" and at.above[-1:] == (block,))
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


def plan_renames(plan: Plan, paths: Paths = ()) -> None:
    """Write the new names of renamed files, functions and scripts into the notes that cite them.

    Nothing else of a note changes, and it does not count as reviewed. A verified fact keeps its record.
    A silenced citation stays as it is.
    """
    focus, findings, skipped = select(plan, paths, MISSING_PATH.check)
    reported = {(finding.path, finding.rule.id, finding.key): finding.lines for finding in findings}
    edits: dict[Document, list[Edit]] = {}
    for store, drift in drifts(plan.before.stores, context_of(plan.before, plan.today, focus)):
        note = store.documents[drift.note]
        if not (lines := reported.get((note.path, drift.rule, drift.cited))):
            continue
        if not (wanted := [edit for edit in drift.edits if note.source.line_at(edit.start) in lines]):
            if drift.rule.startswith("missing-"):
                why = "cannot be rewritten safely" if drift.now else "has no proven new name"
                plan.leave(note.path, lines[0], f"{excerpt(drift.cited)} {why}; correct it by hand")
        elif note.path in skipped:
            plan.left.append(skipped[note.path])
        else:
            edits.setdefault(note, []).extend(wanted)
            plan.say(note.path, lines[0], f"{excerpt(drift.cited, 160)} is now cited as {wanted[0].text}")
    for note, own in edits.items():
        kept: list[Edit] = []  # Where a word is cited as a name and as a script, the longer edit stays.
        for edit in sorted(own, key=lambda edit: (edit.start, -edit.end, edit.text)):
            kept += [edit] if not kept or edit.start >= kept[-1].end else []
        plan.put({note.path: note.source.edited(kept)})
    carry_records(plan)
    plan.steps, plan.left = sorted(plan.steps), sorted(set(plan.left))
