"""Lets a command declare its options with decorators, and holds what several commands share."""

import argparse
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from memtend.errors import MemtendError
from memtend.report.terminal import escape_unprintable
from memtend.stores.workspace import SCOPES, workspace_of

Handler = Callable[[Namespace], int]
"""It runs a command and returns the exit code. Its docstring is the command's help."""
Decorator = Callable[[Handler], Handler]
_DECLARED: dict[Handler, list[tuple[str, str, dict[str, Any]]]] = defaultdict(list)


def option(name: str, help: str | None, metavar: str | None = None, *, group: str = "", **settings: Any) -> Decorator:
    """Declares an argument, with the settings of `add_argument`. Those of one `group` exclude each other."""

    def declare(handler: Handler) -> Handler:
        _DECLARED[handler].insert(
            0, (name, group, {"help": help, **settings} | ({"metavar": metavar} if metavar else {}))
        )
        return handler

    return declare


def flag(name: str, help: str, *, group: str = "") -> Decorator:
    return option(name, help, group=group, action="store_true")


def scope_option(help: str, default: str | None = None) -> Decorator:
    return option("--scope", help, choices=SCOPES, default=default)


def format_option(*formats: str, help: str | None = None) -> Decorator:
    """Declares `--format`, and also `--json`, which the commands without a third format have."""
    long = option("--format", help, group="format", choices=("text", "json", *formats), default="text")
    short = option(
        "--json", "short for --format json", group="format", dest="format", action="store_const", const="json"
    )
    return lambda handler: long(short(handler))


TODAY = option("--today", "judge as of this day (default: today in UTC)", "YYYY-MM-DD")
CODE = option("--code", "the repo that the notes are about, if it is another", "PATH", type=Path)
AUTO_MEMORY = flag("--auto-memory", "in place of this repo's notes, take those that Claude Code keeps outside git")
DRY_RUN = flag("--dry-run", "show the edits as a diff, and write nothing")
DIFF = flag("--diff", "show the edits line by line", group="output")
JSON = flag("--json", "print the result as JSON", group="output")


def configure(parser: argparse.ArgumentParser, handler: Handler) -> None:
    """Gives the parser the handler's help and options."""
    parser.description = (handler.__doc__ or "").replace("\n    ", "\n")
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    groups: dict[str, Any] = defaultdict(parser.add_mutually_exclusive_group, {"": parser})
    for name, group, settings in _DECLARED[handler]:
        groups[group].add_argument(name, **settings)


def follow_auto_memory(args: Namespace, *, writes: bool) -> None:
    """Points the command at the notes that Claude Code keeps, with this repo as its code."""
    if not args.auto_memory:
        return
    from memtend.stores import auto_memory

    if args.paths:
        raise MemtendError("--auto-memory finds its own folder, so it takes no PATH")
    workspace = workspace_of()
    named = auto_memory.named_by_the_repo(workspace)
    folders = [named] if named and auto_memory.holds_notes(named) else auto_memory.folders_for(workspace)
    if not folders:
        where = named or auto_memory.folder_for(workspace)
        raise MemtendError(f"{where}: Claude Code has no memory of this project there")
    if named in folders and writes:
        raise MemtendError(f"{named}: the repo's settings name this folder, so --auto-memory only reads it")
    args.paths, args.code = list(map(str, folders)), args.code or (workspace.root if workspace.repo else None)
    print(escape_unprintable(f"Reading {', '.join(args.paths)}"), file=sys.stderr)


def today_of(args: Namespace) -> date:
    from memtend.api import as_of, parse_day

    return as_of(parse_day(args.today, "--today") if args.today else None)


def print_json(record: Mapping[str, Any]) -> None:
    from memtend.report import json_format

    print(json_format.dumps({"version": json_format.VERSION, **record}))


def ask(question: str) -> str | None:
    """Returns the answer in lower case, or None if there is no terminal to ask on."""
    try:
        return input(question).strip().lower() if sys.stdin and sys.stdin.isatty() else None
    except EOFError:
        return "no"
