"""Holds the table of commands, runs the chosen one, and turns whatever stops it into one line and an exit code."""

import argparse
import atexit
import contextlib
import gc
import io
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from memtend import __version__
from memtend.edit.fixes import FIXES
from memtend.errors import MemtendError
from memtend.report.terminal import printable

COULD_NOT_RUN = 2
INTERRUPTED = 130
_FOOTER = """
`memtend COMMAND --help` has the options. Exit 0: passed. 1: blocked or refused. 2: could not run.
To set up once: `memtend completion SHELL` for your shell, `memtend pre-receive` for a git server."""


class Command(NamedTuple):
    name: str
    """This is one word, or a group and a word. The word alone works too."""
    module: str
    """This module of the package has the function `run_WORD`, and is imported only once the command is chosen."""
    summary: str = ""
    """Without one the command is not listed, since git or an agent's host runs it."""
    on_error: int = COULD_NOT_RUN
    """This is the exit code if it cannot run. To git and to Claude Code, the usual one would mean something else."""

    @property
    def word(self) -> str:
        return self.name.rpartition(" ")[2]

    def configure(self, parser: argparse.ArgumentParser) -> Callable[[argparse.Namespace], int | None]:
        """Gives the parser the command's help and options, and returns the function that runs it."""
        from memtend.cli.options import DECLARED, Handler

        module, fix = import_module(f"memtend.cli.{self.module}"), FIXES.get(self.word)
        handler: Handler = module.handler_of(fix) if fix else getattr(module, f"run_{self.word.replace('-', '_')}")
        parser.description = (handler.__doc__ or "").replace("\n    ", "\n")
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        groups: dict[str, Any] = defaultdict(parser.add_mutually_exclusive_group, {"": parser})
        for name, group, settings in DECLARED[handler]:
            groups[group].add_argument(name, **settings)
        return handler


GROUPS = {
    "fix": "correct and tidy notes, each a preview until --apply is given",
    "topics": "browse, count and import topics",
}
COMMANDS = (
    Command("init", "setup", "install the hooks and the merge driver in this clone"),
    Command("check", "check", "run the checks on files, the staged tree or a range"),
    Command("audit", "queue", "give the verdict on a store, with counts and coverage"),
    Command("verify", "queue", "list the facts to check against the code, and record those that hold"),
    Command("queue", "queue", "list what needs doing, most urgent first"),
    Command("refresh", "queue", "fix the index and rewrite the queue"),
    Command("find", "reading", "rank topics by the words of a question"),
    Command("write", "editing", "add facts to a topic, or start one, checked first"),
    Command("explain", "check", "say what a rule finds, and why"),
    Command("baseline", "check", "accept today's findings, so that only new ones block"),
    Command("doctor", "setup", "tell whether the hooks are in effect, and how to fix them"),
    Command("undo", "editing", "take back an applied edit, at once"),
    Command("mcp", "setup", "serve recall, remember, correct, verify and queue to an agent"),
    *(Command(f"fix {fix.name}", "editing", fix.summary) for fix in FIXES.values()),
    Command("fix plan", "queue", "say what would fix stale or undated topics"),
    Command("topics list", "reading", "list the topics of every scope"),
    Command("topics show", "reading", "print a topic"),
    Command("topics context", "reading", "print what an agent should load"),
    Command("topics status", "queue", "show coverage of review dates, expiry and evidence"),
    Command("topics import", "editing", "copy in an agent's machine-local memory"),
    Command("topics survey", "editing", "list memory on this machine that no repo accounts for"),
    Command("completion", "setup"),
    Command("pre-receive", "hooks"),
    Command("pre-push", "hooks", on_error=1),
    Command("claude-hook", "hooks", on_error=1),
    Command("after-edit", "hooks", on_error=1),
    Command("after-merge", "hooks", on_error=0),
    Command("merge-driver", "hooks"),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MemtendError(f"{message}; `{self.prog} --help` has the options")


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
    command = next((command for command in COMMANDS if name and name in (command.name, command.word)), None)
    if command is None:
        raise MemtendError(f"unknown command `{name}`; {_nearest(word, group)}")
    return guarded(lambda: _run(command, rest), command.on_error)


def _run(command: Command, words: Sequence[str]) -> int:
    handler = command.configure(parser := _Parser(prog=f"memtend {command.name}"))
    try:
        args = parser.parse_intermixed_args(words)
    except MemtendError as error:  # It quotes what was not understood, which may be a fact that holds a credential.
        from memtend.edit.screening import masked

        raise MemtendError(masked(str(error))) from None
    return handler(args) or 0


def _listed(group: str) -> dict[str, str]:
    rows = ((*command.name.rpartition(" "), command.summary) for command in COMMANDS if command.summary)
    return {word: summary for own, _, word, summary in rows if own == group} | ({} if group else GROUPS)


def _overview(group: str) -> str:
    about = f"{GROUPS[group].capitalize()}." if group else "Keeps the Markdown memory of coding agents true."
    rows = (f"  {word + ' ...' * (word in GROUPS):<12}{summary}" for word, summary in _listed(group).items())
    return "\n".join([f"usage: {f'memtend {group}'.strip()} COMMAND [OPTIONS]", "", about, "", *rows, _FOOTER])


def _nearest(word: str, group: str) -> str:
    """Suggests the full name of the command that a misspelt or misplaced word may mean."""
    from difflib import get_close_matches

    names = {command.word: command.name for command in COMMANDS}
    near = get_close_matches(word, [*names, *GROUPS], n=1) or [part for part in word.split("-") if part in names]
    return f"did you mean `{names.get(near[0], near[0])}`?" if near else f"choose from: {', '.join(_listed(group))}"


def guarded(command: Callable[[], int], on_error: int = COULD_NOT_RUN) -> int:
    """Runs a command or hook, and turns any error into one line and an exit code."""
    gc.set_threshold(700_000)  # Parsed notes are many small objects that all stay alive.
    atexit.register(gc.freeze)  # And freeing them one by one at the end would help nobody.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding=None if stream.isatty() else "utf-8")
    try:
        code = command()
        sys.stdout.flush()
        return code
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("MEMTEND_DEBUG") and not isinstance(error, MemtendError | OSError | KeyboardInterrupt):
            raise
        try:
            sys.stdout.flush()
        except OSError:  # Python flushes again as it exits, and would print a traceback for the same fault.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        with contextlib.suppress(OSError):
            print(f"memtend: {printable(_cause(error))}", file=sys.stderr)
        return INTERRUPTED if isinstance(error, KeyboardInterrupt) else on_error


def _cause(error: BaseException) -> str:
    """Says what went wrong. A bug is named by its type and place alone, since its text may quote a credential."""
    import traceback

    match error:
        case MemtendError():
            return str(error)
        case KeyboardInterrupt():
            return "interrupted; every file is whole"
        case BrokenPipeError():
            return "the output was closed before the end"
        case OSError():
            return f"{error.filename or 'output'}: {error.strerror or error}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"internal error ({type(error).__name__} at {where}). MEMTEND_DEBUG=1 shows more for a bug report"
