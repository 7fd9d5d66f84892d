"""Replay a repo's history through the commit gate, and list what it would have blocked.

    python benchmarks/replay.py REPO [REPO ...] [--check NAME] [--last N] [--json]

Each commit is judged against its parents as of its own date, under the config of HEAD. Only commits that
touch a store count. Nothing is written to the repo, which may be bare. Whether a block is right is left to
whoever reads the list.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from memtend import checks
from memtend.checks.credentials import screen_for
from memtend.checks.rule import Finding
from memtend.errors import MemtendError
from memtend.gate.comparison import compare_with_commits
from memtend.gate.modes import check_change
from memtend.gate.snapshot import Snapshot, of_commit
from memtend.git.log import Commit, commits
from memtend.notes.document import DocumentLoader
from memtend.report.terminal import escape_unprintable
from memtend.stores.roles import INDEX_NAMES
from memtend.stores.workspace import workspace_of
from memtend.text.paths import is_within


class Replayed(NamedTuple):
    commit: Commit
    blocking: list[Finding]
    error: str = ""
    """Why it could not be judged, as when a partial clone lacks one of its files."""


def replay(
    folder: Path, names: Sequence[str] = checks.NAMES, last: int | None = None, start: str = "HEAD"
) -> Iterator[Replayed]:
    """The commits that touch a store, oldest first."""
    workspace = workspace_of(folder)
    repo = workspace.git("a replay")
    if not (head := repo.resolve(start)):
        raise MemtendError(f"{folder}: it has no commits")
    newest = of_commit(workspace, head)
    # One loader with no cache on disk: each version of a file is parsed once, and the repo stays untouched.
    newest = replace(newest, loader=DocumentLoader(screen_for(newest.settings)))
    history = list(commits(repo, [head]))
    if repo.shallow:  # The oldest commits of a shallow clone only seem to add every file.
        history = [commit for commit in history if commit.parents]
    for commit in tqdm(_near_a_store(newest, history)[:last][::-1], desc=folder.name, leave=False, disable=None):
        try:
            outcome = check_change(compare_with_commits(newest.at_commit(commit.id), commit.parents), commit.day, names)
        except MemtendError as error:
            yield Replayed(commit, [], str(error))
            continue
        if outcome.touches_store:
            yield Replayed(commit, outcome.blocking)


def _near_a_store(newest: Snapshot, history: Sequence[Commit]) -> list[Commit]:
    """Spares the gate the commits that change nothing in any folder that ever held a store."""
    founding = [
        newest.at_commit(commit.id)
        for commit in history
        if any(change.status == "A" and change.path.rpartition("/")[2] in INDEX_NAMES for change in commit.changes)
    ]
    stores = [store for snapshot in (newest, *founding) for store in snapshot.stores]
    # Instruction files have the whole repo for their folder.
    roots = {store.root for store in stores if not store.layout.is_instructions}
    files = {path for store in stores for path in store.documents}
    return [
        commit
        for commit in history
        if any(each.path in files or any(is_within(each.path, root) for root in roots) for each in commit.changes)
    ]


def text_lines(folder: Path, replayed: Sequence[Replayed]) -> Iterator[str]:
    yield from (f"{one.commit.id[:10]} was not judged: {one.error}" for one in replayed if one.error)
    replayed = [one for one in replayed if not one.error]
    blocked = [one for one in replayed if one.blocking]
    for commit, findings, _ in blocked:
        yield f"{commit.id[:10]} {commit.day}"
        for finding in findings:
            yield f"  {finding.path}:{finding.line}: [{finding.rule.id}] {finding.message}"
    share = len(blocked) / max(len(replayed), 1)
    yield f"{folder}: {len(blocked)} of {len(replayed)} memory commits blocked ({share:.1%})"
    by_commit = Counter(rule for one in blocked for rule in sorted({finding.rule.id for finding in one.blocking}))
    by_finding = Counter(finding.rule.id for one in blocked for finding in one.blocking)
    for rule, count in by_commit.most_common():
        yield f"  {rule:24} commits: {count:<4} findings: {by_finding[rule]}"


def json_line(folder: Path, replayed: Sequence[Replayed]) -> str:
    blocked = [
        {
            "commit": commit.id,
            "day": commit.day.isoformat(),
            "findings": [{"rule": f.rule.id, "path": f.path, "line": f.line, "message": f.message} for f in findings],
        }
        for commit, findings, _ in replayed
        if findings
    ]
    errors = {one.commit.id: one.error for one in replayed if one.error}
    judged = len(replayed) - len(errors)
    return json.dumps(
        {"version": 1, "repo": str(folder), "memory_commits": judged, "blocked": blocked, "not_judged": errors}
    )


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--check", action="append", choices=checks.NAMES, metavar="NAME", help="only this check")
    parser.add_argument("--last", type=int, metavar="N", help="only the newest N commits in a store's folder")
    parser.add_argument("--json", action="store_true", help="one line of JSON for each repo")
    args = parser.parse_args(argv)
    if missing := [str(folder) for folder in args.repos if not folder.is_dir()]:
        parser.error(f"no such folder: {', '.join(missing)}")
    for folder in args.repos:
        try:
            replayed = list(replay(folder, args.check or checks.NAMES, args.last))
        except MemtendError as error:
            print(escape_unprintable(str(error)), file=sys.stderr)
            return 2
        print(
            json_line(folder, replayed)
            if args.json
            else "\n".join(map(escape_unprintable, text_lines(folder, replayed)))
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
