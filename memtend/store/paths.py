"""Repo-relative paths, in which the root folder is the empty string."""

from __future__ import annotations

import fnmatch
import re
from functools import cache


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def within(path: str, folder: str) -> str:
    """`path` as seen from a folder that holds it."""
    return path[len(folder) + 1 :] if folder else path


def matches(path: str, globs: tuple[str, ...]) -> bool:
    return globs == ("*",) or bool(globs and _compiled(globs).match(path))


@cache
def _compiled(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)))
