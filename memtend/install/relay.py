"""Hooks for a clone whose hook folder is not its own to write in: a tracked one, or one that many repos share.

Git is pointed at a folder inside `.git`, whose scripts hand each call on. The user's `core.hooksPath` stays as it is,
and is overridden by an include that names this clone's path: if the clone moves, the user's hooks still run.
"""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from memtend.edit.writer import write_file
from memtend.git import wiring
from memtend.git.repo import Repo
from memtend.install import native
from memtend.install.marked import literal, with_marked

_FOLDER = "memtend/hooks"
_INCLUDE = "memtend/hooks.config"
_ALWAYS_RELAYED = """applypatch-msg pre-applypatch post-applypatch pre-merge-commit prepare-commit-msg commit-msg
    post-commit pre-rebase post-checkout pre-push pre-auto-gc sendemail-validate""".split()
# These slow git down, or change what it does, merely by existing.
_RELAYED_IF_PRESENT = """reference-transaction post-index-change pre-receive update proc-receive post-receive
    post-update push-to-checkout p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit""".split()


def folder(repo: Repo) -> Path:
    return repo.common_dir / _FOLDER


def users_hooks_path(repo: Repo) -> str | None:
    return next((path for path in reversed(wiring.hooks_paths(repo)) if not path.endswith(f"/{_FOLDER}")), None)


def users_folder(repo: Repo) -> Path:
    """Where git would look for hooks without the relay."""
    path = users_hooks_path(repo)
    return repo.common_dir / "hooks" if path is None else repo.root / path


def is_needed(repo: Repo) -> bool:
    return not users_folder(repo).resolve().is_relative_to(repo.common_dir)


def install(repo: Repo, name: str, flag: str = "") -> None:
    _write(repo, name, native.script(name, _other(name), flag))


def switch_on(repo: Repo) -> None:
    theirs = users_folder(repo)
    for name in (*_ALWAYS_RELAYED, *(name for name in _RELAYED_IF_PRESENT if (theirs / name).exists())):
        _write(repo, name, [_other(name), 'if [ -x "$other" ]; then exec "$other" "$@"; fi'])
    path = folder(repo).as_posix().replace("\\", "\\\\").replace('"', '\\"')
    write_file(repo.common_dir, _INCLUDE, os.fsencode(f'[core]\n\thooksPath = "{path}"\n'))
    switch_off(repo)
    git_dir = literal(repo.common_dir.as_posix())
    for pattern in (git_dir, f"{git_dir}/worktrees/"):
        repo.set_config(f"includeIf.gitdir:{pattern}.path", _INCLUDE)


def switch_off(repo: Repo) -> bool:
    keys = wiring.local_keys_set_to(repo, _INCLUDE)
    for key in keys:
        wiring.unset_config(repo, key)
    return bool(keys)


def _other(name: str) -> str:
    """Looked up at each call, so that a later change to `core.hooksPath` counts."""
    theirs = f"git config --path --get-all core.hooksPath | grep -v {shlex.quote(f'/{_FOLDER}$')} | tail -n 1"
    return f'other=$({theirs}); other="${{other:-$(git rev-parse --git-common-dir)/hooks}}/{name}"'


def _write(repo: Repo, name: str, lines: list[str]) -> None:
    text = with_marked(native.SHEBANG, lines)
    write_file(repo.common_dir, f"{_FOLDER}/{name}", os.fsencode(text), executable=True)
