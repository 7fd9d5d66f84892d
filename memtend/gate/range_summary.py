"""What a reviewer of a range or a push wants to know besides its findings: what it fixed, and what it excused."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from memtend.checks.rule import Finding
from memtend.gate.change import Comparison
from memtend.gate.config import CONFIG
from memtend.gate.outcome import Outcome, SelfApproval
from memtend.gate.self_approval import edits_to_the_gate, new_suppressions


def summarise(
    sides: Comparison, findings: Sequence[Finding], gone: Sequence[Finding]
) -> tuple[list[Finding], list[SelfApproval]]:
    edits = edits_to_the_gate(sides.after.tree, [before.tree for before in sides.befores])
    suppressions = new_suppressions(sides) if sides.touches_store else []
    # A block that was edited and still has its fault gets a new fingerprint, but nothing was fixed.
    again = {(new.path, new.rule, new.message) for new in findings if new.status == "new"}
    fixed = [
        old
        for old in gone
        if (sides.renamed.get(old.path, old.path), old.rule, old.message) not in again
        and not any(_explains(suppression, old, sides.renamed) for suppression in suppressions)
    ]
    return fixed, [*edits, *suppressions]


def _explains(suppression: SelfApproval, gone: Finding, renamed: Mapping[str, str]) -> bool:
    """A finding that was silenced is not fixed."""
    paths = {renamed.get(path, path) for path in (gone.path, *gone.related)}
    names = suppression.silences
    return suppression.path in paths and (not names or not names.isdisjoint({gone.rule.id, gone.rule.check}))


def with_excused(outcome: Outcome, unedited: Outcome) -> Outcome:
    """Adds what a range's edits to the config and baselines let through. `unedited` was judged without them."""
    if not (outcome.snapshot.stores or outcome.touches_store or unedited.snapshot.stores or unedited.touches_store):
        return replace(outcome, self_approvals=(), fixed=())
    approvals = [*outcome.self_approvals, *_excused(outcome, unedited)]
    return replace(outcome, self_approvals=approvals)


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
