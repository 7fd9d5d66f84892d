"""List Claude Code's memory on this machine that no repo accounts for, and what each piece seems to belong to.

A piece is tied to a clone by its recorded path, then by `git config memtend.project`, then by the remote's name.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from memtend.cli import options
from memtend.edit.importing import Imported, import_folder
from memtend.errors import MemtendError
from memtend.install.survey import survey
from memtend.report import json_format
from memtend.report.terminal import count, escape_unprintable, runnable, show
from memtend.report.write_text import import_lines, piece_lines, piece_record
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repo", action="append", default=[], metavar="PATH", help="a further clone, or folder of them"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--adopt", action="store_true", help="preview the plain cases, and ask for each repo")
    output.add_argument("--json", action="store_true", help="print the pieces as JSON")
    parser.add_argument("--yes", action="store_true", help="with --adopt: do not ask")
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    for path in args.repo:
        if not Path(path).is_dir():
            raise MemtendError(f"{path}: no such folder")
    today = options.today(args)
    pieces = survey([workspace_of().root, *(Path(path).resolve() for path in args.repo)], today)
    if args.json:
        print(json_format.dumps({"version": json_format.VERSION, "pieces": list(map(piece_record, pieces))}))
        return 0
    by_repo: dict[Path, list[Imported]] = {}
    for piece in pieces:
        show([*piece_lines(piece), ""])
        if piece.plan:
            by_repo.setdefault(piece.plan.target.workspace.root, []).append(piece.plan)
    if not pieces:
        print("All of Claude Code's memory on this machine is accounted for.")
    elif by_repo and not args.adopt:
        print(runnable(f"`memtend topics survey --adopt` previews the import into {count(len(by_repo), 'repo')}."))
    refused = [_adopt(root, plans, today, args.yes) for root, plans in by_repo.items() if args.adopt]
    return int(any(refused))


def _adopt(root: Path, plans: Sequence[Imported], today: date, agreed: bool) -> bool:
    """Whether a note was refused."""
    if not agreed:
        show(line for plan in plans for line in import_lines(plan, applied=False))
        if not _agrees(root):
            return False
    done = [import_folder(plan.folder, plan.target, today, apply=True) for plan in plans]
    show(line for imported in done for line in import_lines(imported, applied=True))
    return any(imported.having("refused") for imported in done)


def _agrees(root: Path) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        print("There is no terminal to ask on, so nothing was copied. Add --yes to adopt it.")
        return False
    try:
        return input(escape_unprintable(f"Copy these into {root}? [y/N] ")).strip().lower() in ("y", "yes")
    except EOFError:
        return False
