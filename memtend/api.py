"""Holds what `import memtend` offers. Commands, hooks and MCP tools call it. Each call imports what it needs."""

from __future__ import annotations

import dataclasses
import inspect
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memtend.checks import NAMES
from memtend.checks.rule import Finding
from memtend.edit.fixes import FIXES, run_fix
from memtend.errors import MemtendError
from memtend.gate import modes
from memtend.gate.comparison import staged_change
from memtend.gate.config import suggestion
from memtend.gate.modes import Outcome
from memtend.gate.run import run_checks
from memtend.gate.snapshot import NoStoreError, of_files, of_work_tree
from memtend.stores.workspace import ScopeName, Workspace, known_scope, workspace_of, workspaces_of
from memtend.text.dates import as_of
from memtend.text.paths import folder_of, is_within, join, resolved

StrPath = str | os.PathLike[str]
ONE_SITTING = 30
"""`verify` lists this many facts, unless it is told otherwise."""
_ONE_AT_A_TIME = threading.RLock()
if TYPE_CHECKING:
    from memtend.edit.plan import Corrected, Edited
    from memtend.edit.write import IfRestated, Written
    from memtend.refresh_queue.health import Health
    from memtend.refresh_queue.refresh import Refreshed
    from memtend.refresh_queue.tasks import Queue
    from memtend.refresh_queue.to_verify import FactsToCheck
    from memtend.search.ranking import Answer, Scope


@contextmanager
def _api_call() -> Iterator[None]:
    """Turns errors of the system into `MemtendError`, and lets one thread in at a time, as the stemmer needs."""
    try:
        with _ONE_AT_A_TIME:
            yield
    except OSError as error:
        raise MemtendError(f"{error.filename or 'output'}: {error.strerror or error}") from error


def _workspace(repo: StrPath, code: StrPath | None) -> Workspace:
    if not os.path.isdir(repo):
        raise MemtendError(f"{repo}: no such folder")
    return workspace_of(Path(repo), None if code is None else Path(code))


@dataclass(frozen=True)
class CheckResult:
    findings: Sequence[Finding]
    outcomes: Sequence[Outcome] = field(repr=False)
    """There is one for each repo. Memtend's own reports are made from these."""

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


@_api_call()
def check(
    *paths: StrPath,
    checks: Sequence[str] = NAMES,
    staged: bool = False,
    since: str | None = None,
    history: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> CheckResult:
    """Checks these files, folders or repos (by default the current repo): as they are, or for what a change brings."""
    if staged + (since is not None) + history > 1:
        raise MemtendError("give only one of `staged`, `since` and `history`")
    names, now = _known(checks), as_of(today)

    def check_repo(workspace: Workspace, inside: Sequence[str]) -> Outcome:
        if staged:
            return modes.check_change(staged_change(workspace), now, names)
        if since is None and not history:
            return modes.check_files(of_work_tree(workspace), now, names, inside)
        from memtend.gate.ranges import check_history, check_range

        return check_history(workspace, now) if since is None else check_range(workspace, since, "HEAD", now, names)

    judged = [_within(check_repo(*found), found[1]) for found in _workspaces(paths, code).items()]
    if not (outcomes := [outcome for outcome in judged if outcome.found_store]):
        raise NoStoreError(", ".join(map(str, paths)) or judged[0].snapshot.workspace.root)
    return CheckResult([finding for outcome in outcomes for finding in outcome.findings], outcomes)


@_api_call()
def audit(*paths: StrPath, today: date | None = None, code: StrPath | None = None) -> AuditResult:
    """Returns every finding, and each store in figures. Errors and warnings fail it, whatever the baseline holds."""
    from memtend.refresh_queue.health import health_of

    now = as_of(today)
    if not (outcomes := [one for one in check(*paths, today=now, code=code).outcomes if one.touches_store]):
        raise NoStoreError(", ".join(map(str, paths)))
    stores = [health_of(one.snapshot, store, now, one.findings) for one in outcomes for store in one.snapshot.stores]
    return AuditResult([finding for outcome in outcomes for finding in outcome.findings], outcomes, stores)


@_api_call()
def screen(
    text: str,
    path: str = "memory/note.md",
    *,
    files: Mapping[str, str] | None = None,
    repo: StrPath | None = None,
    checks: Sequence[str] = NAMES,
    today: date | None = None,
) -> CheckResult:
    """Tells what saving `text` as `path` would bring, beside these other `files` and those of any `repo`.

    Nothing is written. Without a repo, no process is started and no note is read from the disk.
    """
    path, names = resolved("", path), _known(checks)
    note = {path: text.encode(errors="replace")}
    others = {name: other.encode(errors="replace") for name, other in (files or {}).items()}
    if repo is not None:
        before = of_work_tree(_workspace(repo, None)).edited(others)
    else:
        before, names = of_files(others), [name for name in names if name not in ("index-rot", "code-drift")]
        if not (store := before.edited(note).store_of(path)) or store.site.is_unlisted:
            before = of_files({join(folder_of(path), "MEMORY.md"): b"", **others})
    outcome = modes.check_edits(before, note, as_of(today), names)
    if not outcome.touches_store:
        raise MemtendError(f"{path}: a file there would be in no memory store, so it was not screened")
    # Its index line can only follow it, so it is an orphan by necessity.
    found = [f for f in outcome.findings if f.status == "new" and (f.rule.id, f.path) != ("orphan", path)]
    return CheckResult(found, [dataclasses.replace(outcome, findings=found)])


def _known(checks: Sequence[str]) -> list[str]:
    for name in checks:
        if name not in NAMES:
            raise MemtendError(f"unknown check `{name}`; {suggestion(name, NAMES)}")
    return list(dict.fromkeys(checks))


def _workspaces(paths: Sequence[StrPath], code: StrPath | None) -> dict[Workspace, list[str]]:
    return workspaces_of([os.fspath(path) for path in paths], None if code is None else Path(code))


def _within(outcome: Outcome, paths: Sequence[str]) -> Outcome:
    """Keeps only the findings in these files and folders."""
    named = {*paths, *map(outcome.snapshot.loader.masked, paths)}  # There may be thousands.

    def chosen(findings: Sequence[Finding]) -> list[Finding]:
        return [f for f in findings if f.path in named or any(is_within(f.path, path) for path in paths)]

    fixed = outcome.fixed and chosen(outcome.fixed)
    return dataclasses.replace(outcome, findings=chosen(outcome.findings), fixed=fixed)


@_api_call()
def find(
    question: str,
    *repos: StrPath,
    scope: ScopeName | None = None,
    limit: int = 5,
    today: date | None = None,
    code: StrPath | None = None,
) -> Answer:
    """Ranks the topics of these repos (by default the current one), and of the user and machine scopes."""
    from memtend.search.ranking import answer

    if not question.strip():
        raise MemtendError("the question is empty; give a few words to look for")
    if limit < 1:
        raise MemtendError(f"--limit: {limit} results would show nothing; give 1 or more")
    only = scope and known_scope(scope)
    scopes = [one for one in _scopes(repos, code) if only in (None, one[0])]
    return answer(question, scopes, as_of(today), limit)


def _scopes(repos: Sequence[StrPath], code: StrPath | None) -> list[Scope]:
    """Opens what `find` searches. A repo that was named must have a store, or "nothing matches" would mislead."""
    from memtend.gate.scoped_stores import own_scopes, personal_scopes

    scopes: dict[Path, Sequence[Scope]] = {}
    personal: Sequence[Scope] = []
    for path in repos or ["."]:
        snapshots = [of_work_tree(workspace) for workspace in _workspaces([path] if repos else [], code)]
        personal = personal or personal_scopes(snapshots[0])
        if not any(snapshot.stores for snapshot in snapshots) and (repos or not personal):
            raise NoStoreError(path if repos else snapshots[0].workspace.root)
        scopes |= {snapshot.workspace.root: own_scopes(snapshot) for snapshot in snapshots if snapshot.stores}
    found = [scope for own in scopes.values() for scope in own]
    return found + [scope for scope in personal if scope[1].workspace.root not in scopes]


@_api_call()
def queue(repo: StrPath = ".", *, today: date | None = None, code: StrPath | None = None) -> Queue:
    """Returns what needs doing now, the most urgent first."""
    from memtend.refresh_queue.tasks import build_queue

    snapshot = of_work_tree(_workspace(repo, code))
    snapshot.require_stores()
    return build_queue(snapshot, run_checks(snapshot, as_of(today)))


@_api_call()
def verify(
    *paths: StrPath, limit: int | None = ONE_SITTING, today: date | None = None, code: StrPath | None = None
) -> FactsToCheck:
    """Lists the facts of these notes, folders or one repo that a reader should check, the most doubtful first."""
    from memtend.refresh_queue.to_verify import facts_to_check

    (workspace, inside), *others = _workspaces(paths, code).items()
    if others:
        raise MemtendError("those paths lie in several repos; verify one at a time")
    snapshot = of_work_tree(workspace)
    snapshot.require_stores()
    return facts_to_check(snapshot, as_of(today), inside, limit)


@_api_call()
def record(
    records: Sequence[Mapping[str, Any]],
    repo: StrPath = ".",
    *,
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Edited:
    """Records that facts hold. Each has a `path`, a `line` and its `evidence`. Those in `plan.left` were skipped."""
    from memtend.edit.verify import as_verdict, record_verdicts

    return record_verdicts(_workspace(repo, code), list(map(as_verdict, records)), as_of(today), dry_run=dry_run)


@_api_call()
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
    evidence: str | Sequence[str] = (),
    if_restated: IfRestated = "ask",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Written:
    """Adds facts to a topic, or starts one. A refusal is a result, not an error."""
    from memtend.edit.facts import Provenance
    from memtend.edit.write import Request, write_topic

    provenance = Provenance(as_of(today), source, until and as_of(until), _listed(checks), _listed(evidence))
    request = Request(name, description, _listed(facts), provenance, type, if_restated, store, separate)
    return write_topic(_workspace(repo, code), known_scope(scope), request, dry_run=dry_run)


@_api_call()
def refresh(
    repo: StrPath = ".",
    *,
    commit: bool = False,
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Refreshed:
    """Fixes the index and rewrites the queue."""
    from memtend.refresh_queue.refresh import refresh_all

    return refresh_all(_workspace(repo, code), as_of(today), commit=commit, dry_run=dry_run)


@_api_call()
def fix(
    name: str,
    *arguments: Any,
    repo: StrPath = ".",
    scope: ScopeName = "project",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
    **options: Any,
) -> Corrected:
    """Runs `memtend fix NAME`, with that command's arguments in order and its options as keywords."""
    if not (row := FIXES.get(name)):
        raise MemtendError(f"unknown fix `{name}`; {suggestion(name, FIXES)}")
    bound = inspect.signature(row.planner).bind(None, *arguments, **options).arguments
    given = {key: bound[key] for key in row.arguments if key in bound}
    given |= {key: _listed(value) for key, value in given.items() if row.arguments[key][0] == Sequence[str]}
    given |= {key: as_of(value) for key, value in given.items() if isinstance(value, datetime)}
    return run_fix(row, given, _workspace(repo, code), known_scope(scope), as_of(today), dry_run=dry_run)


def _function_for(name: str) -> Callable[..., Corrected]:
    def call(*arguments: Any, **options: Any) -> Corrected:
        return fix(name, *arguments, **options)

    call.__name__ = call.__qualname__ = name
    call.__doc__ = f"Runs `memtend fix {name}`, to {FIXES[name].summary}. It takes the keywords of `fix`."
    return call


archive, describe, merge, remove, replace = map(_function_for, ("archive", "describe", "merge", "remove", "replace"))


def _listed(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts
