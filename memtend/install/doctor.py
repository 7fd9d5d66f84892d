"""Probes that tell whether memtend is in effect in a clone. None writes a file or runs a hook."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtend.checks.credentials import allowlist
from memtend.errors import MemtendError
from memtend.gate.baseline import read_baseline
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git import wiring
from memtend.git.repo import Repo
from memtend.install import driver, ignores, native, pre_commit, relay
from memtend.install.managers import manager_of
from memtend.install.marked import marked_lines, text_of
from memtend.install.origin import why_unshareable
from memtend.install.program import finds_a_program
from memtend.refresh_queue.tasks import read_queue
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace

_INIT = "Run `memtend init`."


class Problem(NamedTuple):
    message: str
    remedy: str
    is_advice: bool = False
    """Worth knowing, though nothing is broken."""


@dataclass(frozen=True)
class Clone:
    workspace: Workspace

    @property
    def repo(self) -> Repo:
        return self.workspace.git("`memtend doctor`")

    @cached_property
    def hooks(self) -> Path:
        return wiring.hooks_folder(self.repo)

    @cached_property
    def snapshot(self) -> Snapshot:
        return of_work_tree(self.workspace)

    @cached_property
    def stores(self) -> Sequence[Store]:
        """None while the config is broken, which its own probe reports."""
        try:
            return self.snapshot.stores
        except MemtendError:
            return []


class Probe(NamedTuple):
    name: str
    title: str
    run: Callable[[Clone], Iterator[Problem]]


def examine(workspace: Workspace, more: Sequence[Probe] = ()) -> list[tuple[Probe, list[Problem]]]:
    clone = Clone(workspace)
    workspace.git("`memtend doctor`")
    return [(probe, _problems(probe, clone)) for probe in (*PROBES, *more)]


def checks_commits(workspace: Workspace) -> bool:
    return all(problem.is_advice for problem in _problems(PROBES[1], Clone(workspace)))


def _problems(probe: Probe, clone: Clone) -> list[Problem]:
    try:
        return list(probe.run(clone))
    except MemtendError as error:
        return [Problem(str(error), "Fix that, then run `memtend doctor` again.")]


def _config(clone: Clone) -> Iterator[Problem]:
    snapshot = clone.snapshot
    read_baseline(snapshot.tree)
    allowlist.read_baseline(snapshot.settings.secrets_baseline)
    if not snapshot.stores:
        yield Problem("no memory store was found", "Start one with `memtend init --new`, or name it in .memtend.toml.")
    for site in snapshot.settings.stores:
        if not (clone.workspace.root / site.root).is_dir():
            message = f"the config names the store `{site.root}`, but there is no such folder"
            yield Problem(message, "Correct its `root` under `[[stores]]`, or remove the entry.")


def _commit_hook(clone: Clone) -> Iterator[Problem]:
    problems = list(_hook(clone, native.CHECKS, ()))
    yield from problems or (
        each._replace(is_advice=True) for each in _hook(clone, native.PUSH, ("memory-credentials",))
    )


def _refresh_hooks(clone: Clone) -> Iterator[Problem]:
    for name in native.REFRESH:
        yield from _hook(clone, name, (pre_commit.REFRESH_HOOK,))


def _hook(clone: Clone, name: str, ids: Sequence[str]) -> Iterator[Problem]:
    """`ids` are the hooks of a pre-commit config that would do the same job."""
    outdated = Problem(f"the {name} hook is outdated, and can let a push through unscreened", _INIT)
    if (manager := manager_of(clone.repo)) and manager.runs(name) and manager.names_memtend(name):
        if name == native.PUSH and native.is_outdated(manager.file_of(name)):
            yield outdated
        return
    hook, ours = clone.hooks / name, native.slot(clone.hooks, name)
    lines = marked_lines(ours)
    theirs = relay.users_folder(clone.repo) / name if clone.hooks == relay.folder(clone.repo) else hook
    if lines:
        files = [hook, ours]
    elif _is_in_git_config(clone, name, ids):
        return
    elif pre_commit.reads_config(theirs) and _is_in_pre_commit_config(clone, ids):
        files = [hook]
    else:
        yield Problem(_why_absent(clone, name), _INIT)
        return
    if stuck := next((file for file in files if not os.access(file, os.X_OK)), None):
        yield Problem(f"git skips {stuck.name}, which is not executable", f"Run `chmod +x {shlex.quote(str(stuck))}`.")
    elif lines and not finds_a_program(lines):
        yield Problem(f"the {name} hook calls a memtend that is gone", _INIT)
    elif native.is_managed(hook) and not _manager_is_there(hook):
        yield Problem(f"the {name} hook calls a pre-commit that is gone", "Run `pre-commit install`.")
    elif native.is_outdated(ours):
        yield outdated


def _is_in_pre_commit_config(clone: Clone, ids: Sequence[str]) -> bool:
    return pre_commit.read_config(clone.repo.root).position_of(*ids) is not None


def _is_in_git_config(clone: Clone, name: str, ids: Sequence[str]) -> bool:
    ours = r"memory-all|memtend\S* check" if name == native.CHECKS else rf"memtend\S* (after-merge )?{name}"
    if any(re.search(ours, command) for command in wiring.configured_hooks(clone.repo, name)):
        return True
    return pre_commit.is_run_from_git_config(clone.repo, name) and _is_in_pre_commit_config(clone, ids)


def _why_absent(clone: Clone, name: str) -> str:
    hook, default = clone.hooks / name, clone.repo.common_dir / "hooks"
    installed = [native.slot(folder, name) for folder in (default, relay.folder(clone.repo))]
    if clone.hooks != default and (any(map(marked_lines, installed)) or native.is_managed(default / name)):
        return f"core.hooksPath sends git to {clone.hooks}, where no {name} hook runs memtend"
    if native.is_managed(hook):
        return f"pre-commit runs at {name}, but its config has no memtend hook for that"
    if hook.exists():
        return f"the {name} hook does not run memtend; another tool may have overwritten it"
    return f"there is no {name} hook"


def _manager_is_there(hook: Path) -> bool:
    """The script names the program that installed it, and falls back to one on PATH."""
    named = re.search(r"(?m)^(INSTALL_PYTHON|PREK)=(.+)$", text_of(hook))
    return not named or any(map(shutil.which, (named[2].strip("'\""), "prek" if named[1] == "PREK" else "pre-commit")))


def _shared_config(clone: Clone) -> Iterator[Problem]:
    config = pre_commit.read_config(clone.repo.root)
    if (position := config.position_of()) is None:
        return
    if reason := why_unshareable(str(config.repos[position].get("repo"))):
        message = f"memtend's repo in {pre_commit.CONFIG} cannot be shared: {reason}"
        yield Problem(message, "Run `memtend init --repo-url URL`.", is_advice=True)


def _merge_driver(clone: Clone) -> Iterator[Problem]:
    command = clone.repo.config(driver.COMMAND_KEY)
    if not command:
        yield Problem("it is not installed, so entries added side by side conflict", _INIT)
    elif command.startswith("memtend=") and not finds_a_program([command.replace("%%", "%")]):
        yield Problem("it calls a memtend that is gone, so git merges the index line by line", _INIT)
    else:
        for path, value in driver.merged_otherwise(clone.repo, clone.stores).items():
            yield Problem(f"git does not hand it {path}, whose merge attribute is {value}", _INIT)


def _queue(clone: Clone) -> Iterator[Problem]:
    try:
        read_queue(clone.workspace)
    except MemtendError as error:
        yield Problem(str(error).partition("; `memtend")[0], "Run `memtend refresh` to write it again.")


def _local_files(clone: Clone) -> Iterator[Problem]:
    for path in sorted({path for store in clone.stores for path in store.local_only}):
        yield Problem(f"{path} is local, but git tracks it", f"Run `git rm --cached -- {shlex.quote(path)}`.")
    if missing := ignores.not_ignored(clone.repo, [store for store in clone.stores if not store.layout.is_advisory]):
        yield Problem(f"git does not ignore {', '.join(rule.lstrip('/') for rule in missing)}", _INIT)


def _history(clone: Clone) -> Iterator[Problem]:
    if clone.repo.shallow:
        yield Problem("the clone is shallow, so the age of a topic is unknown", "Run `git fetch --unshallow`.")


PROBES = [
    Probe("config", "Stores, config and baseline", _config),
    Probe("commit-hook", "Checks at commit", _commit_hook),
    Probe("refresh-hooks", "Refresh after merge and rebase", _refresh_hooks),
    Probe("pre-commit-config", "pre-commit config", _shared_config),
    Probe("merge-driver", "Merge driver", _merge_driver),
    Probe("queue", "Queue", _queue),
    Probe("local-files", "Local files", _local_files),
    Probe("history", "History", _history),
]
