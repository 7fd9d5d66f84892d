"""Answers a question from memory, and lists what needs doing. Nothing is written."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from memtend.api import StrPath, as_of, opened, public
from memtend.errors import MemtendError
from memtend.gate.run import run_checks
from memtend.gate.scoped_stores import own_scopes, personal_scopes
from memtend.gate.snapshot import NoStoreError, of_work_tree
from memtend.refresh_queue.tasks import Queue, build_queue
from memtend.search.ranking import Answer, Scope, answer
from memtend.stores.scopes import ScopeName, known_scope
from memtend.stores.workspace import workspaces_of


@public()
def find(
    question: str,
    *repos: StrPath,
    scope: ScopeName | None = None,
    limit: int = 5,
    today: date | None = None,
    code: StrPath | None = None,
) -> Answer:
    """Rank the topics of these repos (by default the current one), and of the user and machine scopes."""
    if not question.strip():
        raise MemtendError("the question is empty; give a few words to look for")
    if limit < 1:
        raise MemtendError(f"--limit: {limit} results would show nothing; give 1 or more")
    scopes = _scopes([os.fspath(r) for r in repos], scope and known_scope(scope), None if code is None else Path(code))
    return answer(question, scopes, as_of(today), limit)


@public()
def queue(repo: StrPath = ".", *, today: date | None = None, code: StrPath | None = None) -> Queue:
    """What needs doing now, the most urgent first."""
    snapshot = of_work_tree(opened(repo, code))
    snapshot.require_stores()
    return build_queue(snapshot, run_checks(snapshot, as_of(today)))


def _scopes(repos: Sequence[str], only: str | None, code: Path | None) -> list[Scope]:
    """A repo that was named must have a store, or "nothing matches" would be said of a place never searched."""
    scopes: dict[Path, Sequence[Scope]] = {}
    personal: Sequence[Scope] = []
    for path in repos or ["."]:
        snapshots = [of_work_tree(workspace) for workspace in workspaces_of([path] if repos else [], code)]
        personal = personal or personal_scopes(snapshots[0])
        if not any(snapshot.stores for snapshot in snapshots) and (repos or not personal):
            raise NoStoreError(path if repos else snapshots[0].workspace.root)
        scopes |= {snapshot.workspace.root: own_scopes(snapshot) for snapshot in snapshots if snapshot.stores}
    found = [scope for own in scopes.values() for scope in own]
    found += [scope for scope in personal if scope[1].workspace.root not in scopes]
    return [scope for scope in found if only in (None, scope[0])]
