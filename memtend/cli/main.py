"""`memtend COMMAND`. Only the module of the chosen command is imported."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from memtend import __version__
from memtend.cli.commands import COMMANDS, GROUPS
from memtend.cli.guard import guarded
from memtend.errors import MemtendError

_FOOTER = """
`memtend COMMAND --help` has the options. Exit 0: passed. 1: findings block. 2: could not run.
To set up once: `memtend completion SHELL` for your shell, `memtend pre-receive` for a git server."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message quotes the arguments that were not understood, and a fact among them may hold a credential."""
        from memtend.edit.screening import masked
        from memtend.report.terminal import escape_unprintable

        super().error(escape_unprintable(masked(message)))


def main(argv: Sequence[str] | None = None) -> int:
    return guarded(lambda: _dispatch(list(sys.argv[1:] if argv is None else argv)))


def _dispatch(argv: list[str]) -> int:
    if argv[:1] == ["help"]:
        argv = [*argv[1:], "--help"]
    group = argv.pop(0) if argv and argv[0] in GROUPS else ""
    word, *rest = argv or ["--help"]
    if word in ("-h", "--help", "help", "-V", "--version"):
        print(f"memtend {__version__}" if word in ("-V", "--version") else _overview(group))
        return 0
    name = f"{group} {word}".lstrip()
    command = next((command for command in COMMANDS if name and name in (command.name, command.alias)), None)
    if command is None:
        raise MemtendError(f"unknown command `{name}`; {_nearest(word, group)}")
    parser = _Parser(prog=f"memtend {command.name}")
    return int(command.configure(parser).run(parser.parse_intermixed_args(rest)))


def _listed(group: str) -> dict[str, str]:
    rows = ((*command.name.rpartition(" "), command.summary) for command in COMMANDS if command.summary)
    return {word: summary for own, _, word, summary in rows if own == group} | ({} if group else GROUPS)


def _overview(group: str) -> str:
    about = f"{GROUPS[group].capitalize()}." if group else "Keeps the Markdown memory of coding agents true."
    rows = (f"  {word + ' ...' * (word in GROUPS):<12}{summary}" for word, summary in _listed(group).items())
    return "\n".join([f"usage: {f'memtend {group}'.strip()} COMMAND [OPTIONS]", "", about, "", *rows, _FOOTER])


def _nearest(word: str, group: str) -> str:
    """A word that is misspelt, or is in the wrong group, leads to the command's full name."""
    from difflib import get_close_matches

    names = {key: c.name for c in COMMANDS for key in (c.name.rpartition(" ")[2], c.alias) if key}
    near = get_close_matches(word, [*names, *GROUPS], n=1)
    return f"did you mean `{names.get(near[0], near[0])}`?" if near else f"choose from: {', '.join(_listed(group))}"
