"""Finds where a change edits the config or a baseline, or writes a new suppression."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

from memtend.checks.credentials import lines_with_a_pragma
from memtend.checks.rule import Finding
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, read_baseline
from memtend.gate.comparison import Comparison
from memtend.gate.config import CONFIG, SECRETS_BASELINE, config_in, read_file
from memtend.gate.modes import Outcome
from memtend.gate.run import run_checks
from memtend.gate.suppression import SelfApproval, settled_lines, settling_digest, suppressions
from memtend.git.trees import Tree
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.stores.settings import EVIDENCE

EDITS_TO_THE_GATE = ("config", "baseline", "secrets-baseline")
T = TypeVar("T")


def fixes_and_approvals(
    sides: Comparison, findings: Sequence[Finding], gone: Sequence[Finding], settled: Iterable[SelfApproval]
) -> tuple[list[Finding], list[SelfApproval]]:
    """Returns the `gone` findings that were really fixed, and the ways in which the change loosens the gate."""
    edits = _config_and_baseline_edits(sides.after.tree, [before.tree for before in sides.befores])
    suppressions = [*(_new_suppressions(sides) if sides.touches_store else ()), *settled]
    # A block that was edited and still has its fault gets a new fingerprint, but nothing was fixed.
    again = {(new.path, new.rule, new.message) for new in findings if new.status == "new"}
    fixed = [
        old
        for old in gone
        if (sides.renamed.get(old.path, old.path), old.rule, old.message) not in again
        and not any(_silences(suppression, old, sides.renamed) for suppression in suppressions)
    ]
    return fixed, [*edits, *suppressions]


def settled_by_new_records(sides: Comparison, today: date, names: Sequence[str]) -> Iterator[SelfApproval]:
    """Yields each finding that a record of this change settles, so that a reviewer can disagree."""
    if EVIDENCE not in sides.touched:
        return
    records = sides.after.records
    old = {(each.fact, mark) for before in sides.befores for each in before.records.all for mark in each.settled}
    new = {(each.fact, mark) for each in records.all for mark in each.settled} - old
    notes = {fact.path for fact, own in records.by_fact.items() if any(each.settled for each in own)} if new else ()
    for finding in run_checks(sides.after, today, names, frozenset(notes), settles=False) if notes else ():
        for line in settled_lines(finding, records):
            if (records.of_line(finding.path, line)[0].fact, settling_digest(finding)) in new:
                message = f"records that this fact holds, which settles `{finding.rule.id}`: it {finding.message}"
                yield SelfApproval("settled", finding.path, line, message, frozenset({finding.rule.id}))


def with_excused(outcome: Outcome, unedited: Outcome) -> Outcome:
    """Adds what a range's edits to the config and baselines let through. `unedited` was checked without them."""
    if not (outcome.snapshot.stores or outcome.touches_store or unedited.snapshot.stores or unedited.touches_store):
        return replace(outcome, self_approvals=(), fixed=())
    return replace(outcome, self_approvals=[*outcome.self_approvals, *_excused_by_edits(outcome, unedited)])


def _config_and_baseline_edits(after: Tree, befores: Sequence[Tree]) -> list[SelfApproval]:
    """Describes the edits by keys and counts alone, since a config's values may be patterns that spell out a secret."""
    edits = []
    if sides := _if_edited(config_in, after, befores):
        (old_name, old), (new_name, new) = (side or ("", {}) for side in sides)
        keys = ", ".join(f"`{key}`" for key in _changed_keys(old, new))
        path = (new_name or old_name or CONFIG).split()[0]
        edits.append(SelfApproval("config", path, 1, f"edits the config: {keys}" if keys else "edits the config"))
    if entries := _if_edited(lambda tree: Counter(known[:3] for known in read_baseline(tree)) or None, after, befores):
        was, now = Counter(entries[0]), Counter(entries[1])
        message = f"edits the baseline: {(now - was).total():,} added, {(was - now).total():,} removed"
        edits.append(SelfApproval("baseline", BASELINE, 1, message))
    if _if_edited(lambda tree: read_file(tree, SECRETS_BASELINE), after, befores):
        edits.append(SelfApproval("secrets-baseline", SECRETS_BASELINE, 1, "edits the list of allowed secrets"))
    return edits


def _if_edited(
    read: Callable[[Tree], T | None], after: Tree, befores: Sequence[Tree]
) -> tuple[T | None, T | None] | None:
    """Returns the old and the new value, or None if a parent had the new one. A broken file counts as absent."""

    def leniently(tree: Tree) -> T | None:
        try:
            return read(tree)
        except MemtendError:
            return None

    new, olds = leniently(after), [*map(leniently, befores)] or [None]
    return None if new in olds else (olds[0], new)


def _changed_keys(old: Any, new: Any, depth: int = 2) -> Iterator[str]:
    """Yields the dotted keys whose values differ between two tables, down to `depth` levels."""
    old, new = (table if isinstance(table, dict) else {} for table in (old, new))
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            inner = list(_changed_keys(old.get(key), new.get(key), depth - 1)) if depth > 1 else []
            yield from [f"{key}.{name}" for name in inner] or [key]


def _new_suppressions(sides: Comparison) -> list[SelfApproval]:
    """Returns the suppressions that the change adds. One that only moved is old, but one whose text changed is new."""
    old: Counter[Hashable] = Counter()
    changed = sorted(sides.touched | sides.removed)
    for before in sides.befores:
        documents = filter(None, map(before.document, changed))
        old |= Counter(key for d in documents for key, _ in _suppressions_in(d, sides.renamed.get(d.path, d.path)))
    found = []
    for document in filter(None, map(sides.after.document, changed)):
        for key, approval in _suppressions_in(document, document.path):
            old[key] -= 1
            if old[key] < 0:
                found.append(approval)
    return sorted(found, key=lambda approval: (approval.path, approval.line))


def _suppressions_in(document: Document, latest_path: str) -> Iterator[tuple[Hashable, SelfApproval]]:
    """Yields each suppression with a key made of the text that it covers. That may be a secret, so never show it."""
    path, source = document.path, document.source
    for ignore in suppressions(document):
        what = ", ".join(f"`{name}`" for name in sorted(ignore.names)) or "every rule but `credential`"
        covered = " ".join(source.lines(ignore.covers[0], ignore.covers[-1]).split()) if ignore.covers else latest_path
        message = f"silences {what} for {'one block' if ignore.covers else 'the whole file'}"
        yield (ignore.names, covered), SelfApproval("ignore", path, ignore.line, message, ignore.names)
    lines = source.text.split("\n")
    for number in sorted(lines_with_a_pragma(source.text)):
        approval = SelfApproval("pragma", path, number, "allows a secret with a pragma", frozenset({"credential"}))
        yield tuple(lines[number - 1 : number]), approval
    if field := document.header.get(*fields.SEPARATE_FROM):
        for other in field.items:
            message = f"declares itself a separate subject from `{other}`"
            approval = SelfApproval("separate-from", path, field.line, message, frozenset({"duplicate-topic"}))
            yield (latest_path, other), approval


def _silences(suppression: SelfApproval, gone: Finding, renamed: Mapping[str, str]) -> bool:
    """Tells whether the finding may be gone only because this suppression hides it."""
    paths = {renamed.get(path, path) for path in (gone.path, *gone.related)}
    names = suppression.silences
    return suppression.path in paths and (not names or not names.isdisjoint({gone.rule.id, gone.rule.check}))


def _excused_by_edits(outcome: Outcome, unedited: Outcome) -> Iterator[SelfApproval]:
    """Yields the files and the blocking findings that `unedited` has and `outcome` lacks."""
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
