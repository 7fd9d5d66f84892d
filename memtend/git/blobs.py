"""Reads any number of blobs through one git process."""

from __future__ import annotations

import contextlib
import os
import subprocess
import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from memtend.errors import UnreadableError
from memtend.git import runner

_ASKED_AHEAD = 50
"""Few enough ids for the smallest pipe, so that writing them never waits for git."""


class _Batch:
    """One `git cat-file --batch`, which ends when this is dropped."""

    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        process = runner.start(folder, ["cat-file", "--batch"], env)
        assert process.stdin
        assert process.stdout
        self._questions, self._answers = process.stdin, process.stdout
        weakref.finalize(self, _end, process, os.getpid())

    def ask(self, blobs: Sequence[str]) -> None:
        self._questions.write("".join(f"{blob}\n" for blob in blobs).encode())
        self._questions.flush()

    def answer(self, limit: int) -> bytes | int | None:
        """The next blob. Its size if that is over the limit, and None if git lacks it."""
        fields = self._answers.readline().split()
        if len(fields) != 3:
            return None
        size = int(fields[2])
        return size if size > limit else self._answers.read(size + 1)[:-1]


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(OSError), process:
            process.kill()


class BlobReader:
    def __init__(self, folder: Path, common_dir: Path, env: Mapping[str, str]) -> None:
        self._folder, self._common_dir, self._env = folder, common_dir, env
        self._batches: dict[int, _Batch] = {}
        """By process, since a forked one must not read its parent's answers."""

    def read(self, blob: str, limit: int) -> bytes | None:
        """The blob's bytes, or None if there are more than `limit`."""
        batch = self._batches.pop(os.getpid(), None) or _Batch(self._folder, self._env)
        batch.ask([blob])
        if (data := batch.answer(limit)) is None:
            raise UnreadableError("its content is missing from this clone")
        if isinstance(data, int):
            return None  # Ending the process is quicker than draining it.
        self._batches[os.getpid()] = batch
        return data

    def read_all(self, blobs: Sequence[str], limit: int) -> Iterator[bytes | None]:
        """Each blob in turn, while git unpacks the next. None if this clone lacks it, or it is over `limit`."""
        wanted = list(filter(self.may_have, blobs))
        batch, done, asked = None, 0, 0
        for blob in blobs:
            if not self.may_have(blob):
                yield None
                continue
            batch = batch or _Batch(self._folder, self._env)
            if asked - done < _ASKED_AHEAD // 2:
                batch.ask(wanted[asked : done + _ASKED_AHEAD])
                asked = done + _ASKED_AHEAD
            data, done = batch.answer(limit), done + 1
            if isinstance(data, int):
                batch, asked, data = None, done, None
            yield data

    def has(self, blob: str) -> bool:
        if not self.may_have(blob):
            return False
        batch = _Batch(self._folder, self._env)
        batch.ask([blob])
        return batch.answer(0) is not None

    def may_have(self, blob: str) -> bool:
        """Asked for a blob that a partial clone lacks, git would fetch it or die."""
        return self._in_partial_clone is None or blob in self._in_partial_clone

    @cached_property
    def _in_partial_clone(self) -> frozenset[str] | None:
        if not any((self._common_dir / "objects" / "pack").glob("*.promisor")):
            return None
        ids = runner.run(self._folder, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)", env=self._env)
        return frozenset(ids.decode().split())
