"""Holds the steps of `memtend init`. Each step may run twice, and yields what the user should know."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from memtend.edit.writer import write_file
from memtend.errors import MemtendError
from memtend.git.repo import Repo
from memtend.install import git_hooks, pre_commit
from memtend.install.git_hooks import COMMIT_HOOK, HOOKS, PUSH_HOOK, REFRESH_HOOKS, marked_lines
from memtend.install.managers import COMMIT_KEY, PATH_KEY, manager_of
from memtend.install.pre_commit import Origin
from memtend.stores.layouts import CLAUDE_CODE, GENERIC
from memtend.stores.roles import INDEX_NAMES
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace
from memtend.text.globs import escaped, example_of
from memtend.text.paths import folders_above, join, name_of

_GITIGNORE = ".gitignore"
DRIVER_KEY = "merge.memtend.driver"
_DRIVER_NAME_KEY = "merge.memtend.name"
_FIX_KEY = "memtend.fix"
_EXCLUDE = "info/exclude"
_ATTRIBUTES = "info/attributes"
# Indexes are matched by name and in any folder, so that a store made later is covered.
_INDEX_PATTERNS = (*INDEX_NAMES, "MEMORY[-_.]*.md")
# A driver that cannot start would leave "ours" with no markers, so git's own merge steps in.
_DRIVER_COMMAND = (
    '[ -z "$memtend" ] || { "$memtend" merge-driver --marker-size=%L --path=%P %O %A %B; '
    "case $? in 0) exit 0;; 3) exit 1;; esac; }; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)


@dataclass(frozen=True)
class Setup:
    repo: Repo
    stores: Sequence[Store]
    origin: Origin | None
    """This is written into the pre-commit config. None leaves that file alone."""
    commit: bool | None
    """Says whether the refresh commits the index. None keeps the last choice, or else follows the layout."""
    fix: bool | None
    """Says whether the hook gets `--fix`. None keeps what is there, and is yes in a new set-up."""
    written: list[str]
    """The steps add each file that they change and that the user should commit."""

    @property
    def wants_clean_tree(self) -> bool:
        return any(store.layout.commits_refresh for store in self.stores)

    @property
    def expects_index(self) -> bool:
        return not self.stores or any(store.layout.has_index for store in self.stores)


def start_store(workspace: Workspace, folder: str) -> str:
    """Writes an empty index, and returns its path."""
    path = join(folder, "MEMORY.md")
    if workspace.repo and workspace.repo.ignores(path):
        raise MemtendError(f"{path}: git ignores it, so no hook would see it; name another folder after --new")
    if not os.path.lexists(workspace.root / path):
        write_file(workspace.root, path, GENERIC.new_index.encode())
    return path


def install(setup: Setup) -> Iterator[str]:
    for step in (_share_checks, _set_up_relay, _install_checks, _install_other_hooks, _install_driver, _ignore_local):
        yield from step(setup)


def _share_checks(setup: Setup) -> Iterator[str]:
    """Names memtend in the tracked config of husky or lefthook, or else in that of pre-commit."""
    repo, origin = setup.repo, setup.origin
    if manager := manager_of(repo):
        repo.set_config(PATH_KEY, os.path.dirname(git_hooks.installed_script("memtend")))
        # A teammate's `init` must not change what the team chose.
        is_outdated = git_hooks.has_outdated_push_hook(manager.file_of(PUSH_HOOK))
        if setup.fix is not None or is_outdated or not manager.names_memtend(COMMIT_HOOK):
            setup.written.extend(manager.install(setup.fix))
        yield f"{manager.name} runs the checks, for every teammate who has memtend."
    elif origin:
        config = pre_commit.with_memtend(pre_commit.read_config(repo.root), origin, fix=setup.fix is not False)
        if write_file(repo.root, pre_commit.CONFIG, config):
            setup.written.append(pre_commit.CONFIG)
            yield f"{pre_commit.CONFIG} now names {origin.url} at {origin.rev}."


def _is_run_by_manager(repo: Repo, name: str) -> bool:
    """Until a clone has installed the manager, it needs hooks of its own."""
    return bool((manager := manager_of(repo)) and manager.runs(name))


def _set_up_relay(setup: Setup) -> Iterator[str]:
    repo, relay = setup.repo, git_hooks.relay_folder(setup.repo)
    if not git_hooks.needs_relay(repo) or _is_run_by_manager(repo, COMMIT_HOOK):
        git_hooks.switch_relay_off(repo)
        return
    git_hooks.switch_relay_on(repo)
    if repo.hooks_folder() != relay:
        git_hooks.switch_relay_off(repo)
        raise MemtendError(
            "core.hooksPath is set where this clone's config cannot override it, so no hook was installed; "
            "`git config --show-origin core.hooksPath` says where"
        )
    theirs, ours = _shown(repo, git_hooks.users_hooks_folder(repo).resolve()), _shown(repo, relay)
    yield f"The hooks in {theirs} are not this clone's alone, so they are untouched. Git now runs them through {ours}."


def _install_checks(setup: Setup) -> Iterator[str]:
    repo = setup.repo
    if _is_run_by_manager(repo, COMMIT_HOOK):
        return
    config, hook = _config_with_checks(repo), git_hooks.users_hooks_folder(repo) / COMMIT_HOOK
    if config and pre_commit.is_run_from_git_config(repo, COMMIT_HOOK):
        yield "Commits are checked through pre-commit, which git's config runs."
        return
    has_script = git_hooks.is_pre_commit_script(hook)
    # pre-commit refuses to install its script under `core.hooksPath`.
    can_run = pre_commit.reads_config(hook) if has_script else git_hooks.users_hooks_path(repo) is None
    if config and can_run and not git_hooks.needs_relay(repo):
        git_hooks.uninstall_hook(hook.parent, COMMIT_HOOK)
        if not git_hooks.is_pre_commit_script(hook) or not os.access(hook, os.X_OK):
            pre_commit.install_script(repo.root, config)
        yield "Commits are checked through pre-commit. Each teammate runs `memtend init` once."
        if setup.fix not in (None, config.fixes):
            edit = "add `args: [--fix]` to" if setup.fix else "take `--fix` out of the `args` of"
            yield f"{pre_commit.CONFIG} decides whether the hook fixes: {edit} its entry there."
        return
    yield from _install_hook(repo, COMMIT_HOOK, " --fix" if _decide_on_fix(setup, config) else "")
    if config:
        yield f"Commits are checked by a git hook, since pre-commit cannot install itself for {pre_commit.CONFIG} here."
    elif not manager_of(repo):
        yield (
            "Commits are checked, in this clone alone: this memtend did not come from a git URL that teammates can "
            "reach. To share the checks, run `memtend init --repo-url URL`."
        )


def _decide_on_fix(setup: Setup, config: pre_commit.Config | None) -> bool:
    """Tells whether the commit hook gets `--fix`. A new choice is stored in the clone's config."""
    repo, fix = setup.repo, setup.fix
    if fix is None:
        if choice := repo.config(_FIX_KEY):
            return choice == "true"
        if config:
            return config.fixes
        fix = not repo.config(DRIVER_KEY)  # A clone that was set up without it goes on as it was.
    repo.set_config(_FIX_KEY, str(fix).lower())
    return fix


def _config_with_checks(repo: Repo) -> pre_commit.Config | None:
    """Returns pre-commit's config if it names memtend. A broken one is no reason to leave a clone without hooks."""
    try:
        return config if (config := pre_commit.read_config(repo.root)).has_checks else None
    except MemtendError:
        return None


def _install_other_hooks(setup: Setup) -> Iterator[str]:
    """These never run under pre-commit: it stashes unstaged edits, and a commit made meanwhile would lose them."""
    repo = setup.repo
    if setup.commit is not None or (setup.wants_clean_tree and not repo.config(COMMIT_KEY)):
        repo.set_config(COMMIT_KEY, "false" if setup.commit is False else "true")
    commit = repo.config(COMMIT_KEY) == "true"
    for name in (*REFRESH_HOOKS, PUSH_HOOK):
        yield from _install_hook(repo, name, " --commit" if commit and name != PUSH_HOOK else "")
    index = " and the index" if setup.expects_index else ""
    yield f"Merges and rebases refresh the queue{index}{', and commit the index' if commit else ''}."
    yield "Pushes are screened for credentials."


def _install_hook(repo: Repo, name: str, flag: str) -> Iterator[str]:
    if not _is_run_by_manager(repo, name) and (moved := git_hooks.install_hook(repo, name, flag)):
        order = "after" if name == PUSH_HOOK else "before"
        yield f"Your {name} hook is now {_shown(repo, moved)}, and runs {order} memtend's."


def _install_driver(setup: Setup) -> Iterator[str]:
    """Git never clones a merge driver, so the attributes that name it stay in `.git` too, and hold on every branch."""
    repo, stores = setup.repo, setup.stores
    others = set(indexes_without_driver(repo, stores).values()) - {"unspecified", "set"}
    repo.set_config(_DRIVER_NAME_KEY, "memory index, merged entry by entry")
    repo.set_config(DRIVER_KEY, f"{git_hooks.locate_in_shell('memtend').replace('%', '%%')}; {_DRIVER_COMMAND}")
    oddly_named = [path for path in _index_paths(stores) if not name_of(path).startswith("MEMORY")]
    not_indexes = [note.path for store in stores if store.layout.loaded for note in store.loaded_indexes]
    quoted = {path: json.dumps(f"/{escaped(path)}", ensure_ascii=False) for path in (*oddly_named, *not_indexes)}
    lines = [f"{pattern} merge=memtend" for pattern in (*_INDEX_PATTERNS, *map(quoted.get, oddly_named))]
    lines += [f"{quoted[path]} !merge" for path in not_indexes]
    git_hooks.write_marked(repo.common_dir, _ATTRIBUTES, lines)
    if setup.expects_index:
        yield f"The index merges entry by entry{f', in place of merge={min(others)}' if others else ''}."


def indexes_without_driver(repo: Repo, stores: Sequence[Store]) -> dict[str, str]:
    """Returns each index that git would not hand to memtend's merge driver, with its `merge` attribute."""
    attributes = repo.attribute("merge", _index_paths(stores))
    return {path: value for path, value in attributes.items() if value != "memtend"}


def _index_paths(stores: Sequence[Store]) -> list[str]:
    return [index.path for store in stores for index in store.indexes]


def _ignore_local(setup: Setup) -> Iterator[str]:
    repo = setup.repo
    root, file = (repo.root, _GITIGNORE) if setup.origin and not setup.wants_clean_tree else (repo.common_dir, _EXCLUDE)
    # An empty store takes on Claude Code's layout with the first topic that `write` adds.
    empty = [store.site.project for store in setup.stores if store.layout.name == GENERIC.name and not store.topics]
    soon = _not_ignored(repo, [(project, glob) for project in empty for glob in CLAUDE_CODE.local_only])
    if not (missing := list(dict.fromkeys(missing_ignore_rules(repo, setup.stores) + soon))):
        return
    # An exception is made only for what the user does not ignore already.
    exceptions = _not_ignored(repo, [(s.site.project, glob) for s in setup.stores for glob in s.layout.shareable])
    lines = dict.fromkeys([*marked_lines(root / file), *missing, *(f"!{rule}" for rule in exceptions)])
    if git_hooks.write_marked(root, file, sorted(lines, key=lambda line: line.startswith("!"))) and root == repo.root:
        setup.written.append(file)
    rules = ", ".join(rule.lstrip("/") for rule in missing[:3]) + (" and more" if missing[3:] else "")
    yield f"{_shown(repo, root / file)} now keeps local files out of git: {rules}."


def missing_ignore_rules(repo: Repo, stores: Sequence[Store]) -> list[str]:
    return _not_ignored(repo, [(store.site.project, glob) for store in stores for glob in store.layout.local_only])


def _not_ignored(repo: Repo, globs: Iterable[tuple[str, str]]) -> list[str]:
    """Returns a rule for each folder and glob that git does not ignore. Git is asked about a made-up match."""
    examples = {}
    for folder, glob in globs:
        path = join(folder, example_of(glob))
        # Git refuses to answer for a path behind a symlink, and tracks nothing there either.
        if not any((repo.root / above).is_symlink() for above in folders_above(path)):
            examples[f"/{join(escaped(folder), glob)}"] = path
    ignored = repo.ignored(examples.values(), even_if_tracked=True)
    return [rule for rule, path in examples.items() if path not in ignored]


def shipped_skills() -> dict[str, bytes]:
    skills = files("memtend").joinpath("agents/data/skills").iterdir()
    return dict(sorted((skill.name, skill.joinpath("SKILL.md").read_bytes()) for skill in skills))


def add_skills(setup: Setup, folder: str) -> Iterator[str]:
    """Copies in the skills that memtend ships. One that is already there is kept."""
    for name, data in shipped_skills().items():
        file = setup.repo.root / (path := join(folder, f"{name}/SKILL.md"))
        if not os.path.lexists(file) and write_file(setup.repo.root, path, data) and not setup.repo.ignores(path):
            setup.written.append(path)
        if file.is_file() and file.read_bytes().replace(b"\r\n", b"\n") == data:
            yield f"The {name} skill is in {path}."
        else:
            yield f"{path} differs from this version's and was kept; delete it to get the new one."


def remove(repo: Repo) -> Iterator[str]:
    """Undoes all that `init` did inside `.git`. Tracked files are the team's, and stay."""
    folders = {repo.common_dir / "hooks"}
    if not git_hooks.needs_relay(repo):
        folders.add(git_hooks.users_hooks_folder(repo))
    removed = [git_hooks.uninstall_hook(folder, name) for folder in folders for name in HOOKS]
    removed += [git_hooks.write_marked(repo.common_dir, file, ()) for file in (_ATTRIBUTES, _EXCLUDE)]
    removed.append(git_hooks.switch_relay_off(repo))
    for key in (DRIVER_KEY, _DRIVER_NAME_KEY, COMMIT_KEY, _FIX_KEY, PATH_KEY):
        repo.unset_config(key)
    yield "memtend's git hooks and merge driver are removed." if any(removed) else "There was nothing to remove."
    if (manager := manager_of(repo)) and manager.names_memtend(COMMIT_HOOK):
        yield f"The config of {manager.name} still names memtend; delete those lines to stop the checks for everyone."
    if _config_with_checks(repo):
        yield f"{pre_commit.CONFIG} still names memtend; delete that entry to stop the checks for everyone."


def _shown(repo: Repo, path: Path) -> str:
    return (path.relative_to(repo.root) if path.is_relative_to(repo.root) else path).as_posix()
