"""Turns whatever stops a command or a hook into one line and an exit code."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import os
import sys
from collections.abc import Callable

from memtend.errors import MemtendError
from memtend.report.terminal import escape_unprintable, runnable

COULD_NOT_RUN = 2
INTERRUPTED = 130


def guarded(command: Callable[[], int]) -> int:
    gc.set_threshold(100_000)  # Parsed notes are many small objects that all stay alive.
    atexit.register(gc.freeze)  # And freeing them one by one at the end would help nobody.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding=None if stream.isatty() else "utf-8")
    try:
        code = command()
        sys.stdout.flush()
    except MemtendError as error:
        return _fail(runnable(str(error)))
    except KeyboardInterrupt:
        _fail("interrupted; every file is whole")
        return INTERRUPTED
    except OSError as error:
        _discard_output()
        if isinstance(error, BrokenPipeError):
            return _fail("the output was closed before the end")
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}")
    except Exception as error:
        if os.environ.get("MEMTEND_DEBUG"):
            raise
        return _fail(_internal(error))
    return code


def _fail(message: str) -> int:
    with contextlib.suppress(OSError):
        print(f"memtend: {escape_unprintable(message)}", file=sys.stderr)
    return COULD_NOT_RUN


def _discard_output() -> None:
    """Python flushes again as it exits, and would print a traceback for the same fault."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _internal(error: Exception) -> str:
    """The exception's own text may quote a note, and so a secret: give its type and place alone."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"internal error ({type(error).__name__} at {where}). MEMTEND_DEBUG=1 shows more for a bug report"
