"""Rank topics by the words of a question, and show the lines that match.

It matches words, not meanings: use the names, commands and error text that a note would hold.
Exit 0: there are results, confident or not. 1: nothing matches.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from memtend.cli import options
from memtend.errors import MemtendError
from memtend.gate.snapshot import NoStoreError, of_work_tree
from memtend.gate.workspace import workspaces_of
from memtend.recall.ranking import Scope
from memtend.recall.ranking_results import answer
from memtend.recall.scopes import SCOPES, own_scopes, personal_scopes
from memtend.report import json_format
from memtend.report.find_results import answer_lines, answer_record
from memtend.report.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION", help="a question, an error message or a few words")
    parser.add_argument(
        "--repo",
        action="append",
        default=[],
        metavar="PATH",
        help="search this repo, or folder of repos, in place of the current one; may be repeated",
    )
    parser.add_argument("--scope", choices=SCOPES, help="search only this scope")
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="show at most N results (default: 5)")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    question = " ".join(args.question)
    if not question.strip():
        raise MemtendError("the question is empty; give a few words to look for")
    if args.limit < 1:
        raise MemtendError(f"--limit: {args.limit} results would show nothing; give 1 or more")
    found = answer(question, _scopes(args.repo, args.scope, args.code), options.today(args), args.limit)
    if args.json:
        print(json_format.dumps(answer_record(found)))
    else:
        show(answer_lines(found))
    return 0 if found.results else 1


def _scopes(repos: Sequence[str], only: str | None, code: Path | None) -> list[Scope]:
    """A repo that was named must have a store, or "nothing matches" would be said of a place never searched."""
    scopes: dict[Path, Sequence[Scope]] = {}
    personal: Sequence[Scope] = []
    for path in repos or ["."]:
        snapshots = [of_work_tree(workspace) for workspace in workspaces_of([path] if repos else [], code)]
        personal = personal or personal_scopes(snapshots[0])
        if not any(snapshot.stores for snapshot in snapshots) and (repos or not personal):
            raise NoStoreError(path if repos else snapshots[0].workspace.root)
        scopes |= {snapshot.workspace.root: own_scopes(snapshot) for snapshot in snapshots if snapshot.stores}
    found = [scope for own in scopes.values() for scope in own]
    found += [scope for scope in personal if scope[1].workspace.root not in scopes]
    return [scope for scope in found if only in (None, scope[0])]
