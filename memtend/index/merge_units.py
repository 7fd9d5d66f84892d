"""Cuts one version of an index into the units that a merge keeps, drops or moves."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.errors import UnreadableError
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.blocks import Block
from memtend.notes.document import Document, DocumentLoader, is_markdown
from memtend.notes.source import Source
from memtend.stores.entries import Entry, entries
from memtend.stores.layouts import GENERIC
from memtend.stores.links import target_path
from memtend.stores.store import Site, Store

Kind = Literal["blank", "heading", "item", "prose", "verbatim", "continuation"]
"""An item is a list item, a table row or any other entry. Verbatim: code, HTML, frontmatter, a table's head."""

TOP_LEVEL = 10
_INSIDE_A_BLOCK = 1000


class Unit(NamedTuple):
    """A whole entry, or one line of anything else."""

    text: str
    """With `\\n` for each line end, the last one too."""
    raw: str
    """With its own line ends."""
    kind: Kind
    rank: int
    """A unit belongs to the nearest one above it that has a lower rank."""
    target: str = ""
    """What an entry points to. Empty for other lines."""
    hook: str = ""


class Version(NamedTuple):
    source: Source
    units: list[Unit]


def read_version(path: str, data: bytes) -> Version:
    """Raises `UnreadableError`."""
    index, found = _index_and_entries(path, data)
    source = index.source
    texts = [f"{line}\n" for line in _split(source.text, "\n")]
    end = source.newline[-1]
    raws = [line + end for line in _split(source.raw, end)]
    if raws and not source.raw.endswith(end):
        raws[-1] = raws[-1][:-1] + source.newline
    # A fact that merely cites a topic is no entry for it: two sides may each add one.
    starts = {entry.line: entry for entry in found if entry.stands_alone or entry.link.leads}
    shapes = list(_shapes(index, texts))
    units, line = [], 1
    while line <= len(texts):
        kind, rank = shapes[line - 1]
        last = line
        if entry := starts.get(line):
            # Markdown also runs a line with no indent into the item above, but its author meant a line of its own.
            while last < entry.end_line and texts[last].startswith((" ", "\t")):
                last += 1
            span = slice(line - 1, last)
            rank = TOP_LEVEL if kind == "continuation" else rank
            units.append(
                Unit("".join(texts[span]), "".join(raws[span]), "item", rank, _target(entry), entry.description)
            )
        else:
            units.append(Unit(texts[line - 1], raws[line - 1], kind, rank))
        line = last + 1
    return Version(source, units)


def _split(text: str, end: str) -> list[str]:
    return text.removesuffix(end).split(end) if text else []


def _index_and_entries(path: str, data: bytes) -> tuple[Document, list[Entry]]:
    """Git shows a driver one file and no tree, so every note that the index names is taken to exist."""
    loader = DocumentLoader(lambda text: ())  # Nothing of the text is ever printed, and entries must compare unmasked.
    tree = EditedTree(DiskTree(Path(), {}), {path: data})
    index = loader.document(tree, path)
    if index.error:
        raise UnreadableError(index.error)
    names = (target_path(link) for link in index.links if "://" not in link.target)
    notes = {posixpath.normpath(posixpath.join(index.folder, name)): b"" for name in names if is_markdown(name)}
    tree = EditedTree(tree, notes)
    documents = {note: loader.document(tree, note) for note in notes} | {path: index}
    return index, entries(Store(Site("", GENERIC), tree, documents, dict.fromkeys(documents, "topic"), path), index)


def _target(entry: Entry) -> str:
    name = posixpath.normpath(target_path(entry.link)).removesuffix(".md")
    return name + "".join(entry.link.target.partition("#")[1:])


def _shapes(index: Document, lines: list[str]) -> Iterator[tuple[Kind, int]]:
    covering = {line: block for block in index.blocks for line in range(block.line, block.end_line + 1)}
    in_verbatim = False
    for number, line in enumerate(lines, 1):
        block = covering.get(number)
        if block is None and not line.strip():
            in_verbatim = False
            yield "blank", _INSIDE_A_BLOCK
        elif block is None or block.kind in ("code", "html"):
            indent = line.startswith((" ", "\t"))
            yield ("continuation", _INSIDE_A_BLOCK) if in_verbatim else ("verbatim", TOP_LEVEL + indent)
            in_verbatim = True
        else:
            in_verbatim = False
            yield _opening(block, line) if number == block.line else ("continuation", _INSIDE_A_BLOCK)


def _opening(block: Block, line: str) -> tuple[Kind, int]:
    if block.kind == "heading":
        return "heading", min(len(line) - len(line.lstrip("#")), 6) or 2
    if block.kind == "item":
        return "item", TOP_LEVEL + block.depth - 1
    return ("item", TOP_LEVEL + block.depth + 1) if block.kind == "row" else ("prose", TOP_LEVEL + block.depth)
