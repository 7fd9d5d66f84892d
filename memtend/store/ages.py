"""How old a note is, as git tells it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from functools import cached_property

from memtend.git.log import commits
from memtend.git.repo import Repo


class Ages:
    def __init__(self, repo: Repo | None, folders: Sequence[str], commit: str | None = None) -> None:
        """Of the files in `folders`, at `commit` or else in the work tree."""
        self._repo, self._folders, self._commit = repo, folders, commit

    def last_changed(self, path: str) -> date | None:
        """The day of the last commit that changed the content.

        None outside git, for uncommitted edits, and where a shallow clone has cut that commit off.
        """
        return self._days.get(path)

    @cached_property
    def _tip(self) -> str | None:
        return self._commit or (self._repo.resolve("HEAD") if self._repo else None)

    @cached_property
    def _days(self) -> dict[str, date | None]:
        repo, tip = self._repo, self._tip
        if repo is None or not tip:
            return {}
        days: dict[str, date | None] = {} if self._commit else dict.fromkeys(repo.changed_paths(tip))
        later_names: dict[str, str] = {}
        folders = () if "" in self._folders else self._folders
        for commit in commits(repo, [tip], folders, rename_score=100):
            is_cut_off = repo.shallow and not commit.parents
            for change in commit.changes:
                path = later_names.get(change.path, change.path)
                if change.status == "R100":
                    later_names[change.old_path] = path
                elif change.status != "D":
                    days.setdefault(path, None if is_cut_off else commit.day)
        return days
