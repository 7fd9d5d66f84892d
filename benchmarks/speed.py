"""Times memtend against its peers on generated stores, as ratios from one run: python benchmarks/speed.py

Each figure is the median wall time of several runs, with memtend and its peer taking turns. Needs a Unix.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from generated_store import write_store

# An installed package has its bytecode, and so have the peers.
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    "BRIGADE_NO_UPDATE_CHECK": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Benchmark"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "benchmark@example.com"),
}
SIX = ("credentials", "frontmatter", "duplicate-topic", "weak-description", "index-rot", "dated-facts")
HEAD = "| Work | memtend | Peer | Its cost | Ratio | Target |\n|---|---|---|---|---|---|"
# A child's peak memory starts at its parent's, so the parent has to be smaller than this script.
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, usage.ru_maxrss)
"""
NEW_TOPIC = """---
name: tide-tables
description: Why tide tables are cached for a lunar month
type: project
---

- The almanac service allows ten requests a day, so the tables are cached for a lunar month.
- A harbour that moves its gauge needs its cached tables purged by hand.
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(folder: Path, command: Sequence[str]) -> Cost:
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    code, seconds, kilobytes = subprocess.check_output(launch, cwd=folder, env=ENV, text=True).split()
    if int(code):
        raise SystemExit(f"`{' '.join(command)}` exited {code} on a healthy store")
    return Cost(float(seconds), int(kilobytes) / 1024)


def race(times: int, *runners: tuple[Path, Sequence[str]]) -> list[Cost]:
    return medians([[run(*runner) for runner in runners] for _ in range(times)])


def medians(rounds: Sequence[Sequence[Cost]]) -> list[Cost]:
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def row(work: str, ours: Cost, peer: str, theirs: Cost, target: float | None) -> None:
    ratio = ours.seconds / theirs.seconds
    goal = f"≤ {target:g}{'' if ratio <= target else ', missed'}" if target else ""
    print(f"| {work} | {ours} | {peer} | {theirs} | {ratio:.2f} | {goal} |", flush=True)


def topics_of(store: Path) -> list[Path]:
    return sorted(file for file in (store / "memory").rglob("*.md") if file.name != "MEMORY.md")


def staged(store: Path, size: int, target: float, times: int) -> None:
    """An edit to one topic, and then a new topic, which is also compared with every other."""
    edited = min(topics_of(store), key=lambda file: abs(file.stat().st_size - 2048))
    new = edited.with_name("tide-tables.md")
    changes = {
        "one topic edited": {edited: "\nThe harbour master signs off on every change to it.\n"},
        "one topic added": {new: NEW_TOPIC, edited.with_name("MEMORY.md"): "- [Tides](tide-tables.md) — caching\n"},
    }
    for work, additions in changes.items():
        for file, text in additions.items():
            with file.open("a", encoding="utf-8") as output:
                output.write(text)
        run(store, ["git", "add", "-A"])
        ours, peer = ["memtend", "check", "--staged"], ["detect-secrets-hook", str(next(iter(additions)))]
        run(store, ours)  # Warms the cache.
        mine, theirs = race(times, (store, ours), (store, peer))
        row(f"`check --staged`, {work}, {size:,} topics", mine, "detect-secrets-hook", theirs, target)
        run(store, ["git", "reset", "-q", "--hard"])


def as_brigade_cards(store: Path) -> Path:
    """The same topics where Brigade looks for them."""
    cards = store.with_name(f"{store.name}-cards")
    (cards / "memory/cards").mkdir(parents=True)
    topics = topics_of(store)
    for topic in topics:
        shutil.copyfile(topic, cards / "memory/cards" / topic.name)
    (cards / "MEMORY.md").write_text("".join(f"- [{topic.stem}](memory/cards/{topic.name})\n" for topic in topics))
    return cards


def whole(store: Path, size: int, target: float, times: int) -> Cost:
    """`check` on the work tree reads no cache, so every run is cold."""
    brigade = (as_brigade_cards(store), ["brigade", "memory", "care", "scan", "--target", "."])
    mine, theirs = race(times, (store, ["memtend", "check"]), brigade)
    row(f"`check`, {size:,} topics", mine, "brigade memory care scan", theirs, target)
    return mine


def commits(store: Path, times: int) -> None:
    """A real `git commit`, through the real pre-commit, in two clones that take turns."""
    idle = store.with_name("idle")
    shutil.copytree(store, idle)
    python = shutil.which("python", path=ENV["PATH"])
    for names in (SIX, ["all"]):
        for folder, entry in ((store, "memory-{}"), (idle, f"{python} -c pass")):
            fields = "language: system, require_serial: true, always_run: true"
            hooks = [f"{{id: {n}, name: {n}, entry: {entry.format(n)}, {fields}}}" for n in names]
            (folder / ".pre-commit-config.yaml").write_text(f"repos: [{{repo: local, hooks: [{', '.join(hooks)}]}}]\n")
            (folder / "app.py").write_text("RATE = 0\n")
            run(folder, ["git", "add", "-A"])
            run(folder, ["pre-commit", "install"])
            run(folder, ["git", "commit", "-qm", "Set up the hooks"])
        edits = {"one topic of 150": (topics_of(store)[0].relative_to(store), 2.5), "code alone": (Path("app.py"), 1.5)}
        for work, (path, target) in edits.items():
            rounds = [[edit_and_commit(folder, path, number) for folder in (store, idle)] for number in range(times)]
            mine, theirs = medians(rounds)
            ours = "Six hooks" if names is SIX else "`memory-all`"
            row(f"{ours}, {work}", mine, "as many that run `python -c pass`", theirs, target if names is SIX else None)


def edit_and_commit(folder: Path, path: Path, number: int) -> Cost:
    line = f"Gauge {time.monotonic_ns()} reads in millimetres." if path.suffix == ".md" else f"RATE_{number} = 1"
    with (folder / path).open("a", encoding="utf-8") as output:
        output.write(f"\n{line}\n")
    run(folder, ["git", "add", "-A"])
    return run(folder, ["git", "commit", "-qm", "Edit"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each long command; short ones get five times as many")
    times = parser.parse_args().runs
    print(HEAD)
    with tempfile.TemporaryDirectory() as scratch:
        stores = {size: Path(scratch, str(size)) for size in (150, 1_000, 10_000)}
        for size, store in stores.items():
            write_store(store, size)
        staged(stores[150], 150, 0.7, 5 * times)
        staged(stores[10_000], 10_000, 3, 3 * times)
        small, large = whole(stores[1_000], 1_000, 0.7, times), whole(stores[10_000], 10_000, 1, times)
        row("`check`, 10,000 topics", large, "itself at 1,000", small, 12)
        commits(stores[150], 3 * times)


if __name__ == "__main__":
    main()
