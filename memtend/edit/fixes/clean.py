"""Removes what needs no judgement: facts repeated word for word, empty topics, and index lines to nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from memtend.checks.hygiene import EMPTY_TOPIC, REPEATED_FACT
from memtend.checks.index_rot import DEAD_INDEX_LINK
from memtend.checks.rule import Finding, excerpt
from memtend.edit.fixes import Paths
from memtend.edit.fixes.steps import PlanInSteps, files_to_fix, files_to_skip, findings_for_fix
from memtend.edit.meaning import positions, without_lines
from memtend.edit.plan import Note, Plan
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.regenerate import Past, Scope, regenerate
from memtend.notes.blocks import Block
from memtend.notes.document import Document, is_markdown
from memtend.stores.entries import Entry, entries
from memtend.stores.links import target_path
from memtend.stores.store import Store

_PHRASES = {
    "dropped": "remove the line for {}, which is gone",
    "repeated": "remove a repeated line for {}",
    "renamed": "follow the rename {}",
}


@dataclass(kw_only=True)
class _Sweep(PlanInSteps):
    skipped: dict[str, Note]


def plan_clean(snapshot: Snapshot, today: date, paths: Paths = ()) -> Plan:
    """Remove what needs no judgement: empty topics, facts repeated word for word, and index lines to nothing."""
    focus = files_to_fix(snapshot, paths)
    indexes = {index.path for store in snapshot.require_stores() for index in store.indexes}
    findings = findings_for_fix(snapshot, today, focus | indexes)
    sweep = _Sweep(snapshot, skipped=files_to_skip(findings))
    chosen = [f for f in findings if f.rule in (REPEATED_FACT, EMPTY_TOPIC) and f.path in focus and not f.related]
    sweep.left += {sweep.skipped[f.path]: None for f in chosen if f.path in sweep.skipped}
    chosen = [finding for finding in chosen if finding.path not in sweep.skipped]
    _drop_repeats(sweep, [finding for finding in chosen if finding.rule is REPEATED_FACT])
    _drop_empty(sweep, [finding.path for finding in chosen if finding.rule is EMPTY_TOPIC])
    # Without "renamed", the line of a file that only moved would be dropped, and the file lost from the index.
    scope = Scope(kinds=frozenset({"dropped", "repeated", "renamed"}), covers=focus.__contains__)
    fixed = regenerate(sweep.snapshot, today, scope, Past(snapshot))
    sweep.edit({path: data for path, data in fixed.files.items() if path not in sweep.skipped})
    for fix in fixed.fixes:
        if fix.index not in sweep.skipped:
            sweep.steps.append(Note(fix.index, 0, _PHRASES[fix.kind].format(fix.subject)))
        elif sweep.skipped[fix.index] not in sweep.left:
            sweep.left.append(sweep.skipped[fix.index])
    dead = (finding for finding in fixed.left if finding.rule is DEAD_INDEX_LINK)
    sweep.left += (Note(f.path, 0, f"{f.message}, but the line says more or the file is only ignored") for f in dead)
    return sweep.plan()


def _drop_repeats(sweep: _Sweep, findings: Sequence[Finding]) -> None:
    lines: dict[str, set[int]] = {}
    for finding in findings:
        lines.setdefault(finding.path, set()).add(finding.line)
    files: dict[str, bytes | None] = {}
    for path, repeats in lines.items():
        note = sweep.snapshot.document(path)
        assert note
        spare = []
        for block, why in _repeats(note, repeats):
            if why:
                sweep.left.append(Note(path, block.line, f"it repeats a fact, but {why}"))
            else:
                spare.append(block)
        try:
            files |= {path: without_lines(note, [(b.line, b.end_line) for b in spare])} if spare else {}
        except MemtendError:
            sweep.left += (Note(path, b.line, "it repeats a fact, but the lines around depend on it") for b in spare)
        else:
            sweep.steps += (Note(path, b.line, f"remove the repeat of “{excerpt(b.text, 60)}”") for b in spare)
    sweep.edit(files)


def _repeats(note: Document, lines: set[int]) -> Iterator[tuple[Block, str | None]]:
    """Each repeat, with any reason to keep it."""
    seen, placed = set(), positions(note)
    parents = {parent for position in placed.values() for parent in position.above}
    for block, position in placed.items():
        written = note.source.lines(block.line, block.end_line)
        words = (position.above, *re.sub(r"^\s*[-*+]\s", "", written).split())
        if block.line in lines:
            if re.match(r"[\s>]*\d+[.)]\s", written):
                yield block, "a numbered step may be meant twice"
            elif words not in seen:
                yield block, "its markup, comments or lead-in differ"
            elif block in parents:
                yield block, "the lines below depend on it"
            else:
                yield block, None
        seen.add(words)


def _drop_empty(sweep: _Sweep, paths: Sequence[str]) -> None:
    snapshot = sweep.snapshot
    if not paths:
        return
    listed: dict[str | None, list[Entry]] = {}
    for store in snapshot.stores:
        for index in store.indexes:
            for entry in entries(store, index) if index.path not in sweep.skipped else ():
                listed.setdefault(entry.path if entry.stands_alone else None, []).append(entry)
    needed = _linked_from(snapshot.stores, [entry for path in paths for entry in listed.get(path, ())])
    gone: dict[str, bytes | None] = {}
    ranges: dict[Document, list[tuple[int, int]]] = {}
    for path in paths:
        topic = snapshot.document(path)
        assert topic
        if path in needed:
            sweep.left.append(Note(path, 1, f"it is empty, but {needed[path]} refers to it"))
        elif topic.links or topic.secrets or _has_unseen_text(topic) or snapshot.tree.symlink(path):
            sweep.left.append(Note(path, 1, "it has no facts, but holds a link or a comment"))
        else:
            gone[path] = None
            said = excerpt(topic.outline.description)
            text = "remove this empty topic" + " and its index line" * (path in listed)
            sweep.steps.append(Note(path, 1, text + (f" (described as “{said}”)" if said else "")))
            for entry in listed.get(path, ()):
                ranges.setdefault(entry.index, []).append((entry.line, entry.end_line))
    sweep.edit({index.path: without_lines(index, r) for index, r in ranges.items()} | gone)


def _has_unseen_text(topic: Document) -> bool:
    """Comments and link definitions are in no block."""
    shown = {line for block in topic.blocks for line in range(block.line, block.end_line + 1)}
    first = topic.source.line_at(topic.header.body_start)
    rest = enumerate(topic.text[topic.header.body_start :].split("\n"), first)
    return bool(topic.body.comments) or any(re.search(r"\w", text) for line, text in rest if line not in shown)


def _linked_from(stores: Sequence[Store], leaving: Sequence[Entry]) -> dict[str | None, str]:
    """For each file, a place that links to it and would stay."""
    going = {(entry.index.path, line) for entry in leaving for line in range(entry.line, entry.end_line + 1)}
    return {
        store.resolve(note, link): f"{note.path}:{link.line}"
        for store in stores
        for note in store.documents.values()
        for link in note.links
        if (note.path, link.line) not in going and (link.is_explicit or is_markdown(target_path(link)))
    }
