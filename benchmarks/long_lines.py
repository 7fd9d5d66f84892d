"""Times each check on one line of 1 MB against 1 MB of short lines: python benchmarks/long_lines.py

Exits 1 if the long line takes more than three times as long. Times are CPU seconds. Every check reads masked and
parsed text, so that work is timed once, as `credentials` and `parsing`, and left out of the other rows.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

from memtend import checks
from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_work_tree
from memtend.stores.workspace import Workspace

FACTOR = 3
NOISE = 0.05
"""Seconds below which a ratio means nothing."""
WIDTH = 80
FILLINGS = {
    "prose": "The upload step retries once, because the CDN drops a request. ",
    "one word": "a",
    "base64": "aB3+x9/Q",
    "labels": "password token key ",
    "one long name": "password_",
    "assignments": 'secret="',
    "secrets": "pw: Heron{n}!x ",
    "urls": "a://b:c",
    "commands": "curl mysql -u ",
    "token starts": "eyJa.sk-",
    "key headers": "PRIVATE KEY-----",
    "cells": "| password ",
    "dates": "until 2020-01-02 currently 3 ",
    "brackets": "[[a](`",
    "paths": "src/a.py/",
    "chinese": "密码是目前的",
}


def texts(filling: str, size: int) -> tuple[str, str]:
    """The same characters on short lines, and on one."""
    long = "".join(filling.format(n=n) for n in range(size // len(filling.format(n=size).encode())))
    return "\n".join(long[start : start + WIDTH] for start in range(0, len(long), WIDTH)), long


def seconds(work: Callable[..., object], *args: object) -> float:
    start = time.process_time()
    work(*args)
    return time.process_time() - start


def timings(text: str, names: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        memory = Path(folder, "memory")
        memory.mkdir()
        (memory / "MEMORY.md").write_text("- [Note](note.md): why uploads retry\n", encoding="utf-8")
        (memory / "note.md").write_text(text + "\n", encoding="utf-8")
        snapshot = of_work_tree(Workspace(Path(folder), None))
        note = snapshot.loader.document(snapshot.tree, "memory/note.md")
        masking, parsing = seconds(lambda: note.text), seconds(lambda: note.blocks)
        times = {name: seconds(run_checks, snapshot, date(2026, 1, 1), [name]) for name in names}
        return {**times, "credentials": masking + times.get("credentials", 0), "parsing": parsing}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="append", choices=checks.NAMES)
    parser.add_argument("--bytes", type=int, default=1_000_000)
    args = parser.parse_args()
    names, too_slow = args.check or list(checks.NAMES), 0
    timings(" ".join(FILLINGS.values()), names)  # Imports are not what is measured.
    print(f"{'filling':14} {'check':17} {'short':>6} {'long':>6} {'ratio':>6}")
    for title, filling in FILLINGS.items():
        short, long = (timings(text, names) for text in texts(filling, args.bytes))
        for name in short:
            ratio = long[name] / max(short[name], NOISE)
            too_slow += ratio > FACTOR
            verdict = "  TOO SLOW" if ratio > FACTOR else ""
            print(f"{title:14} {name:17} {short[name]:6.2f} {long[name]:6.2f} {ratio:6.1f}{verdict}", flush=True)
    return 1 if too_slow else 0


if __name__ == "__main__":
    sys.exit(main())
