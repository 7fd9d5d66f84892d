"""Where Claude Code keeps its auto memory on this machine."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memtend.gate.workspace import Workspace

PROJECT_MARK = "memtend.project"
_LINES_READ = 50
_LINE_BYTES = 1 << 20


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def folder_name(path: str | Path) -> str:
    """How a project's path is spelt below `projects/`. It cannot be read back without a look at the disk."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def holds_notes(folder: Path) -> bool:
    return folder.is_dir() and any(folder.rglob("*.md"))


def memory_folders() -> list[Path]:
    return sorted(filter(holds_notes, home().glob("projects/*/memory")))


def folders_for(workspace: Workspace) -> list[Path]:
    """Those that hold notes. Worktrees share the folder of their main checkout."""
    settings = (workspace.root / ".claude" / "settings.local.json", home() / "settings.json")
    paths: list[str | Path] = [workspace.root]
    if repo := workspace.repo:
        paths += [repo.common_dir.parent] if repo.common_dir.name == ".git" else []
        paths += filter(None, [repo.config(PROJECT_MARK)])
    folders = [*filter(None, map(_configured, settings))][:1]
    folders += [home() / "projects" / folder_name(path) / "memory" for path in paths]
    # One that is inside the repo is the store itself.
    outside = (f for f in folders if f.is_relative_to(home()) or not f.resolve().is_relative_to(workspace.root))
    return list(filter(holds_notes, dict.fromkeys(outside)))


def _configured(settings: Path) -> Path | None:
    try:
        folder = Path(json.loads(settings.read_bytes())["autoMemoryDirectory"]).expanduser()
    except (OSError, ValueError, KeyError, TypeError, RuntimeError):
        return None  # Claude Code's file, and its to complain about.
    return folder if folder.is_absolute() else None


def recorded_path(memory: Path) -> Path | None:
    """The working folder that a transcript beside the memory names. Nothing else of a transcript is used."""
    for transcript in sorted(memory.parent.glob("*.jsonl")):
        for folder in _working_folders(transcript):
            for path in (folder, *folder.parents):
                if folder_name(path) == memory.parent.name:
                    return path
    return None


def _working_folders(transcript: Path) -> Iterator[Path]:
    try:
        with transcript.open("rb") as file:
            lines = list(islice(iter(lambda: file.readline(_LINE_BYTES), b""), _LINES_READ))
    except OSError:
        return
    for line in lines:
        try:
            yield Path(json.loads(line)["cwd"])
        except (ValueError, KeyError, TypeError, RecursionError):
            continue


def readings(name: str) -> Iterator[tuple[Path, str]]:
    """Each folder on disk that a name starts with, and the rest of the name. An empty rest is a whole match."""
    drive = re.match(r"([A-Za-z])--", name)
    waiting = [(Path(f"{drive[1]}:/"), name[3:]) if drive else (Path("/"), name[1:])]
    while waiting:
        folder, rest = waiting.pop()
        yield folder, rest
        try:
            children = sorted(os.listdir(folder)) if rest else []
        except OSError:
            continue
        for child in children:
            if f"{rest}-".startswith(f"{folder_name(child)}-") and os.path.isdir(folder / child):
                waiting.append((folder / child, rest[len(child) + 1 :]))
