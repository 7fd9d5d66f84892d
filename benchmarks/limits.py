"""Runs `memtend check` on hostile files under a cap of 1 GiB and 10 s: python benchmarks/limits.py

Each file must be checked or refused with a finding: exit 0 or 1, and nothing on stderr. Needs Linux.
"""

from __future__ import annotations

import json
import resource
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import run

from memtend.limits import FILE_BYTES

SECONDS, MEMORY = 10, 1 << 30
FULL = FILE_BYTES - 100


def filled(piece: str, size: int = FULL) -> str:
    return piece * (size // len(piece.encode()))


def numbered(piece: str, size: int = FULL) -> str:
    return "".join(piece.format(number) for number in range(size // len(piece.format(999_999).encode())))


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
FILES: dict[str, Callable[[], str]] = {
    "200 MiB file": lambda: filled("word ", 200 << 20),
    "8 MiB of notes": lambda: numbered("- The worker {} drains its queue before it restarts, so no job is lost.\n"),
    "8 MiB on one line": lambda: filled("the password is currently unknown until 2026-01-01 and so "),
    "8 MiB in one word": lambda: filled("aB3"),
    "8 MiB of Chinese": lambda: filled("每次发布先部署到预发环境并跑完冒烟测试"),
    "8 MiB of empty lines": lambda: filled("\n"),
    "8 MiB of list items": lambda: filled("- a\n"),
    "8 MiB of dead links": lambda: numbered("[[missing-{}]] "),
    "8 MiB of file names": lambda: numbered("a{}.md "),
    "8 MiB of open brackets": lambda: filled("[a]("),
    "8 MiB of emphasis": lambda: filled("*a _b "),
    "8 MiB of comments": lambda: filled("<!-- memtend: ignore pinned --> "),
    "8 MiB of table": lambda: "|a|b|\n|-|-|\n" + filled("|c|d|\n", FULL - 20),
    "long list under a huge lead-in": lambda: filled("word [a ", 4 << 20) + ":\n\n" + numbered("- TODO: {}\n", 1 << 17),
    "long list under a huge heading": lambda: f"# {filled('word ', 4 << 20)}\n\n" + numbered("- TODO: {}\n", 1 << 17),
    "long table under a huge header": lambda: (
        f"|a|Status|{filled('word [', 4 << 20)}|\n|-|-|-|\n" + numbered("|{}|todo|c|\n", 1 << 17)
    ),
    "many statements, each silenced": lambda: numbered(
        "- `POOL_{}` is 20 <!-- memtend: ignore conflicting-facts -->\n", 1 << 20
    ),
    "512 KiB of settings that disagree": lambda: numbered("- `POOL_SIZE` is {}\n", 1 << 19),
    "512 KiB of cited names": lambda: numbered("- Call `drain_queue_{}()` in `src/a.py`.\n", 1 << 19),
    "256 KiB of checks": lambda: numbered('- Fact [check: src/a.py has "{}"]\n', 1 << 18),
    "1 MiB of imports": lambda: numbered("@docs/a{}.md\n", 1 << 20),
    "512 KiB of commands": lambda: numbered("- Run `npm run t{}` and `make x`.\n", 1 << 19),
    "1 MiB of addresses": lambda: numbered("- Ask anna.berg{}@mailbox.org.\n", 1 << 20),
    "8 MiB of digits": lambda: numbered("+49 30 {} "),
    "1 MiB of expired facts": lambda: numbered("- Fact {} [until: 2020-01-01]\n", 1 << 20),
    "1 MiB of credentials": lambda: numbered("- postgres://app:" + "Zq7vL" + "w2x{}Rk@db.internal/a\n", 1 << 20),
    "8 MiB of labels and near-values": lambda: numbered("the password is db-{} or cd_e, see f.g "),
    "deeply nested quotes": lambda: filled("> ", 1 << 20) + "text",
    "deeply nested lists": lambda: "".join(f"{'  ' * depth}- item\n" for depth in range(2_800)),
    "deeply nested YAML": lambda: f"---\na: {'[' * 30_000}{']' * 30_000}\n---\nText.\n",
    "YAML aliases": lambda: f"---\n{LAUGHS}---\nText.\n",
    "8 MiB of frontmatter": lambda: f"---\n{numbered('key{}: value' + chr(10), FULL - 20)}---\n",
    "64 KiB of fragile frontmatter": lambda: f"---\n{numbered('k{}: a: b' + chr(10), 64_000)}---\nText.\n",
}


def commit_finish(root: Path) -> None:
    """Ages and drift have work only where notes are committed, and code was removed."""
    run(root, ["git", "init", "-q"])
    for code in ("def drain_queue_1(): pass\n", "RATE = 1\n"):
        (root / "a.py").write_text(code)
        run(root, ["git", "add", "-A"])
        run(root, ["git", "commit", "-qm", "Edit"])


def attempt(root: Path) -> tuple[bool, str]:
    try:
        done = subprocess.run(
            [Path(sysconfig.get_path("scripts"), "memtend"), "check", "--format", "json"],
            cwd=root,
            capture_output=True,
            text=True,
            timeout=SECONDS,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        )
    except subprocess.TimeoutExpired:
        return False, "out of time"
    if done.returncode not in (0, 1) or done.stderr:
        return False, f"exit {done.returncode}: {done.stderr[-100:].strip()}"
    findings = json.loads(done.stdout)["findings"]
    refusals = [finding["message"] for finding in findings if finding["rule"] in ("unreadable", "invalid-frontmatter")]
    return True, refusals[0] if refusals else f"checked, {len(findings):,} findings"


def main() -> int:
    failures = 0
    for name, content in FILES.items():
        if not any(word in name for word in sys.argv[1:] or [""]):
            continue
        for target in ("topic.md", "MEMORY.md", "CLAUDE.md"):
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch, "MEMORY.md").write_text("- [Topic](topic.md) - why workers drain their queues\n")
                Path(scratch, "topic.md").write_text("A restart loses no job.\n")
                Path(scratch, target).write_text(content(), encoding="utf-8")
                commit_finish(Path(scratch))
                started = time.perf_counter()
                passed, result = attempt(Path(scratch))
            failures += not passed
            print(
                f"{'ok  ' if passed else 'FAIL'} {time.perf_counter() - started:5.1f} s  {name} ({target}): {result}",
                flush=True,
            )
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
