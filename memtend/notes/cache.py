"""A disposable cache of what follows from a file's content, keyed by git's blob id.

One append-only file per kind of value holds `blob checksum json` lines. A damaged line is a miss, and a
cache that cannot be written is no error.
"""

from __future__ import annotations

import contextlib
import json
import os
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

_RESET_BYTES = 64 * 1024 * 1024
_UNUSED_SECONDS = 14 * 24 * 3600


class Cache:
    def __init__(self, folder: Path, stamp: str, is_private: Callable[[str], bool]) -> None:
        """`stamp` stands for the code and the settings that the values depend on. Nothing is to be kept of a text
        that `is_private`."""
        self.is_private = is_private
        self._folder, self._stamp = folder, stamp
        self._stored: dict[str, dict[bytes, bytes]] = {}
        self._added: dict[str, list[bytes]] = {}

    def get(self, kind: str, blob: str) -> Any:
        if kind not in self._stored:
            self._stored[kind] = self._load(kind)
        record = self._stored[kind].get(blob.encode())
        if record is None or record[:8] != b"%08x" % zlib.crc32(record[9:]):
            return None
        return json.loads(record[9:].decode())

    def put(self, kind: str, blob: str, value: object) -> None:
        data = json.dumps(value, separators=(",", ":")).encode()
        self._added.setdefault(kind, []).append(b"\n%b %08x %b" % (blob.encode(), zlib.crc32(data), data))

    def whole(self, name: str) -> bytes | None:
        """A value about many files, of which only the last is kept."""
        try:
            data = self._whole_file(name).read_bytes()
        except OSError:
            return None
        value = data[8:]
        return value if data[:8] == b"%08x" % zlib.crc32(value, zlib.crc32(os.fsencode(name))) else None

    def replace(self, name: str, value: bytes) -> None:
        """Two writers at once may leave a mixture, which fails the checksum and is a miss."""
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._whole_file(name).write_bytes(b"%08x" % zlib.crc32(value, zlib.crc32(os.fsencode(name))) + value)

    def _whole_file(self, name: str) -> Path:
        return self._file(f"whole-{zlib.crc32(os.fsencode(name)):08x}")

    def save(self) -> None:
        if not self._added:
            return
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for file in self._folder.iterdir():
                facts = file.stat()
                if facts.st_size > _RESET_BYTES or facts.st_mtime < time.time() - _UNUSED_SECONDS:
                    file.unlink()
            for kind, lines in self._added.items():
                with self._file(kind).open("ab") as output:
                    output.write(b"".join(lines))
        self._added.clear()

    def _file(self, kind: str) -> Path:
        return self._folder / f"{kind}-{self._stamp}"

    def _load(self, kind: str) -> dict[bytes, bytes]:
        try:
            lines = self._file(kind).read_bytes().split(b"\n")
        except OSError:
            return {}
        return {blob: record for blob, _, record in (line.partition(b" ") for line in lines)}
