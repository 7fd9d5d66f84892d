"""Reads the event that Claude Code gives a hook on stdin."""

from __future__ import annotations

import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any

_PATIENCE_SECONDS = 1.0


def parsed(data: bytes) -> dict[str, Any]:
    """Empty if it is no JSON object."""
    with suppress(ValueError, RecursionError):
        return event if isinstance(event := json.loads(data), dict) else {}
    return {}


def is_session_start() -> bool:
    """Stdin is left alone outside Claude Code. Inside, a command of the agent may have one that never ends."""
    if not {"CLAUDE_PROJECT_DIR", "CLAUDECODE"} & os.environ.keys() or not sys.stdin or sys.stdin.isatty():
        return False
    chunks: list[bytes] = []

    def read() -> None:
        with suppress(OSError):
            chunks.extend(iter(lambda: os.read(0, 65_536), b""))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(_PATIENCE_SECONDS)
    return parsed(b"".join(chunks)).get("hook_event_name") == "SessionStart"
