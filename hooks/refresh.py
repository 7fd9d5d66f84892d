"""The `memory-refresh` hook: the refresh at post-merge and post-rewrite, for those who only paste a config."""

import os
import sys
from collections.abc import Sequence

from memtend.cli.main import main as memtend


def main(argv: Sequence[str] | None = None) -> int:
    if command := os.environ.get("PRE_COMMIT_REWRITE_COMMAND"):
        event = ["post-rewrite", command]
    else:
        # Unset when the hook is run by hand. With no merge to go by, that writes only the queue, like a squash.
        event = ["post-merge", os.environ.get("PRE_COMMIT_IS_SQUASH_MERGE", "1")]
    return memtend(["after-merge", *event, *(sys.argv[1:] if argv is None else argv)])
