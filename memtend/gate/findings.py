"""Runs checks over a snapshot, and applies config, suppressions and fingerprints to what they find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

from memtend import checks
from memtend.checks.context import Change, Context
from memtend.checks.hygiene import unreadable
from memtend.checks.rule import Finding
from memtend.gate.matching import fingerprint
from memtend.gate.progress import WATCHER, tracked
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.store.model import Store
from memtend.store.paths import matches, within


def find(
    snapshot: Snapshot,
    today: date,
    names: Sequence[str] = checks.NAMES,
    focus: frozenset[str] | None = None,
    change: Change | None = None,
) -> list[Finding]:
    """By path and line. `blocking` is what the rule and the config say, before any baseline or comparison."""
    context = Context(snapshot.settings, today, snapshot.history, focus, change)
    runs = [checks.load(name).check for name in names]
    if "hygiene" not in names:
        runs.append(unreadable)  # No check may pass a file that it could not read.
    if focus is None and WATCHER.get():
        _read_ahead(snapshot)
    steps = [(store, run) for store in snapshot.stores for run in runs]
    found = [
        finding
        for store, run in tracked(steps, "Checking", "checks")
        for finding in settled(snapshot, store, run(store, context))
    ]
    snapshot.shelf.save_cache()
    # Stores of one project each report its local-only files.
    distinct = {(f.path, f.line, f.rule.id, f.message, f.key): f for f in found}
    return _numbered(distinct[key] for key in sorted(distinct))


def _read_ahead(snapshot: Snapshot) -> None:
    """Parsing is most of a long run. Left to the first check that needs it, it would show as one step."""
    for document in tracked([note for store in snapshot.stores for note in store.notes], "Reading", "files"):
        _ = document.body


def settled(snapshot: Snapshot, store: Store, findings: Iterable[Finding]) -> Iterator[Finding]:
    silencers = cache(suppressions)
    for finding in findings:
        rule = finding.rule
        chosen = snapshot.settings.for_rule(rule.id, finding.path)
        is_on_by_default = _is_on_by_default(store, finding)
        if not (is_on_by_default if chosen.enabled is None else chosen.enabled):
            continue
        document = store.documents.get(finding.path)
        if document and any(silencer.silences(finding) for silencer in silencers(document)):
            continue
        yield replace(
            finding,
            blocking=finding.blocking if chosen.blocks is None else chosen.blocks,
            severity=chosen.severity or finding.severity,
            fingerprint=fingerprint(finding, document),
        )


def _is_on_by_default(store: Store, finding: Finding) -> bool:
    rule, layout = finding.rule, store.layout
    if any(name == rule.id and matches(within(finding.path, store.root), files) for name, files in layout.exempt):
        return False
    return not rule.optional or rule.id in layout.extra_rules


def _numbered(findings: Iterable[Finding]) -> list[Finding]:
    """The same words in two places share a fingerprint, so the later ones get `-2`, `-3`."""
    seen: Counter[str] = Counter()
    numbered = []
    for finding in findings:
        seen[finding.fingerprint] += 1
        count = seen[finding.fingerprint]
        numbered.append(replace(finding, fingerprint=f"{finding.fingerprint}-{count}") if count > 1 else finding)
    return numbered
