"""Finds rules that no longer load, because the files that their globs matched are gone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memtend.checks.code_drift.drift import Drift, Span
from memtend.code.files import Code
from memtend.notes.document import Document
from memtend.stores.instructions import globs_of, scope_of
from memtend.stores.settings import Patterns
from memtend.text.globs import expand_braces, matches_as_in_gitignore
from memtend.text.paths import is_within, within


def dead_globs(notes: Sequence[Document], code: Code) -> Iterator[Drift]:
    for note in notes if code.history.removals else ():
        scope = scope_of(note.path)
        for glob, at in globs_of(note):
            patterns = expand_braces(glob.removeprefix("./"))
            gone = [path for path in code.history.removals if _matches(patterns, path, scope)]
            if gone and not any(_matches(patterns, path, scope) for path in code.files):
                path = min(gone, key=lambda path: code.history.removals[path][0].number)
                step, remark = code.history.removals[path][0], "no file matches this glob any more"
                yield Drift(
                    "missing-path", note, glob, [Span(at, at + len(glob))], step, path, (path, 1), remark=remark
                )


def _matches(patterns: Patterns, path: str, scope: str) -> bool:
    try:
        return any(
            matches_as_in_gitignore(each, patterns) for each in (path, *[within(path, scope)] * is_within(path, scope))
        )
    except ValueError:  # It is no glob, so it never matched.
        return False
