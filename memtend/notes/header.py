"""Splits frontmatter from a note, be it YAML, TOML or JSON. Every value stays text and keeps its line."""

from __future__ import annotations

import re

from memtend import limits
from memtend.notes.fields import DESCRIPTION, EXPIRY, REVIEWED, Header, Problem, Syntax

_SYNTAXES: dict[str, Syntax] = {"---": "YAML", "+++": "TOML", "{": "JSON"}
_FIRST_KEY = re.compile(r"""(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:\{|['"]?[\w.$-]+(?: [\w-]+)?['"]? ?:)""")
_KEY_LINES = r"""(?:(?:[\w-]+(?::| =)|[ \t]+\S).*\n?)*+"""
_TOPIC_KEYS = frozenset({*DESCRIPTION, *REVIEWED, *EXPIRY})
_MANIFEST_KEYS = frozenset({"$schema", "dependencies", "devdependencies", "properties", "scripts"})


def read_header(text: str) -> Header:
    if not (syntax := _SYNTAXES.get(text[:3]) or _SYNTAXES.get(text[:1])) or not (bounds := _split(text, syntax)):
        return Header()
    start, end, body_start = bounds
    is_closed = end < body_start
    if syntax == "YAML" and not _FIRST_KEY.match(text, start) and (not is_closed or text[start:end].strip()):
        return Header()  # A horizontal rule with prose below it.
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
        from memtend.notes.header_toml_json import read_toml_or_json

        fields, problems = read_toml_or_json(written, syntax)
    header = Header(True, fields, (Problem("invalid", 1, fault),) if fault else problems, end, body_start, syntax)
    return header if syntax == "YAML" or _is_meant(header) else Header()


def _split(text: str, syntax: Syntax) -> tuple[int, int, int] | None:
    """Where the fields start and end, and the body starts. With no closing line, both end where the keys do."""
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


def _is_meant(header: Header) -> bool:
    """A note may also open with a row of plus signs, or with a sample of JSON. The keys tell which it is."""
    keys = {field.key for field in header.fields}
    if header.syntax == "TOML":
        return not header.problems or not keys.isdisjoint({*_TOPIC_KEYS, "name", "title"})
    is_named = not header.problems and bool(header.value("name", "title"))
    return (is_named or not keys.isdisjoint(_TOPIC_KEYS)) and keys.isdisjoint(_MANIFEST_KEYS)
