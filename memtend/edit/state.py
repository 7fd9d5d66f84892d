"""Reads the versioned JSON files in `.memtend/`."""

from __future__ import annotations

import json
from typing import Any

from memtend.edit.writer import STATE, inside
from memtend.errors import MemtendError, UnreadableError
from memtend.notes.source import decode
from memtend.stores.workspace import Workspace


def read_state(workspace: Workspace, name: str, version: int, remedy: str) -> dict[str, Any] | None:
    """None if there is no such file. `remedy` says what to do about a damaged one."""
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
