"""Screens each commit for credentials, since removing one later does not take it out of git."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from memtend import limits
from memtend.checks.credentials import CREDENTIAL, finding_in_name, findings_in, screen_for
from memtend.checks.rule import UNREADABLE, Finding
from memtend.errors import MemtendError, UnreadableError
from memtend.gate.config import SECRETS_BASELINE, read_file
from memtend.gate.excuses import ignores_credentials, lines_excused_in_place, settings_before, too_late, values_in
from memtend.gate.findings import apply_settings
from memtend.gate.matching import fingerprint
from memtend.gate.snapshot import Snapshot
from memtend.git.log import Commit, FileChange, commits
from memtend.git.repo import SYMLINK, Repo
from memtend.git.trees import EditedTree, GitTree, TooLargeError, Tree
from memtend.notes.document import Document, Screen, is_markdown
from memtend.notes.source import is_binary
from memtend.progress import tracked
from memtend.stores.sites import may_reveal_a_store
from memtend.stores.store import Site
from memtend.text.globs import matches
from memtend.text.paths import is_within, within

FETCH_ADVICE = (
    "The clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
)


Excuses = Literal["base", "parent", "server", "head"]
"""Whose config and `ignore-file` comments can excuse a credential: those of a pull request's base, of each commit's
parent in a push, or of the server. History that was accepted long ago goes by today's config, and by its own files."""


def secrets_in_commits(
    head: Snapshot,
    revisions: Sequence[str],
    excuses: Excuses,
    bases: Sequence[str] = (),
    blocking: Sequence[Finding] = (),
) -> list[Finding]:
    """Credentials that these commits added, each with its first commit.

    Left out are those that a base already held, and those that `head` reports as `blocking` or allows with a pragma.
    """
    repo = head.workspace.git("screening history")
    history = list(commits(repo, revisions))[::-1]
    if repo.shallow and any(not commit.parents for commit in history):
        raise MemtendError(f"some of the commits to screen are not in this clone. {FETCH_ADVICE}")
    is_given = excuses in ("server", "head")
    wide = head if is_given else head.under(replace(settings_before(head, _trees(head, bases)), include=(), exclude=()))
    changed = {change.path for commit in history for change in commit.changes}
    ends = [wide, *map(wide.at_commit, bases)]
    settled = cache(lambda: _settled_values(ends, changed, None if excuses == "head" else blocking))
    reported: set[tuple[str, str]] = set()
    found: list[Finding] = []
    for commit, document, sites in _suspects(wide, history, ends):
        path = document.path
        unreported = {(path, value) for value in values_in(document) - settled()} - reported
        if document.secrets and not unreported:
            continue
        before = _trees(head, commit.parents if excuses == "parent" else bases)
        snapshot = replace(head.at_commit(commit.id), known_sites=sites)
        snapshot = snapshot if is_given else snapshot.under(settings_before(head, before))
        if not (store := snapshot.store_of(path)):
            continue
        if not document.secrets:
            found.append(_unscreened(document, commit))
        own = _lines_not_in_its_own_baseline(snapshot, document) if excuses == "head" else None
        leaks = [finding for finding in findings_in(document, snapshot.settings) if own is None or finding.line in own]
        earlier = [snapshot.loader.document(tree, path) for tree in before if path in tree.paths]
        was_ignored = excuses == "head" or ignores_credentials(earlier)
        for finding in apply_settings(snapshot, store, leaks, heeds_ignore_file=was_ignored):
            if new := {(path, value) for value in values_in(document, finding.line)} & unreported:
                reported |= new
                unreported -= new
                is_held = any(value in values_in(wide.document(path)) for _, value in new)
                found.append(_in_commit(finding, commit, too_late(finding).hint if is_held else ""))
    return [*found, *_in_names(head, history)]


def _trees(head: Snapshot, commits: Sequence[str]) -> list[Tree]:
    return [head.workspace.commit_tree(commit) for commit in commits]


def _settled_values(ends: Sequence[Snapshot], paths: set[str], blocking: Sequence[Finding] | None) -> set[str]:
    """What a base held, and what the head answers for. With None for `blocking`, that is all that it holds."""
    head, *bases = ends
    values = {value for base in bases for path in paths for value in values_in(base.document(path))}
    for document in filter(None, map(head.document, paths)):
        lines = {
            finding.line for finding in blocking or () if (finding.path, finding.rule) == (document.path, CREDENTIAL)
        }
        for line in [None] if blocking is None else lines | lines_excused_in_place(document):
            values |= values_in(document, line)
    return values


def _in_names(head: Snapshot, history: Sequence[Commit]) -> Iterator[Finding]:
    for commit in history:
        for path in (change.path for change in commit.changes if change.status == "A"):
            if path not in head.tree.paths and (masked := head.loader.masked(path)) != path:
                stores = head.at_commit(commit.id).stores
                if any(path in store.leaky_names for store in stores):
                    finding = finding_in_name(path, masked)
                    yield _in_commit(replace(finding, fingerprint=fingerprint(finding, None)), commit)


def _lines_not_in_its_own_baseline(snapshot: Snapshot, document: Document) -> set[int] | None:
    """None if that commit's baseline is broken, which nobody can fix any more."""
    try:
        settings = replace(snapshot.settings, secrets_baseline=read_file(snapshot.tree, SECRETS_BASELINE) or b"")
        return {finding.line for finding in findings_in(document, settings)}
    except MemtendError:
        return None


def _suspects(
    head: Snapshot, history: Sequence[Commit], ends: Sequence[Snapshot]
) -> Iterator[tuple[Commit, Document, list[Site]]]:
    """Each version of a file near a store that holds a secret or cannot be read, with the stores known by then.

    Listing a commit's tree costs far more than screening what it wrote, so that is done only where a store
    may have begun.
    """
    repo, screen = head.workspace.git("screening history"), screen_for(head.settings)
    sites = {store.site.key: store.site for end in reversed(ends) for store in end.stores}
    for commit in tracked(history, "Screening history", "commits"):
        added = (change.path for change in commit.changes if change.status == "A" and may_reveal_a_store(change.path))
        if any(not any(_may_hold(site, path) for site in sites.values()) for path in added):
            sites = {store.site.key: store.site for store in head.at_commit(commit.id).stores} | sites
        for change in commit.changes:
            is_written = change.status != "D" and change.mode != SYMLINK
            if is_written and any(_may_hold(site, change.path) for site in sites.values()):
                if len(commit.parents) == 1 and adds_no_secret(repo, change, screen):
                    continue
                document = _version(repo, change, screen)
                if document.secrets or (not document.source.text and document.error):
                    yield commit, document, list(sites.values())


def _may_hold(site: Site, path: str) -> bool:
    if site.layout.is_instructions:
        return is_markdown(path)  # It may be imported.
    if not matches(within(path, site.root), site.layout.members):
        return False
    return is_within(path, site.root) and (not site.shared_folder or is_markdown(path) or may_reveal_a_store(path))


def _version(repo: Repo, change: FileChange, screen: Screen) -> Document:
    """Kept out of the loader, which would hold every version of every file until the end."""
    tree = GitTree(repo, {change.path: (change.mode, change.blob)})
    document = Document(tree, change.path, screen)
    if document.source.text or not document.error:
        return document
    try:
        data = tree.read(change.path)
    except TooLargeError:
        return document
    except UnreadableError as error:
        raise MemtendError(f"{change.path}: {error}, so its history cannot be screened; clone with no filter") from None
    if is_binary(data):
        return document
    # A note in a legacy encoding shows its secrets all the same.
    return Document(EditedTree(tree, {change.path: data.decode("latin-1").encode()}), change.path, screen)


def _in_commit(finding: Finding, commit: Commit, hint: str = "") -> Finding:
    short = commit.id[:12]
    start = f"{short}^" if commit.parents else "--root"
    return replace(
        finding,
        message=f"{finding.message}, in commit {short}",
        hint=hint
        or "It is gone from the files, but stays in the history. Rotate it if it was ever pushed, "
        f"and take it out of that commit: `git rebase -i {start}`.",
        fingerprint=f"{finding.fingerprint}-{short}-{finding.line}",
        commit=commit.id,
    )


def _unscreened(document: Document, commit: Commit) -> Finding:
    """It does not block, or fixing the file would not be enough to pass."""
    short = commit.id[:12]
    message = f"in commit {short} it could not be screened for credentials: {document.error}"
    finding = UNREADABLE.finding(document.path, 1, message, f"Look at it by hand: `git show {short}`.", blocking=False)
    return replace(finding, fingerprint=f"{fingerprint(finding, None)}-{short}", commit=commit.id)


_LONG = 4_000
_AROUND = 4
_LISTED = (b"-", b"*", b"|", b" ", b"\t")


def adds_no_secret(repo: Repo, change: FileChange, screen: Screen) -> bool:
    """True only if its new lines hold none, with their neighbours and with whatever heads their list or table."""
    try:
        new = repo.blobs.read(change.blob, limits.FILE_BYTES) if change.old_blob else None
        if (
            not new
            or len(new) < _LONG
            or b"\0" in new
            or not (old := repo.blobs.read(change.old_blob, limits.FILE_BYTES))
        ):
            return False
        lines, known = new.split(b"\n"), set(old.split(b"\n"))
        kept: set[int] = set()
        for number in [number for number, line in enumerate(lines) if line not in known]:
            head = number
            while head and head not in kept and lines[head].startswith(_LISTED):
                head -= 1
            for at in (head, number):
                kept.update(range(max(0, at - _AROUND), min(len(lines), at + _AROUND + 1)))
        return not screen(b"\n".join(lines[number] for number in sorted(kept)).decode())
    except (UnreadableError, UnicodeDecodeError):
        return False
