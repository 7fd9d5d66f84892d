"""What the gate decided about one repo."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot


@dataclass(frozen=True)
class Outcome:
    snapshot: Snapshot
    findings: Sequence[Finding]
    is_change: bool = False
    """A commit, range or edit was judged, so findings may be old."""
    touches_store: bool = True

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def holding(self) -> list[Finding]:
        """What holds an audit's verdict. A baseline excuses a commit, not the store."""
        return [finding for finding in self.findings if finding.severity != "info"]
