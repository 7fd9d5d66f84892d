"""The state that a topic gives itself, and the one that its index line gives it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.checks.duplicate_topic.conflicts.sentences import sentences
from memtend.checks.duplicate_topic.conflicts.statement_forms import compiled, state_of
from memtend.checks.duplicate_topic.conflicts.statements import Statement, is_silenced
from memtend.checks.duplicate_topic.conflicts.words import listed, words_of
from memtend.checks.rule import excerpt
from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note

_LABEL = r"\W{0,4}(?i:(?:current |overall )?status): "
_CLAUSE = rf"(?:{_LABEL})?\W{{0,4}}(?P<subject>(?:[\w-]{{1,40}} ){{0,5}}?)(?P<state><state>)<when>(?:$|[:,] )"
_FILLER = frozenset({"the", "is", "now", "still", "work", "all", "fully"})


@per_note
def own_state(topic: Document) -> Statement | None:
    return next(_own_states(topic), None)


@per_note
def listed_states(index: Document) -> list[Statement]:
    """One for each line that links to a note and gives a state."""
    return list(_listed_states(index))


def _own_states(topic: Document) -> Iterator[Statement]:
    """The surest first. A description is often copied to the index, and left behind with it."""
    if field := topic.header.get("status"):
        yield from _stated(topic, field.value, field.line, field.end_line, f"status: {field.value}")
    lines = [line for block in topic.blocks if "status" in block.text.lower() for line in _status_lines(block)]
    if len(lines) == 1 and _is_at_the_top(block := lines[0][0]):
        yield from _stated(topic, lines[0][2], lines[0][1], block.end_line, lines[0][2])
    if field := topic.header.get(*fields.DESCRIPTION):
        yield from _stated(topic, field.value, field.line, field.end_line, field.value, topic.header.value("name"))


def _status_lines(block: Block) -> Iterator[tuple[Block, int, str]]:
    if block.kind in ("paragraph", "item", "heading") and not block.quoted:
        yield from ((block, block.line_at(at), text) for at, text in sentences(block.text) if re.match(_LABEL, text))


def _is_at_the_top(block: Block) -> bool:
    """Further down, a status is that of its section."""
    return block.depth <= 1 and not block.lead_in and len(block.headings) <= 1


def _listed_states(index: Document) -> Iterator[Statement]:
    for block in index.blocks:
        if block.kind in ("item", "row") and block.links and block.links[0].leads:
            text = " — ".join(block.cells) or block.text
            title = re.split(r" [—–-] |: ", text, maxsplit=1)[0]
            yield from _stated(index, text, block.line, block.end_line, text, title)


def _stated(note: Document, text: str, first: int, last: int, quote: str, title: str = "") -> Iterator[Statement]:
    if (state := _state_in(text, title)) and not is_silenced(note, first, last):
        yield Statement("state", "", state, False, False, "", "", first, last, excerpt(quote, 120))


def _state_in(text: str, title: str) -> str:
    """The state that fills a clause, alone or after words of the title. Empty if it has two, or speaks of parts."""
    states = {state_of(word) for word in compiled(r"\b<state>\b").findall(text)}
    if len(states) != 1 or "unsure" in states:
        return ""
    known = _FILLER.union(words_of(title))
    if not listed("counters").isdisjoint(set(words_of(text)) - known):
        return ""
    clauses = (clause for _, sentence in sentences(text) for clause in re.split(r" [—–-]{1,2} | ?[()]", sentence))
    matches = (compiled(_CLAUSE).match(clause) for clause in clauses if clause.strip() != title or " " in clause)
    return states.pop() if any(match and known.issuperset(words_of(match["subject"])) for match in matches) else ""
