"""Show memtend at work in a throw-away repo, with real git and the real pre-commit.

Each step says what it expects, and the demo fails if something else happens.
"""

from __future__ import annotations

import argparse
import os
import secrets
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

from memtend.report.terminal import paint

EXAMPLES = Path(__file__).resolve().parent
_SOURCES = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml", "memtend", "checks", "hooks")
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Demo"), ("EMAIL", "demo@example.com"))
}
_INDEX = "memory/MEMORY.md"
_HOLDS = "memory/seat-holds.md"
_CODE = """from datetime import timedelta

HOLD = timedelta(minutes=12)


def {name}(holds, now):
    return [hold for hold in holds if now - hold.since {comparison} HOLD]
"""


@dataclass(frozen=True)
class Shell:
    folder: Path
    env: dict[str, str]

    def quietly(self, command: str) -> str:
        return self._run(command, 0)

    def show(self, command: str, *, expect: int = 0) -> None:
        print(paint(f"$ {command}", "cyan"), flush=True)
        if output := self._run(command, expect):
            print(output)

    def _run(self, command: str, expect: int) -> str:
        name, *args = shlex.split(command)
        done = subprocess.run(
            [shutil.which(name, path=self.env["PATH"]) or name, *args],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if done.returncode != expect:
            raise SystemExit(f"{done.stdout}\n`{command}` exited {done.returncode}, and {expect} was expected.")
        return done.stdout.rstrip()

    def append(self, path: str, line: str) -> None:
        with (self.folder / path).open("a", encoding="utf-8") as file:
            file.write(f"{line}\n")

    def write_code(self, name: str, comparison: str = "<") -> None:
        (self.folder / "holds.py").write_text(_CODE.format(name=name, comparison=comparison), encoding="utf-8")

    def write_topic(self, name: str, description: str, *facts: str) -> None:
        body = "".join(f"- {fact}\n" for fact in facts)
        text = f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n\n{body}"
        (self.folder / f"memory/{name}.md").write_text(text, encoding="utf-8")

    def add_entry(self, name: str, description: str) -> None:
        self.append(_INDEX, f"- [{name.replace('-', ' ').capitalize()}]({name}.md) — {description}")


def shell_in(folder: Path, **env: str) -> Shell:
    """The user's git config and hooks stay out of it."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or "SSL" in name}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    own = {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return Shell(folder, inherited | _IDENTITY | own | env)


def snapshot(folder: Path) -> str:
    """pre-commit installs only from a commit, so make one of this checkout as it is now. Returns its id."""
    folder.mkdir()
    for name in _SOURCES:
        source = EXAMPLES.parent / name
        if source.is_dir():
            shutil.copytree(source, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(source, folder)
    shell = shell_in(folder)
    for command in ("git init -q", "git add -Af", "git commit -qm Snapshot"):
        shell.quietly(command)
    return shell.quietly("git rev-parse HEAD")


def say(text: str) -> None:
    print(f"\n{paint(f'== {text}', 'bold')}", flush=True)


def install(shell: Shell, url: str, rev: str) -> None:
    say("A repo with some code, a healthy store, and a pre-commit config that names this checkout")
    shutil.copytree(EXAMPLES / "healthy", shell.folder)
    shell.write_code("expire_holds")
    shell.append(_HOLDS, "- Seats go back on sale only through `expire_holds()`.")
    config = f"repos:\n  - repo: {url}\n    rev: '{rev}'\n    hooks:\n      - id: memory-all\n"
    (shell.folder / ".pre-commit-config.yaml").write_text(config, encoding="utf-8")
    for command in ("git init -q -b main", "git add -A", "git commit -qm 'Start the memory'"):
        shell.quietly(command)
    shell.show("memtend init")
    say("pre-commit builds the hook's environment, once")
    shell.show("pre-commit install-hooks")


def rename(shell: Shell) -> None:
    say("Someone renames a function. The commit passes, and names the note that it has made false")
    shell.write_code("release_unpaid")
    shell.show("git commit -am 'Say which holds are released'")
    say("An agent that reads the note is warned")
    shell.show("memtend show seat-holds")
    say("The fix follows the rename: first a preview, then the edit")
    shell.show("memtend fix renames --diff")
    shell.show("memtend fix renames --apply")
    shell.show("git commit -am 'Follow the rename in memory'")


def refuse_and_fix(shell: Shell) -> None:
    say("An agent saves a note with a password, a fact that will not last, a vague description and no index line")
    lasting = "Reports read from the replica, which lags by up to a minute during boarding."
    login = f"Connect with postgres://reports:Fy7{secrets.token_urlsafe(12)}@replica.ferry.internal/bookings"
    shell.write_topic("reporting", "Some notes", lasting, login, "The latest migration is 0087.")
    shell.quietly("git add -A")
    shell.show("git commit -m 'Note how reports work'", expect=1)

    say("It fixes the note, and the commit goes through")
    shell.write_topic("reporting", "Why a report can miss the newest bookings", lasting, "The login is in the vault.")
    shell.add_entry("reporting", "why a report can miss the newest bookings")
    shell.quietly("git add -A")
    shell.show("git commit -m 'Note how reports work'")


def merge(shell: Shell) -> None:
    say("Two branches add a line at the same place in the index. One, made without hooks, also leaves a topic out")
    shell.quietly("git switch -qc teammate HEAD~")
    shell.write_topic("vehicle-decks", "Deck space is sold by lane length", "A trailer counts as a second vehicle.")
    shell.add_entry("vehicle-decks", "deck space is sold by lane length")
    shell.write_topic(
        "storms", "Who is told first when a sailing is cancelled", "Two sailings are currently suspended."
    )
    shell.quietly("git add -A")
    shell.quietly(f"git -c core.hooksPath={os.devnull} commit -qm 'Note decks and storms'")
    shell.quietly("git switch -q main")
    shell.show("git merge teammate -m 'Merge the notes'")
    shell.show(f"git --no-pager diff --unified=3 {_INDEX}")
    say("What takes judgement waits in the queue")
    shell.show("memtend queue")


def verify(shell: Shell) -> None:
    say("No rule can tell whether a fact about behaviour is true. An agent reads the code once, and records that it is")
    shell.quietly("git commit -qam 'List the new topics'")
    shell.append(_HOLDS, "- A hold that is exactly as old as the limit is released.")
    line = len((shell.folder / _HOLDS).read_text(encoding="utf-8").splitlines())
    shell.show(f"memtend verify {_HOLDS}:{line} --holds holds.py:6-7")
    shell.quietly("git add -A")
    shell.quietly("git commit -qm 'Verify when a hold ends'")
    say("The function changes what it does, and keeps its name. The commit passes, and names the note")
    shell.write_code("release_unpaid", "<=")
    shell.show("git commit -am 'Keep a hold through its last second'")
    shell.show(f"memtend verify {_HOLDS}")


def play(shell: Shell, url: str, rev: str) -> None:
    install(shell, url, rev)
    rename(shell)
    refuse_and_fix(shell)
    merge(shell)
    verify(shell)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave the repo behind, to try more in it")
    keep = parser.parse_args().keep
    scratch = Path(tempfile.mkdtemp(prefix="memtend-demo-"))
    try:
        rev = snapshot(scratch / "memtend")
        shell = shell_in(scratch / "ferry", PRE_COMMIT_HOME=str(scratch / "pre-commit"))
        play(shell, (scratch / "memtend").as_uri(), rev)
        say(f"The repo is in {shell.folder}" if keep else "Done. Run `memtend init` in a repo of your own")
    finally:
        if not keep:
            shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main()
