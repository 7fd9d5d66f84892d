"""Spreads the checks of a large store over two cores. It changes how long a run takes, never what it finds."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memtend import checks
from memtend.checks.context import Context
from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot
from memtend.progress import WATCHER, tracked
from memtend.store.tree import DiskTree

LARGE = 300
"""With this many notes, a second process earns what it costs to start."""
_NEED_NO_PARSING = ("duplicate-topic", "weak-description")
_NOTE_BY_NOTE = ("dated-facts",)
_Work = Callable[[], list[Finding]]


def on_two_cores(
    run: Callable[[Snapshot, Context, Sequence[str]], list[Finding]],
    snapshot: Snapshot,
    context: Context,
    names: Sequence[str],
) -> list[Finding]:
    """What `run(snapshot, context, names)` returns, in any order."""
    is_whole = context.focus is None and isinstance(snapshot.tree, DiskTree)
    notes = [note for store in snapshot.stores for note in store.notes] if is_whole else []
    if len(notes) < LARGE:
        return run(snapshot, context, names)
    aside, shared = ([name for name in names if name in kind] for kind in (_NEED_NO_PARSING, _NOTE_BY_NOTE))
    ours = frozenset(note.path for note in notes[::3])  # A third, as this process has the other checks to run.
    theirs = frozenset(note.path for note in notes) - ours
    for note in tracked(notes, "Reading", "files"):  # Before a fork, so that it is done once.
        _ = note.header
    with _forked(lambda: run(snapshot, context, aside)) as found_aside:
        for note in tracked(notes, "Parsing", "files"):
            _ = note.body
        with _forked(lambda: run(snapshot, replace(context, focus=theirs), shared)) as found_in_theirs:
            found = run(snapshot, context, [name for name in names if name not in (*aside, *shared)])
            return found + run(snapshot, replace(context, focus=ours), shared) + found_in_theirs() + found_aside()


@contextlib.contextmanager
def _forked(work: _Work) -> Iterator[_Work]:
    """Yields a function that waits for the result. If the child fails, `work` runs here, and fails clearly."""
    # Forking is unsafe on macOS, and beside other threads, of which `threading` does not know a library's own.
    if sys.platform != "linux" or len([*Path("/proc/self/task").glob("*")]) != 1 or len(os.sched_getaffinity(0)) < 2:
        yield work
        return
    import multiprocessing

    receiver, sender = multiprocessing.Pipe(duplex=False)

    def send() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
        WATCHER.set(None)
        receiver.close()  # Or sending would block for ever once the parent is gone.
        with contextlib.suppress(Exception):
            sender.send(work())

    def receive() -> list[Finding]:
        rules = checks.all_rules()  # Rules are compared by identity, and those of another process are copies.
        try:
            return [replace(finding, rule=rules[finding.rule.id]) for finding in receiver.recv()]
        except (EOFError, OSError):
            return work()

    child = multiprocessing.get_context("fork").Process(target=send, daemon=True)
    with sender, contextlib.suppress(OSError):
        child.start()
    try:
        yield receive
    finally:
        receiver.close()
        if child.pid:
            child.kill()
            child.join()
