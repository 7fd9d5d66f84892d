"""Writes a store's scan and queue where Brigade's memory care looks for them, and in its format."""

import contextlib
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memtend.checks.rule import Finding, excerpt
from memtend.edit.writer import write_file
from memtend.gate.brigade_config import CONFIG, RULE_BY_ISSUE_TYPE
from memtend.gate.snapshot import Snapshot
from memtend.git.repo import Repo
from memtend.notes import fields
from memtend.notes.document import MASK, Document
from memtend.stores.links import name_key, target_path
from memtend.stores.store import Store
from memtend.text.globs import escaped, matches
from memtend.text.paths import join, resolved, within

_QUEUE_VERSION = 1
_IDENTITY = ("id", "card_id", "topic")
_BUNDLE = re.compile(r"miseledger:(?://evidence/)?\s*(.*)")
_ISSUE_TYPES = {rule: issue_type for issue_type, rule in RULE_BY_ISSUE_TYPE.items()}
# Brigade takes no type but its own. These rules go under the nearest one, and keep their name as the reason.
_NEAREST_TYPES = {
    **dict.fromkeys(("pinned", "missing-path", "missing-name", "missing-command"), "stale"),
    **dict.fromkeys(("lapsed", "failed-check"), "expired"),
}
_LOST_EVIDENCE = "missing-evidence-ref"
_SEVERITIES = {"expired": "high", "missing-index-link": "high", _LOST_EVIDENCE: "high", "orphaned-card": "low"}
_NEED_RESEARCH = frozenset({"stale", "expired", "undersourced", "contradictory", _LOST_EVIDENCE})
_SUMMARY_LENGTH = 180
_MOST_EVIDENCE = 20
Card = dict[str, Any]
"""A card is a topic, with the keys that it has in Brigade's scan."""


class _Fault(NamedTuple):
    file: str
    reason: str
    message: str
    action: str
    acceptance: str


def write_scan(snapshot: Snapshot, store: Store, findings: Sequence[Finding], today: date) -> None:
    """The caller holds the lock. The work tree stays clean: no file that git tracks is written."""
    target = snapshot.workspace.root / store.root
    # To Brigade a log among the cards is a card too.
    notes = {within(note.path, store.root): note for note in (*store.topics, *store.records)}
    cards = [_card(file, notes[file], target) for file in sorted(notes) if matches(file, store.layout.topics)]
    issues = _issues(store, cards, findings, target)
    counts = Counter(issue["issue_type"] for issue in issues)
    # There is no time of day, so that the same tree and date give the same bytes.
    stamp = {"scan_date": today.isoformat(), "generated_at": f"{today}T00:00:00Z"}
    scan = {
        "target": str(target),
        "config_path": str(target / CONFIG),
        "card_count": len(cards),
        "issue_count": len(issues),
        "refresh_queue_size": len(issues),
        "counts": counts,
        "identity_collisions": _shared_names(cards),
        "metadata": _coverage(cards, counts),
        "cards": cards,
        "issues": issues,
    }
    queue = {"version": _QUEUE_VERSION, "source": "memory-care", "cards": issues}
    folder = join(store.root, store.layout.queue_folder or "")
    files = {join(folder, "scan-latest.json"): scan, join(folder, "refresh-queue.json"): queue}
    files = {path: record for path, record in files.items() if not snapshot.tree.is_tracked(path)}
    if snapshot.workspace.repo and files:
        _keep_out_of_git(snapshot.workspace.repo, files)
    for path, record in files.items():
        text = json.dumps(record | stamp, indent=2, sort_keys=True)
        write_file(snapshot.workspace.root, path, f"{text}\n".encode())


def _coverage(cards: Sequence[Card], counts: Mapping[str, int]) -> dict[str, Any]:
    def tally(key: str) -> dict[str, int]:
        has_it = Counter(bool(card[key]) for card in cards if card["has_frontmatter"])
        return {"present": has_it[True], "missing": has_it[False]}

    return {
        "reviewed_dates": tally("last_reviewed") | {"stale": counts["stale"]},
        "freshness_dates": tally("fresh_until") | {"expired": counts["expired"]},
        "evidence": tally("has_evidence"),
        "evidence_refs": {
            "present": sum(card["evidence_ref_count"] for card in cards),
            "missing": sum(card["missing_evidence_ref_count"] for card in cards),
        },
        "confidence": Counter(card["confidence"] for card in cards),
    }


def _keep_out_of_git(repo: Repo, paths: Collection[str]) -> None:
    """Brigade's own `init` has git ignore its output. Where that never ran, this clone's exclude file does."""
    if exposed := sorted(set(paths) - repo.ignored(paths)):
        lines = b""
        with contextlib.suppress(FileNotFoundError):
            lines = (repo.common_dir / "info" / "exclude").read_bytes().rstrip(b"\n") + b"\n"
        rules = (f"/{escaped(path)}\n".encode() for path in exposed)
        write_file(repo.common_dir, "info/exclude", lines + b"".join(rule for rule in rules if rule not in lines))


def _card(file: str, note: Document, target: Path) -> Card:
    header = note.header
    identity = header.value(*_IDENTITY) or note.stem
    names = [file, note.stem, *map(header.value, _IDENTITY), *note.outline.aliases]
    cited = header.get(*fields.EVIDENCE)
    evidence = [item for item in (cited.items or [cited.value] if cited else ()) if item]
    return {
        "file": file,
        "card_id": identity,
        "card_aliases": [name for name in dict.fromkeys(names) if name and name != identity],
        "has_frontmatter": header.present,
        "bytes": len(note.source.edited(())),
        "last_reviewed": note.reviewed and note.reviewed.isoformat(),
        "fresh_until": note.expiry and note.expiry.isoformat(),
        "confidence": header.value(*fields.CONFIDENCE).lower() or "unknown",
        "has_evidence": bool(evidence),
        "evidence_pointers": evidence,
        "evidence_ref_count": len(evidence),
        "missing_evidence_ref_count": sum(_is_lost(reference, target) for reference in evidence),
    }


def _shared_names(cards: Sequence[Card]) -> dict[str, list[str]]:
    """Returns each id or alias that several cards have, with their files."""
    owners: dict[str, list[str]] = {}
    for card in cards:
        for name in (card["card_id"], *card["card_aliases"]):
            owners.setdefault(name, []).append(card["file"])
    return {name: files for name, files in owners.items() if len(files) > 1}


def _is_lost(reference: str, target: Path) -> bool:
    """Tells whether a receipt or an evidence bundle of Brigade's is gone. Brigade follows no other reference."""
    if MASK in reference:
        return False
    if bundle := _BUNDLE.fullmatch(reference):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "miseledger", "evidence")
        return not re.fullmatch(r"[\w.-]+", bundle[1]) or not os.path.isfile(folder / f"{bundle[1]}.json")
    path = reference.removeprefix("receipt:").strip()
    if not path.endswith("receipt.json") and "/.brigade/" not in f"/{path}":
        return False
    receipt = Path(resolved("", (target / path).as_posix()))
    return not receipt.is_relative_to(target) or not os.path.isfile(receipt)


def _issues(store: Store, cards: Sequence[Card], findings: Sequence[Finding], target: Path) -> list[dict[str, Any]]:
    """Returns one queue entry for each file and reason, since Brigade silently drops a second."""
    faults = [fault for finding in findings if finding.path in store.documents for fault in _faults(store, finding)]
    if _LOST_EVIDENCE not in dict(store.layout.exempt):
        action, acceptance = "Restore the receipt or bundle, or stop citing it.", "All its evidence can be opened."
        faults += [
            _Fault(card["file"], _LOST_EVIDENCE, f"its evidence {reference} is gone", action, acceptance)
            for card in cards
            for reference in card["evidence_pointers"]
            if _is_lost(reference, target)
        ]
    groups: dict[tuple[str, str], list[_Fault]] = {}
    for fault in faults:
        groups.setdefault((fault.file, fault.reason), []).append(fault)
    by_file, shared = {card["file"]: card for card in cards}, _shared_names(cards)
    issues = [_issue(group, by_file.get(file), shared) for (file, _), group in sorted(groups.items())]
    return sorted(issues, key=lambda issue: issue["priority"] != "high")


def _faults(store: Store, finding: Finding) -> Iterator[_Fault]:
    rule = finding.rule
    if not (reason := _ISSUE_TYPES.get(rule.id) or (rule.id if rule.id in _NEAREST_TYPES else "")):
        return
    fault = _Fault(within(finding.path, store.root), reason, finding.message, finding.hint, rule.acceptance)
    if reason == "missing-index-link":  # Brigade files it under the card that is missing.
        index = store.documents[finding.path]
        target = next(path for path in map(target_path, index.links) if name_key(path) == finding.key)
        fault = fault._replace(file=resolved(within(index.folder, store.root), target.lstrip("/")))
    yield fault
    if reason == "contradictory":  # Brigade files it under both cards.
        for other in finding.related:
            yield fault._replace(file=within(other, store.root), message=f"{fault.file} clashes with it")


def _issue(faults: Sequence[_Fault], card: Card | None, shared: dict[str, list[str]]) -> dict[str, Any]:
    """It has no `id`, `card_id` or `card_aliases`: a name that two cards share would fail the whole import."""
    file, reason, message, action, acceptance = faults[0]
    issue_type = _NEAREST_TYPES.get(reason, reason)
    severity = _SEVERITIES.get(issue_type, "medium")
    evidence = [fault.message for fault in faults[:_MOST_EVIDENCE]]
    name = card["card_id"] if card and card["card_id"] not in shared else file
    issue = {
        **dict.fromkeys(("file", "path", "card_file"), file),
        **dict.fromkeys(("reason", "refresh_reason"), reason),
        "issue_type": issue_type,
        "severity": severity,
        "priority": "high" if severity == "high" else "normal",
        "type": "research" if issue_type in _NEED_RESEARCH else "docs",
        "template": "bugfix" if issue_type in _NEED_RESEARCH else "docs",
        "safe_summary": excerpt(f"{file}: {message}", _SUMMARY_LENGTH),
        "evidence_references": evidence,
        "evidence_summary": "; ".join(evidence),
        "suggested_refresh_action": action,
        "acceptance": [f"`{file}` was checked against its sources.", acceptance, "`memtend refresh` drops this entry."],
        "source_item_key": f"memory-care:{name}:{reason}",
        # No message counts days, so an entry that nobody has fixed is not imported again tomorrow.
        "source_fingerprint": hashlib.sha256(json.dumps([file, reason, evidence]).encode()).hexdigest()[:16],
    }
    if card and reason in ("missing-reviewed", "missing-freshness"):
        return issue | {"safe_autofix_plan": _autofix_plan(reason, card)}
    return issue


def _autofix_plan(reason: str, card: Card) -> dict[str, Any]:
    if reason == "missing-reviewed":
        field, blockers = "last_reviewed", ["requires-current-evidence-review"]
    else:
        field, blockers = "fresh_until", [] if card["last_reviewed"] else ["requires-operator-freshness-date"]
    return {
        "mode": "metadata-only",
        "safe_to_apply_automatically": False,
        "would_write": False,
        "blocked": bool(blockers),
        "blockers": blockers,
        "candidate_fields": [field],
    }
