"""Adds memtend to `.pre-commit-config.yaml`, with a URL that teammates can reach, and has pre-commit install itself."""

import json
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import yaml

from memtend import checks
from memtend.errors import MemtendError, UnreadableError
from memtend.git.repo import Repo
from memtend.install.git_hooks import is_pre_commit_script, text_of
from memtend.notes.source import Edit, Source, decode

CONFIG = ".pre-commit-config.yaml"
_ALL = "memory-all"
_CHECKING_HOOKS = (_ALL, *(f"memory-{name}" for name in checks.NAMES))
_SCP_STYLE = re.compile(r"(?:[\w.-]+@)?(\w[\w.-]+):(?!//|:)[^\s@]+")
_COMMENTS_AT_END = re.compile(r"^(?:(?:#.*|[ \t]*)\n)*(?:#.*|[ \t]*)\Z", re.MULTILINE)
_RELEASE_TAG = re.compile(r"v?\d+(?:\.\d+)+")
IS_LOCAL = "it names a place on this machine, which would block every commit of a teammate who lacks it"


class Origin(NamedTuple):
    """Says where a teammate's pre-commit can fetch memtend."""

    url: str
    rev: str


class Config(NamedTuple):
    source: Source
    values: dict[str, Any]

    @property
    def repos(self) -> list[dict[str, Any]]:
        return self.values.get("repos") or []

    def position_of(self, *hooks: str) -> int | None:
        """Says which of the repos supplies one of these hooks; by default, one of memtend's checks."""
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
        cause = "`repos` is not a list of repos with hooks"
        raise MemtendError(f"{CONFIG}: {cause}; `pre-commit validate-config` has more")
    return Config(source, values)


def _are_mappings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def with_memtend(config: Config, origin: Origin, *, fix: bool = True) -> bytes:
    """Returns the file with memtend's hook added, or its entry pointed at `origin`. Every other byte stays."""
    text, position = config.source.text, config.position_of()
    repos = _child_node(yaml.compose(text), "repos")
    wanted = {"repo": origin.url, "rev": origin.rev}
    expected = list(config.repos)
    if position is None:
        expected.append(wanted | {"hooks": [{"id": _ALL} | ({"args": ["--fix"]} if fix else {})]})
        edits = [_append_to_repos(text, repos, expected[-1])]
    else:
        nodes = ((_child_node(repos.value[position], key), value) for key, value in wanted.items())
        changed = ((node, value) for node, value in nodes if node and node.value != value)
        edits = [Edit(node.start_mark.index, node.end_mark.index, _yaml_scalar(value)) for node, value in changed]
        expected[position] = expected[position] | wanted
    data = config.source.edited(edits)
    if _parse_or_none(data) != config.values | {"repos": expected}:
        raise MemtendError(
            f"{CONFIG}: it is written in a way that cannot be edited safely, and is as it was. Add "
            f"{json.dumps(expected[-1 if position is None else position])} to `repos`, then run `memtend init`"
        )
    return data


def _parse_or_none(data: bytes) -> object:
    try:
        return yaml.safe_load(decode(data).text)
    except yaml.YAMLError:
        return None


def _child_node(mapping: Any, key: str) -> Any:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _yaml_scalar(value: str) -> str:
    """The value is quoted only where YAML would read something else, as it does a commit id of digits alone."""
    return value if _parse_or_none(value.encode()) == value else json.dumps(value)


def _append_to_repos(text: str, repos: Any, entry: dict[str, Any]) -> Edit:
    """Returns the edit that adds an entry to the YAML node `repos`, in the style of the first entry there."""
    start, end, opening, indent, width = len(text), len(text), "repos:\n", 2, 2
    if isinstance(repos, yaml.SequenceNode) and repos.value:
        if repos.flow_style:
            return Edit(end := repos.value[-1].end_mark.index, end, f", {json.dumps(entry)}")
        dash = text.rfind("-", 0, repos.value[0].start_mark.index)
        indent = dash - text.rfind("\n", 0, dash) - 1
        width, opening = max(repos.value[0].start_mark.column - indent, 2), ""
        start = end = len(_COMMENTS_AT_END.sub("", text[: repos.end_mark.index]))  # They are about the next key.
    elif repos:  # It is `repos:` or `repos: []`, perhaps with a comment.
        comment, newline, _ = text[repos.end_mark.index :].partition("\n")
        start, end = len(text[: repos.start_mark.index].rstrip(" ")), repos.end_mark.index + len(comment + newline)
        return Edit(start, end, f"{comment}\n{_entry_as_yaml(entry, indent, width)}")
    newline = "\n" if start and text[start - 1] != "\n" else ""
    return Edit(start, end, newline + opening + _entry_as_yaml(entry, indent, width))


def _entry_as_yaml(entry: dict[str, Any], indent: int, width: int) -> str:
    dash, inner = "-".ljust(width), " " * (indent + width)
    args = f"{inner}{inner}args: [--fix]\n" if "args" in entry["hooks"][0] else ""
    return (
        f"{' ' * indent}{dash}repo: {_yaml_scalar(entry['repo'])}\n{inner}rev: {_yaml_scalar(entry['rev'])}\n"
        f"{inner}hooks:\n{inner}{' ' * indent}{dash}id: {_ALL}\n{args}"
    )


def reads_config(hook: Path) -> bool:
    """Tells whether this is the script of pre-commit or prek, and was not installed for some other config file."""
    return is_pre_commit_script(hook) and _names_no_other_config(text_of(hook))


def is_run_from_git_config(repo: Repo, event: str) -> bool:
    commands = filter(_names_no_other_config, repo.configured_hooks(event))
    return any(re.search(r"\b(pre[-_]commit|prek)\S* (hook-impl|run)\b", command) for command in commands)


def _names_no_other_config(command: str) -> bool:
    return "--config" not in command or CONFIG in command


def install_script(root: Path, config: Config) -> None:
    """Runs `pre-commit install`. Other branches and worktrees share its script, and may have no config yet."""
    stages = dict.fromkeys(["pre-commit", *(config.values.get("default_install_hook_types") or ())])
    options = ["--allow-missing-config", *(f"--hook-type={stage}" for stage in stages)]
    command = [sys.executable, "-P", "-m", "pre_commit", "install", *options]
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = next(iter((done.stdout + done.stderr).strip().splitlines()), "no message")
        raise MemtendError(f"`pre-commit install` failed: {cause}")


def choose_origin(repo: Repo, url: str | None, rev: str | None) -> Origin | None:
    """Completes what the command line names from how memtend was installed. None leaves the config as it is."""
    installed = _installed_from()
    chosen = url.removeprefix("git+") if url else installed.url if installed else ""
    if reason := why_unshareable(chosen):
        if url and reason != IS_LOCAL:
            raise MemtendError(f"--repo-url: {reason}. Leave the option out to install for this clone alone")
        if rev and not url:
            raise MemtendError("--rev needs --repo-url, since this memtend was not installed from a shareable git URL")
        return None
    if (config := read_config(repo.root)).has_checks and not (url or rev):
        return None
    if not (rev := rev or (installed.rev if installed and installed.url == chosen else repo.remote_head(chosen))):
        raise MemtendError("--repo-url: git could not read the newest commit there; check the URL, or give --rev")
    with_memtend(config, Origin(chosen, rev))  # A config that cannot be edited is refused before anything is written.
    return Origin(chosen, rev)


def why_unshareable(url: str) -> str | None:
    """Says why the URL must not go into a tracked file, if so. It never quotes the URL, which may hold a token."""
    scp_style = None if url.startswith("file:") else _SCP_STYLE.fullmatch(url)
    try:
        parts = urlsplit(f"ssh://{scp_style[1]}" if scp_style else url)
    except ValueError:
        return "it is no URL"
    has_password = parts.password or re.match(r"[\w.-]+:[^/@]+@", url)
    if has_password or parts.query or (parts.username and parts.scheme != "ssh"):
        return "it holds a credential, which must not go into a tracked file"
    if parts.scheme not in ("https", "http", "ssh", "git") or parts.hostname in (None, "localhost", "127.0.0.1", "::1"):
        return IS_LOCAL
    return None


def _installed_from() -> Origin | None:
    """Installers record a git URL in `direct_url.json` (PEP 610)."""
    try:
        record = json.loads(metadata.distribution("memtend").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    vcs = record.get("vcs_info", {})
    if vcs.get("vcs") != "git" or record.get("subdirectory"):
        return None
    asked = vcs.get("requested_revision", "")
    return Origin(record["url"], asked if _RELEASE_TAG.fullmatch(asked) else vcs["commit_id"])
