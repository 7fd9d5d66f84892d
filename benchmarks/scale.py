"""Tells how time and memory grow when the input is ten times as large: python benchmarks/scale.py"""

from __future__ import annotations

import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import HEAD, race, row, run

FACT = "- The CDN rejects one request right after each deploy, so an upload retries with a fresh signature.\n"
NO_BLOCKS = "rules.duplicate-topic.blocks = false\nrules.orphan.blocks = false\n"


def long_range(root: Path, size: int) -> list[str]:
    (root / ".memtend.toml").write_text("limits = { index_lines = 0, index_bytes = 0 }\n")
    text, stream = FACT, []
    for number in range(size):
        text += f"- Gauge {number} reads from chart datum, and its key offset is in the station table.\n"
        stream.append(f"commit refs/heads/long\ncommitter Benchmark <> {1_700_000_000 + number} +0000\ndata 0\n")
        stream.append(
            "from refs/heads/main\n" * (not number) + f"M 644 inline memory/MEMORY.md\ndata {len(text)}\n{text}\n"
        )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)
    run(root, ["git", "checkout", "-q", "long"])
    return ["check", "--since", "main"]


def long_instructions(root: Path, size: int) -> list[str]:
    pick = random.Random(0).choice

    def word() -> str:
        return "".join(pick("bdgklmnprst") + pick("aeiou") for _ in range(4))

    sections = (
        f"## {word()}\n\n" + "".join(f"- The {word()} feeds the {word()}.\n" for _ in range(3)) for _ in range(size)
    )
    (root / "CLAUDE.md").write_text("\n".join(sections))
    return ["fix", "compress", "CLAUDE.md"]


def many_copies(root: Path, size: int) -> list[str]:
    (root / ".memtend.toml").write_text(NO_BLOCKS)
    for number in range(size):
        name = "".join(chr(97 + int(digit)) for digit in f"{number:04}")
        (root / f"memory/{name}.md").write_text(FACT)
    return ["check", "--check", "duplicate-topic"]


def large_merge(root: Path, size: int) -> list[str]:
    rows = "| Channel | Use |\n|---|---|\n" + "".join(f"| {number} | Berth {number} |\n" for number in range(size))
    for name, text in {"base": rows, "ours": f"{rows}| A | Pilots |\n", "theirs": f"{rows}| B | Tugs |\n"}.items():
        (root / name).write_text(text)
    return ["merge-driver", "base", "ours", "theirs"]


WORK: dict[str, tuple[Callable[[Path, int], list[str]], int]] = {
    "`check --since`, {:,} commits to one note": (long_range, 100),
    "`fix compress`, {:,} sections": (long_instructions, 30),
    "`check`, {:,} copies of a topic": (many_copies, 60),
    "The merge driver, {:,} rows": (large_merge, 200),
}


def prepared(root: Path, build: Callable[[Path, int], list[str]], size: int) -> tuple[Path, list[str]]:
    (root / "memory").mkdir(parents=True)
    (root / "memory/MEMORY.md").write_text("# Memory\n")
    for command in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
        run(root, ["git", *command])
    return root, ["memtend", *build(root, size)]


def main() -> None:
    print(HEAD)
    for work, (build, usual) in WORK.items():
        with tempfile.TemporaryDirectory() as scratch:
            small, large = race(3, *(prepared(Path(scratch, str(size)), build, size) for size in (usual, 10 * usual)))
            row(work.format(10 * usual), large, f"itself at {usual}", small, 12)


if __name__ == "__main__":
    main()
