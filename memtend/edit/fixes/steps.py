"""Holds what several fixes share: the files to skip, and a plan that is built in steps and keeps the index right."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.hygiene import CONFLICT_MARKER
from memtend.checks.rule import UNREADABLE, Finding
from memtend.edit.meaning import safely_edited
from memtend.edit.plan import Note, Plan, index_plan
from memtend.edit.topics import require_no_conflict
from memtend.errors import MemtendError
from memtend.gate.modes import selected
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import is_absent
from memtend.index.entry_edits import all_entries, removal
from memtend.index.regenerate import Past, Scope, regenerate
from memtend.notes.document import Document
from memtend.stores.entries import orphans

_REASONS_TO_SKIP = {
    CREDENTIAL: "it holds a credential, which would block the commit; remove that first",
    CONFLICT_MARKER: "it is in the middle of a conflict",
    UNREADABLE: "it could not be read",
}


def files_to_fix(snapshot: Snapshot, paths: Sequence[str]) -> frozenset[str]:
    """Returns the files that the paths select, or else all. Raises if none of them is in a store."""
    files = selected(snapshot, paths or [""])
    if all(files.isdisjoint(store.documents) for store in snapshot.require_stores()):
        raise MemtendError(f"{', '.join(paths)}: not part of a memory store")
    return frozenset(path for path in files if not is_absent(snapshot.tree, path))


def files_to_skip(findings: Sequence[Finding]) -> dict[str, Note]:
    """Returns the files that a fix of a whole store must leave alone, each with the reason."""
    found = (finding for finding in reversed(findings) if finding.rule in _REASONS_TO_SKIP)
    return {finding.path: Note(finding.path, finding.line, _REASONS_TO_SKIP[finding.rule]) for finding in found}


def findings_for_fix(snapshot: Snapshot, today: date, focus: frozenset[str], *checks: str) -> list[Finding]:
    """Returns the findings that `files_to_skip` needs, and those of any further checks."""
    return run_checks(snapshot, today, ["credentials", "hygiene", *checks], focus)


@dataclass
class PlanInSteps:
    """Builds a plan whose later edits depend on what the earlier ones leave."""

    snapshot: Snapshot
    """It shows the edits so far."""
    files: dict[str, bytes | None] = field(default_factory=dict)
    steps: list[Note] = field(default_factory=list)
    left: list[Note] = field(default_factory=list)

    def edit(self, files: Mapping[str, bytes | None], steps: Iterable[Note] = ()) -> None:
        self.files |= files
        self.steps += steps
        self.snapshot = self.snapshot.edited(files) if files else self.snapshot

    def document(self, path: str) -> Document:
        return self.snapshot.loader.document(self.snapshot.tree, path)

    def plan(self, renames: Mapping[str, str] | None = None) -> Plan:
        removals_last = dict(sorted(self.files.items(), key=lambda item: item[1] is None))
        return Plan(removals_last, self.steps, self.left, renames=renames or {})


class _PastWithWorkTree(Past):
    """Also knows the description that a correction replaces, which may not be committed yet."""

    def descriptions(self, path: str) -> Iterator[str]:
        yield from (note.outline.description for note in filter(None, [self._now.document(path)]))
        yield from super().descriptions(path)


def unlist(work: PlanInSteps, paths: Collection[str]) -> None:
    """Removes the entries for these topics. One that also holds a fact or another link stays."""
    listed = [entry for entry in all_entries(work.snapshot.stores) if entry.path in paths]
    work.left += (Note(e.index.path, e.line, "it says more than a link does") for e in listed if not e.stands_alone)
    for index in dict.fromkeys(entry.index for entry in listed if entry.stands_alone):
        require_no_conflict(index)
        own = [entry for entry in listed if entry.index is index and entry.stands_alone]
        edits = list(map(removal, own))
        # Where the text on both sides would run together, a blank line stays between.
        data = safely_edited(index, edits, [edit._replace(text="\n") for edit in edits])
        steps = (Note(index.path, entry.line, f"remove the line for {entry.path}") for entry in own)
        work.edit({index.path: data}, steps)


def update_index(work: PlanInSteps, before: Snapshot, path: str, today: date) -> None:
    """Requotes the description of the topic at `path`, and lists any topic that lost the only link to it."""
    was, now = ({note.path for store in side.stores for note in orphans(store)} for side in (before, work.snapshot))
    old, new = (note.outline.description if (note := side.document(path)) else "" for side in (before, work.snapshot))
    covered = (now - was) | ({path} if new and new != old else set())
    if covered:
        scope = Scope(kinds=frozenset({"described", "added"}), covers=covered.__contains__)
        plan = index_plan(regenerate(work.snapshot, today, scope, _PastWithWorkTree(before)))
        work.edit(plan.files, plan.steps)
