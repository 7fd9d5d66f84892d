"""Findings as text: what blocks comes first, grouped by rule, each with its next step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from memtend.checks.rule import Finding
from memtend.gate.outcome import Outcome
from memtend.report.terminal import Style, count, escape_unprintable, hint_line, paint, runnable

_SHOWN_BLOCKING = 10
_SHOWN_ANNOUNCED = 5
_SHOWN_NOT_BLOCKING = 3
_SHOWN_LINES = 5
SEVERITIES = ("error", "warning", "info")
_COLOURS: dict[str, Style] = {"error": "red", "warning": "yellow", "info": "cyan"}


def check_lines(outcome: Outcome, *, unfolded: bool = False) -> Iterator[str]:
    """The whole report. A commit or range gets what blocks, the notes that it made false, and one line for the rest."""
    blocking = outcome.blocking
    rest = [finding for finding in outcome.findings if not finding.blocking]
    yield from grouped(blocking, None if unfolded else _SHOWN_BLOCKING)
    yield from self_approval_lines(outcome)
    yield from (paint(line, "yellow") for line in outcome.unknown)
    if outcome.is_change and not unfolded:
        announced = [finding for finding in rest if finding.rule.announced and finding.status == "new"]
        rest = [finding for finding in rest if not finding.rule.announced or finding.status != "new"]
        if announced:
            yield paint("This does not block, but the change leaves memory out of date:", "bold")
            yield from grouped(announced, _SHOWN_ANNOUNCED)
        if blocking or outcome.is_range:
            yield change_verdict(outcome)
        if rest:
            yield paint(_not_blocking_line(rest), "dim")
        return
    listed = [finding for finding in rest if unfolded or finding.status != "baselined"]
    if listed:
        yield paint("These do not block:", "bold")
        yield ""
        yield from grouped(listed, None if unfolded else _SHOWN_NOT_BLOCKING)
    yield _summary(outcome, len(blocking), rest)


def self_approval_lines(outcome: Outcome) -> Iterator[str]:
    if outcome.self_approvals:
        yield paint("This change loosens its own checks. A reviewer should look at:", "yellow")
        for approval in outcome.self_approvals:
            yield f"{paint(f'{approval.path}:{approval.line}:', 'bold')} {escape_unprintable(approval.message)}"
        yield ""


def change_verdict(outcome: Outcome) -> str:
    blocking, fixed = outcome.blocking, outcome.fixed
    verdict = paint(f"Blocked by {count(len(blocking), 'finding')}.", "red") if blocking else paint("Passed.", "green")
    return f"{verdict} The change fixes {count(len(fixed), 'finding')}." if fixed else verdict


def grouped(findings: Sequence[Finding], most: int | None) -> Iterator[str]:
    """At most `most` findings of each rule. A hint that several in a row share is printed once, below them."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), finding.rule.check)):
        by_rule.setdefault(finding.rule.id, []).append(finding)
    for rule, group in by_rule.items():
        shown = group if most is None or len(group) <= most + 1 else group[:most]
        for hint, run in groupby(shown, key=lambda finding: finding.hint):
            yield from map(finding_line, run)
            yield hint_line(hint)
        if len(shown) < len(group):
            yield paint(f"  … and {len(group) - len(shown):,} more {rule}; add --all to list them", "dim")
        yield ""


def finding_line(finding: Finding) -> str:
    colour: Style = "red" if finding.blocking else _COLOURS[finding.severity]
    where = paint(f"{finding.path}:{finding.line}:", "bold")
    others = [*map(str, finding.lines[1 : _SHOWN_LINES + 1]), *["…"] * (len(finding.lines) > _SHOWN_LINES + 1)]
    also = f" (also on line{'s' * (len(others) > 1)} {', '.join(others)})" if others else ""
    return f"{where} {paint(finding.rule.id, colour)}: {escape_unprintable(finding.message)}{also}"


def _not_blocking_line(rest: Sequence[Finding]) -> str:
    new = Counter(finding.rule.id for finding in rest if finding.status == "new")
    baselined = sum(finding.status == "baselined" for finding in rest)
    old = len(rest) - new.total() - baselined
    files = {finding.path for finding in rest if finding.status == "new"}
    where = f" in {min(files)}" if len(files) == 1 else ""
    clocks = [finding.clock for finding in rest if finding.clock and finding.status == "new"]
    due = f"; open work falls due {count(clocks[0].days, 'day')} after its commit" if clocks else ""
    parts = [f"{new.total():,} new{where} ({', '.join(sorted(new))}{due})"] if new else []
    parts += [f"{old:,} from before this change"] if old else []
    parts += [f"{baselined:,} in the baseline"] if baselined else []
    return runnable(f"Not blocking: {' and '.join(parts)}. `memtend check{' --all' * bool(baselined)}` lists them.")


def _summary(outcome: Outcome, blocking: int, rest: Sequence[Finding]) -> str:
    stores = outcome.snapshot.stores
    topics = sum(len(store.topics) for store in stores)
    baselined = sum(finding.status == "baselined" for finding in rest)
    parts = [f"{blocking:,} blocking"] if blocking else []
    parts += [f"{len(rest) - baselined:,} not blocking"] if len(rest) > baselined else []
    parts += [f"{baselined:,} in the baseline"] if baselined else []
    verdict = paint("Blocked", "red") if blocking else paint("Passed", "green")
    scope = f"{count(topics, 'topic')} in {count(len(stores), 'store')}"
    return f"{verdict}: {', '.join(parts) or 'no findings'} ({scope})."
