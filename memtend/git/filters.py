"""Files that git stores in another form than readers see, as with LFS and git-crypt."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from memtend.git.repo import Repo
from memtend.git.runner import GitError, split_nul

LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\s")
ENCRYPTED = b"\0GITCRYPT\0"


class Filters:
    def __init__(self, repo: Repo, paths: Collection[str]) -> None:
        self._repo, self._paths = repo, paths
        self._by_folder: dict[str, set[str]] = {}

    def as_checked_out(self, path: str, blob: str, data: bytes, limit: int) -> bytes:
        """As it is, where this clone cannot turn it back. Nothing is fetched."""
        if pointer := LFS_POINTER.match(data[:1024]):
            oid = pointer[1].decode()
            with (
                suppress(OSError),
                (self._repo.common_dir / "lfs/objects" / oid[:2] / oid[2:4] / oid).open("rb") as file,
            ):
                return file.read(limit + 1)
        if path in self._filtered(posixpath.dirname(path)):
            with suppress(GitError):
                return self._repo.run("cat-file", "--filters", f"--path={path}", blob, GIT_LFS_SKIP_SMUDGE="1")
        return data

    def _filtered(self, folder: str) -> set[str]:
        """Few repos have a filter, and the others are spared a call of git."""
        if folder not in self._by_folder:
            files = [self._repo.root / above / ".gitattributes" for above in Path(folder, "any").parents]
            self._by_folder[folder] = set()
            if any(map(_names_a_filter, [*files, self._repo.common_dir / "info/attributes"])):
                names = "".join(f"{path}\0" for path in self._paths if posixpath.dirname(path) == folder)
                rows = split_nul(self._repo.run("check-attr", "-z", "--stdin", "filter", stdin=os.fsencode(names)))
                pairs = zip(rows[::3], rows[2::3], strict=True)
                self._by_folder[folder] = {path for path, name in pairs if name not in ("unspecified", "unset")}
        return self._by_folder[folder]


def _names_a_filter(attributes: Path) -> bool:
    return attributes.is_file() and b"filter=" in attributes.read_bytes()
