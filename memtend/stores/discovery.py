"""Gathers the files of each site into a store."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memtend import limits
from memtend.errors import MemtendError
from memtend.git.trees import Tree, below, file_behind, matching, starting_with
from memtend.notes.document import DocumentLoader, is_markdown
from memtend.stores import instructions
from memtend.stores.layouts import INSTRUCTIONS
from memtend.stores.links import Resolver, target_path
from memtend.stores.roles import is_never_memory, role_of
from memtend.stores.sites import MEMORY_FOLDERS, holds_code, index_at
from memtend.stores.store import Site, Store
from memtend.text.globs import matches
from memtend.text.paths import folder_of, folders_above, is_within, join, leaves_the_repo, name_of, resolved, within


def open_stores(
    tree: Tree, loader: DocumentLoader, sites: Sequence[Site], wanted: Callable[[str], bool]
) -> list[Store]:
    """Returns a store for each site that has files in this tree. `wanted` applies the config's include and exclude."""
    sites = _merge_nested_sites(tree, loader, sorted(sites, key=lambda site: site.root))
    taken: set[str] = set()
    stores = []
    for site in reversed(sites):  # Inner stores take their files first.
        members = [path for path in _files_of_site(tree, loader, site, wanted) if path not in taken]
        if len(members) > limits.STORE_FILES:
            raise MemtendError(
                f"{site.root or '.'}: {len(members):,} files are more than the limit of {limits.STORE_FILES:,} "
                "for one store; narrow it with `exclude` in .memtend.toml"
            )
        taken.update(members)
        if members:
            stores.append(_build_store(tree, loader, site, members))
    return [_with_neighbours(store, stores) for store in reversed(stores)]


def with_instructions(
    stores: Sequence[Store], tree: Tree, loader: DocumentLoader, clues: Sequence[str], wanted: Callable[[str], bool]
) -> list[Store]:
    """Returns the stores and, last, one for the instruction files. A note that those import stays in its own store."""
    named = list(filter(instructions.is_instruction_file, clues))
    loaded = set(instructions.instruction_files(tree, loader, named, wanted))
    on_demand = instructions.files_loaded_on_demand(tree, clues, wanted) - loaded
    on_demand = {path for path in on_demand if all(path not in store.documents for store in stores)}
    loaded = {path for path in loaded if all(store.roles.get(path, "other") == "other" for store in stores)}
    links = {path: target for path in filter(wanted, named) if (target := tree.symlink(path))}
    dead = {path: target for path, target in links.items() if _is_missing(tree, resolved(folder_of(path), target))}
    if not loaded and not on_demand and not dead:
        return list(stores)
    taken = {*loaded, *filter(tree.symlink, named)}
    kept = [store if taken.isdisjoint(store.documents) else _without_other_files(store, taken) for store in stores]
    others = [note for store in kept for note in store.notes]  # A rule may name a topic in a wikilink.
    store = _build_store(tree, loader, Site("", INSTRUCTIONS), sorted(loaded | on_demand))
    skills = instructions.skill_files(on_demand)
    installed, roles = instructions.installed_files(tree, loader, on_demand, skills), dict(store.roles)
    for path in roles.keys() - taken:
        is_own = path not in installed and instructions.gives_instructions(path, skills.get(path))
        roles[path] = "on-demand" if is_own else "other"
    store = replace(store, roles=roles, neighbours=others, skills=skills, installed=installed, dead_symlinks=dead)
    return [*kept, store]


def _is_missing(tree: Tree, path: str) -> bool:
    return not (path in tree.paths or leaves_the_repo(path) or below(tree, path))


def _without_other_files(store: Store, paths: set[str]) -> Store:
    """Returns the store without those of the paths that it does not read as memory."""
    kept = [path for path in store.documents if path not in paths or store.roles[path] != "other"]
    documents, roles = {path: store.documents[path] for path in kept}, {path: store.roles[path] for path in kept}
    return replace(store, documents=documents, roles=roles)


def _merge_nested_sites(tree: Tree, loader: DocumentLoader, sites: Sequence[Site]) -> list[Site]:
    """Drops each nested site that an index above it links to, since its files belong to the outer store."""
    kept: dict[str, Site] = {}
    listed: set[str | None] = set()
    holding_others = {folder for site in sites for folder in folders_above(site.root)}
    for site in sites:
        index = _index_of(tree, site)
        outer = next((kept[folder] for folder in folders_above(site.root) if folder in kept), None)
        is_listed = (index and index in listed) or site.root in listed
        if not outer or not (is_listed or not outer.layout.allows_extra_keys) or _stands_alone(site, outer):
            kept[site.root] = site
        elif outer.shared_folder:
            kept[outer.root] = replace(outer, adopted=(*outer.adopted, site.root))
        if index and site.root in holding_others:
            listed |= {path for path in _paths_linked_from(tree, loader, index) if path and is_within(path, site.root)}
    return list(kept.values())


def _stands_alone(site: Site, outer: Site) -> bool:
    """Tells whether a nested store would lose its layout or its topics as a part of the outer one."""
    layout, inside = site.layout, within(join(site.root, "MEMORY.md"), outer.root)
    if outer.layout.is_advisory:
        return site.is_named or not matches(inside, outer.layout.records)
    if site.is_named or layout.owns_project or layout.shared_scope or not layout.has_index:
        return True
    is_out_of_reach = role_of(inside, outer.layout) == "other"
    return outer.layout.allows_extra_keys and (site.shared_folder or is_out_of_reach)


def _index_of(tree: Tree, site: Site) -> str | None:
    named = (join(site.root, name) for name in site.layout.indexes)
    return next((path for path in named if path in tree.paths), None) or index_at(tree, site.root)


def _paths_linked_from(tree: Tree, loader: DocumentLoader, index: str) -> set[str | None]:
    """Returns what an index links to, directly or through the sub-indexes beside it."""
    document = loader.document(tree, index)
    resolver = Resolver(tree, document.folder, ())
    listed = {resolver.resolve(document.folder, link) for link in document.links}
    sub_indexes = listed.intersection(starting_with(tree, join(document.folder, "MEMORY-")))
    links = (link for path in filter(None, sub_indexes) for link in loader.document(tree, path).links)
    return listed | {resolver.resolve(document.folder, link) for link in links}


def _files_of_site(tree: Tree, loader: DocumentLoader, site: Site, wanted: Callable[[str], bool]) -> list[str]:
    """Returns a site's files. Among code, those are the index, the memory folders and the notes that they link to."""
    if not site.shared_folder:
        return list(filter(wanted, matching(tree, site.root, site.layout.members)))
    own = [index] if (index := index_at(tree, site.root)) else []
    own += filter(is_markdown, starting_with(tree, join(site.root, "MEMORY-")))
    for folder in (*(join(site.root, name) for name in MEMORY_FOLDERS), *site.adopted):
        files = below(tree, folder)
        notes = [path for path in files if is_markdown(path)]
        is_package = 2 * len(notes) < len(files) or holds_code([within(path, folder) for path in files])
        own += notes if is_package else files
    own = list(filter(wanted, own))
    return sorted({*own, *filter(wanted, _linked_notes(tree, loader, site, own))})


def _linked_notes(tree: Tree, loader: DocumentLoader, site: Site, own: Sequence[str]) -> set[str]:
    """Returns the other Markdown files below the site's root that its own notes link to."""
    others = {path for path in below(tree, site.root) if is_markdown(path)}.difference(own)
    others = {path for path in others if not is_never_memory(name_of(path))}
    names = {name_of(path).removesuffix(".md") for path in others}
    documents = (loader.document(tree, path) for path in own if names and is_markdown(path))
    resolver = Resolver(tree, site.root, ())
    return others.intersection(
        resolver.resolve(document.folder, link)
        for document in documents
        for link in document.links
        if link.is_explicit or (link.leads and is_markdown(link.target) and document.folder == site.root)
        # Nearly every link leads to a topic, and its name alone shows that.
        if name_of(target_path(link)).removesuffix(".md") in names
    )


def _build_store(tree: Tree, loader: DocumentLoader, site: Site, members: Sequence[str]) -> Store:
    links = {path: target for path in members if (target := tree.symlink(path))}
    names = ((path, loader.masked(path), links.get(path, "")) for path in members)
    leaky = {path: masked for path, masked, target in names if masked != path or loader.masked(target) != target}
    members = [path for path in members if path not in leaky]
    known = set(members)
    # A symlink to another file of the store is that file again, and not a second topic.
    aliases = {path for path in links if path in known and file_behind(tree, path) in known}
    roles = {path: "other" if path in aliases else role_of(within(path, site.root), site.layout) for path in members}
    behind = {file for path in links if path in known for file in _files_behind_symlink(tree, path)} - known
    expected = join(site.root, next(iter(site.layout.indexes), "MEMORY.md"))
    index = (_index_of(tree, site) or expected) if site.layout.has_index else None
    documents = {path: loader.document(tree, path) for path in members}
    shown = [loader.document(tree, path) for path in sorted(behind)]
    return Store(site, tree, documents, roles, index, leaky_names=leaky, behind_links=shown)


def _files_behind_symlink(tree: Tree, link: str) -> list[str]:
    """Returns the file that a symlink leads to, or the Markdown files of the folder that it leads to."""
    if file := file_behind(tree, link):
        return [file]
    folder = resolved(folder_of(link), tree.symlink(link) or "")
    return [] if is_within(link, folder) else list(filter(is_markdown, below(tree, folder)))


def _with_neighbours(store: Store, stores: Sequence[Store]) -> Store:
    """Tells a project's store about the shared store that is loaded with it, and the shared one about the projects."""
    if not store.layout.shared_scope:
        return store
    shared = join(store.site.project, store.layout.shared_scope)
    scopes = (peer for peer in stores if peer.layout.shared_scope and peer.site.project == store.site.project)
    peers = [peer for peer in scopes if (peer.root == shared) != (store.root == shared)]
    return replace(
        store,
        neighbours=[document for peer in peers for document in peer.documents.values()],
        loaded_with=next((peer.index for peer in peers if peer.root == shared), None),
    )
