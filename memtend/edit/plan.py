"""A plan says what an edit would do. The other classes here say what came of it."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from memtend.checks.personal import without_details
from memtend.checks.rule import Finding
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot

if TYPE_CHECKING:
    from memtend.index.regenerate import Regenerated


class Note(NamedTuple):
    """One line of a preview and of a receipt. Build it from masked text alone."""

    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}" if self.line else f"{self.path}: {self.text}"


@dataclass(frozen=True)
class Plan:
    files: Mapping[str, bytes | None] = field(default_factory=dict, repr=False)
    """New bytes, or None to remove. Written in this order, so a file that receives text comes before the one
    that gives it up."""
    steps: Sequence[Note] = ()
    left: Sequence[Note] = ()
    """What it does not touch, and why."""
    summary: str = ""
    renames: Mapping[str, str] = field(default_factory=dict)


def index_plan(result: "Regenerated") -> Plan:
    return Plan(result.files, [Note(fix.index, 0, str(fix)) for fix in result.fixes])


def blockers(snapshot: Snapshot, plan: Plan, today: date) -> list[Finding]:
    """What the gate would block if the plan were committed."""
    return list(check_edits(snapshot, plan.files, today, renames=plan.renames).blocking) if plan.files else []


@dataclass(frozen=True, repr=False)
class Edited:
    """A plan that was previewed or applied."""

    before: Snapshot
    plan: Plan
    dry_run: bool
    run: int | None = None
    """Its number for `undo`, if a file was changed."""

    def diff(self) -> list[str]:
        """From masked text, so it is for reading and not for `patch`."""
        after, lines = self.before.edited(self.plan.files), []
        origins = {new: old for old, new in self.plan.renames.items()}
        for path in (path for path in self.plan.files if path not in self.plan.renames):
            origin = origins.get(path, path)
            old, new = _masked_lines(self.before, origin), _masked_lines(after, path)
            lines += list(difflib.unified_diff(old, new, f"a/{origin}", f"b/{path}", lineterm="", n=1))
        return lines


def _masked_lines(snapshot: Snapshot, path: str) -> list[str]:
    text = without_details(document.text) if (document := snapshot.file(path)) else ""
    return text.removesuffix("\n").split("\n") if text else []


class Refusal(NamedTuple):
    rule: str
    message: str
    hint: str
    related: str = ""
    """The topic that is on the same ground."""
