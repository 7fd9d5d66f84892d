"""Times memtend on the last commits of any repositories: python benchmarks/repository.py REPO [REPO ...]

Each is cloned into a scratch folder, so it is only read, and may be bare. The unit of the ratios is one run of
`detect-secrets-hook` on one small file, which is timed between the other commands.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from timing import ENV, Cost, run

UNIT = "One run of `detect-secrets-hook`"
FINDINGS = (0, 1)
"""These exit codes are fine, since a real repository may have findings that block."""
QUESTION = "how are the tests run"
FACT = "The almanac service allows ten requests a day, so tide tables are cached for a lunar month."
Timed = Iterator[tuple[str, Cost]]


def git(root: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=root, env=ENV, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_out(root: Path, commit: str) -> None:
    """Moves to a commit. A file whose content the clone lacks is left out, as in a sparse checkout."""
    git(root, "read-tree", "--empty")
    git(root, "clean", "-fdq")
    git(root, "update-ref", "HEAD", commit)
    git(root, "read-tree", "HEAD")
    subprocess.run(["git", "checkout-index", "-aqu"], cwd=root, capture_output=True)
    if absent := git(root, "ls-files", "-dz"):
        subprocess.run(["git", "update-index", "--skip-worktree", "-z", "--stdin"], cwd=root, input=absent, text=True)


def unit(root: Path) -> tuple[str, Cost]:
    (root / ".git/note.md").write_text(f"- {FACT}\n")
    return UNIT, run(root, ["detect-secrets-hook", "--no-verify", ".git/note.md"])


def commits_and_pulls(root: Path, commits: list[str]) -> Timed:
    """Meets each commit twice: as its author does before committing, and as a colleague does after pulling it."""
    cache, kept = root / ".git/memtend", root / ".git/memtend-kept"
    check_out(root, commits[0])
    yield "The first `check`", run(root, ["memtend", "check"], ok=FINDINGS)
    for parent, commit in pairwise(commits):
        check_out(root, commit)
        shutil.copytree(cache, kept)
        git(root, "reset", "-q", "--soft", parent)
        yield "A commit", run(root, ["memtend", "check", "--staged"], ok=FINDINGS)
        git(root, "reset", "-q", "--soft", commit)
        shutil.rmtree(cache)
        kept.rename(cache)
        yield "The refresh after a pull", run(root, ["memtend", "after-merge", "post-merge", "0"])
        yield unit(root)
    yield "A repeated `check`", run(root, ["memtend", "check"], ok=FINDINGS)


def work_of_an_agent(root: Path) -> Timed:
    """Times the plugin's events on one note and, where there are topics, the commands that read and write them."""
    listed = subprocess.run(["memtend", "verify", "--json"], cwd=root, env=ENV, capture_output=True).stdout
    if facts := json.loads(listed or "{}").get("facts"):
        yield from plugin_events(root, root / facts[0]["path"])
    yield "`find`", run(root, ["memtend", "find", QUESTION], ok=FINDINGS)
    if subprocess.run(["memtend", "topics", "list"], cwd=root, env=ENV, capture_output=True).returncode == 0:
        yield "`topics context`", run(root, ["memtend", "topics", "context"])
        new_topic = ["tide-tables", "--description", "Why tide tables are cached for a lunar month", "--fact", FACT]
        yield "`write`, a new topic", run(root, ["memtend", "write", *new_topic], ok=(0, 1, 2))
    shutil.rmtree(root / ".git/memtend")
    yield "`find`, with no cache", run(root, ["memtend", "find", QUESTION], ok=FINDINGS)


def plugin_events(root: Path, note: Path) -> Timed:
    def event(name: str, **fields: object) -> Cost:
        return run(root, ["memtend", "claude-hook"], json.dumps({"hook_event_name": name, "cwd": str(root), **fields}))

    old = note.read_bytes()
    edit = {"file_path": str(note), "content": f"{old.decode(errors='replace')}\n- {FACT}\n"}
    yield "The plugin, as a session starts", event("SessionStart")
    yield "The plugin, after a note is read", event("PostToolUse", tool_name="Read", tool_input=edit)
    yield "The plugin, before a note is edited", event("PreToolUse", tool_name="Write", tool_input=edit)
    note.write_text(edit["content"], encoding="utf-8")
    yield "The plugin, after a note is edited", event("PostToolUse", tool_name="Write", tool_input=edit)
    yield "The plugin, as the agent stops", event("Stop")
    note.write_bytes(old)


def timed(repo: Path, last: int) -> list[tuple[str, Cost]]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "clone")
        git(root.parent, "clone", "-q", "--shared", "--no-checkout", str(repo.resolve()), str(root))
        commits = git(root, "rev-list", "--first-parent", "--reverse", f"-{last + 1}", "HEAD").split()
        return [unit(root), *commits_and_pulls(root, commits), *work_of_an_agent(root), unit(root)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", metavar="REPO", nargs="+", type=Path)
    parser.add_argument("--last", type=int, default=4, help="how many commits to time in each (default: 4)")
    args = parser.parse_args()
    results: dict[str, list[tuple[float, Cost, Path]]] = defaultdict(list)
    for repo in args.repos:
        try:
            costs = timed(repo, args.last)
        except subprocess.CalledProcessError as error:
            raise SystemExit(f"{repo}: `git {error.cmd[1]}` failed") from None
        seconds = statistics.median(cost.seconds for work, cost in costs if work == UNIT)
        for work, cost in costs:
            results[work].append((cost.seconds / seconds, cost, repo))
    print("| Work | Runs | Median | Ratio | Nine in ten | Worst | Where |\n|---|---|---|---|---|---|---|")
    for work, runs in results.items():
        runs.sort()
        median, high, worst = runs[len(runs) // 2], runs[len(runs) * 9 // 10], runs[-1]
        figures = f"{median[1]} | {median[0]:.1f} | {high[0]:.1f} | {worst[0]:.1f} ({worst[1]})"
        print(f"| {work} | {len(runs)} | {figures} | {worst[2]} |")


if __name__ == "__main__":
    main()
