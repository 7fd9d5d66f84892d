"""Findings as entries of Brigade's refresh queue."""

from __future__ import annotations

import hashlib
import json
import posixpath
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memtend.checks.rule import Finding, excerpt
from memtend.gate.brigade_config import RULE_BY_ISSUE_TYPE
from memtend.refresh_queue.brigade_cards import Card, shared_names
from memtend.stores.links import name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join, within

_ISSUE_TYPES = {rule: issue_type for issue_type, rule in RULE_BY_ISSUE_TYPE.items()}
# Brigade takes no type but its own. These rules go under the nearest one, and keep their name as the reason.
_NEAREST_TYPES = {
    **dict.fromkeys(("pinned", "missing-path", "missing-name", "missing-command"), "stale"),
    **dict.fromkeys(("lapsed", "failed-check"), "expired"),
}
_LOST_EVIDENCE = "missing-evidence-ref"
_SEVERITIES = {"expired": "high", "missing-index-link": "high", _LOST_EVIDENCE: "high", "orphaned-card": "low"}
_NEED_RESEARCH = frozenset({"stale", "expired", "undersourced", "contradictory", _LOST_EVIDENCE})
_SUMMARY_LENGTH = 180
_MOST_EVIDENCE = 20


class _Fault(NamedTuple):
    file: str
    reason: str
    message: str
    action: str
    acceptance: str


def issues_of(store: Store, cards: Sequence[Card], findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """One for each file and reason: Brigade drops a second without a word."""
    faults = [fault for finding in findings if finding.path in store.documents for fault in _faults(store, finding)]
    if _LOST_EVIDENCE not in dict(store.layout.exempt):
        action, acceptance = "Restore the receipt or bundle, or stop citing it.", "All its evidence can be opened."
        faults += [
            _Fault(card.file, _LOST_EVIDENCE, f"its evidence {reference} is gone", action, acceptance)
            for card in cards
            for reference in card.lost_evidence
        ]
    groups: dict[tuple[str, str], list[_Fault]] = {}
    for fault in faults:
        groups.setdefault((fault.file, fault.reason), []).append(fault)
    by_file, shared = {card.file: card for card in cards}, shared_names(cards)
    issues = [_issue(group, by_file.get(file), shared) for (file, _), group in sorted(groups.items())]
    return sorted(issues, key=lambda issue: issue["priority"] != "high")


def _faults(store: Store, finding: Finding) -> Iterator[_Fault]:
    rule = finding.rule
    if not (reason := _ISSUE_TYPES.get(rule.id) or (rule.id if rule.id in _NEAREST_TYPES else "")):
        return
    fault = _Fault(within(finding.path, store.root), reason, finding.message, finding.hint, rule.acceptance)
    if reason == "missing-index-link":  # Brigade files it under the card that is missing.
        index = store.documents[finding.path]
        target = next(path for path in map(target_path, index.links) if name_key(path) == finding.key)
        fault = fault._replace(file=posixpath.normpath(join(within(index.folder, store.root), target.lstrip("/"))))
    yield fault
    if reason == "contradictory":  # And this under both cards.
        for other in finding.related:
            yield fault._replace(file=within(other, store.root), message=f"{fault.file} clashes with it")


def _issue(faults: Sequence[_Fault], card: Card | None, shared: dict[str, list[str]]) -> dict[str, Any]:
    """Without `id`, `card_id` and `card_aliases`: a name that two cards share would fail the whole import."""
    file, reason, message, action, acceptance = faults[0]
    issue_type = _NEAREST_TYPES.get(reason, reason)
    severity = _SEVERITIES.get(issue_type, "medium")
    evidence = [fault.message for fault in faults[:_MOST_EVIDENCE]]
    issue = {
        **dict.fromkeys(("file", "path", "card_file"), file),
        **dict.fromkeys(("reason", "refresh_reason"), reason),
        "issue_type": issue_type,
        "severity": severity,
        "priority": "high" if severity == "high" else "normal",
        "type": "research" if issue_type in _NEED_RESEARCH else "docs",
        "template": "bugfix" if issue_type in _NEED_RESEARCH else "docs",
        "safe_summary": excerpt(f"{file}: {message}", _SUMMARY_LENGTH),
        "evidence_references": evidence,
        "evidence_summary": "; ".join(evidence),
        "suggested_refresh_action": action,
        "acceptance": [f"`{file}` was checked against its sources.", acceptance, "`memtend refresh` drops this entry."],
        "source_item_key": f"memory-care:{card.id if card and card.id not in shared else file}:{reason}",
        # No message counts days, so an entry that nobody has fixed is not imported again tomorrow.
        "source_fingerprint": hashlib.sha256(json.dumps([file, reason, evidence]).encode()).hexdigest()[:16],
    }
    if card and reason in ("missing-reviewed", "missing-freshness"):
        return issue | {"safe_autofix_plan": _plan(reason, card)}
    return issue


def _plan(reason: str, card: Card) -> dict[str, Any]:
    if reason == "missing-reviewed":
        field, blockers = "last_reviewed", ["requires-current-evidence-review"]
    else:
        field, blockers = "fresh_until", [] if card.reviewed else ["requires-operator-freshness-date"]
    return {
        "mode": "metadata-only",
        "safe_to_apply_automatically": False,
        "would_write": False,
        "blocked": bool(blockers),
        "blockers": blockers,
        "candidate_fields": [field],
    }
