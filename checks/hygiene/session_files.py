"""Finds JSON state that its own tool would refuse to resume from."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from memtend.checks.hygiene.session_file_formats import FORMATS, UNKNOWN_FIELD, Breach, Snapshot
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.document import Document
from memtend.stores.store import Store
from memtend.text.paths import join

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


def findings_in(store: Store) -> Iterator[Finding]:
    # Not only those that a change touches: removing a checkpoint breaks the file that names it.
    for name, format_name in store.layout.snapshots:
        document = store.documents.get(join(store.root, name))
        if not document or document.error or not document.source.text.strip():
            continue
        for field, problem in _breaches(store, document, format_name):
            key = field.rpartition(".")[2].partition("[")[0]
            start = document.text.find(f'"{key}"') if key else -1
            message = f"`{excerpt(field, 60)}` {problem}" if field else problem
            if problem == UNKNOWN_FIELD and document.secrets:
                message = f"a key {problem}"  # The key may be the credential.
            line = document.source.line_at(max(start, 0))
            yield INVALID_SNAPSHOT.finding(document.path, line, message, INVALID_SNAPSHOT.action, key=message)


def _breaches(store: Store, document: Document, format_name: str) -> Iterator[Breach]:
    """Judged on the unmasked text, as the tool reads it. So a breach names a field and never quotes a value."""
    text = document.source.text
    try:
        data = _read_json(text)
    except ValueError as error:
        yield Breach("", f"it is not valid JSON: {error}")
        return
    yield from FORMATS[format_name](Snapshot(text, data, lambda path: join(store.root, path) in store.tree.paths))


def _read_json(text: str) -> Any:
    """Strict JSON. Raises `ValueError`."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is no JSON value")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
