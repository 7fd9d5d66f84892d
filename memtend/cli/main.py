"""`memtend COMMAND`. Only the module of the chosen command is imported."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from memtend import __version__
from memtend.cli.guard import guarded
from memtend.errors import MemtendError

# Each names a module with `add_arguments(parser)` and `run(args) -> int`. Its docstring is its help.
COMMANDS = {
    "Set up": {
        "init": "install the hooks and the merge driver in this clone",
        "doctor": "tell whether they are in effect, and how to fix them",
        "baseline": "accept today's findings, so that only new ones block",
        "pre-receive": "guard a repository that agents push to",
    },
    "Check": {
        "check": "run the checks on files, the staged tree or a range",
        "audit": "give the verdict on a store, with counts and coverage",
        "explain": "say what a rule finds, and why",
    },
    "Tend": {
        "refresh": "fix the index and rewrite the queue",
        "queue": "list what needs doing, most urgent first",
        "status": "show coverage of review dates, expiry and evidence",
    },
    "Fix (each a preview, until --apply is given)": {
        "follow-renames": "give renamed files, functions and scripts their new names in notes",
        "backfill": "derive review and expiry dates from git",
        "plan-fixes": "say what would fix stale or undated topics",
        "review": "record that a topic was checked against its evidence",
        "clean": "remove empty topics, repeated facts and dead index lines",
        "mv": "rename a topic and update every link to it",
        "index": "--split an index that is over its budget",
        "compress": "move facts out of CLAUDE.md or AGENTS.md into topics",
        "undo": "take back an applied fix, at once",
    },
    "Write and recall": {
        "write": "add facts to a topic, or start one, checked first",
        "find": "rank topics by the words of a question",
        "list": "list the topics of every scope",
        "show": "print a topic",
        "context": "print what an agent should load",
        "mcp": "serve recall, remember and queue to an agent",
        "import": "copy in an agent's machine-local memory",
        "survey": "list memory on this machine that no repo accounts for",
    },
}
# Run by git, not by people.
PLUMBING: tuple[str, ...] = (
    "after-edit",
    "after-merge",
    "merge-driver",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message quotes the arguments that were not understood, and a fact among them may hold a credential."""
        from memtend.recall.screening import masked
        from memtend.report.terminal import plain

        super().error(plain(masked(message)))


def main(argv: Sequence[str] | None = None) -> int:
    return guarded(lambda: _dispatch(list(sys.argv[1:] if argv is None else argv)))


def _dispatch(argv: list[str]) -> int:
    if argv[:1] == ["help"] and argv[1:]:
        argv = [argv[1], "--help"]
    name = argv[0] if argv else "--help"
    if name in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if name in ("-V", "--version"):
        print(f"memtend {__version__}")
        return 0
    listed = [command for group in COMMANDS.values() for command in group]
    if name not in (*listed, *PLUMBING):
        from memtend.gate.config import suggestion

        raise MemtendError(f"unknown command `{name}`; {suggestion(name, listed)}")
    module = import_module(f"memtend.cli.{'import_' if name == 'import' else name.replace('-', '_')}")
    parser = _Parser(
        prog=f"memtend {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_arguments(parser)
    return int(module.run(parser.parse_intermixed_args(argv[1:])))


def _overview() -> str:
    lines = ["usage: memtend COMMAND [OPTIONS]", "", "Keeps the Markdown memory of coding agents true."]
    for title, commands in COMMANDS.items():
        lines += ["", title, *(f"  {name:<16}{summary}" for name, summary in commands.items())]
    lines += [
        "",
        "`memtend COMMAND --help` has the options. Exit 0: passed. 1: findings block. 2: could not run.",
    ]
    return "\n".join(lines)
