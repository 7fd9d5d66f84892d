"""What git knows about the past of files, asked for once and only when needed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from memtend.git.log import FileChange as FileChange
from memtend.git.log import authors, commits, renames_in, uncommitted
from memtend.git.repo import Listing, Repo
from memtend.git.runner import GitError


class Step(NamedTuple):
    """A commit, the edits that are not yet committed, or the change being judged."""

    number: int
    """Counted from the newest."""
    changes: Sequence[FileChange]
    commit: str = ""
    day: date | None = None
    time: float = float("inf")
    parents: Sequence[str] = ()


class Revision(NamedTuple):
    step: Step
    change: FileChange


class Fate(NamedTuple):
    """What became of a path that is gone."""

    step: Step
    new_path: str | None
    """Its name today, or None if it was deleted."""


class History:
    def __init__(self, repo: Repo | None, commit: str | None = None) -> None:
        """The history up to `commit`, or else up to the work tree."""
        self._repo, self._commit = repo, commit
        self._renames: dict[int, Mapping[str, str]] = {}
        self.is_unreadable = False
        """The clone lacks the trees of earlier commits."""

    @cached_property
    def tip(self) -> str | None:
        return self._commit or (self._repo.resolve("HEAD") if self._repo else None)

    @cached_property
    def uncommitted(self) -> list[FileChange]:
        return uncommitted(self._repo, self.tip) if self._repo and self.tip and not self._commit else []

    @cached_property
    def steps(self) -> Sequence[Step]:
        """Newest first, and never a parent before its child."""
        steps = [Step(0, self.uncommitted)]
        if not self._repo or not self.tip:
            return steps
        try:
            for commit in commits(self._repo, [self.tip]):
                steps.append(Step(len(steps), commit.changes, commit.id, commit.day, commit.time, commit.parents))
        except GitError:
            self.is_unreadable = True
        return steps

    @cached_property
    def revisions(self) -> Mapping[str, Sequence[Revision]]:
        """For each path, what the steps did to it, newest first."""
        found: dict[str, list[Revision]] = {}
        for step in self.steps:
            for change in step.changes:
                found.setdefault(change.path, []).append(Revision(step, change))
        return found

    @cached_property
    def removals(self) -> Mapping[str, Sequence[Step]]:
        """For each path that was ever deleted or renamed, the steps that did so, newest first."""
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            for change in step.changes:
                if change.status == "D":
                    found.setdefault(change.path, []).append(step)
        return found

    def is_of_the_team(self, address: str) -> bool:
        """Whether an e-mail address is that of someone who commits here."""
        return address.lower() in self._authors

    @cached_property
    def _authors(self) -> set[str]:
        return authors(self._repo, self.tip) if self._repo else set()

    def commits_since(self, day: date, paths: Iterable[str]) -> int:
        """How many commits after that day changed any of these files."""
        steps = (revision.step for path in paths for revision in self.revisions.get(path, ()))
        # Where a shallow clone ends, one commit seems to add every file.
        is_whole = not (self._repo and self._repo.shallow)
        return len({step.number for step in steps if step.day and step.day > day and (step.parents or is_whole)})

    def leads_to(self, earlier: Step, later: Step) -> bool:
        """Whether `later` builds on `earlier`. Commits on branches side by side do not, whatever their dates."""
        if earlier.number <= later.number or not later.commit:
            return earlier.number > later.number
        reached = set(later.parents)
        for step in self.steps[later.number + 1 : earlier.number]:
            if step.commit in reached:
                reached.update(step.parents)
        return earlier.commit in reached

    def after(self, commit: str) -> list[Step] | None:
        """The steps that a commit does not build on. None if it is no part of this history."""
        reached, later = {commit}, []
        for step in self.steps:
            if step.commit in reached:
                reached.update(step.parents)
            else:
                later.append(step)
        return later if len(later) < len(self.steps) else None

    def fates(self, paths: Iterable[str]) -> dict[str, Fate]:
        """For paths in `removals`: the last removal of each, and where its chain of renames ends."""
        fates: dict[str, Fate] = {}
        chains = {path: (path, self.removals[path][0]) for path in paths}
        while chains:
            self._learn_renames([step for _, step in chains.values()])
            for path, (name, step) in list(chains.items()):
                new_name = self._renames[step.number].get(name)
                if later := [other for other in self.removals.get(new_name or "", ()) if other.number < step.number]:
                    chains[path] = (new_name or "", later[-1])
                    continue
                del chains[path]
                # A file that was deleted under a later name may have been restored under it.
                is_back = name != path and self.revisions[name][0].change.status != "D"
                fates[path] = Fate(self.removals[path][0], new_name or (name if is_back else None))
        return fates

    def renames(self, step: Step) -> Mapping[str, str]:
        self._learn_renames([step])
        return self._renames[step.number]

    def _learn_renames(self, steps: Iterable[Step]) -> None:
        """Telling a rename from a deletion means comparing contents, so it is done for few commits."""
        wanted = {step.commit: step.number for step in steps if step.number not in self._renames}
        if self._repo and self.tip and wanted.pop("", None) is not None:
            self._renames[0] = self._repo.renames(self.tip)
        if self._repo and wanted:
            found = renames_in(self._repo, list(wanted))
            self._renames |= {number: found.get(commit, {}) for commit, number in wanted.items()}


class ChangeHistory(History):
    """A commit or a range as a history of its own, with one step from each tree that it starts from."""

    def __init__(self, files: Listing, parents: Sequence[Listing], renames: Mapping[str, str]) -> None:
        super().__init__(None)
        self.steps = [Step(number, _differences(parent, files)) for number, parent in enumerate(parents)]
        self._renames = {step.number: renames for step in self.steps}


def _differences(old: Listing, new: Listing) -> list[FileChange]:
    changes = []
    for path in sorted({path for path, _ in old.items() ^ new.items()}):
        status = "A" if path not in old else "M" if path in new else "D"
        changes.append(FileChange(status, path, path, *new.get(path, ("", "")), old.get(path, ("", ""))[1]))
    return changes
