"""Starts git for a check. Not through GitPython, whose import alone would nearly double the time of a hook."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from memtend.errors import MemtendError

# A path is never a pattern, a read takes no lock, and a partial clone never reaches for the network.
# Messages are in English, since some are told apart by their words.
ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
# What `git rev-parse --local-env-vars` lists, less the user's `-c` settings, which git too passes on to a submodule.
_OF_ONE_REPO = """GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_DIR GIT_GRAFT_FILE
    GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_INTERNAL_SUPER_PREFIX GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY
    GIT_PREFIX GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE"""
OUTSIDE_THE_HOOK: Mapping[str, str] = dict.fromkeys(_OF_ONE_REPO.split(), "")
"""As `env`, it drops the variables by which git points a hook at its repo."""


class GitError(MemtendError):
    """Git refused a command."""


class GitMissingError(GitError):
    """There is no git on PATH."""


def start(folder: Path, args: Sequence[str], env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    given = {**os.environ, **ENVIRONMENT, **(env or {})}
    environment = {name: value for name, value in given.items() if value or name not in OUTSIDE_THE_HOOK}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen([_program(), *args], cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        raise GitError(f"git could not be started in {folder}: {error.strerror}") from error


def _program() -> str:
    """Only from the folders on PATH: Windows would first look in the current one, which is the user's repo."""
    name = os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")
    # Python 3.11 adds no extension of Windows to a name that has a folder.
    names = [name + suffix for suffix in (*os.environ.get("PATHEXT", "").split(os.pathsep), "")]
    folders = filter(os.path.isabs, os.get_exec_path())
    found = (shutil.which(os.path.join(folder, name)) for folder in folders for name in names)
    if not (program := next(filter(None, found), None)):
        raise GitMissingError("git is not installed, or not on PATH")
    return program


def run(
    folder: Path,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: Sequence[int] = (0,),
) -> bytes:
    """Run git to its end and return what it printed. An exit code outside `ok` raises `GitError`."""
    process = start(folder, args, env)
    out, err = process.communicate(stdin)
    if process.returncode not in ok:
        raise failure(args[0], folder, err.decode(errors="replace"))
    return bytes(out)


def failure(command: str, folder: object, said: str) -> GitError:
    cause = next(iter(said.strip().splitlines()), "no message")
    if remedy := next((line.strip() for line in said.splitlines() if "--add safe.directory" in line), None):
        cause += f". If you trust it, run `{remedy}`"
    return GitError(f"git {command} failed in {folder}: {cause.removeprefix('fatal: ')}")


def split_nul(output: bytes) -> list[str]:
    """The fields of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]
