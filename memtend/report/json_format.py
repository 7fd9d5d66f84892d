"""Writes findings as JSON. Scripts depend on it, so keys may be added, and none is renamed or removed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from memtend.checks.rule import Finding
from memtend.gate.modes import Outcome
from memtend.refresh_queue.order import priority_of
from memtend.report.terminal import runnable


def report(outcomes: Sequence[Outcome], verdict: str) -> dict[str, Any]:
    """With several repos, each store and finding also names the `repo` that its path is relative to."""
    stores: list[dict[str, Any]] = []
    findings: list[dict[str, Any]] = []
    extras: dict[str, list[Any]] = {}
    for outcome in outcomes:
        repo = {"repo": outcome.snapshot.workspace.root.as_posix()} if len(outcomes) > 1 else {}
        stores += [
            {"root": store.root or ".", "layout": store.layout.name, "topics": len(store.topics), **repo}
            for store in outcome.snapshot.stores
        ]
        findings += [finding_record(finding) | repo for finding in outcome.findings]
        if outcome.is_range or outcome.self_approvals:
            extras.setdefault("fixed", []).extend(finding_record(finding) | repo for finding in outcome.fixed or ())
            approvals = (fields_of(each, "kind", "path", "line", "message") for each in outcome.self_approvals)
            extras.setdefault("self_approvals", []).extend(approval | repo for approval in approvals)
    if unknown := sorted({line for outcome in outcomes for line in outcome.unknown}):
        extras["unknown"] = unknown
    return {"verdict": verdict, "stores": stores, "findings": findings, **extras}


def finding_record(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.rule.check,
        "rule": finding.rule.id,
        **fields_of(finding, "severity", "blocking", "status", "path", "line"),
        "priority": priority_of(finding),
        "lines": list(finding.lines or [finding.line]),
        "message": finding.message,
        "hint": runnable(finding.hint),
        "related": list(finding.related),
        "fingerprint": finding.fingerprint,
        **({"commit": finding.commit} if finding.commit else {}),
        **({"proof": asdict(finding.proof)} if finding.proof else {}),
        **({"due": finding.clock.due and finding.clock.due.isoformat()} if finding.clock else {}),
    }


def fields_of(value: object, *names: str) -> dict[str, Any]:
    return {name: getattr(value, name) for name in names}
