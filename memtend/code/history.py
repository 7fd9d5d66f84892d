"""Holds what git knows about the past of files. Git is asked once, and only when needed."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from memtend.git.log import Commit, ancestry, authors, commits, renames_in
from memtend.git.log import FileChange as FileChange
from memtend.git.repo import Listing, Repo
from memtend.git.runner import GitError
from memtend.notes.cache import Cache

_COMMITS_WORTH_CACHING = 50
"""It is quicker to ask git again for fewer new commits than this than to rewrite the cache."""


class Step(NamedTuple):
    """A step is a commit, the edits that are not yet committed, or the change being checked."""

    number: int
    """Steps are counted from the newest."""
    changes: Sequence[FileChange]
    commit: str = ""
    day: date | None = None
    time: float = float("inf")
    """This is when it was authored, which no rebase alters."""
    parents: Sequence[str] = ()


class Revision(NamedTuple):
    """A revision is what one step did to one file."""

    step: Step
    change: FileChange


class History:
    def __init__(
        self, repo: Repo | None, files: Callable[[], Listing], commit: str | None = None, cache: Cache | None = None
    ) -> None:
        """The history leads through `commit`, or else through HEAD, to these files."""
        self._repo, self._files, self._commit, self._cache = repo, files, commit, cache
        self._renames: dict[str, Mapping[str, str]] = {}
        self._changes_since = functools.cache(self._ask_for_changes)
        self.is_unreadable = False
        """It turns True if the clone lacks the trees of earlier commits."""

    @cached_property
    def tip(self) -> str | None:
        return self._commit or (self._repo.resolve("HEAD") if self._repo else None)

    @cached_property
    def committed(self) -> Listing:
        """Returns the files of the last commit."""
        return self._repo.committed_files(self.tip) if self._repo and self.tip else {}

    @cached_property
    def uncommitted(self) -> list[FileChange]:
        return differences(self.committed, self._files())

    @cached_property
    def steps(self) -> Sequence[Step]:
        """Lists the steps from the newest, and never a parent before its child. The first is not yet committed."""
        steps = [Step(0, self.uncommitted, parents=[self.tip] if self.tip else [])]
        try:
            for commit in self._log(self._repo, self.tip) if self._repo and self.tip else ():
                steps.append(Step(len(steps), commit.changes, commit.id, commit.day, commit.time, commit.parents))
        except GitError:
            self.is_unreadable = True
        return steps

    def _log(self, repo: Repo, tip: str) -> Iterable[Commit]:
        """Lists all commits. Git is slow to tell what each changed, so the cache keeps that."""
        if not self._cache or repo.shallow:
            return commits(repo, [tip])
        known: dict[str, tuple[Any, ...]] = self._cache.get_or("commits", "", {})
        order = ancestry(repo, tip) if known else {}
        missing = [name for name, parents in order.items() if name not in known or known[name][1] != parents]
        new = {each.id: each for each in commits(repo, missing or [tip], walk=not known)}
        if len(new) >= _COMMITS_WORTH_CACHING:
            paths = {change.path for each in new.values() for change in each.changes}
            leaky = {path for path in paths if self._cache.masked(path) != path}
            for name, day, parents, changes, time in new.values():
                if leaky.isdisjoint(change.path for change in changes):
                    known[name] = day, parents, list(map(tuple, changes)), time  # Plain tuples load far quicker.
            self._cache.put("commits", "", known, alone=True)
        return (new.get(name) or _as_commit(name, *known[name]) for name in order or new)

    @cached_property
    def revisions(self) -> Mapping[str, Sequence[Revision]]:
        return revisions_of(self.steps)

    def first_parent(self, step: Step) -> Step | None:
        older = (self.steps[number] for number in range(step.number + 1, len(self.steps)))
        return next((each for each in older if each.commit in step.parents[:1]), None)

    def last_removal(self, path: str) -> Step | None:
        return next((step for step, change in self.revisions.get(path, ()) if change.status == "D"), None)

    def changes_since(self, commit: str) -> list[FileChange] | None:
        """Lists what was done on the way from any other commit to today's files. It is None if git cannot tell."""
        return self._changes_since(commit) if commit != self.tip else self.uncommitted

    def _ask_for_changes(self, commit: str) -> list[FileChange] | None:
        assert self._repo
        try:
            between = [change for each in commits(self._repo, [f"{commit}...{self.tip}"]) for change in each.changes]
            # A merge can drop a change without listing it, so the two ends are compared too.
            return [*between, *self.uncommitted, *differences(self._repo.committed_files(commit), self._files())]
        except GitError:
            return None

    def is_of_the_team(self, address: str) -> bool:
        """Tells whether an e-mail address is that of someone who commits here."""
        return address.lower() in self._authors

    @cached_property
    def _authors(self) -> set[str]:
        return authors(self._repo, self.tip) if self._repo else set()

    def renames(self, step: Step) -> Mapping[str, str]:
        """Maps the old paths of the files that a step renamed to their new ones."""
        self.learn_renames([step])
        return self._renames.get(step.commit, {})

    def learn_renames(self, steps: Iterable[Step]) -> None:
        """Asks about many steps at once. Telling a rename from a deletion means comparing contents, which is slow."""
        wanted = {step.commit for step in steps} - self._renames.keys()
        if self._repo and self.tip and "" in wanted:
            self._renames[""] = self._repo.renames(self.tip)
        if self._repo and (ids := sorted(wanted - {""})):
            self._renames |= {commit: {} for commit in ids} | renames_in(self._repo, ids)


class ChangeHistory(History):
    """Shows a commit, a range or an edit as a history of its own, with one step from each tree that it starts from."""

    def __init__(self, files: Listing, parents: Sequence[Listing], renames: Mapping[str, str]) -> None:
        super().__init__(None, lambda: files)
        self.steps = [Step(number, differences(parent, files)) for number, parent in enumerate(parents)]
        self._renames = {"": renames}


def _as_commit(name: str, day: date, parents: tuple[str, ...], changes: list[tuple[str, ...]], time: int) -> Commit:
    return Commit(name, day, parents, list(map(FileChange._make, changes)), time)


def revisions_of(steps: Iterable[Step]) -> dict[str, list[Revision]]:
    """Lists for each path what the steps did to it, in their order."""
    found: dict[str, list[Revision]] = {}
    for step in steps:
        for change in step.changes:
            found.setdefault(change.path, []).append(Revision(step, change))
    return found


def differences(old: Listing, new: Listing) -> list[FileChange]:
    changes = []
    for path in sorted({path for path, _ in old.items() ^ new.items()}):
        status = "A" if path not in old else "M" if path in new else "D"
        changes.append(FileChange(status, path, path, *new.get(path, ("", "")), old.get(path, ("", ""))[1]))
    return changes
