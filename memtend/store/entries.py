"""The entries of an index, and which topics they make reachable."""

from __future__ import annotations

import posixpath
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memtend.store.blocks import Block, Link
from memtend.store.document import Document, is_markdown
from memtend.store.model import Store
from memtend.store.paths import is_within, join, within
from memtend.store.resolver import ELSEWHERE, target_path
from memtend.store.roles import is_never_memory

_LINE_MARKER = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t\xa0]+(?:\[[ xX]\] )?)?")
# What may stand before the link of a mere pointer: decoration, "See", or a label in bold.
_POINTER = re.compile(r"(?:\*\*[^*]{1,80}\*\*)?[\W_]*(?:see[\W_]+)?", re.IGNORECASE)
_HOOK_START = re.compile(r"[*_`]*\s*(?:[—–:：→-]+\s*)?")


@dataclass(frozen=True)
class Entry:
    """Lines of an index that are there to point to one file."""

    index: Document
    block: Block
    link: Link
    path: str | None
    """None if the link is dead."""
    line: int
    end_line: int
    hook: str
    """What it says about the file, as written but on one line."""
    stands_alone: bool
    """It holds no other link, no words before the link and no nested lines, so it can go with its file."""


def entries(store: Store, index: Document) -> list[Entry]:
    """In every shape: list items, table rows and plain lines, with links, wikilinks or bare names."""
    found = []
    blocks = index.blocks
    for number, block in enumerate(blocks):
        if not block.is_prose or not block.links:
            continue
        has_children = block.depth > 0 and number + 1 < len(blocks) and blocks[number + 1].is_nested_in(block)
        for links, first, last in _units(block):
            pointers = [(link, path) for link in links if (path := _pointed_at(store, index, link)) != ELSEWHERE]
            if not pointers or (block.kind == "paragraph" and not pointers[0][0].leads):
                continue
            # In `| uploads | [x](uploads.md) |` the first cell is a title that happens to match.
            link, path = next((pair for pair in pointers if pair[0].kind != "bare"), pointers[0])
            start, end = index.source.span(first, last)
            before, after = index.text[start : link.start], index.text[link.end : end]
            others = [other for other in links if other is not link and other.is_explicit]
            alone = not others and not has_children and all(other == path for _, other in pointers)
            if block.kind == "row":
                hook = _longest_other_cell(index.text[start:end], link.start - start)
            else:
                hook = " ".join(_HOOK_START.sub("", after, count=1).split())
                alone = alone and _is_pointer(_LINE_MARKER.sub("", before, count=1), after)
            found.append(Entry(index, block, link, path, first, last, hook, alone))
    return found


def _units(block: Block) -> Iterator[tuple[Sequence[Link], int, int]]:
    """A list item or row is one unit. Entries without bullets run together into a paragraph: split it."""
    if block.kind != "paragraph":
        yield block.links, block.line, block.end_line
        return
    by_line: dict[int, list[Link]] = {}
    for link in block.links:
        by_line.setdefault(link.line, []).append(link)
    if len(by_line) > block.end_line - block.line:
        yield from ((links, line, line) for line, links in by_line.items())


def _is_pointer(before: str, after: str) -> bool:
    """`[x](x.md) — hook` only points. In `[x](x.md) must be run first` the link is part of a fact."""
    rest = after.strip().lstrip("*_` ")
    return (
        bool(_POINTER.fullmatch(before))
        and (not rest[:1].isalnum() or rest.startswith(("for ", "for\n")))
        and not (before.count("**") == 2 and rest.strip(". "))
    )


def _longest_other_cell(row: str, link_offset: int) -> str:
    cells = re.finditer(r"(?:\\.|[^|\n])+", row)
    return max(
        (cell[0].strip() for cell in cells if not cell.start() <= link_offset < cell.end()),
        key=len,
        default="",
    )


def _pointed_at(store: Store, index: Document, link: Link) -> str | None:
    """The store's file that a link means, None if that is gone, or `ELSEWHERE` if it means none."""
    path = store.resolve(index, link)
    if path is None:
        return None if means_a_note(store, index, link) else ELSEWHERE
    return path if path in store.documents and path != index.path else ELSEWHERE


def means_a_note(store: Store, index: Document, link: Link) -> bool:
    """Whether a link of an index that resolves to nothing was meant for a file of the store."""
    folder, _, name = target_path(link).rpartition("/")
    if link.kind == "wiki":
        return link.leads  # Elsewhere in a line it may be a link ahead, to a note not yet written.
    if link.kind == "markdown":
        inside = not posixpath.normpath(join(within(index.folder, store.root), folder) or ".").startswith("..")
        return inside and (is_markdown(name) or (link.leads and not store.site.shared_folder))
    if not is_markdown(name) or is_never_memory(name) or store.resolver.exists_anywhere(name):
        return False
    if re.search(r"YYYY|XX|NN", name) or (name.isupper() or name[:-3].isupper()):
        return False  # A pattern, or a project document such as PLAN.md that git may be ignoring.
    if link.kind == "bare" and not name.islower() and re.match(r" \w", index.text[link.end : link.end + 2]):
        return False  # The subject of a fact, such as a wiki page: "API-Guide.md lacks the error codes".
    in_store = (
        not folder.strip(".")
        or "memor" in folder.lower()
        or any(note.folder == join(index.folder, folder) for note in store.notes)
    )
    return in_store and (
        link.leads or bool(re.search(r"(?i)\bsee:? $", index.text[max(0, link.start - 8) : link.start]))
    )


def orphans(store: Store) -> list[Document]:
    """Topics and sub-indexes to which no chain of links leads from the index."""
    if store.index_path is None or (store.index and not store.index.links and store.index.error):
        return []
    unreached = {document.path: document for document in (*store.indexes, *store.topics)}
    for index in store.loaded_indexes:
        unreached.pop(index.path, None)
    seen: set[str | None] = {store.index_path, None, ELSEWHERE, store.root, "."}
    waiting = deque(store.loaded_indexes)
    while waiting and unreached:
        document = waiting.popleft()
        for link in document.links:
            if (path := store.resolve(document, link)) in seen or path is None:
                continue
            seen.add(path)
            for reached in _opened(store, document, link, path):
                unreached.pop(reached.path, None)
                # Indexes first: in a healthy store they reach everything, and no topic need be read.
                (waiting.appendleft if store.roles[reached.path] == "index" else waiting.append)(reached)
    return list(unreached.values())


def _opened(store: Store, document: Document, link: Link, path: str) -> list[Document]:
    """An index that points to a sub-folder sends its reader to all that is in there."""
    if path in store.documents:
        return [store.documents[path]] if is_markdown(path) else []
    is_listing = store.roles[document.path] == "index" and (link.is_explicit or link.target.endswith("/"))
    if not is_listing or path in store.tree.paths or is_within(store.topic_folder, path):
        return []
    return [note for note in store.notes if is_within(note.path, path)]
