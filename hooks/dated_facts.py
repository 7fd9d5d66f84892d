"""The `memory-dated-facts` hook finds facts that become false as time passes."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["dated-facts"], argv)
