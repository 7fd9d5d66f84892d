"""Speed only: the first of memtend's hooks in a run of pre-commit judges the commit for the others too.

It leaves a record of those that passed. One that did not pass, or whose record is damaged or stale, judges for itself.
"""

from __future__ import annotations

import os
import time
from hashlib import sha256

_NAME = "memtend/passed"
_VERSION = 1
_LIFE_SECONDS = 60
# What a staged commit is judged by, besides the index, the arguments, the environment, the day and the code.
_IN_WORK_TREE = (".memtend.toml", ".secrets.baseline", ".brigade/memory-care.toml", ".memfs.config.json")
_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
_IN_GIT = ("HEAD", "logs/HEAD", "MERGE_HEAD", "config", "info/attributes", "info/exclude")


def key_of(arguments: list[str]) -> str:
    """Stands for all that decides the result. Empty outside pre-commit."""
    if not os.environ.get("PRE_COMMIT") or os.environ.get("PRE_COMMIT_FROM_REF"):
        return ""
    try:
        git_dir = _git_dir()
        index = sha256(_read(os.environ.get("GIT_INDEX_FILE") or f"{git_dir}/index")).hexdigest()
        head = _read(f"{git_dir}/HEAD").decode().removeprefix("ref:").strip()
    except (OSError, ValueError):
        return ""
    given = [word for word in arguments if word != "--fix"]  # It changes nothing for a commit that passes.
    files = [*given, *_IN_WORK_TREE, ".gitattributes", __file__, *(f"{git_dir}/{name}" for name in (*_IN_GIT, head))]
    environment = sorted(item for item in os.environ.items() if item[0] != "_")
    facts = _VERSION, time.gmtime()[:3], index, head, given, environment, [*map(_state, files)]
    return sha256(ascii(facts).encode()).hexdigest()


def passed(key: str, check: str) -> bytes | None:
    """What the hook of a check would print, if it is known to pass."""
    try:
        path = f"{_git_dir()}/{_NAME}"
        checksum, _, record = _read(path).partition(b"\n")
        is_fresh = 0 <= time.time() - os.stat(path).st_mtime + 1 < _LIFE_SECONDS
    except OSError:
        return None
    if not is_fresh or checksum != _checksum(key, record):
        return None
    fields = record.split(b"\0")
    return dict(zip(fields[::2], fields[1::2], strict=False)).get(check.encode())


def record(key: str, reports: dict[str, str]) -> None:
    """Two writers at once may leave a mixture, which fails the checksum."""
    data = "\0".join(part for pair in reports.items() for part in pair).encode(errors="backslashreplace")
    try:
        os.makedirs(os.path.dirname(path := f"{_git_dir()}/{_NAME}"), exist_ok=True)
        with open(path, "wb") as file:
            file.write(_checksum(key, data) + b"\n" + data)
    except OSError:
        return


def configured(checks: tuple[str, ...], running: str) -> list[str]:
    """The checks whose hooks the config seems to name. A wrong guess costs only time.

    If the running one is not among them, the config has another name, and may hold them all.
    """
    configs = b"".join(_read(name) for name in _CONFIGS if os.access(name, os.R_OK))
    named = [check for check in checks if f"memory-{check}".encode() in configs]
    return named if running in named else list(checks)


def _git_dir() -> str:
    """pre-commit starts a hook at the root of the work tree."""
    if given := os.environ.get("GIT_DIR"):
        return given
    return ".git" if os.path.isdir(".git") else os.fsdecode(_read(".git")).removeprefix("gitdir:").strip()


def _checksum(key: str, record: bytes) -> bytes:
    return sha256(key.encode() + record).hexdigest().encode()


def _state(path: str) -> tuple[int, ...]:
    try:
        facts = os.stat(path)
    except OSError:
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
