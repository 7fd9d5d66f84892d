"""Commits a few files without touching whatever else is staged."""

from __future__ import annotations

from collections.abc import Sequence
from tempfile import TemporaryDirectory

from memtend.git.repo import Repo


def commit_alone(repo: Repo, parent: str, paths: Sequence[str], message: str) -> str:
    """Through a temporary index: inside post-merge, MERGE_HEAD still exists and `git commit -- FILE` dies."""
    git = repo.gitpython
    with TemporaryDirectory(dir=repo.git_dir) as folder, git.custom_environment(GIT_INDEX_FILE=f"{folder}/index"):
        git.read_tree(parent)
        git.update_index("--add", "--", *paths)
        tree = git.write_tree()
    signs = git.config("commit.gpgSign", type="bool", default="false", get=True) == "true"
    commit: str = git.commit_tree(tree, S=signs, p=parent, m=message)
    git.update_ref("HEAD", commit, parent, m=f"memtend: {message}")
    git.update_index("--add", "--", *paths)
    return commit
