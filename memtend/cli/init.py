"""Install the hooks and the merge driver in this clone. It is safe to run twice.

Where memtend came from a git URL that teammates can reach, the checks go into .pre-commit-config.yaml.
Under husky or lefthook they go into its config. Otherwise they are installed for this clone alone.
Hooks that are already there go on running.
"""

from __future__ import annotations

import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date

from memtend.agents import skills
from memtend.cli import options
from memtend.edit.targets import start_machine_store
from memtend.edit.writer import locked
from memtend.errors import MemtendError
from memtend.gate.baseline import can_be_baselined
from memtend.gate.modes import check_files
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.repo import Repo
from memtend.install import pre_commit, steps
from memtend.install.git_hooks import text_of
from memtend.install.pre_commit import Origin, choose_origin, why_unshareable
from memtend.report.terminal import count, escape_unprintable, paint, runnable
from memtend.stores.layouts import CODEX
from memtend.stores.workspace import Workspace, workspace_of

_FOLDER = "memory"
_TRACKED = (pre_commit.CONFIG, steps.GITIGNORE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--new", nargs="?", const="", metavar="FOLDER", help=f"start an empty store (default: {_FOLDER})"
    )
    parser.add_argument("--repo-url", metavar="URL", help="the git URL from which pre-commit fetches memtend")
    parser.add_argument("--rev", help="the tag or commit to pin there (default: the installed one, else the newest)")
    parser.add_argument(
        "--commit",
        action=argparse.BooleanOptionalAction,
        help="commit the refreshed index after a merge, for unattended agents",
    )
    parser.add_argument(
        "--fix",
        action=argparse.BooleanOptionalAction,
        help="have the hook fix index lines and frontmatter quoting on disk (default: yes, in a new set-up)",
    )
    parser.add_argument("--remove", action="store_true", help="take the git hooks and the driver out of this clone")
    parser.add_argument(
        "--skills", nargs="?", const=skills.FOLDER, metavar="FOLDER", help=f"add two agent skills ({skills.FOLDER})"
    )
    parser.add_argument("--machine", action="store_true", help="only make this computer's machine store")
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    workspace, today = workspace_of(), options.today(args)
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
        _say(_found(snapshot, written))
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
    _say(_next(snapshot, today, written))
    return 0


def _origin(repo: Repo, args: argparse.Namespace) -> Origin | None:
    """A config that already names memtend is the team's choice, and changes only on request."""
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
    workspace: Workspace = snapshot.workspace
    if given:
        folder = workspace.relative(given)
        return None if any(store.site.key == (folder, False) for store in snapshot.stores) else folder
    if given is not None:
        return _FOLDER if all(store.layout.is_advisory for store in snapshot.stores) else None
    return _FOLDER if not snapshot.stores and _agrees() else None


def _agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    try:
        return input(f"This repo has no memory store. Start one in {_FOLDER}/? [Y/n] ").strip().lower()[:1] in ("", "y")
    except EOFError:
        return False


def _found(snapshot: Snapshot, started: list[str]) -> Iterator[str]:
    yield from (f"Started {path}." for path in started)
    for store in snapshot.stores[:5]:
        yield f"Store: {store.root or '.'} ({store.layout.name}, {count(len(store.topics), 'topic')})"
    if rest := len(snapshot.stores[5:]):
        yield f"… and {count(rest, 'more store')}"


def _next(snapshot: Snapshot, today: date, written: list[str]) -> Iterator[str]:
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
        print(mark + escape_unprintable(runnable(line)))
