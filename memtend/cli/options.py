"""Options that several commands share."""

from __future__ import annotations

import argparse
from datetime import date
from pathlib import Path

from memtend.api import as_of, day


def add_today(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--today", metavar="YYYY-MM-DD", help="judge as of this day (default: today in UTC)")


def add_code(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--code", type=Path, metavar="PATH", help="the repo that the notes are about, if it is another")


def add_dry_run(parser: argparse.ArgumentParser, lead: str = "show") -> None:
    parser.add_argument("--dry-run", action="store_true", help=f"{lead} the edits as a diff, and write nothing")


def add_format(parser: argparse.ArgumentParser, *formats: str, help: str | None = None) -> None:
    """`--json` works here too, as on the commands that have no third format."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--format", choices=("text", "json", *formats), default="text", help=help)
    group.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")


def today(args: argparse.Namespace) -> date:
    return as_of(day(args.today, "--today") if args.today else None)
