"""The hooks of the Claude Code plugin. The event comes as JSON on stdin, and the answer goes as JSON to stdout.

It never exits 2, which would stop the agent's tool. What stops the hook itself is exit 1.
"""

from __future__ import annotations

import argparse
import json
import sys
from datetime import date
from pathlib import Path
from typing import Any

from memtend.agents.after_edit import introduced_by, leaked_by, snapshot_around
from memtend.agents.session_start import first_notice_of_no_hooks, opened, start_text
from memtend.cli import options
from memtend.cli.host_event import parsed
from memtend.errors import MemtendError
from memtend.notes.document import is_markdown
from memtend.report.terminal import escape_unprintable, runnable
from memtend.report.text import grouped
from memtend.search.caveats import caveats_of
from memtend.stores.workspace import workspace_of

_SHOWN = 10
_LONGEST = 4_900
"""In code points, so within the host's cap even if each is two of its characters."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    try:
        if not (event := parsed(sys.stdin.buffer.read())):
            raise MemtendError("stdin is not the JSON of a hook event")
        answer = _answer(event, options.today(args))
    except (MemtendError, OSError) as error:
        print(f"memtend: {escape_unprintable(str(error))}", file=sys.stderr)
        return 1
    if answer:
        print(json.dumps(answer))
    return 0


def _answer(event: dict[str, Any], today: date) -> dict[str, Any]:
    name, given, folder = event.get("hook_event_name"), event.get("tool_input"), Path(str(event.get("cwd") or "."))

    def specific(**fields: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": name, **fields}} if all(fields.values()) else {}

    if name == "SessionStart":
        snapshot = opened(workspace_of(folder))
        notice = runnable(first_notice_of_no_hooks(snapshot))
        text = start_text(snapshot, today, lambda line: escape_unprintable(runnable(line)))
        return specific(additionalContext=text) | ({"systemMessage": notice} if notice else {})
    if not isinstance(given, dict) or not isinstance(given.get("file_path"), str):
        return {}
    file = folder / given["file_path"]
    if name == "PreToolUse":
        lines = list(grouped(leaked_by(file, given, today), _SHOWN))
        reason = _text("memtend: nothing was written, since memory must hold no credential.", lines)
        return specific(permissionDecision="deny", permissionDecisionReason=reason)
    if event.get("tool_name") == "Read":
        return specific(additionalContext=_text("memtend: check these before you rely on them.", _caveats(file, today)))
    response = event.get("tool_response")
    findings = introduced_by(file, given, response if isinstance(response, dict) else {}, today)
    reason = _text("memtend: the edit is saved, but fix this now.", list(grouped(findings, _SHOWN)))
    return {"decision": "block", "reason": reason} if reason else {}


def _caveats(file: Path, today: date) -> list[str]:
    if not is_markdown(file.name) or not file.is_file() or not (snapshot := snapshot_around(file := file.resolve())):
        return []
    path = snapshot.workspace.relative(file)
    caveats = caveats_of(snapshot, [path], today).by_path[path] if snapshot.document(path) else ()
    return [escape_unprintable(f"{path}:{caveat.line}: {caveat.text}") for caveat in caveats]


def _text(opening: str, lines: list[str]) -> str:
    return "\n".join([opening, *lines]).strip()[:_LONGEST] if lines else ""
