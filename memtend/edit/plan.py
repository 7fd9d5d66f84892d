"""A plan collects what an edit would do. The other classes here say what came of it."""

import difflib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple, Self

from memtend.checks.personal import without_details
from memtend.checks.rule import Finding
from memtend.edit.meaning import require_no_conflict, without_lines
from memtend.edit.screening import Refusal
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import all_entries
from memtend.index.regenerate import Past, Regenerated, Scope, regenerate
from memtend.notes.document import Document
from memtend.stores.entries import orphans
from memtend.stores.workspace import ScopeName


class Note(NamedTuple):
    """Holds one line of a preview and of a receipt. It must be built from masked text alone."""

    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}" if self.line else f"{self.path}: {self.text}"


@dataclass(eq=False)
class Plan:
    """A planner fills this in, and the runner checks and writes it."""

    before: Snapshot = field(repr=False)
    today: date
    files: dict[str, bytes | None] = field(default_factory=dict, repr=False)
    """None removes a file. They are written in this order, so one that receives text must precede its source."""
    steps: list[Note] = field(default_factory=list)
    left: list[Note] = field(default_factory=list)
    """These say what the plan does not touch, and why."""
    summary: str = ""
    renames: dict[str, str] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    """The planner or the gate found these reasons not to apply the plan."""
    tolerates: Callable[[Finding], bool] = lambda finding: False
    """Such a finding is only reported, although it would block a commit."""

    @cached_property
    def after(self) -> Snapshot:
        """Returns the tree as the edits so far would leave it."""
        return self.before.edited(dict(self.files)) if self.files else self.before

    def note(self, path: str) -> Document:
        """Returns a file as the edits so far would leave it."""
        return self.after.loader.document(self.after.tree, path)

    def put(self, files: Mapping[str, bytes | None]) -> bool:
        """Gives files new bytes, or removes them for None. It tells whether any then differs from what it was."""
        for path, data in files.items():
            self.files[path] = data
            if data == (old.source.edited(()) if (old := self.before.file(path)) else None):
                del self.files[path]
            vars(self).pop("after", None)
        return not self.files.keys().isdisjoint(files)

    def say(self, path: str, line: int, text: str) -> None:
        self.steps.append(Note(path, line, text))

    def leave(self, path: str, line: int, text: str) -> None:
        self.left.append(Note(path, line, text))

    def with_index(self, result: Regenerated, skipped: Collection[str] = ()) -> Self:
        self.put({path: data for path, data in result.files.items() if path not in skipped})
        self.steps += (Note(fix.index, 0, str(fix)) for fix in result.fixes if fix.index not in skipped)
        return self

    def unlist(self, paths: Collection[str]) -> None:
        """Removes the entries for these topics. One that also holds a fact or another link stays."""
        lines: dict[Document, list[tuple[int, int]]] = {}
        for entry in (entry for entry in all_entries(self.after.stores) if entry.path in paths):
            if entry.stands_alone:
                lines.setdefault(require_no_conflict(entry.index), []).append((entry.line, entry.end_line))
                self.say(entry.index.path, entry.line, f"remove the line for {entry.path}")
            else:
                self.leave(entry.index.path, entry.line, "it says more than a link does")
        self.put({index.path: without_lines(index, own) for index, own in lines.items()})

    def update_index(self, path: str) -> None:
        """Requotes the description of an edited topic, and lists any topic that lost the only link to it."""
        if (store := self.before.store_of(path)) and store.roles[path] == "index":
            return
        sides = self.before, self.after
        was, now = ({note.path for store in side.stores for note in orphans(store)} for side in sides)
        old, new = (note.outline.description if (note := side.document(path)) else "" for side in sides)
        if covered := (now - was) | ({path} if new and new != old else set()):
            scope = Scope(kinds=("described", "added"), covers=covered.__contains__)
            self.with_index(regenerate(self.after, self.today, scope, Past(self.before)))


@dataclass(frozen=True, repr=False)
class Edited:
    """Says what came of a plan, which was refused, previewed or applied."""

    plan: Plan
    dry_run: bool
    run: int | None = None
    """This is its number for `undo`, if a file was changed."""
    findings: Sequence[Finding] = ()
    """The gate would report these if the plan were committed."""

    def diff(self) -> list[str]:
        """Returns a diff of the masked text, which is for reading and not for `patch`."""
        origins, lines = {new: old for old, new in self.plan.renames.items()}, list[str]()
        for path in (path for path in self.plan.files if path not in self.plan.renames):
            origin = origins.get(path, path)
            old, new = _masked_lines(self.plan.before, origin), _masked_lines(self.plan.after, path)
            lines += difflib.unified_diff(old, new, f"a/{origin}", f"b/{path}", lineterm="", n=1)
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
