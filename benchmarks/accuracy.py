"""Measure the figures of docs/accuracy.md that need no labels, on the public stores that the checks were tuned on.

    python -m benchmarks.accuracy CLONES [--stores FILE]

A repository that the folder CLONES lacks is cloned into it first. Nothing in a clone is run or changed.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from benchmarks.replay import replay
from memtend.checks.credentials import screen_for
from memtend.cli.main import guarded
from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_commit
from memtend.notes.document import DocumentLoader
from memtend.stores.workspace import workspace_of
from memtend.text.paths import is_within

_DAY = date(2026, 12, 25)


class PublicStore(NamedTuple):
    url: str
    commit: str
    folder: str


def clone_of(store: PublicStore, clones: Path) -> Path:
    clone = clones / store.url.rpartition("/")[2]
    if not clone.exists() and subprocess.run(["git", "clone", "--quiet", "--bare", "--", store.url, clone]).returncode:
        sys.exit(f"{store.url} could not be cloned")
    return clone


def counts_of(store: PublicStore, clone: Path) -> Counter[str]:
    snapshot = of_commit(workspace_of(clone), store.commit)
    snapshot = replace(snapshot, loader=DocumentLoader(screen_for(snapshot.settings)))
    paths = frozenset(path for each in snapshot.stores for path in each.documents if is_within(path, store.folder))
    flagged = {(f.rule.id, f.path) for f in run_checks(snapshot, _DAY, ["credentials", "duplicate-topic"], paths)}
    counts = Counter(f"files with `{rule}`" for rule, path in flagged if path in paths)
    counts["files"] = len(paths)
    for commit in replay(clone, start=store.commit):
        counts["commits not judged" if commit.error else "commits"] += 1
        counts["commits blocked"] += bool(commit.blocking)
        counts.update({f"commits blocked by `{finding.rule.id}`" for finding in commit.blocking})
    return counts


def read_stores(listing: Path) -> Iterator[PublicStore]:
    lines = listing.read_text(encoding="utf-8").splitlines()
    return (PublicStore(*line.split("\t")) for line in lines if line and not line.startswith("#"))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--stores", type=Path, default=Path(__file__).with_name("public_stores.tsv"), metavar="FILE")
    args = parser.parse_args(argv)
    totals = Counter({"files with `credential`": 0, "files with `duplicate-topic`": 0})
    for store in read_stores(args.stores):
        totals.update(counts_of(store, clone_of(store, args.clones)))
    for name, count in sorted(totals.items()):
        print(f"{count:6}  {name}")
    return 0


if __name__ == "__main__":
    sys.exit(guarded(main))
