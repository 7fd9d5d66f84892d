"""Options that several commands share."""

from __future__ import annotations

import argparse
import sys
from datetime import date
from pathlib import Path

from memtend.api import as_of, day
from memtend.errors import MemtendError
from memtend.report.terminal import escape_unprintable
from memtend.stores.workspace import workspace_of


def add_today(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--today", metavar="YYYY-MM-DD", help="judge as of this day (default: today in UTC)")


def add_code(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--code", type=Path, metavar="PATH", help="the repo that the notes are about, if it is another")


def add_auto_memory(parser: argparse.ArgumentParser) -> None:
    text = "in place of this repo's notes, take those that Claude Code keeps about it outside git"
    parser.add_argument("--auto-memory", action="store_true", help=text)


def follow_auto_memory(args: argparse.Namespace) -> None:
    """Points the command at that folder, with this repo as its code."""
    if not args.auto_memory:
        return
    from memtend.stores import auto_memory as claude_memory

    if args.paths:
        raise MemtendError("--auto-memory finds its own folder, so it takes no PATH")
    workspace = workspace_of()
    named = claude_memory.named_by_the_repo(workspace)
    folders = [named] if named and claude_memory.holds_notes(named) else claude_memory.folders_for(workspace)
    if not folders:
        where = named or claude_memory.folder_for(workspace)
        raise MemtendError(f"{where}: Claude Code has no memory of this project there")
    if named in folders and getattr(args, "fix", False):
        raise MemtendError(f"{named}: the repo's settings name this folder, so --auto-memory only reads it")
    args.paths, args.code = list(map(str, folders)), args.code or (workspace.root if workspace.repo else None)
    print(escape_unprintable(f"Reading {', '.join(args.paths)}"), file=sys.stderr)


def add_dry_run(parser: argparse.ArgumentParser, lead: str = "show") -> None:
    parser.add_argument("--dry-run", action="store_true", help=f"{lead} the edits as a diff, and write nothing")


def add_format(parser: argparse.ArgumentParser, *formats: str, help: str | None = None) -> None:
    """`--json` works here too, as on the commands that have no third format."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--format", choices=("text", "json", *formats), default="text", help=help)
    group.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")


def today(args: argparse.Namespace) -> date:
    return as_of(day(args.today, "--today") if args.today else None)
