"""The fix `merge` moves what one topic says to the end of another, word for word, and removes the first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Annotated

from memtend.checks.rule import excerpt
from memtend.edit.facts import appended, checked_line, tail_of, title_block, with_expiry
from memtend.edit.fixes import Argument, Topic
from memtend.edit.fixes.frontmatter import UNEDITABLE, expiry_follows_review, with_dates
from memtend.edit.fixes.move import Move, left_behind, relinked
from memtend.edit.fixes.steps import PlanInSteps, unlist, update_index
from memtend.edit.meaning import after_edits, filled_lines, positions, safely_edited, without_lines
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import require_no_conflict, title_of, topic_named
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.index.entry_edits import entries_for
from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.stores.store import Store
from memtend.text.dates import read_date
from memtend.text.sentences import fact_key, one_line
from memtend.text.words import words

_Dates = dict[tuple[str, ...], date]
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\]\n]+)\]:[ \t]*(.*)")
_CARRIED = {"source": fields.EVIDENCE, "confidence": fields.CONFIDENCE, "status": ("status",)}
"""These fields say how far each fact can be trusted. They are listed by their key in a fact's tail."""
_ONLY_ABOUT_THE_FILE = {"metadata", "title", *fields.IDENTITY, *fields.TYPE, *fields.STAMPS}
_RULES_ABOUT_THE_FILE = {"duplicate-topic", "contradictory", "orphan", "oversize", "weak-description", "lost-text"}


def plan_merge(
    snapshot: Snapshot, today: date, topic: Topic, into: Annotated[str, Argument("the topic that stays", "INTO")]
) -> Plan:
    """Move the text of one topic to the end of another, word for word, and remove the first.

    The text keeps its title and expiry. Links and the index follow. No fact that the other topic has is repeated.
    """
    (store, note), (home, target) = topic_named(snapshot, topic), topic_named(snapshot, into)
    _require_mergeable(store, note, home, target)
    old, new, work = note.path, target.path, PlanInSteps(snapshot)
    work.edit({new: target.source.edited(())})  # It takes the text, so it is written first.
    if entries_for(snapshot, new):
        unlist(work, [old])
    move = Move(old, new, work.snapshot, work.snapshot.edited({old: None}))
    followed = relinked(move, work.snapshot.document(old) or note)
    work.edit(followed.files, followed.steps)
    note, target = work.document(old), work.document(new)
    repeats = _repeats(note, target)
    if has_more := any(block.kind != "heading" for block in {*note.blocks} - {*repeats}):
        _move_text(work, store, today, old, new, repeats, _merged_dates(snapshot, store, note, target, today))
    work.edit({old: None})
    what = f"move its text to the end of {new}, and remove it" if has_more else f"remove it: {new} says all of it"
    again = (Note(old, block.line, f"{new} has this already: “{excerpt(block.text, 60)}”") for block in repeats)
    work.steps[:0] = [Note(old, 0, what), *again, *_dropped_fields(note, target, has_more)]
    work.left += left_behind(move, work.snapshot, note)
    if work.files[new] == (snapshot.document(new) or target).source.edited(()):
        del work.files[new]
    update_index(work, snapshot, new, today)
    return work.plan()


def _require_mergeable(store: Store, topic: Document, home: Store, target: Document) -> None:
    if topic is target:
        raise MemtendError(f"{topic.path}: a topic cannot be merged into itself")
    if store is not home:
        raise MemtendError(f"{topic.path} and {target.path} are in two stores, which have different readers")
    if store.layout.shape.section_of:
        raise MemtendError(f"{topic.path}: this layout has fixed files, so none can be merged away")
    if store.roles[target.path] != "topic":
        raise MemtendError(f"{target.path}: it is a log or an archive; `memtend fix archive` retires a topic")
    for note in (topic, target):
        require_no_conflict(note)
        if store.tree.symlink(note.path):
            raise MemtendError(f"{note.path}: it is a symlink; merge the file that it points to")
        if any(problem.kind == "invalid" for problem in note.header.problems):
            raise MemtendError(f"{note.path}: its frontmatter is invalid, so its text cannot be told apart; fix that")
    defined = {label.casefold(): address for label, address in _DEFINITION.findall(target.text)}
    for label, address in _DEFINITION.findall(topic.text):
        if defined.get(label.casefold(), address) != address:
            raise MemtendError(f"{topic.path}: {target.path} defines [{excerpt(label)}] otherwise; rename one of them")


def _repeats(topic: Document, target: Document) -> list[Block]:
    """Returns the facts that the target has word for word in the same place. A list under a lead-in counts as one."""
    known, said = set(_facts_in_context(target).values()), _facts_in_context(topic)
    if known.issuperset(said.values()):
        return list(said)
    # The same words under another title are about another thing.
    if not {*words(topic.title)} <= {*words(f"{target.title} {target.stem} {target.outline.description}")}:
        return []
    placed = positions(topic)
    roots = {b: next(root for root in (*placed[b].above, b) if root.kind != "heading") for b in said}
    kept = {root for b, root in roots.items() if said[b] not in known or placed[root].number}
    return [block for block, root in roots.items() if root not in kept and root.kind in ("item", "paragraph")]


def _facts_in_context(note: Document) -> dict[Block, tuple[object, ...]]:
    title = title_block(note)
    return {
        block: (
            (fact_key if block.is_prose else one_line)(note.source.lines(block.line, block.end_line)),
            (position.number, block.checked, block.quoted),
            *(parent.text for parent in position.above if parent != title),
            block.columns,
        )
        for block, position in positions(note).items()
        if block.kind != "heading"
    }


def _merged_dates(before: Snapshot, store: Store, topic: Document, target: Document, today: date) -> _Dates:
    """Returns the target's new dates. The whole was reviewed only when its older part was."""
    dates: _Dates = {}
    if (topic.reviewed or target.reviewed) and store.layout.takes_dates:
        days = (note.reviewed or before.ages.last_changed(note.path) or today for note in (topic, target))
        dates[fields.REVIEWED] = min(days)
    if topic.expiry and target.expiry and all(expiry_follows_review(store, note) for note in (topic, target)):
        dates[fields.EXPIRY] = min(topic.expiry, target.expiry)
    return dates


def _move_text(
    work: PlanInSteps, store: Store, today: date, old: str, new: str, repeats: list[Block], dates: _Dates
) -> None:
    topic, target = work.document(old), work.document(new)
    _require_same_terms(store, topic, target, today)
    placed = positions(topic)
    emptied = {parent for block in repeats for parent in placed[block].above}
    emptied -= {parent for block in {*placed} - {*repeats} - emptied for parent in placed[block].above}
    # A comment that silences the whole file must not come to silence the target.
    filled = filled_lines(topic)
    comments = [(c.line, c.line) for c in suppressions(topic) if c.covers is None and c.line not in filled]
    with suppress(MemtendError):  # Where the rest depends on a repeat, it is said twice.
        work.edit({old: without_lines(topic, [*(placed[block].lines for block in {*repeats, *emptied}), *comments])})
    topic = work.document(old)
    work.edit({old: safely_edited(topic, [*_header_as_tails(topic, target, dates)])})
    work.edit({new: _with_text(target, work.document(old))})
    if changed := {keys: day for keys, day in dates.items() if read_date(target.header.value(*keys)) != day}:
        if not (data := with_dates(work.document(new), changed)):
            raise MemtendError(f"{new}: {UNEDITABLE}")
        steps = (Note(new, 1, f"set {keys[0]}: {day}, the earlier of the two") for keys, day in changed.items())
        work.edit({new: data}, steps)


def _require_same_terms(store: Store, topic: Document, target: Document, today: date) -> None:
    """Raises if an expiry or `ignore-file` comment of one topic would come to apply to the facts of the other."""
    for note in (topic, target):
        if note.expiry and note.expiry < today and note.expiry != (target if note is topic else topic).expiry:
            raise MemtendError(f"{note.path}: it expired on {note.expiry}; check it and move that date, or retire it")
    if target.expiry and target.expiry < (topic.expiry or date.max) and not expiry_follows_review(store, target):
        raise MemtendError(
            f"{target.path}: it expires on {target.expiry}, before {topic.path} does; merge the other way round"
        )
    ours, theirs = (
        {name for c in suppressions(note) if c.covers is None for name in c.names or ["every rule"]}
        for note in (topic, target)
    )
    if names := (ours ^ theirs) - _RULES_ABOUT_THE_FILE:
        raise MemtendError(
            f"{(topic if min(names) in ours else target).path}: its `ignore-file` comment silences {min(names)}, "
            "which the other topic does not; give both the same comment, or neither"
        )


def _header_as_tails(topic: Document, target: Document, dates: _Dates) -> Iterator[Edit]:
    """Yields edits that give each fact a tail with what the frontmatter said of all of them."""
    values = {key: topic.header.value(*keys) for key, keys in _CARRIED.items()}
    values = {key: value for key, value in values.items() if value != target.header.value(*_CARRIED[key])}
    expiry = topic.expiry if topic.expiry != target.expiry and fields.EXPIRY not in dates else None
    if not (facts := [block for block in topic.blocks if block.is_prose]) and expiry:
        raise MemtendError(f"{topic.path}: it has no sentence that could carry its expiry; add one first")
    for block in facts:
        own = dict(block.tail)
        if tail := tail_of({key: checked_line(value, key) for key, value in values.items() if key not in own}):
            yield appended(topic, block, tail)
        if expiry and expiry < (block.until or date.max):
            yield with_expiry(topic, block, expiry)


def _with_text(target: Document, topic: Document) -> bytes:
    """Appends the topic's text under its own title or name, so that it comes under no heading of the target."""
    start, end = topic.header.body_start, len(target.text.rstrip("\n"))
    has_title = topic.title and topic.source.lines(topic.blocks[0].line, topic.blocks[0].end_line)[:2] != "##"
    name = topic.title if has_title else topic.header.value("title") or title_of(topic.outline.name or topic.stem)
    texts = [("" if has_title else f"# {checked_line(name, 'its name')}\n\n") + topic.source.text[start:].strip("\n")]
    if words(name) == words(target.title or target.outline.name or target.stem):  # Both are on the same subject.
        texts.insert(0, topic.source.text[topic.source.span(topic.blocks[0].end_line)[1] if has_title else start :])
    facts = [(b.kind, b.depth, b.quoted) for b in topic.blocks if b.kind != "heading"]
    for text in texts:
        edits = [Edit(end, len(target.text), "\n\n" * bool(end) + text.strip("\n") + "\n")]
        placed = positions(after := after_edits(target, edits))
        moved = [block for block in after.blocks[len(target.blocks) :] if block.kind != "heading"]
        over = {parent for block in moved for parent in placed[block].above} & {*target.blocks}
        if [(b.kind, b.depth, b.quoted) for b in moved] == facts and over <= {title_block(target)}:
            return safely_edited(target, edits, adds_facts=True)
    raise MemtendError(f"{target.path}: the text would land in a code block or comment; close that first")


def _dropped_fields(topic: Document, target: Document, has_more: bool) -> Iterator[Note]:
    carried = {*fields.REVIEWED, *(key for keys in _CARRIED.values() for key in keys)} if has_more else set()
    carried.update(fields.EXPIRY if has_more and topic.expiry else ())
    for field in topic.header.fields:
        if field.key not in _ONLY_ABOUT_THE_FILE | carried and field.value not in ("", target.header.value(field.key)):
            yield Note(topic.path, field.line, f"drop its `{field.key}`: “{excerpt(field.value, 160)}”")
