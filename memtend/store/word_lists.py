"""Reads word lists, in a format that costs a commit nothing to parse.

    # A comment.
    [en]
    filler: note detail
        overview
    stock: keep in mind, not yet,

A list goes on over indented lines. The same list may stand under several languages.
"""

from __future__ import annotations

import pkgutil

FIRST_UNSPACED = "\u2e80"  # From here on come the scripts whose words run into their endings or each other.


def read_lists(package: str, resource: str) -> dict[str, str]:
    """The text of each list by its name, all languages together."""
    lines: dict[str, list[str]] = {}
    current: list[str] = []
    for line in (pkgutil.get_data(package, resource) or b"").decode().splitlines():
        if line.startswith(" "):
            current.append(line)
        elif line and line[0] not in "#[":
            name, _, first = line.partition(":")
            current = lines.setdefault(name, [])
            current.append(first)
    return {name: " ".join(parts) for name, parts in lines.items()}
