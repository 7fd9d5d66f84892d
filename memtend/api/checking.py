"""Judges memory: files, a change, a whole store, or a note that is only in memory."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.api import StrPath, as_of, opened, public
from memtend.checks import NAMES
from memtend.checks.rule import Finding
from memtend.errors import MemtendError
from memtend.gate import modes
from memtend.gate.comparison import staged_change
from memtend.gate.config import suggestion
from memtend.gate.outcome import Outcome
from memtend.gate.snapshot import NoStoreError, of_files, of_work_tree
from memtend.stores.workspace import Workspace, workspaces_of
from memtend.text.paths import is_within, join

if TYPE_CHECKING:
    from memtend.refresh_queue.health import Health


@dataclass(frozen=True)
class CheckResult:
    findings: Sequence[Finding]
    outcomes: Sequence[Outcome] = field(repr=False)
    """One for each repo. Memtend's own reports are made from these."""

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def passed(self) -> bool:
        return not self.blocking


@dataclass(frozen=True)
class AuditResult(CheckResult):
    stores: Sequence[Health]

    @property
    def passed(self) -> bool:
        return not any(outcome.errors_and_warnings for outcome in self.outcomes)


@public()
def check(
    *paths: StrPath,
    checks: Sequence[str] = NAMES,
    staged: bool = False,
    since: str | None = None,
    history: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> CheckResult:
    """Judge these files, folders or repos (by default the current repo): as they are, or by what a change brings."""
    if staged + (since is not None) + history > 1:
        raise MemtendError("give only one of `staged`, `since` and `history`")
    names, now = _known(checks), as_of(today)
    judged = [
        _within(judge(workspace, inside, names, now, staged=staged, since=since, history=history), inside)
        for workspace, inside in _workspaces(paths, code).items()
    ]
    if not (outcomes := [outcome for outcome in judged if outcome.found_store]):
        raise NoStoreError(", ".join(map(str, paths)) or judged[0].snapshot.workspace.root)
    return CheckResult([finding for outcome in outcomes for finding in outcome.findings], outcomes)


def judge(
    workspace: Workspace,
    paths: Sequence[str],
    names: Sequence[str],
    today: date,
    *,
    staged: bool = False,
    since: str | None = None,
    until: str = "HEAD",
    history: bool = False,
) -> Outcome:
    """`check` for one repo, which need not have a store, as the hooks want it. A change is judged whole."""
    if staged:
        return modes.check_change(staged_change(workspace), today, names)
    if since is not None or history:
        from memtend.gate.ranges import check_history, check_range

        return check_history(workspace, today) if since is None else check_range(workspace, since, until, today, names)
    return modes.check_files(of_work_tree(workspace), today, names, paths or [""])


@public()
def audit(*paths: StrPath, today: date | None = None, code: StrPath | None = None) -> AuditResult:
    """Every finding, and each store in figures. Errors and warnings fail it, whatever the baseline holds."""
    from memtend.refresh_queue.health import health_of

    workspaces, now = _workspaces(paths, code), as_of(today)
    judged = (judge(workspace, inside, NAMES, now) for workspace, inside in workspaces.items())
    if not (outcomes := [outcome for outcome in judged if outcome.snapshot.stores and outcome.touches_store]):
        raise NoStoreError(", ".join(map(str, paths)) or next(iter(workspaces)).root)
    stores = [
        health_of(each.snapshot, store, now, each.findings) for each in outcomes for store in each.snapshot.stores
    ]
    return AuditResult([finding for outcome in outcomes for finding in outcome.findings], outcomes, stores)


@public()
def screen(
    text: str,
    path: str = "memory/note.md",
    *,
    files: Mapping[str, str] | None = None,
    repo: StrPath | None = None,
    checks: Sequence[str] = NAMES,
    today: date | None = None,
) -> CheckResult:
    """What saving `text` as `path` would bring, beside these other `files` and those of any `repo`.

    Nothing is written. Without a repo, no process is started and no note is read from the disk.
    """
    path, names = posixpath.normpath(path), _known(checks)
    note = {path: text.encode(errors="replace")}
    others = {name: other.encode(errors="replace") for name, other in (files or {}).items()}
    if repo is not None:
        before = of_work_tree(opened(repo, None)).edited(others)
    else:
        before, names = of_files(others), [name for name in names if name not in ("index-rot", "code-drift")]
        if not (store := before.edited(note).store_of(path)) or store.site.is_unlisted:
            before = of_files({join(posixpath.dirname(path), "MEMORY.md"): b"", **others})
    outcome = modes.check_edits(before, note, as_of(today), names)
    if not outcome.touches_store:
        raise MemtendError(f"{path}: a file there would be in no memory store, so it was not screened")
    # Its index line can only follow it, so it is an orphan by necessity.
    found = [f for f in outcome.findings if f.status == "new" and (f.rule.id, f.path) != ("orphan", path)]
    return CheckResult(found, [replace(outcome, findings=found)])


def _known(checks: Sequence[str]) -> list[str]:
    for name in checks:
        if name not in NAMES:
            raise MemtendError(f"unknown check `{name}`; {suggestion(name, NAMES)}")
    return list(dict.fromkeys(checks))


def _workspaces(paths: Sequence[StrPath], code: StrPath | None) -> dict[Workspace, list[str]]:
    return workspaces_of([os.fspath(path) for path in paths], None if code is None else Path(code))


def _within(outcome: Outcome, paths: Sequence[str]) -> Outcome:
    named = {*paths, *map(outcome.snapshot.loader.masked, paths)}  # There may be thousands.

    def chosen(findings: Sequence[Finding]) -> list[Finding]:
        return [f for f in findings if f.path in named or any(is_within(f.path, path) for path in paths)]

    return replace(outcome, findings=chosen(outcome.findings), fixed=outcome.fixed and chosen(outcome.fixed))
