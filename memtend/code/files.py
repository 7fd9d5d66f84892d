"""The code that a store's notes are about: its files today, and the lines that it has lost."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memtend import limits
from memtend.code.history import ChangeHistory, History, Revision, Step
from memtend.errors import UnreadableError
from memtend.git.repo import SUBMODULE, SYMLINK, Listing, Repo
from memtend.git.trees import DiskTree, GitTree, Tree
from memtend.notes.cache import Cache
from memtend.notes.source import decode, is_binary
from memtend.progress import tracked

_NOT_CODE = re.compile(
    r"""\.(?:md|mdx|mdc|markdown|rst|adoc|org|rtf|pdf|docx?|xlsx?|pptx?|ipynb|csv|tsv|jsonl|log|snap|patch|diff|map|po
        |lock|lockb|sum|min\.js|min\.css|svg|png|jpe?g|gif|webp|ico|icns|bmp|mp[34]|mov|webm|wav|ogg|woff2?|ttf|otf|eot
        |zip|gz|tgz|xz|7z|jar|class|dll|exe|so|dylib|a|o|pyc|wasm|bin|dat|db|sqlite3?|bak|orig|old|pbxproj)$
    |-lock\.(?:json|ya?ml)$
    |(?:^|/)(?!requirements|constraints|cmakelists)[^/]*\.txt$
    |(?:^|/)(?:changelog|changes|history|news|readme|licen[cs]e|\.cursorrules|\.windsurfrules|\.clinerules)$
    |(?:^|/)(?:node_modules|vendor|third_party|site-packages|\.venv|\.yarn)/
    |(?:^|/)docs?/.*\.html?$""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD_BYTES = bytes(
    ord(char.lower()) if char.isascii() and (char.isalnum() or char == "_") else 32 for char in map(chr, range(256))
)
_FEW_WORDS = 12
"""Up to this many, looking for each word is quicker than listing those of a file."""


class Loss(NamedTuple):
    """The lines that a file had until one step, and has not had since."""

    step: Step
    path: str
    lines: bytes
    before: bytes
    """The whole file before that step."""


def is_code(path: str) -> bool:
    """Source, tests, scripts and config. Not docs, changelogs, lock files, data or other people's code."""
    return not _NOT_CODE.search(path)


def words_in(data: bytes, wanted: Set[bytes]) -> Collection[bytes]:
    """Those of the words, which are in lower case, that the data has in any case."""
    spaced = data.translate(_WORD_BYTES)
    if len(wanted) <= _FEW_WORDS and not any(word in spaced for word in wanted):
        return ()
    return wanted & set(spaced.split())


class Code:
    def __init__(
        self,
        repo: Repo | None,
        tree: Tree,
        commit: str | None = None,
        *,
        is_apart: bool = False,
        cache: Cache | None = None,
    ) -> None:
        """`is_apart`: the notes are kept in another repo or folder than this code."""
        self.repo, self.tree, self.is_apart = repo, tree, is_apart
        self.cache = cache
        self.history = History(repo, commit)
        self.unknown: set[str] = set()
        """What a check could not find out in this kind of clone, each as a sentence for the user."""

    def since(self, parents: Sequence[Tree], renames: Mapping[str, str]) -> Code:
        """The same code with no history but one change. A change to notes that live apart is none to their code."""
        code = Code(self.repo, self.tree, is_apart=self.is_apart)
        files = self.tree.paths if isinstance(self.tree, GitTree) else {}
        listings = [parent.paths for parent in parents if files and isinstance(parent, GitTree)]
        code.history, code.unknown = ChangeHistory(files, listings, renames), self.unknown
        return code

    @cached_property
    def files(self) -> Mapping[str, str]:
        """Each file, with its blob unless only the disk has its content. Those outside a sparse checkout too."""
        if isinstance(self.tree, GitTree):
            listing = self.tree.paths
        else:
            listing = dict(self.committed)
            for change in self.history.uncommitted:
                listing.pop(change.path, None)
        blobs = {path: "" if mode in (SYMLINK, SUBMODULE) else blob for path, (mode, blob) in listing.items()}
        return dict.fromkeys(self.tree.paths, "") | blobs

    @cached_property
    def committed(self) -> Listing:
        """Returns the files of the last commit."""
        return self.repo.committed_files(self.history.tip) if self.repo and self.history.tip else {}

    def ignored(self, paths: Collection[str]) -> set[str]:
        return self.repo.ignored(paths) if self.repo and paths else set()

    def read(self, path: str, blob: str = "") -> bytes | None:
        """A blob, or else the file as it is today. None if this clone lacks it, or it is too large."""
        blob = blob or self.files.get(path, "")
        try:
            if blob and self.repo:
                has = self.repo.blobs.may_have(blob)
                return _as_utf8(self.repo.blobs.read(blob, limits.CODE_FILE_BYTES)) if has else None
            return _as_utf8(self.tree.read(path)) if path in self.files and self.tree.symlink(path) is None else b""
        except UnreadableError:
            return None

    def text(self, path: str, blob: str = "") -> str:
        return as_text(self.read(path, blob) or b"")

    def text_after(self, revision: Revision) -> str:
        return "" if revision.change.status == "D" else self.text(revision.change.path, revision.change.blob)

    def contents(self, versions: Sequence[tuple[str, str]]) -> Iterator[bytes | None]:
        """As `read` gives them for each path and blob, but at git's full speed."""
        blobs = [blob or self.files.get(path, "") for path, blob in versions]
        stream = self.repo.blobs.read_all([*filter(None, blobs)], limits.CODE_FILE_BYTES) if self.repo else iter(())
        for (path, _), blob in zip(versions, blobs, strict=True):
            data = _as_utf8(next(stream)) if blob else self.read(path)
            yield b"" if data and b"\0" in data else data

    def lost_lines(
        self, steps: Iterable[Step], wanted: Callable[[Step, str], bool] = lambda *_: True
    ) -> Iterator[Loss]:
        """File by file, newest first. No diff is made: a line that is anywhere in a later version is not lost."""
        by_path: dict[str, list[tuple[Step, str]]] = {}
        for step in steps:
            moved = {change.blob for change in step.changes if change.status == "A" and is_code(change.path)}
            for change in step.changes:
                # A file that only moved has lost nothing yet, and is read under its new name.
                if (
                    change.old_blob
                    and change.old_blob not in moved
                    and change.mode != SUBMODULE
                    and wanted(step, change.path)
                ):
                    by_path.setdefault(change.path, []).append((step, change.old_blob))
        paths = [path for path in by_path if is_code(path)]
        contents = self.contents([(path, blob) for path in paths for blob in ("", *(b for _, b in by_path[path]))])
        for path in tracked(paths, "Reading history", "files"):
            today = next(contents)
            seen = set((today or b"").split(b"\n"))
            for step, blob in by_path[path]:
                if (before := next(contents)) is None or today is None:
                    self.lacks(path, blob if today is not None else "")
                elif lost := set(before.split(b"\n")) - seen:
                    seen |= lost
                    yield Loss(step, path, b"\n".join(sorted(lost)), before)
                if before is not None and not step.commit:
                    seen = set(before.split(b"\n"))  # What a commit lost does not depend on edits that may be undone.

    def modified(self, path: str) -> float:
        """When a file on disk was last saved."""
        return self.tree.modified(path) if isinstance(self.tree, DiskTree) else float("inf")

    def may_hold(self, unread: str, declaring: str) -> bool:
        """Whether a name may have moved from the file that declared it into one that could not be read."""
        is_left_out = self.repo and self.files[unread] and not self.repo.blobs.may_have(self.files[unread])
        return bool(is_left_out) or unread.rpartition(".")[2] == declaring.rpartition(".")[2]

    @property
    def is_whole(self) -> bool:
        """Whether this clone had all that was asked of it."""
        return not self.unknown and not self.history.is_unreadable and not (self.repo and self.repo.shallow)

    def note_limits(self) -> None:
        if self.history.is_unreadable:
            self.unknown.add("This clone lacks the trees of earlier commits, so what they removed cannot be known.")
        elif self.repo and self.repo.shallow:
            self.unknown.add("This clone is shallow, so what the code lost before its first commit cannot be known.")

    def lacks(self, path: str, blob: str = "") -> None:
        if blob:
            self.unknown.add("Earlier versions of some code could not be read, so what those held cannot be known.")
        elif self.repo and self.files[path] and not self.repo.blobs.has(self.files[path]):
            self.unknown.add("This clone lacks the content of some code, so a cited name may be in there.")
        else:
            self.unknown.add(f"{path} is too large or could not be read, so a cited name may be in there.")


def _as_utf8(data: bytes | None) -> bytes | None:
    """Windows saves scripts as UTF-16. What is binary stays as it is."""
    with suppress(UnreadableError):
        return decode(data).text.encode() if data and is_binary(data) else data
    return data


def as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
