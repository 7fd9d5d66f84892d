"""Inspects the pre-commit or prek process that runs a hook, to learn what the hook is not told.

That process need not be the hook's parent: on Windows, launchers stand between them.
"""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memtend.git import runner
from memtend.git.repo import Repo

_CLOCK_SLACK_SECONDS = 5


class Caller(NamedTuple):
    pid: int
    started: float
    words: list[str]


def hook_manager() -> Caller | None:
    """Returns the process of pre-commit or prek itself, if one is running this hook."""
    return _nearest_running(r"(-m|\.)?(pre[-_]commit|prek)\b.*")


def push_arguments() -> list[str]:
    """Returns what follows `git push` in the command that started the hook."""
    git = _nearest_running(r"git(\.exe)?")
    return git.words[git.words.index("push") + 1 :] if git and "push" in git.words else []


def stashed_paths(repo: Repo) -> dict[str, Path]:
    """Maps each file whose unstaged edits pre-commit or prek has stashed to the patch that holds them."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    pre_commit = Path(os.environ.get("PRE_COMMIT_HOME") or cache / "pre-commit")
    prek = Path(os.environ.get("PREK_HOME") or Path(os.environ["LOCALAPPDATA"] if os.name == "nt" else cache, "prek"))
    patches = [
        patch
        for caller in _parent_processes()
        for patch in (*pre_commit.glob(f"patch*-{caller.pid}"), *prek.glob(f"patches/*-{caller.pid}.patch"))
        if patch.stat().st_mtime > caller.started - _CLOCK_SLACK_SECONDS  # Old patches stay, and pids are reused.
    ]
    return {
        row.split("\t", 2)[-1]: patch
        for patch in sorted(patches, key=os.path.getmtime)
        for row in runner.split_nul(repo.run("apply", "--numstat", "-z", "--", str(patch), ok=(0, 1, 128)))
    }


def restored(repo: Repo, patch: Path, path: str, data: bytes) -> bytes | None:
    """Returns `data` with the patch's edits to `path` applied, or None if they conflict or remove the file."""
    import tempfile

    only = "--include=" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(data)
        env = {"GIT_DIR": str(repo.git_dir), "GIT_WORK_TREE": folder}
        try:
            runner.run(Path(folder), "apply", "--whitespace=nowarn", only, "--", str(patch.absolute()), env=env)
            return copy.read_bytes()
        except (runner.GitError, FileNotFoundError):
            return None


def _nearest_running(program: str) -> Caller | None:
    """Returns the nearest parent process that runs a matching program, directly or through an interpreter."""
    for caller in _parent_processes():  # This hook's own arguments are files, whose names must not count.
        if any(re.fullmatch(program, os.path.basename(word)) for word in caller.words[:4] if word not in sys.argv):
            return caller
    return None


def _parent_processes() -> list[Caller]:
    """Returns the processes above this one, nearest first. The list is empty outside pre-commit and prek."""
    if not os.environ.get("PRE_COMMIT"):
        return []
    import psutil

    found = []
    with suppress(psutil.Error):  # Those further up may belong to another user.
        for process in psutil.Process().parents():
            found.append(Caller(process.pid, process.create_time(), process.cmdline()))
    return found
