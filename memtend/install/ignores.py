"""Keeps the files that a layout calls local out of git."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from memtend.git.repo import Repo
from memtend.install.marked import literal, marked_lines, write_marked
from memtend.stores.store import Store
from memtend.text.paths import join

SHARED = ".gitignore"
LOCAL = "info/exclude"


def not_ignored(repo: Repo, stores: Sequence[Store]) -> list[str]:
    """The ignore rules that are missing."""
    return _missing(repo, ((store.site.project, glob) for store in stores for glob in store.layout.local_only))


def ignore(repo: Repo, stores: Sequence[Store], root: Path, file: str) -> list[str]:
    """Add the missing rules to `root/file`, and return them."""
    if not (missing := not_ignored(repo, stores)):
        return []
    # An exception is made only for what the user does not ignore already.
    spared = _missing(repo, ((store.site.project, glob) for store in stores for glob in store.layout.shareable))
    lines = dict.fromkeys([*marked_lines(root / file), *missing, *(f"!{rule}" for rule in spared)])
    write_marked(root, file, sorted(lines, key=lambda line: line.startswith("!")))
    return missing


def _missing(repo: Repo, globs: Iterable[tuple[str, str]]) -> list[str]:
    examples = {_rule(project, glob): join(project, _example(glob)) for project, glob in globs}
    # Git refuses to answer for a path behind a symlink, and tracks nothing there either.
    examples = {rule: path for rule, path in examples.items() if not _behind_symlink(repo, path)}
    covered = repo.ignored(examples.values(), even_if_tracked=True)
    return [rule for rule, path in examples.items() if path not in covered]


def _behind_symlink(repo: Repo, path: str) -> bool:
    return any((repo.root / folder).is_symlink() for folder in Path(path).parents)


def _rule(project: str, glob: str) -> str:
    """A layout's leading `*` crosses folders, which git writes as `**/`."""
    if glob.startswith("*"):
        glob = f"**/{glob.removeprefix('*/')}"
    return f"/{join(literal(project), glob)}"


def _example(glob: str) -> str:
    return re.sub(r"\[(.)[^\]]*\]", r"\1", glob).replace("*", "x")
