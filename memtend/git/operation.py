"""Tells a hook which merge or rebase git is in the middle of, and makes a commit in that state."""

from collections.abc import Sequence
from pathlib import Path

from memtend.git.repo import Repo


def is_rebasing(repo: Repo) -> bool:
    return bool(_rebase_files(repo, "."))


def has_autostash(repo: Repo) -> bool:
    """Tells whether git holds edits that it re-applies after the hook, so that the work tree only looks clean."""
    return bool(_rebase_files(repo, "autostash") or repo.resolve("MERGE_AUTOSTASH"))


def rebased_onto(repo: Repo) -> str | None:
    recorded = _read_rebase_file(repo, "onto")
    return repo.resolve(recorded) if recorded else None


def starting_point(repo: Repo) -> str | None:
    """Returns where HEAD was before the merge or rebase. A `git reset` during a rebase overwrites ORIG_HEAD."""
    return repo.resolve(_read_rebase_file(repo, "orig-head", default="ORIG_HEAD"))


def commit_alone(repo: Repo, parent: str, paths: Sequence[str], message: str) -> str:
    """Commits only these paths, and returns the commit's id. `git commit -- FILE` would fail inside post-merge."""
    from tempfile import TemporaryDirectory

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


def _read_rebase_file(repo: Repo, name: str, default: str = "") -> str:
    return next((file.read_text(encoding="ascii").strip() for file in _rebase_files(repo, name)), default)


def _rebase_files(repo: Repo, name: str) -> list[Path]:
    files = (repo.git_dir / folder / name for folder in ("rebase-merge", "rebase-apply"))
    return [file for file in files if file.exists()]
