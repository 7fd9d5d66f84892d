"""What the files of a store used to be called and used to say, for the lines that still refer to that."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property

from memtend.gate.snapshot import Snapshot
from memtend.git.log import FileChange, with_renames
from memtend.git.trees import GitTree
from memtend.notes.blocks import Link
from memtend.notes.document import Document, is_markdown
from memtend.stores.links import name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join


class Past:
    def __init__(self, now: Snapshot, since: Snapshot | None = None) -> None:
        """All of history up to `now`, or only the step from the commit `since`."""
        self._now, self._since, self._repo = now, since, now.workspace.repo

    def renamed(self, store: Store, note: Document, link: Link) -> tuple[str, str] | None:
        """For a dead link whose file lives on under another name: the old path and today's."""
        target = target_path(link)
        keys = [name_key(posixpath.normpath(join(base, target))) for base in (note.folder, store.root, "")]
        if link.kind != "markdown":
            keys.append(name_key(posixpath.basename(target)))
        found = (self._renames_by_key.get(key) for key in keys)
        return next((pair for pair in found if pair and pair[1] in store.documents), None)

    def descriptions(self, path: str) -> Iterator[str]:
        """Those that the file had in earlier versions."""
        for old_path, facts in self._versions.get(path, ()):
            assert self._repo
            yield self._now.loader.document(GitTree(self._repo, {old_path: facts}), old_path).outline.description

    @cached_property
    def _renames_by_key(self) -> dict[str, tuple[str, str]]:
        pairs = [(old, new) for old, new in self._renames.items() if old not in self._now.tree.paths]
        return {name_key(name): (old, new) for old, new in pairs for name in (posixpath.basename(old), old)}

    @cached_property
    def _base(self) -> Snapshot | None:
        """The commit that uncommitted work, or the merge, started from."""
        if self._since or not self._repo or self._now.commit:
            return self._since
        head = self._repo.resolve("HEAD")
        return self._now.at_commit(head) if head else None

    @cached_property
    def _changes(self) -> list[FileChange]:
        """Newest first."""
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
        """Git does not see a plain `mv` as a rename until both names are staged, so compare the text too."""
        base, now = self._base, self._now
        if not base or not base.commit or not self._repo:
            return {}
        gone = [path for path in base.tree.paths if path not in now.tree.paths and is_markdown(path)]
        if not gone:
            return {}
        new = [note for store in now.stores for note in store.notes if note.path not in base.tree.paths]
        by_mark = {mark: note.path for note in new for mark in _marks(note)}
        alike = {
            path: by_mark[mark]
            for path in gone
            for mark in _marks(base.loader.document(base.tree, path))
            if mark in by_mark
        }
        return alike | self._repo.renames(base.commit, now.commit)

    @cached_property
    def _versions(self) -> dict[str, dict[tuple[str, tuple[str, str]], None]]:
        """Today's path -> each earlier path with its mode and blob."""
        earlier = [(change.path, (change.mode, change.blob)) for change in self._changes if change.status != "D"]
        if self._since and isinstance(self._since.tree, GitTree):
            earlier = list(self._since.tree.paths.items())
        versions: dict[str, dict[tuple[str, tuple[str, str]], None]] = {}
        for path, facts in earlier:
            today = path if path in self._now.tree.paths else self._renames.get(path, path)
            versions.setdefault(today, {})[path, facts] = None
        return versions


def _marks(note: Document) -> list[tuple[str, str]]:
    """What tells that two files are one topic: the same name, or the same body."""
    marks = [("name", note.outline.identity), ("body", note.text[note.header.body_start :].strip())]
    return [mark for mark in marks if mark[1]]
