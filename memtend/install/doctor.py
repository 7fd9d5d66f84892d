"""Tells whether memtend is in effect in a clone. No probe writes a file or runs a hook."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memtend.checks.credentials import read_secrets_baseline
from memtend.errors import MemtendError
from memtend.gate.baseline import read_baseline
from memtend.gate.snapshot import of_work_tree
from memtend.git.repo import Repo
from memtend.install import git_hooks, pre_commit, steps
from memtend.install.git_hooks import COMMIT_HOOK, PUSH_HOOK, REFRESH_HOOKS, marked_lines, text_of
from memtend.install.managers import manager_of
from memtend.refresh_queue.tasks import read_queue
from memtend.stores import auto_memory
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace


class Problem(NamedTuple):
    message: str
    remedy: str = "Run `memtend init`."
    is_advice: bool = False
    """It is worth knowing, though nothing is broken."""


_SHALLOW = Problem("the clone is shallow, so the age of a topic is unknown", "Run `git fetch --unshallow`.")


class Probe(NamedTuple):
    name: str
    title: str
    problems: Sequence[Problem]


def examine(workspace: Workspace) -> list[Probe]:
    repo, stores = workspace.git("`memtend doctor`"), []
    with suppress(MemtendError):  # The first probe reports a broken config.
        stores = of_work_tree(workspace).stores
    refresh_problems = filter(None, (_hook_problem(repo, name, "memory-refresh") for name in REFRESH_HOOKS))
    return [
        _probe("config", "Stores, config and baseline", _config(workspace)),
        _probe("commit-hook", "Checks at commit", _commit_hook(repo)),
        _probe("refresh-hooks", "Refresh after merge and rebase", refresh_problems),
        _probe("pre-commit-config", "pre-commit config", _shared_config(repo)),
        _probe("merge-driver", "Merge driver", _merge_driver(repo, stores)),
        _probe("queue", "Queue", _queue(workspace)),
        _probe("local-files", "Local files", _local_files(repo, stores)),
        _probe("history", "History", [_SHALLOW] if repo.shallow else []),
        _probe("waiting-memory", "Agent memory on this machine", _notes_to_import(workspace, stores)),
    ]


def _probe(name: str, title: str, problems: Iterable[Problem]) -> Probe:
    """Collects the problems. An error on the way is one too, and stops no other probe."""
    try:
        return Probe(name, title, list(problems))
    except MemtendError as error:
        return Probe(name, title, [Problem(str(error), "Fix that, then run `memtend doctor` again.")])


def checks_commits(repo: Repo) -> bool:
    with suppress(MemtendError):
        return not _hook_problem(repo, COMMIT_HOOK)
    return False


def _config(workspace: Workspace) -> Iterator[Problem]:
    snapshot = of_work_tree(workspace)
    read_baseline(snapshot.tree)
    read_secrets_baseline(snapshot.settings.secrets_baseline)
    if not snapshot.stores:
        yield Problem("no memory store was found", "Start one with `memtend init --new`, or name it in .memtend.toml.")
    for site in snapshot.settings.stores:
        if not (workspace.root / site.root).is_dir():
            message = f"the config names the store `{site.root}`, but there is no such folder"
            yield Problem(message, "Correct its `root` under `[[stores]]`, or remove the entry.")


def _commit_hook(repo: Repo) -> Iterator[Problem]:
    if problem := _hook_problem(repo, COMMIT_HOOK):
        yield problem
    elif problem := _hook_problem(repo, PUSH_HOOK, "memory-credentials"):
        yield problem._replace(is_advice=True)


def _hook_problem(repo: Repo, name: str, *ids: str) -> Problem | None:
    """Says what keeps this git hook from running memtend. `ids` would do the same job in a pre-commit config."""
    hook = repo.hooks_folder() / name
    ours = git_hooks.our_hook_file(hook.parent, name)
    outdated = Problem(f"the {name} hook is outdated, and can let a push through unscreened")
    if (manager := manager_of(repo)) and manager.runs(name) and manager.names_memtend(name):
        return outdated if name == PUSH_HOOK and git_hooks.has_outdated_push_hook(manager.file_of(name)) else None
    if not (lines := marked_lines(ours)):
        if _is_in_git_config(repo, name, ids):
            return None
        theirs = git_hooks.users_hooks_folder(repo) / name if hook.parent == git_hooks.relay_folder(repo) else hook
        if not pre_commit.reads_config(theirs) or pre_commit.read_config(repo.root).position_of(*ids) is None:
            return Problem(_why_absent(repo, hook))
    for file in [hook, ours] if lines else [hook]:
        if not os.access(file, os.X_OK):
            remedy = f"Run `chmod +x {shlex.quote(str(file))}`."
            return Problem(f"git skips {file.name}, which is not executable", remedy)
    if lines and not git_hooks.would_locate_memtend(lines):
        return Problem(f"the {name} hook calls a memtend that is gone")
    if git_hooks.is_pre_commit_script(hook) and not _finds_pre_commit(hook):
        return Problem(f"the {name} hook calls a pre-commit that is gone", "Run `pre-commit install`.")
    return outdated if git_hooks.has_outdated_push_hook(ours) else None


def _is_in_git_config(repo: Repo, name: str, ids: Sequence[str]) -> bool:
    """Tells whether git's config, and no script, runs memtend for this hook: directly, or through pre-commit."""
    ours = r"memory-all|memtend\S* check" if name == COMMIT_HOOK else rf"memtend\S* (after-merge )?{name}"
    if any(re.search(ours, command) for command in repo.configured_hooks(name)):
        return True
    is_run = pre_commit.is_run_from_git_config(repo, name)
    return is_run and pre_commit.read_config(repo.root).position_of(*ids) is not None


def _why_absent(repo: Repo, hook: Path) -> str:
    name, default = hook.name, repo.common_dir / "hooks"
    installed = [git_hooks.our_hook_file(folder, name) for folder in (default, git_hooks.relay_folder(repo))]
    if hook.parent != default and (any(map(marked_lines, installed)) or git_hooks.is_pre_commit_script(default / name)):
        return f"core.hooksPath sends git to {hook.parent}, where no {name} hook runs memtend"
    if git_hooks.is_pre_commit_script(hook):
        return f"pre-commit runs at {name}, but its config has no memtend hook for that"
    if hook.exists():
        return f"the {name} hook does not run memtend; another tool may have overwritten it"
    return f"there is no {name} hook"


def _finds_pre_commit(hook: Path) -> bool:
    """pre-commit's script names the program that installed it, and falls back to one on PATH."""
    named = re.search(r"(?m)^(INSTALL_PYTHON|PREK)=(.+)$", text_of(hook))
    return not named or any(map(shutil.which, (named[2].strip("'\""), "prek" if named[1] == "PREK" else "pre-commit")))


def _shared_config(repo: Repo) -> Iterator[Problem]:
    config = pre_commit.read_config(repo.root)
    if (position := config.position_of()) is None:
        return
    if reason := pre_commit.why_unshareable(str(config.repos[position].get("repo"))):
        message = f"memtend's repo in {pre_commit.CONFIG} cannot be shared: {reason}"
        yield Problem(message, "Run `memtend init --repo-url URL`.", is_advice=True)


def _merge_driver(repo: Repo, stores: Sequence[Store]) -> Iterator[Problem]:
    command = repo.config(steps.DRIVER_KEY)
    if not command:
        yield Problem("it is not installed, so entries added side by side conflict")
    elif command.startswith("memtend=") and not git_hooks.would_locate_memtend([command.replace("%%", "%")]):
        yield Problem("it calls a memtend that is gone, so git merges the index line by line")
    else:
        for path, value in steps.indexes_without_driver(repo, stores).items():
            yield Problem(f"git does not hand it {path}, whose merge attribute is {value}")


def _queue(workspace: Workspace) -> Iterator[Problem]:
    try:
        read_queue(workspace)
    except MemtendError as error:
        yield Problem(str(error).partition("; `memtend")[0], "Run `memtend refresh` to write it again.")


def _local_files(repo: Repo, stores: Sequence[Store]) -> Iterator[Problem]:
    for path in sorted({path for store in stores for path in store.local_only}):
        yield Problem(f"{path} is local, but git tracks it", f"Run `git rm --cached -- {shlex.quote(path)}`.")
    if missing := steps.missing_ignore_rules(repo, [store for store in stores if not store.layout.is_advisory]):
        yield Problem(f"git does not ignore {', '.join(rule.lstrip('/') for rule in missing)}")


def _notes_to_import(workspace: Workspace, stores: Sequence[Store]) -> Iterator[Problem]:
    from memtend.edit.importing import plan_import
    from memtend.edit.new_topic import Target

    if auto_memory.named_by_the_repo(workspace):
        return  # An import from there is the user's to decide, and not to be advised.
    roots = [store.root for store in stores if not (store.layout.shape.section_of or store.layout.is_advisory)]
    if any(store.layout.shape.section_of for store in stores) and not roots:
        return
    targets = [Target("project", workspace, root) for root in roots or ["memory"]]
    for folder in auto_memory.folders_for(workspace):
        try:
            waiting = min(len(plan_import(folder, target, date.min).having("copied", "refused")) for target in targets)
        except MemtendError:
            continue  # `memtend topics import` says why, and nothing in this clone is broken by it.
        if waiting:
            message = f"{folder} holds {waiting} {'note' if waiting == 1 else 'notes'} that this repo lacks"
            yield Problem(message, "Run `memtend topics import`.", is_advice=True)
