"""What a reviewer of a range or a push wants to know besides its findings: what it fixed, and what it excused."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from memtend.checks.rule import Finding
from memtend.gate.change import Parent
from memtend.gate.config import CONFIG
from memtend.gate.findings import find
from memtend.gate.matching import Known, recognised, without_ordinal
from memtend.gate.outcome import Outcome, Review, SelfApproval
from memtend.gate.self_approval import edits_to_the_gate, new_suppressions
from memtend.gate.snapshot import Snapshot


def review(outcome: Outcome, parents: Sequence[Parent], today: date, names: Sequence[str]) -> Review:
    after = outcome.snapshot
    edits = edits_to_the_gate(after.tree, [parent.tree for parent in parents])
    if not outcome.touches_store:
        return Review(self_approvals=edits)
    sites = [store.site for store in after.stores]
    befores = [after.at(parent.tree, parent.commit, sites) for parent in parents]
    touched = frozenset.intersection(frozenset(after.tree.paths), *(parent.touched for parent in parents))
    removed = frozenset(path for parent in parents for path in parent.tree.paths if path not in after.tree.paths)
    renamed = {old: new for parent in parents for old, new in parent.renames().items()} if removed else {}
    suppressions = new_suppressions(after, befores, touched | removed, renamed)
    # Against one side of a merge, all that the other side had fixed would count as well.
    gone = _gone(after, befores[0], touched | removed, renamed, today, names) if len(befores) == 1 else []
    # A block that was edited and still has its fault gets a new fingerprint, but nothing was fixed.
    again = {(new.path, new.rule, new.message) for new in outcome.findings if new.status == "new"}
    fixed = [
        old
        for old in gone
        if (renamed.get(old.path, old.path), old.rule, old.message) not in again
        and not any(_explains(suppression, old, renamed) for suppression in suppressions)
    ]
    return Review(fixed, [*edits, *suppressions])


def _gone(
    after: Snapshot,
    before: Snapshot,
    focus: frozenset[str],
    renamed: Mapping[str, str],
    today: date,
    names: Sequence[str],
) -> list[Finding]:
    """Both sides are judged on one day and under one config, so neither can make a finding go."""
    if not (old := find(before, today, names, focus)):
        return []
    left = find(after, today, sorted({finding.rule.check for finding in old}), focus | {f.path for f in old})
    moved = [replace(finding, path=renamed.get(finding.path, finding.path)) for finding in old]
    stayed = recognised(moved, [Known(f.path, f.rule.id, without_ordinal(f.fingerprint)) for f in left])
    return [replace(finding, blocking=False, status="old") for n, finding in enumerate(old) if n not in stayed]


def _explains(suppression: SelfApproval, gone: Finding, renamed: Mapping[str, str]) -> bool:
    """A finding that was silenced is not fixed."""
    paths = {renamed.get(path, path) for path in (gone.path, *gone.related)}
    names = suppression.silences
    return suppression.path in paths and (not names or not names.isdisjoint({gone.rule.id, gone.rule.check}))


def with_excused(outcome: Outcome, unedited: Outcome) -> Outcome:
    """Adds what a range's edits to the config and baselines let through. `unedited` was judged without them."""
    if not (outcome.snapshot.stores or outcome.touches_store or unedited.snapshot.stores or unedited.touches_store):
        return replace(outcome, review=Review())
    approvals = [*outcome.self_approvals, *_excused(outcome, unedited)]
    return replace(outcome, review=replace(outcome.review or Review(), self_approvals=approvals))


def _excused(outcome: Outcome, unedited: Outcome) -> Iterator[SelfApproval]:
    config = next((edit.path for edit in outcome.self_approvals if edit.kind == "config"), CONFIG)
    checked = {path for store in outcome.snapshot.stores for path in store.documents}
    for store in unedited.snapshot.stores:
        if dropped := len(store.documents.keys() - checked):
            share = "the whole store" if dropped == len(store.documents) else f"{dropped:,} of the files in"
            yield SelfApproval("excused", config, 1, f"takes {share} `{store.root or '.'}` out of the checks")
    blocking = {(finding.path, finding.line, finding.rule.id) for finding in outcome.blocking}
    for finding in unedited.blocking:
        if (finding.path, finding.line, finding.rule.id) not in blocking:
            where = f" in commit {finding.commit[:12]}" if finding.commit else ""
            message = f"`{finding.rule.id}`{where} would block, but for this change's edits to the config or baselines"
            yield SelfApproval("excused", finding.path, finding.line, message)
