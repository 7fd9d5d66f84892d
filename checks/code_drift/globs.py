"""Finds rules that no longer load, because the files that their globs matched are gone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from memtend.checks.code_drift.drift import Drift, Span
from memtend.store.code import Code
from memtend.store.document import Document
from memtend.store.instructions import globs_of, scope_of
from memtend.store.paths import is_within, within
from memtend.store.settings import Patterns

_MOST_EXPANSIONS = 1_000


def dead_globs(notes: Sequence[Document], code: Code) -> Iterator[Drift]:
    for note in notes if code.history.removals else ():
        scope = scope_of(note.path)
        for glob, at in globs_of(note):
            patterns = Patterns(tuple(islice(_expanded(glob.removeprefix("./")), _MOST_EXPANSIONS)))
            gone = [path for path in code.history.removals if _matches(patterns, path, scope)]
            if gone and not any(_matches(patterns, path, scope) for path in code.files):
                path = min(gone, key=lambda path: code.history.removals[path][0].number)
                step, remark = code.history.removals[path][0], "no file matches this glob any more"
                yield Drift(
                    "missing-path", note, glob, [Span(at, at + len(glob))], step, path, (path, 1), remark=remark
                )


def _matches(patterns: Patterns, path: str, scope: str) -> bool:
    try:
        return patterns.match(path) or (is_within(path, scope) and patterns.match(within(path, scope)))
    except (ValueError, re.error):  # It is no glob, so it never matched.
        return False


def _expanded(glob: str) -> Iterator[str]:
    if not (group := re.search(r"\{([^{}]*)\}", glob)) or len(glob) > 500:
        yield glob
        return
    for choice in group[1].split(","):
        yield from _expanded(glob[: group.start()] + choice.strip() + glob[group.end() :])
