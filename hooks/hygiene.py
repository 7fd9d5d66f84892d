"""The `memory-hygiene` hook finds conflict markers, hidden text and files that must not be tracked."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["hygiene"], argv)
