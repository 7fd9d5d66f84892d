"""Spreads the checks of a large store over two cores. It changes how long a run takes, never what it finds."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from memtend import checks
from memtend.checks.context import Context
from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import DiskTree
from memtend.notes.document import Document
from memtend.progress import WATCHER, tracked
from memtend.stores.store import Store

LARGE = 300
"""With this many notes, a second process earns what it costs to start."""
_NEED_EVERY_NOTE = ("duplicate-topic", "index-rot")
_Work = Callable[[], Any]


def on_two_cores(
    run: Callable[[Snapshot, Context, Sequence[str]], list[Finding]],
    snapshot: Snapshot,
    context: Context,
    names: Sequence[str],
) -> list[Finding]:
    """What `run(snapshot, context, names)` returns, in any order and perhaps with repeats.

    Each process reads and judges its share of the notes. A third compares the other share with all of them.
    """
    is_whole = context.focus is None and isinstance(snapshot.tree, DiskTree)
    notes = [(store, note) for store in snapshot.stores for note in (*store.topics, *store.records)] if is_whole else []
    if len(notes) < LARGE:
        return run(snapshot, context, names)
    theirs = notes[::2]
    their_paths = frozenset(note.path for _, note in theirs)
    whole = [name for name in names if name in _NEED_EVERY_NOTE]
    shared = [name for name in names if name not in whole]

    ours = replace(context, focus=frozenset(snapshot.tree.paths) - their_paths)

    def judge_theirs(names: Sequence[str]) -> tuple[list[Finding], list[set[str]]]:
        found = run(snapshot, replace(context, focus=their_paths), names)
        return found, [snapshot.code_of(store).unknown for store in snapshot.stores]

    with _forked(lambda: _summaries(theirs, whole), lambda: judge_theirs(shared)) as from_reader:
        _summaries(notes[1::2], whole)
        for (_, note), remembered in zip(theirs, from_reader(), strict=True):
            note.remembered.update(remembered)
        with _forked(lambda: judge_theirs(whole)) as from_comparer:
            found = run(snapshot, ours, names)
            (in_theirs, unknowns), (compared, _) = from_reader(), from_comparer()
    for store, unknown in zip(snapshot.stores, unknowns, strict=True):
        snapshot.code_of(store).unknown.update(unknown)
    # Rules are compared by identity, and those of another process are copies.
    rules = checks.all_rules() if in_theirs or compared else {}
    return found + [replace(finding, rule=rules[finding.rule.id]) for finding in (*in_theirs, *compared)]


def _summaries(notes: Sequence[tuple[Store, Document]], names: Sequence[str]) -> list[dict[str, Any]]:
    from memtend.checks.duplicate_topic import summarise

    for store, note in tracked(notes, "Reading", "files"):
        _ = note.outline, note.links if names else ()
        if "duplicate-topic" in names and store.roles[note.path] == "topic":
            summarise(store, note)
    return [note.remembered for _, note in notes]


@contextlib.contextmanager
def _forked(*steps: _Work) -> Iterator[_Work]:
    """Yields a function that waits for each step's result in turn. If the child fails, the step runs here."""
    waiting = iter(steps)
    # Forking is unsafe on macOS, and beside other threads, of which `threading` does not know a library's own.
    if sys.platform != "linux" or len([*Path("/proc/self/task").glob("*")]) != 1 or len(os.sched_getaffinity(0)) < 2:
        yield lambda: next(waiting)()
        return
    import multiprocessing

    receiver, sender = multiprocessing.Pipe(duplex=False)

    def send() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
        WATCHER.set(None)
        receiver.close()  # Or sending would block for ever once the parent is gone.
        with contextlib.suppress(Exception):
            for step in steps:
                sender.send(step())

    def receive() -> Any:
        step = next(waiting)
        try:
            return receiver.recv()
        except (EOFError, OSError):
            return step()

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
