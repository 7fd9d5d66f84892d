"""Adds memtend to husky and lefthook. Each rewrites its git hooks often, so ours go into its tracked config."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from memtend.edit.writer import write_file
from memtend.errors import MemtendError
from memtend.git.repo import Repo
from memtend.install import git_hooks
from memtend.install.git_hooks import COMMIT_HOOK, HOOKS, PUSH_HOOK, REFRESH_HOOKS, marked_lines, text_of, with_marked

PATH_KEY = "memtend.path"
COMMIT_KEY = "memtend.commitRefresh"
_LEFTHOOK_CONFIGS = [  # In the order in which lefthook looks for them.
    f"{stem}{local}.{suffix}"
    for local in ("", "-local")
    for suffix in ("yml", "yaml", "json", "jsonc", "toml")
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
]
_HUSKY_OPENING = re.compile(r"\A(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?")
_OUR_JOBS = "lefthook-memtend.yml"


@dataclass(frozen=True)
class Husky:
    repo: Repo
    name = "husky"

    def runs(self, hook: str) -> bool:
        path = (git_hooks.users_hooks_path(self.repo) or "").rstrip("/")
        return path in (".husky", ".husky/_") and (self.repo.root / ".husky/_").is_dir()

    def file_of(self, hook: str) -> Path:
        return self.repo.root / ".husky" / hook

    def names_memtend(self, hook: str) -> bool:
        return bool(marked_lines(self.file_of(hook)))

    def install(self, fix: bool | None) -> list[str]:
        """Returns the files that it changed. Hooks that can refuse go first: a script may exit, or use up its input."""
        if fix is None:
            fix = all("--fix" in line for line in marked_lines(self.file_of(COMMIT_HOOK))[:1])
        changed = []
        for hook in HOOKS:
            path, old = f".husky/{hook}", text_of(self.file_of(hook))
            command = _shell_command(hook, " --fix" if fix and hook == COMMIT_HOOK else "")
            lines = [command if hook in REFRESH_HOOKS else f"{command} || exit"]
            if hook == PUSH_HOOK:  # The rest of the script gets the refs too.
                lines += ['[ -z "$refs" ] || exec <<REFS', "$refs", "REFS"]
                old = with_marked(old, ())
            is_placed = hook in REFRESH_HOOKS or (hook == COMMIT_HOOK and self.names_memtend(hook))
            opening = old if is_placed else _HUSKY_OPENING.findall(old)[0]
            new = with_marked(opening, lines) + old.removeprefix(opening)
            if write_file(self.repo.root, path, os.fsencode(new), executable=True):
                changed.append(path)
        return changed


@dataclass(frozen=True)
class Lefthook:
    repo: Repo
    config: str
    name = "lefthook"

    def runs(self, hook: str) -> bool:
        return "LEFTHOOK" in text_of(git_hooks.users_hooks_folder(self.repo) / hook)

    def file_of(self, hook: str) -> Path:
        return self.repo.root / _OUR_JOBS

    def names_memtend(self, hook: str) -> bool:
        return _OUR_JOBS in text_of(self.repo.root / self.config) and self.file_of(hook).exists()

    def install(self, fix: bool | None) -> list[str]:
        """This ignores `fix`: lefthook hides unstaged edits, and may fail to put them back over a fix."""
        root = self.repo.root
        jobs = "# Written by `memtend init`.\n" + "".join(map(_lefthook_job, HOOKS))
        files = {_OUR_JOBS: jobs, self.config: self._with_our_jobs(text_of(root / self.config))}
        changed = [path for path, text in files.items() if write_file(root, path, os.fsencode(text))]
        program = shutil.which("lefthook") or shutil.which("lefthook", path=root / "node_modules/.bin")
        if program and not git_hooks.needs_relay(self.repo):
            for hook in HOOKS:
                git_hooks.uninstall_hook(git_hooks.users_hooks_folder(self.repo), hook)
            subprocess.run([program, "install"], cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
        return changed

    def _with_our_jobs(self, text: str) -> str:
        """Adds our file to `extends`, by the first way that parses and changes nothing else."""
        if _OUR_JOBS in text:
            return text
        for at, addition in _ways_to_extend(text):
            new = text[:at] + addition.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[at:]
            with suppress(yaml.YAMLError, ValueError, TypeError, AttributeError):
                before = _parse_config(self.config, text) or {}
                if _parse_config(self.config, new) == before | {"extends": [_OUR_JOBS, *(before.get("extends") or ())]}:
                    return new
        raise MemtendError(f"{self.config}: it could not be edited safely; list {_OUR_JOBS} under `extends` by hand")


def manager_of(repo: Repo) -> Husky | Lefthook | None:
    """Returns the repo's hook manager. Where it has the files of both, this is the one that git runs."""
    found: list[Husky | Lefthook] = [Husky(repo)] if (repo.root / ".husky").is_dir() else []
    files = (repo.root / name for name in (os.environ.get("LEFTHOOK_CONFIG", ""), *_LEFTHOOK_CONFIGS))
    configs = (file.relative_to(repo.root) for file in files if file.is_relative_to(repo.root) and file.is_file())
    found += [Lefthook(repo, config.as_posix()) for config in configs][:1]
    return max(found, key=lambda manager: manager.runs(COMMIT_HOOK), default=None)


def _shell_command(name: str, flag: str = "") -> str:
    """Returns the shell for one hook. It is tracked, so each clone's config supplies the folder and `--commit`."""
    program, arguments, loss = HOOKS[name]
    missing = f"echo 'memtend is not installed, so {loss}.' >&2"
    if name in REFRESH_HOOKS:
        flag, missing = f' $([ "$(git config {COMMIT_KEY})" != true ] || echo --commit)', "true"
    # The folder goes through `pwd`, since on Windows the colon of a drive would split PATH.
    path = f'PATH="$PATH:$(cd "$(git config {PATH_KEY} || echo /dev/null)" 2>/dev/null && pwd || echo /dev/null)"'
    command = f"({path}; if command -v {program} >/dev/null; then {program}{arguments}{flag}; else {missing}; fi)"
    return f"""refs=$(cat); [ -z "$refs" ] || printf '%s\\n' "$refs" | {command}""" if name == PUSH_HOOK else command


def _lefthook_job(hook: str) -> str:
    command = _shell_command(hook).replace('"$@"', "{0}")
    job = f"{hook}:\n  commands:\n    memtend:\n      run: |-\n        {command}"
    if hook == PUSH_HOOK:  # lefthook skips a job without files of its own when HEAD differs in none from the remote.
        job += f" && : {{files}}\n      files: echo {_OUR_JOBS}"
    return job + "\n" + "      use_stdin: true\n" * (hook in git_hooks.HOOKS_WITH_INPUT)


def _ways_to_extend(text: str) -> Iterator[tuple[int, str]]:
    """Yields offsets and what to insert, for YAML, JSON or TOML: into a list that is there, or else as a new key."""
    for found in re.finditer(r"""\bextends["']?\s*[:=]\s*\[(?=(\s*\])?)""", text):
        for item in (_OUR_JOBS, f'"{_OUR_JOBS}"'):
            yield found.end(), item + ", " * (not found[1])
    if found_block := re.search(r"(?m)^extends:[ \t]*(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*?([ \t]*)(?=- )", text):
        yield found_block.end(), f"- {_OUR_JOBS}\n{found_block[1]}"
    yield len(text), "\n" * (text[-1:] not in "\n") + f"extends:\n  - {_OUR_JOBS}\n"
    yield 0, f'extends = ["{_OUR_JOBS}"]\n'
    for found in re.finditer(r"\{(?=(\s*)(\})?)", text):
        yield found.end(), found[1].replace("\r", "") + f'"extends": ["{_OUR_JOBS}"]' + "," * (not found[2])


def _parse_config(name: str, text: str) -> Any:
    """Parses a lefthook config by the suffix of its name. Its JSON may hold comments and trailing commas."""
    if not name.endswith((".json", ".jsonc")):
        return tomllib.loads(text) if name.endswith(".toml") else yaml.safe_load(text)
    for extra in (r"//.*|/\*[\s\S]*?\*/", r",(?=\s*[\]}])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{extra}', r"\1", text)
    return json.loads(text)
