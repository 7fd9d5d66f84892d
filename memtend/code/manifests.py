"""Reads the scripts, tasks and dependencies that a project declares. Each kind of build file is a row of data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from memtend.code.files import is_code
from memtend.text.word_data import read_tables

_REQUIREMENT = re.compile(r"(@?[\w./-]+)(?:\[[^\]]*\])? *[@:]?(.*)", re.DOTALL)
_MOST_VALUES = 5_000
"""A YAML alias may stand for a structure of any size, so no more values than this are visited."""


def is_manifest(path: str) -> bool:
    return _row_of(path) is not None


def declares_any(kind: str, path: str) -> bool:
    """Tells whether a file of this name is one that declares things of this kind."""
    return kind in (_row_of(path) or ())


@lru_cache(maxsize=512)
def declared(kind: str, path: str, text: str) -> Mapping[str, str] | None:
    """Maps the things of one kind that a manifest declares to their bodies or versions. A broken file gives None."""
    row = _row_of(path) or {}
    found: dict[str, str] = {}
    try:
        content = _parsed(row["format"], text) if "format" in row and kind in row else None
    except (ValueError, RecursionError):
        return None
    for entry in row.get(kind, ()):
        place, _, name = entry.partition(" as ")
        for key, value in _in_text(place, name, text) if content is None else _in_data(place, name, content):
            found[key] = found.get(key) or value
    return found


@lru_cache(maxsize=50_000)
def _row_of(path: str) -> Mapping[str, Any] | None:
    rows, pattern = _rows()
    match = pattern.search(
        path[path.rfind("/", 0, max(0, path.rfind("/"))) + 1 :] if "workflows/" not in path else path
    )
    return rows[match.lastindex - 1] if match and match.lastindex and is_code(path) else None


@cache
def _rows() -> tuple[Sequence[Mapping[str, Any]], re.Pattern[str]]:
    rows = read_tables("memtend.code", "data/manifests.toml")["manifest"]
    return rows, re.compile("(?:^|/)(?:" + "|".join(f"({row['files']})" for row in rows) + ")$")


@lru_cache(maxsize=256)
def _parsed(form: str, text: str) -> Any:
    import json
    import tomllib

    if form != "yaml":
        return (json.loads(text or "{}") if form == "json" else tomllib.loads(text)) or {}
    import yaml

    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _in_text(pattern: str, only_name: str, text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(pattern, text, re.MULTILINE):
        # One rule of a makefile may have several targets. One that is spelt with a variable may be anything.
        for name in re.sub(r"\$[({][^)}]*[)}]", "%", only_name or match["name"]).split():
            if name != "%":
                yield name, match.groupdict().get("value") or ""


def _in_data(keys: str, only_name: str, content: Any) -> Iterator[tuple[str, str]]:
    values = [content]
    for key in keys.split("/"):
        if key == "*":
            values = [child for value in values for child in _children(value)][:_MOST_VALUES]
        else:
            values = [value[key] for value in values if isinstance(value, dict) and key in value]
    for value in values:
        if only_name:
            yield only_name, _plain(value)
        elif isinstance(value, dict):
            yield from ((str(name), _plain(body)) for name, body in value.items())
        else:
            items = (_REQUIREMENT.match(item) for item in _children(value) or [value] if isinstance(item, str))
            yield from ((item[1], item[2]) for item in items if item)


def _children(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _plain(value: Any) -> str:
    """Returns a script's commands or a dependency's version as text, however the file nests them."""
    if isinstance(value, dict):
        value = next((value[key] for key in ("version", "cmds", "cmd", "run", "command") if key in value), "")
    return "\n".join(item for item in _children(value) or [value] if isinstance(item, str))
