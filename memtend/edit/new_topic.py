"""Chooses the store for a new topic, starts it if need be, and writes the topic in the shape of its neighbours."""

import hashlib
import os
import re
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from memtend.edit.facts import Provenance
from memtend.edit.screening import as_note
from memtend.edit.topics import unused_path
from memtend.edit.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.gate.scoped_stores import nameable_stores, named_store, project_stores, shared_root
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.index.entry_edits import description_text, indexes_listing, store_at
from memtend.notes import fields
from memtend.notes.fields import quoted
from memtend.stores.store import Store
from memtend.stores.workspace import HEADINGS, INDEX, ScopeName, Workspace, scope_workspace, why_misplaced
from memtend.text.paths import is_within, join

IGNORE_DUPLICATE = "<!-- memtend: ignore duplicate-topic -->"
_NEIGHBOURS_READ = 20
_PLAIN = re.compile(r"[^\W\d_][^:#]*")
_NOT_TEXT = frozenset("y n yes no on off true false null".split())


class Target(NamedTuple):
    """Names a store to write to, which may have yet to be started."""

    scope: ScopeName
    workspace: Workspace
    root: str

    def open(self, snapshot: Snapshot | None = None) -> tuple[Snapshot, Store, dict[str, bytes]]:
        """Returns the snapshot, the store and, if the store has yet to be started, the file of its empty index."""
        snapshot, started = snapshot or of_work_tree(self.workspace), {}
        if not any(store.site.key == (self.root, False) and not store.site.is_unlisted for store in snapshot.stores):
            started = {unused_path(snapshot, join(self.root, INDEX)): f"# {HEADINGS[self.scope]}\n".encode()}
            edited = snapshot.edited(started)
            shared = [replace(one.site, root=self.root) for one in snapshot.stores if one.layout.shared_scope][:1]
            snapshot = edited.at(edited.tree, None, [*edited.known_sites, *(shared if self.scope == "user" else ())])
        store = next((store for store in snapshot.stores if store.site.key == (self.root, False)), None)
        if store is None:
            raise MemtendError(f"{self.root or '.'}: no store can start there, since memtend leaves that folder out")
        require_writable(store)
        return snapshot, store, started


class NewTopic(NamedTuple):
    name: str
    """This is its file name, without `.md`."""
    title: str
    description: str
    body: str
    """This Markdown is written as it is."""
    provenance: Provenance
    type: str = ""
    separate_from: Sequence[str] = ()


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


def require_writable(store: Store) -> None:
    if store.layout.edits_refused:
        raise MemtendError(f"{store.root or '.'}: nothing was written: {store.layout.edits_refused}")


def topic_text(store: Store, topic: NewTopic, *, with_header: bool = True) -> str:
    """Returns the whole file, with `\\n` line ends. Without a header, the description must go in the index."""
    layout = store.layout
    header = _header(store, topic) if with_header and layout.shape.keys else ""
    parts = [
        header,
        f"# {topic.title}" if layout.shape.titled or not header else "",
        "" if layout.described else topic.description,
        _notice(store),
        IGNORE_DUPLICATE if topic.separate_from and not (header and layout.allows_extra_keys) else "",
        topic.body.strip("\n"),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def headers_are_rare(store: Store) -> bool:
    """Tells whether most topics go without frontmatter, so that a new one should too."""
    with_header = sum(topic.outline.has_header for topic in store.topics)
    return store.layout.frontmatter == "optional" and 2 * with_header < len(store.topics)


def _header(store: Store, topic: NewTopic) -> str:
    layout, (today, source, until, *_) = store.layout, topic.provenance
    digest = hashlib.sha256(f"{topic.name}\n{topic.description}\n{today}".encode()).digest()
    review = today + timedelta(days=layout.stale_after_days)
    others = ", ".join(map(quoted, topic.separate_from))
    values = {
        "id": f"card-{uuid.UUID(bytes=digest[:16], version=4)}",
        "name": yaml_scalar(topic.name),
        "topic": yaml_scalar(topic.name),
        "description": yaml_scalar(topic.description),
        "type": yaml_scalar(topic.type or "project"),
        "confidence": "medium",
        "evidence": f"[{quoted(source)}]" if source else "",
        "last_reviewed": str(today),
        "fresh_until": str(until + timedelta(days=1) if until and until < review else review),
        "separate_from": f"[{others}]" if others and layout.allows_extra_keys else "",
    }
    lines = []
    for key in (*_keys(store, topic), "separate_from"):
        parent, _, own = key.rpartition(".")
        if values[own]:
            lines.append(f"{parent}:\n  {own}: {values[own]}" if parent else f"{own}: {values[own]}")
    return "\n".join(["---", *lines, "---"])


def _keys(store: Store, topic: NewTopic) -> list[str]:
    """Returns the header's keys. Where the layout leaves it open, they follow most of the neighbours."""
    keys = list(store.layout.shape.keys)
    headers = [other.header for other in store.topics[:_NEIGHBOURS_READ] if other.header.present]
    if store.layout.frontmatter == "optional" and headers:
        keys = [key for key in keys if not key.endswith("type")]
        if 2 * sum(bool(header.get(*fields.REVIEWED)) for header in headers) > len(headers):
            keys.append("last_reviewed")
        parents = Counter(field.parent for header in headers if (field := header.get(*fields.TYPE)))
        if 2 * parents.total() > len(headers):
            keys.append(f"{parents.most_common(1)[0][0]}.type".lstrip("."))
    if topic.type and store.layout.allows_extra_keys and not any(key.endswith("type") for key in keys):
        keys.append("type")
    return keys


def yaml_scalar(text: str) -> str:
    """Quotes the text unless every parser reads it bare, since some systems read lines and not YAML."""
    is_plain = _PLAIN.fullmatch(text) and text.isprintable() and text.lower() not in _NOT_TEXT
    return text if is_plain or not text else quoted(text)


def _notice(store: Store) -> str:
    """Returns the layout's fixed notice, in the words that this store's topics have it."""
    notices = store.layout.boilerplate
    others = (other for other in store.topics[:_NEIGHBOURS_READ] if notices and not other.secrets)
    found = ((other, block) for other in others for block in other.blocks if block.text.startswith(notices))
    return next((other.source.lines(block.line, block.end_line).strip("\n") for other, block in found), "")


def new_topic_files(before: Snapshot, store: Store, topics: Mapping[str, NewTopic]) -> dict[str, bytes]:
    """Returns the files of these new topics, in the store's own shape, and the index with their lines."""
    texts = {path: topic_text(store, topic) for path, topic in topics.items()}
    described = [as_note(text, before.settings, path) for path, text in texts.items()]
    after = before.edited({path: text.encode() for path, text in texts.items()})
    indexes = indexes_listing(after, store.root, described)
    if headers_are_rare(store):
        listed = "".join(index.text for index in store_at(after.edited(indexes), store.root).indexes)
        for path, topic in topics.items():
            if not topic.type and description_text(topic.description) in listed:  # Otherwise it would be lost.
                texts[path] = topic_text(store, topic, with_header=False)
    newline = store.index.source.newline if store.index else "\n"
    return {path: text.replace("\n", newline).encode() for path, text in texts.items()} | indexes
