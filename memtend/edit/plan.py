"""A plan says what an edit would do. The other classes here say what came of it."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtend.checks.personal import without_details
from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot
from memtend.stores.workspace import ScopeName

if TYPE_CHECKING:
    from memtend.index.regenerate import Regenerated


class Note(NamedTuple):
    """Holds one line of a preview and of a receipt. It must be built from masked text alone."""

    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}" if self.line else f"{self.path}: {self.text}"


class Refusal(NamedTuple):
    rule: str
    message: str
    hint: str
    related: str = ""
    """This topic already covers the subject."""


@dataclass(frozen=True)
class Plan:
    files: Mapping[str, bytes | None] = field(default_factory=dict, repr=False)
    """None removes a file. They are written in this order, so one that receives text must precede its source."""
    steps: Sequence[Note] = ()
    left: Sequence[Note] = ()
    """These say what the plan does not touch, and why."""
    summary: str = ""
    renames: Mapping[str, str] = field(default_factory=dict)
    refusals: Sequence[Refusal] = ()
    """The planner itself found these reasons not to apply the plan."""
    tolerates: Callable[[Finding], bool] = lambda finding: False
    """Such a finding is only reported, although it would block a commit."""


def index_plan(result: "Regenerated") -> Plan:
    return Plan(result.files, [Note(fix.index, 0, str(fix)) for fix in result.fixes])


@dataclass(frozen=True, repr=False)
class Edited:
    """Says what came of a plan, which was refused, previewed or applied."""

    before: Snapshot
    plan: Plan
    dry_run: bool
    run: int | None = None
    """This is its number for `undo`, if a file was changed."""
    findings: Sequence[Finding] = ()
    """The gate would report these if the plan were committed."""
    refusals: Sequence[Refusal] = ()
    """If there are any, nothing was written."""

    def diff(self) -> list[str]:
        """Returns a diff of the masked text, which is for reading and not for `patch`."""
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


@dataclass(frozen=True)
class Corrected:
    """This is the result of a fix."""

    outcome: Literal["changed", "unchanged", "refused"]
    scope: ScopeName
    refusals: Sequence[Refusal] = ()
    edited: Edited | None = None
    findings: Sequence[Finding] = ()
    """The files held these already, and they would block their commit."""
    notices: Sequence[Finding] = ()
    """The fix brought these in. They do not block, but are announced, as drift is."""
