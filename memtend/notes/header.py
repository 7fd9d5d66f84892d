"""Splits frontmatter from a note, be it YAML, TOML or JSON. Every value stays text and keeps its line."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from memtend import limits
from memtend.notes.fields import (
    DESCRIPTION,
    EXPIRY,
    REVIEWED,
    Contents,
    Field,
    Header,
    Problem,
    Syntax,
    normal_key,
    unwrapped,
)

_SYNTAXES: dict[str, Syntax] = {"---": "YAML", "+++": "TOML", "{": "JSON"}
_FIRST_KEY = re.compile(r"""(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:\{|['"]?[\w.$-]+(?: [\w-]+)?['"]? ?:)""")
_KEY_LINES = r"""(?:(?:[\w-]+(?::| =)|[ \t]+\S).*\n?)*+"""
_TOPIC_KEYS = frozenset({*DESCRIPTION, *REVIEWED, *EXPIRY})
_MANIFEST_KEYS = frozenset({"$schema", "dependencies", "devdependencies", "properties", "scripts"})
_STRING = r""" "{3}(?s:\\.|.)*?(?:"{3}|\Z) | '{3}(?s:.)*?(?:'{3}|\Z) | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*+'? """
# A token of TOML or JSON is a comment, a table's title, a key or a piece of a value.
_TOKEN = rf"(?xm) \#.* | ^\[+[\w.-]+\]+ | (?P<text>{_STRING} | \d[\w:.+-]*+ | [\w-]++ | [\]{{}}]) (?P<key>[ \t]*[=:])?"
_MASKED_NUMBER = r"""(?m)^([ \t]*["']?[\w.-]+["']?[ \t]*[=:][ \t]*)(•+)"""
_KeyPlaces = dict[tuple[str, bool], deque[Field]]
"""This lists the places of each key in order, by its name and by whether it opens a table."""


def read_header(text: str) -> Header:
    """Returns the frontmatter that the text opens with, or an empty header. Faults are listed in it, not raised."""
    if not (syntax := _SYNTAXES.get(text[:3]) or _SYNTAXES.get(text[:1])) or not (bounds := _find_bounds(text, syntax)):
        return Header()
    start, end, body_start = bounds
    is_closed = end < body_start
    if syntax == "YAML" and not _FIRST_KEY.match(text, start) and (not is_closed or text[start:end].strip()):
        return Header()  # This is a horizontal rule with prose below it.
    written, fault = text[start:end], None
    if not is_closed:
        fault = f"it is never closed with a `{'}' if syntax == 'JSON' else text[:3]}` line"
    elif len(written.encode()) > limits.FRONTMATTER_BYTES:
        fault = f"it is larger than the limit of {limits.FRONTMATTER_BYTES >> 10} KiB"
        written = written[: limits.FRONTMATTER_BYTES // 4]
    if syntax == "YAML":
        from memtend.notes.header_yaml import read_yaml, recover

        fields, problems = (recover(written), ()) if fault else read_yaml(written, start)
    else:
        fields, problems = _read_toml_or_json(written, syntax)
    header = Header(True, fields, (Problem("invalid", 1, fault),) if fault else problems, end, body_start, syntax)
    return header if syntax == "YAML" or _is_frontmatter(header) else Header()


def _find_bounds(text: str, syntax: Syntax) -> tuple[int, int, int] | None:
    """Returns where the fields start and end and the body starts. With no closing line, the last key is the end."""
    from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler

    # The library's own TOML handler exists only beside the `toml` package, which tomllib has replaced.
    toml = BaseHandler(re.compile(r"^\+{3,}\s*$", re.MULTILINE))
    json_ = JSONHandler(re.compile(r"(?:\A\{|^\})[ \t]*$", re.MULTILINE))  # Its own allows no trailing space.
    handler = {"YAML": YAMLHandler(), "TOML": toml, "JSON": json_}[syntax]
    start = text.find("\n") + 1 or len(text)
    if not handler.detect(text[:start]):
        return None
    try:
        _, body = handler.split(text)
    except ValueError:
        keys = re.compile(_KEY_LINES).match(text, start, start + limits.FRONTMATTER_BYTES)
        end = keys.end() if keys else start
        return start, end, end
    end = text[: len(text) - len(body)].rstrip().rfind("\n") + 1
    return start, end, text.find("\n", end) + 1 or len(text)


def _is_frontmatter(header: Header) -> bool:
    """Tells by its keys whether TOML or JSON is a header, since a note may open with plus signs or a JSON sample."""
    keys = {field.key for field in header.fields}
    if header.syntax == "TOML":
        return not header.problems or not keys.isdisjoint({*_TOPIC_KEYS, "name", "title"})
    is_named = not header.problems and bool(header.value("name", "title"))
    return (is_named or not keys.isdisjoint(_TOPIC_KEYS)) and keys.isdisjoint(_MANIFEST_KEYS)


def _read_toml_or_json(text: str, syntax: Syntax) -> Contents:
    """Parses the text inside a TOML or JSON header. The parser gives the values, and a scan gives their lines."""
    import tomllib

    text = re.sub(_MASKED_NUMBER, r'\1"\2"', text)  # Masking a credential must not break the header.
    scanned = _scan_keys(text)
    lines: _KeyPlaces = defaultdict(deque)
    for field in scanned:
        lines[field.key, field.value == "{"].append(field)
    fields: list[Field] = []
    try:
        if syntax == "TOML":
            table = tomllib.loads(text, parse_float=str)
        else:
            table = json.loads(f"{{{text}}}", parse_float=str, object_pairs_hook=_refuse_repeated_keys)
        list(_scalars_in(table, "", 1, lines, fields))
    except RecursionError:
        reason, line = f"it is nested deeper than the limit of {limits.FRONTMATTER_DEPTH} levels", 1
    except ValueError as error:
        said, _, where = str(error).replace(" (at line ", ": line ").partition(": line ")
        reason, line = f"it is not {syntax}: {said[:120]}", int(re.split(r"\D", where)[0] or 0) + 1
    else:
        return tuple(fields), ()
    return tuple(scanned), (Problem("invalid", line, reason),)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {json.dumps(key[:40])} is given twice")
        table[key] = value
    return table


def _scan_keys(text: str) -> list[Field]:
    """Returns each key with its lines and the start of its value. The checks use these if the header is broken."""
    fields: list[Field] = []
    line, done = 2, 0
    for token in re.finditer(_TOKEN, text):
        line, done = line + text.count("\n", done, token.end()), token.end()
        written = unwrapped((token["text"] or "").strip("\"'"))
        if token["key"]:
            fields.append(Field(normal_key(written), "", (), line, line))
        elif token["text"] and fields:
            first = fields[-1].items or (written,)
            fields[-1] = fields[-1]._replace(value=first[0], items=first, end_line=line)
    return fields


def _scalars_in(value: object, path: str, depth: int, lines: _KeyPlaces, fields: list[Field]) -> Iterator[str]:
    """Yields the scalars in a value as text, and adds each key on the way to `fields`."""
    if isinstance(value, list | dict) and depth > limits.FRONTMATTER_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        for item in value:
            yield from _scalars_in(item, f"{path}[]", depth + 1, lines, fields)
    elif isinstance(value, dict):
        for written, inner in value.items():
            key = normal_key(_scalar_text(written))
            places = lines[key, isinstance(inner, dict)] or lines[key, True]
            place = places.popleft() if places else Field(key, "", (), 1, 1)
            items = tuple(_scalars_in(inner, f"{path}.{key}" if path else key, depth + 1, lines, fields))
            fields.append(place._replace(value=", ".join(items), items=items, parent=path))
            yield from items
    elif value is not None and (text := _scalar_text(value)):
        yield text


def _scalar_text(scalar: object) -> str:
    """Returns a scalar as one line. JSON can spell half of a surrogate pair, which is replaced so that it prints."""
    return unwrapped(str(scalar).lower() if isinstance(scalar, bool) else str(scalar)).encode(errors="replace").decode()
