"""Corrects memory. Each call is one run, which `dry_run` previews and `memtend undo` takes back."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from memtend.api import StrPath, as_of, opened, public
from memtend.edit.facts import provenance_of
from memtend.edit.fixes.corrected import Corrected, Correction, correct
from memtend.edit.fixes.frontmatter import plan_describe
from memtend.edit.fixes.merge import plan_merge
from memtend.edit.fixes.move import plan_archive
from memtend.edit.fixes.rewording import plan_remove, plan_replace
from memtend.edit.plan import Plan, Refusal
from memtend.gate.snapshot import Snapshot
from memtend.stores.scopes import ScopeName, known_scope


@public()
def replace(
    topic: str,
    old: str,
    new: str,
    *,
    whole: bool = False,
    until: date | None = None,
    checks: str | Sequence[str] = (),
    source: str = "",
    repo: StrPath = ".",
    scope: ScopeName = "project",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Corrected:
    """Put `new` for the words `old` or, with `whole`, for the whole fact that has them."""
    day, tests = as_of(today), [checks] if isinstance(checks, str) else checks

    def planner(snapshot: Snapshot) -> Plan | Sequence[Refusal]:
        provenance = provenance_of(day, source, until and as_of(until), tests, scope)
        return plan_replace(snapshot, topic, old, new, provenance, whole=whole)

    texts = {"the new text": new, "the source": source, "a check": "\n".join(tests)}
    return correct(opened(repo, code), known_scope(scope), Correction("replace", planner, texts), day, dry_run=dry_run)


@public()
def remove(
    topic: str,
    facts: str | Sequence[str] = (),
    *,
    repo: StrPath = ".",
    scope: ScopeName = "project",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Corrected:
    """Take out facts, each picked out by some of its words."""
    day, picks = as_of(today), [facts] if isinstance(facts, str) else facts
    correction = Correction("remove", lambda snapshot: plan_remove(snapshot, day, topic, picks), {})
    return correct(opened(repo, code), known_scope(scope), correction, day, dry_run=dry_run)


@public()
def merge(
    topic: str,
    into: str,
    *,
    repo: StrPath = ".",
    scope: ScopeName = "project",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Corrected:
    """Move the text of a topic to the end of another, and remove the first."""
    day = as_of(today)
    correction = Correction("merge", lambda snapshot: plan_merge(snapshot, day, topic, into), {})
    return correct(opened(repo, code), known_scope(scope), correction, day, dry_run=dry_run)


@public()
def archive(
    topic: str,
    *,
    repo: StrPath = ".",
    scope: ScopeName = "project",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Corrected:
    """Move a topic to the store's archive, and take it out of the index."""
    day = as_of(today)
    correction = Correction("archive", lambda snapshot: plan_archive(snapshot, day, topic), {})
    return correct(opened(repo, code), known_scope(scope), correction, day, dry_run=dry_run)


@public()
def describe(
    topic: str,
    description: str,
    *,
    repo: StrPath = ".",
    scope: ScopeName = "project",
    dry_run: bool = False,
    today: date | None = None,
    code: StrPath | None = None,
) -> Corrected:
    """Give a topic a new description."""
    day, texts = as_of(today), {"the description": description}
    correction = Correction("describe", lambda snapshot: plan_describe(snapshot, day, topic, description), texts)
    return correct(opened(repo, code), known_scope(scope), correction, day, dry_run=dry_run)
