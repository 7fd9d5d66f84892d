"""Chooses the store that new topics go to, and starts it if there is none."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memtend.edit.topics import unused_path
from memtend.edit.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.gate.scoped_stores import nameable_stores, named_store, open_scopes, project_stores, shared_root
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.stores.store import Store
from memtend.stores.workspace import (
    HEADINGS,
    INDEX,
    ScopeName,
    Workspace,
    scope_workspace,
    why_misplaced,
    workspaces_of,
)
from memtend.text.paths import is_within, join


class Target(NamedTuple):
    """Names a store to write to, which may have yet to be started."""

    scope: ScopeName
    workspace: Workspace
    root: str


def start_machine_store(project: Workspace) -> Path:
    if reason := why_misplaced(project):
        raise MemtendError(reason)
    workspace = scope_workspace("machine")
    with locked(workspace):
        for name, text in {".gitignore": "*\n", INDEX: f"# {HEADINGS['machine']}\n"}.items():
            if not os.path.lexists(workspace.root / name):
                write_file(workspace.root, name, text.encode())
    return workspace.root


def project_target(snapshot: Snapshot, store: str | None, likely: Sequence[Store] = ()) -> Target:
    """Chooses the store that is named, else the only one, else the current folder's, else the only `likely` one."""
    workspace = snapshot.workspace
    stores = [one for one in project_stores(snapshot) if one.layout.loaded or not one.layout.is_advisory]
    if store and (stores or any(store.strip("/") == one.root for one in nameable_stores(snapshot))):
        return Target("project", workspace, named_store(snapshot, nameable_stores(snapshot), store).root)
    if not stores:
        # `memory` may be a package of the code, or a workspace's user scope.
        inside = [path for path in snapshot.tree.paths if is_within(path, "memory")]
        is_taken = shared_root(snapshot) or not all(p.endswith((".md", ".gitkeep", ".memtend-tmp")) for p in inside)
        return Target("project", workspace, workspace.relative(store) if store else ".memory" if is_taken else "memory")
    here = Path.cwd().resolve()
    around = [one for one in stores if one.root and here.is_relative_to(workspace.root / one.root)][-1:]
    for candidates in (stores, around, likely):
        if len(candidates) == 1:
            return Target("project", workspace, candidates[0].root)
    roots = ", ".join(one.root or "." for one in stores)
    raise MemtendError(f"there are {len(stores)} stores here, so choose one with --store: {roots}")


def personal_target(project: Snapshot, scope: ScopeName) -> Target:
    if scope == "user" and (shared := shared_root(project)) is not None:
        return Target(scope, project.workspace, shared)
    return Target(scope, scope_workspace(scope), "")


def open_target(target: Target, snapshot: Snapshot | None = None) -> tuple[Snapshot, Store, dict[str, bytes]]:
    """Returns the snapshot, the store and, if the store has yet to be started, the file of its empty index."""
    snapshot, started = snapshot or of_work_tree(target.workspace), {}
    if not any(store.site.key == (target.root, False) and not store.site.is_unlisted for store in snapshot.stores):
        started = {unused_path(snapshot, join(target.root, INDEX)): f"# {HEADINGS[target.scope]}\n".encode()}
        edited = snapshot.edited(started)
        shared = [replace(one.site, root=target.root) for one in snapshot.stores if one.layout.shared_scope][:1]
        snapshot = edited.at(edited.tree, None, [*edited.known_sites, *(shared if target.scope == "user" else ())])
    store = next((store for store in snapshot.stores if store.site.key == (target.root, False)), None)
    if store is None:
        raise MemtendError(f"{target.root or '.'}: no store can start there, since memtend leaves that folder out")
    require_writable(store)
    return snapshot, store, started


def require_writable(store: Store) -> None:
    if store.layout.edits_refused:
        raise MemtendError(f"{store.root or '.'}: nothing was written: {store.layout.edits_refused}")


def workspace_of_scope(project: Snapshot, scope: ScopeName) -> Workspace:
    """Returns the repo or folder that holds the scope's store, which must exist unless it is the project's."""
    if scope == "project":
        return project.workspace
    if not (stores := open_scopes(project, scope)):
        raise MemtendError(f"there is no {scope} store here")
    return stores[0].snapshot.workspace


def repo_of_paths(paths: Sequence[str], code: Path | None) -> tuple[Workspace, list[str]]:
    """Returns the one repo that the paths lie in, and the paths from its root."""
    first, *others = workspaces_of(paths, code).items()
    if others:
        raise MemtendError("a fix works on one repo at a time; run it inside each")
    return first
