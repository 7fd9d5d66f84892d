"""Says where the user's store and this machine's store are kept."""

import os
from pathlib import Path
from typing import Literal

from memtend.errors import MemtendError
from memtend.stores.layouts import GENERIC
from memtend.stores.workspace import Workspace, workspace_of

ScopeName = Literal["project", "user", "machine"]
SCOPES: tuple[ScopeName, ...] = ("project", "user", "machine")
# Loadout's headings. The machine's also makes the commit hook block a copy of that store in any repo.
HEADINGS = {"project": "Memory", "user": "What is true of this person's work", "machine": GENERIC.local_title}
INDEX = "MEMORY.md"


def known_scope(scope: ScopeName) -> ScopeName:
    if scope not in SCOPES:
        raise MemtendError(f"unknown scope; choose one of {', '.join(SCOPES)}")
    return scope


def shown_path(workspace: Workspace, path: str) -> str:
    """A path that opens from the current folder: relative inside the current repo, else absolute."""
    file, here = workspace.root / path, Path.cwd().resolve()
    is_near = here.is_relative_to(workspace.root) or (file.is_relative_to(here) and bool(workspace_of().repo))
    return Path(os.path.relpath(file, here) if is_near else file).as_posix()


def scope_folder(scope: ScopeName) -> Path:
    """Of the user or the machine scope."""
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
    """The folder may be a repo, so that it syncs. A repo further up, such as one of dotfiles, is not its own."""
    folder = scope_folder(scope)
    return workspace_of(folder) if (folder / ".git").exists() else Workspace(folder, None)


def why_misplaced(project: Workspace) -> str | None:
    if project.repo and (folder := scope_folder("machine")).is_relative_to(project.root):
        return f"{folder} is inside this repo, so it is no machine store. Set MEMTEND_MACHINE_DIR to a folder outside"
    return None


def why_no_machine_store(project: Workspace) -> str | None:
    """It is never made in passing: in a container or a cloud session the fact would vanish with the disk."""
    if (scope_folder("machine") / INDEX).is_file():
        return why_misplaced(project)
    advice = "If this computer's disk outlasts the session, `memtend init --machine` makes one"
    return why_misplaced(project) or f"there is no machine store here. {advice}"
