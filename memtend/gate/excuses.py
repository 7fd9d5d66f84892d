"""A change cannot excuse the credential that it adds by loosening the gate.

Only what was there before counts: the config, `.secrets.baseline` and any `ignore-file` comment. A pragma or a comment
on the credential's own block does excuse it, and the report then says so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtend.checks.credentials import CREDENTIAL, allowlist, finding_in_name, findings_in
from memtend.checks.rule import Finding
from memtend.errors import MemtendError
from memtend.gate.comparison import Comparison
from memtend.gate.config import CONFIG, read_settings
from memtend.gate.findings import apply_settings
from memtend.gate.matching import fingerprint
from memtend.gate.outcome import SelfApproval
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.git.trees import Tree
from memtend.notes.document import Document
from memtend.stores.settings import Settings
from memtend.stores.workspace import files_on_disk

_TOO_LATE = "A setting or an `ignore-file` comment excuses it only if an earlier change made that."


def settings_before(after: Snapshot, parents: Sequence[Tree]) -> Settings:
    """Those of the first parent, or else the defaults. The team's patterns of both sides count."""
    workspace = after.workspace
    local = files_on_disk(workspace.root, CONFIG)
    is_kept_out_of_git = local.paths and CONFIG not in after.tree.paths and workspace.git("a hook").ignores(CONFIG)
    try:
        settings = read_settings(*parents[:1], *([local] if is_kept_out_of_git else []))
        allowlist.read_baseline(settings.secrets_baseline)
    except MemtendError:  # The change may be the one that mends the file.
        settings = Settings()
    patterns = tuple(dict.fromkeys([*after.settings.credential_patterns, *settings.credential_patterns]))
    return replace(settings, credential_patterns=patterns, reads_brigade_config=after.settings.reads_brigade_config)


def added_credentials(snapshot: Snapshot, path: str, earlier: Sequence[Document]) -> Iterator[Finding]:
    """Those that the file has and its earlier versions lack, under the snapshot's settings."""
    store = snapshot.store_of(path)
    if store and (document := store.documents[path]).secrets:
        old = {value for version in earlier for value in values_in(version)}
        leaks = findings_in(document, snapshot.settings, next(iter(earlier), None))
        new = [finding for finding in leaks if values_in(document, finding.line) - old]
        yield from apply_settings(snapshot, store, new, heeds_ignore_file=ignores_credentials(earlier))


def ignores_credentials(versions: Sequence[Document]) -> bool:
    """Whether any of them has an `ignore-file` comment for credentials."""
    return any(
        not each.covers and each.silences(CREDENTIAL, 1) for version in versions for each in suppressions(version)
    )


def values_in(document: Document | None, line: int | None = None) -> set[str]:
    """The credentials of a file or of one line. They are compared in memory, and never stored or shown."""
    if document is None:
        return set()
    start, end = document.source.span(line) if line else (0, len(document.source.text))
    return {document.source.text[s.start : s.end] for s in document.secrets if s.start < end and s.end > start}


def lines_excused_in_place(document: Document) -> set[int]:
    """The lines with a credential that a pragma, or a comment on their block, lets pass."""
    lines = {document.source.line_at(secret.start) for secret in document.secrets}
    comments = [each for each in suppressions(document) if each.covers] if lines else []
    commented = {line for line in lines if any(each.silences(CREDENTIAL, line) for each in comments)}
    return commented | (lines & allowlist.lines_with_a_pragma(document.source.text))


def refuse_own_excuses(
    sides: Comparison, findings: list[Finding], names: Sequence[str]
) -> tuple[list[Finding], list[SelfApproval]]:
    """A commit's findings with the credentials that only its own excuses hid, and those that it may excuse."""
    if CREDENTIAL.check not in names:
        return findings, []
    settings = settings_before(sides.after, [before.tree for before in sides.befores])
    strict = sides.after if settings == sides.after.settings else sides.after.under(settings)
    added: list[Finding] = []
    excused: list[SelfApproval] = []
    for store in strict.stores:
        in_names = (
            finding_in_name(path, masked) for path, masked in store.leaky_names.items() if path in sides.touched
        )
        added += [replace(finding, fingerprint=fingerprint(finding, None)) for finding in in_names]
        for path in sorted(
            path for path in sides.touched.intersection(store.documents) if store.documents[path].secrets
        ):
            old_path = next((old for old, new in sides.renamed.items() if new == path), path)
            document, earlier = store.documents[path], [*filter(None, (each.file(old_path) for each in sides.befores))]
            added += added_credentials(strict, path, earlier)
            old = {value for version in earlier for value in values_in(version)}
            lines = sorted(line for line in lines_excused_in_place(document) if values_in(document, line) - old)
            excused += [
                SelfApproval("pragma", path, line, "adds a credential, and marks it as allowed") for line in lines
            ]
    blocked = {(finding.path, finding.line) for finding in findings if finding.rule is CREDENTIAL and finding.blocking}
    refused = {(f.path, f.line): f for f in added if f.blocking and (f.path, f.line) not in blocked}
    kept = [f for f in findings if f.rule is not CREDENTIAL or (f.path, f.line) not in refused]
    return [*map(too_late, refused.values()), *kept], excused


def too_late(finding: Finding) -> Finding:
    return replace(finding, hint=f"{finding.hint} {_TOO_LATE}")
