"""The `memory-duplicate-topic` hook finds topics that repeat or contradict each other."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["duplicate-topic"], argv)
