"""Finds what a reader should distrust in a note: facts that are drifted, failing, expired, lapsed or pinned."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memtend.checks.rule import Finding, excerpt
from memtend.edit.screening import masked
from memtend.errors import MemtendError
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot

_CHECKS = ("frontmatter", "dated-facts", "code-drift")
_LABELS = {
    "missing-path": "drifted",
    "missing-name": "drifted",
    "missing-command": "drifted",
    "maybe-drifted": "may have drifted",
    "evidence-changed": "check again",
    "failed-check": "failing",
    "expired": "expired",
    "lapsed": "lapsed",
    "pinned": "snapshot",
}
_DETAIL_LENGTH = 240


class Caveat(NamedTuple):
    line: int
    end_line: int
    """These are the first and last line of the fact that it is about. In code and in frontmatter, they are the same."""
    rule: str
    text: str
    is_about_topic: bool = False

    def covers(self, *lines: int) -> bool:
        return any(self.line <= line <= self.end_line for line in lines)

    def __str__(self) -> str:
        return f"[⚠ {self.text}]"


@dataclass(frozen=True)
class Caveats:
    by_path: Mapping[str, Sequence[Caveat]]
    """Each file that was asked about has its caveats here, in the order of its lines."""
    stale: frozenset[str]
    unknown: Sequence[str]
    """These sentences tell the reader what could not be found out."""


def caveats_of(snapshot: Snapshot, paths: Iterable[str], today: date, names: Sequence[str] = _CHECKS) -> Caveats:
    """Checks these files alone. The baseline is not applied, since a finding that was accepted still misleads.

    It never raises, since a note without its caveats is worth more than no note.
    """
    found: dict[str, set[Caveat]] = {path: set() for path in paths}
    stale: set[str] = set()
    unknown: set[str] = set()
    stores = list(dict.fromkeys(filter(None, map(snapshot.store_of, found))))
    for name in names if found else ():
        try:
            for finding in run_checks(snapshot, today, [name], frozenset(found), stores=stores):
                if finding.rule.id == "stale":
                    stale.add(finding.path)
                elif finding.rule.id in _LABELS and finding.path in found:
                    found[finding.path].update(_caveats(snapshot, finding, today))
            for store in stores:
                unknown |= snapshot.code_of(store).unknown
        except Exception as error:
            cause = str(error) if isinstance(error, MemtendError | OSError) else f"{name} raised {type(error).__name__}"
            unknown.add(f"Caveats may be missing: {masked(cause, snapshot.settings)}")
    return Caveats({path: sorted(own) for path, own in found.items()}, frozenset(stale), sorted(unknown))


def caveats_by_snapshot(files: Sequence[tuple[Snapshot, str]], today: date) -> dict[Snapshot, Caveats]:
    return {
        snapshot: caveats_of(snapshot, [path for owner, path in files if owner is snapshot], today)
        for snapshot in dict(files)
    }


def by_last_line(caveats: Iterable[Caveat]) -> dict[int, list[Caveat]]:
    """Groups caveats by the line after which they are printed, which is the last of their fact."""
    grouped: dict[int, list[Caveat]] = {}
    for caveat in caveats:
        grouped.setdefault(caveat.end_line, []).append(caveat)
    return grouped


def _caveats(snapshot: Snapshot, finding: Finding, today: date) -> Iterator[Caveat]:
    rule, note = finding.rule.id, snapshot.document(finding.path)
    assert note
    for line in finding.lines or [finding.line]:
        block = note.block_at(line)
        first, last = (block.line, block.end_line) if block and block.is_prose else (line, line)
        label = _LABELS[rule]
        if rule == "pinned":
            sentence = finding.key if finding.key in finding.block_keys else ""
            detail = _age(snapshot.ages.written(note, first, last, sentence), today)
            if clock := finding.clock:
                label = "open work, overdue" if clock.is_overdue(today) else "open work"
        elif rule == "lapsed":
            detail = "the date of this plan has passed"
        elif rule == "evidence-changed":
            detail = f"it {finding.message.rpartition('” ')[2]}"
        else:
            # The message on an expired fact ends by quoting it, and here the fact is in view.
            detail = finding.message.partition(": “")[0] if rule == "expired" else finding.message
        yield Caveat(first, last, rule, f"{label}: {excerpt(detail, _DETAIL_LENGTH)}", not finding.key)


def _age(written: date | None, today: date) -> str:
    if written is None:
        return "true when it was written; git does not tell when"
    days = (today - written).days
    return f"written on {written}" + (f", {days:,} day{'s' * (days > 1)} ago" if days > 0 else "")
