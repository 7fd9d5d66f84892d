"""Knows the two ways to silence a finding: an ignore comment in the note, and a record that its fact was verified.

The comments are `<!-- memtend: ignore RULE -->` and `<!-- memtend: ignore-file RULE -->`. A record never excuses a
finding that blocks.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtend.checks.rule import Finding, Rule
from memtend.notes.blocks import Block
from memtend.notes.cache import digest
from memtend.notes.document import Document, per_note

if TYPE_CHECKING:
    from memtend.code.records import Records

CHECKS_OF_TRUTH = ("duplicate-topic", "code-drift")
"""These checks can call a fact false."""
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


class SelfApproval(NamedTuple):
    """Describes a way in which a change loosens the gate. It never blocks, but is shown to a reviewer."""

    kind: Literal["config", "baseline", "secrets-baseline", "ignore", "pragma", "separate-from", "excused", "settled"]
    path: str
    line: int
    message: str
    silences: frozenset[str] = frozenset()
    """One that is written in a note silences these rules or checks there. If none is named, it may silence any."""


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


def settling_digest(finding: Finding) -> str:
    """Returns what a record holds to settle this finding, or "" if no record can."""
    if not finding.is_false or finding.blocking or finding.rule.id == "failed-check":
        return ""
    # A value that changes once more is reported anew.
    now = finding.proof.now if finding.proof and finding.rule.id == "maybe-drifted" else ""
    return digest(finding.rule.id, finding.key, now)[:8]


def settled_lines(finding: Finding, records: "Records") -> list[int]:
    mark = settling_digest(finding)
    lines = (finding.lines or [finding.line]) if mark else ()
    return [line for line in lines if any(mark in each.settled for each in records.of_line(finding.path, line))]


def without_settled(findings: Iterable[Finding], records: "Records") -> Iterator[Finding]:
    """Leaves out the drift that a record settles, and `stale` where all of a topic's facts are verified."""
    for finding in findings:
        if settled := settled_lines(finding, records):
            if lines := tuple(line for line in finding.lines if line not in settled):
                yield replace(finding, line=lines[0], lines=lines)
        elif finding.rule.id != "stale" or finding.blocking or not _is_all_verified(finding.path, records):
            yield finding


def _is_all_verified(path: str, records: "Records") -> bool:
    from memtend.code.checkable import checkable_facts

    store = records.store_of.get(path)
    facts = checkable_facts(store, store.documents[path]) if store else []
    return bool(facts) and all(records.changed_evidence(fact, records.by_fact.get(fact, ())) == [] for fact in facts)
