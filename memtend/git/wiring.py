"""Reads and changes how git is set up in a clone: its hook folders, attributes and config."""

from collections.abc import Sequence
from pathlib import Path

from memtend.git.repo import Repo
from memtend.git.runner import split_nul


def hooks_folder(repo: Repo) -> Path:
    """Returns the folder in which git looks for hooks now."""
    return Path(repo.root, repo.gitpython.rev_parse("--git-path", "hooks"))


def hooks_paths(repo: Repo) -> list[str]:
    """Returns every value of `core.hooksPath`. The last one counts."""
    found: str = repo.gitpython.config("-z", "--path", "--get-all", "core.hooksPath", with_exceptions=False)
    return found.split("\0")[:-1]


def configured_hooks(repo: Repo, event: str) -> list[str]:
    """Returns the hook commands that git 2.54 and later runs from its config for this event."""
    names = repo.run("hook", "list", "-z", event, ok=(0, 1, 129))
    enabled = (name for name in split_nul(names) if "disabled\t" not in name)
    return [command for name in enabled if (command := repo.config(f"hook.{name}.command"))]


def local_keys_set_to(repo: Repo, value: str) -> list[str]:
    rows = (row.partition("\n") for row in repo.gitpython.config("--local", "--list", "-z").split("\0"))
    return [key for key, _, found in rows if found == value]


def unset_config(repo: Repo, key: str) -> None:
    if repo.gitpython.config("-z", "--local", "--get-all", "--", key, with_exceptions=False):
        repo.gitpython.config("--local", "--unset-all", "--", key)


def merge_attributes(repo: Repo, paths: Sequence[str]) -> dict[str, str]:
    """Maps each path to the name of its merge driver, or to `unspecified`, `set` or `unset`."""
    fields = repo.gitpython.check_attr("-z", "merge", "--", *paths).split("\0")[:-1] if paths else []
    return dict(zip(fields[0::3], fields[2::3], strict=True))


def remote_head(repo: Repo, url: str) -> str | None:
    """Returns the commit at the tip of another repository, if that answers without asking for a password."""
    import git

    try:
        found = git.Git(repo.root).ls_remote("--", url, "HEAD", env={"GIT_TERMINAL_PROMPT": "0"})
    except git.GitError:
        return None
    return str(found).partition("\t")[0] or None
