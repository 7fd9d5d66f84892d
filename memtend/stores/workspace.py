"""Finds the repos, or plain folders, that a command was pointed at."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memtend.errors import MemtendError
from memtend.git.repo import Repo, find_repo
from memtend.git.trees import DiskTree, GitTree, folder_tree
from memtend.stores.roles import INDEX_NAMES

_DEEPEST_TOPIC = 3


@dataclass(frozen=True)
class Workspace:
    root: Path
    repo: Repo | None
    code: Path | None = None
    """The repo that the notes are about, if the command line names one."""

    def work_tree(self) -> DiskTree:
        if self.repo and self.repo.bare:
            raise MemtendError(f"{self.root}: a bare repository has no work tree; run this in a clone")
        if not (repo := self.repo):
            return folder_tree(self.root)
        files = repo.work_files()
        return DiskTree(self.root, files.tracked, GitTree(repo, files.absent), files.unchanged)

    def commit_tree(self, commit: str) -> GitTree:
        repo = self.git("reading a commit")
        return GitTree(repo, repo.committed_files(commit))

    def git(self, purpose: str) -> Repo:
        if self.repo is None:
            raise MemtendError(f"{self.root}: {purpose} needs a git repository, and this folder is in none")
        return self.repo

    def relative(self, path: str | Path) -> str:
        """A path from the command line as a path from the root. A symlink at its end is not followed."""
        full = Path(os.path.abspath(path))
        full = full.resolve() if full.is_dir() else full.parent.resolve() / full.name
        if not full.is_relative_to(self.root):
            raise MemtendError(f"{path}: it is outside {self.root}")
        return "" if full == self.root else full.relative_to(self.root).as_posix()


def files_on_disk(folder: Path, *names: str) -> DiskTree:
    """Those of the named files that are there, whatever git knows of them."""
    return DiskTree(folder, {name: False for name in names if (folder / name).is_file()})


def workspace_of(folder: Path | None = None, code: Path | None = None) -> Workspace:
    """The repo that holds the folder (by default the current one), or else the folder itself."""
    folder = (folder or Path.cwd()).resolve()
    repo = find_repo(folder)
    return replace(Workspace(repo.root, repo) if repo else _plain(folder), code=code)


def workspaces_of(paths: Sequence[str], code: Path | None = None) -> dict[Workspace, list[str]]:
    """Each workspace that the paths lie in, with the paths from its root. No path means all of the current one."""
    found: dict[Workspace, list[str]] = {}
    by_folder: dict[Path, Workspace] = {}
    for path in paths or ["."]:
        if not os.path.lexists(path):
            raise MemtendError(f"{path}: no such file or folder")
        folder = Path(path) if os.path.isdir(path) else Path(path).parent
        if folder not in by_folder:
            by_folder[folder] = workspace_of(folder)
        workspace = by_folder[folder]
        if paths and workspace.repo and (inside := workspace.relative(path)) and workspace.repo.ignores(inside):
            workspace = _plain(folder.resolve())  # Named on purpose, though git would never list it.
        if side_by_side := _repos_in(workspace):
            found |= {inner: [""] for inner in side_by_side}
        else:
            found.setdefault(workspace, []).append(workspace.relative(path) if paths else "")
    return {replace(workspace, code=code): inside for workspace, inside in found.items()}


def _plain(folder: Path) -> Workspace:
    """Outside git a folder of topics may lie below its index."""
    nearby = [folder, *folder.parents[:_DEEPEST_TOPIC]]
    indexed = (above for above in nearby if files_on_disk(above, *INDEX_NAMES).paths)
    return Workspace(next(indexed, folder), None)


def _repos_in(workspace: Workspace) -> list[Workspace]:
    """The repos in a plain folder that holds several side by side."""
    if workspace.repo or files_on_disk(workspace.root, *INDEX_NAMES).paths:
        return []
    return [workspace_of(marker.parent) for marker in sorted(workspace.root.glob("*/.git"))]
