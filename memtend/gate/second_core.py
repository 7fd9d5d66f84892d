"""Lets a forked process run some of the checks of a large store, on the documents already read."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from memtend import checks
from memtend.checks.rule import Finding

Work = Callable[[], list[Finding]]


@contextlib.contextmanager
def started(work: Work) -> Iterator[Work]:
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


def _run_and_send(work: Work, receiver: Connection, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
    receiver.close()  # Or sending would block for ever once the parent is gone.
    with contextlib.suppress(Exception):
        sender.send(work())


def _received(receiver: Connection, work: Work) -> list[Finding]:
    try:
        findings: list[Finding] = receiver.recv()
    except (EOFError, OSError):
        return work()
    rules = checks.all_rules()  # Rules are compared by identity, and those that arrive are copies.
    return [replace(finding, rule=rules[finding.rule.id]) for finding in findings]
