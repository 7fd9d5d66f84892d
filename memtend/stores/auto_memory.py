"""Finds where Claude Code keeps its auto memory on this machine."""

import json
import os
import re
import string
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from memtend.stores.workspace import Workspace, workspace_of

PROJECT_MARK = "memtend.project"
_LOCAL_SETTINGS = ".claude/settings.local.json"
_LONGEST_NAME = 200
_NATIVE_UTF16 = f"utf-16-{sys.byteorder[0]}e"
_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
_LINES_READ = 50
_LINE_BYTES = 1 << 20


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def folder_name(path: str | Path) -> str:
    """Returns the name that Claude Code gives a project's folder in `projects/`. Only the disk can reverse it."""
    units = memoryview(unicodedata.normalize("NFC", str(path)).encode(_NATIVE_UTF16, "surrogatepass")).cast("H")
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_NAME:
        return name
    number, digits = 0, ""
    for unit in units:  # This is Java's hash of a string, in signed 32 bits.
        number = (31 * number + unit + 2**31) % 2**32 - 2**31
    number = abs(number)
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = (string.digits + string.ascii_lowercase)[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"


def _project_root(workspace: Workspace) -> Path:
    """Returns the folder that all worktrees share: the main checkout or, if that is bare, the repository itself."""
    if not (repo := workspace.repo) or repo.git_dir.resolve() == repo.common_dir:
        return workspace.root
    return repo.common_dir.parent if repo.common_dir.name == ".git" else repo.common_dir


def named_by_the_repo(workspace: Workspace) -> Path | None:
    """Returns the memory folder that a setting in the repo names. A clone can name any folder, so never write there."""
    folder, is_the_users = next(_configured_folders(workspace), (None, True))
    return None if is_the_users else folder


def _configured_folders(workspace: Workspace) -> Iterator[tuple[Path, bool]]:
    """Yields each memory folder that is set, in Claude Code's order, and whether the user and not a clone chose it."""
    managed = Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"), "managed-settings.json")
    local = [folder / _LOCAL_SETTINGS for folder in (workspace.root, _project_root(workspace))]
    shared, user = workspace.root / ".claude/settings.json", home() / "settings.json"
    for file in (managed, *local, shared, user):
        if folder := _folder_set_in(file):
            came_with_clone = file == shared != user or (file in local and _is_tracked(file))
            yield folder, not came_with_clone


def _is_tracked(local: Path) -> bool:
    """Tells whether git tracks the local settings. A symlink counts, since it may lead to any tracked file."""
    repo = workspace_of(local.parent.parent).repo
    return local.resolve() != local or bool(repo and _LOCAL_SETTINGS in map(str.lower, repo.staged_files()))


def folder_for(workspace: Workspace) -> Path:
    """Returns where Claude Code would keep this project's memory, ignoring settings that came with the repo."""
    if configured := next((folder for folder, is_the_users in _configured_folders(workspace) if is_the_users), None):
        return configured
    named = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if os.environ.get("CLAUDE_CONFIG_DIR") else ""
    is_valid = re.fullmatch(r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)$)[A-Za-z0-9_-]{1,64}", named)
    return home() / "projects" / (named if is_valid else folder_name(_project_root(workspace))) / "memory"


def holds_notes(folder: Path) -> bool:
    return folder.is_dir() and any(folder.rglob("*.md"))


def memory_folders() -> list[Path]:
    return sorted(filter(holds_notes, home().glob("projects/*/memory")))


def folders_for(workspace: Workspace) -> list[Path]:
    """Returns the project's memory folder if it holds notes, or else those from before a new setting or a move."""
    folders = [folder_for(workspace)]
    if not holds_notes(folders[0]):
        marked = workspace.repo.config(PROJECT_MARK) if workspace.repo else None
        paths: list[str | Path] = [_project_root(workspace), workspace.root, *filter(None, [marked])]
        folders = [home() / "projects" / folder_name(path) / "memory" for path in paths]
    # One that is inside the repo is the store itself.
    outside = (f for f in folders if f.is_relative_to(home()) or not f.resolve().is_relative_to(workspace.root))
    return list(filter(holds_notes, dict.fromkeys(outside)))


def _folder_set_in(settings: Path) -> Path | None:
    try:
        given = json.loads(settings.read_bytes())["autoMemoryDirectory"]
        folder = Path(given).expanduser() if given[:2] in ("~/", "~\\") else Path(given)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError):
        return None  # The file belongs to Claude Code, which reports its faults.
    return folder if folder.is_absolute() else None


def recorded_path(memory: Path) -> Path | None:
    """Returns the project folder that a transcript beside the memory names. Nothing else of a transcript is used."""
    folders = chain.from_iterable(map(_working_folders, sorted(memory.parent.glob("*.jsonl"))))
    paths = (path for folder in folders for path in (folder, *folder.parents))
    return next((path for path in paths if folder_name(path) == memory.parent.name), None)


def _working_folders(transcript: Path) -> Iterator[Path]:
    """Yields the `cwd` of each of a transcript's first lines."""
    with suppress(OSError), transcript.open("rb") as file:
        for line in islice(iter(lambda: file.readline(_LINE_BYTES), b""), _LINES_READ):
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                yield Path(json.loads(line)["cwd"])


def readings(name: str) -> Iterator[tuple[Path, str]]:
    """Yields each folder on disk whose `folder_name` starts this name, with the rest, which is "" for a whole match."""
    drive = re.match(r"([A-Za-z])--", name)
    waiting = [(Path(f"{drive[1]}:/"), name[3:]) if drive else (Path("/"), name[1:])]
    while waiting:
        folder, rest = waiting.pop()
        yield folder, rest
        with suppress(OSError):
            for child in sorted(os.listdir(folder)) if rest else []:
                if f"{rest}-".startswith(f"{folder_name(child)}-") and os.path.isdir(folder / child):
                    waiting.append((folder / child, rest[len(child) + 1 :]))
