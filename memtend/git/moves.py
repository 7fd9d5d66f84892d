"""Finds where files have moved to. It reads history only back to the commits that removed them."""

from collections.abc import Collection
from contextlib import suppress

from memtend.git.repo import Repo
from memtend.git.runner import GitError, split_nul
from memtend.git.trees import GitTree, Tree
from memtend.text.paths import name_of


def moves_of(repo: Repo, tree: Tree, commit: str | None, gone: Collection[str]) -> dict[str, str]:
    """Maps paths that the tree lacks to their paths in it. `commit` is None for the staged tree and the work tree."""
    now, traced = {path: path for path in gone}, {""}
    with suppress(GitError):  # A clone may lack the history, and a new repo has none.
        uncommitted = {} if commit else repo.renames("HEAD", staged=isinstance(tree, GitTree))
        while missing := {path for path in now.values() if path not in tree.paths} - traced:
            step = {path: uncommitted[path] for path in missing & uncommitted.keys()}
            if not (step := step or _last_removal(repo, commit or "HEAD", missing)):
                break
            now, traced = {old: step.get(path, path) for old, path in now.items()}, traced | step.keys()
    # Git knows nothing of a file that was moved by hand and not yet added.
    untracked = {name_of(path): path for path in tree.paths if not tree.is_tracked(path)}
    return {old: new if new in tree.paths else untracked.get(name_of(new), "") for old, new in now.items()}


def _last_removal(repo: Repo, tip: str, paths: Collection[str]) -> dict[str, str]:
    """Maps the paths that were removed last, in one commit, to their new names or to ""."""
    options = "-1", "--diff-filter=D", "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=%H"
    listed = "".join(f"{line}\n" for line in (tip, "--", *paths))
    commit, *removed = split_nul(repo.run("log", *options, "--stdin", stdin=listed.encode())) or [""]
    renames = repo.renames(f"{commit}^", commit) if commit else {}
    return {path: renames.get(path, "") for name in removed if (path := name.lstrip("\n")) in paths}
