"""The audit and the coverage figures as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from memtend.gate.outcome import Outcome
from memtend.refresh_queue.health import Budget, Dates, Health
from memtend.report.command import runnable
from memtend.report.terminal import count, paint, plain
from memtend.report.text import grouped
from memtend.stores.layouts import BY_NAME

_SHOWN = 3


def health_lines(health: Health, *, with_unused: bool = False) -> Iterator[str]:
    """`with_unused` also counts the kinds of metadata that no topic has."""
    layout = BY_NAME[health.layout]
    records = f", {count(health.records, 'record')}" if health.records else ""
    if layout.is_instructions:
        yield f"{paint('Instruction files', 'bold')}: {health.topics:,}{records}"
    else:
        yield f"{paint(plain(health.root), 'bold')} ({health.layout}): {count(health.topics, 'topic')}{records}"
    rows = {"index": _budget(health.index) if health.index else "", "age": _ages(health)}
    if not layout.is_advisory:  # The files of such a layout take no metadata.
        rows |= {name: text for name, used, text in _metadata(health) if used or with_unused}
    yield from (f"  {name:<14}{text}" for name, text in rows.items() if text and (health.topics or name == "index"))


def _metadata(health: Health) -> Iterator[tuple[str, int, str]]:
    """Each kind, how many topics have it, and that in words."""
    yield "review dates", health.reviewed.present, _dates(health.reviewed, "stale")
    yield "expiry dates", health.expiry.present, _dates(health.expiry, "expired")
    stated = health.topics - health.confidence["unknown"]
    levels = ", ".join(f"{number} {level}" for level, number in health.confidence.items() if number)
    yield "confidence", stated, levels if stated else "none stated"
    sourced = health.with_evidence
    yield "evidence", sourced, f"{sourced:,} present, {health.topics - sourced:,} missing"


def _budget(budget: Budget) -> str:
    parts = (
        f"{used:,} of {limit:,} {unit}{' (over)' * (used > limit)}" if limit else f"{used:,} {unit}"
        for used, limit, unit in (
            (budget.lines, budget.max_lines, "lines"),
            (budget.bytes, budget.max_bytes, budget.unit),
        )
    )
    return ", ".join(parts)


def _ages(health: Health) -> str:
    median, unknown = health.median_age, health.of_unknown_age
    if median is None:
        return "unknown (no review dates, and no git history that reaches back)"
    known = f"median {count(median, 'day')}, {health.stale_by_age:,} older than {health.stale_after_days} days"
    return f"{known}, {unknown:,} unknown" if unknown else known


def _dates(dates: Dates, past: str) -> str:
    return f"{dates.present:,} present{f' ({dates.past:,} {past})' if dates.present else ''}, {dates.missing:,} missing"


def health_record(health: Health) -> dict[str, Any]:
    record = asdict(health)
    del record["ages"]
    age = {"median_days": health.median_age, "stale": health.stale_by_age, "unknown": health.of_unknown_age}
    return record | {"age": age}


def audit_lines(outcome: Outcome, stores: Sequence[Health], *, unfolded: bool) -> Iterator[str]:
    for health in stores:
        yield from health_lines(health)
        yield ""
    false = [finding for finding in outcome.findings if finding.is_false and finding.severity != "info"]
    doubtful = [finding for finding in outcome.findings if finding.is_false and finding.severity == "info"]
    faults = [finding for finding in outcome.errors_and_warnings if not finding.is_false]
    for title, findings in (("No longer true:", false), ("May no longer be true:", doubtful), ("To fix:", faults)):
        if findings:
            yield paint(title, "bold")
            yield from grouped(findings, None if unfolded else _SHOWN)
    yield from (paint(plain(line), "yellow") for line in outcome.unknown)
    by_rule = Counter((finding.severity, finding.rule.id) for finding in outcome.findings)
    for severity in ("error", "warning", "info"):
        if rules := [f"{number:,} {rule}" for (kind, rule), number in by_rule.most_common() if kind == severity]:
            yield f"{severity + ':':<9}{', '.join(rules)}"
    if outcome.findings:
        yield runnable("`memtend queue` lists what to do, most urgent first.")
        yield ""
    severities = Counter(finding.severity for finding in outcome.errors_and_warnings)
    if severities:
        reasons = " and ".join(count(severities[kind], kind) for kind in ("error", "warning") if severities[kind])
        yield f"Verdict: {paint('needs attention', 'red')}, with {reasons}."
    else:
        verdict = (
            paint("healthy as far as it could be read", "yellow") if outcome.unknown else paint("healthy", "green")
        )
        but = f", but {count(len(doubtful), 'finding')} above should be looked at" if doubtful else ""
        yield f"Verdict: {verdict}. No errors and no warnings{but}."
