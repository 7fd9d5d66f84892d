"""Reads and edits `.pre-commit-config.yaml`, and has pre-commit install its script."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from memtend import checks
from memtend.errors import MemtendError, UnreadableError
from memtend.git.repo import Repo
from memtend.git.wiring import configured_hooks
from memtend.install.marked import text_of
from memtend.install.native import is_managed
from memtend.install.origin import Origin
from memtend.notes.source import Edit, Source, decode

CONFIG = ".pre-commit-config.yaml"
REFRESH_HOOK = "memory-refresh"
_ALL = "memory-all"
_CHECKING_HOOKS = (_ALL, *(f"memory-{name}" for name in checks.NAMES))


@dataclass(frozen=True)
class Config:
    source: Source
    values: dict[str, Any]

    @property
    def repos(self) -> list[dict[str, Any]]:
        return self.values.get("repos") or []

    def position_of(self, *hooks: str) -> int | None:
        """Which of the repos supplies one of these hooks; by default, one of memtend's checks."""
        wanted = hooks or _CHECKING_HOOKS
        supplied = ([hook.get("id") for hook in repo.get("hooks") or ()] for repo in self.repos)
        return next((number for number, ids in enumerate(supplied) if any(id_ in wanted for id_ in ids)), None)

    @property
    def has_checks(self) -> bool:
        return self.position_of() is not None

    @property
    def fixes(self) -> bool:
        hooks = (hook for repo in self.repos for hook in repo.get("hooks") or ())
        return any(hook.get("id") in _CHECKING_HOOKS and "--fix" in str(hook.get("args")) for hook in hooks)


def read_config(root: Path) -> Config:
    """A missing file reads as an empty one."""
    try:
        source = decode((root / CONFIG).read_bytes() if (root / CONFIG).exists() else b"")
        values = yaml.safe_load(source.text) or {}
    except UnreadableError as error:
        raise MemtendError(f"{CONFIG}: {error}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{CONFIG}:{mark.line + 1}" if mark else CONFIG
        raise MemtendError(f"{where}: it is not valid YAML; `pre-commit validate-config` has the cause") from None
    repos = (values.get("repos") or []) if isinstance(values, dict) else None
    if not _are_mappings(repos) or not all(_are_mappings(repo.get("hooks") or []) for repo in repos or ()):
        raise MemtendError(
            f"{CONFIG}: `repos` is not a list of repos with hooks; `pre-commit validate-config` has more"
        )
    return Config(source, values)


def _are_mappings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def with_memtend(config: Config, origin: Origin, *, fix: bool = True) -> bytes:
    """The file with memtend's hook added, or its entry pointed at `origin`. Every other byte stays."""
    text, position = config.source.text, config.position_of()
    root = yaml.compose(text)
    repos = _value(root, "repos")
    wanted = {"repo": origin.url, "rev": origin.rev}
    expected = list(config.repos)
    if position is None:
        expected.append(wanted | {"hooks": [{"id": _ALL} | ({"args": ["--fix"]} if fix else {})]})
        edits = [_addition(text, repos, expected[-1])]
    else:
        edits = list(_replacements(repos.value[position], wanted))
        expected[position] = expected[position] | wanted
    data = config.source.edited(edits)
    if _loaded(data) != config.values | {"repos": expected}:
        raise MemtendError(
            f"{CONFIG}: it is written in a way that cannot be edited safely, and is as it was. Add "
            f"{json.dumps(expected[-1 if position is None else position])} to `repos`, then run `memtend init`"
        )
    return data


def _loaded(data: bytes) -> object:
    try:
        return yaml.safe_load(decode(data).text)
    except yaml.YAMLError:
        return None


def _value(mapping: Any, key: str) -> Any:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _scalar(value: str) -> str:
    """Quoted only where YAML would read something else, as it does a commit id of digits alone."""
    return value if _loaded(value.encode()) == value else json.dumps(value)


def _replacements(entry: Any, wanted: dict[str, str]) -> Iterator[Edit]:
    for key, value in wanted.items():
        if (node := _value(entry, key)) and node.value != value:
            yield Edit(node.start_mark.index, node.end_mark.index, _scalar(value))


def _addition(text: str, repos: Any, entry: dict[str, Any]) -> Edit:
    if isinstance(repos, yaml.SequenceNode) and repos.value:
        if repos.flow_style:
            end = repos.value[-1].end_mark.index
            return Edit(end, end, f", {json.dumps(entry)}")
        first = repos.value[0].start_mark
        dash = text.rfind("-", 0, first.index)
        indent = dash - text.rfind("\n", 0, dash) - 1
        end = _before_comments(text, repos.end_mark.index)
        return _on_a_new_line(text, end, _block(entry, indent, max(first.column - indent, 2)))
    if repos is None:
        return _on_a_new_line(text, len(text), "repos:\n" + _block(entry, 2, 2))
    start, end = len(text[: repos.start_mark.index].rstrip(" ")), repos.end_mark.index  # `repos:` or `repos: []`
    comment = text[end:].partition("\n")[0]
    return Edit(start, min(end + len(comment) + 1, len(text)), f"{comment}\n{_block(entry, 2, 2)}")


def _before_comments(text: str, end: int) -> int:
    """A list ends where the next key starts, but the comments just above that key are about the key."""
    lines = text[:end].splitlines(keepends=True)
    while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
        end -= len(lines.pop())
    return end


def _on_a_new_line(text: str, offset: int, lines: str) -> Edit:
    return Edit(offset, offset, lines if not offset or text[offset - 1] == "\n" else f"\n{lines}")


def _block(entry: dict[str, Any], indent: int, width: int) -> str:
    dash, inner = "-".ljust(width), " " * (indent + width)
    args = f"{inner}{inner}args: [--fix]\n" if "args" in entry["hooks"][0] else ""
    return (
        f"{' ' * indent}{dash}repo: {_scalar(entry['repo'])}\n{inner}rev: {_scalar(entry['rev'])}\n"
        f"{inner}hooks:\n{inner}{' ' * indent}{dash}id: {_ALL}\n{args}"
    )


def reads_config(hook: Path) -> bool:
    """Whether this is the script of pre-commit or prek, and was not installed for some other config file."""
    return is_managed(hook) and _names_no_other_config(text_of(hook))


def is_run_from_git_config(repo: Repo, event: str) -> bool:
    commands = filter(_names_no_other_config, configured_hooks(repo, event))
    return any(re.search(r"\b(pre[-_]commit|prek)\S* (hook-impl|run)\b", command) for command in commands)


def _names_no_other_config(command: str) -> bool:
    return "--config" not in command or CONFIG in command


def install_script(root: Path, config: Config) -> None:
    """Other branches and worktrees share the script, and may have no config yet."""
    stages = dict.fromkeys(["pre-commit", *(config.values.get("default_install_hook_types") or ())])
    options = ["--allow-missing-config", *(f"--hook-type={stage}" for stage in stages)]
    command = [sys.executable, "-P", "-m", "pre_commit", "install", *options]
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = next(iter((done.stdout + done.stderr).strip().splitlines()), "no message")
        raise MemtendError(f"`pre-commit install` failed: {cause}")
