"""A snapshot holds the stores of one tree, under one config."""

from __future__ import annotations

import functools
import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import memtend
from memtend import checks
from memtend.checks.personal import holds_a_private_number
from memtend.code.ages import Ages
from memtend.code.files import Code
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE
from memtend.gate.brigade_config import with_brigade_config
from memtend.gate.code_repos import CodeRepos
from memtend.gate.config import CONFIG, SECRETS_BASELINE, read_settings
from memtend.git.trees import EditedTree, GitTree, Tree
from memtend.notes.cache import Cache, digest
from memtend.notes.document import Document, DocumentLoader, Screen
from memtend.stores.discovery import open_stores, with_instructions
from memtend.stores.layouts import LETTA
from memtend.stores.settings import EVIDENCE, Settings
from memtend.stores.sites import clues_in, find_sites, unlisted_sites
from memtend.stores.store import Site, Store
from memtend.stores.workspace import Workspace, files_on_disk

if TYPE_CHECKING:
    from memtend.code.records import Records

_OWN_FILES = frozenset({CONFIG, BASELINE, SECRETS_BASELINE, EVIDENCE})


class NoStoreError(MemtendError):
    def __init__(self, where: object) -> None:
        super().__init__(
            f"{where}: no memory store found (no MEMORY.md, CLAUDE.md or AGENTS.md, and no known layout). "
            "Start one with `memtend init --new`, or name one under [[stores]] in .memtend.toml"
        )


@dataclass(frozen=True, eq=False)
class Snapshot:
    workspace: Workspace
    tree: Tree
    settings: Settings
    loader: DocumentLoader
    code_repos: CodeRepos
    commit: str | None = None
    known_sites: Sequence[Site] = ()
    """The other side of a change has these stores, which this tree may no longer reveal by itself."""

    @cached_property
    def stores(self) -> list[Store]:
        settings = self.settings
        clues = clues_in(self.tree, lambda path: not settings.excludes(path))
        found = [*self.known_sites, *find_sites(self.tree, self.loader, clues), *self._letta_sites(), *settings.stores]
        found = [site for site in found if not site.layout.is_instructions and not site.is_unlisted]
        sites = list(with_brigade_config(self.workspace, self.tree, found)) if settings.reads_brigade_config else found
        sites += unlisted_sites(self.tree, self.loader, clues, sites)
        stores = open_stores(self.tree, self.loader, list(map(settings.applied_to, sites)), self._wants)
        return with_instructions(stores, self.tree, self.loader, clues, self._wants)

    def _letta_sites(self) -> list[Site]:
        """Recognises a Letta store by the repo's path, or by a config on disk that git may ignore."""
        root = self.workspace.root
        is_letta = root.parts[-4:-2] == (".letta", "agents") or (root / ".memfs.config.json").is_file()
        return [Site("", LETTA)] if is_letta and "MEMORY.md" in self.tree.paths else []

    @property
    def chosen_stores(self) -> list[Store]:
        """Returns the stores that `find` and `context` read. Advisory ones count only where there is no other."""
        notes = [store for store in self.stores if not store.layout.is_instructions]
        return [store for store in notes if store.layout.loaded or not store.layout.is_advisory] or notes

    def _wants(self, path: str) -> bool:
        return path not in _OWN_FILES and self.settings.wants(path)

    @cached_property
    def ages(self) -> Ages:
        return Ages(self.own_code, [store.root for store in self.stores])

    def code_of(self, store: Store) -> Code:
        return self.code_repos.for_store_at(store.root) or self.own_code

    @cached_property
    def own_code(self) -> Code:
        return Code(self.workspace.repo, self.tree, self.commit, cache=self.loader.cache)

    @cached_property
    def records(self) -> Records:
        from memtend.code.records import Records

        return Records(self.tree, self.stores, self.code_of, _screen_on_first_use(self.settings), self.commit)

    @cached_property
    def listing_digest(self) -> str:
        """Hashes the tree's paths, and also its kind, since line ends may differ between the disk and git."""
        return digest(type(self.tree).__name__, "\0".join(self.tree.paths))

    def require_stores(self) -> list[Store]:
        if not self.stores:
            raise NoStoreError(self.workspace.root)
        return self.stores

    def holds_any(self, paths: frozenset[str]) -> bool:
        """Tells whether any of the paths belongs to a store, or is a file that a store must report on."""
        behind = [document.path for store in self.stores for document in store.behind_links]
        own = ([*store.documents, *store.local_only, *store.leaky_names, *store.dead_symlinks] for store in self.stores)
        return not all(map(paths.isdisjoint, (behind, *own)))

    def store_of(self, path: str) -> Store | None:
        return next((store for store in self.stores if path in store.documents), None)

    def document(self, path: str) -> Document | None:
        store = self.store_of(path)
        return store.documents[path] if store else None

    def file(self, path: str) -> Document | None:
        """Returns any file of the tree, whereas `document` returns only the files of stores."""
        return self.loader.document(self.tree, path) if path in self.tree.paths else None

    def at(self, tree: Tree, commit: str | None = None, known_sites: Sequence[Site] = ()) -> Snapshot:
        """Returns a snapshot of another tree of the same workspace, under the same config."""
        return replace(self, tree=tree, commit=commit, known_sites=known_sites)

    def under(self, settings: Settings) -> Snapshot:
        """Returns a snapshot of the same tree under another config."""
        if settings == self.settings:
            return self
        is_same_screen = settings.credential_patterns == self.settings.credential_patterns
        loader = self.loader if is_same_screen else DocumentLoader(_screen_on_first_use(settings))
        return replace(self, settings=settings, loader=loader)

    def settings_before(self, parents: Sequence[Tree]) -> Settings:
        """Returns the settings of the first parent, or the defaults, with the credential patterns of both sides."""
        local, now = files_on_disk(self.workspace.root, CONFIG), self.settings
        is_ignored = local.paths and CONFIG not in self.tree.paths and self.workspace.git("a hook").ignores(CONFIG)
        try:
            old = read_settings(*parents[:1], *([local] if is_ignored else []))
            if old.secrets_baseline:
                from memtend.checks.credentials import read_secrets_baseline

                read_secrets_baseline(old.secrets_baseline)
        except MemtendError:  # The change may be the one that mends the file.
            old = Settings()
        patterns = tuple(dict.fromkeys([*now.credential_patterns, *old.credential_patterns]))
        return replace(old, credential_patterns=patterns, reads_brigade_config=now.reads_brigade_config)

    def edited(self, files: Mapping[str, bytes | None]) -> Snapshot:
        """Returns the snapshot as it would be with these files written or, for None, removed."""
        return self.at(EditedTree(self.tree, files), self.commit, [store.site for store in self.stores])

    def at_commit(self, commit: str) -> Snapshot:
        return self.at(self.workspace.commit_tree(commit), commit)


def of_work_tree(workspace: Workspace) -> Snapshot:
    return _open(workspace, workspace.work_tree())


def of_files(files: Mapping[str, bytes]) -> Snapshot:
    """Makes a snapshot of files that are only in memory. Its root is no folder, so nothing on the disk can count."""
    workspace = Workspace(Path(os.devnull), None)
    return _open(workspace, EditedTree(files_on_disk(workspace.root), files))


def of_staged(workspace: Workspace) -> Snapshot:
    repo = workspace.git("--staged")
    return _open(workspace, GitTree(repo, repo.staged_files()))


def of_commit(workspace: Workspace, commit: str, settings: Settings | None = None) -> Snapshot:
    return _open(workspace, workspace.commit_tree(commit), commit, settings)


def _open(workspace: Workspace, tree: Tree, commit: str | None = None, settings: Settings | None = None) -> Snapshot:
    # A config that is kept out of git still counts, where the checked tree has none.
    settings = settings or read_settings(tree, files_on_disk(workspace.root, CONFIG))
    loader = DocumentLoader(_screen_on_first_use(settings))
    if repo := workspace.repo:
        stamp = f"{zlib.crc32(repr((memtend.__version__, settings.credential_patterns, _code_times())).encode()):08x}"
        loader.cache = Cache(repo.common_dir / "memtend/cache", stamp, holds_a_private_number, loader.masked)
    return Snapshot(workspace, tree, settings, loader, CodeRepos(workspace), commit)


def _screen_on_first_use(settings: Settings) -> Screen:
    """A commit that touches only code screens no text, and should not pay for importing the screen."""
    screen = functools.cache(lambda: checks.load("credentials").screen_for(settings))
    return lambda text: screen()(text)


@functools.cache
def _code_times() -> list[int]:
    """Lists the installed code's file times, since an install from git can change it without a new version number."""
    folders = (
        *(Path(memtend.__file__).with_name(package) for package in ("text", "git", "notes", "stores", "code", "gate")),
        Path(checks.__file__).parent,
    )
    walks = (step for folder in folders for step in os.walk(folder) if "__pycache__" not in step[0])
    return sorted(os.stat(f"{folder}/{name}").st_mtime_ns for folder, _, names in walks for name in names)
