"""A tree holds the files of a repo at one moment: on disk, staged, in a commit, or as an edit would leave them."""

import os
import re
import stat
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memtend import limits
from memtend.errors import UnavailableError, UnreadableError
from memtend.git.repo import SUBMODULE, SYMLINK, Listing, Repo
from memtend.git.runner import GitError, split_nul
from memtend.text.globs import matches, plain_start
from memtend.text.paths import folder_of, leaves_the_repo, name_of, resolved, within

_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\s")
_GIT_CRYPT_MARK = b"\0GITCRYPT\0"
NEVER_SEARCHED = frozenset({".git", ".memtend", ".venv", "__pycache__", "node_modules", "site-packages"})
_MAX_SYMLINK_HOPS = 16


class TooLargeError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"it is larger than the limit of {limits.FILE_BYTES >> 20} MiB")


class Tree(ABC):
    paths: Collection[str]
    """Paths are relative to the repo root, with forward slashes."""

    @cached_property
    def sorted_paths(self) -> list[str]:
        return sorted(self.paths)

    def is_tracked(self, path: str) -> bool:
        return path in self.paths

    def blob(self, path: str) -> str | None:
        """Returns git's id for the content of a regular file, where that is known without reading it."""
        return None

    def content_id(self, path: str) -> str | None:
        """Returns an id for a file's content, reading it if need be. Files with one id may differ in line ends."""
        return self.blob(path)

    @abstractmethod
    def symlink(self, path: str) -> str | None:
        """Returns where the path points, if it is a symlink."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Returns the bytes of a file that is not a symlink, or raises `UnreadableError`."""


class GitTree(Tree):
    paths: Listing

    def __init__(self, repo: Repo, listing: Listing) -> None:
        self.repo, self.paths = repo, listing
        self._filtered: dict[str, set[str]] = {}

    def blob(self, path: str) -> str | None:
        mode, blob = self.paths[path]
        return None if mode == SYMLINK else blob

    def symlink(self, path: str) -> str | None:
        return os.fsdecode(self.read(path)) if self.paths[path][0] == SYMLINK else None

    def read(self, path: str) -> bytes:
        mode, blob = self.paths[path]
        data = b"" if mode == SUBMODULE else self.repo.blobs.read(blob, limits.FILE_BYTES)
        if data and mode != SYMLINK:
            data = self._as_checked_out(path, blob, data)
        if data is None or len(data) > limits.FILE_BYTES:
            raise TooLargeError
        return data

    def _as_checked_out(self, path: str, blob: str, data: bytes) -> bytes:
        """Undoes content filters such as LFS and git-crypt, unless this clone would have to fetch something."""
        if pointer := _LFS_POINTER.match(data[:1024]):
            oid = pointer[1].decode()
            stored = self.repo.common_dir / "lfs/objects" / oid[:2] / oid[2:4] / oid
            with suppress(OSError), stored.open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        if path in self._filtered_paths(folder_of(path)):
            with suppress(GitError):
                return self.repo.run("cat-file", "--filters", f"--path={path}", blob, GIT_LFS_SKIP_SMUDGE="1")
        return data

    def _filtered_paths(self, folder: str) -> set[str]:
        """Returns the files of a folder that have a filter. Git is asked only if an attributes file names one."""
        if folder not in self._filtered:
            files = [self.repo.root / above / ".gitattributes" for above in Path(folder, "any").parents]
            files.append(self.repo.common_dir / "info/attributes")
            self._filtered[folder] = set()
            if any(file.is_file() and b"filter=" in file.read_bytes() for file in files):
                named = self.repo.attribute("filter", (path for path in self.paths if folder_of(path) == folder))
                self._filtered[folder] = {path for path, name in named.items() if name not in ("unspecified", "unset")}
        return self._filtered[folder]


class DiskTree(Tree):
    paths: Mapping[str, bool]

    def __init__(
        self, root: Path, files: Mapping[str, bool], absent: GitTree | None = None, unchanged: Listing | None = None
    ) -> None:
        """`files` tells for each path whether git tracks it. `absent` has those that a sparse checkout leaves out, and
        `unchanged` those that are as git has staged them."""
        self.paths, self.unchanged = files, unchanged or {}
        self._from_git = absent
        self.absent: Collection[str] = absent.paths if absent else ()
        self._root = os.path.realpath(root)
        self._safe_folders = {""}

    def is_tracked(self, path: str) -> bool:
        return self.paths.get(path, False)

    def content_id(self, path: str) -> str | None:
        if path in self.unchanged:
            mode, blob = self.unchanged[path]
            return None if mode == SYMLINK else blob
        import hashlib

        with suppress(UnreadableError):
            return None if self.symlink(path) else hashlib.sha256(self.read(path)).hexdigest()
        return None

    def symlink(self, path: str) -> str | None:
        if self._from_git and path in self.absent:
            return self._from_git.symlink(path)
        if path in self.unchanged and self.unchanged[path][0] != SYMLINK:
            return None
        try:
            target = os.readlink(f"{self._root}/{path}")
        except OSError:
            return None
        if os.path.isabs(target) and Path(target).is_relative_to(self._root):
            target = os.path.relpath(target, Path(self._root, path).parent)
        return target.replace(os.sep, "/")

    def read(self, path: str) -> bytes:
        if self._from_git and path in self.absent:
            if not self._from_git.repo.blobs.has(self._from_git.paths[path][1]):
                raise UnavailableError("it is outside the sparse checkout, and this clone lacks its content")
            return self._from_git.read(path)
        self._require_inside_repo(folder_of(path))
        location = f"{self._root}/{path}"
        try:
            facts = os.stat(location)
            if stat.S_ISDIR(facts.st_mode):
                return b""  # A tracked folder is a submodule.
            if not stat.S_ISREG(facts.st_mode):
                raise UnreadableError("it is not a regular file")
            if facts.st_size > limits.FILE_BYTES:
                raise TooLargeError
            with open(location, "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            raise UnreadableError((error.strerror or str(error)).lower()) from error

    def modified(self, path: str) -> float:
        return 0 if path in self.absent else os.lstat(f"{self._root}/{path}").st_mtime

    def _require_inside_repo(self, folder: str) -> None:
        """Refuses a folder that is now a symlink out of the repo, since git goes on listing the files that it had."""
        if folder not in self._safe_folders:
            if not Path(os.path.realpath(f"{self._root}/{folder}")).is_relative_to(self._root):
                raise UnreadableError("its folder is a symlink that leads out of the repo")
            self._safe_folders.add(folder)


class EditedTree(Tree):
    """Shows another tree with some files written or (as None) removed, in memory alone."""

    def __init__(self, base: Tree, edits: Mapping[str, bytes | None]) -> None:
        self.paths = dict.fromkeys(path for path in (*base.paths, *edits) if edits.get(path, b"") is not None)
        self.base, self.edits = base, edits

    def is_tracked(self, path: str) -> bool:
        return path in self.paths and self.base.is_tracked(path)

    def blob(self, path: str) -> str | None:
        return None if path in self.edits else self.base.blob(path)

    def content_id(self, path: str) -> str | None:
        return None if path in self.edits else self.base.content_id(path)

    def symlink(self, path: str) -> str | None:
        return None if path in self.edits else self.base.symlink(path)

    def read(self, path: str) -> bytes:
        data = self.edits.get(path)
        if data is None:
            return self.base.read(path)
        if len(data) > limits.FILE_BYTES:
            raise TooLargeError
        return data


def folder_tree(root: Path) -> DiskTree:
    """Lists a folder that is outside git. Symlinks to folders are listed, but not entered."""
    files: dict[str, bool] = {}
    for folder, folders, names in os.walk(root):
        prefix = "" if folder == str(root) else Path(folder).relative_to(root).as_posix() + "/"
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        files.update({prefix + name: False for name in names + links})
        folders[:] = [name for name in folders if name not in NEVER_SEARCHED]
    return DiskTree(root, files)


def below(tree: Tree, folder: str) -> list[str]:
    return starting_with(tree, f"{folder}/" if folder else "")


def starting_with(tree: Tree, prefix: str) -> list[str]:
    """Returns the paths with this prefix, in order, without looking at the others, of which there may be 100,000."""
    paths = tree.sorted_paths
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]


def matching(tree: Tree, folder: str, globs: tuple[str, ...]) -> list[str]:
    """Returns the paths that match any of the globs, which start at `folder`."""
    if globs == ("*",):
        return below(tree, folder)
    prefixes = {(f"{folder}/" if folder else "") + plain_start(glob) for glob in globs}
    near = {path for prefix in prefixes for path in starting_with(tree, prefix)}
    return sorted(path for path in near if matches(within(path, folder), globs))


def follow(tree: Tree, path: str) -> str | None:
    """Returns the file at the end of any symlinks, or None for a folder. A bad symlink raises `UnreadableError`."""
    for _ in range(_MAX_SYMLINK_HOPS):
        target = tree.symlink(path)
        if target is None:
            return path
        link, path = path, resolved(folder_of(path), target)
        if leaves_the_repo(path) or target[1:2] == ":":
            raise UnreadableError("it is a symlink that leads out of the repo")
        if not path or link.startswith(f"{path}/"):
            break
        if path not in tree.paths:
            if any(other.startswith(f"{path}/") for other in tree.paths):
                return None
            raise UnreadableError("it is a symlink to nothing")
    raise UnreadableError("it is a symlink loop")


def file_behind(tree: Tree, path: str) -> str | None:
    """Works like `follow`, but also returns None for a symlink that cannot be followed."""
    try:
        return follow(tree, path)
    except UnreadableError:
        return None


def source_tree(tree: Tree, path: str) -> Tree:
    """Returns the tree that a file really comes from, below any edits to other files."""
    while isinstance(tree, EditedTree) and path not in tree.edits:
        tree = tree.base
    return tree


def is_absent(tree: Tree, path: str) -> bool:
    """Tells whether a sparse checkout leaves the file off the disk, so that it can be read but not edited."""
    return isinstance(source := source_tree(tree, path), DiskTree) and path in source.absent


def why_unavailable(data: bytes) -> str:
    """Returns the reason if the bytes only stand in for a file (it is encrypted, or in LFS), and otherwise ""."""
    if data.startswith(_GIT_CRYPT_MARK):
        return "it is encrypted, and this clone is not unlocked"
    return "it is in LFS, and this clone has not fetched it" if _LFS_POINTER.match(data[:1024]) else ""


def moves_of(repo: Repo, tree: Tree, commit: str | None, gone: Collection[str]) -> dict[str, str]:
    """Maps paths that the tree lacks to their paths in it. `commit` is None for the staged tree and the work tree."""
    now, traced = {path: path for path in gone}, {""}
    with suppress(GitError):  # A clone may lack the history, and a new repo has none.
        uncommitted = {} if commit else repo.renames("HEAD", staged=isinstance(tree, GitTree))
        while missing := {path for path in now.values() if path not in tree.paths} - traced:
            step = {path: uncommitted[path] for path in missing & uncommitted.keys()}
            if not (step := step or _last_removal(repo, commit or "HEAD", missing)):
                break
            now, traced = {old: step.get(path, path) for old, path in now.items()}, traced | step.keys()
    # Git knows nothing of a file that was moved by hand and not yet added.
    untracked = {name_of(path): path for path in tree.paths if not tree.is_tracked(path)}
    return {old: new if new in tree.paths else untracked.get(name_of(new), "") for old, new in now.items()}


def _last_removal(repo: Repo, tip: str, paths: Collection[str]) -> dict[str, str]:
    """Maps the paths that were removed last, in one commit, to their new names or to ""."""
    options = "-1", "--diff-filter=D", "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=%H"
    listed = "".join(f"{line}\n" for line in (tip, "--", *paths))
    commit, *removed = split_nul(repo.run("log", *options, "--stdin", stdin=listed.encode())) or [""]
    renames = repo.renames(f"{commit}^", commit) if commit else {}
    return {path: renames.get(path, "") for name in removed if (path := name.lstrip("\n")) in paths}
