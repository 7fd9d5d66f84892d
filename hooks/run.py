"""Starts a checking hook, and skips its work if an earlier hook has already done it.

The first of memtend's hooks in a run of pre-commit checks the commit for the others too, and records which of them
passed. Those only print the recorded report, so this module imports almost nothing. A hook that did not pass, or finds
the record damaged or out of date, runs its own check.
"""

from __future__ import annotations

import os
import sys
import time
from functools import partial
from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_RECORD_FILE = "memtend/passed"
_VERSION = 1
_LIFE_SECONDS = 60
# These files decide the result, along with git's index, the arguments, the environment, the day and memtend's code.
_INPUTS = (".memtend.toml", ".secrets.baseline", ".brigade/memory-care.toml", ".memfs.config.json", ".gitattributes")
_GIT_DIR_INPUTS = ("HEAD", "logs/HEAD", "MERGE_HEAD", "config", "info/attributes", "info/exclude")


def hook_for(*names: str) -> Callable[..., int]:
    """Makes the `main` of a pre-commit hook that runs the named checks."""

    def main(argv: Sequence[str] | None = None) -> int:
        arguments = list(sys.argv[1:] if argv is None else argv)
        key = _key_of_run(arguments) if len(names) == 1 else ""
        if key and (report := _recorded_report(key, names[0])) is not None:
            sys.stdout.buffer.write(report)
            return 0
        from memtend.cli.main import guarded
        from memtend.hooks.checking import run

        return guarded(partial(run, names, arguments, partial(_write_record, key) if key else None))

    return main


def _key_of_run(arguments: list[str]) -> str:
    """Returns a hash of all that decides the result, or "" outside pre-commit and for a range of commits."""
    if not os.environ.get("PRE_COMMIT") or os.environ.get("PRE_COMMIT_FROM_REF"):
        return ""
    try:
        git_dir = _git_dir()
        index = sha256(_read(os.environ.get("GIT_INDEX_FILE") or f"{git_dir}/index")).hexdigest()
        head = _read(f"{git_dir}/HEAD").decode().removeprefix("ref:").strip()
    except (OSError, ValueError):
        return ""
    given = [word for word in arguments if word != "--fix"]  # It changes nothing for a commit that passes.
    files = [*given, *_INPUTS, __file__, *(f"{git_dir}/{name}" for name in (*_GIT_DIR_INPUTS, head))]
    environment = sorted(item for item in os.environ.items() if item[0] != "_")
    facts = _VERSION, time.gmtime()[:3], index, head, given, environment, [*map(_file_stamp, files)]
    return sha256(ascii(facts).encode()).hexdigest()


def _recorded_report(key: str, check: str) -> bytes | None:
    """Returns what a check's hook should print if an earlier hook found that it passes, and otherwise None."""
    try:
        path = f"{_git_dir()}/{_RECORD_FILE}"
        checksum, _, record = _read(path).partition(b"\n")
        is_fresh = 0 <= time.time() - os.stat(path).st_mtime + 1 < _LIFE_SECONDS
    except OSError:
        return None
    if not is_fresh or checksum != _checksum(key, record):
        return None
    fields = record.split(b"\0")
    return dict(zip(fields[::2], fields[1::2], strict=False)).get(check.encode())


def _write_record(key: str, reports: dict[str, str]) -> None:
    """Saves the reports of the checks that passed. Two writers at once may leave a mix, which fails the checksum."""
    data = "\0".join(part for pair in reports.items() for part in pair).encode(errors="backslashreplace")
    try:
        os.makedirs(os.path.dirname(path := f"{_git_dir()}/{_RECORD_FILE}"), exist_ok=True)
        with open(path, "wb") as file:
            file.write(_checksum(key, data) + b"\n" + data)
    except OSError:
        return


def _git_dir() -> str:
    """Finds git's folder without running git, which works because pre-commit starts a hook at the repo's root."""
    if given := os.environ.get("GIT_DIR"):
        return given
    return ".git" if os.path.isdir(".git") else os.fsdecode(_read(".git")).removeprefix("gitdir:").strip()


def _checksum(key: str, record: bytes) -> bytes:
    return sha256(key.encode() + record).hexdigest().encode()


def _file_stamp(path: str) -> tuple[int, ...]:
    try:
        facts = os.stat(path)
    except OSError:
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
