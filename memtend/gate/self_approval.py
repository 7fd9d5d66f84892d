"""Finds where a change edits the config or a baseline, or writes a new suppression."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

from memtend.checks.credentials.allowlist import lines_with_a_pragma
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, read_baseline
from memtend.gate.change import Comparison
from memtend.gate.config import CONFIG, SECRETS_BASELINE, config_in, read_file
from memtend.gate.outcome import SelfApproval
from memtend.gate.suppression import suppressions
from memtend.git.trees import Tree
from memtend.notes import fields
from memtend.notes.document import Document

EDITS_TO_THE_GATE = ("config", "baseline", "secrets-baseline")
T = TypeVar("T")


def edits_to_the_gate(after: Tree, befores: Sequence[Tree]) -> list[SelfApproval]:
    """Only keys and counts are told: a config's values may be patterns that spell out a secret."""
    edits = []
    if sides := _differing(config_in, after, befores):
        (old_name, old), (new_name, new) = (side or ("", {}) for side in sides)
        keys = ", ".join(f"`{key}`" for key in _changed_keys(old, new))
        path = (new_name or old_name or CONFIG).split()[0]
        edits.append(SelfApproval("config", path, 1, f"edits the config: {keys}" if keys else "edits the config"))
    if entries := _differing(lambda tree: Counter(known[:3] for known in read_baseline(tree)) or None, after, befores):
        was, now = Counter(entries[0]), Counter(entries[1])
        message = f"edits the baseline: {(now - was).total():,} added, {(was - now).total():,} removed"
        edits.append(SelfApproval("baseline", BASELINE, 1, message))
    if _differing(lambda tree: read_file(tree, SECRETS_BASELINE), after, befores):
        edits.append(SelfApproval("secrets-baseline", SECRETS_BASELINE, 1, "edits the list of allowed secrets"))
    return edits


def _differing(
    read: Callable[[Tree], T | None], after: Tree, befores: Sequence[Tree]
) -> tuple[T | None, T | None] | None:
    """The old and the new value, unless a parent already had the new one. What cannot be read counts as absent."""

    def leniently(tree: Tree) -> T | None:
        try:
            return read(tree)
        except MemtendError:
            return None

    new, olds = leniently(after), [*map(leniently, befores)] or [None]
    return None if new in olds else (olds[0], new)


def _changed_keys(old: Any, new: Any, depth: int = 2) -> Iterator[str]:
    old, new = (table if isinstance(table, dict) else {} for table in (old, new))
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            inner = list(_changed_keys(old.get(key), new.get(key), depth - 1)) if depth > 1 else []
            yield from [f"{key}.{name}" for name in inner] or [key]


def new_suppressions(sides: Comparison) -> list[SelfApproval]:
    """One that moved with its text is not new. One whose text was rewritten is: it now covers something else."""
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
    """Each with what it covers, which may be a secret: that is compared in memory, and never stored or shown."""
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
