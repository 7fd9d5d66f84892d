"""Removes what needs no judgement: facts repeated word for word, empty topics, and index lines to nothing."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import groupby

from memtend.checks.hygiene import EMPTY_TOPIC, REPEATED_FACT
from memtend.checks.index_rot import DEAD_INDEX_LINK
from memtend.checks.rule import excerpt
from memtend.edit.fixes import Paths
from memtend.edit.fixes.steps import PlanInSteps, files_to_fix, files_to_skip, findings_for_fix, unlist
from memtend.edit.meaning import filled_lines, positions, without_lines
from memtend.edit.plan import Note, Plan, index_plan
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import all_entries
from memtend.index.regenerate import Past, Scope, regenerate
from memtend.notes.blocks import Block
from memtend.notes.document import Document, is_markdown
from memtend.stores.entries import Entry
from memtend.stores.links import target_path
from memtend.stores.store import Store
from memtend.text.markers import NUMBER, opening_of
from memtend.text.sentences import fact_key


def plan_clean(snapshot: Snapshot, today: date, paths: Paths = ()) -> Plan:
    """Remove what needs no judgement: empty topics, facts repeated word for word, and index lines to nothing."""
    focus = files_to_fix(snapshot, paths)
    indexes = {index.path for store in snapshot.require_stores() for index in store.indexes}
    findings = findings_for_fix(snapshot, today, focus | indexes)
    work, skipped = PlanInSteps(snapshot), files_to_skip(findings)
    chosen = [f for f in findings if f.rule in (REPEATED_FACT, EMPTY_TOPIC) and f.path in focus and not f.related]
    repeats = [finding for finding in chosen if finding.rule is REPEATED_FACT and finding.path not in skipped]
    for path, own in groupby(repeats, key=lambda finding: finding.path):
        _drop_repeats(work, work.document(path), {finding.line for finding in own})
    if empty := [finding.path for finding in chosen if finding.rule is EMPTY_TOPIC and finding.path not in skipped]:
        _drop_empty(work, empty, skipped)
    # Without "renamed", the line of a file that only moved would be dropped, and the file lost from the index.
    scope = Scope(kinds=frozenset({"dropped", "repeated", "renamed"}), covers=focus.__contains__)
    fixed = regenerate(work.snapshot, today, scope, Past(snapshot))
    steps = (step for step in index_plan(fixed).steps if step.path not in skipped)
    work.edit({path: data for path, data in fixed.files.items() if path not in skipped}, steps)
    work.left += (skipped[path] for path in sorted({*(f.path for f in chosen), *fixed.files} & skipped.keys()))
    dead = (finding for finding in fixed.left if finding.rule is DEAD_INDEX_LINK)
    work.left += (Note(f.path, 0, f"{f.message}, but the line says more or the file is only ignored") for f in dead)
    return work.plan()


def _drop_repeats(work: PlanInSteps, note: Document, lines: set[int]) -> None:
    repeats = dict(_repeats(note, lines))
    work.left += (Note(note.path, b.line, f"it repeats a fact, but {why}") for b, why in repeats.items() if why)
    spare = [block for block, why in repeats.items() if not why]
    steps = (Note(note.path, block.line, f"remove the repeat of “{excerpt(block.text, 60)}”") for block in spare)
    try:
        work.edit({note.path: without_lines(note, [(b.line, b.end_line) for b in spare])} if spare else {}, steps)
    except MemtendError:
        work.left += (Note(note.path, b.line, "it repeats a fact, but the lines around depend on it") for b in spare)


def _repeats(note: Document, lines: set[int]) -> Iterator[tuple[Block, str | None]]:
    """Yields each repeated fact on these lines, with any reason to keep it."""
    seen, placed = set(), positions(note)
    parents = {parent for position in placed.values() for parent in position.above}
    for block, position in placed.items():
        words = position.above, block.checked, block.quoted, fact_key(note.source.lines(block.line, block.end_line))
        if block.line in lines:
            if re.search(NUMBER, opening_of(note.source.lines(block.line))):
                yield block, "a numbered step may be meant twice"
            elif words not in seen:
                yield block, "its markup, comments or lead-in differ"
            elif block in parents:
                yield block, "the lines below depend on it"
            else:
                yield block, None
        seen.add(words)


def _drop_empty(work: PlanInSteps, paths: Sequence[str], skipped: Collection[str]) -> None:
    snapshot, gone = work.snapshot, []
    removable = (e for e in all_entries(snapshot.stores) if e.stands_alone and e.index.path not in skipped)
    needed = _linked_from(snapshot.stores, [entry for entry in removable if entry.path in paths])
    for path, topic in zip(paths, map(work.document, paths), strict=True):
        if path in needed:
            work.left.append(Note(path, 1, f"it is empty, but {needed[path]} refers to it"))
        elif topic.links or topic.secrets or _has_unseen_text(topic) or snapshot.tree.symlink(path):
            work.left.append(Note(path, 1, "it has no facts, but holds a link or a comment"))
        else:
            gone.append(path)
            said = excerpt(topic.outline.description)
            work.steps.append(Note(path, 1, "remove this empty topic" + (f" (described as “{said}”)" if said else "")))
    unlist(work, gone)
    work.edit(dict.fromkeys(gone))


def _has_unseen_text(topic: Document) -> bool:
    """Tells whether it has a comment or a link definition, which are in no block."""
    shown = filled_lines(topic)
    first = topic.source.line_at(topic.header.body_start)
    rest = enumerate(topic.text[topic.header.body_start :].split("\n"), first)
    return bool(topic.body.comments) or any(re.search(r"\w", text) for line, text in rest if line not in shown)


def _linked_from(stores: Sequence[Store], leaving: Sequence[Entry]) -> dict[str | None, str]:
    """Returns, for each file, a place that links to it and would stay."""
    going = {(entry.index.path, line) for entry in leaving for line in range(entry.line, entry.end_line + 1)}
    return {
        store.resolve(note, link): f"{note.path}:{link.line}"
        for store in stores
        for note in store.documents.values()
        for link in note.links
        if (note.path, link.line) not in going and (link.is_explicit or is_markdown(target_path(link)))
    }
