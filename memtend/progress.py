"""Lets whoever started a long run watch it. With no watcher, it costs nothing."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Watcher = Callable[[Collection[Any], str, str], Iterable[Any]]
WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def tracked(items: Collection[T], doing: str, unit: str) -> Iterable[T]:
    watcher = WATCHER.get()
    return watcher(items, doing, unit) if watcher else items
