"""Removes what needs no judgement: facts repeated word for word, empty topics, and index lines to nothing."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby

from memtend.checks.hygiene import EMPTY_TOPIC, REPEATED_FACT
from memtend.checks.index_rot import DEAD_INDEX_LINK
from memtend.checks.rule import excerpt
from memtend.edit.fixes import Paths
from memtend.edit.meaning import positions, without_lines
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import select
from memtend.errors import MemtendError
from memtend.index.entry_edits import all_entries
from memtend.index.regenerate import Past, Scope, regenerate
from memtend.notes.document import Document, is_markdown
from memtend.stores.links import target_path
from memtend.text.markers import NUMBER, opening_of
from memtend.text.sentences import fact_key


def plan_clean(plan: Plan, paths: Paths = ()) -> None:
    """Remove what needs no judgement: empty topics, facts repeated word for word, and index lines to nothing."""
    focus, findings, skipped = select(plan, paths, "hygiene")
    chosen = [f for f in findings if f.rule in (REPEATED_FACT, EMPTY_TOPIC) and f.path in focus and not f.related]
    repeats = [finding for finding in chosen if finding.rule is REPEATED_FACT and finding.path not in skipped]
    for path, own in groupby(repeats, key=lambda finding: finding.path):
        _drop_repeats(plan, plan.before.loader.document(plan.before.tree, path), {finding.line for finding in own})
    if empty := [finding.path for finding in chosen if finding.rule is EMPTY_TOPIC and finding.path not in skipped]:
        _drop_empty(plan, empty, skipped)
    # Without "renamed", the line of a file that only moved would be dropped, and the file lost from the index.
    scope = Scope(kinds=("dropped", "repeated", "renamed"), covers=focus.__contains__)
    plan.with_index(fixed := regenerate(plan.after, plan.today, scope, Past(plan.before)), skipped)
    plan.left += (skipped[path] for path in sorted({*(f.path for f in chosen), *fixed.files} & skipped.keys()))
    for dead in (finding for finding in fixed.left if finding.rule is DEAD_INDEX_LINK):
        plan.leave(dead.path, 0, f"{dead.message}, but the line says more or the file is only ignored")


def _drop_repeats(plan: Plan, note: Document, lines: set[int]) -> None:
    seen, spare, placed = set(), [], positions(note)
    parents = {parent for position in placed.values() for parent in position.above}
    for block, position in placed.items():
        written = note.source.lines(block.line, block.end_line)
        words = position.above, block.checked, block.quoted, fact_key(written)
        reasons = {
            "a numbered step may be meant twice": re.search(NUMBER, opening_of(written)),
            "its markup, comments or lead-in differ": words not in seen,
            "the lines below depend on it": block in parents,
        }
        seen.add(words)
        if block.line in lines and (why := next(filter(reasons.get, reasons), None)):
            plan.leave(note.path, block.line, f"it repeats a fact, but {why}")
        elif block.line in lines:
            spare.append(block)
    try:
        plan.put({note.path: without_lines(note, [(block.line, block.end_line) for block in spare])})
        plan.steps += (Note(note.path, b.line, f"remove the repeat of “{excerpt(b.text, 60)}”") for b in spare)
    except MemtendError:
        plan.left += (Note(note.path, b.line, "it repeats a fact, but the lines around depend on it") for b in spare)


def _drop_empty(plan: Plan, paths: Sequence[str], skipped: Collection[str]) -> None:
    """Removes the topics to which nothing links but their own entries."""
    stores, gone = plan.after.stores, []
    own = (e for e in all_entries(stores) if e.stands_alone and e.index.path not in skipped and e.path in paths)
    going = {(entry.index.path, line) for entry in own for line in range(entry.line, entry.end_line + 1)}
    linked_from = {
        store.resolve(note, link): f"{note.path}:{link.line}"
        for store in stores
        for note in store.documents.values()
        for link in note.links
        if (note.path, link.line) not in going and (link.is_explicit or is_markdown(target_path(link)))
    }
    for topic in map(plan.note, paths):
        start = topic.header.body_start
        lines = (topic.source.line_at(word.start()) for word in re.compile(r"\w+").finditer(topic.text, start))
        has_unseen_text = topic.body.comments or not all(map(topic.block_at, lines))  # A link definition is no block.
        if topic.path in linked_from:
            plan.leave(topic.path, 1, f"it is empty, but {linked_from[topic.path]} refers to it")
        elif topic.links or topic.secrets or has_unseen_text or plan.after.tree.symlink(topic.path):
            plan.leave(topic.path, 1, "it has no facts, but holds a link or a comment")
        else:
            gone.append(topic.path)
            said = excerpt(topic.outline.description)
            plan.say(topic.path, 1, "remove this empty topic" + (f" (described as “{said}”)" if said else ""))
    plan.unlist(gone)
    plan.put(dict.fromkeys(gone))
