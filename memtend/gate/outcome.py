"""What the gate decided about one repo."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot


@dataclass(frozen=True)
class SelfApproval:
    """A way in which a change loosens the gate that judges it. It never blocks: it is for a reviewer to see."""

    kind: Literal["config", "baseline", "secrets-baseline", "ignore", "pragma", "separate-from", "excused"]
    path: str
    line: int
    message: str
    silences: frozenset[str] = frozenset()
    """For one written in a note, the rules or checks that it silences there. With none, any of them."""


@dataclass(frozen=True)
class Outcome:
    snapshot: Snapshot
    findings: Sequence[Finding]
    is_change: bool = False
    """A commit, range or edit was judged, so findings may be old."""
    touches_store: bool = True
    self_approvals: Sequence[SelfApproval] = ()
    fixed: Sequence[Finding] | None = None
    """For ranges and pushes alone, the findings that they fix, with the paths and lines that those had before."""

    @property
    def is_range(self) -> bool:
        return self.fixed is not None

    @property
    def found_store(self) -> bool:
        """False where there was no store to judge, on either side of a change or in the history."""
        is_about_one = self.findings or self.self_approvals or (self.is_change and self.touches_store)
        return bool(is_about_one or self.snapshot.stores)

    @property
    def unknown(self) -> list[str]:
        """What could not be known of the code in this kind of clone."""
        masked = self.snapshot.loader.masked_words
        codes = [self.snapshot.own_code, *map(self.snapshot.code_of, self.snapshot.stores)]
        return sorted({masked(line) for code in codes for line in code.unknown})

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def errors_and_warnings(self) -> list[Finding]:
        """What holds an audit's verdict. A baseline excuses a commit, not the store."""
        return [finding for finding in self.findings if finding.severity != "info"]
