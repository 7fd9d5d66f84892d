"""Reads word lists, in a format that costs a commit nothing to parse.

    # filler: says nothing. Each list is explained in a comment that starts with its name.
    # stock: phrases, each with a comma after it.
    [en]
    filler: note detail
        overview
    stock: keep in mind, not yet,

A list goes on over indented lines. The same list may stand under several languages.
"""

from __future__ import annotations

import pkgutil

from memtend.errors import MemtendError

FIRST_UNSPACED = "\u2e80"  # From here on come the scripts whose words run into their endings or each other.


def read_lists(package: str, resource: str) -> dict[str, str]:
    """The text of each list by its name, all languages together. A line that fits nowhere is an error."""
    lists: dict[str, str] = {}
    explained: set[str] = set()
    name = ""
    for number, line in enumerate((pkgutil.get_data(package, resource) or b"").decode().splitlines(), 1):
        if not line.strip() or line[0] == "#" or (line[0] == "[" and line[-1] == "]"):
            explained.update(line[1:].replace(":", " ").split()[:1] if line[:1] == "#" else ())
            name = ""
            continue
        if line[0] != " ":
            name, _, line = line.partition(":")
        if fault := _fault(name, line, lists.get(name, ""), explained):
            raise MemtendError(f"{package.replace('.', '/')}/{resource}:{number}: {fault}")
        lists[name] = f"{lists.get(name, '')} {line}"
    return lists


def _fault(name: str, words: str, earlier: str, explained: set[str]) -> str | None:
    if not name:
        return "an indented line must follow a line of a list"
    if name not in explained or not words.strip():
        return "a list is `name: words`, and a comment above that starts with the name explains it"
    if earlier.endswith(",") != words.endswith(",") if earlier else "," in words and not words.endswith(","):
        return f"`{name}` must hold either words with no comma, or phrases with a comma after each"
    return None
