"""Writes files whole or not at all, under a lock and inside the repo. It also reads and writes `.memtend/`."""

import contextlib
import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memtend.errors import MemtendError, UnreadableError
from memtend.notes.source import decode
from memtend.stores.workspace import Workspace

STATE = ".memtend"
_LOCK_SECONDS = 60
_TEMPORARY = ".memtend-tmp"


def write_file(root: Path, path: str, data: bytes | None, *, executable: bool = False, mode: int = 0) -> bool:
    """Replaces `root/path`, or removes it for None, and tells whether anything changed.

    A file keeps its mode. A new one gets `mode`, or else the usual one.
    """
    target = inside(root, path)
    try:
        if data is None:
            existed = os.path.lexists(root / path)
            (root / path).unlink(missing_ok=True)
            return existed
        if target.is_file() and target.read_bytes() == data:
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace_atomically(target, data, executable, stat.S_IMODE(target.stat().st_mode) if target.exists() else mode)
    except OSError as error:
        raise MemtendError(f"{path}: it could not be written, and is as it was: {error.strerror}") from error
    return True


def inside(root: Path, path: str) -> Path:
    """Returns where `path` really is, once symlinks are followed. It raises if that is not below `root`."""
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(os.path.realpath(root)):
        raise MemtendError(f"{path}: it leads out of {root}, so it was not written")
    return target


def on_disk(root: Path, path: str) -> bytes | None:
    try:
        return inside(root, path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _replace_atomically(target: Path, data: bytes, executable: bool, mode: int) -> None:
    # One fixed name: the lock keeps writers apart, and the next write clears what a killed one left.
    temporary = target.with_name(_TEMPORARY)
    temporary.unlink(missing_ok=True)
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with open(os.open(temporary, flags, mode or (0o777 if executable else 0o666)), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if mode:
            os.chmod(temporary, mode | (0o111 if executable else 0))
        os.replace(temporary, target)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink(missing_ok=True)


def clear_leftover(root: Path, path: str) -> None:
    """Removes what a writer of `path` left beside it when it was killed. The caller holds the lock."""
    with contextlib.suppress(OSError):
        inside(root, path).with_name(_TEMPORARY).unlink()


def write_state(workspace: Workspace, name: str, data: bytes | None, mode: int = 0) -> bool:
    """Writes a file of `.memtend/`, the folder of local state, which git ignores."""
    write_file(workspace.root, f"{STATE}/.gitignore", b"*\n")
    return write_file(workspace.root, f"{STATE}/{name}", data, mode=mode)


@contextlib.contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Keeps other writers out. Hold it from reading a file to writing it back. It may be nested."""
    from filelock import FileLock, Timeout

    try:
        folder = workspace.repo.git_dir / "memtend" if workspace.repo else inside(workspace.root, STATE)
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "lock", timeout=_LOCK_SECONDS, is_singleton=True).acquire()
    except Timeout as error:
        raise MemtendError(f"{error.lock_file}: another memtend has held this lock for a minute; try again") from None
    except OSError as error:
        raise MemtendError(f"{workspace.root}: nothing can be written here: {error.strerror}") from error
    with lock:
        if not workspace.repo:  # All writers use one temporary name, so even this file needs the lock.
            write_file(workspace.root, f"{STATE}/.gitignore", b"*\n")
        yield


def read_state(workspace: Workspace, name: str, version: int, remedy: str) -> dict[str, Any] | None:
    """Reads a JSON file of `.memtend/`, or returns None if there is none. `remedy` goes into any error."""
    path = f"{STATE}/{name}"
    try:
        record = json.loads(decode(inside(workspace.root, path).read_bytes()).text)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, UnreadableError, RecursionError):
        raise MemtendError(f"{path}: it is not valid JSON; {remedy}") from None
    if not isinstance(record, dict) or not isinstance(record.get("version"), int):
        raise MemtendError(f"{path}: it has no `version`; {remedy}")
    if record["version"] > version:
        raise MemtendError(f"{path}: version {record['version']} is newer than this memtend reads; upgrade memtend")
    return record
