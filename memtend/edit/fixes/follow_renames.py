"""Writes the new names of renamed paths, names and scripts into the notes that cite them."""

from __future__ import annotations

from datetime import date

from memtend.checks.code_drift import MISSING_PATH
from memtend.checks.code_drift.finder import drifts
from memtend.checks.rule import excerpt
from memtend.edit.fixes.selection import faults, hands_off
from memtend.edit.plan import Note, Plan
from memtend.gate.run import context_of
from memtend.gate.snapshot import Snapshot
from memtend.notes.document import Document
from memtend.notes.source import Edit


def plan_renames(snapshot: Snapshot, today: date, focus: frozenset[str]) -> Plan:
    """Only what the gate reports, so that a silenced citation stays as it is."""
    findings = faults(snapshot, today, focus, MISSING_PATH.check)
    untouchable = hands_off(findings)
    reported = {(finding.path, finding.rule.id, finding.key): finding.lines for finding in findings}
    edits: dict[Document, set[Edit]] = {}
    steps: list[Note] = []
    left: list[Note] = []
    for drift in (drift for store in snapshot.stores for drift in drifts(store, context_of(snapshot, today, focus))):
        note = drift.note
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
    files = {note.path: note.source.edited(_apart(changes)) for note, changes in edits.items()}
    return Plan(files, sorted(steps), sorted(set(left)))


def _apart(edits: set[Edit]) -> list[Edit]:
    """One word may be cited as a name and as a script. Of two edits to it, the longer is made."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end, edit.text)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept
