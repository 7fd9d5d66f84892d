"""Installs the pre-receive hook in a repository that is pushed to."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from memtend.edit.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.git.wiring import hooks_paths
from memtend.install.marked import text_of
from memtend.install.native import kept_folder, set_aside
from memtend.install.program import installed
from memtend.stores.workspace import Workspace

_NAME = "pre-receive"
_MARK = "# Written by `memtend pre-receive --install`, which rewrites it."


class ServerHook(NamedTuple):
    path: Path
    changed: bool
    moved: Path | None
    """Where a hook that was in the way is now."""


def install_pre_receive(workspace: Workspace) -> ServerHook:
    repo = workspace.git(_NAME)
    program = Path(installed("memtend"))
    command = f"{shlex.quote(program.as_posix())} {_NAME}"
    if elsewhere := hooks_paths(repo):
        raise MemtendError(
            f"core.hooksPath is {elsewhere[-1]}, which other repositories may share. "
            f"Have the {_NAME} hook there pass its standard input to `{command}`, and fail when that fails"
        )
    hook = repo.common_dir / "hooks" / _NAME
    lines = [
        "#!/bin/sh",
        _MARK,
        "updates=$(cat)",
        "# The pusher reads the hints. With memtend on PATH, they name no folder of this server.",
        f'printf \'%s\\n\' "$updates" | PATH="$PATH":{shlex.quote(program.parent.as_posix())} {command} || exit',
        f'other="$(dirname "$0")/../{kept_folder(hook.parent).name}/{_NAME}"',
        """if [ -x "$other" ] && ! [ "$other" -ef "$0" ]; then printf '%s\\n' "$updates" | "$other" "$@"; fi""",
    ]
    with locked(workspace):
        moved = set_aside(hook, _NAME) if os.path.lexists(hook) and _MARK not in text_of(hook) else None
        changed = write_file(hook.parent, _NAME, os.fsencode("\n".join([*lines, ""])), executable=True)
        hook.chmod(hook.stat().st_mode | 0o111)
    return ServerHook(hook, changed, moved)
