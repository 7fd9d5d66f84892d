"""Makes the commands in hints runnable as printed."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from functools import cache


def runnable(text: str) -> str:
    """Spell out where memtend is, if it lives only in an environment that the reader's shell does not see."""
    return text.replace("`memtend ", f"`{_command()} ") if "`memtend " in text else text


@cache
def _command() -> str:
    scripts = sysconfig.get_path("scripts")
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if os.environ.get("PRE_COMMIT") and folders[:1] == [scripts]:
        del folders[0]  # pre-commit put the hook's own environment there.
    if shutil.which("memtend", path=os.pathsep.join(folders)):
        return "memtend"
    program = shutil.which("memtend", path=scripts) or os.path.abspath(sys.argv[0])
    return shlex.quote(program.replace(os.sep, "/"))
