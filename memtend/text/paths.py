"""Works with paths from the root of a repo, which have forward slashes. The root itself is the empty string."""

import posixpath
from collections.abc import Iterable, Iterator


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def resolved(folder: str, path: str) -> str:
    """Returns where `path` leads when it is read in `folder`, with `.`, `..` and a final slash taken out."""
    normal = posixpath.normpath(posixpath.join(folder, path))
    return "" if normal == "." else normal


def leaves_the_repo(path: str) -> bool:
    """Tells whether a path that `resolved` gave is absolute, or starts above the root."""
    return path.startswith(("/", "../")) or path == ".." or path[1:2] == ":"


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def within(path: str, folder: str) -> str:
    """Returns `path` as seen from a folder that holds it."""
    return path[len(folder) + 1 :] if folder else path


def relative(path: str, folder: str) -> str:
    """Returns `path` as seen from any folder."""
    return posixpath.relpath(f"/{path}", f"/{folder}")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return posixpath.splitext(name_of(path))[0]


def folders_above(path: str) -> Iterator[str]:
    """Yields the folders that hold the path, from the nearest to the root."""
    while path:
        path = folder_of(path)
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    """Returns every folder that holds any of the paths, at any depth, without the root."""
    folders: set[str] = set()
    for folder in set(map(folder_of, paths)):
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder_of(folder)
    return folders
