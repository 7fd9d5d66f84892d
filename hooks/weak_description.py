"""The `memory-weak-description` hook finds descriptions that tell a reader nothing."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["weak-description"], argv)
