"""Gathers the files of each site into a store."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from memtend.errors import MemtendError, UnreadableError
from memtend.store import limits
from memtend.store.document import Shelf, is_markdown
from memtend.store.model import Site, Store
from memtend.store.paths import is_within, join, matches, within
from memtend.store.resolver import Resolver
from memtend.store.roles import Role, is_never_memory, role_of
from memtend.store.sites import MEMORY_FOLDERS, holds_code, index_at
from memtend.store.tree import Tree, follow


def open_stores(tree: Tree, shelf: Shelf, sites: Sequence[Site], wanted: Callable[[str], bool]) -> list[Store]:
    """The sites that hold anything in this tree. `wanted` is the config's include and exclude."""
    paths = sorted(filter(wanted, tree.paths))
    sites = _without_sub_indexes(tree, shelf, sorted(sites, key=lambda site: site.root))
    taken: set[str] = set()
    stores = []
    for site in reversed(sites):  # Inner stores take their files first.
        members = [path for path in _members(tree, shelf, site, paths) if path not in taken]
        if len(members) > limits.STORE_FILES:
            raise MemtendError(
                f"{site.root or '.'}: {len(members):,} files are more than the limit of {limits.STORE_FILES:,} "
                "for one store; narrow it with `exclude` in .memtend.toml"
            )
        taken.update(members)
        if members:
            stores.append(_store(tree, shelf, site, members))
    return [_with_neighbours(store, stores) for store in reversed(stores)]


def _below(paths: Sequence[str], folder: str) -> Sequence[str]:
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] if folder else paths


def _without_sub_indexes(tree: Tree, shelf: Shelf, sites: Sequence[Site]) -> list[Site]:
    """A nested index that an index above it links to belongs to that one's store."""
    kept: list[Site] = []
    listed: set[str | None] = set()
    for number, site in enumerate(sites):
        index = index_at(tree, site.root)
        is_sub_index = (
            (index and index in listed)
            or site.root in listed
            or any(is_within(site.root, outer.root) and not outer.layout.allows_extra_keys for outer in kept)
        )
        if not is_sub_index or site.project != next(s for s in kept if is_within(site.root, s.root)).project:
            kept.append(site)
        if index and any(is_within(inner.root, site.root) for inner in sites[number + 1 :]):
            listed |= {path for path in _listed_by(tree, shelf, index) if path and is_within(path, site.root)}
    return kept


def _listed_by(tree: Tree, shelf: Shelf, index: str) -> set[str | None]:
    """What an index links to, also through the sub-indexes beside it."""
    document = shelf.document(tree, index)
    resolver = Resolver(tree, document.folder, ())
    listed = {resolver.resolve(document.folder, link) for link in document.links}
    for path in [path for path in listed if path and path.startswith(join(document.folder, "MEMORY-"))]:
        if path in tree.paths:
            listed |= {resolver.resolve(document.folder, link) for link in shelf.document(tree, path).links}
    return listed


def _members(tree: Tree, shelf: Shelf, site: Site, paths: Sequence[str]) -> Sequence[str]:
    inside = _below(paths, site.root)
    if not site.shared_folder:
        globs = site.layout.members
        return [path for path in inside if matches(within(path, site.root), globs)]
    own = [
        path
        for path in inside
        if path == index_at(tree, site.root) or (within(path, site.root).startswith("MEMORY-") and is_markdown(path))
    ]
    for name in MEMORY_FOLDERS:
        files = _below(paths, folder := join(site.root, name))
        notes = [path for path in files if is_markdown(path)]
        is_package = holds_code([within(path, folder) for path in files]) or 2 * len(notes) < len(files)
        own += notes if is_package else files
    return sorted({*own, *(_linked_notes(tree, shelf, site, own) & set(inside))})


def _linked_notes(tree: Tree, shelf: Shelf, site: Site, own: Sequence[str]) -> set[str]:
    resolver = Resolver(tree, site.root, ())
    found = (
        resolver.resolve(document.folder, link)
        for document in (shelf.document(tree, path) for path in own if is_markdown(path))
        for link in document.links
        if link.is_explicit or (link.leads and is_markdown(link.target) and document.folder == site.root)
    )
    return {path for path in found if path and is_markdown(path) and not is_never_memory(path.rpartition("/")[2])}


def _store(tree: Tree, shelf: Shelf, site: Site, members: Sequence[str]) -> Store:
    known = set(members)
    roles: dict[str, Role] = {
        path: "other" if _is_alias(tree, path, known) else role_of(within(path, site.root), site.layout)
        for path in members
    }
    index = (index_at(tree, site.root) or join(site.root, "MEMORY.md")) if site.layout.has_index else None
    return Store(site, tree, {path: shelf.document(tree, path) for path in members}, roles, index)


def _is_alias(tree: Tree, path: str, members: set[str]) -> bool:
    """A symlink to another file of the store is that file again, not a second topic."""
    try:
        target = follow(tree, path)
    except UnreadableError:
        return False
    return target != path and target in members


def _with_neighbours(store: Store, stores: Sequence[Store]) -> Store:
    if not store.layout.links_across_stores:
        return store
    peers = [peer for peer in stores if peer is not store and peer.site.project == store.site.project]
    return replace(store, neighbours=[document for peer in peers for document in peer.documents.values()])
