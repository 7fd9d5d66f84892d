"""Chooses the text of a note that is read as present truth, with what stands above it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memtend.checks.dated_facts.dates import dates_in, may_have_date
from memtend.checks.dated_facts.grammar import english_phrases
from memtend.checks.dated_facts.languages import english_signals as signals
from memtend.checks.dated_facts.languages.english_signals import Section
from memtend.checks.dated_facts.phrases import Phrases
from memtend.checks.dated_facts.sentences import sentences
from memtend.checks.dated_facts.sieve import rough_words, traces
from memtend.store import fields
from memtend.store.blocks import Block
from memtend.store.document import Document
from memtend.store.model import Store

_LONGEST_HEADING = 200
_EMPTY_CELLS = frozenset({"", "-", "—", "–", "none", "n/a", "never", "no"})


class Above(NamedTuple):
    """The heading or lead-in that says what kind of blocks follow."""

    section: Section | None = None
    text: str = ""


class Passage(NamedTuple):
    text: str
    line: int
    end_line: int
    block: Block | None = None
    """None for the description in the frontmatter."""
    above: Above = Above()
    is_entry: bool = False
    """It points to a topic, and opens with that topic's name."""

    def line_at(self, offset: int) -> int:
        return min(self.line + self.text.count("\n", 0, offset), self.end_line)

    @property
    def checked(self) -> bool | None:
        return self.block.checked if self.block else None

    @property
    def has_expiry(self) -> bool:
        """Something else will catch it: `expired`, or whoever reads the table's recheck column."""
        if not (block := self.block):
            return False
        rechecks = (cell for column, cell in zip(block.columns, block.cells, strict=False) if _is_expiry(column))
        return bool(
            block.until
            or block._replace(text=block.lead_in).until
            or any(cell.lower() not in _EMPTY_CELLS for cell in rechecks)
        )


def passages(store: Store, note: Document) -> Iterator[Passage]:
    if description := note.header.get(*fields.DESCRIPTION):
        yield Passage(description.value, description.line, description.line)
    is_index = store.roles[note.path] == "index"
    for block in store.facts(note):
        if block.quoted or any(map(_is_log_heading, block.headings)):
            continue
        is_entry = is_index and any(link.leads and link.target.endswith(".md") for link in block.links[:1])
        above = Above() if is_entry else _above(block)
        if above.section != "examples":
            text = _without_provenance(block) if block.cells else block.text
            yield Passage(text, block.line, block.end_line, block, above, is_entry)


def _above(block: Block) -> Above:
    if block.lead_in.endswith(":") and (above := _section(block.lead_in[-_LONGEST_HEADING:])).section:
        return above
    return _section(block.headings[-1][:_LONGEST_HEADING]) if block.headings else Above()


@lru_cache(maxsize=256)
def _section(text: str) -> Above:
    phrases = _headings()
    if not phrases.sieve.passes(traces(text)):
        return Above()
    *_, sentence = sentences(text)
    words = [word for word in sentence.words if word not in ("✅", "❌")]
    found = {match.meaning for match in phrases.find(words)} if words[1] not in ("if", "when") else set()
    return Above(next((section for section in signals.HEADINGS if section in found), None), sentence.text)


@cache
def _headings() -> Phrases[Section]:
    return english_phrases(signals.HEADINGS.items())


@lru_cache(maxsize=256)
def _is_log_heading(heading: str) -> bool:
    """Opens with a day ("2026-03-01: uploads"), or gives one to a checkpoint or session."""
    heading = heading[:_LONGEST_HEADING]
    if not may_have_date(heading) or not (dates := dates_in(heading)):
        return False
    return not rough_words(heading[: dates[0].start]) or _names(heading, signals.LOG_HEADINGS)


def _without_provenance(row: Block) -> str:
    columns = [*row.columns, *[""] * len(row.cells)]
    return " | ".join(
        cell
        for column, cell in zip(columns, row.cells, strict=False)
        if not _names(column, signals.PROVENANCE_COLUMNS) and not _names(column, frozenset({"recheck"}))
    )


def _is_expiry(column: str) -> bool:
    return _names(column, signals.EXPIRY_COLUMNS)


@lru_cache(maxsize=256)
def _names(title: str, words: frozenset[str]) -> bool:
    return any(word.decode() in words for word in rough_words(title))
