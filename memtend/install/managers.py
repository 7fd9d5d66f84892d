"""husky and lefthook. Each rewrites its hooks when it is installed again, so ours go into its tracked config."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from memtend.care.writer import write_file
from memtend.errors import MemtendError
from memtend.git.repo import Repo
from memtend.install import native, relay
from memtend.install.marked import marked_lines, text_of, with_marked

PATH_KEY = "memtend.path"
COMMIT_KEY = "memtend.commitRefresh"
_LEFTHOOK_CONFIGS = tuple(
    f"{stem}.{suffix}" for stem in ("lefthook", ".lefthook", ".config/lefthook") for suffix in ("yml", "yaml")
)
_OUR_JOBS = "lefthook-memtend.yml"


def _command(name: str, arguments: str, fix: bool) -> str:
    """Holds nothing of this machine: where memtend is, and whether to commit, are in each clone's git config."""
    if name == native.CHECKS:
        program, rest, otherwise = (
            "memory-all",
            " --fix" * fix,
            "echo 'memtend is not installed, so memory was not checked.'",
        )
    elif name == native.PUSH:
        program, rest, otherwise = "memtend", " pre-push || [ $? != 1 ]", "true"
    else:
        commit = f'$([ "$(git config {COMMIT_KEY})" != true ] || echo --commit)'
        program, rest, otherwise = "memtend", f" after-merge {name} {arguments} {commit}", "true"
    # Through `pwd`, since on Windows the colon of a drive would split PATH.
    path = f'PATH="$PATH:$(cd "$(git config {PATH_KEY} || echo /dev/null)" 2>/dev/null && pwd || echo /dev/null)"'
    return f"({path}; if command -v {program} >/dev/null; then {program}{rest}; else {otherwise}; fi)"


@dataclass(frozen=True)
class Husky:
    repo: Repo
    name = "husky"

    def runs(self, hook: str) -> bool:
        path = (relay.users_hooks_path(self.repo) or "").rstrip("/")
        return path in (".husky", ".husky/_") and (self.repo.root / ".husky/_").is_dir()

    def names_memtend(self, hook: str) -> bool:
        return bool(marked_lines(self.repo.root / ".husky" / hook))

    def install(self, fix: bool) -> list[str]:
        """Returns the files that it changed. The checks go first, since a script may end in `exec` or `exit`."""
        changed = []
        for hook in native.ALL:
            path, line = f".husky/{hook}", _command(hook, '"$@"', fix) + " || exit" * (hook not in native.REFRESH)
            old = text_of(self.repo.root / path)
            if self.names_memtend(hook) or hook != native.CHECKS:
                new = with_marked(old, [line])
            else:
                opening = re.match(r"(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?", old)
                at = opening.end() if opening else 0
                new = with_marked(old[:at], [line]) + old[at:]
            if write_file(self.repo.root, path, os.fsencode(new), executable=True):
                changed.append(path)
        return changed


@dataclass(frozen=True)
class Lefthook:
    repo: Repo
    config: str
    name = "lefthook"

    def runs(self, hook: str) -> bool:
        return "LEFTHOOK" in text_of(relay.users_folder(self.repo) / hook)

    def names_memtend(self, hook: str) -> bool:
        return _OUR_JOBS in text_of(self.repo.root / self.config) and (self.repo.root / _OUR_JOBS).exists()

    def install(self, fix: bool) -> list[str]:
        """Never with `--fix`: lefthook hides unstaged edits, and may fail to put them back over a fix."""
        root = self.repo.root
        jobs = "# Written by `memtend init`.\n" + "".join(
            f"{hook}:\n  commands:\n    memtend:\n      run: |-\n        {_command(hook, '{0}', False)}\n"
            + "      use_stdin: true\n" * (hook in ("post-rewrite", native.PUSH))
            for hook in native.ALL
        )
        files = {_OUR_JOBS: jobs, self.config: self._extended(text_of(root / self.config))}
        changed = [path for path, text in files.items() if write_file(root, path, os.fsencode(text))]
        program = shutil.which("lefthook") or shutil.which("lefthook", path=root / "node_modules/.bin")
        if program and not relay.is_needed(self.repo):
            for hook in native.ALL:
                native.uninstall(relay.users_folder(self.repo), hook)
            subprocess.run([program, "install"], cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
        return changed

    def _extended(self, text: str) -> str:
        import yaml

        if _OUR_JOBS in text:
            return text
        newline = "\r\n" if "\r\n" in text else "\n"
        try:
            before = yaml.safe_load(text) or {}
            if first := re.search(
                r"(?m)^extends:[ \t]*(?:\[|(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*?([ \t]*)(?=- ))", text
            ):
                item = f"{_OUR_JOBS}, " if first[1] is None else f"- {_OUR_JOBS}{newline}{first[1]}"
                new = text[: first.end()] + item + text[first.end() :]
            else:
                new = text + newline * (text[-1:] not in "\n") + f"extends:{newline}  - {_OUR_JOBS}{newline}"
            if yaml.safe_load(new) == before | {"extends": [_OUR_JOBS, *(before.get("extends") or ())]}:
                return new
        except (yaml.YAMLError, TypeError, AttributeError):
            pass
        raise MemtendError(f"{self.config}: it could not be edited safely; list {_OUR_JOBS} under `extends` by hand")


def manager_of(repo: Repo) -> Husky | Lefthook | None:
    """Where a repo has the files of both, the one that git runs."""
    found: list[Husky | Lefthook] = [Husky(repo)] if (repo.root / ".husky").is_dir() else []
    found += [Lefthook(repo, name) for name in _LEFTHOOK_CONFIGS if (repo.root / name).is_file()][:1]
    return max(found, key=lambda manager: manager.runs(native.CHECKS), default=None)
