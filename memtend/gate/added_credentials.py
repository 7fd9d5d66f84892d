"""Finds the credentials that a change adds, in each of its commits, since removing one later leaves it in git.

A change cannot excuse its own credential by loosening the gate: only the config, `.secrets.baseline` and `ignore-file`
comments that were there before count. A pragma or a comment on the credential's own block does excuse it, and the
report then says so.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from memtend import limits
from memtend.checks.credentials import (
    CREDENTIAL,
    finding_in_name,
    findings_in,
    lines_with_a_pragma,
    pass_harmless_passwords,
    screen_for,
)
from memtend.checks.rule import UNREADABLE, Finding
from memtend.errors import MemtendError, UnreadableError
from memtend.gate.comparison import Comparison
from memtend.gate.config import SECRETS_BASELINE, read_file
from memtend.gate.findings import apply_settings
from memtend.gate.matching import fingerprint
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import SelfApproval, suppressions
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

_EXCUSE_HINT = (
    "Remove the value, and rotate it if it was ever pushed. "
    "A setting or an `ignore-file` comment excuses it only if an earlier change made that."
)
FETCH_ADVICE = (
    "The clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
)
Excuses = Literal["base", "parent", "server", "head"]
"""This says whose config and `ignore-file` comments can excuse a credential: those of a pull request's base, of each
commit's parent in a push, or of the server. With "head", today's config and each commit's own files count."""
_LONG_FILE_BYTES = 4_000
_CONTEXT_LINES = 4
_LIST_OR_TABLE_STARTS = (b"-", b"*", b"|", b" ", b"\t")


def refuse_own_excuses(
    sides: Comparison, strict: Snapshot, findings: list[Finding]
) -> tuple[list[Finding], list[SelfApproval]]:
    """Returns a staged change's findings plus the credentials that only its own edits to the gate hid, and also the
    places where it marks a new credential as allowed. `strict` is the staged tree under the earlier config."""
    added: list[Finding] = []
    excused: list[SelfApproval] = []
    for store in strict.stores:
        added += [_name_finding(path, masked) for path, masked in store.leaky_names.items() if path in sides.touched]
        for path in sorted(sides.touched.intersection(store.documents)):
            if not (document := store.documents[path]).secrets:
                continue
            old_path = next((old for old, new in sides.renamed.items() if new == path), path)
            earlier = [*filter(None, (before.file(old_path) for before in sides.befores))]
            old = {value for version in earlier for value in _values_in(version)}
            leaks = findings_in(document, strict.settings, next(iter(earlier), None))
            leaks = pass_harmless_passwords(leaks, document, store, strict.own_code, sides.change.parents)
            new = [finding for finding in leaks if _values_in(document, finding.line) - old]
            added += apply_settings(strict, store, new, heeds_ignore_file=_has_ignore_file(earlier))
            for line in sorted(_lines_excused_in_place(document)):
                if _values_in(document, line) - old:
                    excused.append(SelfApproval("pragma", path, line, "adds a credential, and marks it as allowed"))
    blocked = {(finding.path, finding.line) for finding in findings if finding.rule is CREDENTIAL and finding.blocking}
    refused = {(f.path, f.line): f for f in added if f.blocking and (f.path, f.line) not in blocked}
    kept = [f for f in findings if f.rule is not CREDENTIAL or (f.path, f.line) not in refused]
    return [*map(_with_excuse_hint, refused.values()), *kept], excused


def secrets_in_commits(
    head: Snapshot,
    revisions: Sequence[str],
    excuses: Excuses,
    bases: Sequence[str] = (),
    blocking: Sequence[Finding] = (),
) -> list[Finding]:
    """Returns findings for the credentials that these commits added, each with the first commit that has it.

    It leaves out those that a base already held, and those that `head` reports as `blocking` or allows with a pragma.
    """
    repo = head.workspace.git("screening history")
    history = list(commits(repo, revisions))[::-1]
    if repo.shallow and any(not commit.parents for commit in history):
        raise MemtendError(f"some of the commits to screen are not in this clone. {FETCH_ADVICE}")
    uses_head_settings = excuses in ("server", "head")
    wide = head  # It must cover every file that any commit's settings may put in a store.
    if not uses_head_settings:
        wide = head.under(replace(head.settings_before(_commit_trees(head, bases)), include=(), exclude=()))
    changed = {change.path for commit in history for change in commit.changes}
    ends = [wide, *map(wide.at_commit, bases)]
    accounted_for = cache(lambda: _values_accounted_for(ends, changed, None if excuses == "head" else blocking))
    reported: set[tuple[str, str]] = set()
    found: list[Finding] = []
    for commit, document, sites in _suspect_versions(wide, history, ends):
        path = document.path
        unreported = {(path, value) for value in _values_in(document) - accounted_for()} - reported
        if document.secrets and not unreported:
            continue
        before = _commit_trees(head, commit.parents if excuses == "parent" else bases)
        snapshot = replace(head.at_commit(commit.id), known_sites=sites)
        snapshot = snapshot if uses_head_settings else snapshot.under(head.settings_before(before))
        if not (store := snapshot.store_of(path)):
            continue
        if not document.secrets:
            found.append(_unreadable_in(document, commit))
        own = _unbaselined_lines(snapshot, document) if excuses == "head" else None
        leaks = [finding for finding in findings_in(document, snapshot.settings) if own is None or finding.line in own]
        seeded = _commit_trees(head, commit.parents) if excuses == "head" else before
        leaks = [f for f in pass_harmless_passwords(leaks, document, store, snapshot.own_code, seeded) if f.blocking]
        earlier = [snapshot.loader.document(tree, path) for tree in before if path in tree.paths]
        was_ignored = excuses == "head" or _has_ignore_file(earlier)
        for finding in apply_settings(snapshot, store, leaks, heeds_ignore_file=was_ignored):
            if new := {(path, value) for value in _values_in(document, finding.line)} & unreported:
                reported |= new
                unreported -= new
                is_still_there = any(value in _values_in(wide.document(path)) for _, value in new)
                found.append(_attributed_to(finding, commit, _with_excuse_hint(finding).hint if is_still_there else ""))
    return [*found, *_credentials_in_old_names(head, history)]


def _suspect_versions(
    head: Snapshot, history: Sequence[Commit], ends: Sequence[Snapshot]
) -> Iterator[tuple[Commit, Document, list[Site]]]:
    """Yields each version of a store's file that holds a secret or cannot be read, with the stores known by then.

    Listing a commit's tree costs far more than screening what it wrote, so that is done only where a store
    may have begun.
    """
    repo, screen = head.workspace.git("screening history"), screen_for(head.settings)
    sites = {store.site.key: store.site for end in reversed(ends) for store in end.stores}
    for commit in tracked(history, "Screening history", "commits"):
        added = (change.path for change in commit.changes if change.status == "A" and may_reveal_a_store(change.path))
        if any(not any(_may_be_in_store(site, path) for site in sites.values()) for path in added):
            sites = {store.site.key: store.site for store in head.at_commit(commit.id).stores} | sites
        for change in commit.changes:
            is_written = change.status != "D" and change.mode != SYMLINK
            if is_written and any(_may_be_in_store(site, change.path) for site in sites.values()):
                if len(commit.parents) == 1 and _adds_no_secret(repo, change, screen):
                    continue
                document = _read_version(repo, change, screen)
                if document.secrets or (not document.source.text and document.error):
                    yield commit, document, list(sites.values())


def _credentials_in_old_names(head: Snapshot, history: Sequence[Commit]) -> Iterator[Finding]:
    """Yields findings for credentials in the names of files that these commits added and the head no longer has."""
    for commit in history:
        for path in (change.path for change in commit.changes if change.status == "A"):
            if path not in head.tree.paths and (masked := head.loader.masked(path)) != path:
                stores = head.at_commit(commit.id).stores
                if any(path in store.leaky_names for store in stores):
                    yield _attributed_to(_name_finding(path, masked), commit)


def _values_accounted_for(ends: Sequence[Snapshot], paths: set[str], blocking: Sequence[Finding] | None) -> set[str]:
    """Returns the credentials that a base held, or the head blocks or allows (all of its own, with no `blocking`)."""
    head, *bases = ends
    values = {value for base in bases for path in paths for value in _values_in(base.document(path))}
    for document in filter(None, map(head.document, paths)):
        lines = {each.line for each in blocking or () if each.path == document.path and each.rule is CREDENTIAL}
        for line in [None] if blocking is None else lines | _lines_excused_in_place(document):
            values |= _values_in(document, line)
    return values


def _values_in(document: Document | None, line: int | None = None) -> set[str]:
    """Returns the credentials of a file or of one line. They are compared in memory, and never stored or shown."""
    if document is None:
        return set()
    start, end = document.source.span(line) if line else (0, len(document.source.text))
    return {document.source.text[s.start : s.end] for s in document.secrets if s.start < end and s.end > start}


def _lines_excused_in_place(document: Document) -> set[int]:
    """Returns the lines with a credential that a pragma, or a comment on their block, lets pass."""
    lines = {document.source.line_at(secret.start) for secret in document.secrets}
    comments = [each for each in suppressions(document) if each.covers] if lines else []
    commented = {line for line in lines if any(each.silences(CREDENTIAL, line) for each in comments)}
    return commented | (lines & lines_with_a_pragma(document.source.text))


def _unbaselined_lines(snapshot: Snapshot, document: Document) -> set[int] | None:
    """Returns the lines with credentials that the commit's own `.secrets.baseline` lacks, or None if that is broken."""
    try:
        settings = replace(snapshot.settings, secrets_baseline=read_file(snapshot.tree, SECRETS_BASELINE) or b"")
        return {finding.line for finding in findings_in(document, settings)}
    except MemtendError:
        return None


def _has_ignore_file(versions: Sequence[Document]) -> bool:
    """Tells whether any of these versions has an `ignore-file` comment that silences credentials."""
    comments = (comment for version in versions for comment in suppressions(version))
    return any(not comment.covers and comment.silences(CREDENTIAL, 1) for comment in comments)


def _may_be_in_store(site: Site, path: str) -> bool:
    if site.layout.is_instructions:
        return is_markdown(path)  # An instruction file may import any Markdown file.
    if not matches(within(path, site.root), site.layout.members):
        return False
    return is_within(path, site.root) and (not site.shared_folder or is_markdown(path) or may_reveal_a_store(path))


def _adds_no_secret(repo: Repo, change: FileChange, screen: Screen) -> bool:
    """Tells quickly whether an edit to a long file is clean. False means that the whole file must be screened.

    Only the new lines are screened, with their neighbours and with whatever heads their list or table.
    """
    try:
        new = repo.blobs.read(change.blob, limits.FILE_BYTES) if change.old_blob else None
        if not new or len(new) < _LONG_FILE_BYTES or b"\0" in new:
            return False
        if not (old := repo.blobs.read(change.old_blob, limits.FILE_BYTES)):
            return False
        lines, known = new.split(b"\n"), set(old.split(b"\n"))
        kept: set[int] = set()
        for number in [number for number, line in enumerate(lines) if line not in known]:
            head = number
            while head and head not in kept and lines[head].startswith(_LIST_OR_TABLE_STARTS):
                head -= 1
            for at in (head, number):
                kept.update(range(max(0, at - _CONTEXT_LINES), min(len(lines), at + _CONTEXT_LINES + 1)))
        return not screen(b"\n".join(lines[number] for number in sorted(kept)).decode())
    except (UnreadableError, UnicodeDecodeError):
        return False


def _read_version(repo: Repo, change: FileChange, screen: Screen) -> Document:
    """Reads a file as a commit wrote it. It bypasses the loader, which would keep every version in memory."""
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


def _commit_trees(head: Snapshot, commits: Sequence[str]) -> list[Tree]:
    return [head.workspace.commit_tree(commit) for commit in commits]


def _name_finding(path: str, masked: str) -> Finding:
    """Makes the finding for a credential in a file's name."""
    finding = finding_in_name(path, masked)
    return replace(finding, fingerprint=fingerprint(finding, None))


def _with_excuse_hint(finding: Finding) -> Finding:
    return replace(finding, hint=_EXCUSE_HINT)


def _attributed_to(finding: Finding, commit: Commit, hint: str = "") -> Finding:
    """Returns the finding with the commit in its message, its hint and its fingerprint."""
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


def _unreadable_in(document: Document, commit: Commit) -> Finding:
    """Makes the finding for a version that could not be read. It does not block, since no later fix could lift it."""
    short = commit.id[:12]
    message = f"in commit {short} it could not be screened for credentials: {document.error}"
    finding = UNREADABLE.finding(document.path, 1, message, f"Look at it by hand: `git show {short}`.", blocking=False)
    return replace(finding, fingerprint=f"{fingerprint(finding, None)}-{short}", commit=commit.id)
