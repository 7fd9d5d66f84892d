"""Applies the records of verified facts to findings. A record never excuses a finding that blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from memtend.checks.rule import Finding
from memtend.notes.cache import digest

if TYPE_CHECKING:
    from memtend.code.records import Records

CHECKS_OF_TRUTH = ("duplicate-topic", "code-drift")
"""These checks can call a fact false."""


def settling_digest(finding: Finding) -> str:
    """Returns what a record holds to settle this finding, or "" if no record can."""
    if not finding.is_false or finding.blocking or finding.rule.id == "failed-check":
        return ""
    # A value that changes once more is reported anew.
    now = finding.proof.now if finding.proof and finding.rule.id == "maybe-drifted" else ""
    return digest(finding.rule.id, finding.key, now)[:8]


def settled_lines(finding: Finding, records: Records) -> list[int]:
    mark = settling_digest(finding)
    lines = (finding.lines or [finding.line]) if mark else ()
    return [line for line in lines if any(mark in each.settled for each in records.of_line(finding.path, line))]


def without_settled(findings: Iterable[Finding], records: Records) -> Iterator[Finding]:
    """Leaves out the drift that a record settles, and `stale` where all of a topic's facts are verified."""
    for finding in findings:
        if settled := settled_lines(finding, records):
            if lines := tuple(line for line in finding.lines if line not in settled):
                yield replace(finding, line=lines[0], lines=lines)
        elif finding.rule.id != "stale" or finding.blocking or not _is_all_verified(finding.path, records):
            yield finding


def _is_all_verified(path: str, records: Records) -> bool:
    from memtend.code.checkable import checkable_facts

    store = records.store_of.get(path)
    facts = checkable_facts(store, store.documents[path]) if store else []
    return bool(facts) and all(records.changed_evidence(fact, records.by_fact.get(fact, ())) == [] for fact in facts)
