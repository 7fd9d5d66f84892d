"""Keeps the refresh queue, which has one task for each note and rule with findings, and its dismissals."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from typing import Any

from memtend.checks.credentials import CREDENTIAL, screen_for
from memtend.checks.rule import Finding, Proof, excerpt
from memtend.edit.writer import STATE, locked, read_state, write_state
from memtend.errors import MemtendError
from memtend.gate.baseline import apply_baseline, read_baseline
from memtend.gate.findings import without_refused_commands
from memtend.gate.matching import without_ordinal
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.refresh_queue.order import PRIORITIES, Priority, in_order, priority_of
from memtend.stores.workspace import Workspace

QUEUE = "refresh-queue.json"
_QUEUE_VERSION = 1
_DISMISSALS = "dismissals.json"
_DISMISSALS_VERSION = 1
_SUMMARY_LENGTH = 180
_MOST_EVIDENCE = 20
_SHORTEST_ID = 4


@dataclass(frozen=True)
class QueueEntry:
    key: str
    """This names the task. It stays the same for as long as this rule finds fault with this file."""
    fingerprint: str
    """This changes when the faulty text does, and never because days pass."""
    identity: str
    path: str
    line: int
    check: str
    rule: str
    severity: str
    priority: Priority
    count: int
    summary: str
    evidence: Sequence[str]
    action: str
    acceptance: Sequence[str]
    proofs: Sequence[Proof] = ()
    """For drift, there is one for each line of `evidence`."""


@dataclass(frozen=True)
class Queue:
    entries: Sequence[QueueEntry]
    """The most urgent comes first."""
    dismissed: Sequence[QueueEntry] = ()
    findings: Sequence[Finding] = field(default=(), repr=False, compare=False)
    """These are the findings behind `entries`, in the same order. A queue that was read from its file has none."""

    def named(self, name: str, *, dismissed: bool = False) -> QueueEntry:
        """Returns the entry that has this key, or whose fingerprint starts so."""
        entries = self.dismissed if dismissed else self.entries
        found = [e for e in entries if e.key == name or (len(name) >= _SHORTEST_ID and e.fingerprint.startswith(name))]
        if len(found) != 1:
            problem = "several entries have" if found else "no entry has"
            raise MemtendError(
                f"{problem} the id `{name}`; give RULE:PATH, or a fingerprint from `memtend queue --json`"
            )
        return found[0]


@dataclass(frozen=True)
class Dismissal:
    reason: str
    day: str
    content: str
    """This is a digest of the topic as it was. The dismissal lasts until that changes."""


def build_queue(snapshot: Snapshot, findings: Sequence[Finding]) -> Queue:
    with suppress(MemtendError):  # The baseline only affects the order here, and `check` reports a damaged one.
        findings = apply_baseline(findings, read_baseline(snapshot.tree))
    findings, groups = in_order(findings), dict[str, list[Finding]]()
    for finding in findings:
        groups.setdefault(_key(finding), []).append(finding)
    everything, dismissals = [_entry(snapshot, own) for own in groups.values()], read_dismissals(snapshot.workspace)
    gone = {e.key for e in everything if e.key in dismissals and dismissals[e.key].content == _digest(snapshot, e.path)}
    kept = [finding for finding in findings if _key(finding) not in gone]
    return Queue([e for e in everything if e.key not in gone], [e for e in everything if e.key in gone], kept)


def _key(finding: Finding) -> str:
    return f"{finding.rule.id}:{finding.path}"


def _entry(snapshot: Snapshot, findings: Sequence[Finding]) -> QueueEntry:
    first, rule, store = findings[0], findings[0].rule, snapshot.store_of(findings[0].path)
    document = store.documents[first.path] if store else None
    general = without_refused_commands(rule.action, store, first.path) if store else rule.action
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    marks = " ".join(sorted(without_ordinal(finding.fingerprint) for finding in findings))
    return QueueEntry(
        key=_key(first),
        fingerprint=hashlib.sha256(f"{first.path} {marks}".encode(errors="replace")).hexdigest()[:16],
        identity=(document.outline.identity or document.stem) if document else first.path,
        path=first.path,
        line=first.line,
        check=rule.check,
        rule=rule.id,
        severity=first.severity,
        priority=min(map(priority_of, findings), key=PRIORITIES.index),
        count=len(findings),
        summary=excerpt(first.message, _SUMMARY_LENGTH - len(more)) + more,
        evidence=[f"{finding.path}:{finding.line}: {finding.message}" for finding in findings[:_MOST_EVIDENCE]],
        action=first.hint if len({finding.hint for finding in findings}) == 1 else general,
        acceptance=[rule.acceptance, f"`memtend check` no longer reports {rule.id} for the file."],
        proofs=[finding.proof for finding in findings[:_MOST_EVIDENCE] if finding.proof],
    )


def write_queue(snapshot: Snapshot, today: date) -> Queue:
    """Runs every check and stores the result. The caller holds the lock."""
    queue = build_queue(snapshot, run_checks(snapshot, today))
    entries, dismissed = list(map(asdict, queue.entries)), len(queue.dismissed)
    _write_json(snapshot.workspace, QUEUE, _QUEUE_VERSION, as_of=str(today), dismissed=dismissed, entries=entries)
    for store in snapshot.stores:
        if store.layout.queue_folder is not None:
            from memtend.refresh_queue.brigade import write_scan

            write_scan(snapshot, store, sorted(queue.findings, key=lambda finding: (finding.path, finding.line)), today)
    return queue


def set_aside(workspace: Workspace, entry: QueueEntry, reason: str | None, today: date) -> None:
    """Dismisses an entry until its file changes or, with None for a reason, brings it back."""
    snapshot = of_work_tree(workspace)
    if reason is not None:
        if not reason.strip():
            raise MemtendError("--dismiss needs a --reason, so that the next reader knows why")
        if entry.rule == CREDENTIAL.id:
            raise MemtendError("a credential cannot be dismissed; remove it, or mark it `pragma: allowlist secret`")
        if screen_for(snapshot.settings)(reason):
            raise MemtendError("the --reason holds a credential, so it was not stored")
    with locked(workspace):
        dismissals = read_dismissals(workspace)
        dismissals.pop(entry.key, None)
        if reason is not None:
            dismissals[entry.key] = Dismissal(reason, today.isoformat(), _digest(snapshot, entry.path))
        stored = {key: asdict(dismissals[key]) for key in sorted(dismissals)}
        _write_json(workspace, _DISMISSALS, _DISMISSALS_VERSION, dismissals=stored)
        write_queue(snapshot, today)


def read_queue(workspace: Workspace) -> Queue | None:
    """Returns the queue as last written, or None if it never was."""
    remedy = "`memtend refresh` writes it again"
    if (record := read_state(workspace, QUEUE, _QUEUE_VERSION, remedy)) is None:
        return None
    try:
        return Queue(list(map(_stored_entry, record["entries"])))
    except (KeyError, TypeError):
        raise MemtendError(f"{STATE}/{QUEUE}: an entry is damaged; {remedy}") from None


def _digest(snapshot: Snapshot, path: str) -> str:
    """Hashes the masked text with LF line ends, which tells nothing of a secret and survives a new checkout."""
    document = snapshot.document(path)
    return hashlib.sha256((document.text if document else "").encode()).hexdigest()[:16]


def _write_json(workspace: Workspace, name: str, version: int, **record: object) -> None:
    write_state(workspace, name, (json.dumps({"version": version, **record}, indent=2) + "\n").encode())


def _stored_entry(record: dict[str, Any]) -> QueueEntry:
    values = {each.name: record[each.name] for each in fields(QueueEntry) if each.name != "proofs"}
    return QueueEntry(**values, proofs=[Proof(**proof) for proof in record.get("proofs", ())])


def read_dismissals(workspace: Workspace) -> dict[str, Dismissal]:
    remedy = "fix it, or remove it to bring every dismissed entry back"
    record = read_state(workspace, _DISMISSALS, _DISMISSALS_VERSION, remedy) or {"dismissals": {}}
    try:
        stored = record["dismissals"].items()
        return {key: Dismissal(str(entry["reason"]), entry["day"], entry["content"]) for key, entry in stored}
    except (AttributeError, KeyError, TypeError):
        raise MemtendError(f"{STATE}/{_DISMISSALS}: an entry is damaged; {remedy}") from None
