"""Reads the comments `<!-- memtend: ignore RULE -->` and `<!-- memtend: ignore-file RULE -->`."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from memtend.checks.rule import Rule
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note

_DIRECTIVE = re.compile(r"memtend:\s*ignore(-file)?(?![\w-])((?:[\s,]+[a-z][a-z-]*)*)")


class Suppression(NamedTuple):
    """Holds one ignore comment."""

    names: frozenset[str]
    """It silences these rules or checks. With none, it silences every rule but those that must be named."""
    line: int
    covers: range | None
    """These are the lines of its block. It is None for the whole file."""

    def silences(self, rule: Rule, line: int, *, is_about_the_file: bool = False) -> bool:
        named = {rule.id, rule.check} & self.names
        if not named and (self.names or rule.is_guarded):
            return False
        # A finding about the whole file has no block to put the comment in.
        return self.covers is None or line in self.covers or (is_about_the_file and bool(named))


@per_note
def suppressions(document: Document) -> list[Suppression]:
    if "memtend:" not in document.text:
        return []
    found = []
    blocks = document.blocks
    ends = [block.end_line for block in blocks]
    table_end = cache(partial(_last_line_of_table, blocks))
    for comment in document.body.comments:
        if directive := _DIRECTIVE.match(comment.text):
            # A comment covers the block that it is in or ends, or else the next one.
            at = bisect_left(ends, comment.line)
            first, last = comment.line, comment.end_line
            if at < len(blocks):
                is_above_a_table = blocks[at].kind == "row" and blocks[at].line > comment.line
                first, last = min(first, blocks[at].line), max(last, table_end(at) if is_above_a_table else ends[at])
            covers = range(first, last + 1)
            names = frozenset(directive[2].replace(",", " ").split())
            found.append(Suppression(names, comment.line, None if directive[1] else covers))
    return found


def _last_line_of_table(blocks: Sequence[Block], row: int) -> int:
    while row + 1 < len(blocks) and blocks[row + 1].kind == "row" and blocks[row + 1].line == blocks[row].line + 1:
        row += 1
    return blocks[row].end_line
