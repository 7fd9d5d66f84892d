"""Finds the repo that a store is about, where the notes are kept apart from the code.

Only the user can name that repo. If a tracked file could, a cloned store could query any repo on the machine.
"""

import os
import re
from functools import cache, cached_property
from pathlib import Path

from memtend.code.files import Code
from memtend.errors import MemtendError
from memtend.git.repo import Repo, find_other_repo
from memtend.git.trees import DiskTree
from memtend.stores.workspace import Workspace
from memtend.text.paths import is_within

_CONFIG_KEYS = r"^memtend\.(.+\.)?code$"
_NAMED_AFTER_A_PATH = re.compile(r"-|[A-Za-z]--")


class CodeRepos:
    """Hands out one `Code` for each repo, which its stores and both sides of a change share."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._given = _required_repo(workspace.code, "--code") if workspace.code else None
        self.for_store_at, self._code_in = cache(self._find), cache(self._open)

    def _find(self, root: str) -> Code | None:
        """Returns the code that the store in this folder is about, or None if that is the repo which it is in."""
        workspace = self._workspace
        if repo := self._given or self._configured_repo(root):
            return self._code_in(repo)
        if self._is_auto_memory(workspace.root / root):
            repo = _project_of_auto_memory(workspace.root / root)
            return self._code_in(repo) if repo else Code(None, DiskTree(workspace.root, {}), is_apart=True)
        repo = None if workspace.repo else _repo_around(workspace.root)
        return self._code_in(repo) if repo else None

    def _open(self, repo: Repo) -> Code | None:
        is_own = self._workspace.repo and repo.root == self._workspace.repo.root
        return None if is_own else Code(repo, Workspace(repo.root, repo).work_tree(), is_apart=True)

    @cached_property
    def _git_config(self) -> dict[str, str]:
        return self._workspace.repo.own_config(_CONFIG_KEYS) if self._workspace.repo else {}

    def _configured_repo(self, root: str) -> Repo | None:
        """Reads git's `memtend.FOLDER.code` for the nearest folder that holds the store, or else `memtend.code`."""
        keys = {key.removeprefix("memtend.").removesuffix("code")[:-1].strip("/"): key for key in self._git_config}
        folder = max((folder for folder in keys if is_within(root, folder)), key=len, default=None)
        if folder is None or not (value := self._git_config[keys[folder]]):
            return None
        return _required_repo(self._workspace.root / os.path.expanduser(value), f"git config {keys[folder]}")

    def _is_auto_memory(self, folder: Path) -> bool:
        """Tells whether the folder is one of Claude Code's own, which are named after their project's path."""
        projects = folder.parent.parent
        if (projects.name, folder.name) != ("projects", "memory") or not _NAMED_AFTER_A_PATH.match(folder.parent.name):
            return False
        from memtend.stores.auto_memory import home

        # In any other repo the folder's name came with the clone, so it must not choose the code.
        return not self._workspace.repo or projects == (home() / "projects").resolve()


def _required_repo(folder: Path, source: str) -> Repo:
    """Returns the clone at a folder that the user named in `source`, or raises an error that says what is wrong."""
    if not os.path.isdir(folder):
        raise MemtendError(f"{source}: {folder}: no such folder")
    repo = find_other_repo(folder.resolve())
    if not repo or repo.bare:
        fault = "is a bare repository" if repo else "is in no git repository"
        raise MemtendError(f"{source}: {folder} {fault}; name a clone of the code")
    return repo


def _project_of_auto_memory(memory: Path) -> Repo | None:
    """Returns the clone that Claude Code worked in when it wrote this memory, if only one fits."""
    from memtend.stores.auto_memory import readings, recorded_path

    recorded = recorded_path(memory)
    folders = [recorded] if recorded else [folder for folder, rest in readings(memory.parent.name) if not rest]
    return _clone_at(folders[0]) if len(folders) == 1 else None


def _repo_around(folder: Path) -> Repo | None:
    """Returns the repo around a store that git ignores. A repo of dotfiles in the home folder does not count."""
    repo = _clone_at(folder)
    return repo if repo and repo.root != Path.home().resolve() else None


def _clone_at(folder: Path) -> Repo | None:
    try:
        repo = find_other_repo(folder.resolve()) if os.path.isdir(folder) else None
    except MemtendError:  # For example, git refuses a clone that belongs to another user.
        return None
    return repo if repo and not repo.bare else None
