"""Shows a progress bar on standard error: only on a terminal, and only once a run has turned out to be long."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

PATIENCE_SECONDS = 1.0
T = TypeVar("T")
Watcher = Callable[[Collection[Any], str, str], Iterable[Any]]
WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def tracked(items: Collection[T], doing: str, unit: str) -> Iterable[T]:
    watcher = WATCHER.get()
    return watcher(items, doing, unit) if watcher else items


@contextlib.contextmanager
def progress_shown() -> Iterator[None]:
    """The bar is wiped before the block ends, so print results after it."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    due = time.monotonic() + PATIENCE_SECONDS

    def watch(items: Collection[T], doing: str, unit: str) -> Iterator[T]:
        bar = None
        for done, item in enumerate(items):
            if bar is None and time.monotonic() >= due:
                from tqdm import tqdm

                tqdm.monitor_interval = 0  # Its thread would keep the gate from forking.
                bar = tqdm(desc=doing, total=len(items), initial=done, unit=f" {unit}", leave=False, file=sys.stderr)
                cleanup.callback(bar.close)  # An error or Ctrl-C abandons this generator.
            yield item
            if bar is not None:
                bar.update()
        if bar is not None:
            bar.close()

    with contextlib.ExitStack() as cleanup:
        cleanup.callback(WATCHER.reset, WATCHER.set(watch))
        yield
