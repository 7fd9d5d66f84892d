"""Starts git processes. Checks do not go through GitPython, whose import would nearly double the time of a hook."""

import contextlib
import os
import shutil
import subprocess
import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memtend.errors import MemtendError, UnreadableError

if TYPE_CHECKING:
    import git

# A path is never a pattern, a read takes no lock, and a partial clone never reaches for the network.
# Messages are in English, since some are told apart by their words.
ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
# `git rev-parse --local-env-vars` lists these. It also lists the user's `-c` settings, which apply to any repo.
_REPO_VARIABLES = """GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_DIR GIT_GRAFT_FILE
    GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_INTERNAL_SUPER_PREFIX GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY
    GIT_PREFIX GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE"""
WITHOUT_REPO_VARIABLES: Mapping[str, str] = dict.fromkeys(_REPO_VARIABLES.split(), "")
"""Pass this as `env` to drop the variables by which git points a hook at its own repo."""
_REQUESTS_AHEAD = 50
"""This many ids fit in the smallest pipe, so that writing them never waits for git."""


class GitError(MemtendError):
    """Git refused a command."""


class GitMissingError(GitError):
    """There is no git on PATH."""


def run(
    folder: Path,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: Sequence[int] = (0,),
) -> bytes:
    """Runs git to its end and returns what it printed. An exit code outside `ok` raises `GitError`."""
    process = start(folder, args, env)
    out, err = process.communicate(stdin)
    if process.returncode not in ok:
        raise _git_error(args[0], folder, err.decode(errors="replace"))
    return bytes(out)


def start(folder: Path, args: Sequence[str], env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Starts git with pipes for all three of its streams."""
    given = {**os.environ, **ENVIRONMENT, **(env or {})}
    environment = {name: value for name, value in given.items() if value or name not in WITHOUT_REPO_VARIABLES}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen([_find_git(), *args], cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        raise GitError(f"git could not be started in {folder}: {error.strerror}") from error


def gitpython(folder: Path) -> "git.Git":
    """Returns GitPython's commands, but not its object model, which is slow and ignores `GIT_INDEX_FILE`."""
    import git

    class Git(git.Git):
        def execute(self, command: Any, *args: Any, **options: Any) -> Any:
            try:
                return super().execute(command, *args, **options)
            except git.CommandError as error:
                # GitPython keeps what git printed as `stderr: '…'`.
                raise _git_error(command[1], folder, error.stderr.partition("'")[2][:-1]) from error

    commands = Git(folder)
    commands.update_environment(**ENVIRONMENT)
    return commands


def split_nul(output: bytes) -> list[str]:
    """Returns the fields of the output that git gives with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


class BlobReader:
    """Reads any number of blobs, through as few git processes as it can."""

    def __init__(self, folder: Path, common_dir: Path, env: Mapping[str, str]) -> None:
        self._folder, self._common_dir, self._env = folder, common_dir, env
        self._idle: dict[int, _CatFile] = {}
        """Each process id has its own, since a forked process must not read its parent's answers."""

    def read(self, blob: str, limit: int) -> bytes | None:
        """Returns the blob's bytes, or None if there are more than `limit`."""
        if (answer := next(self._answers([blob], limit))) is None:
            raise UnreadableError("its content is missing from this clone")
        return None if isinstance(answer, int) else answer

    def read_all(self, blobs: Sequence[str], limit: int) -> Iterator[bytes | None]:
        """Yields each blob while git unpacks the next, and None for one that is missing or over `limit`."""
        answers = self._answers([blob if self.may_have(blob) else "" for blob in blobs], limit)
        return (None if isinstance(answer, int) else answer for answer in answers)

    def has(self, blob: str) -> bool:
        return self.may_have(blob) and next(self._answers([blob], 0)) is not None

    def _answers(self, blobs: Sequence[str], limit: int) -> Iterator[bytes | int | None]:
        """Yields each blob, or its size if that is over the limit, or None if git does not have it."""
        git, asked = self._idle.pop(os.getpid(), None), 0
        for done in range(len(blobs)):
            if not git:
                git, asked = _CatFile(self._folder, self._env), done
            if asked - done < _REQUESTS_AHEAD // 2:
                git.questions.write("".join(f"{blob}\n" for blob in blobs[asked : done + _REQUESTS_AHEAD]).encode())
                git.questions.flush()
                asked = done + _REQUESTS_AHEAD
            header = git.answers.readline().split()
            size = int(header[2]) if len(header) == 3 else None
            answer = size if size is None or size > limit else git.answers.read(size + 1)[:-1]
            if not header or isinstance(answer, int):
                git = None  # It has died, or ending it is quicker than draining it.
            elif done == len(blobs) - 1:
                self._idle[os.getpid()] = git
            yield answer

    def may_have(self, blob: str) -> bool:
        """Returns False for a blob that a partial clone lacks. If it were asked for that, git would fetch it or die."""
        return self._objects_of_partial_clone is None or blob in self._objects_of_partial_clone

    @cached_property
    def _objects_of_partial_clone(self) -> frozenset[str] | None:
        if not any((self._common_dir / "objects" / "pack").glob("*.promisor")):
            return None
        ids = run(self._folder, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)", env=self._env)
        return frozenset(ids.decode().split())


class _CatFile:
    """Wraps one `git cat-file --batch` process, which is killed when this object is dropped."""

    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        process = start(folder, ["cat-file", "--batch"], env)
        assert process.stdin
        assert process.stdout
        self.questions, self.answers = process.stdin, process.stdout
        weakref.finalize(self, _kill_if_ours, process, os.getpid())


def _kill_if_ours(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(OSError), process:
            process.kill()


def _find_git() -> str:
    """Looks only in the folders on PATH, since Windows would first try the current one, which is the user's repo."""
    name = os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")
    # On Windows, Python 3.11 does not add extensions such as `.exe` to a name that has a folder.
    names = [name + suffix for suffix in (*os.environ.get("PATHEXT", "").split(os.pathsep), "")]
    folders = filter(os.path.isabs, os.get_exec_path())
    found = (shutil.which(os.path.join(folder, name)) for folder in folders for name in names)
    if not (program := next(filter(None, found), None)):
        raise GitMissingError("git is not installed, or not on PATH")
    return program


def _git_error(command: str, folder: object, stderr: str) -> GitError:
    cause = next(iter(stderr.strip().splitlines()), "no message")
    if remedy := next((line.strip() for line in stderr.splitlines() if "--add safe.directory" in line), None):
        cause += f". If you trust it, run `{remedy}`"
    return GitError(f"git {command} failed in {folder}: {cause.removeprefix('fatal: ')}")
