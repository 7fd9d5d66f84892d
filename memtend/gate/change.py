"""Judges a change: it is blocked only for what it introduces."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from memtend.checks.context import Change
from memtend.checks.frontmatter import INVALID
from memtend.checks.rule import Finding
from memtend.gate.baseline import apply_baseline, read_baseline
from memtend.gate.findings import find
from memtend.gate.matching import Known, recognised, without_ordinal
from memtend.gate.outcome import Outcome
from memtend.gate.snapshot import Snapshot
from memtend.store import fields
from memtend.store.document import Document
from memtend.store.model import Store
from memtend.store.tree import Tree

_CHECKS_ON_CODE = ("code-drift",)
_DATE_KEYS = frozenset({*fields.REVIEWED, *fields.EXPIRY})


@dataclass(frozen=True)
class Parent:
    """One side that a change starts from."""

    tree: Tree
    touched: frozenset[str]
    """The paths that are new or differ in the changed tree."""
    renames: Callable[[], Mapping[str, str]] = dict
    commit: str | None = None


def judge_change(
    after: Snapshot,
    parents: Sequence[Parent],
    today: date,
    names: Sequence[str],
    baseline: Sequence[Known] | None = None,
) -> Outcome:
    """`baseline` replaces the one in the changed tree. With no parent, everything is new."""
    paths = after.tree.paths
    touched = frozenset.intersection(*(parent.touched for parent in parents)) if parents else frozenset(paths)
    removed = frozenset(path for parent in parents for path in parent.tree.paths if path not in paths)
    befores = [after.at(parent.tree, parent.commit) for parent in parents]
    if removed:  # Deleting the index must not switch the checks off.
        known_sites = [store.site for before in befores for store in before.stores]
        after = replace(after, known_sites=known_sites)
    sites = [store.site for store in after.stores]
    befores = [replace(before, known_sites=sites) for before in befores]

    touches_store = _holds_any(after, touched) or (bool(removed) and any(_holds_any(b, removed) for b in befores))
    if not touches_store:
        differs = removed or any(parent.touched for parent in parents)
        names = [name for name in names if name in _CHECKS_ON_CODE and differs]
    if not names or not after.stores:
        return Outcome(after, [], is_change=True, touches_store=touches_store)

    renamed = {old: new for parent in parents for old, new in parent.renames().items()} if removed else {}
    added = frozenset(path for path in touched if not any(path in parent.tree.paths for parent in parents))
    change = Change(
        added - set(renamed.values()),
        removed,
        renamed,
        partial(_same_store, befores),
        partial(_same_file, befores),
        [parent.tree for parent in parents],
    )
    findings = find(after, today, names, touched, change)
    for before in befores:
        findings = _marked_old(findings, after, before, today, touched, change)
    if len(parents) > 1 and not touches_store:  # Each side has heard of its own.
        findings = [finding for finding in findings if finding.status != "old"]
    accepted = read_baseline(after.tree) if baseline is None else baseline
    return Outcome(after, apply_baseline(findings, accepted), is_change=True, touches_store=touches_store)


def _holds_any(snapshot: Snapshot, paths: frozenset[str]) -> bool:
    return any(
        not paths.isdisjoint(store.documents) or not paths.isdisjoint(store.local_only) for store in snapshot.stores
    )


def _same_store(befores: Sequence[Snapshot], store: Store) -> Store | None:
    return next((old for before in befores[:1] for old in before.stores if old.root == store.root), None)


def _same_file(befores: Sequence[Snapshot], document: Document) -> Document | None:
    path = document.path
    return next((old.loader.document(old.tree, path) for old in befores[:1] if path in old.tree.paths), None)


def _marked_old(
    findings: list[Finding],
    after: Snapshot,
    before: Snapshot,
    today: date,
    touched: frozenset[str],
    change: Change,
) -> list[Finding]:
    """Both sides are judged as of the same day, so the date moving on introduces nothing."""
    pending = [finding for finding in findings if finding.status == "new" and not finding.rule.even_when_old]
    if not pending:
        return findings
    known = _known_in(before, pending, today, touched, change)
    old = {id(pending[position]) for position in recognised(pending, known)}
    for finding in pending:
        is_revealed = finding.rule is not INVALID and finding.path in touched and not finding.cause
        if is_revealed and _only_dates_differ(before.document(finding.path), after.document(finding.path)):
            old.add(id(finding))
    return [replace(finding, blocking=False, status="old") if id(finding) in old else finding for finding in findings]


def _known_in(
    before: Snapshot, pending: Sequence[Finding], today: date, touched: frozenset[str], change: Change
) -> Iterator[Known]:
    names = sorted({finding.rule.check for finding in pending})
    focus = touched | change.removed | {finding.path for finding in pending}
    # What one side of a merge has removed from the code of the other is that side's doing.
    others = [tree for tree in change.parents if tree is not before.tree]
    for old in find(before, today, names, focus, Change(parents=others)):
        yield Known(change.renamed.get(old.path, old.path), old.rule.id, without_ordinal(old.fingerprint))


def _only_dates_differ(old: Document | None, new: Document | None) -> bool:
    """Adding review dates to old topics shows how stale they are; it does not make them so."""
    return old is not None and new is not None and _without_dates(old) == _without_dates(new)


def _without_dates(document: Document) -> tuple[str, list[tuple[str, str]], int]:
    header = document.header
    values = [(field.key, field.value) for field in header.fields if field.key not in {*_DATE_KEYS, "metadata"}]
    return document.text[header.body_start :].strip(), values, len(header.problems)
