"""The `memory-frontmatter` hook finds broken frontmatter and topics that are past their dates."""

from collections.abc import Sequence

from memtend.hooks.run import run_hook


def main(argv: Sequence[str] | None = None) -> int:
    return run_hook(["frontmatter"], argv)
