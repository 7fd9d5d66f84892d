"""What `memtend init` does, step by step. Each step may run twice, and yields what the user should know."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memtend.edit.writer import write_file
from memtend.errors import MemtendError
from memtend.git import wiring
from memtend.git.repo import Repo
from memtend.install import driver, ignores, native, pre_commit, relay
from memtend.install.managers import COMMIT_KEY, PATH_KEY, manager_of
from memtend.install.marked import write_marked
from memtend.install.origin import Origin
from memtend.install.program import installed
from memtend.stores.layouts import GENERIC
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace
from memtend.text.paths import join

FIX_KEY = "memtend.fix"


@dataclass(frozen=True)
class Setup:
    workspace: Workspace
    stores: Sequence[Store]
    origin: Origin | None
    """What to write into the pre-commit config. None leaves that file alone."""
    commit: bool | None
    """Whether the refresh commits the index. None keeps the last choice, or else follows the layout."""
    fix: bool | None = None
    """Whether the hook gets `--fix`. None keeps what is there, and is yes in a new set-up."""
    written: list[str] = field(default_factory=list)
    """The files of a hook manager that the steps have changed."""

    @property
    def repo(self) -> Repo:
        return self.workspace.git("`memtend init`")

    @property
    def wants_clean_tree(self) -> bool:
        return any(store.layout.commits_refresh for store in self.stores)


def start_store(workspace: Workspace, folder: str) -> str:
    """Write an empty index, and return its path."""
    path = join(folder, "MEMORY.md")
    if workspace.repo and workspace.repo.ignores(path):
        raise MemtendError(f"{path}: git ignores it, so no hook would see it; name another folder after --new")
    if not os.path.lexists(workspace.root / path):
        write_file(workspace.root, path, GENERIC.new_index.encode())
    return path


def share_config(setup: Setup) -> Iterator[str]:
    if setup.origin and not manager_of(setup.repo):
        root = setup.workspace.root
        if write_file(
            root,
            pre_commit.CONFIG,
            pre_commit.with_memtend(pre_commit.read_config(root), setup.origin, fix=setup.fix is not False),
        ):
            yield f"{pre_commit.CONFIG} now names {setup.origin.url} at {setup.origin.rev}."


def join_manager(setup: Setup) -> Iterator[str]:
    repo = setup.repo
    if not (manager := manager_of(repo)):
        return
    repo.set_config(PATH_KEY, os.path.dirname(installed("memtend")))
    if setup.commit is None and setup.wants_clean_tree and not repo.config(COMMIT_KEY):
        repo.set_config(COMMIT_KEY, "true")
    # A teammate's `init` must not change what the team chose.
    is_current = manager.names_memtend(native.CHECKS) and not native.is_outdated(manager.file_of(native.PUSH))
    if setup.fix is not None or not is_current:
        setup.written.extend(manager.install(setup.fix))
    yield f"{manager.name} runs the checks, for every teammate who has memtend."


def _is_run_by_manager(repo: Repo, name: str) -> bool:
    """Until a clone has installed the manager, it needs hooks of its own."""
    return bool((manager := manager_of(repo)) and manager.runs(name))


def relay_hooks(setup: Setup) -> Iterator[str]:
    repo = setup.repo
    if not relay.is_needed(repo) or _is_run_by_manager(repo, native.CHECKS):
        relay.switch_off(repo)
        return
    relay.switch_on(repo)
    if wiring.hooks_folder(repo) != relay.folder(repo):
        relay.switch_off(repo)
        raise MemtendError(
            "core.hooksPath is set where this clone's config cannot override it, so no hook was installed; "
            "`git config --show-origin core.hooksPath` says where"
        )
    yield (
        f"The hooks in {_shown(repo, relay.users_folder(repo).resolve())} are not this clone's alone, so they are "
        f"untouched. Git now runs them through {_shown(repo, relay.folder(repo))}."
    )


def install_checks(setup: Setup) -> Iterator[str]:
    repo = setup.repo
    if _is_run_by_manager(repo, native.CHECKS):
        return
    config = _readable_config(repo)
    if config and config.has_checks and pre_commit.is_run_from_git_config(repo, native.CHECKS):
        yield "Commits are checked through pre-commit, which git's config runs."
        return
    if config and config.has_checks and _pre_commit_can_run(repo):
        folder = relay.users_folder(repo)
        native.uninstall(folder, native.CHECKS)
        if not native.is_managed(folder / native.CHECKS) or not os.access(folder / native.CHECKS, os.X_OK):
            pre_commit.install_script(repo.root, config)
        yield "Commits are checked through pre-commit. Each teammate runs `memtend init` once."
        if setup.fix not in (None, config.fixes):
            edit = "add `args: [--fix]` to" if setup.fix else "take `--fix` out of the `args` of"
            yield f"{pre_commit.CONFIG} decides whether the hook fixes: {edit} its entry there."
        return
    yield from _install_hook(repo, native.CHECKS, "--fix" if _chosen_to_fix(setup, config) else "")
    if config and config.has_checks:
        yield f"Commits are checked by a git hook, since pre-commit cannot install itself for {pre_commit.CONFIG} here."
    elif not manager_of(repo):
        yield (
            "Commits are checked, in this clone alone: this memtend did not come from a git URL that teammates can "
            "reach. To share the checks, run `memtend init --repo-url URL`."
        )


def _chosen_to_fix(setup: Setup, config: pre_commit.Config | None) -> bool:
    repo, fix = setup.repo, setup.fix
    if fix is None:
        if choice := repo.config(FIX_KEY):
            return choice == "true"
        if config and config.has_checks:
            return config.fixes
        fix = not repo.config(driver.COMMAND_KEY)  # A clone that was set up without it goes on as it was.
    repo.set_config(FIX_KEY, str(fix).lower())
    return fix


def _readable_config(repo: Repo) -> pre_commit.Config | None:
    """A broken config that is not going to be edited is no reason to leave the clone without hooks."""
    try:
        return pre_commit.read_config(repo.root)
    except MemtendError:
        return None


def _pre_commit_can_run(repo: Repo) -> bool:
    if relay.is_needed(repo):
        return False
    hook = relay.users_folder(repo) / native.CHECKS
    return pre_commit.reads_config(hook) if native.is_managed(hook) else relay.users_hooks_path(repo) is None


def install_refresh(setup: Setup) -> Iterator[str]:
    """Native hooks, never pre-commit's: it stashes unstaged edits, and a commit made meanwhile would lose them."""
    repo = setup.repo
    if setup.commit is not None:
        repo.set_config(COMMIT_KEY, str(setup.commit).lower())
    choice = repo.config(COMMIT_KEY)
    commit = choice == "true" if choice else setup.wants_clean_tree
    for name in native.REFRESH:
        yield from _install_hook(repo, name, "--commit" if commit else "")
    yield f"Merges and rebases refresh the index and the queue{', and commit the index' if commit else ''}."


def install_push_screen(setup: Setup) -> Iterator[str]:
    yield from _install_hook(setup.repo, native.PUSH, "")
    yield "Pushes are screened for credentials."


def _install_hook(repo: Repo, name: str, flag: str) -> Iterator[str]:
    if _is_run_by_manager(repo, name):
        return
    if relay.is_needed(repo):
        relay.install(repo, name, flag)
    elif moved := native.install(relay.users_folder(repo), name, flag):
        yield f"Your {name} hook is now {_shown(repo, moved)}, and runs before memtend's."


def install_driver(setup: Setup) -> Iterator[str]:
    before = set(driver.merged_otherwise(setup.repo, setup.stores).values()) - {"unspecified", "set"}
    driver.install(setup.repo, setup.stores)
    replaced = f", in place of merge={min(before)}" if before else ""
    if not setup.stores or any(store.layout.has_index for store in setup.stores):
        yield f"The index merges entry by entry{replaced}."


def ignore_local_files(setup: Setup) -> Iterator[str]:
    repo = setup.repo
    is_shared = setup.origin and not setup.wants_clean_tree
    root, file = (repo.root, ignores.SHARED) if is_shared else (repo.common_dir, ignores.LOCAL)
    if added := ignores.ignore(repo, setup.stores, root, file):
        rules = ", ".join(rule.lstrip("/") for rule in added[:3]) + (" and more" if added[3:] else "")
        yield f"{_shown(repo, root / file)} now keeps local files out of git: {rules}."


STEPS: list[Callable[[Setup], Iterator[str]]] = [
    share_config,
    join_manager,
    relay_hooks,
    install_checks,
    install_refresh,
    install_push_screen,
    install_driver,
    ignore_local_files,
]


def remove(repo: Repo) -> Iterator[str]:
    """Undo all that `init` did inside `.git`. Tracked files are the team's, and stay."""
    folders = {repo.common_dir / "hooks", *([] if relay.is_needed(repo) else [relay.users_folder(repo)])}
    removed = [native.uninstall(folder, name) for folder in folders for name in native.ALL]
    removed += [relay.switch_off(repo), driver.uninstall(repo), write_marked(repo.common_dir, ignores.LOCAL, ())]
    for key in (COMMIT_KEY, FIX_KEY, PATH_KEY):
        wiring.unset_config(repo, key)
    yield "memtend's git hooks and merge driver are removed." if any(removed) else "There was nothing to remove."
    if (manager := manager_of(repo)) and manager.names_memtend(native.CHECKS):
        yield f"The config of {manager.name} still names memtend; delete those lines to stop the checks for everyone."
    if (config := _readable_config(repo)) and config.has_checks:
        yield f"{pre_commit.CONFIG} still names memtend; delete that entry to stop the checks for everyone."


def _shown(repo: Repo, path: Path) -> str:
    return (path.relative_to(repo.root) if path.is_relative_to(repo.root) else path).as_posix()
