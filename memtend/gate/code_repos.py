"""Finds the code of notes that are kept apart from it.

Only the user can name it. If a tracked file could, a cloned store could ask questions of any repo on the machine.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from memtend.code.files import Code
from memtend.errors import MemtendError
from memtend.git.repo import Repo, find_other_repo
from memtend.git.trees import DiskTree
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace
from memtend.text.paths import is_within

_KEYS = r"^memtend\.(.+\.)?code$"
_NAMED_AFTER_A_PATH = re.compile(r"-|[A-Za-z]--")


class CodeRepos:
    """Stores that are about one repo share its `Code`, and so do both sides of a change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_store: dict[str, Code | None] = {}
        self._by_root: dict[Path, Code] = {}
        self._given = self._named(workspace.code, "--code") if workspace.code else None

    def of(self, store: Store) -> Code | None:
        """None if nothing points away from the repo that the store is in."""
        if store.root not in self._by_store:
            self._by_store[store.root] = self._find(store.root)
        return self._by_store[store.root]

    def _find(self, root: str) -> Code | None:
        workspace = self._workspace
        if repo := self._given or self._configured(root):
            return self._opened(repo)
        if self._is_auto_memory(workspace.root / root):
            repo = _worked_in(workspace.root / root)
            return self._opened(repo) if repo else Code(None, DiskTree(workspace.root, {}), is_apart=True)
        repo = None if workspace.repo else _ignoring(workspace.root)
        return self._opened(repo) if repo else None

    def _opened(self, repo: Repo) -> Code | None:
        if self._workspace.repo and repo.root == self._workspace.repo.root:
            return None
        if repo.root not in self._by_root:
            self._by_root[repo.root] = Code(repo, Workspace(repo.root, repo).work_tree(), is_apart=True)
        return self._by_root[repo.root]

    @cached_property
    def _settings(self) -> dict[str, str]:
        return self._workspace.repo.own_config(_KEYS) if self._workspace.repo else {}

    def _configured(self, root: str) -> Repo | None:
        """`memtend.FOLDER.code` for the nearest folder that holds the store, or else `memtend.code`."""
        keys = {key.removeprefix("memtend.").removesuffix("code")[:-1].strip("/"): key for key in self._settings}
        folder = max((folder for folder in keys if is_within(root, folder)), key=len, default=None)
        if folder is None or not (value := self._settings[keys[folder]]):
            return None
        return self._named(self._workspace.root / os.path.expanduser(value), f"git config {keys[folder]}")

    @staticmethod
    def _named(folder: Path, source: str) -> Repo:
        if not os.path.isdir(folder):
            raise MemtendError(f"{source}: {folder}: no such folder")
        repo = find_other_repo(folder.resolve())
        if not repo or repo.bare:
            fault = "is a bare repository" if repo else "is in no git repository"
            raise MemtendError(f"{source}: {folder} {fault}; name a clone of the code")
        return repo

    def _is_auto_memory(self, folder: Path) -> bool:
        projects = folder.parent.parent
        if (projects.name, folder.name) != ("projects", "memory") or not _NAMED_AFTER_A_PATH.match(folder.parent.name):
            return False
        from memtend.stores.auto_memory import home

        # In any other repo, the name of the folder is tracked.
        return not self._workspace.repo or projects == (home() / "projects").resolve()


def _worked_in(memory: Path) -> Repo | None:
    from memtend.stores.auto_memory import readings, recorded_path

    recorded = recorded_path(memory)
    folders = [recorded] if recorded else [folder for folder, rest in readings(memory.parent.name) if not rest]
    return _clone_at(folders[0]) if len(folders) == 1 else None


def _ignoring(folder: Path) -> Repo | None:
    """The repo of a store that is kept out of git. A repo of dotfiles in the home folder is nobody's code."""
    repo = _clone_at(folder)
    return repo if repo and repo.root != Path.home().resolve() else None


def _clone_at(folder: Path) -> Repo | None:
    try:
        repo = find_other_repo(folder.resolve()) if os.path.isdir(folder) else None
    except MemtendError:  # Such as a clone that belongs to another user.
        return None
    return repo if repo and not repo.bare else None
