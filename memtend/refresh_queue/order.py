"""Puts findings in the one order in which `check`, `audit` and `queue` list them."""

from collections.abc import Iterable
from typing import Literal, get_args

from memtend.checks.rule import Finding

Section = Literal["credential", "false", "doubtful", "recheck", "blocking", "due", "other", "baselined", "low"]
SECTIONS: tuple[Section, ...] = get_args(Section)
Priority = Literal["high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
SEVERITIES = ("error", "warning", "info")
_MINOR_RULES = frozenset(
    """maybe-pinned change-account repeated-fact duplicate-topic weak-description
    missing-reviewed missing-freshness undersourced""".split()
)
"""Where these neither block nor were made a warning, they are seldom worth a maintainer's time."""


def section_of(finding: Finding) -> Section:
    """Returns the one section that lists a finding. Whatever blocks is listed as such, whatever else it is."""
    if finding.blocking:
        return "credential" if finding.rule.id == "credential" else "blocking"
    if finding.status == "baselined":
        return "baselined"
    if finding.rule.id == "evidence-changed":
        return "recheck"
    if finding.is_false:
        return "doubtful" if finding.severity == "info" and not finding.rule.id.startswith("missing-") else "false"
    if finding.severity == "info" and _is_minor(finding):
        return "low"
    return "due" if finding.by_date else "other"


def _is_minor(finding: Finding) -> bool:
    rule, message = finding.rule.id, finding.message
    is_only_old = rule == "stale" and message.startswith("last changed")  # Otherwise someone set a review date.
    is_link_ahead = rule == "dead-link" and message.endswith("]] leads to no file")
    is_not_yet_due = finding.clock is not None and "overdue since" not in message
    return rule in _MINOR_RULES or is_only_old or is_link_ahead or is_not_yet_due


def priority_of(finding: Finding) -> Priority:
    section = section_of(finding)
    return "low" if section == "low" else "high" if finding.severity != "info" or section == "false" else "normal"


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sorts by section, note and line. The note with the gravest finding leads, and then the one nearest the root,
    since an agent loads that one first."""
    placed = [(SECTIONS.index(section_of(finding)), finding) for finding in findings]
    gravity: dict[tuple[int, str], tuple[int, bool]] = {}
    for section, finding in placed:
        own = SEVERITIES.index(finding.severity), not finding.is_false
        gravity[section, finding.path] = min(own, gravity.get((section, finding.path), own))

    def position(pair: tuple[int, Finding]) -> tuple[object, ...]:
        section, finding = pair
        return section, gravity[section, finding.path], finding.path.count("/"), finding.path, finding.line

    return [finding for _, finding in sorted(placed, key=position)]
