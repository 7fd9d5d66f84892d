"""Reads a YAML header leniently: a value that only lacks its quotes is recovered, and reported as fragile."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from memtend import limits
from memtend.notes.fields import Contents, Field, Problem, normal_key, quoted, unwrapped

# In these a " #" is far more often a ticket number than a comment.
_PROSE_KEYS = frozenset({"name", "title", "description", "summary"})
_KEY_LINE = re.compile(r"""( *)([^\s:#'"-][^:\n]{0,80}?|"[^"\n]+"|'[^'\n]+') ?:(?:[ \t]+|$)""")
_NULLS = frozenset({"~", "null", "Null", "NULL"})
_Events = Iterator[tuple[str, Any]]


class _InvalidError(Exception):
    def __init__(self, line: int, reason: str, *, final: bool = False) -> None:
        self.problem = Problem("invalid", line, reason)
        self.final = final
        """If this is set, quoting a value cannot fix the error."""


class _Pair(NamedTuple):
    """Holds a `key: value` and its continuation lines, as found by looking at the lines alone."""

    key: str
    text: str
    start: int
    line: int
    nested: bool


def read_yaml(yaml_text: str, offset: int) -> Contents:
    """Returns the fields and problems of a header's text, which starts at `offset` in its file."""
    if not yaml_text.isascii():  # YAML 1.1 counts these as line ends; no editor does.
        yaml_text = re.sub("[\x85\u2028\u2029]", " ", yaml_text)
    try:
        fields = _parse(yaml_text)
        if not any(sign in yaml_text for sign in (" #", ": &", ": !")):
            return fields, ()
    except _InvalidError as error:
        if error.final:
            return recover(yaml_text), (error.problem,)
    fragile = [(pair, why) for pair in _scan_pairs(yaml_text) if (why := _why_fragile(pair))]
    fixed = yaml_text
    for pair, _ in reversed(fragile):
        same_lines = quoted(pair.text) + "\n" * pair.text.count("\n")
        fixed = fixed[: pair.start] + same_lines + fixed[pair.start + len(pair.text) :]
    try:
        fields = _parse(fixed)
    except _InvalidError as error:
        return recover(yaml_text), (error.problem,)
    return fields, tuple(
        Problem("fragile", pair.line, fault, pair.key, (offset + pair.start, offset + pair.start + len(pair.text)))
        for pair, fault in fragile
    )


def _why_fragile(pair: _Pair) -> str | None:
    """Says how a strict parser would misread the value, or returns None if it would not."""
    if not pair.text or re.match(r"[|>][+\-\d]*[ \t]*(?:#.*)?(?:\n|$)", pair.text):
        return None
    try:
        _parse(f"key: {pair.text}\n")
    except _InvalidError:
        if ": " in pair.text and pair.text[0].isalnum():
            return "holds an unquoted `: `, which YAML parsers reject"
        return "is not valid YAML without quotes around all of it"
    if pair.key in _PROSE_KEYS and pair.text[0] not in "\"'":
        if re.search(r"(?:^|\s)#" if pair.key == "description" else r"(?:^|\s)#\S", pair.text):
            return "is cut short at ` #`, which YAML reads as a comment"
        if pair.text[0] in "&!":
            return f"loses its first word, because YAML reads `{pair.text[0]}` as markup"
    return None


def _scan_pairs(yaml_text: str) -> Iterator[_Pair]:
    lines = yaml_text.split("\n")
    offset = number = 0
    while number < len(lines):
        last = number
        if key := _KEY_LINE.match(lines[number]):
            if lines[number][key.end() :].strip():
                last = _last_continuation(lines, number, len(key[1]))
            text = "\n".join(lines[number : last + 1])[key.end() :].rstrip()
            yield _Pair(normal_key(key[2].strip("'\"")), text, offset + key.end(), number + 2, bool(key[1]))
        offset += sum(len(line) + 1 for line in lines[number : last + 1])
        number = last + 1


def _last_continuation(lines: list[str], first: int, indent: int) -> int:
    """Returns a value's last line. An indented `word: value` ends it, as quoting would swallow that misplaced key."""
    last = first
    is_block = lines[first].rstrip("+- ").endswith(("|", ">"))
    for number in range(first + 1, len(lines)):
        line = lines[number]
        if not line.strip():
            continue
        if not line.startswith(" " * (indent + 1)) or (not is_block and re.match(r" +[a-z_-]+:(?: |$)", line)):
            break
        last = number
    return last


def recover(yaml_text: str) -> tuple[Field, ...]:
    """Returns the fields that can be read from the lines alone, so that the checks can go on with a broken header."""
    fields = []
    for pair in _scan_pairs(yaml_text):
        value = unwrapped(re.sub(r"^[|>][+-]?\n", "", pair.text)).strip("'\"")
        end_line = pair.line + pair.text.count("\n")
        parent = "metadata" if pair.nested else ""
        fields.append(Field(pair.key, value, (value,) if value else (), pair.line, end_line, parent))
    return tuple(fields)


def _parse(yaml_text: str) -> tuple[Field, ...]:
    """Parses strictly, by events and not into a tree, which expands no alias and cannot overflow the C stack."""
    try:
        events = _safe_events(yaml.parse(yaml_text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
        first = next(events, None)
        fields: list[Field] = []
        if first and first[0] != "MappingStart":
            raise _InvalidError(2, "it is not a list of `key: value` lines")
        if first:
            _read_mapping(events, "", fields)
        if next(events, None):
            raise _InvalidError(2, "it holds more than one YAML document", final=True)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = min(mark.line if mark else 0, yaml_text.count("\n")) + 2
        raise _InvalidError(line, f"it is not YAML: {getattr(error, 'problem', 'a control character')}") from error
    return tuple(fields)


def _safe_events(events: Iterator[Any]) -> _Events:
    """Yields each parser event with its kind, and refuses aliases and deep nesting."""
    depth = 0
    anchored = False
    for event in events:
        kind = type(event).__name__.removesuffix("Event")
        if kind.startswith(("Stream", "Document")):
            continue
        if kind == "Alias":
            raise _InvalidError(event.start_mark.line + 2, "YAML aliases are not accepted", final=anchored)
        anchored = anchored or bool(getattr(event, "anchor", None))
        depth += kind.endswith("Start") - kind.endswith("End")
        if depth > limits.FRONTMATTER_DEPTH:
            reason = f"it is nested deeper than the limit of {limits.FRONTMATTER_DEPTH} levels"
            raise _InvalidError(event.start_mark.line + 2, reason, final=True)
        yield kind, event


def _read_mapping(events: _Events, parent: str, fields: list[Field]) -> None:
    """Consumes the events of one mapping, and appends its keys to `fields`."""
    seen = set()
    for kind, key in events:
        if kind == "MappingEnd":
            return
        line = key.start_mark.line + 2
        if kind != "Scalar":
            raise _InvalidError(line, "a key is not plain text")
        if key.value in seen:
            raise _InvalidError(line, f"the key `{key.value[:40]}` is given twice", final=True)
        seen.add(key.value)
        name = normal_key(key.value)
        items, end_line = _read_value(next(events), events, f"{parent}.{name}" if parent else name, fields)
        fields.append(Field(name, ", ".join(items), tuple(items), line, max(line, end_line), parent))


def _read_value(first: tuple[str, Any], events: _Events, key: str, fields: list[Field]) -> tuple[list[str], int]:
    """Consumes the events of one value, and returns its scalars and its last line."""
    kind, event = first
    if kind == "Scalar":
        text = "" if not event.style and event.value in _NULLS else unwrapped(event.value)
        return [text] if text else [], event.end_mark.line + (2 if event.end_mark.column else 1)
    if kind == "MappingStart":
        known = len(fields)
        _read_mapping(events, key, fields)
        nested = [field for field in fields[known:] if field.parent == key]
        return [item for field in nested for item in field.items], max((f.end_line for f in nested), default=0)
    items: list[str] = []
    end_line = 0
    for inner in events:
        if inner[0] == "SequenceEnd":
            return items, inner[1].end_mark.line + 2 if event.flow_style else end_line
        more, end_line = _read_value(inner, events, f"{key}[]", fields)
        items += more
    return items, end_line
