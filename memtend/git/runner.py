"""Starts git processes."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memtend.errors import MemtendError

# A path is never a pattern, a read takes no lock, and a partial clone never reaches for the network.
_ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}


class GitError(MemtendError):
    """Git refused a command."""


class GitMissingError(GitError):
    """There is no git on PATH."""


def start(folder: Path, args: Sequence[str], env: Mapping[str, str] | None = None) -> Any:
    """Start git with three pipes. The process is `.proc`, and ends when the handle is dropped."""
    try:
        import git
    except ImportError as error:
        raise GitMissingError("git is not installed, or not on PATH") from error
    options: dict[str, Any] = {
        "as_process": True,
        "istream": subprocess.PIPE,
        "env": {**_ENVIRONMENT, **(env or {})},
    }
    return git.Git(folder).execute(["git", *args], **options)


def run(
    folder: Path,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: Sequence[int] = (0,),
) -> bytes:
    """Run git to its end and return what it printed. An exit code outside `ok` raises `GitError`."""
    handle = start(folder, args, env)
    out, err = handle.proc.communicate(stdin)
    if handle.proc.returncode not in ok:
        cause = next(iter(err.decode(errors="replace").strip().splitlines()), "no message")
        raise GitError(f"git {args[0]} failed in {folder}: {cause.removeprefix('fatal: ')}")
    return bytes(out)


def split_nul(output: bytes) -> list[str]:
    """The fields of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]
