"""Edits memory. Each call is one run, which `dry_run` previews and `memtend undo` takes back."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import get_args

from memtend.api import StrPath, as_of, opened, public
from memtend.edit.write import IfRestated, Request, Written, write_topic
from memtend.errors import MemtendError
from memtend.refresh_queue.refresh import Refreshed, refresh_all
from memtend.stores.scopes import ScopeName, known_scope


@public()
def write(
    name: str,
    facts: str | Sequence[str],
    *,
    description: str = "",
    repo: StrPath = ".",
    scope: ScopeName = "project",
    store: str | None = None,
    separate: bool = False,
    until: date | None = None,
    source: str = "",
    type: str = "",
    checks: str | Sequence[str] = (),
    if_restated: IfRestated = "ask",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Written:
    """Add facts to a topic, or start one. What the gate refuses is a result, not an error."""
    facts, checks = ([texts] if isinstance(texts, str) else texts for texts in (facts, checks))
    until = until and as_of(until)
    if if_restated not in get_args(IfRestated):
        raise MemtendError(f"if_restated: choose from {', '.join(get_args(IfRestated))}")
    scope = known_scope(scope)
    request = Request(name, facts, description, scope, store, separate, until, source, type, checks, if_restated)
    return write_topic(opened(repo, code), request, as_of(today), dry_run=dry_run)


@public()
def refresh(
    repo: StrPath = ".",
    *,
    commit: bool = False,
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Refreshed:
    """Fix the index and rewrite the queue."""
    return refresh_all(opened(repo, code), as_of(today), commit=commit, dry_run=dry_run)
