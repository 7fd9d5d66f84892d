"""The JSON contract. Keys may be added; none is renamed or removed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from memtend.checks.rule import Finding
from memtend.gate.outcome import Outcome
from memtend.report.command import runnable

VERSION = 1


def report(outcomes: Sequence[Outcome], verdict: str) -> dict[str, Any]:
    """With several repos, each store and finding also names the `repo` that its path is relative to."""
    stores: list[dict[str, Any]] = []
    findings: list[dict[str, Any]] = []
    reviews: dict[str, list[dict[str, Any]]] = {}
    for outcome in outcomes:
        repo = {"repo": outcome.snapshot.workspace.root.as_posix()} if len(outcomes) > 1 else {}
        stores += [
            {"root": store.root or ".", "layout": store.layout.name, "topics": len(store.topics), **repo}
            for store in outcome.snapshot.stores
        ]
        findings += [finding_record(finding) | repo for finding in outcome.findings]
        if outcome.is_range or outcome.self_approvals:
            reviews.setdefault("fixed", []).extend(finding_record(finding) | repo for finding in outcome.fixed or ())
            reviews.setdefault("self_approvals", []).extend(
                {"kind": approval.kind, "path": approval.path, "line": approval.line, "message": approval.message}
                | repo
                for approval in outcome.self_approvals
            )
    unknown = sorted({line for outcome in outcomes for line in outcome.unknown})
    extras = {**reviews, **({"unknown": unknown} if unknown else {})}
    return {"version": VERSION, "verdict": verdict, "stores": stores, "findings": findings, **extras}


def finding_record(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.rule.check,
        "rule": finding.rule.id,
        "severity": finding.severity,
        "blocking": finding.blocking,
        "status": finding.status,
        "path": finding.path,
        "line": finding.line,
        "lines": list(finding.lines or [finding.line]),
        "message": finding.message,
        "hint": runnable(finding.hint),
        "related": list(finding.related),
        "fingerprint": finding.fingerprint,
        **({"commit": finding.commit} if finding.commit else {}),
        **({"proof": asdict(finding.proof)} if finding.proof else {}),
        **({"due": finding.clock.due and finding.clock.due.isoformat()} if finding.clock else {}),
    }


def dumps(value: object) -> str:
    """ASCII, so that it is the same bytes on every console and no character can act on a terminal."""
    return json.dumps(value, indent=2)
