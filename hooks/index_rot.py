"""The `memory-index-rot` hook finds where an index no longer matches its topics."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["index-rot"], argv)
