"""The unstaged edits that pre-commit and prek hide while a hook runs, in a patch named after their process."""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path

from memtend.git import runner
from memtend.git.callers import callers
from memtend.git.repo import Repo

_CLOCK_SLACK_SECONDS = 5


def stashed_paths(repo: Repo) -> dict[str, Path]:
    """Each file with hidden edits, and the patch that holds them. Patches are never deleted, and pids are reused."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    pre_commit = Path(os.environ.get("PRE_COMMIT_HOME") or cache / "pre-commit")
    prek = Path(os.environ.get("PREK_HOME") or Path(os.environ["LOCALAPPDATA"] if os.name == "nt" else cache, "prek"))
    patches = [
        patch
        for caller in callers()
        for patch in (*pre_commit.glob(f"patch*-{caller.pid}"), *prek.glob(f"patches/*-{caller.pid}.patch"))
        if patch.stat().st_mtime > caller.started - _CLOCK_SLACK_SECONDS
    ]
    return {
        row.split("\t", 2)[-1]: patch
        for patch in sorted(patches, key=os.path.getmtime)
        for row in runner.split_nul(repo.run("apply", "--numstat", "-z", "--", str(patch), ok=(0, 1, 128)))
    }


def restored(repo: Repo, patch: Path, path: str, data: bytes) -> bytes | None:
    """What a file that holds `data` would be once the patch is applied. None if it would conflict, or be removed."""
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
