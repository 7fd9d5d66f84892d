"""An outcome is what the gate decided about one repo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot


class SelfApproval(NamedTuple):
    """Describes a way in which a change loosens the gate. It never blocks, but is shown to a reviewer."""

    kind: Literal["config", "baseline", "secrets-baseline", "ignore", "pragma", "separate-from", "excused", "settled"]
    path: str
    line: int
    message: str
    silences: frozenset[str] = frozenset()
    """One that is written in a note silences these rules or checks there. If none is named, it may silence any."""


@dataclass(frozen=True)
class Outcome:
    snapshot: Snapshot
    findings: Sequence[Finding]
    is_change: bool = False
    """A commit, range or edit was checked, so findings may be old."""
    touches_store: bool = True
    self_approvals: Sequence[SelfApproval] = ()
    fixed: Sequence[Finding] | None = None
    """A range or push fixes these findings, given at their old paths and lines. It is None in other modes."""

    @property
    def is_range(self) -> bool:
        return self.fixed is not None

    @property
    def found_store(self) -> bool:
        """Tells whether there was a store to check, on either side of a change or in the history."""
        is_about_one = self.findings or self.self_approvals or (self.is_change and self.touches_store)
        return bool(is_about_one or self.snapshot.stores)

    @property
    def unknown(self) -> list[str]:
        """Returns a sentence about each thing that could not be checked, for example in a shallow clone."""
        masked = self.snapshot.loader.masked_words
        codes = [self.snapshot.own_code, *map(self.snapshot.code_of, self.snapshot.stores)]
        return sorted({masked(line) for code in codes for line in code.unknown})

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def errors_and_warnings(self) -> list[Finding]:
        """Returns the findings that make an audit fail. A baseline excuses a commit, but not the store."""
        return [finding for finding in self.findings if finding.severity != "info"]
