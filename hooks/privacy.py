"""The `memory-privacy` hook finds personal details and pasted conversations."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["privacy"], argv)
