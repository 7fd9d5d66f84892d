"""What every checking hook does. It imports next to nothing until it knows that there is work to do."""

from __future__ import annotations

import sys

from memtend.hooks import earlier_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def run_hook(names: Sequence[str], argv: Sequence[str] | None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    key = earlier_hook.key_of(words) if len(names) == 1 else ""
    if key and (report := earlier_hook.passed(key, names[0])) is not None:
        sys.stdout.buffer.write(report)
        return 0
    from memtend.cli.guard import guarded
    from memtend.hooks.checking import run

    return guarded(lambda: run(names, words, key))
