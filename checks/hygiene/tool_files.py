"""Checks the JSON that a tool resumes from, and the ids that its ledgers declare."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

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
Test = Callable[[str, Any], Iterator[Breach]]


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
    yield from _conductor_schema(version, may_write)("", data)


def _systemx_focus(store: Store, data: Any) -> Iterator[Breach]:
    if not isinstance(data, dict):
        yield "", "it must be a JSON object"
    elif not isinstance(checkpoint := data.get("checkpoint", ""), str):
        yield "checkpoint", "must be a string"
    elif checkpoint and not resolved("", checkpoint).startswith("MEMORY/sessions/"):
        yield "checkpoint", "must be empty, or name a file in MEMORY/sessions/"
    elif checkpoint and join(store.root, resolved("", checkpoint)) not in store.tree.paths:
        yield "checkpoint", "names a session file that does not exist, or that git does not have"


def _must(holds: Callable[[Any], object], what: str) -> Test:
    return lambda field, value: iter(() if holds(value) else [(field, f"must be {what}")])


def _one_of(choices: str) -> Test:
    return _must(lambda value: value in choices.split(), f"one of: {', '.join(choices.split())}")


def _like(pattern: str, what: str) -> Test:
    return _must(lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL), what)


def _strings(most: int, longest: int, each: Test | None = None) -> Test:
    def test(field: str, value: Any) -> Iterator[Breach]:
        if not isinstance(value, list) or len(value) > most:
            yield field, f"must be a list of at most {most} strings"
            return
        for number, item in enumerate(value):
            if not isinstance(item, str) or not item.strip():
                yield f"{field}[{number}]", "must be a string that is not blank"
            elif len(json.dumps(item, ensure_ascii=False)) - 2 > longest:
                yield f"{field}[{number}]", f"must be at most {longest} characters, escapes included"
            elif each:
                yield from each(f"{field}[{number}]", item)

    return test


def _object(required: Mapping[str, Test], optional: Mapping[str, Test]) -> Test:
    def test(field: str, value: Any) -> Iterator[Breach]:
        if not isinstance(value, dict):
            yield field, "must be an object"
            return
        prefix = f"{field}." if field else ""
        yield from ((prefix + key, "is missing") for key in required if key not in value)
        for key, inner in list(value.items())[:50]:
            known = required.get(key) or optional.get(key)
            yield from known(prefix + key, inner) if known else [(prefix + key, _UNKNOWN_FIELD)]

    return test


def _conductor_schema(version: int, may_write: bool) -> Test:
    system = {
        "ph": _one_of("spec plan impl rev"),
        "c": _like(r"[0-9a-f]{7,64}", "a commit id of 7 to 64 lower-case hex digits"),
        "s": _like(r"[A-Za-z0-9._-]+", "made of letters, digits, `.`, `_` and `-`"),
    }
    changed_file = _like(r"[^\\]+:[CMD]", "a path with forward slashes, followed by `:C`, `:M` or `:D`")
    work = {"n": _strings(3, 200), "f": _strings(20, 300, changed_file)}
    scope: dict[str, Test] = {}
    payload: dict[str, Test] = {}
    if version == 3:
        system |= {"role": _one_of("spec plan code audit qa"), "tk": _one_of("R RW X")}
        scope["scope"] = _strings(20, 300)
        work["gate"] = _one_of("boundary_routed define_approved build_executed verify_pass ship_released")
        work |= scope if may_write else {}
        payload["p"] = _must(lambda value: isinstance(value, dict), "an object")
    parts = {
        "v": _must(bool, "set"),
        "sys": _object(system, {}),
        "ops": _object(work, scope),
        "mem": _object({"d": _strings(10, 300), "x": _strings(5, 200)}, payload),
    }
    return _object(parts, {"pr": _must(lambda value: isinstance(value, str), "a string")} if version > 1 else {})


def unknown_ids(store: Store, context: Context) -> Iterator[Finding]:
    snapshots = (store.documents.get(join(store.root, name)) for name, _ in store.layout.snapshots)
    citing = [*store.notes, *filter(None, snapshots)] if store.layout.ledgers else []
    for prefix, name in store.layout.ledgers:
        path = join(store.root, name)
        pattern = rf"(?<![A-Za-z0-9-]){re.escape(prefix)}\d{{3,9}}(?![A-Za-z0-9])"
        declared = _declared(store.documents[path], pattern) if path in store.documents else set()
        # Editing a ledger can undeclare what any file cites.
        for document in citing if context.focus is None or path in context.focus else context.in_focus(citing):
            for cited, line in _cited(document, pattern).items():
                if cited not in declared:
                    message = f"{cited} is not declared in {path}"
                    yield UNKNOWN_ID.finding(document.path, line, message, UNKNOWN_ID.action, key=cited)


def _declared(ledger: Document, pattern: str) -> set[str]:
    """Returns the ids that an `id` key declares in JSON, or that open a row, an item or a heading in Markdown."""
    if not is_markdown(ledger.path):
        return set(re.findall(rf'"id"\s*:\s*"({pattern})"', ledger.text))
    openings = (re.match(rf"\W*(?:\w+ )?({pattern})", block.text) for block in ledger.blocks if block.kind != "code")
    return {match[1] for match in openings if match}


def _cited(document: Document, pattern: str) -> dict[str, int]:
    """Returns the first line on which each id is cited. Code blocks and comments hold only examples."""
    cited: dict[str, int] = {}
    if is_markdown(document.path):
        for block in document.blocks:
            for match in re.finditer(pattern, block.text) if block.kind != "code" else ():
                cited.setdefault(match[0], block.line_at(match.start()))
    else:
        for number, line in enumerate(document.text.split("\n"), 1):
            for found in re.findall(f'"({pattern})"', line):
                cited.setdefault(found, number)
    return cited
