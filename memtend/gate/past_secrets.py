"""Screens each commit of a range for credentials, since removing one later does not take it out of git."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memtend.checks.credentials import findings_in
from memtend.checks.rule import Finding
from memtend.gate.findings import settled
from memtend.gate.snapshot import Snapshot
from memtend.git.log import commits
from memtend.store.document import Document
from memtend.store.paths import is_within
from memtend.store.sites import may_reveal_a_store


def secrets_in_commits(head: Snapshot, revisions: Sequence[str], base: str | None = None) -> list[Finding]:
    """Credentials that these commits added and that `head` no longer holds, each with its first commit.

    One that `head` still holds is judged there, where a pragma may since have allowed it. One that `base`
    already held is not the range's doing.
    """
    repo = head.place.git("screening history")
    before = head.at_commit(base) if base else None
    roots = {store.root for store in head.stores}
    reported: set[str] = set()
    found: list[Finding] = []
    for commit in reversed(list(commits(repo, revisions))):
        written = [change.path for change in commit.changes if change.status != "D"]
        if not any(may_reveal_a_store(path) or any(is_within(path, root) for root in roots) for path in written):
            continue
        snapshot = replace(head.at_commit(commit.id), known_sites=[store.site for store in head.stores])
        roots |= {store.root for store in snapshot.stores}
        for path in written:
            store = snapshot.store_of(path)
            if not store or not (document := store.documents[path]).secrets:
                continue
            excused = _values(head.document(path)) | _values(before.document(path) if before else None)
            for finding in settled(snapshot, store, findings_in(document, head.settings)):
                values = _values(document, finding.line) - excused - reported
                if values and not _moved(values, head, path):
                    reported |= values
                    found.append(_in_commit(finding, commit.id))
    return found


def _values(document: Document | None, line: int | None = None) -> set[str]:
    """Compared in memory, and never stored or shown."""
    if document is None:
        return set()
    start, end = document.source.span(line) if line else (0, len(document.source.text))
    return {document.source.text[s.start : s.end] for s in document.secrets if s.start < end and s.end > start}


def _moved(values: Iterable[str], head: Snapshot, path: str) -> bool:
    """Whether the file was renamed and `head` holds the values under another name."""
    if path in head.tree.paths:
        return False
    held = {value for store in head.stores for document in store.documents.values() for value in _values(document)}
    return held.issuperset(values)


def _in_commit(finding: Finding, commit: str) -> Finding:
    return replace(
        finding,
        message=f"{finding.message}, in commit {commit[:12]}",
        hint="A later commit removed it, but it stays in the history. Rotate it if it was ever pushed, "
        f"and rewrite the commit: `git rebase -i {commit[:12]}^`.",
        fingerprint=f"{finding.fingerprint}-{commit[:12]}-{finding.line}",
        commit=commit,
    )
