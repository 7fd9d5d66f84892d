"""Lets a command declare its options with decorators, and holds what several commands share."""

import json
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from memtend.errors import MemtendError
from memtend.report.terminal import escape_unprintable, show
from memtend.stores.workspace import SCOPES, workspace_of
from memtend.text.dates import as_of, parse_day

JSON_VERSION = 1
_DAY = "YYYY-MM-DD"
Handler = Callable[[Namespace], int | None]
"""It runs a command and returns the exit code, or nothing for 0. Its docstring is the command's help."""
Decorator = Callable[[Handler], Handler]
DECLARED: dict[Handler, list[tuple[str, str, dict[str, Any]]]] = defaultdict(list)
_SHARED: dict[str, dict[str, Any]] = {
    "--all": {"help": "list every finding, those of low priority too", "action": "store_true"},
    "--auto-memory": {"help": "work on the notes that Claude Code keeps outside git instead", "action": "store_true"},
    "--code": {"help": "the repo that the notes are about, if it is another", "metavar": "PATH", "type": Path},
    "--diff": {"help": "show the edits line by line", "action": "store_true", "group": "output"},
    "--dry-run": {"help": "show the edits as a diff, and write nothing", "action": "store_true"},
    "--json": {"help": "print JSON", "dest": "format", "action": "store_const", "const": "json", "group": "output"},
    "--today": {"help": "judge as of this day (default: today in UTC)", "metavar": _DAY, "type": as_of, "default": ""},
}


def option(name: str, help: str, metavar: str | None = None, *, group: str = "", **settings: Any) -> Decorator:
    """Declares an argument, with the settings of `add_argument`. Those of one `group` exclude each other."""
    settings |= {"help": help} | ({"metavar": metavar} if metavar else {})

    def declare(handler: Handler) -> Handler:
        DECLARED[handler].insert(0, (name, group, settings))
        return handler

    return declare


def flag(name: str, help: str, *, group: str = "") -> Decorator:
    return option(name, help, group=group, action="store_true")


def scope_option(help: str, default: str | None = None) -> Decorator:
    return option("--scope", help, choices=SCOPES, default=default)


def day_option(name: str, help: str) -> Decorator:
    return option(name, help, _DAY, type=lambda text: parse_day(text, name))


def format_option(*formats: str, help: str = "how to print the result (default: text)") -> Decorator:
    """Declares `--format`, and `--json` as short for one of its choices."""
    declare = option("--format", help, group="output", choices=("text", "json", *formats), default="text")
    return lambda handler: declare(shared("--json")(handler))


def shared(*names: str) -> Decorator:
    """Declares options that mean the same in several commands."""
    return lambda handler: reduce(lambda declared, name: option(name, **_SHARED[name])(declared), names[::-1], handler)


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


def print_result(args: Namespace, record: Mapping[str, Any], lines: Iterable[str] = ()) -> None:
    """Prints the record if JSON was asked for, and otherwise the lines."""
    # The JSON is ASCII, so that it is the same bytes on every console and no character can act on a terminal.
    show([json.dumps({"version": JSON_VERSION, **record}, indent=2)] if args.format == "json" else lines)


def ask(question: str) -> str | None:
    """Returns the answer in lower case, or None if there is no terminal to ask on."""
    try:
        return input(question).strip().lower() if sys.stdin and sys.stdin.isatty() else None
    except EOFError:
        return "no"
