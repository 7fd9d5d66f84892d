"""Installs the pre-receive hook in a repository that is pushed to."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from memtend.care.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.gate.place import Place

_MARK = "# Written by `memtend pre-receive --install`. Delete this file to turn the gate off."


def install_pre_receive(place: Place) -> tuple[Path, bool]:
    """The hook's path, and whether it changed. A hook of someone else's is left as it is."""
    repo = place.git("pre-receive")
    program = Path(shutil.which("memtend", path=sysconfig.get_path("scripts")) or os.path.abspath(sys.argv[0]))
    command = f"{shlex.quote(program.as_posix())} pre-receive"
    by_hand = f"have it pass its standard input to `{command}`, and fail when that fails"
    if elsewhere := repo.config("core.hooksPath"):
        raise MemtendError(
            f"core.hooksPath is {elsewhere}, which may be shared. In the pre-receive hook there, {by_hand}"
        )
    hook = repo.common_dir / "hooks" / "pre-receive"
    # The pusher reads the hints, so they must say `memtend`, not where it is on the server.
    script = f'#!/bin/sh\n{_MARK}\nPATH="$PATH":{shlex.quote(program.parent.as_posix())}\nexec {command}\n'
    with locked(place):
        if os.path.lexists(hook) and not (hook.is_file() and _MARK.encode() in hook.read_bytes()):
            raise MemtendError(f"{hook}: there is a hook already. Keep it, and {by_hand}")
        changed = write_file(repo.common_dir, "hooks/pre-receive", os.fsencode(script), executable=True)
    return hook, changed
