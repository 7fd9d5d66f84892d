"""The files and folders of the repo that a note names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from memtend.git.trees import Tree
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document, per_note
from memtend.stores.store import Store
from memtend.text.paths import folders_of, resolved

# A whole word with a dot or a slash in it. Unlike `Document.links`, this also sees into commands and plain prose.
# What follows a `:`, `~`, `$` or a wildcard is the end of a web address, of a path elsewhere, or of a pattern.
_PATH = re.compile(r"(?<![\w./\\:~$*>}+-])[\w+-]*+[./\\](?:[\w./\\+-]|(?<=/)[\[(][\w.-]++[\])](?=[/.]))*+(?![*<{$])")
_ADDRESS = re.compile(r"""(?:://|www\.|mailto:|(?<=\.md)#|(?<=\w)\?(?=\w+=))[^\s<>`"')\]]*""")
_SIGN = re.compile(r"[./\\](?<!\.(?!\w))")
_FILE_NAME = re.compile(r"[\w+-]{2}\.[A-Za-z]\w{0,9}$|^\.[A-Za-z][\w-]+$")


class Citation(NamedTuple):
    target: str
    """As written, but with forward slashes."""
    start: int
    drawn_in: str = ""
    """In a directory tree, the folders above it."""

    @property
    def end(self) -> int:
        return self.start + len(self.target)

    @property
    def name(self) -> str:
        return self.target.rstrip("/").rpartition("/")[2]

    def line_in(self, note: Document) -> int:
        return note.source.line_at(self.start)


def citable_text(note: Document) -> str:
    """With blanks for its web addresses, which are other people's, and for its checks, which answer for themselves."""
    return _ADDRESS.sub(lambda address: " " * len(address[0]), without_checks(note.text))


@per_note
def citations(note: Document) -> list[Citation]:
    """Every word that is shaped like a path. Only the repo can tell which of them are one."""
    text = citable_text(note)
    words = (Citation(match[0].rstrip(".\\").replace("\\", "/"), match.start()) for match in _paths(text))
    return [word for word in words if len(word.target) < 300 and ("/" in word.target or _FILE_NAME.search(word.target))]


def _paths(text: str) -> Iterator[re.Match[str]]:
    """Few words have a slash or an inner dot, and only those are worth a closer look."""
    end = 0
    while sign := _SIGN.search(text, end):
        start = text.rfind(" ", end, sign.start()) + 1 or end
        end = text.find(" ", sign.start()) + 1 or len(text)
        yield from _PATH.finditer(text, start, end)


def readings(store: Store, note: Document, target: str) -> Iterator[str]:
    """The path as read from the project, the repo's root and the note's own folder."""
    folders = [store.site.project, ""] if target.startswith("/") else [store.site.project, "", note.folder]
    for folder in dict.fromkeys(folders):
        yield resolved(folder, target.lstrip("/")) or "."


class PathIndex:
    """Files, and the folders that they lie in, by the ends of their paths."""

    def __init__(self, files: Collection[str]) -> None:
        self.files = files

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def ending_in(self, target: str) -> list[str]:
        """Authors shorten `src/shop/billing/tax.py` to `billing/tax.py` or `tax.py`."""
        end = "/" + target.removeprefix("./").rstrip("/")
        return [path for path in self.by_name.get(end.rpartition("/")[2], ()) if f"/{path}".endswith(end)]

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.files)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self.files, *self.folders):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found


_INDEXES: WeakKeyDictionary[Tree, PathIndex] = WeakKeyDictionary()


def index_of(tree: Tree) -> PathIndex:
    """The stores of one tree share it."""
    return _INDEXES.setdefault(tree, PathIndex(tree.paths))


def cited_files(store: Store, note: Document) -> set[str]:
    """The files outside the store that the note names beyond doubt."""
    files = index_of(store.tree)
    found: set[str] = set()
    for target in {citation.target for citation in citations(note)}:
        paths = [path for path in readings(store, note, target) if path in files][:1] or files.ending_in(target)
        if len(paths) == 1 and paths[0] in files.files and paths[0] not in store.documents:
            found.add(paths[0])
    return found
