"""Reads the word lists and phrases that each package keeps as TOML in its `data` folder.

Write them as 'literal' strings, which `tomllib` reads many times faster than "basic" ones.
"""

import pkgutil
import re
import tomllib
from functools import cache
from typing import Any

from memtend.errors import MemtendError

FIRST_UNSPACED = "\u2e80"  # From here on come the scripts whose words run into their endings or each other.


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
