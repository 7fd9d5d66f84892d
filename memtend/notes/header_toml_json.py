"""Reads a TOML or JSON header. The standard library gives the values, and a scan for keys gives their lines."""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from memtend import limits
from memtend.notes.fields import Contents, Field, Problem, Syntax, normal_key, unwrapped

_STRING = r""" "{3}(?s:\\.|.)*?(?:"{3}|\Z) | '{3}(?s:.)*?(?:'{3}|\Z) | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*+'? """
# A comment, a table's title, a key or a piece of a value.
_TOKEN = re.compile(
    rf"\#.* | ^\[+[\w.-]+\]+ | (?P<text>{_STRING} | \d[\w:.+-]*+ | [\w-]++ | [\]{{}}]) (?P<is_key>[ \t]*[=:])?",
    re.VERBOSE | re.MULTILINE,
)
_MASKED_NUMBER = re.compile(r"""^([ \t]*["']?[\w.-]+["']?[ \t]*[=:][ \t]*)(•+)""", re.MULTILINE)
_Lines = dict[tuple[str, bool], deque[Field]]
"""The places of each key in order, by its name and whether it opens a table."""


def read_toml_or_json(text: str, syntax: Syntax) -> Contents:
    """`text` is what stands between the opening and the closing line."""
    text = _MASKED_NUMBER.sub(r'\1"\2"', text)  # Masking a credential must not break the header.
    scanned = _scan(text)
    lines: _Lines = defaultdict(deque)
    for field in scanned:
        lines[field.key, field.value == "{"].append(field)
    fields: list[Field] = []
    try:
        if syntax == "TOML":
            table = tomllib.loads(text, parse_float=str)
        else:
            table = json.loads(f"{{{text}}}", parse_float=str, object_pairs_hook=_without_repeats)
        list(_items(table, "", 1, lines, fields))
    except RecursionError:
        reason, line = f"it is nested deeper than the limit of {limits.FRONTMATTER_DEPTH} levels", 1
    except ValueError as error:
        said, _, where = str(error).replace(" (at line ", ": line ").partition(": line ")
        reason, line = f"it is not {syntax}: {said[:120]}", int(re.split(r"\D", where)[0] or 0) + 1
    else:
        return tuple(fields), ()
    return tuple(scanned), (Problem("invalid", line, reason),)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {json.dumps(key[:40])} is given twice")
        table[key] = value
    return table


def _scan(text: str) -> list[Field]:
    """Each key with its lines and the first piece of its value, which lets the checks go on if the header is broken."""
    fields: list[Field] = []
    line, done = 2, 0
    for token in _TOKEN.finditer(text):
        line, done = line + text.count("\n", done, token.end()), token.end()
        written = unwrapped((token["text"] or "").strip("\"'"))
        if token["is_key"]:
            fields.append(Field(normal_key(written), "", (), line, line))
        elif token["text"] and fields:
            first = fields[-1].items or (written,)
            fields[-1] = fields[-1]._replace(value=first[0], items=first, end_line=line)
    return fields


def _items(value: object, path: str, depth: int, lines: _Lines, fields: list[Field]) -> Iterator[str]:
    """The scalars in a value, as text. Each key on the way is added to `fields`."""
    if isinstance(value, list | dict) and depth > limits.FRONTMATTER_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        for item in value:
            yield from _items(item, f"{path}[]", depth + 1, lines, fields)
    elif isinstance(value, dict):
        for written, inner in value.items():
            key = normal_key(_text(written))
            places = lines[key, isinstance(inner, dict)] or lines[key, True]
            place = places.popleft() if places else Field(key, "", (), 1, 1)
            items = tuple(_items(inner, f"{path}.{key}" if path else key, depth + 1, lines, fields))
            fields.append(place._replace(value=", ".join(items), items=items, parent=path))
            yield from items
    elif value is not None and (text := _text(value)):
        yield text


def _text(scalar: object) -> str:
    """JSON can spell half of a surrogate pair, which could not be printed."""
    return unwrapped(str(scalar).lower() if isinstance(scalar, bool) else str(scalar)).encode(errors="replace").decode()
