"""These fixes move a topic, and links and the index follow: `mv`, `archive` and `merge`."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import count
from typing import Annotated

from memtend.checks.credentials import screen_for
from memtend.checks.rule import excerpt
from memtend.edit.facts import appended, tail_of, title_block, with_expiry
from memtend.edit.fixes import Argument, Topic
from memtend.edit.fixes.frontmatter import Keys, expiry_follows_review, with_fields
from memtend.edit.meaning import after_edits, positions, safely_edited, shape_of, without_lines
from memtend.edit.plan import Note, Plan
from memtend.edit.screening import checked_line
from memtend.edit.topics import is_archived, topic_named, unused_path
from memtend.edit.undo import require_editable
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, with_rename
from memtend.gate.config import read_file
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.index.entry_edits import entries_by_topic, title_of
from memtend.index.links import Move, replaced_in_field
from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.document import Document, is_markdown
from memtend.notes.source import Edit
from memtend.stores.links import name_key
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.dates import read_date
from memtend.text.paths import folder_of, is_within, join, name_of, resolved, stem_of, within
from memtend.text.sentences import fact_key, one_line
from memtend.text.words import words

# Windows refuses some of these in a file name, and the rest end a link.
_UNFIT = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\#\[\]`\ud800-\udfff]')
_LONGEST_NAME = 240
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\]\n]+)\]:[ \t]*(.*)")
_CARRIED = {"source": fields.EVIDENCE, "confidence": fields.CONFIDENCE, "status": ("status",)}
"""These fields say how far each fact can be trusted. They are listed by their key in a fact's tail."""
_ONLY_ABOUT_THE_FILE = {"metadata", "title", *fields.IDENTITY, *fields.TYPE, *fields.STAMPS}
_RULES_ABOUT_THE_FILE = {"duplicate-topic", "contradictory", "orphan", "oversize", "weak-description", "lost-text"}
_NEW = Argument("a name, a path or a folder in the same store", "NEW")


def plan_mv(plan: Plan, topic: Topic, new: Annotated[str, _NEW]) -> None:
    """Rename or move a topic, and update every link to it.

    A new name without a slash stays in the same folder, and `.md` may be left out.
    """
    store, note = topic_named(plan.before, topic)
    _move(plan, store, note, _destination(plan.before, store, note, new))


def _destination(snapshot: Snapshot, store: Store, topic: Document, name: str) -> str:
    workspace, name = snapshot.workspace, name.replace(os.sep, "/")
    if screen_for(snapshot.settings)(name):
        raise MemtendError("the new name holds a credential")
    is_folder = name.endswith("/") or os.path.isdir(name)
    path = workspace.relative(name) if "/" in name or is_folder else join(topic.folder, name)
    if not is_within(path, store.root):
        path = resolved("", join(store.root, name))
    if is_folder:
        path = join(path, name_of(topic.path))
    path = path if is_markdown(path) else f"{path}.md"
    if not name.strip() or _UNFIT.search(path) or len(name_of(path).encode()) > _LONGEST_NAME:
        raise MemtendError(f"`{excerpt(name)}` cannot name a topic: it would not work in a link or on every system")
    return path


def plan_archive(plan: Plan, topic: Topic) -> None:
    """Move a topic to the archive, where it can be found but is not held to be true. Links and the index follow."""
    store, note = topic_named(plan.before, topic)
    if not is_archived(store, note):
        plan.unlist([note.path])
        _move(plan, store, note, _path_in_archive(plan.before, store, note))
        plan.update_index(note.path)


def _path_in_archive(snapshot: Snapshot, store: Store, topic: Document) -> str:
    """Returns a free path in the archive that the store has, or else where its layout would have one."""
    shape = store.layout.shape
    # Beside code, a folder at the root would be no part of the store.
    base = topic.folder if store.site.shared_folder and not store.layout.topic_folder else store.root
    used = [record.folder for record in store.records if is_archived(store, record)]
    folder = min(used, key=len, default=join(base, shape.archive))
    stem, suffix = posixpath.splitext(name_of(topic.path))
    paths = (join(folder, f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    path = next(path for path in paths if path not in snapshot.tree.paths)
    if not shape.archive or shape.section_of or role_of(within(path, store.root), store.layout) != "record":
        raise MemtendError(
            f"{topic.path}: this layout has no archive; `memtend fix remove` takes facts out, and git keeps them"
        )
    return path


def _move(plan: Plan, store: Store, topic: Document, new: str) -> None:
    before, old = plan.after, topic.path
    if before.tree.symlink(old):
        raise MemtendError(f"{old}: it is a symlink; move the file that it points to")
    require_editable(before.workspace, new)
    if any(other != old and other.casefold() == new.casefold() for other in before.tree.paths):
        raise MemtendError(f"{new}: it exists already")
    # Where case does not count, this also stops a change of case alone, which would remove the file just written.
    plan.renames[old] = unused_path(before, new)
    naming: list[Edit] = []  # A `name` that spelt the file's stem follows it, also one that has `-` for `_`.
    if (name := topic.header.get("name")) and name.value in (topic.stem, topic.stem.replace("_", "-")):
        stem = stem_of(new) if name.value == topic.stem else stem_of(new).replace("_", "-")
        naming += replaced_in_field(topic, name, name.value, stem)
    plan.put({new: topic.source.edited(naming), old: None})
    plan.steps.insert(0, Note(old, 0, f"move to {new}"))
    move = Move(topic, new, before, plan.after)
    for note, edits in move.edits():
        _relink(plan, note, move.of(note.path), [*edits, *naming] if note.path == old else edits)
    if (baseline := read_file(before.tree, BASELINE)) and plan.put({BASELINE: with_rename(baseline, old, new)}):
        plan.say(BASELINE, 0, "follow the rename")
    home = plan.after.store_of(new)
    if not home or home.root != store.root or home.roles[new] not in ("topic", "record"):
        raise MemtendError(f"{new}: a file there would not be a topic of {store.topic_folder or 'this store'}")
    _require_same_links(move, plan.after)
    _report_old_name(plan, topic, new)


def _relink(plan: Plan, note: Document, path: str, edits: Sequence[Edit]) -> None:
    """Saves the note at this path with the edits, and says line by line what they change."""
    changes: dict[int, dict[str, None]] = defaultdict(dict)
    edits = sorted({edit for edit in edits if note.text[edit.start : edit.end] != edit.text})
    for start, end, text in edits:
        changes[note.source.line_at(start)][f"{excerpt(note.text[start:end])} → {excerpt(text)}"] = None
    plan.steps += (Note(path, line, ", ".join(own)) for line, own in changes.items())
    plan.put({path: note.source.edited(edits)} if edits else {})


def _require_same_links(move: Move, after: Snapshot) -> None:
    """Raises if the new name would capture another topic's wikilinks, or if some link could not spell it."""
    for store in move.before.stores:
        for note in store.notes:
            if not (home := after.store_of(move.of(note.path))):
                continue
            moved = home.documents[move.of(note.path)]
            targets = {(link.line, home.resolve(moved, link)) for link in moved.links}
            for link in note.links:
                target = store.resolve(note, link)
                is_meant = target in store.documents and (link.is_explicit or is_markdown(link.target))
                if target and is_meant and (link.line, move.of(target)) not in targets:
                    raise MemtendError(
                        f"{note.path}:{link.line}: the link {excerpt(link.target)} would no longer lead to "
                        f"{move.of(target)}, so nothing was written; choose another name, or rewrite that link"
                    )


def _report_old_name(plan: Plan, topic: Document, new: str) -> None:
    """Reports symlinks to the topic, and its old name where that is no link, as in a code block."""
    for path in plan.before.tree.paths:
        if (target := plan.before.tree.symlink(path)) and resolved(folder_of(path), target) == topic.path:
            plan.leave(path, 0, f"it is a symlink to {topic.path}, and would dangle; point it at {new}")
    stem = re.escape(topic.stem)
    pattern = re.compile(rf"(?<![\w-]){stem}\.md(?![\w-])|`{stem}`|\[\[{stem}[\]|#]")
    for store in plan.after.stores if name_key(topic.stem) != name_key(name_of(new)) else ():
        for note in store.notes:
            live = {link.line for link in note.links if topic.stem in link.target and store.resolve(note, link)}
            for line in sorted({note.source.line_at(found.start()) for found in pattern.finditer(note.text)} - live):
                plan.leave(note.path, line, f"it says {topic.stem}, but not as a link to the topic")


def plan_merge(plan: Plan, topic: Topic, into: Annotated[str, Argument("the topic that stays", "INTO")]) -> None:
    """Move the text of one topic to the end of another, word for word, and remove the first.

    The text keeps its title and expiry. Links and the index follow. No fact that the other topic has is repeated.
    """
    (store, note), (home, target) = topic_named(plan.before, topic), topic_named(plan.before, into)
    _require_mergeable(store, note, home, target)
    old, new = note.path, target.path
    if new in entries_by_topic(store):
        plan.unlist([old])
    for other, edits in Move(note, new, plan.after, plan.after.edited({old: None})).edits():
        _relink(plan, other, other.path, edits)
    note, target = plan.note(old), plan.note(new)
    repeats = _repeats(note, target)
    if has_more := any(block.kind != "heading" for block in {*note.blocks} - {*repeats}):
        _move_text(plan, store, note, target, repeats)
    plan.put({old: None})
    what = f"move its text to the end of {new}, and remove it" if has_more else f"remove it: {new} says all of it"
    again = (Note(old, block.line, f"{new} has this already: “{excerpt(block.text, 60)}”") for block in repeats)
    plan.steps[:0] = [Note(old, 0, what), *again, *_dropped_fields(note, target, has_more)]
    _report_old_name(plan, note, new)
    plan.update_index(new)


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


def _move_text(plan: Plan, store: Store, topic: Document, target: Document, repeats: list[Block]) -> None:
    _require_same_terms(store, topic, target, plan.today)
    dates: dict[Keys, date] = {}
    if (topic.reviewed or target.reviewed) and store.layout.takes_dates:  # The whole is as old as its older part.
        days = (note.reviewed or plan.before.ages.last_changed(note.path) or plan.today for note in (topic, target))
        dates[fields.REVIEWED] = min(days)
    if topic.expiry and target.expiry and all(expiry_follows_review(store, note) for note in (topic, target)):
        dates[fields.EXPIRY] = min(topic.expiry, target.expiry)
    placed, old, new = positions(topic), topic.path, target.path
    emptied = {parent for block in repeats for parent in placed[block].above}
    emptied -= {parent for block in {*placed} - {*repeats} - emptied for parent in placed[block].above}
    # A comment that silences the whole file must not come to silence the target.
    comments = [(c.line, c.line) for c in suppressions(topic) if c.covers is None and not topic.block_at(c.line)]
    with suppress(MemtendError):  # Where the rest depends on a repeat, it is said twice.
        plan.put({old: without_lines(topic, [*(placed[block].lines for block in {*repeats, *emptied}), *comments])})
    expiry = topic.expiry if topic.expiry != target.expiry and fields.EXPIRY not in dates else None
    plan.put({old: safely_edited(plan.note(old), [*_header_as_tails(plan.note(old), target, expiry)])})
    plan.put({new: _with_text(target, plan.note(old))})
    if changed := {keys: day for keys, day in dates.items() if read_date(target.header.value(*keys)) != day}:
        plan.put({new: with_fields(plan.note(new), changed)})
        plan.steps += (Note(new, 1, f"set {keys[0]}: {day}, the earlier of the two") for keys, day in changed.items())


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


def _header_as_tails(topic: Document, target: Document, expiry: date | None) -> Iterator[Edit]:
    """Yields edits that give each fact a tail with what the frontmatter said of all of them."""
    values = {key: topic.header.value(*keys) for key, keys in _CARRIED.items()}
    values = {key: value for key, value in values.items() if value != target.header.value(*_CARRIED[key])}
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
    facts = [shape_of(block) for block in topic.blocks if block.kind != "heading"]
    for text in texts:
        edits = [Edit(end, len(target.text), "\n\n" * bool(end) + text.strip("\n") + "\n")]
        placed = positions(after := after_edits(target, edits))
        moved = [block for block in after.blocks[len(target.blocks) :] if block.kind != "heading"]
        over = {parent for block in moved for parent in placed[block].above} & {*target.blocks}
        if list(map(shape_of, moved)) == facts and over <= {title_block(target)}:
            return safely_edited(target, edits, adds_facts=True)
    raise MemtendError(f"{target.path}: the text would land in a code block or comment; close that first")


def _dropped_fields(topic: Document, target: Document, has_more: bool) -> Iterator[Note]:
    carried = {*fields.REVIEWED, *(key for keys in _CARRIED.values() for key in keys)} if has_more else set()
    carried.update(fields.EXPIRY if has_more and topic.expiry else ())
    for field in topic.header.fields:
        if field.key not in _ONLY_ABOUT_THE_FILE | carried and field.value not in ("", target.header.value(field.key)):
            yield Note(topic.path, field.line, f"drop its `{field.key}`: “{excerpt(field.value, 160)}”")
