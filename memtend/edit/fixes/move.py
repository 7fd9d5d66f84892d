"""Renames a topic, and keeps every link to it and from it leading where it did."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from memtend.checks.credentials import screen_for
from memtend.checks.rule import excerpt
from memtend.edit.fixes.move_links import Move, header_edits, link_edits, own_name_edits
from memtend.edit.fixes.selection import topic_named
from memtend.edit.plan import Note, Plan
from memtend.edit.receipt import require_editable
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, with_rename
from memtend.gate.config import read_file
from memtend.gate.snapshot import Snapshot
from memtend.notes.document import Document, is_markdown
from memtend.notes.source import Edit
from memtend.stores.links import name_key
from memtend.stores.store import Store
from memtend.text.paths import is_within, join

# Windows refuses some of these in a file name, and the rest end a link.
_UNFIT = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\#\[\]`\ud800-\udfff]')
_LONGEST_NAME = 240


def plan_move(snapshot: Snapshot, name: str, new_name: str) -> Plan:
    store, topic = topic_named(snapshot, name)
    return plan_move_to(snapshot, store, topic, _destination(snapshot, store, topic, new_name))


def plan_move_to(snapshot: Snapshot, store: Store, topic: Document, new: str) -> Plan:
    old = topic.path
    _require_free(snapshot, topic, new)
    naming = own_name_edits(topic, new)
    move = Move(old, new, snapshot, snapshot.edited({new: topic.source.edited(naming), old: None}))
    followed = relinked(move, topic, naming)
    files: dict[str, bytes | None] = {new: topic.source.edited(naming)}
    files |= {move.of(path): data for path, data in followed.files.items()}
    steps = [Note(old, 0, f"move to {new}"), *(step._replace(path=move.of(step.path)) for step in followed.steps)]
    if (baseline := read_file(snapshot.tree, BASELINE)) and (renamed := with_rename(baseline, old, new)) != baseline:
        files[BASELINE] = renamed
        steps.append(Note(BASELINE, 0, "follow the rename"))
    files[old] = None
    after = snapshot.edited(files)
    _require_same_store(store, after, move)
    _require_same_links(move, after)
    return Plan(files, steps, left_behind(move, after, topic), renames={old: new})


def relinked(move: Move, topic: Document, own_edits: Sequence[Edit] = ()) -> Plan:
    """The files whose links must follow the topic. The topic's own is among them under its old name."""
    files, steps = {}, list[Note]()
    for document in _readers(move.before, topic):
        edits = {*link_edits(move, document), *header_edits(move, document), *(own_edits if document is topic else ())}
        if edits := {edit for edit in edits if document.text[edit.start : edit.end] != edit.text}:
            files[document.path] = document.source.edited(edits)
            steps += _steps(document, sorted(edits))
    return Plan(files, steps)


def left_behind(move: Move, after: Snapshot, topic: Document) -> list[Note]:
    return [*_symlinks(move.before, move), *_mentions(after, topic, move.new)]


def _destination(snapshot: Snapshot, store: Store, topic: Document, name: str) -> str:
    workspace, name = snapshot.workspace, name.replace(os.sep, "/")
    if screen_for(snapshot.settings)(name):
        raise MemtendError("the new name holds a credential")
    is_folder = name.endswith("/") or os.path.isdir(name)
    path = workspace.relative(name) if "/" in name or is_folder else join(topic.folder, name)
    if not is_within(path, store.root):
        path = posixpath.normpath(join(store.root, name))
    if is_folder:
        path = join(path, posixpath.basename(topic.path))
    path = path if is_markdown(path) else f"{path}.md"
    if not name.strip() or _UNFIT.search(path) or len(posixpath.basename(path).encode()) > _LONGEST_NAME:
        raise MemtendError(f"`{excerpt(name)}` cannot name a topic: it would not work in a link or on every system")
    return path


def _require_free(snapshot: Snapshot, topic: Document, path: str) -> None:
    workspace = snapshot.workspace
    if snapshot.tree.symlink(topic.path):
        raise MemtendError(f"{topic.path}: it is a symlink; move the file that it points to")
    require_editable(workspace, path)
    taken = (other for other in snapshot.tree.paths if other != topic.path and other.casefold() == path.casefold())
    # Where case does not count, this also stops a change of case alone, which would remove the file just written.
    if os.path.lexists(workspace.root / path) or any(taken):
        raise MemtendError(f"{path}: it exists already")
    if workspace.repo and workspace.repo.ignores(path):
        raise MemtendError(f"{path}: git ignores it, so the topic would leave the store")


def _readers(snapshot: Snapshot, topic: Document) -> Iterator[Document]:
    """The Markdown of every store, and any other that has the topic's name in it, such as CLAUDE.md."""
    tree, first_word = snapshot.tree, re.split(r"[\W_]", topic.stem)[0]
    for path in sorted(filter(is_markdown, tree.paths)):
        if not tree.symlink(path):
            document = snapshot.loader.document(tree, path)
            if snapshot.store_of(path) or first_word in document.source.text:
                yield document


def _steps(document: Document, edits: list[Edit]) -> Iterator[Note]:
    by_line: dict[int, list[str]] = {}
    for start, end, text in edits:
        change = f"{excerpt(document.text[start:end])} → {excerpt(text)}"
        by_line.setdefault(document.source.line_at(start), []).append(change)
    return (Note(document.path, line, ", ".join(dict.fromkeys(changes))) for line, changes in by_line.items())


def _require_same_store(store: Store, after: Snapshot, move: Move) -> None:
    home = after.store_of(move.new)
    if not home or home.root != store.root or home.roles[move.new] not in ("topic", "record"):
        raise MemtendError(f"{move.new}: a file there would not be a topic of {store.topic_folder or 'this store'}")


def _require_same_links(move: Move, after: Snapshot) -> None:
    """A new name can capture another topic's wikilinks, or be one that some form of link cannot spell."""
    for store in move.before.stores:
        for note in store.notes:
            if not (home := after.store_of(move.of(note.path))):
                continue
            moved = home.documents[move.of(note.path)]
            targets = {(link.line, home.resolve(moved, link)) for link in moved.links}
            for link in note.links:
                target = store.resolve(note, link)
                is_meant = target in store.documents and (link.is_explicit or is_markdown(link.target))
                if target and is_meant and (link.line, move.of(target)) not in targets:
                    raise MemtendError(
                        f"{note.path}:{link.line}: the link {excerpt(link.target)} would no longer lead to "
                        f"{move.of(target)}, so nothing was written; choose another name, or rewrite that link"
                    )


def _symlinks(snapshot: Snapshot, move: Move) -> Iterator[Note]:
    for path in snapshot.tree.paths:
        if (target := snapshot.tree.symlink(path)) and posixpath.normpath(
            join(posixpath.dirname(path), target)
        ) == move.old:
            yield Note(path, 0, f"it is a symlink to {move.old}, and would dangle; point it at {move.new}")


def _mentions(after: Snapshot, topic: Document, new: str) -> Iterator[Note]:
    """The old name where it is no link, as in a code block, or may be a word for something else."""
    if name_key(topic.stem) == name_key(posixpath.basename(new)):
        return
    stem = re.escape(topic.stem)
    pattern = re.compile(rf"(?<![\w-]){stem}\.md(?![\w-])|`{stem}`|\[\[{stem}[\]|#]")
    for store in after.stores:
        for note in store.notes:
            live = {link.line for link in note.links if topic.stem in link.target and store.resolve(note, link)}
            for number, line in enumerate(note.text.split("\n"), 1):
                if number not in live and pattern.search(line):
                    yield Note(note.path, number, f"it says {topic.stem}, but not as a link to the topic")
