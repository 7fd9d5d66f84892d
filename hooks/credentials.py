"""The `memory-credentials` hook finds secrets in notes."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["credentials"], argv)
