"""Writes a store's scan and queue where Brigade's memory care looks for them, and in its format."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

from memtend.checks.rule import Finding
from memtend.edit.writer import write_file
from memtend.gate.brigade_config import CONFIG
from memtend.gate.snapshot import Snapshot
from memtend.git.repo import Repo
from memtend.refresh_queue.brigade_cards import Card, read_cards, shared_names
from memtend.refresh_queue.brigade_issues import issues_of
from memtend.stores.store import Store
from memtend.text.paths import join

_QUEUE_VERSION = 1


def write_scan(snapshot: Snapshot, store: Store, findings: Sequence[Finding], today: date) -> None:
    """The caller holds the lock. The work tree stays clean: no file that git tracks is written."""
    target = snapshot.workspace.root / store.root
    cards = read_cards(store, target)
    issues = issues_of(store, cards, findings)
    counts = Counter(issue["issue_type"] for issue in issues)
    # No time of day, so that the same tree and date give the same bytes.
    stamp = {"scan_date": today.isoformat(), "generated_at": f"{today}T00:00:00Z"}
    scan = {
        "target": str(target),
        "config_path": str(target / CONFIG),
        "card_count": len(cards),
        "issue_count": len(issues),
        "refresh_queue_size": len(issues),
        "counts": counts,
        "identity_collisions": shared_names(cards),
        "metadata": _coverage(cards, counts),
        "cards": [card.row() for card in cards],
        "issues": issues,
    }
    queue = {"version": _QUEUE_VERSION, "source": "memory-care", "cards": issues}
    folder = join(store.root, store.layout.queue_folder or "")
    files = {join(folder, "scan-latest.json"): scan, join(folder, "refresh-queue.json"): queue}
    files = {path: record for path, record in files.items() if not snapshot.tree.is_tracked(path)}
    if snapshot.workspace.repo and files:
        _keep_out_of_git(snapshot.workspace.repo, files)
    for path, record in files.items():
        write_file(
            snapshot.workspace.root, path, (json.dumps(record | stamp, indent=2, sort_keys=True) + "\n").encode()
        )


def _coverage(cards: Sequence[Card], counts: Mapping[str, int]) -> dict[str, Any]:
    headed = [card for card in cards if card.has_frontmatter]

    def tally(present: int) -> dict[str, int]:
        return {"present": present, "missing": len(headed) - present}

    return {
        "reviewed_dates": tally(sum(bool(card.reviewed) for card in headed)) | {"stale": counts["stale"]},
        "freshness_dates": tally(sum(bool(card.expiry) for card in headed)) | {"expired": counts["expired"]},
        "evidence": tally(sum(bool(card.evidence) for card in headed)),
        "evidence_refs": {
            "present": sum(len(card.evidence) for card in cards),
            "missing": sum(len(card.lost_evidence) for card in cards),
        },
        "confidence": Counter(card.confidence for card in cards),
    }


def _keep_out_of_git(repo: Repo, paths: Collection[str]) -> None:
    """Brigade's own `init` has git ignore its output. Where that never ran, this clone's exclude file does."""
    if exposed := sorted(set(paths) - repo.ignored(paths)):
        lines = b""
        with contextlib.suppress(FileNotFoundError):
            lines = (repo.common_dir / "info" / "exclude").read_bytes().rstrip(b"\n") + b"\n"
        rules = (b"/" + re.sub(rb"[*?\[\\]", rb"\\\g<0>", path.encode()) + b"\n" for path in exposed)
        write_file(repo.common_dir, "info/exclude", lines + b"".join(rule for rule in rules if rule not in lines))
