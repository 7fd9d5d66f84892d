"""Reads the code that notes are about, and finds the files that hold a word."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property, lru_cache

from memtend import limits
from memtend.code.history import History
from memtend.errors import UnreadableError
from memtend.git.repo import SUBMODULE, SYMLINK, Listing, Repo
from memtend.git.trees import DiskTree, EditedTree, GitTree, Tree
from memtend.notes.cache import Cache
from memtend.notes.source import decode, is_binary

_NOT_CODE_ENDINGS = frozenset(
    """md mdx mdc markdown rst adoc org rtf pdf doc docx xls xlsx ppt pptx ipynb csv tsv jsonl log snap patch diff map
    po lock lockb sum svg png jpg jpeg gif webp ico icns bmp mp3 mp4 mov webm wav ogg woff woff2 ttf otf eot zip gz tgz
    xz 7z jar class dll exe so dylib a o pyc wasm bin dat db sqlite sqlite3 bak orig old pbxproj cursorrules
    windsurfrules clinerules""".split()
)
_NOT_CODE_NAMES = re.compile(
    r".*(?:\.min\.(?:js|css)|-lock\.(?:json|ya?ml))|(?!requirements|constraints|cmakelists).*\.txt"
    r"|changelog|changes|history|news|readme|licen[cs]e"
)
_FOREIGN_FOLDERS = frozenset("node_modules vendor third_party site-packages .venv .yarn".split())
_TESTS = re.compile(r"(?i:(?:^|[/._-])(?:tests?|specs?|e2e|fixtures?|testdata|mocks?)[/._-])|[a-z]Tests?[./]")
_WORD_BYTES = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_MOST_CHARACTERS_KEPT = 10_000_000
_SEARCHED = "searched words"
_FEW_WORDS = 16
"""Up to this many words, looking for each is quicker than listing those of a file."""


@lru_cache(maxsize=50_000)
def is_code(path: str) -> bool:
    """Tells source, tests, scripts and config from docs, changelogs, lock files, data and other people's code."""
    *folders, name = path.lower().split("/")
    if ("." in name and name.rpartition(".")[2] in _NOT_CODE_ENDINGS) or _NOT_CODE_NAMES.fullmatch(name):
        return False
    is_manual = name.endswith((".html", ".htm")) and ("doc" in folders or "docs" in folders)
    return not is_manual and _FOREIGN_FOLDERS.isdisjoint(folders)


@lru_cache(maxsize=50_000)
def is_test(path: str) -> bool:
    return bool(_TESTS.search(path))


def words_in(text: bytes | str) -> list[str]:
    """Lists the runs of ASCII letters, digits and underscores."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    return data.translate(_WORD_BYTES).decode().split()


def words_among(wanted: Set[str], data: bytes) -> Set[str]:
    """Returns those of the wanted words that stand in the data as a whole."""
    if len(wanted) > _FEW_WORDS:
        return frozenset(wanted).intersection(words_in(data))
    spaced = b" %s " % data.translate(_WORD_BYTES) if any(word.encode() in data for word in wanted) else b""
    return {word for word in wanted if f" {word} ".encode() in spaced}


def as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


class WordIndex:
    """Knows, for some words, the files that hold them."""

    def __init__(self, words: Iterable[str]) -> None:
        self.paths: dict[str, list[str]] = {word: [] for word in words}
        self.unread: list[str] = []
        """These files are too large, or missing from the clone."""
        self._wanted = frozenset(self.paths)

    def add(self, path: str, data: bytes) -> None:
        for word in words_among(self._wanted, data):
            self.paths[word].append(path)


class Code:
    """Stands for the files of a repo as they are in one tree, and leads to their history."""

    def __init__(
        self,
        repo: Repo | None,
        tree: Tree,
        commit: str | None = None,
        *,
        is_apart: bool = False,
        cache: Cache | None = None,
    ) -> None:
        """With `is_apart`, the notes are kept in another repo or folder than this code."""
        self.repo, self.tree, self.is_apart, self.cache = repo, tree, is_apart, cache
        self.history = History(repo, lambda: self.listing, commit, cache)
        self.unknown: set[str] = set()
        """This says what a check could not find out in this kind of clone, each as a sentence for the user."""
        self.missing_blobs: set[str] = set()
        self._texts: dict[str, str] = {}
        self._kept = 0

    @cached_property
    def listing(self) -> Listing:
        """Lists each file with its mode and blob, which are empty if only the disk or an edit has its content."""
        return _listing(self.tree)

    @cached_property
    def files(self) -> Mapping[str, str]:
        """Maps each file to its blob, or to "". Those outside a sparse checkout are listed too."""
        return {path: "" if mode in (SYMLINK, SUBMODULE) else blob for path, (mode, blob) in self.listing.items()}

    @property
    def committed(self) -> Listing:
        return self.history.committed

    def ignored(self, paths: Collection[str]) -> set[str]:
        return self.repo.ignored(paths) if self.repo and paths else set()

    def read(self, path: str, blob: str = "") -> bytes | None:
        """Returns a blob, or else the file as it is today. It is None if this clone lacks it, or it is too large."""
        blob = blob or self.files.get(path, "")
        try:
            if blob and self.repo:
                has = self.repo.blobs.may_have(blob)
                return _as_utf8(self.repo.blobs.read(blob, limits.CODE_FILE_BYTES)) if has else None
            return _as_utf8(self.tree.read(path)) if path in self.files and self.tree.symlink(path) is None else b""
        except UnreadableError:
            return None

    def text(self, path: str, blob: str = "") -> str:
        """Returns a file's text, and keeps those that were last used."""
        key = blob or self.files.get(path) or f"/{path}"
        if (text := self._texts.pop(key, None)) is None:
            text = as_text(self.read(path, blob) or b"")
            self._kept += len(text)
        while self._kept > _MOST_CHARACTERS_KEPT and self._texts:
            self._kept -= len(self._texts.pop(next(iter(self._texts))))
        self._texts[key] = text
        return text

    def contents(self, versions: Sequence[tuple[str, str]]) -> Iterator[bytes | None]:
        """Yields what `read` returns for each path and blob, but at git's full speed. A binary file is empty."""
        blobs = [blob or self.files.get(path, "") for path, blob in versions]
        stream = self.repo.blobs.read_all([*filter(None, blobs)], limits.CODE_FILE_BYTES) if self.repo else iter(())
        for (path, _), blob in zip(versions, blobs, strict=True):
            data = _as_utf8(next(stream)) if blob else self.read(path)
            yield b"" if data and b"\0" in data else data

    def search(self, words: Collection[str], paths: Iterable[str] | None = None) -> WordIndex:
        """Reads the code among these files, by default all, and notes which of them hold each word."""
        if paths is None and words and self.cache:
            return self._search_with_cache(words, self.cache)
        index, paths = WordIndex(words), self.files if paths is None else paths
        found = [path for path in paths if path in self.files and is_code(path)] if words else []
        for path, data in zip(found, self.contents([(path, "") for path in found]), strict=True):
            if data is None:
                index.unread.append(path)
            else:
                index.add(path, data)
        return index

    def _search_with_cache(self, words: Collection[str], cache: Cache) -> WordIndex:
        """Searches all of the code. A file is read only for the words that no earlier run has looked for in it."""
        searched, holders = cache.get_or(_SEARCHED, "", (set[str](), dict[str, set[str]]()))
        paths_of: dict[str, list[str]] = {}
        for path in filter(is_code, self.files):
            paths_of.setdefault(self.files[path], []).append(path)
        old_paths = (path for blob in paths_of.keys() & searched for path in paths_of[blob])
        new_paths = [path for blob in paths_of.keys() - searched for path in paths_of[blob]]
        new_words = set(words) - holders.keys()
        index, in_old = self.search({*holders, *words}, sorted(new_paths)), self.search(new_words, sorted(old_paths))
        for word, paths in index.paths.items():
            paths += in_old.paths.get(word) or [p for blob in holders.get(word, ()) for p in paths_of.get(blob, ())]
        index.unread += in_old.unread
        if (new_words or new_paths) and not cache.is_private(" ".join(new_words)):
            # Files are remembered by their blobs, since a path may hold a credential.
            read = paths_of.keys() - {"", *(self.files[path] for path in index.unread)}
            holders = {word: {self.files[path] for path in paths} & read for word, paths in index.paths.items()}
            cache.put(_SEARCHED, "", (read, holders), alone=True)
        return index

    def modified(self, path: str) -> float:
        """Returns when a file on disk was last saved."""
        return self.tree.modified(path) if isinstance(self.tree, DiskTree) else float("inf")

    def may_hold(self, unread: str, declaring: str) -> bool:
        """Tells whether a name may have moved from the file that declared it into one that could not be read."""
        is_left_out = self.repo and self.files[unread] and not self.repo.blobs.may_have(self.files[unread])
        return bool(is_left_out) or unread.rpartition(".")[2] == declaring.rpartition(".")[2]

    def note_limits(self) -> None:
        """Says what this kind of clone cannot tell of the past."""
        if self.history.is_unreadable:
            self.unknown.add("This clone lacks the trees of earlier commits, so what they removed cannot be known.")
        elif self.repo and self.repo.shallow:
            self.unknown.add("This clone is shallow, so what the code lost before its first commit cannot be known.")

    def why_unread(self, path: str, blob: str = "") -> str:
        """Returns a sentence about a file, or an earlier version of one, that could not be read."""
        wanted = blob or self.files[path]
        if is_missing := bool(self.repo and wanted and not self.repo.blobs.has(wanted)):
            self.missing_blobs.add(wanted)
        if blob:
            return "Earlier versions of some code could not be read, so what those held cannot be known."
        if is_missing:
            return f"This clone lacks the content of {path}, so a cited name may be in there."
        return f"{path} is too large or could not be read, so a cited name may be in there."


def _listing(tree: Tree) -> Listing:
    if isinstance(tree, GitTree):
        return tree.paths
    if isinstance(tree, EditedTree):
        known = {path: facts for path, facts in _listing(tree.base).items() if path not in tree.edits}
    else:
        assert isinstance(tree, DiskTree)
        known = {**tree.unchanged, **(tree.absent if isinstance(tree.absent, dict) else {})}
    return {path: known.get(path, ("", "")) for path in tree.paths}


def _as_utf8(data: bytes | None) -> bytes | None:
    """Converts UTF-16, in which Windows saves scripts. What is binary stays as it is."""
    with suppress(UnreadableError):
        return decode(data).text.encode() if data and is_binary(data) else data
    return data
