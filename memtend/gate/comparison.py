"""Compares a change with what it starts from, so that it is blocked only for what it introduces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from memtend.checks.context import Change
from memtend.checks.rule import Finding
from memtend.code.files import is_code
from memtend.gate.matching import Known, known_as, recognised
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_staged
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace

_DATE_KEYS = frozenset({*fields.REVIEWED, *fields.EXPIRY})


@dataclass(frozen=True)
class Comparison:
    """Holds both sides of a change. They are checked on one day and under one config, so only their files differ."""

    after: Snapshot
    befores: Sequence[Snapshot]
    """There is one snapshot for each parent. With none, everything is new."""
    touched: frozenset[str]
    """These paths are new, or differ from every parent."""
    removed: frozenset[str]
    find_renames: Callable[[], Mapping[str, str]]
    is_staged: bool = False

    @cached_property
    def renamed(self) -> Mapping[str, str]:
        return self.find_renames() if self.removed else {}

    @cached_property
    def touches_store(self) -> bool:
        sides = [(self.after, self.touched), *((before, self.removed) for before in self.befores if self.removed)]
        return any(side.holds_any(paths) for side, paths in sides)

    @property
    def is_merge(self) -> bool:
        return len(self.befores) > 1

    @cached_property
    def change(self) -> Change:
        """Describes the change in the form that the checks are given."""
        trees = [before.tree for before in self.befores]
        added = frozenset(path for path in self.touched if not any(path in tree.paths for tree in trees))
        alters_code = self.is_merge or bool(self.removed) or any(map(is_code, self.touched))
        lookups = self._store_before, self._file_before, trees, self.after.file
        return Change(added - set(self.renamed.values()), self.removed, self.renamed, *lookups, alters_code)

    def _store_before(self, store: Store) -> Store | None:
        old_stores = self.befores[0].stores if self.befores else []
        return next((old for old in old_stores if old.site.key == store.site.key), None)

    def removed_stores(self) -> list[Store]:
        """Returns the stores that the change removes whole, each without its files."""
        left = {store.site.key for store in self.after.stores}
        gone = (store for before in self.befores[:1] if self.removed for store in before.stores)
        return [Store(store.site, self.after.tree, {}, {}, None) for store in gone if store.site.key not in left]

    def _file_before(self, document: Document) -> Document | None:
        return self.befores[0].file(document.path) if self.befores else None


def staged_change(workspace: Workspace) -> Comparison:
    parents = workspace.git("--staged").parents_of_next_commit()
    return replace(compare_with_commits(of_staged(workspace), parents), is_staged=True)


def compare_with_commits(after: Snapshot, commits: Sequence[str]) -> Comparison:
    """Compares `after`, which is a commit or the staged tree, with these commits."""
    repo, befores = after.workspace.git("checking a commit"), [after.at_commit(commit) for commit in commits]
    touched = frozenset(after.tree.paths)
    for before in befores:
        assert isinstance(after.tree.paths, dict)
        assert isinstance(before.tree.paths, dict)
        touched &= {path for path, facts in after.tree.paths.items() if before.tree.paths.get(path) != facts}
    renames = (repo.renames(commit, after.commit, staged=after.commit is None) for commit in commits)
    return compare(after, befores, touched, lambda: {old: new for found in renames for old, new in found.items()})


def compare(
    after: Snapshot,
    befores: Sequence[Snapshot],
    touched: frozenset[str],
    find_renames: Callable[[], Mapping[str, str]] = dict,
) -> Comparison:
    """Pairs a tree with its parents. Each side looks for the other's stores, so deleting an index stops no check."""
    paths = after.tree.paths
    if removed := frozenset(path for before in befores for path in before.tree.paths if path not in paths):
        after = replace(after, known_sites=[store.site for before in befores for store in before.stores])
    sites = [store.site for store in after.stores]
    return Comparison(after, [replace(before, known_sites=sites) for before in befores], touched, removed, find_renames)


def mark_old(findings: list[Finding], sides: Comparison, today: date) -> list[Finding]:
    """Returns the findings, with those that a parent already had marked as old and no longer blocking."""
    for before in sides.befores:
        pending = [finding for finding in findings if finding.status == "new" and not finding.rule.even_when_old]
        had = recognised(pending, _findings_of_parent(before, sides, pending, today)) if pending else ()
        old = {id(each) for n, each in enumerate(pending) if n in had or _only_dates_changed(each, before, sides)}
        findings = [as_old(finding) if id(finding) in old else finding for finding in findings]
    if sides.is_merge and not sides.touches_store:  # Each parent already reported its own drift.
        return [finding for finding in findings if finding.status != "old"]
    return findings


def findings_fixed(sides: Comparison, today: date, names: Sequence[str]) -> list[Finding]:
    """Returns the findings of the parent that the changed tree no longer has."""
    # Against one side of a merge, all that the other side had fixed would count as well.
    if len(sides.befores) != 1 or not sides.touches_store:
        return []
    focus = sides.touched | sides.removed
    if not (old := run_checks(sides.befores[0], today, names, focus)):
        return []
    left = run_checks(sides.after, today, sorted({f.rule.check for f in old}), focus | {f.path for f in old})
    moved = [replace(finding, path=sides.renamed.get(finding.path, finding.path)) for finding in old]
    stayed = recognised(moved, [known_as(finding.path, finding) for finding in left])
    return [as_old(finding) for n, finding in enumerate(old) if n not in stayed]


def as_old(finding: Finding) -> Finding:
    return replace(finding, blocking=False, status="old")


def _findings_of_parent(before: Snapshot, sides: Comparison, pending: Sequence[Finding], today: date) -> list[Known]:
    """Runs the checks that made the `pending` findings on a parent, and returns its findings under today's paths."""
    names = sorted({finding.rule.check for finding in pending})
    focus = sides.touched | sides.removed | {finding.path for finding in pending}
    # What one side of a merge has removed from the code of the other is that side's doing.
    change = Change(parents=[other.tree for other in sides.befores if other is not before])
    return [
        known_as(sides.renamed.get(old.path, old.path), old) for old in run_checks(before, today, names, focus, change)
    ]


def _only_dates_changed(finding: Finding, before: Snapshot, sides: Comparison) -> bool:
    """Tells whether the change only dated the finding's file, which shows that it is stale but does not make it so."""
    if finding.rule.severity == "error" or finding.path not in sides.touched or finding.cause:
        return False
    old, new = before.document(finding.path), sides.after.document(finding.path)
    return old is not None and new is not None and _content_without_dates(old) == _content_without_dates(new)


def _content_without_dates(document: Document) -> tuple[str, list[tuple[str, str]], int]:
    header = document.header
    values = [(field.key, field.value) for field in header.fields if field.key not in {*_DATE_KEYS, "metadata"}]
    return document.text[header.body_start :].strip(), values, len(header.problems)
