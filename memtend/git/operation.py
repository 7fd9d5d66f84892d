"""What git is in the middle of, as seen from inside a hook."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from memtend.git.repo import Repo


def _rebase_files(repo: Repo, name: str) -> list[Path]:
    files = (repo.git_dir / folder / name for folder in ("rebase-merge", "rebase-apply"))
    return [file for file in files if file.exists()]


def is_rebasing(repo: Repo) -> bool:
    return bool(_rebase_files(repo, "."))


def is_merging(repo: Repo) -> bool:
    return (repo.git_dir / "MERGE_HEAD").exists()


def has_autostash(repo: Repo) -> bool:
    """Git re-applies it after the hook has run, so the work tree is not as clean as it looks."""
    return bool(_rebase_files(repo, "autostash") or repo.resolve("MERGE_AUTOSTASH"))


def rebased_onto(repo: Repo) -> str | None:
    recorded = _recorded(repo, "onto")
    return repo.resolve(recorded[0]) if recorded else None


def starting_point(repo: Repo) -> str | None:
    """Where HEAD was before the merge or rebase. A `git reset` during a rebase overwrites ORIG_HEAD."""
    recorded = _recorded(repo, "orig-head")
    return repo.resolve(recorded[0] if recorded else "ORIG_HEAD")


def _recorded(repo: Repo, name: str) -> list[str]:
    return [file.read_text(encoding="ascii").strip() for file in _rebase_files(repo, name)]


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
