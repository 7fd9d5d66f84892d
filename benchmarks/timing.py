"""Times commands for the other benchmarks, and prints the rows of their tables. It needs a Unix.

Times are wall times. On a busy machine, set `BENCHMARK_CPU=1` to get CPU times, those of child processes included.
"""

import os
import statistics
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# An installed package has its bytecode, and so have the peers.
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    "BRIGADE_NO_UPDATE_CHECK": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Benchmark"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "benchmark@example.com"),
}
HEAD = "| Work | memtend | Peer | Its cost | Ratio | Target |\n|---|---|---|---|---|---|"
# A child's peak memory starts at its parent's, so the parent has to be smaller than this script.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
seconds = usage.ru_utime + usage.ru_stime if os.environ.get("BENCHMARK_CPU") else time.perf_counter() - started
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """This is the peak of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(folder: Path, command: Sequence[str], stdin: str = "", ok: Sequence[int] = (0,)) -> Cost:
    """Runs a command without its output, and stops the benchmark if its exit code is not `ok`."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    code, seconds, peak = subprocess.check_output(launch, cwd=folder, env=ENV, input=stdin, text=True).split()
    if int(code) not in ok:
        raise SystemExit(f"`{' '.join(command)}` exited {code} in {folder}")
    return Cost(float(seconds), int(peak) / (1024**2 if sys.platform == "darwin" else 1024))


def race(times: int, *runners: tuple[Path, Sequence[str]]) -> list[Cost]:
    """Runs the commands in turn, that many times over, and returns the median cost of each."""
    return medians([[run(*runner) for runner in runners] for _ in range(times)])


def medians(rounds: Sequence[Sequence[Cost]]) -> list[Cost]:
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def row(work: str, ours: Cost, peer: str, theirs: Cost, target: float | None) -> None:
    ratio = ours.seconds / theirs.seconds
    goal = f"≤ {target:g}{'' if ratio <= target else ', missed'}" if target else ""
    print(f"| {work} | {ours} | {peer} | {theirs} | {ratio:.2f} | {goal} |", flush=True)
