"""Matches paths against globs, which all have the meaning that they have in `.gitignore`.

`*` and `?` stay within a folder, `**` crosses folders, and a glob that matches a folder matches all that is in it.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

_WILDCARDS = re.compile(r"\*+/?|\?|\[.*\]|\\.?")
_MOST_EXPANSIONS = 1_000


def matches(path: str, globs: tuple[str, ...]) -> bool:
    """Tells whether any of the globs matches. Each starts at the root, even if it has no slash."""
    if globs == ("*",):
        return True
    # Most paths lack the plain text of every glob, and a commit is then spared the import of pathspec.
    near = tuple(f"/{glob}" for glob in globs if all(piece in path for piece in _plain_pieces(glob)))
    return bool(near) and (f"/{path}" in near or _matcher(near)(path))


def matches_as_in_gitignore(path: str, lines: tuple[str, ...]) -> bool:
    """Matches as `.gitignore` does, where a line without a slash fits any folder. A bad line raises `ValueError`."""
    try:
        return bool(lines) and _matcher(lines)(path)
    except re.error as error:
        raise ValueError(error.msg) from None


def plain_start(glob: str) -> str:
    """Returns the text before the glob's first wildcard, with which every match starts."""
    return _plain_pieces(glob)[0]


def escaped(path: str, special: str = "*?[]!#\\") -> str:
    """Returns the path as a glob in which the special characters stand for themselves."""
    return "".join(f"\\{character}" if character in special else character for character in path)


def example_of(glob: str) -> str:
    """Returns a made-up path that the glob matches, if its only wildcards are `*` and ranges such as `[0-9]`."""
    return re.sub(r"\*+", "x", re.sub(r"\[(.)[^\]]*\]", r"\1", glob))


def expand_braces(glob: str) -> tuple[str, ...]:
    """Turns `*.{js,ts}` into `*.js` and `*.ts`. Agents' hosts read braces so, though git does not."""
    return tuple(islice(_expansions(glob), _MOST_EXPANSIONS))


def _expansions(glob: str) -> Iterator[str]:
    if len(glob) > 500 or not (group := re.search(r"\{([^{}]*)\}", glob)):
        yield glob
        return
    for choice in group[1].split(","):
        yield from _expansions(glob[: group.start()] + choice.strip() + glob[group.end() :])


@lru_cache(maxsize=1024)
def _plain_pieces(glob: str) -> list[str]:
    return _WILDCARDS.split(glob)


@lru_cache(maxsize=1024)
def _matcher(lines: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines).match_file
