"""Commits a few files without touching whatever else is staged."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from memtend.git.repo import Repo


def commit_alone(repo: Repo, parent: str, paths: Sequence[str], message: str) -> str:
    """Through a temporary index: inside post-merge, MERGE_HEAD still exists and `git commit -- FILE` dies."""
    with tempfile.TemporaryDirectory(dir=repo.git_dir) as folder:
        env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        repo.run("read-tree", parent, env=env)
        repo.run("update-index", "--add", "--", *paths, env=env)
        tree = repo.run("write-tree", env=env).decode().strip()
    signs = repo.run("config", "--type=bool", "--get", "commit.gpgSign", ok=(0, 1)).strip() == b"true"
    commit = repo.run("commit-tree", *["-S"] * signs, "-p", parent, "-m", message, tree).decode().strip()
    repo.run("update-ref", "-m", f"memtend: {message}", "HEAD", commit, parent)
    repo.run("update-index", "--add", "--", *paths)
    return commit
