"""Lets a forked process take over a part of the work on a large store."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@contextlib.contextmanager
def started(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Yields a function that returns what `work` does. If the child fails, `work` runs here, and fails clearly."""
    # Forking is unsafe beside other threads and on macOS, and Windows cannot.
    if sys.platform != "linux" or _threads() != 1 or len(os.sched_getaffinity(0)) < 2:
        yield work
        return
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run_and_send, args=(work, receiver, sender), daemon=True)
    with contextlib.suppress(OSError):
        child.start()
    sender.close()
    try:
        yield lambda: _received(receiver, work)
    finally:
        receiver.close()
        if child.pid:
            child.kill()
            child.join()


def _threads() -> int:
    """As the kernel counts them: `threading` does not know those that a library starts by itself."""
    return len(list(Path("/proc/self/task").glob("*")))


def _run_and_send(work: Callable[[], object], receiver: Connection, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
    receiver.close()  # Or sending would block for ever once the parent is gone.
    with contextlib.suppress(Exception):
        sender.send(work())


def _received(receiver: Connection, work: Callable[[], T]) -> T:
    try:
        result: T = receiver.recv()
    except (EOFError, OSError):
        return work()
    return result
