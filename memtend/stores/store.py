"""A store is an index and its topics, in one tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from memtend.git.trees import Tree, matching
from memtend.notes.blocks import Block, Link
from memtend.notes.document import Document, per_note
from memtend.stores.layouts import Layout
from memtend.stores.links import Resolver
from memtend.stores.roles import Role
from memtend.text.globs import matches
from memtend.text.paths import folder_of, join, within


@dataclass(frozen=True)
class Site:
    """Says where a store is and which layout it has, whichever tree it is read from."""

    root: str
    layout: Layout
    project: str = ""
    """This is the folder of the project that owns the store."""
    shared_folder: bool = False
    """The root also holds code or docs, so the store is the index, its memory folder and what they link to."""
    adopted: tuple[str, ...] = ()
    """In a shared folder, these further folders belong to the store, because its index links to theirs."""
    is_named: bool = False
    """The config names the store."""
    is_unlisted: bool = False
    """The store has no index, so only the name of its folder tells that it is memory."""

    @property
    def key(self) -> tuple[str, bool]:
        """Identifies the store across trees. The root is not enough, since the instruction files may share it."""
        return self.root, self.layout.is_instructions


@per_note
def opening_heading(index: Document) -> str:
    """Returns the first line without its `#`. It does not parse the index, which would slow every commit."""
    return index.text.lstrip().partition("\n")[0][:200].strip("# ")


@dataclass(frozen=True, eq=False)
class Store:
    site: Site
    tree: Tree
    documents: Mapping[str, Document]
    """This holds every file of the store by its path from the repo root, in path order."""
    roles: Mapping[str, Role]
    index_path: str | None
    """This is where the index is or should be. It is None if the layout has none."""
    neighbours: Sequence[Document] = ()
    """This store's wikilinks may also name these documents of other stores."""
    loaded_with: Document | None = None
    """This index of another store is loaded too, and counts towards this store's limit."""
    leaky_names: Mapping[str, str] = field(default_factory=dict)
    """This maps each file with a credential in its name or symlink to its masked path. Such a file is left out of
    `documents`, so that nothing else can print it."""
    behind_links: Sequence[Document] = ()
    """A symlink shows these files, which lie elsewhere in the repo, as part of the store."""
    dead_symlinks: Mapping[str, str] = field(default_factory=dict)
    """This maps each instruction file that is a symlink to nothing to its target, as written."""
    skills: Mapping[str, str] = field(default_factory=dict)
    """This maps each file of a skill to its SKILL.md. The paths that it cites may start at that file's folder."""
    installed: frozenset[str] = frozenset()
    """These skills and commands came from elsewhere and speak of other code, so their role is "other"."""

    @property
    def root(self) -> str:
        return self.site.root

    @property
    def layout(self) -> Layout:
        return self.site.layout

    @property
    def index(self) -> Document | None:
        return self.documents.get(self.index_path or "")

    @cached_property
    def indexes(self) -> list[Document]:
        """Returns the index, then its sub-indexes."""
        return sorted(self._with_role("index"), key=lambda document: document is not self.index)

    @cached_property
    def topics(self) -> list[Document]:
        return self._with_role("topic")

    @cached_property
    def records(self) -> list[Document]:
        """Returns the logs, archives and checkpoints, which only claim to be true of their own time."""
        return self._with_role("record")

    @cached_property
    def on_demand(self) -> list[Document]:
        """Returns the repo's own skills, commands, subagents and prompt files."""
        return self._with_role("on-demand")

    @cached_property
    def current_notes(self) -> list[Document]:
        """Returns the notes that claim to be true now, and so can be held against the code."""
        return [*self.indexes, *self.topics, *self.on_demand]

    @cached_property
    def notes(self) -> list[Document]:
        """Returns all that is read as memory."""
        return [*self.current_notes, *self.records]

    @cached_property
    def local_only(self) -> list[str]:
        """Returns the tracked files that the layout keeps to one person or machine. They may lie outside the root."""
        project, layout = self.site.project, self.layout
        named = matching(self.tree, project, layout.local_only)
        paths = {path for path in named if not matches(within(path, project), layout.shareable)}
        if self.index and opening_heading(self.index) == layout.local_title:
            paths.update(self.documents)
        return sorted(filter(self.tree.is_tracked, paths))

    @cached_property
    def loaded_indexes(self) -> list[Document]:
        """Returns the notes that an agent reads without following a link."""
        named = (*self.layout.indexes, *self.layout.loaded)
        paths = dict.fromkeys([self.index_path or "", *(join(self.root, name) for name in named)])
        return [self.documents[path] for path in paths if path in self.documents]

    @cached_property
    def index_bytes(self) -> int | None:
        """Returns what the layout's limit leaves for the index, once the shared scope's index is loaded."""
        limit = self.layout.index_bytes
        return max(1, limit - len(self.loaded_with.source.text.encode())) if limit and self.loaded_with else limit

    @property
    def topic_folder(self) -> str:
        return join(self.root, self.layout.topic_folder)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.tree, self.root, [*self.documents.values(), *self.neighbours])

    def resolve(self, document: Document, link: Link) -> str | None:
        found, skill = self.resolver.resolve(document.folder, link), self.skills.get(document.path)
        return found or (self.resolver.resolve(folder_of(skill), link) if skill else None)

    def is_status_page(self, note: Document) -> bool:
        return matches(within(note.path, self.root), self.layout.status_pages)

    def facts(self, document: Document) -> list[Block]:
        return self.layout.facts(document)

    def _with_role(self, role: Role) -> list[Document]:
        return [document for path, document in self.documents.items() if self.roles[path] == role]
