"""Recognises where the stores of a tree are, and the layout of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from memtend.git.trees import NEVER_SEARCHED, Tree, below, matching
from memtend.notes.document import Document, DocumentLoader, is_markdown, per_note
from memtend.stores import instructions, layouts
from memtend.stores.roles import INDEX_NAMES, is_never_memory, role_of
from memtend.stores.store import Site, opening_heading
from memtend.text.globs import matches
from memtend.text.markers import BULLET
from memtend.text.paths import folder_of, is_within, join, name_of, within

MEMORY_FOLDERS = ("memory", ".memory", "memories")
_SKIPPED_FOLDERS = NEVER_SEARCHED | {"vendor", "third_party", "fixtures", "testdata", "templates", ".systemx"}
_MANIFESTS = frozenset(
    """pyproject.toml setup.py package.json go.mod Cargo.toml pom.xml build.gradle build.gradle.kts Gemfile
    composer.json CMakeLists.txt mix.exs Package.swift pubspec.yaml deno.json mkdocs.yml __init__.py""".split()
)
_SOURCE_FILES = tuple(
    """.py .js .jsx .ts .tsx .mjs .go .rs .java .kt .scala .c .h .cc .cpp .cs .swift .rb .php .ex .dart .lua
    .vue .svelte .zig .hs .tf .ipynb""".split()
)
_SOURCE_FOLDERS = ("src/", "lib/", "app/", "apps/", "pkg/", "cmd/", "internal/", "packages/", "tests/")
_SIGNS = {mark.sign for layout in layouts.BY_NAME.values() for mark in layout.marks if "emor" not in mark.sign}
_FRAGMENTS = ("emor", "EMOR", "system/", "persona.md", *_SIGNS, *instructions.PATH_FRAGMENTS)
_MAY_REVEAL_A_STORE = re.compile("|".join(map(re.escape, _FRAGMENTS)))
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_DOCS_FOLDERS = frozenset({"doc", "docs", "documentation", "wiki"})


def clues_in(tree: Tree, wanted: Callable[[str], bool]) -> list[str]:
    """Returns the paths that may reveal a store. Only these "clues" are looked at when sites are searched for."""
    paths = filter(_MAY_REVEAL_A_STORE.search, tree.paths)
    return sorted(path for path in paths if _SKIPPED_FOLDERS.isdisjoint(path.split("/")[:-1]) and wanted(path))


def find_sites(tree: Tree, loader: DocumentLoader, clues: Sequence[str]) -> list[Site]:
    """Returns the sites of a tree, nested ones too. The first recogniser to name a root decides its layout."""
    found = [
        *_marked_sites(tree, clues, layouts.DOTSYSTEMX, layouts.LETTA),
        *_letta_sites_without_config(tree, loader, clues),
        *(site for site in _marked_sites(tree, clues, layouts.BRIGADE) if _is_brigade(tree, site.root)),
        *_loadout_sites(tree, loader, clues),
        *_unindexed_sites(tree, loader, clues),
        *_indexed_sites(tree, loader, clues),
        *_marked_sites(tree, clues, layouts.CODE_CONDUCTOR, layouts.CLAUDE_CODE),
    ]
    return sorted({site.root: site for site in reversed(found)}.values(), key=lambda site: site.root)


def unlisted_sites(tree: Tree, loader: DocumentLoader, clues: Sequence[str], others: Sequence[Site]) -> Iterator[Site]:
    """Yields the memory folders that have no index, and are part of no other store."""
    for root, project in _roots_and_projects(clues, *layouts.UNLISTED.marks).items():
        names = [within(path, root) for path in below(tree, root)]
        notes = [name for name in names if role_of(name, layouts.GENERIC) != "other"]
        is_taken = any(is_within(site.root, root) or _includes_folder(site, root) for site in others)
        if is_taken or not notes or "/skills/" in f"/{root}":
            continue
        # Code and its docs have folders of this name too, but not hidden ones, nor with an agent's frontmatter.
        outlines = (loader.document(tree, join(root, name)).outline for name in notes[:5])
        is_hidden = not project and root.startswith(".")
        is_at_the_top = not project and 2 * len(notes) > len(names) and not holds_code(names)
        if is_hidden or is_at_the_top or any(each.description and each.type in _MEMORY_TYPES for each in outlines):
            yield Site(root, layouts.UNLISTED, project, is_unlisted=True)


def named_site(root: str, layout: layouts.Layout) -> Site:
    """Returns the site of a store that the config names, with the project folder that discovery would give it."""
    owner = re.match(r"(?:(.*)/)?(?:\.claude/|projects/[^/]+/memory$)", root)
    project = (owner[1] or "") if owner else folder_of(root) if layout.shared_scope else ""
    return Site(root, layout, root if layout.owns_project else project, is_named=True)


def may_reveal_a_store(path: str) -> bool:
    """Tells quickly whether a path could matter to any recogniser."""
    return bool(_MAY_REVEAL_A_STORE.search(path))


def index_at(tree: Tree, root: str) -> str | None:
    return next((path for name in INDEX_NAMES if (path := join(root, name)) in tree.paths), None)


def holds_code(names: Sequence[str]) -> bool:
    """Tells whether a folder with these files is a software project, not notes with a script or two."""
    return any(
        name in _MANIFESTS
        or name.endswith((".sln", ".csproj"))
        or (name.startswith(_SOURCE_FOLDERS) and name.endswith(_SOURCE_FILES))
        for name in names
    )


def _marked_sites(tree: Tree, clues: Sequence[str], *wanted: layouts.Layout) -> Iterator[Site]:
    """Yields a site for each folder that has a `Mark` of one of these layouts."""
    for layout in wanted:
        for mark in layout.marks:
            for root, project in _roots_and_projects(clues, mark).items():
                if not mark.beside or matching(tree, root, mark.beside):
                    yield Site(root, layout, root if layout.owns_project else project)


def _roots_and_projects(clues: Sequence[str], mark: layouts.Mark) -> dict[str, str]:
    found = (re.match(mark.pattern, path) for path in clues if mark.sign in path)
    return {match["root"] or "": match.groupdict().get("project") or "" for match in found if match}


def _letta_sites_without_config(tree: Tree, loader: DocumentLoader, clues: Sequence[str]) -> Iterator[Site]:
    if "persona.md" in clues and "MEMORY.md" in clues:  # Its config is optional, but every agent has a persona.
        keys = {field.key for field in loader.document(tree, "persona.md").header.fields}
        if keys == {"name", "description"} and not holds_code(list(tree.paths)):
            yield Site("", layouts.LETTA)
    blocks = [path for path in clues if path.startswith("system/") and is_markdown(path)]
    if blocks and not index_at(tree, "") and not holds_code(list(tree.paths)):
        keys = {field.key for path in blocks[:10] for field in loader.document(tree, path).header.fields}
        if "description" in keys and keys <= {"description", "read_only", "limit"}:
            yield Site("", layouts.LETTA_LEGACY)


def _is_brigade(tree: Tree, root: str) -> bool:
    """Only at the top of a repo may Brigade's index be missing. Deeper down, `memory/cards` may be a card game's."""
    return bool(index_at(tree, root)) or not (root or index_at(tree, "memory"))


def _loadout_sites(tree: Tree, loader: DocumentLoader, clues: Sequence[str]) -> Iterator[Site]:
    for site in _marked_sites(tree, clues, layouts.LOADOUT):
        declared = any(join(site.project, name) in tree.paths for name in ("workspace.yaml", "registry/projects.yaml"))
        if declared or _has_heading_of(tree, loader, site.root, layouts.LOADOUT):
            yield site
            if any(map(is_markdown, below(tree, user_scope := join(site.project, "memory")))):
                yield Site(user_scope, layouts.LOADOUT_USER, site.project)
    if "memory/MEMORY.md" in clues and _has_heading_of(tree, loader, "memory", layouts.LOADOUT_USER):
        yield Site("memory", layouts.LOADOUT_USER)


def _unindexed_sites(tree: Tree, loader: DocumentLoader, clues: Sequence[str]) -> Iterator[Site]:
    """Yields the sites of the advisory layouts, whose systems keep no index."""
    for site in _marked_sites(tree, clues, *(layout for layout in layouts.BY_NAME.values() if layout.is_advisory)):
        index = index_at(tree, site.root)
        if index and (not site.layout.loaded or _is_a_listing(loader.document(tree, index))):
            continue  # A MEMORY.md that lists topics is an index, whatever lies beside it.
        is_archived = role_of(f"{site.root}/any.md", layouts.GENERIC) == "record"
        yield replace(site, layout=site.layout._replace(records=("*",))) if is_archived else site


def _indexed_sites(tree: Tree, loader: DocumentLoader, clues: Sequence[str]) -> Iterator[Site]:
    """Yields a site for each folder that has a MEMORY.md."""
    roots: set[str] = set()
    for root, _, name in sorted(path.rpartition("/") for path in clues if path.endswith(INDEX_NAMES)):
        named_for_memory = _is_named_for_memory(root)
        if name not in INDEX_NAMES or ".SYSTEMX" in root or (name == "Memory.md" and not named_for_memory):
            continue
        if ".claude" in root.split("/") and named_for_memory:
            yield Site(root, layouts.CLAUDE_CODE, root.partition(".claude")[0].rstrip("/"))
        elif folder_of(root) in roots and _is_named_for_memory(folder_of(root)):
            yield Site(root, layouts.CLAUDE_CODE)  # It is most likely a sub-index, so it is not read here.
        else:
            yield _site_by_content(tree, root, loader.document(tree, join(root, name)))
        roots.add(root)


def _site_by_content(tree: Tree, root: str, index: Document) -> Site:
    """Returns the site of an index whose path does not tell its layout, going by its style and the files beside it."""
    names = [within(path, root) for path in below(tree, root)] if root else below(tree, "")
    style = _index_style(index)
    # A file of Hermes with only one entry has no separator, but Hermes always has these two files.
    if style == layouts.HERMES.name or (style == "plain" and {*filter(is_markdown, names)} == {"MEMORY.md", "USER.md"}):
        return Site(root, layouts.HERMES, root)
    if style == layouts.AGENT_MEMORY_REPO.name:
        site, shared = Site(root, layouts.AGENT_MEMORY_REPO, root), not _MANIFESTS.isdisjoint(names)
    else:
        is_claudes = ".claude" in root.split("/") or style == layouts.CLAUDE_CODE.name
        site = Site(root, layouts.CLAUDE_CODE if is_claudes else layouts.GENERIC)
        shared = _holds_more_than_memory(tree, index, names)
    folder = next((name for name in MEMORY_FOLDERS if below(tree, join(root, name))), "")
    return replace(site, shared_folder=True, layout=site.layout._replace(topic_folder=folder)) if shared else site


def _has_heading_of(tree: Tree, loader: DocumentLoader, root: str, layout: layouts.Layout) -> bool:
    """Tells whether the index at `root` opens with the heading that the layout gives a new index."""
    index = index_at(tree, root)
    return index is not None and layout.new_index.startswith(f"# {opening_heading(loader.document(tree, index))}\n")


@per_note
def _is_a_listing(index: Document) -> bool:
    """Tells whether most of the file's items and rows open with a link to a file."""
    items = [block for block in index.blocks if block.kind in ("item", "row")]
    entries = sum(any(link.leads and link.is_explicit and ":" not in link.target for link in b.links) for b in items)
    return 2 * entries > len(items)


def _is_named_for_memory(root: str) -> bool:
    return any("memor" in part.lower() for part in root.split("/")[-2:])


@per_note
def _index_style(index: Document) -> str:
    """Returns the name of the layout whose indexes are written like this one, or "plain" for mere sentences."""
    if re.search(r"\n§ *\n", index.text):
        return layouts.HERMES.name
    if not re.search(rf"(?m)^#|^(?:{BULLET}|\|) |\]\(|\[\[|\.md\b", index.text):
        return "plain"
    listing = re.search(rf"(?m)^## Index[ \t]*(?:\n+{BULLET} \[\[|\s*\Z)", index.text)
    if listing and "](" not in index.text[listing.start() :]:
        return layouts.AGENT_MEMORY_REPO.name
    return (layouts.CLAUDE_CODE if ".md) — " in index.text else layouts.GENERIC).name


def _holds_more_than_memory(tree: Tree, index: Document, names: Sequence[str]) -> bool:
    if holds_code(names):
        return True
    if _is_named_for_memory(index.folder):
        return False
    folder = name_of(index.folder)
    if folder.lower() in _DOCS_FOLDERS or folder.startswith("."):
        return True
    linked = (link.target.removeprefix("./") for link in index.links[:50])
    if any("/" not in name and join(index.folder, name) in tree.paths and not is_never_memory(name) for name in linked):
        return False  # The index lists the files beside it.
    return any(name.endswith(_SOURCE_FILES) or name.startswith(("memory/", ".memory/")) for name in names)


def _includes_folder(site: Site, folder: str) -> bool:
    inside = within(folder, site.root)
    if site.shared_folder:
        return inside in MEMORY_FOLDERS and is_within(folder, site.root)
    return is_within(folder, site.root) and matches(f"{inside}/any.md", site.layout.members)
