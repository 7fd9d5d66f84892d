"""Claude Code's PostToolUse hook: judge the memory file that was just edited. The event comes as JSON on stdin.

Exit 2 hands stderr to the agent, so it is kept for findings. What stops the hook itself is exit 1.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from memtend.agents.after_edit import introduced_by
from memtend.cli import options
from memtend.cli.host_event import parsed
from memtend.errors import MemtendError
from memtend.report.terminal import escape_unprintable
from memtend.report.text import grouped

_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    try:
        event = _event()
        given, response = event["tool_input"], event.get("tool_response")
        if not isinstance(name := given.get("file_path"), str):
            return 0
        file = Path(str(event.get("cwd") or "."), name)
        findings = introduced_by(file, given, response if isinstance(response, dict) else {}, options.today(args))
    except (MemtendError, OSError) as error:
        print(f"memtend: {escape_unprintable(str(error))}", file=sys.stderr)
        return 1
    if findings:
        print("memtend: the edit is saved, but fix this now.", *grouped(findings, _SHOWN), sep="\n", file=sys.stderr)
    return 2 if findings else 0


def _event() -> dict[str, Any]:
    event = parsed(sys.stdin.buffer.read())
    if not isinstance(event.get("tool_input"), dict):
        raise MemtendError("stdin is not the JSON of a PostToolUse event")
    return event
