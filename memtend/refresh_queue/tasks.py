"""The refresh queue: one task for each topic and rule that has findings, and the tasks that someone has dismissed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date
from typing import Any, Literal

from memtend.checks.code_drift import MAYBE_DRIFTED
from memtend.checks.code_drift.own_checks import FAILED_CHECK
from memtend.checks.credentials import CREDENTIAL, screen_for
from memtend.checks.frontmatter import STALE
from memtend.checks.rule import Finding, Proof, excerpt
from memtend.code.citations import cited_files
from memtend.edit.writer import STATE, locked, read_state, write_state
from memtend.errors import MemtendError
from memtend.gate.findings import without_refused_commands
from memtend.gate.matching import without_ordinal
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.stores.provenance import reviewed_on
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace

QUEUE = "refresh-queue.json"
_QUEUE_VERSION = 1
_DISMISSALS = "dismissals.json"
_DISMISSALS_VERSION = 1
Priority = Literal["high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = ("high", "normal", "low")
_SUMMARY_LENGTH = 180
_MOST_EVIDENCE = 20
_SHORTEST_ID = 4


@dataclass(frozen=True)
class QueueEntry:
    key: str
    """Names the task: the same for as long as this rule finds fault with this file."""
    fingerprint: str
    """Changes when the faulty text does, and never because days pass."""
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
    code_commits: int
    """For a stale topic, how many commits have changed the files that it cites since it was last looked at."""
    proofs: Sequence[Proof] = ()
    """For drift, one for each line of `evidence`."""


@dataclass(frozen=True)
class Queue:
    entries: Sequence[QueueEntry]
    """The most urgent first."""
    dismissed: Sequence[QueueEntry] = ()

    def named(self, name: str, *, dismissed: bool = False) -> QueueEntry:
        """The entry that has this key, or whose fingerprint starts so."""
        entries = self.dismissed if dismissed else self.entries
        found = [e for e in entries if e.key == name or (len(name) >= _SHORTEST_ID and e.fingerprint.startswith(name))]
        if len(found) != 1:
            problem = "several entries have" if found else "no entry has"
            raise MemtendError(f"{problem} the id `{name}`; `memtend queue --all` shows the ids")
        return found[0]


@dataclass(frozen=True)
class Dismissal:
    reason: str
    day: str
    content: str
    """A digest of the topic as it was. The dismissal lasts until that changes."""


def build_queue(snapshot: Snapshot, findings: Sequence[Finding]) -> Queue:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.path, finding.rule.id), []).append(finding)
    everything = sorted((_entry(snapshot, group) for group in groups.values()), key=_urgency)
    dismissals = read_dismissals(snapshot.workspace)
    gone = {e.key for e in everything if e.key in dismissals and dismissals[e.key].content == _digest(snapshot, e.path)}
    return Queue([entry for entry in everything if entry.key not in gone], [e for e in everything if e.key in gone])


def _code_commits(snapshot: Snapshot, store: Store, path: str) -> int:
    """How many commits changed the code that a topic cites since its review. That says more than its age does."""
    topic, history = store.documents[path], snapshot.history
    day = reviewed_on(topic, store.layout.verified_columns) or snapshot.ages.last_changed(path)
    return history.commits_since(day, cited_files(store, topic)) if day else 0


def _urgency(entry: QueueEntry) -> tuple[object, ...]:
    """The sort key. What the code refutes comes before what only its wording makes doubtful."""
    gravity = PRIORITIES.index(entry.priority), entry.rule != CREDENTIAL.id, entry.severity != "error"
    certainty = entry.rule != FAILED_CHECK.id, not entry.proofs
    return *gravity, *certainty, -entry.code_commits, -entry.count, entry.path, entry.rule


def _entry(snapshot: Snapshot, findings: Sequence[Finding]) -> QueueEntry:
    first, rule, store = findings[0], findings[0].rule, snapshot.store_of(findings[0].path)
    code_commits = _code_commits(snapshot, store, first.path) if store and rule.id == STALE.id else 0
    document = store.documents[first.path] if store else None
    general = without_refused_commands(rule.action, store, first.path) if store else rule.action
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    if code_commits:
        more += f"; the code that it cites has changed in {code_commits:,} commit{'s' * (code_commits > 1)} since"
    marks = " ".join(sorted(without_ordinal(finding.fingerprint) for finding in findings))
    return QueueEntry(
        key=f"{rule.id}:{first.path}",
        fingerprint=hashlib.sha256(f"{first.path} {marks}".encode(errors="replace")).hexdigest()[:16],
        identity=(document.outline.identity or document.stem) if document else first.path,
        path=first.path,
        line=first.line,
        check=rule.check,
        rule=rule.id,
        severity=first.severity,
        priority=_priority(findings),
        count=len(findings),
        summary=excerpt(first.message, _SUMMARY_LENGTH - len(more)) + more,
        evidence=[f"{finding.path}:{finding.line}: {finding.message}" for finding in findings[:_MOST_EVIDENCE]],
        action=first.hint if len({finding.hint for finding in findings}) == 1 else general,
        acceptance=[rule.acceptance, f"`memtend check` no longer reports {rule.id} for the file."],
        code_commits=code_commits,
        proofs=[finding.proof for finding in findings[:_MOST_EVIDENCE] if finding.proof],
    )


def _priority(findings: Sequence[Finding]) -> Priority:
    """What is false or leaked comes first, then what is lost or surely out of date, then the doubtful."""
    is_drift = findings[0].proof is not None
    if any(finding.severity != "info" for finding in findings) or (is_drift and findings[0].rule is not MAYBE_DRIFTED):
        return "high"
    return "normal" if is_drift or any(finding.blocking for finding in findings) else "low"


def write_queue(snapshot: Snapshot, today: date) -> Queue:
    """Run every check and store the result. The caller holds the lock."""
    findings = run_checks(snapshot, today)
    queue = build_queue(snapshot, findings)
    entries, dismissed = list(map(asdict, queue.entries)), {(entry.path, entry.rule) for entry in queue.dismissed}
    _write_json(snapshot.workspace, QUEUE, _QUEUE_VERSION, as_of=str(today), dismissed=len(dismissed), entries=entries)
    for store in snapshot.stores:
        if store.layout.queue_folder is not None:
            from memtend.refresh_queue.brigade import write_scan

            write_scan(snapshot, store, [f for f in findings if (f.path, f.rule.id) not in dismissed], today)
    return queue


def set_aside(workspace: Workspace, entry: QueueEntry, reason: str | None, today: date) -> None:
    """Dismiss an entry until its file changes or, with None for a reason, bring it back."""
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
    """The queue as last written, or None if it never was."""
    remedy = "`memtend refresh` writes it again"
    if (record := read_state(workspace, QUEUE, _QUEUE_VERSION, remedy)) is None:
        return None
    try:
        return Queue(list(map(_stored_entry, record["entries"])))
    except (KeyError, TypeError):
        raise MemtendError(f"{STATE}/{QUEUE}: an entry is damaged; {remedy}") from None


def _digest(snapshot: Snapshot, path: str) -> str:
    """Hash the masked text with LF line ends, which tells nothing of a secret and survives a new checkout."""
    document = snapshot.document(path)
    return hashlib.sha256((document.text if document else "").encode()).hexdigest()[:16]


def _write_json(workspace: Workspace, name: str, version: int, **record: object) -> None:
    write_state(workspace, name, (json.dumps({"version": version, **record}, indent=2) + "\n").encode())


def _stored_entry(record: Mapping[str, Any]) -> QueueEntry:
    values = {field.name: record[field.name] for field in fields(QueueEntry) if field.name != "proofs"}
    return QueueEntry(**values, proofs=[Proof(**proof) for proof in record.get("proofs", ())])


def read_dismissals(workspace: Workspace) -> dict[str, Dismissal]:
    remedy = "fix it, or remove it to bring every dismissed entry back"
    record = read_state(workspace, _DISMISSALS, _DISMISSALS_VERSION, remedy) or {"dismissals": {}}
    try:
        stored = record["dismissals"].items()
        return {key: Dismissal(str(entry["reason"]), entry["day"], entry["content"]) for key, entry in stored}
    except (AttributeError, KeyError, TypeError):
        raise MemtendError(f"{STATE}/{_DISMISSALS}: an entry is damaged; {remedy}") from None
