"""Times memtend against its peers on generated stores, as ratios from one run: python benchmarks/speed.py

Each figure is the median wall time of several runs, with memtend and its peer taking turns.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from generated_store import write_store
from timing import ENV, HEAD, Cost, medians, race, row, run

SIX = ("credentials", "frontmatter", "duplicate-topic", "weak-description", "index-rot", "dated-facts")
NEW_TOPIC = """---
name: tide-tables
description: Why tide tables are cached for a lunar month
type: project
---

- The almanac service allows ten requests a day, so the tables are cached for a lunar month.
- A harbour that moves its gauge needs its cached tables purged by hand.
"""


def topics_of(store: Path) -> list[Path]:
    return sorted(file for file in (store / "memory").rglob("*.md") if file.name != "MEMORY.md")


def staged(store: Path, size: int, target: float, times: int) -> None:
    """Times an edit to one topic, and then a new topic, which is also compared with every other."""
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
        ours, peer = ["memtend", "check", "--staged"], ["detect-secrets-hook", "-n", str(next(iter(additions)))]
        run(store, ours)  # Warms the cache.
        mine, theirs = race(times, (store, ours), (store, peer))
        row(f"`check --staged`, {work}, {size:,} topics", mine, "detect-secrets-hook", theirs, target)
        run(store, ["git", "reset", "-q", "--hard"])


def as_brigade_cards(store: Path) -> Path:
    """Copies the topics to where Brigade looks for them."""
    cards = store.with_name(f"{store.name}-cards")
    (cards / "memory/cards").mkdir(parents=True)
    topics = topics_of(store)
    for topic in topics:
        shutil.copyfile(topic, cards / "memory/cards" / topic.name)
    (cards / "MEMORY.md").write_text("".join(f"- [{topic.stem}](memory/cards/{topic.name})\n" for topic in topics))
    return cards


def whole(store: Path, size: int, times: int) -> None:
    """Times `check` with no cache and then with one."""
    ours, rounds = (store, ["memtend", "check"]), []
    brigade = as_brigade_cards(store), ["brigade", "memory", "care", "scan", "--target", "."]
    for _ in range(times):
        shutil.rmtree(store / ".git/memtend", ignore_errors=True)
        rounds.append(race(1, ours, ours, brigade))
    first, again, theirs = medians(rounds)
    row(f"The first `check`, {size:,} topics", first, "brigade memory care scan", theirs, 1)
    row(f"A repeated `check`, {size:,} topics", again, "brigade memory care scan", theirs, 0.5)
    if size <= 1_000:
        scan = run(store, ["detect-secrets", "scan", "--no-verify", "memory"])
        row(f"The first `check`, {size:,} topics", first, "detect-secrets scan", scan, None)


def mcp_tools(store: Path, times: int) -> None:
    """Times each tool of one running server. The memory is what the server holds after the call."""
    topic = topics_of(store)[0]
    peer = race(times, (store, ["detect-secrets-hook", "-n", str(topic)]))[0]
    with subprocess.Popen(["memtend", "mcp"], cwd=store, env=ENV, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as mcp:

        def send(method: str, **message: object) -> None:
            mcp.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode() + b"\n")
            mcp.stdin.flush()

        def call(tool: str, **arguments: object) -> Cost:
            started = time.perf_counter()
            send("tools/call", id=time.monotonic_ns(), params={"name": tool, "arguments": arguments})
            if (result := json.loads(mcp.stdout.readline())["result"]).get("isError"):
                raise SystemExit(f"`{tool}` failed: {result['content']}")
            return Cost(time.perf_counter() - started, psutil.Process(mcp.pid).memory_info().rss / 1024**2)

        client = {"name": "benchmark", "version": "1"}
        send("initialize", id=0, params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        mcp.stdout.readline()
        send("notifications/initialized")
        fact = "The harbour master signs off on every change to it."
        tools = {
            "recall": {"question": topic.stem.replace("-", " ")},
            "remember": {"name": topic.stem, "facts": [fact]},
            "correct": {"action": "remove", "topic": topic.stem, "old": fact},
            "verify": {},
            "queue": {},
        }
        costs = medians([[call(tool, **arguments) for tool, arguments in tools.items()] for _ in range(times)])
    for tool, cost in zip(tools, costs, strict=True):
        row(f"The MCP tool `{tool}`, 150 topics", cost, "detect-secrets-hook", peer, 2)
    run(store, ["git", "reset", "-q", "--hard"])


def commits(store: Path, times: int) -> None:
    """Times a real `git commit`, through the real pre-commit, in two clones that take turns."""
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
        edits = {"one topic of 150": (topics_of(store)[0].relative_to(store), 1.8), "code alone": (Path("app.py"), 1.4)}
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
        staged(stores[150], 150, 0.65, 5 * times)
        staged(stores[10_000], 10_000, 3, 3 * times)
        whole(stores[1_000], 1_000, times)
        whole(stores[10_000], 10_000, times)
        mcp_tools(stores[150], 3 * times)
        commits(stores[150], 3 * times)


if __name__ == "__main__":
    main()
