"""For each finding about a topic's dates and sources: the fields that would fix it, and what stands in the way."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from memtend.checks import frontmatter
from memtend.checks.rule import Finding
from memtend.edit.fixes.backfill import plan_backfill
from memtend.edit.fixes.date_fields import why_no_dates, window_end
from memtend.edit.fixes.mark_reviewed import key_for
from memtend.edit.fixes.selection import faults, hands_off
from memtend.edit.plan import Plan
from memtend.gate.snapshot import Snapshot
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.stores.store import Store

_UNCHECKED = "nobody has checked it against its evidence"
_RULES = (
    frontmatter.EXPIRED,
    frontmatter.STALE,
    frontmatter.MISSING_REVIEWED,
    frontmatter.MISSING_FRESHNESS,
    frontmatter.UNDERSOURCED,
)


@dataclass(frozen=True)
class Proposal:
    path: str
    line: int
    rule: str
    message: str
    candidate_fields: Mapping[str, str]
    blockers: Sequence[str]
    next: str
    """With any command in backticks."""


def proposals(snapshot: Snapshot, today: date, focus: frozenset[str]) -> Iterator[Proposal]:
    findings = faults(snapshot, today, focus, "frontmatter")
    passed_by = hands_off(findings)
    undated = frozenset(
        finding.path
        for finding in findings
        if finding.rule is frontmatter.MISSING_FRESHNESS
        and (store := snapshot.store_of(finding.path))
        and store.layout.takes_dates
    )
    backfill = plan_backfill(snapshot, today, undated) if undated else Plan()
    backfilled = snapshot.edited(backfill.files)
    for finding in findings:
        if finding.rule not in _RULES or finding.path not in focus or not (store := snapshot.store_of(finding.path)):
            continue
        topic = store.documents[finding.path]
        candidates, blockers, step = _remedy(store, topic, finding, today)
        if finding.rule is frontmatter.MISSING_FRESHNESS and topic.reviewed and topic.path in backfill.files:
            expiry = backfilled.loader.document(backfilled.tree, topic.path).expiry
            candidates, blockers = {fields.EXPIRY[0]: str(expiry)}, []
            step = f"`memtend fix backfill {shlex.quote(topic.path)} --apply`"
        if topic.path in passed_by:
            blockers = [passed_by[topic.path].text, *blockers]
        yield Proposal(topic.path, finding.line, finding.rule.id, finding.message, candidates, blockers, step)


def _remedy(store: Store, topic: Document, finding: Finding, today: date) -> tuple[dict[str, str], list[str], str]:
    if finding.rule is frontmatter.UNDERSOURCED:
        return {}, ["only its author knows the source"], finding.hint
    if finding.key or store.roles[topic.path] != "topic":  # About one fact, whose date is in its text.
        return {}, [_UNCHECKED], finding.hint
    if why := why_no_dates(store):
        return {}, [_UNCHECKED, why], finding.hint
    candidates, option = {key_for(topic, fields.REVIEWED): str(today)}, ""
    if finding.rule in (frontmatter.EXPIRED, frontmatter.MISSING_FRESHNESS):
        candidates[key_for(topic, fields.EXPIRY)] = str(window_end(store, today))
        option = f" --until {window_end(store, today)}"
    return candidates, [_UNCHECKED], f"check it, then `memtend fix review {shlex.quote(topic.path)}{option} --apply`"
