"""How git is set up in a clone: hook folders, attributes and config."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from memtend.git.repo import Repo
from memtend.git.runner import split_nul


def hooks_folder(repo: Repo) -> Path:
    """Where git looks for hooks now."""
    return repo.root / os.fsdecode(repo.run("rev-parse", "--git-path", "hooks")).rstrip("\n")


def hooks_paths(repo: Repo) -> list[str]:
    """Every value of `core.hooksPath`. The last one counts."""
    return split_nul(repo.run("config", "-z", "--path", "--get-all", "core.hooksPath", ok=(0, 1)))


def local_keys_set_to(repo: Repo, value: str) -> list[str]:
    rows = (row.partition("\n") for row in split_nul(repo.run("config", "--local", "--list", "-z")))
    return [key for key, _, found in rows if found == value]


def unset_config(repo: Repo, key: str) -> None:
    repo.run("config", "--local", "--unset-all", "--", key, ok=(0, 5))


def merge_attributes(repo: Repo, paths: Sequence[str]) -> dict[str, str]:
    """Path -> the name of its merge driver, or `unspecified`, `set` or `unset`."""
    names = os.fsencode("".join(f"{path}\0" for path in paths))
    fields = split_nul(repo.run("check-attr", "--stdin", "-z", "merge", stdin=names))
    return dict(zip(fields[0::3], fields[2::3], strict=True))


def remote_head(repo: Repo, url: str) -> str | None:
    """The commit at the tip of another repository, if that answers without asking for a password."""
    import git

    try:
        found = git.Git(repo.root).ls_remote("--", url, "HEAD", env={"GIT_TERMINAL_PROMPT": "0"})
    except git.GitError:
        return None
    return str(found).partition("\t")[0] or None
