"""Shows a progress bar on standard error: only on a terminal, and only once a run has turned out to be long."""

import os
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

PATIENCE_SECONDS = 1.0
T = TypeVar("T")
WATCHER: ContextVar[tuple[float, ExitStack] | None] = ContextVar("watcher", default=None)
"""While progress is shown, this holds the time from which a bar is due, and the bars that are open."""


def tracked(items: Collection[T], doing: str, unit: str) -> Iterator[T]:
    watcher, remaining = WATCHER.get(), iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        if watcher and time.monotonic() >= watcher[0]:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # Its thread would keep the gate from forking.
            bar = tqdm(remaining, doing, len(items), initial=done, unit=f" {unit}", leave=False)
            yield from watcher[1].enter_context(bar)  # An error or Ctrl-C abandons this generator.


@contextmanager
def progress_shown() -> Iterator[None]:
    """The bar is wiped before the block ends, so print results after it."""
    with ExitStack() as bars:
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            bars.callback(WATCHER.reset, WATCHER.set((time.monotonic() + PATIENCE_SECONDS, bars)))
        yield
