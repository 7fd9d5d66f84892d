"""Finds the file that a link means."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote

from memtend.git.trees import Tree, below
from memtend.notes.blocks import Link
from memtend.notes.document import MASK, Document, is_markdown
from memtend.text.paths import folders_above, is_within, join, leaves_the_repo, name_of, resolved, within

ELSEWHERE = "\0elsewhere"
"""This stands for a web address, a place on the same page, or a path outside the repo. None of them is followed."""

_NOT_A_PATH = re.compile(rf"[A-Za-z][\w+.-]*:(?!\d+$)|//|~|www\.|.*[<>{{}}$*{MASK}]")
_LINE_SUFFIX = re.compile(r"(?::\d+(?:[-,:]\d+)*|::[\w:]+)$")
_SEPARATORS = str.maketrans("_ ", "--")


def name_key(name: str) -> str:
    """Returns a key under which names match whatever their case, accent encoding and word separators."""
    return _folded(name).translate(_SEPARATORS).removesuffix(".md")


def target_path(link: Link) -> str:
    """Returns the link's target without anchor, query, line number or escapes."""
    target = link.target.partition("#")[0].strip()
    if link.kind == "markdown":
        target = unquote(target.partition("?")[0])
    elif link.kind != "wiki":
        target = target.removeprefix("@")
    return without_line_suffix(target).replace("\\", "/")


def without_line_suffix(target: str) -> str:
    return _LINE_SUFFIX.sub("", target) if ":" in target else target


class Resolver:
    def __init__(self, tree: Tree, root: str, documents: Sequence[Document]) -> None:
        """`documents` are those that a wikilink may name, nearest first."""
        self._tree, self._root, self._documents = tree, root, documents

    def resolve(self, folder: str, link: Link) -> str | None:
        """Returns the file or folder that a link in `folder` leads to, `ELSEWHERE`, or None if there is none."""
        if (plain := join(folder, link.target)) in self._tree.paths:
            return plain
        target = target_path(link)
        if (plain := join(folder, target)) in self._tree.paths:  # A file's name may look like a web address.
            return plain
        if link.kind == "wiki":
            return self._by_path((self._root, folder), target) or self.by_name(target) if target else ELSEWHERE
        if not target or _NOT_A_PATH.match(target):
            return ELSEWHERE
        if found := self._by_path((folder, self._root, ""), target.lstrip("/")):
            return found
        if link.kind != "markdown" or target.startswith("/"):
            return self._by_loose_path(target)
        return ELSEWHERE if leaves_the_repo(resolved(folder, target)) else None

    def by_name(self, name: str) -> str | None:
        """Returns the path of the document with this stem, end of path, or frontmatter name."""
        key = name_key(name.lstrip("/"))
        return self._paths_by_ending.get(key) or self._paths_by_name.get(key)

    def by_short_name(self, name: str) -> Document | None:
        """Returns the only document whose stem is one word and this name, as `feedback_retries.md` for `retries`."""
        return self._documents_by_short_name.get(name_key(name))

    def _by_path(self, folders: Iterable[str], target: str) -> str | None:
        """Looks for the target in each of the folders: first as written, then in any letter case, then as a folder."""
        candidates = [resolved(folder, target.lstrip("/")) or "." for folder in dict.fromkeys(folders)]
        files = [path + ending for path in candidates for ending in ("", ".md")]
        if found := next((path for path in files if path in self._tree.paths), None):
            return found
        if found := next(filter(None, map(self._paths_by_folded.get, map(_folded, files))), None):
            return found  # What opens on macOS and Windows is not called dead.
        if folder := next((path for path in candidates if path == "." or below(self._tree, path)), None):
            return folder
        # What lies in a submodule, or behind a symlink to a folder, is not listed.
        is_unlisted = any(above in self._tree.paths for path in candidates for above in folders_above(path))
        return ELSEWHERE if is_unlisted else None

    def _by_loose_path(self, target: str) -> str | None:
        """Resolves a path as authors shorten it, such as `memory/x.md` for `.claude/memory/x.md`, or a stem alone."""
        parts = target.split("/")
        for count in range(len(parts) - 1, 0, -1):
            if "memor" in parts[count - 1].lower() and parts[-1]:
                found = self._by_path((self._root,), "/".join(parts[count:]))
                return found or (ELSEWHERE if target.startswith("/") else None)
        if target.startswith(("/", "../")):
            return ELSEWHERE
        is_note_name = is_markdown(target) or "-" in target or "_" in target
        return self._paths_by_ending.get(name_key(target)) if is_note_name else None

    @cached_property
    def _paths_by_folded(self) -> dict[str, str]:
        return {_folded(document.path): document.path for document in self._documents}

    @cached_property
    def file_names(self) -> set[str]:
        """Returns the name of every file in the tree, in lower case."""
        return {name_of(path).casefold() for path in self._tree.paths}

    @cached_property
    def _paths_by_ending(self) -> dict[str, str]:
        """Maps each ending of a path, such as `b/c` and `c` for `a/b/c.md`, to the nearest document that has it."""
        found: dict[str, str] = {}
        for path in (document.path for document in self._documents):
            key = name_key(within(path, self._root) if is_within(path, self._root) else path)
            while key:
                found.setdefault(key, path)
                key = key.partition("/")[2]
        return found

    @cached_property
    def _documents_by_short_name(self) -> dict[str, Document | None]:
        found: dict[str, Document | None] = {}
        for document in self._documents:
            if is_markdown(document.path) and (rest := name_key(document.stem).partition("-")[2]):
                found[rest] = None if rest in found else document
        return found

    @cached_property
    def _paths_by_name(self) -> dict[str, str]:
        return {
            name_key(name): document.path
            for document in reversed(self._documents)
            if is_markdown(document.path)
            for name in (*document.outline.aliases, document.outline.identity, document.outline.name)
            if name
        }


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
