"""Reads any number of blobs through one git process."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from memtend.errors import UnreadableError
from memtend.git import runner


class BlobReader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._handle: Any = None

    def read(self, blob: str, limit: int) -> bytes | None:
        """The blob's bytes, or None if there are more than `limit`."""
        if self._handle is None:
            self._handle = runner.start(self._folder, ["cat-file", "--batch"])
        process = self._handle.proc
        process.stdin.write(blob.encode() + b"\n")
        process.stdin.flush()
        fields = process.stdout.readline().split()
        if len(fields) != 3:
            self._handle = None
            raise UnreadableError("its content is missing from this clone")
        size = int(fields[2])
        if size > limit:
            self._handle = None  # Ending the process is quicker than draining it.
            return None
        return bytes(process.stdout.read(size + 1)[:-1])
