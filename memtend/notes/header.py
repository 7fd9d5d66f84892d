"""Reads a note's frontmatter, be it YAML, TOML or JSON. Every value stays text and keeps its line.

YAML is read leniently: a value that only lacks its quotes is recovered, and reported as fragile.
"""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from memtend import limits
from memtend.notes.fields import DESCRIPTION, EXPIRY, REVIEWED, Field, Header, Problem, Syntax, quoted, unwrapped
from memtend.notes.source import Edit, with_edits

_SYNTAXES: dict[str, Syntax] = {"---": "YAML", "+++": "TOML", "{": "JSON"}
_FIRST_KEY = re.compile(r"""(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:\{|['"]?[\w.$-]+(?: [\w-]+)?['"]? ?:)""")
_KEY_LINES = r"""(?:(?:[\w-]+(?::| =)|[ \t]+\S).*\n?)*+"""
_TOPIC_KEYS = frozenset({*DESCRIPTION, *REVIEWED, *EXPIRY})
_MANIFEST_KEYS = frozenset({"$schema", "dependencies", "devdependencies", "properties", "scripts"})
_TOO_DEEP = f"it is nested deeper than the limit of {limits.FRONTMATTER_DEPTH} levels"
# In these a " #" is far more often a ticket number than a comment.
_PROSE_KEYS = frozenset({"name", "title", "description", "summary"})
_NULLS = frozenset({"~", "null", "Null", "NULL"})
# A value goes on over the lines that are indented further. Unless it is a block (`|` or `>`), a line such as
# `word: value` ends it, as quoting would swallow that misplaced key.
_PAIR = r"""(?mx)
    ^(?P<indent>[ ]*) (?P<key> [^\s:#'"-][^:\n]{0,80}? | "[^"\n]+" | '[^'\n]+' ) [ ]?: (?:[ \t]+|$)
    (?P<block> (?=.*[|>][-+ ]*+$) )?
    (?P<value> .+ (?: \n (?:[^\S\n]*\n)*+ (?P=indent)[ ] (?(block)|(?![ ]*[a-z_-]+:(?:[ ]|$))) .+ )* (?<=\S) | )"""
_STRING = r""" "{3}(?s:\\.|.)*?(?:"{3}|\Z) | '{3}(?s:.)*?(?:'{3}|\Z) | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*+'? """
# A token of TOML or JSON is a comment, a table's title, a key or a piece of a value.
_TOKEN = rf"(?xm) \#.* | ^\[+[\w.-]+\]+ | (?P<text>{_STRING} | \d[\w:.+-]*+ | [\w-]++ | [\]{{}}]) (?P<key>[ \t]*[=:])?"
_MASKED_NUMBER = r"""(?m)^([ \t]*["']?[\w.-]+["']?[ \t]*[=:][ \t]*)(•+)"""
_Contents = tuple[tuple[Field, ...], tuple[Problem, ...]]
_KeyPlaces = dict[tuple[str, bool], deque[Field]]
"""This lists the places of each key in order, by its name and by whether it opens a table."""


class _InvalidError(Exception):
    def __init__(self, line: int, reason: str, *, final: bool = False) -> None:
        self.problem = Problem("invalid", line, reason)
        self.final = final
        """If this is set, quoting a value cannot fix the error."""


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
        fields, problems = (_recover(written), ()) if fault else _read_yaml(written, start)
    else:
        fields, problems = _read_toml_or_json(written, syntax)
    header = Header(True, fields, (Problem("invalid", 1, fault),) if fault else problems, end, body_start, syntax)
    return header if syntax == "YAML" or _is_frontmatter(header) else Header()


def written_yaml(text: str) -> str:
    """Returns the text up to the end of its YAML header, or "". It is quick, since it needs no parser."""
    return found[0] if (found := re.match(r"(?s)\s*---[ \t]*\n.*?\n---", text[:20_000])) else ""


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


def _read_yaml(yaml_text: str, offset: int) -> _Contents:
    """Returns the fields and problems of a header's text, which starts at `offset` in its file."""
    if not yaml_text.isascii():  # YAML 1.1 counts these as line ends; no editor does.
        yaml_text = re.sub("[\x85\u2028\u2029]", " ", yaml_text)
    try:
        fields = _parse_yaml(yaml_text)
        if not any(sign in yaml_text for sign in (" #", ": &", ": !")):
            return fields, ()
    except _InvalidError as error:
        if error.final:
            return _recover(yaml_text), (error.problem,)
    fragile = [(pair, why) for pair in re.finditer(_PAIR, yaml_text) if (why := _why_fragile(pair))]
    quotes = (Edit(*pair.span("value"), quoted(pair["value"]) + "\n" * pair[0].count("\n")) for pair, _ in fragile)
    try:
        fields = _parse_yaml(with_edits(yaml_text, quotes))
    except _InvalidError as error:
        return _recover(yaml_text), (error.problem,)
    problems = []
    for pair, why in fragile:
        field, span = _field_of(pair), (offset + pair.start("value"), offset + pair.end("value"))
        problems.append(Problem("fragile", field.line, why, field.key, span))
    return fields, tuple(problems)


def _why_fragile(pair: re.Match[str]) -> str | None:
    """Says how a strict parser would misread the value, or returns None if it would not."""
    key, text = _normal_key(pair["key"].strip("'\"")), pair["value"]
    if not text or re.match(r"[|>][+\-\d]*[ \t]*(?:#.*)?(?:\n|$)", text):
        return None
    try:
        _parse_yaml(f"key: {text}\n")
    except _InvalidError:
        if ": " in text and text[0].isalnum():
            return "holds an unquoted `: `, which YAML parsers reject"
        return "is not valid YAML without quotes around all of it"
    if key in _PROSE_KEYS and text[0] not in "\"'":
        if re.search(r"(?:^|\s)#" if key == "description" else r"(?:^|\s)#\S", text):
            return "is cut short at ` #`, which YAML reads as a comment"
        if text[0] in "&!":
            return f"loses its first word, because YAML reads `{text[0]}` as markup"
    return None


def _recover(yaml_text: str) -> tuple[Field, ...]:
    """Returns the fields that can be read from the lines alone, so that the checks can go on with a broken header."""
    return tuple(map(_field_of, re.finditer(_PAIR, yaml_text)))


def _field_of(pair: re.Match[str]) -> Field:
    key = _normal_key(pair["key"].strip("'\""))
    value = unwrapped(re.sub(r"^[|>][+-]?\n", "", pair["value"])).strip("'\"")
    line, end_line = (pair.string.count("\n", 0, offset) + 2 for offset in pair.span())
    return Field(key, value, (value,) if value else (), line, end_line, "metadata" if pair["indent"] else "")


def _parse_yaml(yaml_text: str) -> tuple[Field, ...]:
    """Parses strictly, by events and not into a tree, which expands no alias and cannot overflow the C stack."""
    import yaml

    fields: list[Field] = []
    parsed = yaml.parse(yaml_text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    events = (event for event in parsed if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent))

    def read_value(first: Any, path: str, depth: int) -> tuple[list[str], int]:
        """Consumes the events of one value and adds its keys to `fields`. Returns its scalars and its last line."""
        start, end = first.start_mark, first.end_mark
        if isinstance(first, yaml.ScalarEvent):
            text = "" if not first.style and first.value in _NULLS else unwrapped(first.value)
            return [text] if text else [], _line_of(end) - (not end.column)
        if isinstance(first, yaml.AliasEvent):  # With no anchor to refer to, it is text that starts with a star.
            has_anchor = f"&{first.anchor}" in yaml_text
            raise _InvalidError(_line_of(start), "YAML aliases are not accepted", final=has_anchor)
        if depth > limits.FRONTMATTER_DEPTH:
            raise _InvalidError(_line_of(start), _TOO_DEEP, final=True)
        is_list, items, end_line, seen = isinstance(first, yaml.SequenceStartEvent), [], 0, set()
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            line = _line_of(event.start_mark)
            if is_list:
                more, end_line = read_value(event, f"{path}[]", depth + 1)
            elif not isinstance(event, yaml.ScalarEvent):
                raise _InvalidError(line, "a key is not plain text")
            elif event.value in seen:
                raise _InvalidError(line, f"the key `{event.value[:40]}` is given twice", final=True)
            else:
                seen.add(event.value)
                key = _normal_key(event.value)
                more, end_line = read_value(next(events), f"{path}.{key}" if path else key, depth + 1)
                fields.append(Field(key, ", ".join(more), tuple(more), line, end_line := max(line, end_line), path))
            items += more
        return items, _line_of(event.end_mark) if is_list and first.flow_style else end_line

    try:
        if (first := next(events, None)) and not isinstance(first, yaml.MappingStartEvent):
            raise _InvalidError(2, "it is not a list of `key: value` lines")
        if first and read_value(first, "", 1) and next(events, None):
            raise _InvalidError(2, "it holds more than one YAML document", final=True)
    except yaml.YAMLError as error:
        line = min(_line_of(getattr(error, "problem_mark", None)), yaml_text.count("\n") + 2)
        raise _InvalidError(line, f"it is not YAML: {getattr(error, 'problem', 'a control character')}") from error
    return tuple(fields)


def _line_of(mark: Any) -> int:
    """Returns the file's line for a place in the YAML, which starts on line 2."""
    return 2 + int(mark.line if mark else 0)


def _is_frontmatter(header: Header) -> bool:
    """Tells by its keys whether TOML or JSON is a header, since a note may open with plus signs or a JSON sample."""
    keys = {field.key for field in header.fields}
    if header.syntax == "TOML":
        return not header.problems or not keys.isdisjoint({*_TOPIC_KEYS, "name", "title"})
    is_named = not header.problems and bool(header.value("name", "title"))
    return (is_named or not keys.isdisjoint(_TOPIC_KEYS)) and keys.isdisjoint(_MANIFEST_KEYS)


def _read_toml_or_json(text: str, syntax: Syntax) -> _Contents:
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
        reason, line = _TOO_DEEP, 1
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
            fields.append(Field(_normal_key(written), "", (), line, line))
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
            key = _normal_key(_scalar_text(written))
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


def _normal_key(key: str) -> str:
    return key.lower().replace("-", "_")
