"""Where this memtend is installed, as shell that finds it again later."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import memtend


def finder(script: str) -> str:
    """Sets `$memtend` to this installation's script, else to one on PATH, else to nothing.

    Git clients and agents often run hooks without the user's PATH. A script may outlive its Python or its package.
    """
    program = installed(script)
    needed = " && ".join(f"[ -e {_quoted(path)} ]" for path in (sys.executable, memtend.__file__))
    return (
        f'memtend={_quoted(program)}; [ -x "$memtend" ] && {needed} || '
        f'memtend=$(command -v {script} | grep -vxF "$memtend")'
    )


def finds_a_program(lines: Sequence[str]) -> bool:
    """Whether the `finder` in these lines would find one today. Nothing is run."""
    line = next((line for line in lines if line.startswith("memtend=")), "")
    try:
        words = shlex.split(line)
    except ValueError:
        return False
    if not words:
        return False
    program = Path(words[0].removeprefix("memtend=").removesuffix(";"))
    needed = [words[number + 1] for number, word in enumerate(words[:-1]) if word == "-e"]
    if program.exists() and all(map(os.path.exists, needed)):
        return True
    return Path(shutil.which(program.stem) or program) != program


def installed(script: str) -> str:
    folders = sysconfig.get_path("scripts"), os.path.dirname(os.path.realpath(sys.argv[0]))
    return os.path.abspath(shutil.which(script, path=os.pathsep.join(folders)) or shutil.which(script) or script)


def _quoted(path: str) -> str:
    return shlex.quote(path.replace(os.sep, "/"))
