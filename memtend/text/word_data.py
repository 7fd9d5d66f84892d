"""Reads word lists, in a format that costs a commit nothing to parse.

    # filler: says nothing. Each list is explained in a comment that starts with its name.
    # stock: phrases, each with a comma after it.
    [en]
    filler: note detail
        overview
    stock: keep in mind, not yet,

A list goes on over indented lines. The same list may stand in several sections, which as a rule are languages.
"""

from __future__ import annotations

import pkgutil
import re
import tomllib
from collections.abc import Collection
from functools import cache
from typing import Any

from memtend.errors import MemtendError

FIRST_UNSPACED = "\u2e80"  # From here on come the scripts whose words run into their endings or each other.


def read_sections(package: str, resource: str, required: Collection[str] = ()) -> dict[str, dict[str, str]]:
    """The text of each list, by its section and its name. A line that fits nowhere is an error."""
    sections: dict[str, dict[str, str]] = {}
    explained: set[str] = set()
    section = name = ""
    for number, line in enumerate((pkgutil.get_data(package, resource) or b"").decode().splitlines(), 1):
        if not line.strip() or line[0] == "#":
            explained.update(line[1:].replace(":", " ").split()[:1])
            name = ""
        elif line[0] == "[" and line[-1] == "]" and line[1:-1] not in sections:
            section, name = line[1:-1], ""
            sections[section] = {}
        elif line[0] == " " and name:
            sections[section][name] += f" {line.strip()}"
        else:
            name, _, text = line.partition(": ")
            if not section or name not in explained or name in sections[section]:
                cause = "expected a new `[section]`, a new `name: text` that a comment explains, or more of that text"
                raise MemtendError(f"{package}: {resource}:{number}: {cause}")
            sections[section][name] = text.strip()
    for section, lists in sections.items():
        if lacking := [name for name in required if not lists.get(name)]:
            raise MemtendError(f"{package}: {resource}: [{section}] lacks `{lacking[0]}`")
    return sections


def read_lists(package: str, resource: str) -> dict[str, str]:
    """The text of each list by its name, all languages together."""
    merged: dict[str, str] = {}
    for section, lists in read_sections(package, resource).items():
        for name, text in lists.items():
            merged[name] = f"{merged.get(name, '')} {text}"
            if "," in merged[name] and not text.endswith(","):  # Or it would run into the next one, or be dropped.
                raise MemtendError(f"{package}: {resource}: the last phrase of `{name}` in [{section}] lacks its comma")
    return merged


@cache
def read_tables(package: str, resource: str) -> dict[str, Any]:
    """Reads one TOML file of a package's data."""
    try:
        return tomllib.loads((pkgutil.get_data(package, resource) or b"").decode())
    except tomllib.TOMLDecodeError as error:
        raise MemtendError(f"{package}: {resource}: {error}") from None


@cache
def word_list(package: str, resource: str, name: str) -> tuple[str, ...]:
    """Returns the entries of one list, from all languages together.

    Each table of the file is a language. A list is a text of words, or an array of phrases:

        [en]
        filler = "note detail overview"
        stock = ["keep in mind", "not yet"]
    """
    lists = [table[name] for table in read_tables(package, resource).values() if name in table]
    if not lists:
        raise MemtendError(f"{package}: {resource}: no table has the list `{name}`")
    return tuple(entry for entries in lists for entry in entries_of(entries))


def entries_of(written: str | list[str]) -> list[str]:
    return written.split() if isinstance(written, str) else written


@cache
def word_set(package: str, resource: str, name: str) -> frozenset[str]:
    return frozenset(word_list(package, resource, name))


@cache
def phrase_pattern(package: str, resource: str, name: str) -> re.Pattern[str]:
    """Compiles one entry of the file's `patterns`, an array of pieces in which `<other>` stands for another entry."""
    patterns = read_tables(package, resource)["patterns"]
    written = "".join(patterns[name])
    return re.compile(re.sub(r"<(\w+)>", lambda part: phrase_pattern(package, resource, part[1]).pattern, written))
