"""Holds the commands that set memtend up: `init`, `doctor`, `mcp` and `completion`."""

import os
import shlex
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib.util import find_spec

import shtab

from memtend.agents import skills
from memtend.cli.main import COMMANDS, GROUPS
from memtend.cli.options import CODE, JSON, TODAY, ask, day_option, flag, option, print_result
from memtend.edit.targets import start_machine_store
from memtend.edit.writer import locked
from memtend.errors import MemtendError
from memtend.gate.baseline import can_be_baselined
from memtend.gate.modes import check_files
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.repo import Repo
from memtend.install import pre_commit, steps
from memtend.install.doctor import Probe, Problem, examine
from memtend.install.git_hooks import text_of
from memtend.install.pre_commit import Origin, choose_origin, why_unshareable
from memtend.report.terminal import count, paint, printable, runnable, show
from memtend.stores.layouts import CODEX
from memtend.stores.workspace import workspace_of

_FOLDER = "memory"
_TRACKED = (pre_commit.CONFIG, steps.GITIGNORE)


@option("--new", f"start an empty store (default: {_FOLDER})", "FOLDER", nargs="?", const="")
@option("--repo-url", "the git URL from which pre-commit fetches memtend", "URL")
@option("--rev", "the tag or commit to pin there (default: the installed one, else the newest)")
@option("--commit", "commit the refreshed index after a merge, for unattended agents", action=BooleanOptionalAction)
@option("--fix", "have the hook fix index lines and quoting (default: yes, when new)", action=BooleanOptionalAction)
@flag("--remove", "take the git hooks and the driver out of this clone")
@option("--skills", f"add two agent skills ({skills.FOLDER})", "FOLDER", nargs="?", const=skills.FOLDER)
@flag("--machine", "only make this computer's machine store")
@TODAY
def run_init(args: Namespace) -> int:
    """Install the hooks and the merge driver in this clone. It is safe to run twice.

    Where memtend came from a git URL that teammates can reach, the checks go into .pre-commit-config.yaml.
    Under husky or lefthook they go into its config. Otherwise they are installed for this clone alone.
    Hooks that are already there go on running.
    """
    workspace, today = workspace_of(), args.today
    if args.machine:
        machine = start_machine_store(workspace)
        _say([f"The machine store is {machine}. Write to it with `memtend write --scope machine`."])
        return 0
    if workspace.repo is None:
        raise MemtendError(f"{workspace.root}: hooks need a git repository; run `git init` first")
    if args.remove:
        with locked(workspace):
            _say(steps.remove(workspace.repo))
        return 0
    # Whatever can be refused is, before anything is written.
    snapshot, origin = of_work_tree(workspace), _origin(workspace.repo, args)
    if any(store.layout.name == CODEX.name and not store.root for store in snapshot.stores):
        raise MemtendError(
            "Codex resets this repo after each consolidation, so no hook was installed; `memtend audit` works"
        )
    folder = _new_folder(snapshot, args.new)
    skills_folder = None if args.skills is None else skills.folder_in(workspace, args.skills)
    before = {path: text_of(workspace.root / path) for path in _TRACKED}
    with locked(workspace):
        written = [] if folder is None else [steps.start_store(workspace, folder)]
        snapshot = of_work_tree(workspace) if written else snapshot
        _say(_store_lines(snapshot, written))
        setup = steps.Setup(workspace.repo, snapshot.stores, origin, args.commit, args.fix)
        for step in steps.STEPS:
            _say(step(setup), f"{paint('✓', 'green')} ")
        if skills_folder is not None:
            added, notes = skills.install(workspace, skills_folder)
            _say(notes, f"{paint('✓', 'green')} ")
            written += added
    written += setup.written
    written += [path for path, text in before.items() if text_of(workspace.root / path) != text]
    print()
    _say(_next_steps(snapshot, today, written))
    return 0


def _origin(repo: Repo, args: Namespace) -> Origin | None:
    """Returns where pre-commit is to fetch memtend. A config that already names it changes only on request."""
    origin = choose_origin(repo, args.repo_url, args.rev)
    if origin is None:
        if args.repo_url:
            reason = why_unshareable(args.repo_url.removeprefix("git+"))
            _say([f"--repo-url is left out of {pre_commit.CONFIG}: {reason}."])
        return None
    config = pre_commit.read_config(repo.root)
    if config.has_checks and not (args.repo_url or args.rev):
        return None
    pre_commit.with_memtend(config, origin)
    return origin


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


def _store_lines(snapshot: Snapshot, started: list[str]) -> Iterator[str]:
    yield from (f"Started {path}." for path in started)
    for store in snapshot.stores[:5]:
        yield f"Store: {store.root or '.'} ({store.layout.name}, {count(len(store.topics), 'topic')})"
    if rest := len(snapshot.stores[5:]):
        yield f"… and {count(rest, 'more store')}"


def _next_steps(snapshot: Snapshot, today: date, written: list[str]) -> Iterator[str]:
    if not snapshot.stores:
        yield "There is no memory store here yet. The hooks will find any MEMORY.md; `memtend init --new` starts one."
    else:
        yield from _old_findings(snapshot, today)
    if written:
        yield f"Commit what changed: `git add {shlex.join(written)}`, then `git commit`."


def _old_findings(snapshot: Snapshot, today: date) -> Iterator[str]:
    findings = [finding for finding in check_files(snapshot, today).findings if finding.status != "baselined"]
    if not findings:
        yield "No findings."
        return
    rules = Counter(finding.rule.id for finding in findings).most_common()
    listed = ", ".join(f"{number:,} {rule}" for rule, number in rules[:4]) + (", …" if rules[4:] else "")
    yield f"Already here: {count(len(findings), 'finding')} ({listed}). `memtend check` lists them."
    blocking = [finding for finding in findings if finding.blocking]
    if secrets := sum(not can_be_baselined(finding) for finding in blocking):
        yield f"Start with {count(secrets, 'credential')}: a file that holds one cannot be committed again."
    if old := len(blocking) - secrets:
        yield (
            f"A commit is blocked only for what it adds. A check of all files, as in CI, fails on {old:,} of these "
            "until you fix them, or accept them with `memtend baseline`."
        )


def _say(lines: Iterable[str], mark: str = "") -> None:
    for line in lines:
        print(mark + printable(line))


@JSON
def run_doctor(args: Namespace) -> int:
    """Tell whether the hooks and the merge driver are in effect in this clone, and how to fix what is not.

    It changes nothing. Exit 1 if there is a problem.
    """
    results = examine(workspace_of())
    faults = sum(not problem.is_advice for _, problems in results for problem in problems)
    if args.format == "json":
        probes = [_probe_record(probe, problems) for probe, problems in results]
        print_result(args, {"ok": not faults, "probes": probes})
    else:
        show(line for probe, problems in results for line in _probe_lines(probe, problems))
        passed = (
            "The hooks work, but see the advice above." if any(found for _, found in results) else "All is in order."
        )
        show(["", f"{count(faults, 'problem')}." if faults else passed])
    return int(bool(faults))


def _probe_record(probe: Probe, problems: Sequence[Problem]) -> dict[str, object]:
    return {
        "name": probe.name,
        "ok": all(problem.is_advice for problem in problems),
        "problems": [
            {"message": problem.message, "remedy": runnable(problem.remedy), "advice": problem.is_advice}
            for problem in problems
        ],
    }


def _probe_lines(probe: Probe, problems: Sequence[Problem]) -> Iterator[str]:
    if not problems:
        yield f"{paint('✓', 'green')} {probe.title}"
    for problem in problems:
        mark = paint("!", "yellow") if problem.is_advice else paint("✗", "red")
        yield f"{mark} {probe.title}: {printable(problem.message)}"
        yield f"  {paint('→', 'green')} {printable(problem.remedy)}"


@option("--repo", "the repo to serve (default: this one)", "PATH", default=".")
@day_option("--today", "judge as of this day (default: the day of each call, in UTC)")
@CODE
def run_mcp(args: Namespace) -> int:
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
    return 0


@option("shell", "the shell to write it for", choices=shtab.SUPPORTED_SHELLS)
def run_completion(args: Namespace) -> int:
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
    return 0
