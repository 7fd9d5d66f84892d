"""Runs checks over a snapshot. It names no check: each declares what it reads, and is cached by that."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from memtend import checks
from memtend.checks.context import Change, Context, NoteContext
from memtend.checks.rule import UNREADABLE, Finding
from memtend.gate.findings import apply_settings, numbered, without_echoes
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import without_settled
from memtend.git.trees import DiskTree
from memtend.notes.cache import digest
from memtend.notes.document import Document
from memtend.progress import WATCHER, tracked
from memtend.stores.settings import EVIDENCE
from memtend.stores.store import Store

_LEAST_NOTES_TO_FORK = 60
"""With this many notes to read, more processes save more time than they take to start."""
_MOST_PROCESSES = 8


class NoteResult(NamedTuple):
    """Holds what the checks found in one note, and what they could not read."""

    findings: list[Finding]
    unknown: list[str]
    day: date | None
    """The result holds for this day alone. It is None if no check asked for the day."""


class _Job(NamedTuple):
    note: Document
    store: Store
    kind: str
    """This is the cache key for what decides the findings besides the note and the day: checks, config and role."""


def run_checks(
    snapshot: Snapshot,
    today: date,
    names: Sequence[str] = checks.NAMES,
    focus: frozenset[str] | None = None,
    change: Change | None = None,
    stores: Sequence[Store] | None = None,
    settles: bool = True,
) -> list[Finding]:
    """Returns the findings by path and line. `blocking` is what the rule and the config say, before any baseline."""
    context = context_of(snapshot, today, focus, change)
    stores = snapshot.stores if stores is None else stores
    kinds = {store: f"findings {digest(sorted(names), snapshot.settings, store.site)}" for store in stores}
    notes = ((note, store) for store in stores for note in context.in_focus(store.documents.values()))
    jobs = [_Job(note, store, f"{kinds[store]} {store.roles[note.path]}") for note, store in notes]
    if isinstance(snapshot.tree, DiskTree) and not change:
        _check_on_all_cores([job for job in jobs if not _cached_result(job, today)], names, context)
    found: dict[Store, list[Finding]] = {store: [] for store in stores}
    for job in tracked(jobs, "Checking", "files"):
        result = (not change and _cached_result(job, today)) or _check_note(job, names, context)
        found[job.store] += result.findings
        snapshot.own_code.unknown.update(result.unknown)
    final: list[Finding] = []
    against_code: dict[Store, list[Finding]] = {store: [] for store in stores}
    for name in (name for name in names if "code" in checks.READS[name]):
        for store, finding in checks.load(name).check_code(stores, context):
            against_code[store].append(finding)
    for store in stores:
        findings = [*found[store], *_check_store(snapshot, store, kinds[store], names, context), *against_code[store]]
        final += without_echoes([*apply_settings(snapshot, store, _finished(findings, store, names, context))])
        _report_unavailable_notes(context.in_focus(store.documents.values()), context)
    if settles and context.records:
        final = list(without_settled(final, context.records))
    snapshot.loader.save_cache()
    return numbered(final)


def context_of(snapshot: Snapshot, today: date, focus: frozenset[str] | None, change: Change | None = None) -> Context:
    code = snapshot.own_code, snapshot.ages, snapshot.code_of
    records = snapshot.records if EVIDENCE in snapshot.tree.paths else None  # This spares most commits an import.
    return Context(snapshot.settings, today, *code, snapshot.loader.masked, focus, change, records)


def _cached_result(job: _Job, today: date) -> NoteResult | None:
    with suppress(KeyError):
        result: NoteResult = job.note.load_from_cache(job.kind)
        return result if result.day in (None, today) else None
    return None


def _check_note(job: _Job, names: Sequence[str], context: Context) -> NoteResult:
    """Runs the checks that read one note, and caches the result unless a change is being checked."""
    note, own = job.note, NoteContext(job.note, job.store, context)
    findings: list[Finding] = []
    if note.error and not note.is_unavailable:  # Whatever its check, no hook may pass a file that it could not read.
        findings.append(UNREADABLE.finding(note.path, 1, f"was not checked: {note.error}", UNREADABLE.action))
    for name in names:
        if "note" in checks.READS[name]:
            findings += checks.load(name).check_note(note, own)
    result = NoteResult(findings, own.unknown, own.day_asked_for)
    if not context.change:
        note.save_in_cache(job.kind, result)
    return result


def _check_store(snapshot: Snapshot, store: Store, kind: str, names: Sequence[str], context: Context) -> list[Finding]:
    """Runs the checks that read a whole store. The result is cached when all of an unchanged store is checked."""
    documents = [*store.documents.values(), *store.neighbours, *store.behind_links]
    cache, key = snapshot.loader.cache, ""
    if cache and context.focus is None and not context.change and all(each.identity for each in documents):
        identities = [each.identity for each in documents]
        key = digest(identities, snapshot.listing_digest, store.local_only, store.leaky_names, store.roles)
        with suppress(KeyError):
            return list(cache.get(f"store {kind}", key))
    readers = (checks.load(name) for name in names if "store" in checks.READS[name])
    findings = [finding for check in readers for finding in check.check_store(store, context)]
    if cache and key and all(each.may_be_cached for each in documents):
        cache.put(f"store {kind}", key, findings, alone=True)
    return findings


def _finished(findings: list[Finding], store: Store, names: Sequence[str], context: Context) -> Iterator[Finding]:
    """Lets each check finish its findings. That depends on the repo, so it is never cached."""
    yield from (finding for finding in findings if finding.rule.check not in names)
    for name in names:
        check, own = checks.load(name), [finding for finding in findings if finding.rule.check == name]
        yield from check.finish(own, store, context) if hasattr(check, "finish") else own


def _report_unavailable_notes(notes: Sequence[Document], context: Context) -> None:
    by_cause: dict[str | None, list[str]] = {}
    for note in notes:
        if note.is_unavailable:
            by_cause.setdefault(note.error, []).append(note.path)
    for cause, (first, *more) in by_cause.items():
        others = f" The same goes for {len(more):,} more." if more else ""
        context.own_code.unknown.add(f"{first} was not checked: {cause}.{others}")


_work_for_children: tuple[Sequence[_Job], Sequence[str], Context]
"""The forked processes inherit their work through this global, since it cannot be pickled."""


def _check_on_all_cores(jobs: Sequence[_Job], names: Sequence[str], context: Context) -> None:
    """Fills the notes' caches. Whatever is still missing afterwards is worked out in this process."""
    # Forking is unsafe on macOS and beside other threads. /proc also lists a library's threads, unlike `threading`.
    if len(jobs) < _LEAST_NOTES_TO_FORK or sys.platform != "linux" or len(os.listdir("/proc/self/task")) != 1:
        return
    if (processes := min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)) < 2:
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    global _work_for_children
    _work_for_children = jobs, names, context
    _check_in_child(0)  # It loads the checks and their data once, for all processes.
    with suppress(BrokenExecutor, OSError):
        pool = ProcessPoolExecutor(processes, get_context("fork"), WATCHER.set, (None,))
        try:
            results = pool.map(_check_in_child, range(len(jobs)), chunksize=min(100, 1 + len(jobs) // 32))
            for job, (derived, may_be_cached) in zip(tracked(jobs, "Reading", "files"), results, strict=True):
                job.note.adopt(derived, may_be_cached)
        finally:
            pool.shutdown(cancel_futures=True)


def _check_in_child(number: int) -> tuple[dict[str, Any], bool]:
    """Checks one note, and returns all that was derived from it and whether that may be cached."""
    jobs, names, context = _work_for_children
    job = jobs[number]
    _check_note(job, names, context)
    for check in map(checks.load, names):
        if hasattr(check, "summarise"):
            check.summarise(job.note, job.store, context)
    return {} if job.note.is_unavailable else job.note.derived, job.note.may_be_cached
