"""Opens the stores that an agent reads: the project's, the user's and this machine's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.snapshot import NoStoreError, Snapshot, of_work_tree
from memtend.stores.settings import Patterns
from memtend.stores.store import Store
from memtend.stores.workspace import INDEX, ScopeName, scope_folder, scope_workspace, shown_path, why_no_machine_store
from memtend.text.paths import join


class Scoped(NamedTuple):
    scope: ScopeName
    snapshot: Snapshot
    store: Store

    def shown(self, path: str) -> str:
        return shown_path(self.snapshot.workspace, path)


def shared_root(snapshot: Snapshot) -> str | None:
    """Where a workspace keeps a user scope of its own."""
    sharing = (store for store in snapshot.stores if store.layout.shared_scope)
    return next((join(store.site.project, store.layout.shared_scope) for store in sharing), None)


def project_stores(snapshot: Snapshot) -> list[Store]:
    shared = shared_root(snapshot)
    return [store for store in snapshot.chosen_stores if store.root != shared]


def nameable_stores(snapshot: Snapshot) -> list[Store]:
    shared = shared_root(snapshot)
    return [store for store in snapshot.stores if store.root != shared and not store.layout.is_instructions]


def personal_scopes(project: Snapshot) -> list[tuple[ScopeName, Snapshot]]:
    """The user and machine stores that exist, apart from any that the project's own snapshot holds."""
    wanted: dict[ScopeName, bool] = {
        "user": shared_root(project) is None,
        "machine": not why_no_machine_store(project.workspace),
    }
    roots = {project.workspace.root / store.root for store in project.chosen_stores}
    scopes = (scope for scope, applies in wanted.items() if applies and scope_folder(scope) not in roots)
    return [
        (scope, of_work_tree(scope_workspace(scope))) for scope in scopes if (scope_folder(scope) / INDEX).is_file()
    ]


def own_scopes(project: Snapshot) -> list[tuple[ScopeName, Snapshot]]:
    """A repo's snapshot for each scope that it holds: a workspace has a user scope beside its projects."""
    if not (shared := shared_root(project)):
        return [("project", project)]
    settings, pattern = project.settings, f"/{shared}/"
    without = replace(settings, exclude=(*settings.exclude, pattern))
    alone = replace(settings, include=Patterns((pattern,)))
    return [("project", replace(project, settings=without)), ("user", replace(project, settings=alone))]


def open_scopes(project: Snapshot, scope: ScopeName | None = None, store: str | None = None) -> list[Scoped]:
    """Every store that an agent here would read. `store` chooses among the project's."""
    own = project_stores(project)
    found = [
        Scoped("project", project, one)
        for one in ([named_store(project, nameable_stores(project), store)] if store else own)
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
