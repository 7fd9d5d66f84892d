"""Finds rules that two instruction files both give, for the same part of the repo."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule
from memtend.notes.document import Document, per_note
from memtend.stores.instructions import globs_of, scope_of
from memtend.stores.store import Store
from memtend.text.paths import is_within

_FEWEST_WORDS = 5
_HINT = "Keep them in one file. To serve two tools, make one a symlink to the other, or import it with `@FILE`."


def repeated_rules(store: Store, context: Context, rule: Rule) -> Iterator[Finding]:
    """One finding for each pair of files, in the one that is the less general."""
    holders: dict[int, list[tuple[Document, int]]] = defaultdict(list)
    for note in sorted(store.topics, key=lambda note: (len(scope_of(note.path)), note.path.count("/"), note.path)):
        shared: dict[Document, list[tuple[int, int]]] = defaultdict(list)
        scope = scope_of(note.path)
        for words, line in _rules(note):
            earlier = (
                each for each in holders[words] if each[0] is not note and is_within(scope, scope_of(each[0].path))
            )
            if first := next(earlier, None):
                shared[first[0]].append((line, first[1]))
            elif not globs_of(note):  # Rules for two kinds of file are not loaded together.
                holders[words].append((note, line))
        for other, lines in shared.items() if context.in_focus([note]) else ():
            what = f"{len(lines):,} rules of {other.path}" if lines[1:] else f"{other.path}:{lines[0][1]}"
            found = rule.finding(note.path, lines[0][0], f"repeats {what} word for word", _HINT, key=other.path)
            yield replace(found, related=(other.path,), lines=tuple(line for line, _ in lines))


@per_note
def _rules(note: Document) -> list[tuple[int, int]]:
    """A checksum of the words of each, and its line."""
    texts = ((block.text.lower().rstrip(". ").split(), block) for block in note.blocks if block.is_prose)
    return [
        (zlib.crc32(" ".join(words).encode(errors="replace")), block.line)
        for words, block in texts
        if len(words) >= _FEWEST_WORDS and not block.text.endswith(":")
    ]
