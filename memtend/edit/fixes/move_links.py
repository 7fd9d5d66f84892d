"""The edits that one document needs when a topic moves."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from memtend.gate.snapshot import Snapshot
from memtend.index.relink import respelled, retargeted, rewritten
from memtend.notes import fields
from memtend.notes.blocks import Link
from memtend.notes.document import Document, is_markdown
from memtend.notes.fields import quoted
from memtend.notes.source import Edit
from memtend.stores.links import ELSEWHERE, name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join, relative, stem_of

_PLAIN_YAML = re.compile(r"[^\W\d][\w./ -]*")


@dataclass(frozen=True)
class Move:
    old: str
    new: str
    before: Snapshot
    moved: Snapshot
    """With the file under its new name, and no link fixed yet."""

    def of(self, path: str) -> str:
        return self.new if path == self.old else path


def own_name_edits(topic: Document, new: str) -> list[Edit]:
    """A `name` that spelt the file's stem follows it, also one that has `-` for `_`."""
    field = topic.header.get("name")
    for separator in ("_", "-") if field else ():
        if field and field.value == topic.stem.replace("_", separator):
            return _in_field(topic, field.line, field.end_line, field.value, stem_of(new).replace("_", separator))
    return []


def _store_of(move: Move, document: Document) -> Store | None:
    """Instruction files lie all over a repo, so a bare name in one is no topic's."""
    store = move.before.store_of(document.path)
    return None if store and store.layout.is_instructions else store


def link_edits(move: Move, document: Document) -> Iterator[Edit]:
    store = _store_of(move, document)
    for link in document.links:
        target = store.resolve(document, link) if store else _by_path_alone(move, document, link)
        if target == move.old and document.path != move.old:
            if not store or _must_follow(move, store, document, link):
                yield from retargeted(document, link, move.old, move.new, store.root if store else "")
        elif store and document.path == move.old:
            yield from _own_link(move, store, document, link, target)


def _by_path_alone(move: Move, document: Document, link: Link) -> str | None:
    """Outside a store, a mere name may mean anything."""
    written = target_path(link).lstrip("/")
    paths = (posixpath.normpath(join(folder, written)) for folder in (document.folder, ""))
    endings = ("", ".md") if link.is_explicit else ("",)
    return next((path + end for path in paths for end in endings if path + end in move.before.tree.paths), None)


def _must_follow(move: Move, store: Store, document: Document, link: Link) -> bool:
    written = target_path(link)
    if link.kind == "wiki":
        topic = move.moved.document(move.new)
        is_stem = name_key(posixpath.basename(written)) == name_key(stem_of(move.old))
        by_name = not is_stem or (topic is not None and written == topic.outline.name)
        is_short = "/" not in written and stem_of(move.old) == stem_of(move.new)
        return not (by_name or is_short) or _after_the_move(move, document, link) != move.new
    return link.is_explicit or is_markdown(written) or _means_the_topic(move, store, document, link)


def _means_the_topic(move: Move, store: Store, document: Document, link: Link) -> bool:
    """`uploads` may be a table or a plain word. As an entry, after "see", or as a long or typed slug, it is not."""
    topic, words = move.before.document(move.old), re.split(r"[-_]", link.target)
    is_entry = link.leads and store.roles[document.path] == "index"
    is_typed = len(words) > 1 and topic is not None and words[0] == topic.outline.type
    is_pointed_at = bool(re.search(r"(?i)\bsee:? $", document.text[max(0, link.start - 6) : link.start]))
    return is_entry or is_typed or is_pointed_at or len(words) > 2


def _after_the_move(move: Move, document: Document, link: Link) -> str | None:
    path = move.of(document.path)
    store = move.moved.store_of(path)
    return store.resolver.resolve(posixpath.dirname(path), link) if store else None


def _own_link(move: Move, store: Store, topic: Document, link: Link, target: str | None) -> list[Edit]:
    """A path that starts at the topic's folder must start at the new one, whether or not its file exists."""
    written, folder = target_path(link), posixpath.dirname(move.new)
    if target == move.old and not _must_follow(move, store, topic, link):
        return []
    if target == move.old and (link.kind == "wiki" or folder == topic.folder):
        return retargeted(topic, link, move.old, move.new, store.root)
    if folder == topic.folder or not written:
        return []
    path = posixpath.normpath(join(topic.folder, written))
    climbs = written.startswith(("./", "../"))
    is_relative = target in (path, f"{path}.md", None) or (target == ELSEWHERE and climbs)
    is_path = link.kind == "markdown" or climbs
    is_lost = target and (link.is_explicit or "." in written) and _after_the_move(move, topic, link) != target
    if is_relative and (is_path or is_lost) and not written.startswith("/"):
        # Padded, so that a path which leaves the repo keeps its steps.
        padding = "_/" * written.count("..")
        spelled = relative(padding + move.of(path), padding + folder)
        return rewritten(topic, link, spelled + "/" * written.endswith("/"), {})
    return retargeted(topic, link, move.old, move.new, store.root) if target == move.old else []


def header_edits(move: Move, document: Document) -> Iterator[Edit]:
    """`separate_from`, and any other value that is a wikilink or a path to the topic."""
    store = _store_of(move, document)
    for field in document.header.fields if store else ():
        for item in field.items:
            is_reference = field.key in fields.SEPARATE_FROM or item.startswith("[[") or is_markdown(item)
            link = Link("wiki", item.strip("[] ").partition("|")[0], field.line, 0, 0, False)
            if not store or not is_reference or field.key in ("metadata", "name", *fields.DESCRIPTION):
                continue
            is_meant = move.old in (link.target, store.resolve(document, link))
            if is_meant and _must_follow(move, store, document, link):
                written = target_path(link)
                spelled = respelled(link, move.old, move.new, document.folder, store.root)
                yield from _in_field(
                    document, field.line, field.end_line, written, move.new if written == move.old else spelled
                )


def _in_field(document: Document, first: int, last: int, old: str, new: str) -> list[Edit]:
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
