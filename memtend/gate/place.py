"""Finds the repos, or plain folders, that a command was pointed at."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memtend.errors import MemtendError
from memtend.git.repo import Repo, find_repo
from memtend.store.roles import INDEX_NAMES
from memtend.store.tree import DiskTree, folder_tree

_DEEPEST_TOPIC = 3


@dataclass(frozen=True)
class Place:
    root: Path
    repo: Repo | None
    code: Path | None = None
    """The repo that the notes are about, if the command line names one."""

    def work_tree(self) -> DiskTree:
        if self.repo and self.repo.bare:
            raise MemtendError(f"{self.root}: a bare repository has no work tree; run this in a clone")
        return DiskTree(self.root, self.repo.work_files()) if self.repo else folder_tree(self.root)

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


def place_of(folder: Path | None = None, code: Path | None = None) -> Place:
    """The repo that holds the folder (by default the current one), or else the folder itself."""
    folder = (folder or Path.cwd()).resolve()
    repo = find_repo(folder)
    return replace(Place(repo.root, repo) if repo else _plain(folder), code=code)


def places_of(paths: Sequence[str], code: Path | None = None) -> dict[Place, list[str]]:
    """Each place that the paths lie in, with the paths from its root. No path means all of the current one."""
    found: dict[Place, list[str]] = {}
    by_folder: dict[Path, Place] = {}
    for path in paths or ["."]:
        if not os.path.lexists(path):
            raise MemtendError(f"{path}: no such file or folder")
        folder = Path(path) if os.path.isdir(path) else Path(path).parent
        if folder not in by_folder:
            by_folder[folder] = place_of(folder)
        place = by_folder[folder]
        if paths and place.repo and (inside := place.relative(path)) and place.repo.ignores(inside):
            place = _plain(folder.resolve())  # Named on purpose, though git would never list it.
        if side_by_side := _repos_in(place):
            found |= {inner: [""] for inner in side_by_side}
        else:
            found.setdefault(place, []).append(place.relative(path) if paths else "")
    return {replace(place, code=code): inside for place, inside in found.items()}


def _plain(folder: Path) -> Place:
    """Outside git a folder of topics may lie below its index."""
    nearby = [folder, *folder.parents[:_DEEPEST_TOPIC]]
    indexed = (above for above in nearby if any((above / name).is_file() for name in INDEX_NAMES))
    return Place(next(indexed, folder), None)


def _repos_in(place: Place) -> list[Place]:
    """The repos in a plain folder that holds several side by side."""
    if place.repo or any((place.root / name).is_file() for name in INDEX_NAMES):
        return []
    return [place_of(marker.parent) for marker in sorted(place.root.glob("*/.git"))]
