"""Keeps a disposable cache on disk. A damaged part is a miss, and a cache that cannot be written is no error.

Each kind of value has a file of its own, so a run loads only the kinds that it asks for. A run appends one chunk to
the file: a checksum, a length, and the values that it added.
"""

import os
import pickle
import struct
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

_CHUNK_HEADER = struct.Struct("<II")
_MOST_CHUNKS = 50
_MOST_BYTES = 64 * 1024 * 1024
_UNUSED_SECONDS = 14 * 24 * 3600
T = TypeVar("T")


class Cache:
    def __init__(
        self, folder: Path, stamp: str, is_private: Callable[[str], bool], masked: Callable[[str], str]
    ) -> None:
        """`stamp` identifies the code that computes the values.

        Nothing may be cached of a text that `is_private`, nor a path that is changed by being `masked`.
        """
        self._folder, self._stamp, self.is_private, self.masked = folder, stamp, is_private, masked
        self._stored: dict[str, dict[str, bytes]] = {}
        self._added: dict[str, dict[str, bytes]] = {}
        self._to_rewrite: set[str] = set()

    def get(self, kind: str, key: str) -> Any:
        """Returns a stored value, or raises `KeyError`."""
        if kind not in self._stored:
            self._stored[kind] = self._load(kind)
        return pickle.loads(self._stored[kind][key])

    def get_or(self, kind: str, key: str, default: T) -> T:
        with suppress(KeyError):
            return cast(T, self.get(kind, key))
        return default

    def put(self, kind: str, key: str, value: object, *, alone: bool = False) -> None:
        """Adds a value. With `alone`, it replaces all others of its kind, which suits a value about a whole store."""
        data = pickle.dumps(value)
        if alone:
            self._stored[kind], self._added[kind] = {key: data}, {}
            self._to_rewrite.add(kind)
        self._added.setdefault(kind, {})[key] = data

    def save(self) -> None:
        """Writes the added values to disk, and deletes cache files that are too large or too old."""
        if not self._added:
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for file in self._folder.iterdir():
                facts = file.stat()
                if facts.st_size > _MOST_BYTES or facts.st_mtime < time.time() - _UNUSED_SECONDS:
                    file.unlink()
            for kind, added in self._added.items():
                self._stored.get(kind, {}).update(added)
                is_whole = kind in self._to_rewrite
                data = pickle.dumps(self._stored[kind] if is_whole else added)
                with self._file(kind).open("wb" if is_whole else "ab") as output:
                    output.write(_CHUNK_HEADER.pack(_checksum(kind, data), len(data)) + data)
        self._added, self._to_rewrite = {}, set()

    def _file(self, kind: str) -> Path:
        return self._folder / f"{self._stamp}-{zlib.crc32(os.fsencode(kind)):08x}"

    def _load(self, kind: str) -> dict[str, bytes]:
        """Reads a kind's file up to any damaged chunk. A damaged or fragmented file is rewritten on the next save."""
        values: dict[str, bytes] = {}
        with suppress(OSError):
            rest, chunks = memoryview(self._file(kind).read_bytes()), 0
            while len(rest) >= _CHUNK_HEADER.size:
                checksum, length = _CHUNK_HEADER.unpack_from(rest)
                data = rest[_CHUNK_HEADER.size :][:length]
                if not length or _checksum(kind, data) != checksum:
                    break
                values |= pickle.loads(data)
                rest, chunks = rest[_CHUNK_HEADER.size + length :], chunks + 1
            if rest or chunks > _MOST_CHUNKS:
                self._to_rewrite.add(kind)
        return values


def _checksum(kind: str, data: bytes | memoryview) -> int:
    return zlib.crc32(data, zlib.adler32(os.fsencode(kind)))


def digest(*parts: object) -> str:
    """Returns a short hash of these values."""
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
