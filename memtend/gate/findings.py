"""Runs checks over a snapshot, and applies config, suppressions and fingerprints to what they find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import product

from memtend import checks
from memtend.checks.context import Change, Context
from memtend.checks.hygiene import unreadable
from memtend.checks.rule import Finding
from memtend.gate.hints import fitted
from memtend.gate.matching import fingerprint
from memtend.gate.second_core import on_two_cores
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.notes.document import DocumentLoader
from memtend.progress import tracked
from memtend.stores.settings import RuleSetting, Settings
from memtend.stores.store import Store
from memtend.text.globs import matches
from memtend.text.paths import within

_UNREADABLE = "unreadable"
"""The part of `hygiene` that runs with any check: none may pass a file that it could not read."""


def find(
    snapshot: Snapshot,
    today: date,
    names: Sequence[str] = checks.NAMES,
    focus: frozenset[str] | None = None,
    change: Change | None = None,
) -> list[Finding]:
    """By path and line. `blocking` is what the rule and the config say, before any baseline or comparison."""
    context = context_of(snapshot, today, focus, change)
    found = on_two_cores(_run, snapshot, context, names if "hygiene" in names else [*names, _UNREADABLE])
    snapshot.loader.save_cache()
    # Stores of one project each report its local-only files.
    distinct = {(f.path, f.line, f.rule.id, f.message, f.key): f for f in found}
    return _numbered(distinct[key] for key in sorted(distinct))


def context_of(snapshot: Snapshot, today: date, focus: frozenset[str] | None, change: Change | None = None) -> Context:
    settings, masked = snapshot.settings, snapshot.loader.masked
    return Context(settings, today, snapshot.own_code, snapshot.ages, snapshot.code_of, masked, focus, change)


def _run(snapshot: Snapshot, context: Context, names: Sequence[str]) -> list[Finding]:
    found: list[Finding] = []
    for store, name in tracked(list(product(snapshot.stores, names)), "Checking", "checks"):
        check = unreadable if name == _UNREADABLE else checks.load(name).check
        found += apply_settings(snapshot, store, check(store, context))
    return found


def apply_settings(
    snapshot: Snapshot, store: Store, findings: Iterable[Finding], *, heeds_ignore_file: bool = True
) -> Iterator[Finding]:
    silencers = cache(suppressions)
    for finding in findings:
        rule = finding.rule
        chosen = snapshot.settings.for_rule(rule.id, finding.path)
        is_on_by_default = _is_on_by_default(store, finding)
        if not (is_on_by_default if chosen.enabled is None else chosen.enabled):
            continue
        document = store.documents.get(finding.path)
        comments = [each for each in silencers(document) if each.covers or heeds_ignore_file] if document else []
        lines = [
            line
            for line in finding.lines or [finding.line]
            if not any(each.silences(rule, line, is_about_the_file=not finding.key) for each in comments)
        ]
        if not lines:
            continue
        if finding.is_advice or (store.layout.is_advisory and _is_only_advice(snapshot.settings, finding)):
            chosen = RuleSetting(blocks=False, severity="info")
        yield replace(
            _masked(replace(finding, hint=fitted(finding.hint, store, finding.path)), snapshot.loader),
            line=lines[0],
            lines=tuple(lines) if finding.lines else (),
            blocking=finding.blocking if chosen.blocks is None else chosen.blocks,
            severity=chosen.severity or finding.severity,
            fingerprint=fingerprint(finding, document),
        )


def _masked(finding: Finding, loader: DocumentLoader) -> Finding:
    """Notes are masked before any check reads them. What a check takes from the code is masked here."""
    words, proof, cause = loader.masked_words, finding.proof, finding.cause
    return replace(
        finding,
        message=words(finding.message),
        related=tuple(map(words, finding.related)),
        cause=cause and (words(cause[0]), cause[1]),
        proof=proof and replace(proof, path=words(proof.path), now=words(proof.now)),
    )


def _is_only_advice(settings: Settings, finding: Finding) -> bool:
    """In an advisory layout. There a repo-wide `blocks` holds for drift alone; the rest takes a `[[paths]]` table."""
    rule = finding.rule
    if (
        rule.severity == "error"
        or rule.check in ("code-drift", "privacy")
        or (rule.id == "dead-link" and finding.blocking)
    ):
        return False
    chosen = replace(settings, rules={}).for_rule(rule.id, finding.path)
    return chosen.blocks is None and chosen.severity is None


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
