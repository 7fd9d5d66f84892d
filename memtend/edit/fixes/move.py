"""The fixes `mv` and `archive` move a topic, and keep every link to it and from it leading where it did."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Annotated

from memtend.checks.credentials import screen_for
from memtend.checks.rule import excerpt
from memtend.edit.fixes import Argument, Topic
from memtend.edit.fixes.steps import PlanInSteps, unlist, update_index
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import is_archived, require_no_conflict, topic_named
from memtend.edit.undo import require_editable
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, with_rename
from memtend.gate.config import read_file
from memtend.gate.snapshot import Snapshot
from memtend.index.links import respelled, retargeted, rewritten
from memtend.notes import fields
from memtend.notes.blocks import Link
from memtend.notes.document import Document, is_markdown
from memtend.notes.fields import quoted
from memtend.notes.source import Edit
from memtend.stores.links import ELSEWHERE, name_key, target_path
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.paths import folder_of, is_within, join, name_of, relative, resolved, stem_of, within

# Windows refuses some of these in a file name, and the rest end a link.
_UNFIT = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\#\[\]`\ud800-\udfff]')
_LONGEST_NAME = 240
_PLAIN_YAML = re.compile(r"[^\W\d][\w./ -]*")


@dataclass(frozen=True)
class Move:
    old: str
    new: str
    before: Snapshot
    moved: Snapshot
    """It has the file under its new name, and no link fixed yet."""

    def of(self, path: str) -> str:
        return self.new if path == self.old else path


def plan_mv(
    snapshot: Snapshot,
    today: date,
    topic: Topic,
    new: Annotated[str, Argument("a name, a path or a folder in the same store", "NEW")],
) -> Plan:
    """Rename or move a topic, and update every link to it.

    A new name without a slash stays in the same folder, and `.md` may be left out.
    """
    store, note = topic_named(snapshot, topic)
    return _plan_of_move(snapshot, store, note, _destination(snapshot, store, note, new))


def _plan_of_move(snapshot: Snapshot, store: Store, topic: Document, new: str) -> Plan:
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
    """Plans the edits of the files whose links must follow the topic. The topic's own stands under its old name."""
    files, steps = {}, list[Note]()
    for document in _possible_linkers(move.before, topic):
        edits = {*link_edits(move, document), *header_edits(move, document), *(own_edits if document is topic else ())}
        if edits := {edit for edit in edits if document.text[edit.start : edit.end] != edit.text}:
            files[document.path] = document.source.edited(edits)
            steps += _steps(document, sorted(edits))
    return Plan(files, steps)


def left_behind(move: Move, after: Snapshot, topic: Document) -> list[Note]:
    return [*_dangling_symlinks(move.before, move), *_mentions(after, topic, move.new)]


def _destination(snapshot: Snapshot, store: Store, topic: Document, name: str) -> str:
    workspace, name = snapshot.workspace, name.replace(os.sep, "/")
    if screen_for(snapshot.settings)(name):
        raise MemtendError("the new name holds a credential")
    is_folder = name.endswith("/") or os.path.isdir(name)
    path = workspace.relative(name) if "/" in name or is_folder else join(topic.folder, name)
    if not is_within(path, store.root):
        path = resolved("", join(store.root, name))
    if is_folder:
        path = join(path, name_of(topic.path))
    path = path if is_markdown(path) else f"{path}.md"
    if not name.strip() or _UNFIT.search(path) or len(name_of(path).encode()) > _LONGEST_NAME:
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


def _possible_linkers(snapshot: Snapshot, topic: Document) -> Iterator[Document]:
    """Yields the Markdown of every store, and any other that has the topic's name in it, such as CLAUDE.md."""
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
    """Raises if the new name would capture another topic's wikilinks, or if some link could not spell it."""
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


def _dangling_symlinks(snapshot: Snapshot, move: Move) -> Iterator[Note]:
    for path in snapshot.tree.paths:
        if (target := snapshot.tree.symlink(path)) and resolved(folder_of(path), target) == move.old:
            yield Note(path, 0, f"it is a symlink to {move.old}, and would dangle; point it at {move.new}")


def _mentions(after: Snapshot, topic: Document, new: str) -> Iterator[Note]:
    """Reports the old name where it is no link, as in a code block, or may be a word for something else."""
    if name_key(topic.stem) == name_key(name_of(new)):
        return
    stem = re.escape(topic.stem)
    pattern = re.compile(rf"(?<![\w-]){stem}\.md(?![\w-])|`{stem}`|\[\[{stem}[\]|#]")
    for store in after.stores:
        for note in store.notes:
            live = {link.line for link in note.links if topic.stem in link.target and store.resolve(note, link)}
            for number, line in enumerate(note.text.split("\n"), 1):
                if number not in live and pattern.search(line):
                    yield Note(note.path, number, f"it says {topic.stem}, but not as a link to the topic")


def plan_archive(snapshot: Snapshot, today: date, topic: Topic) -> Plan:
    """Move a topic to the archive, where it can be found but is not held to be true. Links and the index follow."""
    store, note = topic_named(snapshot, topic)
    if is_archived(store, note):
        return Plan()
    require_no_conflict(note)
    new, work = _path_in_archive(snapshot, store, note), PlanInSteps(snapshot)
    unlist(work, [note.path])
    moved = _plan_of_move(work.snapshot, store, work.snapshot.document(note.path) or note, new)
    work.edit(moved.files)
    work.steps[:0] = moved.steps
    work.left += moved.left
    update_index(work, snapshot, note.path, today)
    return work.plan(moved.renames)


def _path_in_archive(snapshot: Snapshot, store: Store, topic: Document) -> str:
    """Returns a free path in the archive that the store has, or else where its layout would have one."""
    shape = store.layout.shape
    # Beside code, a folder at the root would be no part of the store.
    base = topic.folder if store.site.shared_folder and not store.layout.topic_folder else store.root
    used = [record.folder for record in store.records if is_archived(store, record)]
    folder = min(used, key=len, default=join(base, shape.archive))
    stem, suffix = posixpath.splitext(name_of(topic.path))
    paths = (join(folder, f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    path = next(path for path in paths if path not in snapshot.tree.paths)
    if not shape.archive or shape.section_of or role_of(within(path, store.root), store.layout) != "record":
        raise MemtendError(
            f"{topic.path}: this layout has no archive; `memtend fix remove` takes facts out, and git keeps them"
        )
    return path


def own_name_edits(topic: Document, new: str) -> list[Edit]:
    """Updates a `name` that spelt the file's stem, also one that has `-` for `_`."""
    field = topic.header.get("name")
    for separator in ("_", "-") if field else ():
        if field and field.value == topic.stem.replace("_", separator):
            return _replace_in_field(
                topic, field.line, field.end_line, field.value, stem_of(new).replace("_", separator)
            )
    return []


def _store_of(move: Move, document: Document) -> Store | None:
    """Returns the store in which a bare name can mean a topic. In an instruction file it cannot."""
    store = move.before.store_of(document.path)
    return None if store and store.layout.is_instructions else store


def link_edits(move: Move, document: Document) -> Iterator[Edit]:
    store = _store_of(move, document)
    for link in document.links:
        target = store.resolve(document, link) if store else _by_path_alone(move, document, link)
        if target == move.old and document.path != move.old:
            if not store or _needs_rewriting(move, store, document, link):
                yield from retargeted(document, link, move.old, move.new, store.root if store else "")
        elif store and document.path == move.old:
            yield from _own_link(move, store, document, link, target)


def _by_path_alone(move: Move, document: Document, link: Link) -> str | None:
    """Resolves a link outside a store, where a mere name may mean anything."""
    written = target_path(link).lstrip("/")
    paths = (resolved(folder, written) for folder in (document.folder, ""))
    endings = ("", ".md") if link.is_explicit else ("",)
    return next((path + end for path in paths for end in endings if path + end in move.before.tree.paths), None)


def _needs_rewriting(move: Move, store: Store, document: Document, link: Link) -> bool:
    written = target_path(link)
    if link.kind == "wiki":
        topic = move.moved.document(move.new)
        is_stem = name_key(name_of(written)) == name_key(stem_of(move.old))
        by_name = not is_stem or (topic is not None and written == topic.outline.name)
        is_short = "/" not in written and stem_of(move.old) == stem_of(move.new)
        return not (by_name or is_short) or _target_after_the_move(move, document, link) != move.new
    return link.is_explicit or is_markdown(written) or _means_the_topic(move, store, document, link)


def _means_the_topic(move: Move, store: Store, document: Document, link: Link) -> bool:
    """Tells whether a bare name means the topic: as an entry, after "see", or as a long or typed slug."""
    topic, words = move.before.document(move.old), re.split(r"[-_]", link.target)
    is_entry = link.leads and store.roles[document.path] == "index"
    is_typed = len(words) > 1 and topic is not None and words[0] == topic.outline.type
    is_pointed_at = bool(re.search(r"(?i)\bsee:? $", document.text[max(0, link.start - 6) : link.start]))
    return is_entry or is_typed or is_pointed_at or len(words) > 2


def _target_after_the_move(move: Move, document: Document, link: Link) -> str | None:
    path = move.of(document.path)
    store = move.moved.store_of(path)
    return store.resolver.resolve(folder_of(path), link) if store else None


def _own_link(move: Move, store: Store, topic: Document, link: Link, target: str | None) -> list[Edit]:
    """Rewrites a link of the moved topic to start at its new folder, whether or not its file exists."""
    written, folder = target_path(link), folder_of(move.new)
    if target == move.old and not _needs_rewriting(move, store, topic, link):
        return []
    if target == move.old and (link.kind == "wiki" or folder == topic.folder):
        return retargeted(topic, link, move.old, move.new, store.root)
    if folder == topic.folder or not written:
        return []
    path = resolved("", join(topic.folder, written))
    climbs = written.startswith(("./", "../"))
    is_relative = target in (path, f"{path}.md", None) or (target == ELSEWHERE and climbs)
    is_path = link.kind == "markdown" or climbs
    is_lost = target and (link.is_explicit or "." in written) and _target_after_the_move(move, topic, link) != target
    if is_relative and (is_path or is_lost) and not written.startswith("/"):
        # Padded, so that a path which leaves the repo keeps its steps.
        padding = "_/" * written.count("..")
        spelled = relative(padding + move.of(path), padding + folder)
        return rewritten(topic, link, spelled + "/" * written.endswith("/"), {})
    return retargeted(topic, link, move.old, move.new, store.root) if target == move.old else []


def header_edits(move: Move, document: Document) -> Iterator[Edit]:
    """Updates `separate_from`, and any other value that is a wikilink or a path to the topic."""
    store = _store_of(move, document)
    for field in document.header.fields if store else ():
        for item in field.items:
            is_reference = field.key in fields.SEPARATE_FROM or item.startswith("[[") or is_markdown(item)
            link = Link("wiki", item.strip("[] ").partition("|")[0], field.line, 0, 0, False)
            if not store or not is_reference or field.key in ("metadata", "name", *fields.DESCRIPTION):
                continue
            is_meant = move.old in (link.target, store.resolve(document, link))
            if is_meant and _needs_rewriting(move, store, document, link):
                written = target_path(link)
                spelled = respelled(link, move.old, move.new, document.folder, store.root)
                new = move.new if written == move.old else spelled
                yield from _replace_in_field(document, field.line, field.end_line, written, new)


def _replace_in_field(document: Document, first: int, last: int, old: str, new: str) -> list[Edit]:
    text = document.text
    start, end = document.source.span(first, last)
    item = re.compile(rf"(?<![\w./-]){re.escape(old)}(?![\w./-])")
    edits = []
    if document.header.syntax != "YAML":  # There every name stands in a string already.
        value = text.find("=" if document.header.syntax == "TOML" else ":", start) + 1
        return [Edit(*match.span(), quoted(new)[1:-1]) for match in item.finditer(text, value, end)]
    for match in item.finditer(text, text.find(":", start) + 1, end):
        is_quoted = text[start : match.start()].rstrip("[").endswith(("'", '"'))
        edits.append(Edit(*match.span(), new if is_quoted or _PLAIN_YAML.fullmatch(new) else quoted(new)))
    return edits
