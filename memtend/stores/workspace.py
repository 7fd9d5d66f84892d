"""Finds the repos, or plain folders, that a command works in: those that it names, the user's and the machine's."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.errors import MemtendError
from memtend.git.repo import Repo, find_repo
from memtend.git.trees import DiskTree, GitTree, folder_tree
from memtend.stores.layouts import GENERIC
from memtend.stores.roles import INDEX_NAMES

ScopeName = Literal["project", "user", "machine"]
SCOPES: tuple[ScopeName, ...] = ("project", "user", "machine")
# Loadout's headings. The machine's also makes the commit hook block a copy of that store in any repo.
HEADINGS = {"project": "Memory", "user": "What is true of this person's work", "machine": GENERIC.local_title}
INDEX = "MEMORY.md"
_MOST_LEVELS_BELOW_INDEX = 3


class Workspace(NamedTuple):
    """A workspace is a git repo, or a plain folder outside git, that may hold stores."""

    root: Path
    repo: Repo | None
    code: Path | None = None
    """The notes are about this repo, if the command line names one."""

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
        """Returns the repo, or raises an error which says that `purpose` needs one."""
        if self.repo is None:
            raise MemtendError(f"{self.root}: {purpose} needs a git repository, and this folder is in none")
        return self.repo

    def relative(self, path: str | Path) -> str:
        """Turns a path from the command line into a path from the root. A symlink at its end is not followed."""
        full = Path(os.path.abspath(path))
        full = full.resolve() if full.is_dir() else full.parent.resolve() / full.name
        if not full.is_relative_to(self.root):
            raise MemtendError(f"{path}: it is outside {self.root}")
        return "" if full == self.root else full.relative_to(self.root).as_posix()


def files_on_disk(folder: Path, *names: str) -> DiskTree:
    """Returns a tree of those named files that exist on disk, whatever git knows of them."""
    return DiskTree(folder, {name: False for name in names if (folder / name).is_file()})


def workspace_of(folder: Path | None = None, code: Path | None = None) -> Workspace:
    """Returns the repo that holds the folder (by default the current one), or else the folder itself."""
    folder = (folder or Path.cwd()).resolve()
    repo = find_repo(folder)
    return Workspace(repo.root, repo, code) if repo else _workspace_outside_git(folder)._replace(code=code)


def workspaces_of(paths: Sequence[str], code: Path | None = None) -> dict[Workspace, list[str]]:
    """Groups the paths by workspace, and makes them relative to its root. No path means all of the current one."""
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
            workspace = _workspace_outside_git(folder.resolve())  # The user named it, although git ignores it.
        if side_by_side := _repos_in(workspace):
            found |= {inner: [""] for inner in side_by_side}
        else:
            found.setdefault(workspace, []).append(workspace.relative(path) if paths else "")
    return {workspace._replace(code=code): inside for workspace, inside in found.items()}


def _workspace_outside_git(folder: Path) -> Workspace:
    """Roots the workspace at a nearby folder above that has an index, since topics may lie below theirs."""
    nearby = [folder, *folder.parents[:_MOST_LEVELS_BELOW_INDEX]]
    indexed = (above for above in nearby if files_on_disk(above, *INDEX_NAMES).paths)
    return Workspace(next(indexed, folder), None)


def _repos_in(workspace: Workspace) -> list[Workspace]:
    """Returns the repos in a plain folder that holds several side by side."""
    if workspace.repo or files_on_disk(workspace.root, *INDEX_NAMES).paths:
        return []
    return [workspace_of(marker.parent) for marker in sorted(workspace.root.glob("*/.git"))]


def known_scope(scope: ScopeName) -> ScopeName:
    if scope not in SCOPES:
        raise MemtendError(f"unknown scope; choose one of {', '.join(SCOPES)}")
    return scope


def shown_path(workspace: Workspace, path: str) -> str:
    """Returns a path that opens from the current folder: relative inside the current repo, else absolute."""
    file, here = workspace.root / path, Path.cwd().resolve()
    is_near = here.is_relative_to(workspace.root) or (file.is_relative_to(here) and bool(workspace_of().repo))
    return Path(os.path.relpath(file, here) if is_near else file).as_posix()


def scope_folder(scope: ScopeName) -> Path:
    """Returns the folder of the user's or the machine's store."""
    import platformdirs

    variable = f"MEMTEND_{scope.upper()}_DIR"
    if given := os.environ.get(variable):
        folder = Path(os.path.expanduser(given))
        if not folder.is_absolute():
            raise MemtendError(f"{variable} must be an absolute path, or each folder would have its own {scope} store")
        return folder.resolve()
    locate = platformdirs.user_data_path if scope == "user" else platformdirs.user_state_path
    return (locate("memtend", appauthor=False, roaming=scope == "user") / scope / "memory").resolve()


def scope_workspace(scope: ScopeName) -> Workspace:
    """Opens a scope's folder, which may be a repo. A repo further up, such as one of dotfiles, is not its own."""
    folder = scope_folder(scope)
    return workspace_of(folder) if (folder / ".git").exists() else Workspace(folder, None)


def why_misplaced(project: Workspace) -> str | None:
    if project.repo and (folder := scope_folder("machine")).is_relative_to(project.root):
        return f"{folder} is inside this repo, so it is no machine store. Set MEMTEND_MACHINE_DIR to a folder outside"
    return None


def why_no_machine_store(project: Workspace) -> str | None:
    """Says why the machine store cannot be used. It is never made in passing, since a container's disk vanishes."""
    if (scope_folder("machine") / INDEX).is_file():
        return why_misplaced(project)
    advice = "If this computer's disk outlasts the session, `memtend init --machine` makes one"
    return why_misplaced(project) or f"there is no machine store here. {advice}"
