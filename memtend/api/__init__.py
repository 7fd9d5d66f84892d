"""What `import memtend` offers. Commands, hooks and MCP tools call it and print. This is what its calls share."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path

from memtend.errors import MemtendError
from memtend.stores.workspace import Workspace, workspace_of

StrPath = str | os.PathLike[str]
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def public() -> Iterator[None]:
    """One error class, and one call at a time: the stemmer is not made to be shared by threads."""
    try:
        with _ONE_AT_A_TIME:
            yield
    except OSError as error:
        raise MemtendError(f"{error.filename or 'output'}: {error.strerror or error}") from error


def opened(repo: StrPath, code: StrPath | None) -> Workspace:
    if not os.path.isdir(repo):
        raise MemtendError(f"{repo}: no such folder")
    return workspace_of(Path(repo), None if code is None else Path(code))


def as_of(today: date | None) -> date:
    """Hooks take no flag from git, so `MEMTEND_TODAY` sets the day as well."""
    if today:
        return today.date() if isinstance(today, datetime) else today
    given = os.environ.get("MEMTEND_TODAY")
    return day(given, "MEMTEND_TODAY") if given else datetime.now(UTC).date()


def day(text: str, option: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise MemtendError(f"{option}: `{text}` is no date; write it as YYYY-MM-DD") from None
