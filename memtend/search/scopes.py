"""Where the stores of each scope are: the project's, the user's and this machine's."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.edit.runner import require_writable
from memtend.edit.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.snapshot import NoStoreError, Snapshot, of_work_tree
from memtend.stores.layouts import GENERIC
from memtend.stores.settings import Patterns
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace, workspace_of
from memtend.text.paths import is_within, join

ScopeName = Literal["project", "user", "machine"]
SCOPES: tuple[ScopeName, ...] = ("project", "user", "machine")
# Loadout's headings. The machine's also makes the commit hook block a copy of that store in any repo.
HEADINGS = {"project": "Memory", "user": "What is true of this person's work", "machine": GENERIC.local_title}
INDEX = "MEMORY.md"


class Scoped(NamedTuple):
    scope: ScopeName
    snapshot: Snapshot
    store: Store

    def shown(self, path: str) -> str:
        return shown_path(self.snapshot.workspace, path)


class Target(NamedTuple):
    """A store to write to, which may have yet to be started."""

    scope: ScopeName
    workspace: Workspace
    root: str


def known_scope(scope: ScopeName) -> ScopeName:
    if scope not in SCOPES:
        raise MemtendError(f"unknown scope; choose one of {', '.join(SCOPES)}")
    return scope


def shown_path(workspace: Workspace, path: str) -> str:
    """A path that opens from the current folder: relative inside the current repo, else absolute."""
    file, here = workspace.root / path, Path.cwd().resolve()
    is_near = here.is_relative_to(workspace.root) or (file.is_relative_to(here) and bool(workspace_of().repo))
    return Path(os.path.relpath(file, here) if is_near else file).as_posix()


def folder_of(scope: ScopeName) -> Path:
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


def _own_workspace(scope: ScopeName) -> Workspace:
    """The folder may be a repo, so that it syncs. A repo further up, such as one of dotfiles, is not its own."""
    folder = folder_of(scope)
    return workspace_of(folder) if (folder / ".git").exists() else Workspace(folder, None)


def _shared_root(snapshot: Snapshot) -> str | None:
    """Where a workspace keeps a user scope of its own."""
    sharing = (store for store in snapshot.stores if store.layout.shared_scope)
    return next((join(store.site.project, store.layout.shared_scope) for store in sharing), None)


def project_stores(snapshot: Snapshot) -> list[Store]:
    shared = _shared_root(snapshot)
    return [store for store in snapshot.chosen_stores if store.root != shared]


def _nameable(snapshot: Snapshot) -> list[Store]:
    shared = _shared_root(snapshot)
    return [store for store in snapshot.stores if store.root != shared and not store.layout.is_instructions]


def _misplaced(project: Workspace) -> str | None:
    if project.repo and (folder := folder_of("machine")).is_relative_to(project.root):
        return f"{folder} is inside this repo, so it is no machine store. Set MEMTEND_MACHINE_DIR to a folder outside"
    return None


def why_no_machine_store(project: Workspace) -> str | None:
    """It is never made in passing: in a container or a cloud session the fact would vanish with the disk."""
    if (folder_of("machine") / INDEX).is_file():
        return _misplaced(project)
    advice = "If this computer's disk outlasts the session, `memtend init --machine` makes one"
    return _misplaced(project) or f"there is no machine store here. {advice}"


def start_machine_store(project: Workspace) -> Path:
    if reason := _misplaced(project):
        raise MemtendError(reason)
    workspace = _own_workspace("machine")
    with locked(workspace):
        for name, text in {".gitignore": "*\n", INDEX: f"# {HEADINGS['machine']}\n"}.items():
            if not os.path.lexists(workspace.root / name):
                write_file(workspace.root, name, text.encode())
    return workspace.root


def personal_scopes(project: Snapshot) -> list[tuple[ScopeName, Snapshot]]:
    """The user and machine stores that exist, apart from any that the project's own snapshot holds."""
    wanted: dict[ScopeName, bool] = {
        "user": _shared_root(project) is None,
        "machine": not why_no_machine_store(project.workspace),
    }
    roots = {project.workspace.root / store.root for store in project.chosen_stores}
    scopes = (scope for scope, applies in wanted.items() if applies and folder_of(scope) not in roots)
    return [(scope, of_work_tree(_own_workspace(scope))) for scope in scopes if (folder_of(scope) / INDEX).is_file()]


def own_scopes(project: Snapshot) -> list[tuple[ScopeName, Snapshot]]:
    """A repo's snapshot for each scope that it holds: a workspace has a user scope beside its projects."""
    if not (shared := _shared_root(project)):
        return [("project", project)]
    settings, pattern = project.settings, f"/{shared}/"
    without = replace(settings, exclude=(*settings.exclude, pattern))
    alone = replace(settings, include=Patterns((pattern,)))
    return [("project", replace(project, settings=without)), ("user", replace(project, settings=alone))]


def open_scopes(project: Snapshot, scope: ScopeName | None = None, store: str | None = None) -> list[Scoped]:
    """Every store that an agent here would read. `store` chooses among the project's."""
    own = project_stores(project)
    found = [
        Scoped("project", project, one) for one in ([named_store(project, _nameable(project), store)] if store else own)
    ]
    found += [Scoped("user", project, one) for one in project.chosen_stores if one not in own]
    found += [Scoped(name, snapshot, one) for name, snapshot in personal_scopes(project) for one in snapshot.stores]
    if not found:
        error = NoStoreError(project.workspace.root)
        if project.stores:
            error.args = ("there are no topics here, only instruction files; `memtend topics show PATH` prints one",)
        raise error
    return [scoped for scoped in found if scope in (None, scoped.scope)]


def named_store(snapshot: Snapshot, stores: Sequence[Store], name: str) -> Store:
    """By its folder, from here or from the repo root, or by one folder name of it, such as an agent's."""
    root = snapshot.workspace.root
    folders = {Path(name).resolve(), (root / name).resolve()}
    found = [store for store in stores if folders & {root / store.root, root / store.topic_folder}]
    found = found or [store for store in stores if name in store.root.split("/")]
    if len(found) != 1:
        roots = [store.root or "." for store in found or stores]
        advice = f"it fits {', '.join(roots)}" if found else suggestion(name, roots) if roots else "there is none"
        raise MemtendError(f"--store: `{name}` is not one store of this project; {advice}")
    return found[0]


def project_target(snapshot: Snapshot, store: str | None, likely: Sequence[Store] = ()) -> Target:
    """The one named, else the only one, else the one that we stand in, else the only `likely` one."""
    workspace = snapshot.workspace
    stores = [one for one in project_stores(snapshot) if one.layout.loaded or not one.layout.is_advisory]
    if store and (stores or any(store.strip("/") == one.root for one in _nameable(snapshot))):
        return Target("project", workspace, named_store(snapshot, _nameable(snapshot), store).root)
    if not stores:
        return Target("project", workspace, workspace.relative(store) if store else _free_folder(snapshot))
    here = Path.cwd().resolve()
    around = [one for one in stores if one.root and here.is_relative_to(workspace.root / one.root)][-1:]
    for candidates in (stores, around, likely):
        if len(candidates) == 1:
            return Target("project", workspace, candidates[0].root)
    roots = ", ".join(one.root or "." for one in stores)
    raise MemtendError(f"there are {len(stores)} stores here, so choose one with --store: {roots}")


def _free_folder(snapshot: Snapshot) -> str:
    """`memory` may be a package of the project's code, or a workspace's user scope."""
    is_taken = _shared_root(snapshot) or any(
        is_within(path, "memory") and not path.endswith((".md", ".gitkeep", ".memtend-tmp"))
        for path in snapshot.tree.paths
    )
    return ".memory" if is_taken else "memory"


def personal_target(project: Snapshot, scope: ScopeName) -> Target:
    if scope == "user" and (shared := _shared_root(project)) is not None:
        return Target(scope, project.workspace, shared)
    return Target(scope, _own_workspace(scope), "")


def opened(target: Target, snapshot: Snapshot | None = None) -> tuple[Snapshot, Store, dict[str, bytes]]:
    """The store as it is on disk now. If there is none, as it would be with the empty index that is also returned."""
    snapshot, started = snapshot or of_work_tree(target.workspace), {}
    if not any(store.site.key == (target.root, False) and not store.site.is_unlisted for store in snapshot.stores):
        index = join(target.root, INDEX)
        started = {index: f"# {HEADINGS[target.scope]}\n".encode()}
        refuse_unseen(snapshot, index)
        edited = snapshot.edited(started)
        shared = [replace(one.site, root=target.root) for one in snapshot.stores if one.layout.shared_scope][:1]
        snapshot = edited.at(edited.tree, None, [*edited.known_sites, *(shared if target.scope == "user" else ())])
    store = next((store for store in snapshot.stores if store.site.key == (target.root, False)), None)
    if store is None:
        raise MemtendError(f"{target.root or '.'}: no store can start there, since memtend leaves that folder out")
    require_writable(store)
    return snapshot, store, started


class UnseenFileError(MemtendError):
    """The file is left out of the store, or was made after the store was listed."""


def refuse_unseen(snapshot: Snapshot, path: str) -> None:
    """A new file must not replace one that the snapshot does not show, nor be one that git would never commit."""
    workspace = snapshot.workspace
    if workspace.repo and workspace.repo.ignores(path):
        raise MemtendError(f"{path}: git ignores it, so it would never be committed; choose another name or --store")
    if os.path.lexists(workspace.root / path):
        raise UnseenFileError(f"{path}: it exists, but is no topic of this store; choose another name")
