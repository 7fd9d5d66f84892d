"""What git knows about the past of files, asked for once and only when needed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from memtend.git.log import Commit, commits, renames_in
from memtend.git.repo import Repo
from memtend.store import limits

_UNCOMMITTED = -1
"""Commits are numbered from the newest, so what the work tree did comes before 0."""


class Fate(NamedTuple):
    """What became of a path that is gone."""

    new_path: str | None
    """Its name today, or None if it was deleted."""
    commit: str = ""
    """The commit that took the path away. Empty while that is not committed."""
    day: date | None = None


class History:
    def __init__(self, repo: Repo | None, commit: str | None = None) -> None:
        """The history up to `commit`, or else up to the work tree."""
        self._repo, self._commit = repo, commit
        self._renames: dict[int, Mapping[str, str]] = {}

    def commits_since(self, day: date, paths: Iterable[str]) -> int:
        """How many commits after that day changed any of these files."""
        return len({number for path in paths for number in self._edits.get(path, ()) if self._log[number].day > day})

    def outlived(self, path: str, removed: str) -> bool:
        """Whether `path` was already committed when the file `removed` was last taken away."""
        return max(self._edits.get(path, [_UNCOMMITTED])) >= self.removals[removed][0]

    def ignored(self, paths: Collection[str]) -> set[str]:
        return self._repo.ignored(paths) if self._repo and paths else set()

    @cached_property
    def standing(self) -> set[str]:
        """The files that git still has. A sparse checkout shows only some of them."""
        if not self._repo or not self._tip:
            return set()
        return self._repo.committed_files(self._tip).keys() - self._removed_uncommitted

    @cached_property
    def removals(self) -> Mapping[str, Sequence[int]]:
        """For each path that was ever deleted or renamed, the numbers of the commits that did so, newest first."""
        found = {path: [_UNCOMMITTED] for path in self._removed_uncommitted}
        for number, commit in enumerate(self._log):
            for change in commit.changes:
                if change.status == "D":
                    found.setdefault(change.path, []).append(number)
        return found

    def fates(self, paths: Iterable[str]) -> dict[str, Fate]:
        """For paths in `removals`: the last removal of each, and where its chain of renames ends."""
        fates: dict[str, Fate] = {}
        chains = {path: (path, self.removals[path][0]) for path in paths}
        while chains:
            self._learn_renames({number for _, number in chains.values()})
            for path, (name, number) in list(chains.items()):
                new_name = self._renames[number].get(name)
                if later := [other for other in self.removals.get(new_name or "", ()) if other < number]:
                    chains[path] = (new_name or "", later[-1])
                    continue
                del chains[path]
                # A file that was deleted under a later name may have been restored under it.
                new_name = new_name or (name if name != path and name in self.standing else None)
                first = self.removals[path][0]
                commit = None if first == _UNCOMMITTED else self._log[first]
                fates[path] = Fate(new_name, commit.id, commit.day) if commit else Fate(new_name)
        return fates

    def _learn_renames(self, numbers: set[int]) -> None:
        """Telling a rename from a deletion means comparing contents, so it is done for few commits."""
        assert self._repo
        assert self._tip
        numbers = numbers - self._renames.keys()
        if _UNCOMMITTED in numbers:
            self._renames[_UNCOMMITTED] = self._repo.renames(self._tip)
        if wanted := {self._log[number].id: number for number in numbers - {_UNCOMMITTED}}:
            found = renames_in(self._repo, list(wanted))
            self._renames |= {number: found.get(commit, {}) for commit, number in wanted.items()}

    @cached_property
    def _tip(self) -> str | None:
        return self._commit or (self._repo.resolve("HEAD") if self._repo else None)

    @cached_property
    def _removed_uncommitted(self) -> set[str]:
        return self._repo.removed_paths(self._tip) if self._repo and self._tip and not self._commit else set()

    @cached_property
    def _log(self) -> list[Commit]:
        if not self._repo or not self._tip:
            return []
        log = commits(self._repo, [self._tip], most=limits.HISTORY_COMMITS)
        # Where a shallow clone ends, one commit seems to add every file.
        return [commit for commit in log if commit.parents or not self._repo.shallow]

    @cached_property
    def _edits(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, commit in enumerate(self._log):
            for change in commit.changes:
                found.setdefault(change.path, []).append(number)
        return found
