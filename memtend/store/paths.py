"""Repo-relative paths, in which the root folder is the empty string."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from bisect import bisect_left
from functools import cache
from weakref import WeakKeyDictionary

from memtend.store.tree import Tree


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def within(path: str, folder: str) -> str:
    """`path` as seen from a folder that holds it."""
    return path[len(folder) + 1 :] if folder else path


def relative(path: str, folder: str) -> str:
    """`path` as seen from any folder."""
    return posixpath.relpath(f"/{path}", f"/{folder}")


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def matches(path: str, globs: tuple[str, ...]) -> bool:
    return globs == ("*",) or bool(globs and _compiled(globs).match(path))


@cache
def _compiled(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)))


_SORTED: WeakKeyDictionary[Tree, list[str]] = WeakKeyDictionary()


def starting_with(tree: Tree, prefix: str) -> list[str]:
    """In order, and without a look at the tree's other paths, of which there may be 100,000."""
    if tree not in _SORTED:
        _SORTED[tree] = sorted(tree.paths)
    paths = _SORTED[tree]
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]


def below(tree: Tree, folder: str) -> list[str]:
    return starting_with(tree, f"{folder}/" if folder else "")


def matching(tree: Tree, folder: str, globs: tuple[str, ...]) -> list[str]:
    """The paths that match any of the globs, which start at `folder`."""
    if globs == ("*",):
        return below(tree, folder)
    prefixes = {(f"{folder}/" if folder else "") + re.split(r"[*?\[]", glob)[0] for glob in globs}
    near = {path for prefix in prefixes for path in starting_with(tree, prefix)}
    return sorted(path for path in near if matches(within(path, folder), globs))
