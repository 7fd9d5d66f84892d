"""pre-commit splits a long file list over several calls. Where each would check everything, the first is enough."""

import contextlib
import time
import zlib
from collections.abc import Sequence

from memtend.edit.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.git.hook_manager import hook_manager
from memtend.stores.workspace import Workspace

_MARK = "memtend/first-part"
_VERSION = 1
_LONG_LIST = 16_000
"""This counts characters. pre-commit splits at about 30,000 on Windows and 130,000 elsewhere."""
_SAME_RUN_SECONDS = 60


def is_later_part(workspace: Workspace, hook: Sequence[str], files: Sequence[str]) -> bool:
    """Tells whether this pre-commit process already called the hook for an earlier part of its list of files."""
    if not workspace.repo:
        return False
    mark, last, is_long = workspace.repo.git_dir / _MARK, b"", sum(map(len, files)) > _LONG_LIST
    with contextlib.suppress(OSError):
        last = mark.read_bytes() if time.time() - mark.stat().st_mtime < _SAME_RUN_SECONDS else b""
    if not (last or is_long) or not (manager := hook_manager()):
        return False
    run = f"{_VERSION} {manager.pid} {manager.started} {','.join(hook)} ".encode()
    first_part = run + str(zlib.crc32(ascii(list(files)).encode())).encode()
    if last.startswith(run) and last != first_part:
        return True
    if is_long:
        with contextlib.suppress(MemtendError), locked(workspace):
            write_file(workspace.repo.git_dir, _MARK, first_part)
    return False
