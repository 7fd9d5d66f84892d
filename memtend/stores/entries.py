"""Reads the entries of an index, finds the topics that they do not reach, and measures it against its limits."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memtend.notes.blocks import Block, Link
from memtend.notes.document import Document, is_markdown
from memtend.notes.header import read_header
from memtend.stores.links import ELSEWHERE, target_path
from memtend.stores.roles import is_never_memory
from memtend.stores.store import Store
from memtend.text.markers import without_opening
from memtend.text.paths import is_within, join, leaves_the_repo, resolved, within

# In an entry that only points to a file, no more than decoration, "See" or a bold label stands before the link.
_POINTER = re.compile(r"(?:\*\*[^*]{1,80}\*\*)?[\W_]*(?:see[\W_]+)?", re.IGNORECASE)
_DESCRIPTION_START = re.compile(r"[*_`]*\s*(?:[—–:：→-]+\s*)?")
_COMMENT_OR_FENCE = r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {0,3}<!--.*?(?:-->[ \t]*\n?|\Z)"


@dataclass(frozen=True)
class Entry:
    """An entry is the lines of an index that are there to point to one file."""

    index: Document
    block: Block
    link: Link
    path: str | None
    """It is None if the link is dead."""
    line: int
    end_line: int
    description: str
    """This is what the entry says about the file, as written but on one line."""
    stands_alone: bool
    """It holds no other link, no words before the link and no nested lines, so it can be removed with its file."""


def entries(store: Store, index: Document) -> list[Entry]:
    """Returns an index's entries in every shape: list items, table rows and lines, with links, wikilinks or names."""
    found = []
    blocks = index.blocks
    for number, block in enumerate(blocks):
        if not block.is_prose or not block.links:
            continue
        has_children = block.depth > 0 and number + 1 < len(blocks) and blocks[number + 1].is_nested_in(block)
        for links, first, last in _possible_entries(block):
            pointers = [(link, path) for link in links if (path := _target_of(store, index, link)) != ELSEWHERE]
            if not pointers or (block.kind == "paragraph" and not pointers[0][0].leads):
                continue
            # In `| uploads | [x](uploads.md) |` the first cell is a title that happens to match.
            link, path = next((pair for pair in pointers if pair[0].kind != "bare"), pointers[0])
            start, end = index.source.span(first, last)
            before, after = index.text[start : link.start], index.text[link.end : end]
            others = [other for other in links if other is not link and other.is_explicit]
            alone = not others and not has_children and all(other == path for _, other in pointers)
            if block.kind == "row":
                description = _longest_other_cell(index.text[start:end], link.start - start)
            else:
                description = " ".join(_DESCRIPTION_START.sub("", after, count=1).split())
                alone = alone and _only_points(without_opening(before), after)
            found.append(Entry(index, block, link, path, first, last, description, alone))
    return found


def orphans(store: Store) -> list[Document]:
    """Returns the topics and sub-indexes to which no chain of links leads from the index."""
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
            for reached in _notes_reached_by(store, document, link, path):
                unreached.pop(reached.path, None)
                # Indexes go first: in a healthy store they reach everything, so that no topic need be read.
                (waiting.appendleft if store.roles[reached.path] == "index" else waiting.append)(reached)
    return list(unreached.values())


def means_a_note(store: Store, index: Document, link: Link) -> bool:
    """Tells whether a link of an index that resolves to nothing was meant for a file of the store."""
    folder, _, name = target_path(link).rpartition("/")
    if link.kind == "wiki":
        return link.leads  # Elsewhere in a line it may be a link ahead, to a note not yet written.
    if link.kind == "markdown":
        inside = not leaves_the_repo(resolved(within(index.folder, store.root), folder.lstrip("/")))
        return inside and (is_markdown(name) or (link.leads and not store.site.shared_folder))
    if not is_markdown(name) or is_never_memory(name) or name.casefold() in store.resolver.file_names:
        return False
    if re.search(r"YYYY|XX|NN", name) or (name.isupper() or name[:-3].isupper()):
        return False  # It is a pattern, or a project document such as PLAN.md that git may be ignoring.
    if link.kind == "bare" and not name.islower() and re.match(r" \w", index.text[link.end : link.end + 2]):
        return False  # It is the subject of a fact, such as a wiki page: "API-Guide.md lacks the error codes".
    in_store = (
        not folder.strip(".")
        or "memor" in folder.lower()
        or any(note.folder == join(index.folder, folder) for note in store.notes)
    )
    follows_see = bool(re.search(r"(?i)\bsee:? $", index.text[max(0, link.start - 8) : link.start]))
    return in_store and (link.leads or follows_see)


def size_of(store: Store, text: str) -> tuple[int, int]:
    """Returns the number of lines that the loader counts in an index, and its size in the layout's unit."""
    *_, last = (0, 0, 0), *_running_size(store, text)
    return last[1:]


def first_lost_line(store: Store, text: str) -> tuple[int, str] | None:
    """Returns the first line with words that the loader would not read and the limit that it is past, or None."""
    max_lines, max_size = store.layout.index_lines, store.index_bytes
    for number, lines, size in _running_size(store, text) if max_lines or max_size else ():
        if max_lines and lines > max_lines:
            return number, f"{max_lines} lines"
        if max_size and size > max_size:
            shared = f" (what {store.loaded_with.path} leaves of the budget)" if store.loaded_with else ""
            return number, f"{max_size:,} {store.layout.index_unit}{shared}"
    return None


def _possible_entries(block: Block) -> Iterator[tuple[Sequence[Link], int, int]]:
    """Yields the links and the first and last line of an item or row, or of each line of a paragraph of links."""
    if block.kind != "paragraph":
        yield block.links, block.line, block.end_line
        return
    by_line: dict[int, list[Link]] = {}
    for link in block.links:
        by_line.setdefault(link.line, []).append(link)
    if len(by_line) > block.end_line - block.line:
        yield from ((links, line, line) for line, links in by_line.items())


def _only_points(before: str, after: str) -> bool:
    """Tells `[x](x.md) — description`, which only points, from `[x](x.md) must be run first`, which states a fact."""
    rest = after.strip().lstrip("*_` ")
    return (
        bool(_POINTER.fullmatch(before))
        and (not rest[:1].isalnum() or rest.startswith(("for ", "for\n")))
        and not (before.count("**") == 2 and rest.strip(". "))
    )


def _longest_other_cell(row: str, link_offset: int) -> str:
    cells = re.finditer(r"(?:\\.|[^|\n])+", row)
    return max((cell[0].strip() for cell in cells if not cell.start() <= link_offset < cell.end()), key=len, default="")


def _target_of(store: Store, index: Document, link: Link) -> str | None:
    """Returns the store's file that a link means, None if that is gone, or `ELSEWHERE` if it means no such file."""
    path = store.resolve(index, link)
    if path is None:
        return None if means_a_note(store, index, link) else ELSEWHERE
    return path if path in store.documents and path != index.path else ELSEWHERE


def _notes_reached_by(store: Store, document: Document, link: Link, path: str) -> list[Document]:
    """Returns the note that a link leads to or, if an index links to a sub-folder, all the notes in there."""
    if path in store.documents:
        return [store.documents[path]] if is_markdown(path) else []
    is_listing = store.roles[document.path] == "index" and (link.is_explicit or link.target.endswith("/"))
    if not is_listing or path in store.tree.paths or is_within(store.topic_folder, path):
        return []
    return [note for note in store.notes if is_within(note.path, path)]


def _running_size(store: Store, text: str) -> Iterator[tuple[int, int, int]]:
    """Yields, for each loaded line with words, its number and the count of lines and the size up to its end. `text`
    must keep its own line ends, since a carriage return counts."""
    is_trimmed, lines, size = store.layout.index_unit == "characters", 0, 0
    for number, line in _loaded_lines(text) if is_trimmed else enumerate(text.split("\n"), 1):
        if is_trimmed and not lines and not (line := line.lstrip()):
            continue
        lines += 1
        if line.strip():
            yield number, lines, size + _size(line.rstrip() if is_trimmed else line, is_trimmed)
        size += _size(line, is_trimmed) + 1


def _size(line: str, in_characters: bool) -> int:
    return len(line.encode("utf-16-le", "replace")) // 2 if in_characters else len(line.encode(errors="replace"))


def _loaded_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields the numbered lines that are neither frontmatter nor a comment. A comment in a line or in code stays."""
    plain = text.replace("\r\n", "\n")
    dropped = set(range(1, plain.count("\n", 0, read_header(plain).body_start) + 1))
    line, counted = 1, 0
    for found in re.finditer(_COMMENT_OR_FENCE, plain) if "<!--" in plain else ():
        line, counted = line + plain.count("\n", counted, found.start()), found.start()
        if not found[1] and "-->" in found[0]:
            dropped.update(range(line, line + found[0].count("\n") + (found.end() == len(plain))))
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if number not in dropped)
