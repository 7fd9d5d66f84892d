"""The `memory-refresh` hook runs the refresh after a merge or rebase, in repos that only have a pre-commit config."""

import os
import sys
from collections.abc import Sequence

from memtend.cli.main import main as memtend


def main(argv: Sequence[str] | None = None) -> int:
    if command := os.environ.get("PRE_COMMIT_REWRITE_COMMAND"):
        event = ["post-rewrite", command]
    else:
        # prek before 0.5.12 sets its own variable, and only for a squash. Git sets GIT_REFLOG_ACTION for any merge.
        # A run by hand has no merge to go by, and writes only the queue, like a squash.
        is_merge = "GIT_REFLOG_ACTION" in os.environ and "PRE_COMMIT_SQUASH_MERGE" not in os.environ
        event = ["post-merge", os.environ.get("PRE_COMMIT_IS_SQUASH_MERGE", "0" if is_merge else "1")]
    return memtend(["after-merge", *event, *(sys.argv[1:] if argv is None else argv)])
