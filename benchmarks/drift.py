"""Times code-drift in a generated repo of 5,000 files and 5,000 commits: python benchmarks/drift.py"""

from __future__ import annotations

import argparse
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import HEAD, race, row, run

FILES = COMMITS = 5_000
FUNCTIONS, TOPICS, FACTS = 12, 150, 8
Module = dict[str, int]
"""The name of each function, and a number in its body."""


def source(module: Module) -> str:
    return "".join(
        f'def {name}(rows):\n    """Sums up the rows."""\n    kept = [row for row in rows if row.size > {number}]\n'
        f"    return sum(row.weight * {number} for row in kept)\n\n\n"
        for name, number in module.items()
    )


def notes(modules: dict[str, Module], chance: random.Random) -> dict[str, str]:
    files = {"memory/MEMORY.md": "# Memory\n\n"}
    for number in range(TOPICS):
        cited = [(path, chance.choice(list(modules[path]))) for path in chance.sample(list(modules), FACTS)]
        files[f"memory/part{number}.md"] = "".join(f"- Rows go through `{name}` in `{path}`.\n" for path, name in cited)
        files["memory/MEMORY.md"] += f"- [Part {number}](part{number}.md) — how its rows are summed\n"
    return files


def history(chance: random.Random) -> Iterator[dict[str, str]]:
    """The notes are as old as the code, which is the worst case. A commit edits three files; one in ten renames."""
    modules = {
        f"src/package{file // 50}/module{file}.py": {f"sum_{file}_{number}": number for number in range(FUNCTIONS)}
        for file in range(FILES)
    }
    yield {path: source(module) for path, module in modules.items()} | notes(modules, chance)
    paths = list(modules)
    for commit in range(1, COMMITS):
        edited = chance.sample(paths, 3)
        for path in edited:
            modules[path][chance.choice(list(modules[path]))] = commit
        if commit % 10 == 0:
            old = chance.choice(list(modules[edited[0]]))
            modules[edited[0]] = {(f"add_{commit}" if n == old else n): v for n, v in modules[edited[0]].items()}
        yield {path: source(modules[path]) for path in edited}


def write_repo(root: Path) -> None:
    stream = []
    for number, files in enumerate(history(random.Random(0))):
        stream.append(f"commit refs/heads/main\ncommitter Benchmark <> {1_700_000_000 + 3600 * number} +0000\ndata 0\n")
        stream += (f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items())
    run(root, ["git", "init", "-qb", "main"])
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)
    run(root, ["git", "repack", "-adfq"])
    run(root, ["git", "reset", "-q", "--hard"])


def code_commits(root: Path, times: int) -> None:
    _, name, _, path, _ = (root / "memory/part0.md").read_text().splitlines()[0].split("`")
    text = (root / path).read_text()
    edits = {
        "removes nothing cited": text.replace("row.size", "row.length"),
        "renames a cited function": text.replace(name, "total"),
    }
    for work, edited in edits.items():
        (root / path).write_text(edited)
        run(root, ["git", "add", path])
        ours = ["memtend", "check", "--staged"]
        run(root, ours)  # Warms the cache.
        mine, theirs = race(times, (root, ours), (root, ["detect-secrets-hook", path]))
        row(f"A code commit that {work}", mine, "detect-secrets-hook", theirs, 1)
    run(root, ["git", "reset", "-q", "--hard"])


def whole(root: Path, times: int) -> None:
    ours, costs = ["memtend", "check", "--check", "code-drift"], []
    for _ in range(times):
        shutil.rmtree(root / ".git/memtend", ignore_errors=True)
        costs.append(race(1, (root, ours), (root, ["git", "log", "-p"]), (root, ours)))
    cold, log, warm = (sorted(runs)[len(runs) // 2] for runs in zip(*costs, strict=True))
    row("Drift in the whole store, cold", cold, "git log -p", log, 1)
    row("The same again", warm, "git log -p", log, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each long command; short ones get five times as many")
    parser.add_argument("--repo", type=Path, help="generate the repo here and keep it, or use the one that is here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.repo or Path(scratch)
        if not (root / ".git").exists():
            root.mkdir(parents=True, exist_ok=True)
            write_repo(root)
        print(HEAD)
        code_commits(root, 5 * args.runs)
        whole(root, args.runs)


if __name__ == "__main__":
    main()
