"""Runs checks over a snapshot, and applies config, suppressions and fingerprints to what they find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

from memtend import checks
from memtend.checks.context import Change, Context
from memtend.checks.hygiene import unreadable
from memtend.checks.rule import Finding
from memtend.gate.matching import fingerprint
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.progress import tracked
from memtend.store.document import Document
from memtend.store.model import Store
from memtend.store.paths import matches, within
from memtend.store.tree import DiskTree

LARGE = 300
"""With this many notes, a second process earns what it costs to start."""
_NEED_NO_PARSING = ("duplicate-topic", "weak-description")
"""They run while the notes are being parsed."""
_NOTE_BY_NOTE = ("dated-facts",)
"""Slow, and each note is judged alone, so two processes can share the notes."""
_Run = Callable[[Store, Context], Iterable[Finding]]


def find(
    snapshot: Snapshot,
    today: date,
    names: Sequence[str] = checks.NAMES,
    focus: frozenset[str] | None = None,
    change: Change | None = None,
) -> list[Finding]:
    """By path and line. `blocking` is what the rule and the config say, before any baseline or comparison."""
    context = context_of(snapshot, today, focus, change)
    if focus is None and isinstance(snapshot.tree, DiskTree) and len(_notes(snapshot)) >= LARGE:
        found = _on_two_cores(snapshot, context, names)
    else:
        found = _run(snapshot, context, _runs(names))
    snapshot.loader.save_cache()
    # Stores of one project each report its local-only files.
    distinct = {(f.path, f.line, f.rule.id, f.message, f.key): f for f in found}
    return _numbered(distinct[key] for key in sorted(distinct))


def context_of(snapshot: Snapshot, today: date, focus: frozenset[str] | None, change: Change | None = None) -> Context:
    return Context(snapshot.settings, today, snapshot.own_code, snapshot.ages, snapshot.code_of, focus, change)


def _runs(names: Sequence[str]) -> list[_Run]:
    """No check may pass a file that it could not read."""
    return [*(checks.load(name).check for name in names), *([] if "hygiene" in names else [unreadable])]


def _run(snapshot: Snapshot, context: Context, runs: Sequence[_Run], *, watched: bool = True) -> list[Finding]:
    steps = [(store, run) for store in snapshot.stores for run in runs]
    return [
        finding
        for store, run in (tracked(steps, "Checking", "checks") if watched else steps)
        for finding in apply_settings(snapshot, store, run(store, context))
    ]


def _notes(snapshot: Snapshot) -> list[Document]:
    return [note for store in snapshot.stores for note in store.notes]


def _on_two_cores(snapshot: Snapshot, context: Context, names: Sequence[str]) -> list[Finding]:
    from memtend.gate import second_core

    notes = _notes(snapshot)
    aside, shared = ([checks.load(n).check for n in names if n in kind] for kind in (_NEED_NO_PARSING, _NOTE_BY_NOTE))
    paths = frozenset(note.path for note in notes)
    third = frozenset(note.path for note in notes[::3])  # This process has the remaining checks to run as well.
    ours, theirs = replace(context, focus=third), replace(context, focus=paths - third)
    with second_core.started(lambda: [note.reading() for note in notes[1::2]]) as collect_readings:
        for note in tracked(notes[::2], "Reading", "files"):
            note.reading()
        for note, reading in zip(notes[1::2], collect_readings(), strict=True):
            note.adopt(reading)

    def run_aside() -> tuple[list[Finding], list[set[str]]]:
        found = _run(snapshot, context, aside, watched=False)
        return found, [snapshot.code_of(store).unknown for store in snapshot.stores]

    with second_core.started(run_aside) as collect_aside:
        for note in tracked(notes, "Parsing", "files"):
            _ = note.body
        with second_core.started(lambda: _run(snapshot, theirs, shared, watched=False)) as collect_shared:
            found = _run(snapshot, context, [run for run in _runs(names) if run not in (*aside, *shared)])
            found += _run(snapshot, ours, shared) + collect_shared()
        found_aside, unknowns = collect_aside()
    found += found_aside
    for store, unknown in zip(snapshot.stores, unknowns, strict=True):
        snapshot.code_of(store).unknown.update(unknown)
    rules = checks.all_rules()  # Rules are compared by identity, and those of another process are copies.
    return [replace(finding, rule=rules[finding.rule.id]) for finding in found]


def apply_settings(snapshot: Snapshot, store: Store, findings: Iterable[Finding]) -> Iterator[Finding]:
    silencers = cache(suppressions)
    for finding in findings:
        rule = finding.rule
        chosen = snapshot.settings.for_rule(rule.id, finding.path)
        is_on_by_default = _is_on_by_default(store, finding)
        if not (is_on_by_default if chosen.enabled is None else chosen.enabled):
            continue
        document = store.documents.get(finding.path)
        places = [replace(finding, line=line) for line in finding.lines] or [finding]
        lines = [one.line for one in places if not (document and any(s.silences(one) for s in silencers(document)))]
        if not lines:
            continue
        yield replace(
            finding,
            line=lines[0],
            lines=tuple(lines) if finding.lines else (),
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
