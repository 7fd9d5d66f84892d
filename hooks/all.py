"""The `memory-all` hook runs every check in one process."""

from collections.abc import Sequence

from memtend import checks
from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(checks.NAMES, argv)
