"""Checks the JSON that a tool resumes from, and the ids that its ledgers declare."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.document import Document, is_markdown
from memtend.stores.store import Store
from memtend.text.paths import join, resolved

_SESSION = (
    '{"v":1,"sys":{"ph":"PHASE","c":"9f2c41d","s":"uploads"},"ops":{"n":["Retry once"],"f":[]},"mem":{"d":[],"x":[]}}\n'
)

INVALID_SNAPSHOT = Rule(
    "invalid-snapshot",
    "hygiene",
    summary="A session snapshot (code-conductor), or a focus or task file (dotSYSTEMX), that its tool would refuse",
    why="Everyone who pulls it finds that their next session will not resume.",
    action="Fix the field, or have the tool write the file again.",
    acceptance="The file is valid in its tool's format, and a checkpoint that it names exists.",
    bad={".claude/memory/session-snapshot.json": _SESSION.replace("PHASE", "coding")},
    good={".claude/memory/session-snapshot.json": _SESSION.replace("PHASE", "impl")},
    blocks=True,
    severity="error",
)
_TASKS = {".SYSTEMX/WORK/TASKS.json": '{"tasks": [{"id": "TASK-001", "title": "Retry uploads"}]}\n'}

UNKNOWN_ID = Rule(
    "unknown-id",
    "hygiene",
    summary="A `TASK-` or `M-` id that the task ledger or the master plan does not declare (dotSYSTEMX)",
    why="The reader cannot look up the work, and the id may later be given to something else.",
    action="Correct the id, or declare it.",
    acceptance="Every id that the file cites is declared.",
    bad={".SYSTEMX/MEMORY/PROJECT.md": "- Uploads retry once, as TASK-007 asked.\n", **_TASKS},
    good={".SYSTEMX/MEMORY/PROJECT.md": "- Uploads retry once, as TASK-001 asked.\n", **_TASKS},
)
_UNKNOWN_FIELD = "is no field of this version"
Breach = tuple[str, str]
"""A breach is a field's path, such as `sys.ph` or nothing for the whole file, and what is wrong with that field."""


class _Text(NamedTuple):
    pattern: str
    in_words: str


class _Strings(NamedTuple):
    most: int
    longest: int
    each: _Text = _Text(".*", "a string")


def invalid_snapshots(store: Store) -> Iterator[Finding]:
    """Checks every snapshot, whatever a change touches, since removing a checkpoint breaks the file that names it."""
    for name, format_name in store.layout.snapshots:
        document = store.documents.get(join(store.root, name))
        if not document or document.error or not document.source.text.strip():
            continue
        for field, problem in _breaches(store, document.source.text, format_name):
            key = field.rpartition(".")[2].partition("[")[0]
            start = document.text.find(f'"{key}"') if key else -1
            message = f"`{excerpt(field, 60)}` {problem}" if field else problem
            if problem == _UNKNOWN_FIELD and document.secrets:
                message = f"a key {problem}"  # The key may be the credential.
            line = document.source.line_at(max(start, 0))
            yield INVALID_SNAPSHOT.finding(document.path, line, message, INVALID_SNAPSHOT.action, key=message)


def _breaches(store: Store, text: str, format_name: str) -> Iterator[Breach]:
    """Reads the unmasked text, as the tool does. So a breach names a field, and never quotes a value."""
    try:
        data = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        yield "", f"it is not valid JSON: {error if isinstance(error, ValueError) else 'it is nested too deeply'}"
        return
    if format_name == "conductor-session":
        yield from _conductor_session(text.removesuffix("\n"), data)
    elif format_name == "systemx-focus":
        yield from _systemx_focus(store, data)
    elif not isinstance(data, dict) or not isinstance(data.get("tasks"), list):
        yield "tasks", "must be a list"


def _refuse_constant(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _conductor_session(text: str, data: Any) -> Iterator[Breach]:
    if "\n" in text.strip():
        yield "", "it must be a single line of JSON, so keep formatters away from it"
    if "\ufffd" in text:
        yield "", "it holds U+FFFD, the mark of a damaged encoding"
    version = data.get("v") if isinstance(data, dict) else None
    if isinstance(version, bool) or version not in (1, 2, 3):
        yield "v", "must be 1, 2 or 3"
        return
    if version == 1 and len(text) > 4096:
        yield "", "it is longer than the 4,096 characters that version 1 allows"
    may_write = isinstance(data.get("sys"), dict) and data["sys"].get("tk") == "RW"
    yield from _against_schema("", data, _conductor_schema(version, may_write))


def _systemx_focus(store: Store, data: Any) -> Iterator[Breach]:
    if not isinstance(data, dict):
        yield "", "it must be a JSON object"
    elif not isinstance(checkpoint := data.get("checkpoint", ""), str):
        yield "checkpoint", "must be a string"
    elif checkpoint and not resolved("", checkpoint).startswith("MEMORY/sessions/"):
        yield "checkpoint", "must be empty, or name a file in MEMORY/sessions/"
    elif checkpoint and join(store.root, resolved("", checkpoint)) not in store.tree.paths:
        yield "checkpoint", "names a session file that does not exist, or that git does not have"


def _against_schema(field: str, value: Any, schema: object) -> Iterator[Breach]:
    """The schema of an object is a dict, in which `?` marks an optional key. An empty one allows any keys."""
    match schema:
        case _Text(pattern, in_words) if not (isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL)):
            yield field, f"must be {in_words}"
        case _Strings(most) if not isinstance(value, list) or len(value) > most:
            yield field, f"must be a list of at most {most} strings"
        case _Strings(_, longest, each):
            for number, item in enumerate(value):
                if not isinstance(item, str) or not item.strip():
                    yield f"{field}[{number}]", "must be a string that is not blank"
                elif len(json.dumps(item, ensure_ascii=False)) - 2 > longest:
                    yield f"{field}[{number}]", f"must be at most {longest} characters, escapes included"
                else:
                    yield from _against_schema(f"{field}[{number}]", item, each)
        case dict() if not isinstance(value, dict):
            yield field, "must be an object"
        case dict() if schema:
            prefix, known = f"{field}." if field else "", {key.rstrip("?"): inner for key, inner in schema.items()}
            yield from ((prefix + key, "is missing") for key in schema if key not in value and key in known)
            yield from ((prefix + key, _UNKNOWN_FIELD) for key in list(value)[:50] if key not in known)
            for key in known.keys() & value.keys():
                yield from _against_schema(prefix + key, value[key], known[key])


def _one_of(choices: str) -> _Text:
    return _Text(choices.replace(" ", "|"), f"one of: {choices.replace(' ', ', ')}")


def _conductor_schema(version: int, may_write: bool) -> dict[str, object]:
    system = {
        "ph": _one_of("spec plan impl rev"),
        "c": _Text(r"[0-9a-f]{7,64}", "a commit id of 7 to 64 lower-case hex digits"),
        "s": _Text(r"[A-Za-z0-9._-]+", "made of letters, digits, `.`, `_` and `-`"),
    }
    changed_file = _Text(r"[^\\]+:[CMD]", "a path with forward slashes, followed by `:C`, `:M` or `:D`")
    work: dict[str, object] = {"n": _Strings(3, 200), "f": _Strings(20, 300, changed_file)}
    memory: dict[str, object] = {"d": _Strings(10, 300), "x": _Strings(5, 200)}
    if version == 3:
        system |= {"role": _one_of("spec plan code audit qa"), "tk": _one_of("R RW X")}
        work["gate"] = _one_of("boundary_routed define_approved build_executed verify_pass ship_released")
        work["scope" if may_write else "scope?"] = _Strings(20, 300)
        memory["p?"] = {}
    prompt = {"pr?": _Text(".*", "a string")} if version > 1 else {}
    return {"v": version, "sys": system, "ops": work, "mem": memory, **prompt}


def unknown_ids(store: Store, context: Context) -> Iterator[Finding]:
    snapshots = (store.documents.get(join(store.root, name)) for name, _ in store.layout.snapshots)
    citing = [*store.notes, *filter(None, snapshots)] if store.layout.ledgers else []
    for prefix, name in store.layout.ledgers:
        path = join(store.root, name)
        pattern = rf"(?<![A-Za-z0-9-]){re.escape(prefix)}\d{{3,9}}(?![A-Za-z0-9])"
        declared = _declared(store.documents[path], pattern) if path in store.documents else set()
        # Editing a ledger can undeclare what any file cites.
        for document in citing if context.focus is None or path in context.focus else context.in_focus(citing):
            first_lines = dict(reversed(list(_cited(document, pattern))))
            for cited in first_lines.keys() - declared:
                message = f"{cited} is not declared in {path}"
                yield UNKNOWN_ID.finding(document.path, first_lines[cited], message, UNKNOWN_ID.action, key=cited)


def _declared(ledger: Document, pattern: str) -> set[str]:
    """Returns the ids that an `id` key declares in JSON, or that open a row, an item or a heading in Markdown."""
    if not is_markdown(ledger.path):
        return set(re.findall(rf'"id"\s*:\s*"({pattern})"', ledger.text))
    openings = (re.match(rf"\W*(?:\w+ )?({pattern})", block.text) for block in ledger.blocks if block.kind != "code")
    return {match[1] for match in openings if match}


def _cited(document: Document, pattern: str) -> Iterator[tuple[str, int]]:
    """Yields each id that is cited, with its line. Code blocks and comments hold only examples."""
    if not is_markdown(document.path):
        yield from ((at[1], document.source.line_at(at.start())) for at in re.finditer(f'"({pattern})"', document.text))
    for block in document.blocks:
        if block.kind != "code":
            yield from ((at[0], block.line_at(at.start())) for at in re.finditer(pattern, block.text))
