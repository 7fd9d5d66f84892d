"""The processes above a hook that pre-commit or prek runs. They know what the hook is not told.

The hook's parent need not be pre-commit: on Windows, launchers stand between them.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from typing import NamedTuple


class Caller(NamedTuple):
    pid: int
    started: float
    words: list[str]


def callers() -> list[Caller]:
    """The nearest first. Empty outside pre-commit and prek."""
    if not os.environ.get("PRE_COMMIT"):
        return []
    import psutil

    found = []
    with suppress(psutil.Error):  # Those further up may belong to another user.
        for process in psutil.Process().parents():
            found.append(Caller(process.pid, process.create_time(), process.cmdline()))
    return found


def hook_manager() -> Caller | None:
    """The process of pre-commit or prek itself."""
    return _nearest(r"(-m|\.)?(pre[-_]commit|prek)\b.*")


def push_arguments() -> list[str]:
    """What follows `git push` in the command that started the hook."""
    git = _nearest(r"git(\.exe)?")
    return git.words[git.words.index("push") + 1 :] if git and "push" in git.words else []


def _nearest(program: str) -> Caller | None:
    """A program's name may follow that of its interpreter. The hook's own arguments are files, and name none."""
    for caller in callers():
        if any(re.fullmatch(program, os.path.basename(word)) for word in caller.words[:4] if word not in sys.argv):
            return caller
    return None
