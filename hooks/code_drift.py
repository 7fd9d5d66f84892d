"""The `memory-code-drift` hook finds notes that the code has made false."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["code-drift"], argv)
