"""Fixes the lines of an index that the index-rot check finds fault with, and no others."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

from memtend.checks.index_rot import DEAD_INDEX_LINK, DEAD_LINK, DUPLICATE_INDEX_ENTRY, ORPHAN
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.gate.matching import Known, recognised
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.git.log import FileChange, with_renames
from memtend.git.trees import GitTree, Tree, is_absent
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
_Step = tuple[Document, str, Sequence[Edit]]
"""It holds an index, what one of its fixes is about, and the edits."""
# They are made in this order. Lines are added before any is dropped, because a dead entry still shows the shape.
_PHRASES: dict[IndexFixKind, str] = {
    "renamed": "followed the rename {}",
    "described": "updated the description of {}",
    "added": "added a line for {}",
    "dropped": "dropped the line for {}, which is not there",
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
        """Yields each description that the file has had. The one of `now` may not be committed yet."""
        yield from (note.outline.description for note in filter(None, [self._now.file(path)]))
        for tree, old_path in self._versions.get(path, ()):
            yield self._now.loader.document(tree, old_path).outline.description

    @cached_property
    def _renames_by_key(self) -> dict[str, tuple[str, str]]:
        pairs = [(old, new) for old, new in self._renames.items() if old not in self._now.tree.paths]
        return {name_key(name): (old, new) for old, new in pairs for name in (name_of(old), old)}

    @cached_property
    def _changes(self) -> list[FileChange]:
        """Returns the changes to Markdown files, the newest first."""
        roots = [store.root for store in self._now.stores if store.indexes]
        if self._since or not self._repo or not roots or not (tip := self._now.commit or self._repo.resolve("HEAD")):
            return []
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
        base, now = self._since, self._now
        if not base and not now.commit and self._repo and (head := self._repo.resolve("HEAD")):
            base = now.at_commit(head)
        if not base or not (gone := [p for p in base.tree.paths if p not in now.tree.paths and is_markdown(p)]):
            return {}
        new = [note for store in now.stores for note in store.notes if note.path not in base.tree.paths]
        by_mark = {mark: note.path for note in new for mark in _identifying_marks(note)}
        marks = ((note.path, mark) for note in filter(None, map(base.file, gone)) for mark in _identifying_marks(note))
        alike = {path: by_mark[mark] for path, mark in marks if mark in by_mark}
        return alike | now.workspace.git("a rename").renames(base.commit or "HEAD", now.commit)

    @cached_property
    def _versions(self) -> dict[str, list[tuple[Tree, str]]]:
        """Maps today's path to each earlier version, as a tree and the file's path in it."""
        earlier = [(self._since.tree, path) for path in self._since.tree.paths] if self._since else []
        if repo := self._repo:
            earlier += ((GitTree(repo, {c.path: (c.mode, c.blob)}), c.path) for c in self._changes if c.status != "D")
        versions = defaultdict(list)
        for tree, path in earlier:
            versions[path if path in self._now.tree.paths else self._renames.get(path, path)].append((tree, path))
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
    kinds: Collection[IndexFixKind] = tuple(_PHRASES)
    covers: Callable[[str], bool] = lambda path: True
    """It tells whether an index, or the topic that a line is for, is to be fixed."""
    is_wanted: Callable[[Finding], bool] = lambda finding: True


@dataclass
class Regenerated:
    files: dict[str, bytes] = field(default_factory=dict)
    fixes: list[IndexFix] = field(default_factory=list)
    left: list[Finding] = field(default_factory=list)
    """These faults of the index, within the scope, need someone's judgement."""


def regenerate(snapshot: Snapshot, today: date, scope: Scope | None = None, past: Past | None = None) -> Regenerated:
    """Works out the fixed indexes, and writes nothing. It repeats until nothing changes."""
    scope, past, result = scope or Scope(), past or Past(snapshot), Regenerated()
    now = _Faults(snapshot, today, scope, past)
    lacking = {fault.related[0] for fault in now.findings if fault.rule is ORPHAN and "added" in scope.kinds}
    for store in snapshot.stores:
        if (path := store.index_path) in lacking and path and not os.path.lexists(snapshot.workspace.root / path):
            result.files[path] = store.layout.new_index.encode()
            now = replace(now, snapshot=snapshot.edited(dict(result.files)))
    for _ in range(_ROUNDS):
        before = len(result.fixes)
        for kind in (kind for kind in _PHRASES if kind in scope.kinds):
            after, files, steps = _applied(now.snapshot, now.steps(kind), are_new_lines=kind == "added")
            result.files |= files
            result.fixes += (IndexFix(kind, index.path, subject) for index, subject, _ in steps)
            now = replace(now, snapshot=after) if steps else now
        if len(result.fixes) == before:
            break
    result.left = [fault for fault in now.findings if fault.rule is not DEAD_LINK]
    return result


def _applied(
    snapshot: Snapshot, steps: Sequence[_Step], *, are_new_lines: bool
) -> tuple[Snapshot, dict[str, bytes], Sequence[_Step]]:
    """Returns the tree and the indexes after the steps, and those of the steps that have an effect."""
    by_index: dict[Document, dict[Edit, None]] = defaultdict(dict)
    for index, _, edits in steps:
        by_index[index].update(dict.fromkeys(edits))
    files = {index.path: index.source.edited(edits) for index, edits in by_index.items()}
    after = snapshot.edited(files) if files else snapshot
    # A line can land where it is no entry, as in a code block that is never closed, or fail to spell an odd name.
    lost = {topic.path for store in after.stores if steps and are_new_lines for topic in orphans(store)}
    kept = [step for step in steps if step[1] not in lost]
    return (after, files, steps) if kept == steps else _applied(snapshot, kept, are_new_lines=True)


@dataclass(frozen=True)
class _Faults:
    """Knows the faults of the indexes in one tree, and the steps that would mend each kind."""

    snapshot: Snapshot
    today: date
    scope: Scope
    past: Past

    @cached_property
    def findings(self) -> list[Finding]:
        """Runs the check through the gate, so that a rule which is switched off or silenced is not fixed either."""
        indexes = frozenset(index.path for store in self.snapshot.stores for index in store.indexes)
        found, scope = run_checks(self.snapshot, self.today, ["index-rot"], indexes), self.scope
        old = recognised(found, scope.old_debt)
        new = (finding for position, finding in enumerate(found) if position not in old)
        return [each for each in new if scope.is_wanted(each) and any(map(scope.covers, (each.path, *each.related)))]

    def lines(self, index: Document, *rules: Rule) -> set[int]:
        return {finding.line for finding in self.findings if finding.path == index.path and finding.rule in rules}

    def steps(self, kind: IndexFixKind) -> list[_Step]:
        """Leaves out an index that is unreadable, is not checked out, or has a conflict for its author to resolve."""
        finders = self._follow_renames, self._requote, self._add_orphans, self._drop_dead, self._drop_repeats
        find = dict(zip(_PHRASES, finders, strict=True))[kind]
        found = (step for store in self.snapshot.stores for index in store.indexes for step in find(store, index))
        return [
            (index, subject, edits)
            for index, subject, edits in found
            if edits and not (index.error or index.is_in_conflict or is_absent(self.snapshot.tree, index.path))
        ]

    def _follow_renames(self, store: Store, index: Document) -> Iterator[_Step]:
        lines = self.lines(index, DEAD_INDEX_LINK, DEAD_LINK)
        listed = {store.resolve(index, link) for link in index.links if link.leads} if lines else set()
        for link in (link for link in index.links if link.line in lines and not store.resolve(index, link)):
            # Where the new name has a line of its own already, the old line is simply dead.
            if (moved := self.past.renamed(store, index, link)) and not (link.leads and moved[1] in listed):
                yield index, " → ".join(moved), retargeted(index, link, *moved, store.root)

    def _requote(self, store: Store, index: Document) -> Iterator[_Step]:
        for entry in entries(store, index):
            if not entry.path or not entry.description or not any(map(self.scope.covers, (index.path, entry.path))):
                continue
            description = store.documents[entry.path].outline.description
            if description and MASK not in description and not _quotes(entry, description):
                is_outdated = any(_quotes(entry, old) for old in self.past.descriptions(entry.path))
                yield index, entry.path, rewording(entry, description) if is_outdated else []

    def _add_orphans(self, store: Store, index: Document) -> Iterator[_Step]:
        paths = {finding.path for finding in self.findings if finding.rule is ORPHAN and index is store.index}
        if lost := [note for note in store.notes if note.path in paths and not note.error and note.path.isprintable()]:
            # A lost sub-index comes first: the topics that it lists are found again with it.
            topics = [note for note in lost if store.roles[note.path] == "index"] or lost
            yield from ((holder, topic.path, [edit]) for holder, topic, edit in insertions(store, topics))

    def _drop_dead(self, store: Store, index: Document) -> Iterator[_Step]:
        for entry in entries(store, index) if (lines := self.lines(index, DEAD_INDEX_LINK)) else ():
            if not entry.path and entry.link.line in lines and entry.stands_alone:
                # A file that git ignores, or that is not committed yet, is not gone.
                target = self.snapshot.workspace.root / join(index.folder, target_path(entry.link))
                if not os.path.lexists(target) and not os.path.lexists(f"{target}.md"):
                    yield index, excerpt(entry.link.target), [removal(entry)]

    def _drop_repeats(self, store: Store, index: Document) -> Iterator[_Step]:
        """Drops a line that says nothing beyond the one that stays. Two different descriptions are the author's."""
        kept: dict[tuple[str | None, str], list[Entry]] = defaultdict(list)
        for entry in entries(store, index) if (lines := self.lines(index, DUPLICATE_INDEX_ENTRY)) else ():
            earlier = kept[entry.path, entry.link.target.partition("#")[2]]
            pairs = [*((entry, other) for other in earlier), *((other, entry) for other in earlier)]
            earlier.append(entry)
            spares = (one for one, other in pairs if _adds_nothing(store, one, other))
            if entry.path and entry.link.line in lines and (spare := next(spares, None)):
                earlier.remove(spare)
                yield index, entry.path, [removal(spare)]


def _quotes(entry: Entry, description: str) -> bool:
    return entry.description in (one_line(description), description_text(description, entry))


def _adds_nothing(store: Store, entry: Entry, other: Entry) -> bool:
    said = [other.description]
    if other.description and other.line < entry.line:  # A later line that only quotes the topic loses nothing.
        said.append(store.documents[entry.path or ""].outline.description)
    words = [cell for cell in entry.block.cells[1:] if cell not in other.block.cells] or [entry.description]
    return entry.stands_alone and all(any(word.casefold() in text.casefold() for text in said) for word in words)
