"""Holds the commands that set memtend up: `init`, `doctor`, `mcp` and `completion`."""

import os
import shlex
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Sequence
from datetime import date
from importlib.util import find_spec
from itertools import chain

import shtab

from memtend.cli.main import COMMANDS, GROUPS
from memtend.cli.options import ask, day_option, flag, option, print_result, shared
from memtend.edit.new_topic import start_machine_store
from memtend.edit.writer import locked
from memtend.errors import MemtendError
from memtend.gate.baseline import can_be_baselined
from memtend.gate.modes import check_files
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.install import pre_commit, steps
from memtend.install.doctor import Probe, examine
from memtend.refresh_queue.order import section_of
from memtend.report.terminal import count, folded, hint_line, paint, printable, runnable, say, show
from memtend.report.text import counts, store_heading
from memtend.stores.layouts import CODEX
from memtend.stores.workspace import workspace_of

_FOLDER = "memory"
_SKILLS = ".claude/skills"
_SHOWN_STORES = 5


@option("--new", f"start an empty store (default: {_FOLDER})", "FOLDER", nargs="?", const="")
@option("--repo-url", "the git URL from which pre-commit fetches memtend", "URL")
@option("--rev", "the tag or commit to pin there (default: the installed one, else the newest)")
@option("--commit", "commit the refreshed index after a merge, for unattended agents", action=BooleanOptionalAction)
@option("--fix", "have the hook fix index lines and quoting (default: yes, when new)", action=BooleanOptionalAction)
@flag("--remove", "take the git hooks and the driver out of this clone")
@option("--skills", f"add two agent skills ({_SKILLS})", "FOLDER", nargs="?", const=_SKILLS)
@flag("--machine", "only make this computer's machine store")
@shared("--today")
def run_init(args: Namespace) -> None:
    """Install the hooks and the merge driver in this clone. It is safe to run twice.

    Where memtend came from a git URL that teammates can reach, the checks go into .pre-commit-config.yaml.
    Under husky or lefthook they go into its config. Otherwise they are installed for this clone alone.
    Hooks that are already there go on running.
    """
    workspace = workspace_of()
    if args.machine:
        say(f"The machine store is {start_machine_store(workspace)}. Write to it with `memtend write --scope machine`.")
        return
    if (repo := workspace.repo) is None:
        raise MemtendError(f"{workspace.root}: hooks need a git repository; run `git init` first")
    if args.remove:
        with locked(workspace):
            say(*steps.remove(repo))
        return
    # Whatever can be refused is, before anything is written.
    snapshot, origin = of_work_tree(workspace), pre_commit.choose_origin(repo, args.repo_url, args.rev)
    if any(store.layout.name == CODEX.name and not store.root for store in snapshot.stores):
        cause = "Codex resets this repo after each consolidation"
        raise MemtendError(f"{cause}, so no hook was installed; `memtend audit` works")
    if args.repo_url and not origin:
        say(f"--repo-url is left out of {pre_commit.CONFIG}: {pre_commit.IS_LOCAL}.")
    folder = _new_folder(snapshot, args.new)
    skills = None if args.skills is None else workspace.relative(workspace.root / args.skills)
    with locked(workspace):
        written = [] if folder is None else [steps.start_store(workspace, folder)]
        snapshot = of_work_tree(workspace) if written else snapshot
        say(*(f"Started {path}." for path in written))
        show(folded(list(map(store_heading, snapshot.stores)), _SHOWN_STORES, "`memtend audit` lists them"))
        setup = steps.Setup(repo, snapshot.stores, origin, args.commit, args.fix, written)
        for line in chain(steps.install(setup), () if skills is None else steps.add_skills(setup, skills)):
            print(paint("✓", "green"), printable(line))
    say("", *_state_of_memory(snapshot, args.today))
    if written:
        say(f"Commit what changed: `git add {shlex.join(written)}`, then `git commit`.")


def _new_folder(snapshot: Snapshot, given: str | None) -> str | None:
    """Returns the folder in which to start a store, if one is to be started."""
    if given:
        folder = snapshot.workspace.relative(given)
        return None if any(store.site.key == (folder, False) for store in snapshot.stores) else folder
    if given is not None:
        return _FOLDER if all(store.layout.is_advisory for store in snapshot.stores) else None
    if snapshot.stores or not sys.stdout.isatty():
        return None
    answer = ask(f"This repo has no memory store. Start one in {_FOLDER}/? [Y/n] ")
    return _FOLDER if answer is not None and answer[:1] in ("", "y") else None


def _state_of_memory(snapshot: Snapshot, today: date) -> Iterator[str]:
    if not snapshot.stores:
        yield "There is no memory store here yet. The hooks will find any MEMORY.md; `memtend init --new` starts one."
        return
    findings = [finding for finding in check_files(snapshot, today).findings if finding.status != "baselined"]
    command = "memtend check --all" if all(section_of(finding) == "low" for finding in findings) else "memtend check"
    yield f"Findings so far: {counts(findings)}. See `{command}`." if findings else "No findings."
    blocking = [finding for finding in findings if finding.blocking]
    if secrets := sum(not can_be_baselined(finding) for finding in blocking):
        yield f"Start with {count(secrets, 'credential')}: a file that holds one cannot be committed again."
    if old := len(blocking) - secrets:
        yield (
            f"A commit is blocked only for what it adds. A check of all files, as in CI, fails on {old:,} of these "
            "until you fix them, or accept them with `memtend baseline`."
        )


@shared("--json")
def run_doctor(args: Namespace) -> int:
    """Tell whether the hooks and the merge driver are in effect in this clone, and how to fix what is not.

    It changes nothing. Exit 1 if there is a problem.
    """
    probes = examine(workspace_of())
    faults = sum(not problem.is_advice for probe in probes for problem in probe.problems)
    print_result(args, {"ok": not faults, "probes": list(map(_probe_record, probes))}, _probe_lines(probes, faults))
    return int(bool(faults))


def _probe_record(probe: Probe) -> dict[str, object]:
    problems = [{"message": p.message, "remedy": runnable(p.remedy), "advice": p.is_advice} for p in probe.problems]
    return {"name": probe.name, "ok": all(problem.is_advice for problem in probe.problems), "problems": problems}


def _probe_lines(probes: Sequence[Probe], faults: int) -> Iterator[str]:
    """Yields what is in order, and then the problems, each remedy once below all those that it mends."""
    yield from (f"{paint('✓', 'green')} {probe.title}" for probe in probes if not probe.problems)
    by_remedy: dict[str, list[str]] = {}
    for title, problem in ((probe.title, problem) for probe in probes for problem in probe.problems):
        mark = paint("!", "yellow") if problem.is_advice else paint("✗", "red")
        by_remedy.setdefault(problem.remedy, []).append(f"{mark} {title}: {printable(problem.message)}")
    yield from (line for remedy, lines in by_remedy.items() for line in (*lines, hint_line(remedy)))
    passed = "The hooks work, but see the advice above." if by_remedy else "All is in order."
    yield from ("", f"{count(faults, 'problem')}." if faults else passed)


@option("--repo", "the repo to serve (default: this one)", "PATH", default=".")
@day_option("--today", "judge as of this day (default: the day of each call, in UTC)")
@shared("--code")
def run_mcp(args: Namespace) -> None:
    """Serve the tools `recall`, `remember`, `correct`, `verify` and `queue` to an agent, by MCP over stdio."""
    if find_spec("mcp") is None:
        raise MemtendError("this needs the MCP SDK, which is an extra: in a checkout, run `pip install '.[mcp]'`")
    try:
        from memtend.agents.mcp_server import server
    except ImportError as error:
        raise MemtendError(f"the installed MCP SDK does not fit ({error}); run `pip install 'mcp>=2.4,<3'`") from None
    code = args.code and args.code.absolute()
    os.chdir(args.repo)
    server(args.today, code).run("stdio")


@option("shell", "the shell to write it for", choices=shtab.SUPPORTED_SHELLS)
def run_completion(args: Namespace) -> None:
    """Print a script that completes commands and flags. In ~/.bashrc: eval "$(memtend completion bash)"."""
    root = ArgumentParser(prog="memtend")
    groups = {"": root.add_subparsers()}
    groups |= {name: groups[""].add_parser(name, help=summary).add_subparsers() for name, summary in GROUPS.items()}
    for command in (command for command in COMMANDS if command.summary):
        group, _, word = command.name.rpartition(" ")
        command.configure(parser := groups[group].add_parser(word, help=command.summary))
        for action in parser._actions:
            if action.metavar in ("PATH", "FILE", "FOLDER", "TOPIC"):
                vars(action)["complete"] = shtab.FILE
    print(shtab.complete(root, args.shell))
