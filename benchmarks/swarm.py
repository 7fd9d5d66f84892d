"""Let clones of one store commit, pull and push at random, and see whether anything conflicts or is lost.

    python benchmarks/swarm.py [--clones 8] [--commits 25] [--pull merge|rebase|mixed] [--seed 0] [--plain-git]

Each clone runs `memtend init --commit`, and every commit and pull goes through the real hooks. A clone adds, edits,
renames and deletes only its own topics, but all share one index. --plain-git runs without memtend, and stops at the
first conflict.
"""

from __future__ import annotations

import argparse
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

_INDEX = "memory/MEMORY.md"
_HEADINGS = ["# Memory", "## Product", "## Operations"]
_ACTIONS = ("add", "add", "add", "edit", "rename", "delete")


class StoppedError(Exception):
    """A command failed: a pull met a conflict, or a hook refused a commit."""


class Topic(NamedTuple):
    name: str
    hook: str
    facts: tuple[str, ...]

    @property
    def entry(self) -> str:
        return f"- [{self.name}]({self.name}.md) — {self.hook}"

    @property
    def text(self) -> str:
        return f"---\nname: {self.name}\ndescription: {self.hook}\n---\n\n" + "".join(f"- {f}\n" for f in self.facts)


@dataclass
class Clone:
    root: Path
    pull: str
    topics: list[Topic] = field(default_factory=list)
    """What it wrote and has not deleted."""

    def run(self, *command: str) -> str:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "GIT_CONFIG_GLOBAL": str(self.root.parent / "gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        done = subprocess.run(command, cwd=self.root, env=env, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise StoppedError(f"{self.root.name}: `{' '.join(command)}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def index(self) -> list[str]:
        return (self.root / _INDEX).read_text(encoding="utf-8").splitlines()

    def write(self, path: str, text: str) -> None:
        (self.root / path).write_text(text, encoding="utf-8")

    def commit(self, message: str) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", message)

    def sync(self) -> bool:
        """Returns whether both sides had changed the index."""
        self.run("git", "fetch", "-q")
        ranges = ("@{upstream}...HEAD", "HEAD...@{upstream}")
        contested = all(self.run("git", "diff", "--name-only", commits, "--", _INDEX) for commits in ranges)
        self.run("git", "pull", "-q", "--no-edit", "--rebase" if self.pull == "rebase" else "--no-rebase")
        self.run("git", "push", "-q")
        return contested


class Report(NamedTuple):
    commits: int
    pulls: int
    contested: int
    """Pulls in which both sides had changed the index."""
    topics: int
    faults: list[str]


def _words(dice: random.Random, count: int) -> list[str]:
    """Made-up words, so that no two topics look like duplicates."""
    return ["".join(dice.choice("bdfgklmnprtvz") + dice.choice("aeiou") for _ in range(3)) for _ in range(count)]


def _phrase(dice: random.Random, count: int) -> str:
    return " ".join(_words(dice, count)).capitalize()


def _change(clone: Clone, dice: random.Random) -> None:
    action = dice.choice(_ACTIONS) if clone.topics else "add"
    lines, name = clone.index(), "-".join(_words(dice, 2))
    if action == "add":
        new = [Topic(name, _phrase(dice, 5), (f"{_phrase(dice, 8)}.",))]
        position = dice.choice([lines.index(_HEADINGS[-1]) - 1, len(lines)])  # The end of a section.
    else:
        old = clone.topics.pop(dice.randrange(len(clone.topics)))
        edited = Topic(old.name, _phrase(dice, 5), (*old.facts, f"{_phrase(dice, 8)}."))
        new = {"edit": [edited], "rename": [old._replace(name=name)], "delete": []}[action]
        if old.entry not in lines:
            raise StoppedError(f"{clone.root.name}: lost entry: {old.entry}")
        del lines[position := lines.index(old.entry)]
        (clone.root / f"memory/{old.name}.md").unlink()
    for topic in new:
        lines.insert(position, topic.entry)
        clone.write(f"memory/{topic.name}.md", topic.text)
    clone.topics += new
    clone.write(_INDEX, "\n".join([*lines, ""]))
    clone.commit(f"{action.capitalize()} a topic")


def _start(folder: Path, pulls: list[str], *, plain_git: bool) -> list[Clone]:
    settings = "[user]\nname = Swarm\nemail = swarm@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    (folder / "gitconfig").write_text(settings, encoding="utf-8")
    seed = Clone(folder / "seed", "merge")
    (seed.root / "memory").mkdir(parents=True)
    seed.run("git", "init", "-q")
    seed.write(_INDEX, "\n\n".join(_HEADINGS) + "\n")
    seed.commit("Start the memory")
    seed.run("git", "clone", "-q", "--bare", ".", "../remote.git")
    clones = [Clone(folder / f"clone-{number}", pull) for number, pull in enumerate(pulls)]
    for clone in clones:
        seed.run("git", "clone", "-q", "../remote.git", str(clone.root))
        if not plain_git:
            clone.run("memtend", "init", "--commit")
    return clones


def _faults(clone: Clone, topics: list[Topic], head: str) -> Iterator[str]:
    lines = Counter(filter(None, clone.index()))
    expected = Counter([*_HEADINGS, *(topic.entry for topic in topics)])
    yield from (f"lost line: {line}" for line in expected - lines)
    yield from (f"{'repeated' if line in expected else 'revived'} line: {line}" for line in lines - expected)
    files = {file.stem: file.read_text(encoding="utf-8") for file in (clone.root / "memory").iterdir()}
    yield from (f"lost facts: {topic.name}" for topic in topics if files.pop(topic.name, None) != topic.text)
    yield from (f"revived topic: {name}" for name in files if name != "MEMORY")
    if clone.run("git", "status", "--porcelain"):
        yield "the tree is not clean"
    if clone.run("git", "rev-parse", "HEAD") != head:
        yield "it is not at the same commit as the others"
    # The refresh would put back an entry that a merge had lost, and so hide the loss.
    if clone.run("git", "log", "--oneline", "--grep=^Refresh"):
        yield "the refresh had to fix a merge"


def swarm(folder: Path, size: int, commits: int, pull: str, seed: int = 0, *, plain_git: bool = False) -> Report:
    dice = random.Random(seed)
    pulls = [("merge", "rebase")[number % 2] if pull == "mixed" else pull for number in range(size)]
    clones = _start(folder, pulls, plain_git=plain_git)
    turns = dice.sample(clones * commits, size * commits)
    made, synced = 0, []
    try:
        for clone in tqdm(turns, unit="commit", disable=None, leave=False):
            _change(clone, dice)
            made += 1
            if dice.random() < 0.5:
                synced.append(clone.sync())
        for clone in clones * 2:
            synced.append(clone.sync())
    except StoppedError as error:
        return Report(made, len(synced), sum(synced), 0, [str(error)])
    topics = [topic for clone in clones for topic in clone.topics]
    head = clones[0].run("git", "rev-parse", "HEAD")
    faults = [f"{clone.root.name}: {fault}" for clone in clones for fault in _faults(clone, topics, head)]
    return Report(made, len(synced), sum(synced), len(topics), faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=int, default=8)
    parser.add_argument("--commits", type=int, default=25, help="for each clone")
    parser.add_argument("--pull", choices=("merge", "rebase", "mixed"), default="mixed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plain-git", action="store_true")
    args = parser.parse_args()
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="memtend-swarm-") as folder:
        report = swarm(Path(folder), args.clones, args.commits, args.pull, args.seed, plain_git=args.plain_git)
    print(
        f"{report.commits} commits, {report.pulls} pulls ({report.contested} with the index changed on both sides), "
        f"{report.topics} topics at the end, {len(report.faults)} faults, {time.monotonic() - started:.0f} s",
        *report.faults,
        sep="\n",
    )
    return int(bool(report.faults))


if __name__ == "__main__":
    sys.exit(main())
