"""pre-commit splits a long file list over several calls. Each judges the whole commit, but one report is enough."""

from __future__ import annotations

import contextlib
import os
import time
import zlib
from collections.abc import Sequence

from memtend.care.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.gate.workspace import Workspace

_MARK = "memtend/last-report"
_VERSION = 1
_LONG_LIST = 16_000
"""Characters. pre-commit splits at about 30,000 on Windows and 130,000 elsewhere."""
_SAME_RUN_SECONDS = 60


def was_just_shown(workspace: Workspace, files: Sequence[str], report: Sequence[str]) -> bool:
    """Whether the same pre-commit process got this report for an earlier part of its list. The verdict is not kept."""
    if not workspace.repo or not files or not os.environ.get("PRE_COMMIT"):
        return False
    run = f"{_VERSION} {os.getppid()} {_checksum(report)} ".encode()
    part, mark = _checksum(files).encode(), workspace.repo.git_dir / _MARK
    with contextlib.suppress(OSError):
        last = mark.read_bytes()
        if last.startswith(run) and last != run + part and time.time() - mark.stat().st_mtime < _SAME_RUN_SECONDS:
            return True
    if sum(map(len, files)) > _LONG_LIST:
        with contextlib.suppress(MemtendError), locked(workspace):
            write_file(workspace.repo.git_dir, _MARK, run + part)
    return False


def _checksum(lines: Sequence[str]) -> str:
    return f"{zlib.crc32(ascii(list(lines)).encode()):08x}"
