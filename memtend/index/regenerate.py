"""Fixes the lines of an index that the index-rot check finds fault with, and no others."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from memtend.checks import index_rot
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.gate.matching import Known, recognised
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.git.log import FileChange, with_renames
from memtend.git.trees import GitTree, is_absent
from memtend.index.entry_edits import description_text, insertions, removal, rewording
from memtend.index.links import retargeted
from memtend.notes.blocks import Link
from memtend.notes.document import MASK, Document, is_markdown
from memtend.notes.source import Edit
from memtend.stores.entries import Entry, entries, orphans
from memtend.stores.links import name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join, name_of, resolved
from memtend.text.sentences import one_line

IndexFixKind = Literal["renamed", "described", "added", "dropped", "repeated"]
_ROUNDS = 4
_PHRASES = {
    "added": "added a line for {}",
    "renamed": "followed the rename {}",
    "described": "updated the description of {}",
    "dropped": "dropped the line for {}, which is gone",
    "repeated": "removed a repeated line for {}",
}


class Past:
    """Knows what the files of a store used to be called and used to say."""

    def __init__(self, now: Snapshot, since: Snapshot | None = None) -> None:
        """Reads all of history up to `now`, or only the step from the commit `since`."""
        self._now, self._since, self._repo = now, since, now.workspace.repo

    def renamed(self, store: Store, note: Document, link: Link) -> tuple[str, str] | None:
        """Returns the old path and today's, for a dead link whose file lives on under another name."""
        target = target_path(link)
        keys = [name_key(resolved("", join(base, target))) for base in (note.folder, store.root, "")]
        if link.kind != "markdown":
            keys.append(name_key(name_of(target)))
        found = (self._renames_by_key.get(key) for key in keys)
        return next((pair for pair in found if pair and pair[1] in store.documents), None)

    def descriptions(self, path: str) -> Iterator[str]:
        """Yields the descriptions that the file had in earlier versions."""
        for old_path, facts in self._versions.get(path, ()):
            assert self._repo
            yield self._now.loader.document(GitTree(self._repo, {old_path: facts}), old_path).outline.description

    @cached_property
    def _renames_by_key(self) -> dict[str, tuple[str, str]]:
        pairs = [(old, new) for old, new in self._renames.items() if old not in self._now.tree.paths]
        return {name_key(name): (old, new) for old, new in pairs for name in (name_of(old), old)}

    @cached_property
    def _base(self) -> Snapshot | None:
        """Returns the commit that the uncommitted work, or the merge, started from."""
        if self._since or not self._repo or self._now.commit:
            return self._since
        head = self._repo.resolve("HEAD")
        return self._now.at_commit(head) if head else None

    @cached_property
    def _changes(self) -> list[FileChange]:
        """Returns the changes to Markdown files, the newest first."""
        tip = self._now.commit or (self._base.commit if self._base else None)
        if self._since or not self._repo or not tip or not any(store.indexes for store in self._now.stores):
            return []
        roots = [store.root for store in self._now.stores if store.indexes]
        log = with_renames(self._repo, [tip], () if "" in roots else roots)
        return [change for commit in log for change in commit.changes if is_markdown(change.path)]

    @cached_property
    def _renames(self) -> dict[str, str]:
        renames = self._latest_renames()
        followed = set(renames)
        for change in self._changes:
            if change.status[0] in "RD" and change.old_path not in followed:
                followed.add(change.old_path)  # What last became of a name is what counts.
                if change.status[0] == "R":
                    renames[change.old_path] = renames.get(change.path, change.path)
        return renames

    def _latest_renames(self) -> dict[str, str]:
        """Finds uncommitted renames. Git sees no plain `mv` until both names are staged, so text is compared too."""
        base, now = self._base, self._now
        if not base or not base.commit or not self._repo:
            return {}
        gone = [path for path in base.tree.paths if path not in now.tree.paths and is_markdown(path)]
        if not gone:
            return {}
        new = [note for store in now.stores for note in store.notes if note.path not in base.tree.paths]
        by_mark = {mark: note.path for note in new for mark in _identifying_marks(note)}
        alike = {
            path: by_mark[mark]
            for path in gone
            for mark in _identifying_marks(base.loader.document(base.tree, path))
            if mark in by_mark
        }
        return alike | self._repo.renames(base.commit, now.commit)

    @cached_property
    def _versions(self) -> dict[str, dict[tuple[str, tuple[str, str]], None]]:
        """Maps today's path to each earlier path with its mode and blob."""
        earlier = [(change.path, (change.mode, change.blob)) for change in self._changes if change.status != "D"]
        if self._since and isinstance(self._since.tree, GitTree):
            earlier = list(self._since.tree.paths.items())
        versions: dict[str, dict[tuple[str, tuple[str, str]], None]] = {}
        for path, facts in earlier:
            today = path if path in self._now.tree.paths else self._renames.get(path, path)
            versions.setdefault(today, {})[path, facts] = None
        return versions


def _identifying_marks(note: Document) -> list[tuple[str, str]]:
    """Returns what tells that two files are one topic: the same name, or the same body."""
    marks = [("name", note.outline.identity), ("body", note.text[note.header.body_start :].strip())]
    return [mark for mark in marks if mark[1]]


@dataclass(frozen=True)
class IndexFix:
    kind: IndexFixKind
    index: str
    subject: str

    def __str__(self) -> str:
        return _PHRASES[self.kind].format(self.subject)


@dataclass(frozen=True)
class Scope:
    """Says how far a regeneration may go."""

    old_debt: Sequence[Known] = ()
    """These findings are left for the queue."""
    kinds: frozenset[IndexFixKind] = frozenset({"renamed", "described", "added", "dropped", "repeated"})
    covers: Callable[[str], bool] = lambda path: True
    """It tells whether an index, or the topic that a line is for, is to be fixed."""
    is_wanted: Callable[[Finding], bool] = lambda finding: True


@dataclass
class Regenerated:
    snapshot: Snapshot
    """It shows the tree as it will be once `files` are written."""
    files: dict[str, bytes] = field(default_factory=dict)
    fixes: list[IndexFix] = field(default_factory=list)
    left: list[Finding] = field(default_factory=list)
    """These faults of the index, within the scope, need someone's judgement."""


@dataclass(frozen=True)
class _Step:
    index: Document
    fix: IndexFix
    edits: Sequence[Edit]


def regenerate(snapshot: Snapshot, today: date, scope: Scope | None = None, past: Past | None = None) -> Regenerated:
    """Works out the fixed indexes, and writes nothing. It repeats until nothing changes."""
    scope, past = scope or Scope(), past or Past(snapshot)
    result = Regenerated(snapshot)
    faults = _faults(snapshot, today, scope)
    if "added" in scope.kinds and (missing := _missing_indexes(snapshot, faults)):
        result.files |= missing
        result.snapshot = snapshot.edited(missing)
    for _ in range(_ROUNDS):
        before = len(result.fixes)
        # Lines are added before any is dropped, because a dead entry still shows the index's shape.
        for plan in (_follow_renames, _update_descriptions, _add_orphans, _drop_dead, _drop_repeats):
            steps = [
                step
                for store in result.snapshot.stores
                for step in plan(store, _Faults(faults, past, scope, result.snapshot))
                if step.fix.kind in scope.kinds and step.edits and _may_be_edited(result.snapshot, step.index)
            ]
            if steps and _apply(result, steps):
                faults = _faults(result.snapshot, today, scope)
        if len(result.fixes) == before:
            break
    result.left = [fault for fault in faults if fault.rule is not index_rot.DEAD_LINK]
    return result


def _faults(snapshot: Snapshot, today: date, scope: Scope) -> list[Finding]:
    """Runs the check through the gate, so that a rule which is switched off or silenced is not fixed either."""
    indexes = frozenset(index.path for store in snapshot.stores for index in store.indexes)
    found = run_checks(snapshot, today, ["index-rot"], indexes)
    old = recognised(found, scope.old_debt)
    return [
        finding
        for position, finding in enumerate(found)
        if position not in old and scope.is_wanted(finding) and any(map(scope.covers, (finding.path, *finding.related)))
    ]


class _Faults:
    def __init__(self, findings: Sequence[Finding], past: Past, scope: Scope, snapshot: Snapshot) -> None:
        self.past, self.scope, self.snapshot = past, scope, snapshot
        self._places = {(finding.rule, finding.path, finding.line) for finding in findings}
        self._files = {(finding.rule, finding.path) for finding in findings}

    def has(self, rule: Rule, path: str, line: int | None = None) -> bool:
        return (rule, path) in self._files if line is None else (rule, path, line) in self._places


def _missing_indexes(snapshot: Snapshot, faults: Sequence[Finding]) -> dict[str, bytes]:
    wanted = {fault.related[0] for fault in faults if fault.rule is index_rot.ORPHAN}
    openings = {store.index_path: store.layout.new_index.encode() for store in snapshot.stores}
    return {path: openings[path] for path in wanted if not os.path.lexists(snapshot.workspace.root / path)}


def _may_be_edited(snapshot: Snapshot, index: Document) -> bool:
    """Rules out an index that is unreadable, is not checked out, or has a conflict for its author to resolve."""
    return not index.error and not index.is_in_conflict and not is_absent(snapshot.tree, index.path)


def _apply(result: Regenerated, steps: Sequence[_Step]) -> bool:
    by_index: dict[Document, dict[Edit, None]] = {}
    for step in steps:
        by_index.setdefault(step.index, {}).update(dict.fromkeys(step.edits))
    files = {index.path: index.source.edited(edits) for index, edits in by_index.items()}
    after = result.snapshot.edited(files)
    # A line can land where it is no entry, as in a code block that is never closed, or fail to spell an odd name.
    added = {step.fix.subject for step in steps if step.fix.kind == "added"}
    if in_vain := added.intersection(topic.path for store in after.stores if added for topic in orphans(store)):
        kept = [step for step in steps if step.fix.subject not in in_vain]
        return bool(kept) and _apply(result, kept)
    result.snapshot = after
    result.files |= files
    result.fixes += [step.fix for step in steps]
    return True


def _follow_renames(store: Store, faults: _Faults) -> Iterator[_Step]:
    for index in store.indexes:
        rules = (index_rot.DEAD_INDEX_LINK, index_rot.DEAD_LINK)
        dead = [link for link in index.links if any(faults.has(rule, index.path, link.line) for rule in rules)]
        listed = {store.resolve(index, link) for link in index.links if link.leads} if dead else set()
        for link in dead:
            moved = None if store.resolve(index, link) else faults.past.renamed(store, index, link)
            # Where the new name has a line of its own already, the old line is simply dead.
            if moved and not (link.leads and moved[1] in listed):
                fix = IndexFix("renamed", index.path, " → ".join(moved))
                yield _Step(index, fix, retargeted(index, link, *moved, store.root))


def _update_descriptions(store: Store, faults: _Faults) -> Iterator[_Step]:
    for index in store.indexes if "described" in faults.scope.kinds else ():
        for entry in entries(store, index):
            if not entry.path or not entry.description or not any(map(faults.scope.covers, (index.path, entry.path))):
                continue
            description = store.documents[entry.path].outline.description
            if not description or MASK in description or _repeats_description(entry, description):
                continue
            is_outdated = any(_repeats_description(entry, old) for old in faults.past.descriptions(entry.path))
            if is_outdated and (edit := rewording(entry, description)):
                yield _Step(index, IndexFix("described", index.path, entry.path), [edit])


def _repeats_description(entry: Entry, description: str) -> bool:
    return entry.description in (one_line(description), description_text(description, entry))


def _add_orphans(store: Store, faults: _Faults) -> Iterator[_Step]:
    lost = [note for note in store.notes if faults.has(index_rot.ORPHAN, note.path)]
    lost = [note for note in lost if not note.error and note.path.isprintable()]
    if not lost or not store.index:
        return
    unreached = set(orphans(store))
    reachable = [index for index in store.indexes if index not in unreached]
    # A lost sub-index comes first: the topics that it lists are found again with it.
    topics = [note for note in lost if store.roles[note.path] == "index"] or lost
    for index, topic, edit in insertions(store, reachable, topics):
        yield _Step(index, IndexFix("added", index.path, topic.path), [edit])


def _drop_dead(store: Store, faults: _Faults) -> Iterator[_Step]:
    snapshot = faults.snapshot
    for index in store.indexes:
        for entry in entries(store, index) if faults.has(index_rot.DEAD_INDEX_LINK, index.path) else ():
            is_dead = not entry.path and faults.has(index_rot.DEAD_INDEX_LINK, index.path, entry.link.line)
            if not is_dead or not entry.stands_alone:
                continue
            # A file that git ignores, or that is not committed yet, is not gone.
            target = snapshot.workspace.root / join(index.folder, target_path(entry.link))
            if not os.path.lexists(target) and not os.path.lexists(f"{target}.md"):
                yield _Step(index, IndexFix("dropped", index.path, excerpt(entry.link.target)), [removal(entry)])


def _drop_repeats(store: Store, faults: _Faults) -> Iterator[_Step]:
    """Drops a line that says nothing beyond the one that stays. Two different descriptions are left to the author."""
    for index in store.indexes:
        kept: dict[tuple[str | None, str], list[Entry]] = {}
        for entry in entries(store, index) if faults.has(index_rot.DUPLICATE_INDEX_ENTRY, index.path) else ():
            earlier = kept.setdefault((entry.path, entry.link.target.partition("#")[2]), [])
            spare = None
            if entry.path and faults.has(index_rot.DUPLICATE_INDEX_ENTRY, index.path, entry.link.line):
                pairs = [*((entry, other) for other in earlier), *((other, entry) for other in earlier)]
                spare = next((one for one, other in pairs if _adds_nothing(store, one, other)), None)
            earlier[:] = [other for other in (*earlier, entry) if other is not spare]
            if spare:
                yield _Step(index, IndexFix("repeated", index.path, entry.path or ""), [removal(spare)])


def _adds_nothing(store: Store, entry: Entry, other: Entry) -> bool:
    said = [other.description]
    if other.description and other.line < entry.line:  # A later line that only quotes the topic loses nothing.
        said.append(store.documents[entry.path or ""].outline.description)
    words = [cell for cell in entry.block.cells[1:] if cell not in other.block.cells] or [entry.description]
    return entry.stands_alone and all(any(word.casefold() in text.casefold() for text in said) for word in words)
