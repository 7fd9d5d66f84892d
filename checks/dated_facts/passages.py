"""Chooses the text of a note that is read as present truth, with what stands above it."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from memtend.checks.dated_facts.dates import dates_in, may_have_date
from memtend.checks.dated_facts.foreign import has_other_script
from memtend.checks.dated_facts.grammar import english_phrases
from memtend.checks.dated_facts.languages import english_places as places
from memtend.checks.dated_facts.languages.english_places import Section
from memtend.checks.dated_facts.phrases import Phrases
from memtend.checks.dated_facts.sentences import sentences
from memtend.checks.dated_facts.sieve import Sieve, rough_words, shortlist, traces
from memtend.store import fields
from memtend.store.blocks import Block
from memtend.store.document import Document
from memtend.store.model import Store

BLOCK_CHARACTERS, NOTE_CHARACTERS, NOTE_BLOCKS = 20_000, 250_000, 10_000
"""How much is read. A generated file must not stall a commit."""
_LONGEST_HEADING = 200
OPEN_ENDED = ("open work", "gaps", "backlog", "open points", "status", "findings")
_FAULTS: frozenset[Section] = frozenset({"gaps", "open points"})
_IF = frozenset({"if", "when", "whenever"})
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
    def is_tracked(self) -> bool:
        """It is a row of a table that keeps track of work."""
        return bool(self.block and self.block.columns and _tracks_work(self.block.columns))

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


def passages(store: Store, note: Document, sieves: tuple[Sieve, ...]) -> Iterator[Passage]:
    """Leaves out those that pass no sieve, have no date and stand in no telling place."""
    blocks = note.blocks
    texts = [block.text for block in blocks]
    if len(note.text) > BLOCK_CHARACTERS:
        texts = _within_limits(texts)
    description = note.header.get(*fields.DESCRIPTION)
    chosen = _with_cues([*texts, description.value if description else ""], sieves)
    if description and len(texts) in chosen:
        yield Passage(description.value[:BLOCK_CHARACTERS], description.line, description.line)
    chosen = (chosen - {len(texts)}) | _in_telling_places(blocks[: len(texts)])
    is_index = store.roles[note.path] == "index"
    for block in filter(store.is_fact, map(blocks.__getitem__, sorted(chosen))):
        if block.quoted or any(map(_is_log_heading, block.headings)):
            continue
        is_entry = is_index and any(link.leads and link.target.endswith(".md") for link in block.links[:1])
        above = Above() if is_entry else _above(block)
        if above.section != "examples":
            text = _without_provenance(block) if block.cells else block.text
            yield Passage(text[:BLOCK_CHARACTERS], block.line, block.end_line, block, above, is_entry)


def _within_limits(texts: Sequence[str]) -> list[str]:
    cut = [text[:BLOCK_CHARACTERS] for text in texts[:NOTE_BLOCKS]]
    return cut[: bisect(list(accumulate(map(len, cut))), NOTE_CHARACTERS)]


def _with_cues(texts: Sequence[str], sieves: tuple[Sieve, ...]) -> set[int]:
    chosen, whole = shortlist(texts, sieves), "\n".join(texts)
    for has_cue in (may_have_date, has_other_script):
        if has_cue(whole):
            chosen.update(at for at, text in enumerate(texts) if has_cue(text))
    return chosen


def _in_telling_places(blocks: Sequence[Block]) -> set[int]:
    chosen: set[int] = set()
    headings: tuple[str, ...] = ()
    is_telling = False
    for at, block in enumerate(blocks):
        if block.headings != headings:
            headings = block.headings
            is_telling = bool(_under(headings).section)
        is_introduced = block.lead_in and block.lead_in[-1] == ":"
        if is_telling or is_introduced or block.checked is False or (block.columns and _tracks_work(block.columns)):
            chosen.add(at)
    return chosen


@lru_cache(maxsize=256)
def _tracks_work(columns: tuple[str, ...]) -> bool:
    return any(column.lower() in places.TRACKING_COLUMNS for column in columns[1:])


def _above(block: Block) -> Above:
    if block.lead_in.endswith(":") and (above := _section(block.lead_in[-_LONGEST_HEADING:])).section:
        return above
    return _under(block.headings)


@lru_cache(maxsize=256)
def _under(headings: tuple[str, ...]) -> Above:
    """The nearest heading speaks for the block. One further out only says that it is part of a survey,
    in which a heading that names a lack is a gap."""
    *outer, nearest = [_section(heading[:_LONGEST_HEADING]) for heading in headings or ("",)]
    survey = next((above for above in reversed(outer) if above.section in OPEN_ENDED), None)
    if nearest.section in _FAULTS and any(above.section == "lasting" for above in outer):
        return Above("lasting", nearest.text)
    if not nearest.section and any(_names(heading[:_LONGEST_HEADING], places.CHECKLISTS) for heading in headings):
        return Above("lasting")
    if not survey or nearest.section not in (None, "findings"):
        return nearest
    heading = headings[-1][:_LONGEST_HEADING]
    if _names(heading, places.LACKS):
        return Above("gaps", heading)
    if survey.section == "gaps" and not _names(heading, places.SETTLED):
        return Above("open points", survey.text)
    return nearest if nearest.section else Above("findings", survey.text)


@lru_cache(maxsize=256)
def _section(text: str) -> Above:
    phrases = _headings()
    if not phrases.sieve.passes(traces(text)):
        return Above()
    *_, sentence = sentences(text)
    words = [word for word in sentence.words if word not in ("✅", "❌")]
    found = {section for section, _, _ in phrases.find(words)}
    is_settled = not places.SETTLED.isdisjoint(words) and {"not", "be"}.isdisjoint(words)
    if not _IF.isdisjoint(words):  # A procedure.
        found &= {"lasting"}
    elif is_settled or "lasting" in found:  # Faults that are over, or kinds of fault to look out for.
        found -= _FAULTS
    return Above(next((section for section in places.HEADINGS if section in found), None), sentence.text)


@cache
def _headings() -> Phrases[Section]:
    return english_phrases(places.HEADINGS.items())


@lru_cache(maxsize=256)
def _is_log_heading(heading: str) -> bool:
    """Opens with a day ("2026-03-01: uploads"), or gives one to a checkpoint or session."""
    heading = heading[:_LONGEST_HEADING]
    if not may_have_date(heading) or not (dates := dates_in(heading)):
        return False
    return not rough_words(heading[: dates[0].start]) or _names(heading, places.LOG_HEADINGS)


def _without_provenance(row: Block) -> str:
    columns = [*row.columns, *[""] * len(row.cells)]
    return " | ".join(
        cell
        for column, cell in zip(columns, row.cells, strict=False)
        if not _names(column, places.PROVENANCE_COLUMNS) and not _names(column, frozenset({"recheck"}))
    )


def _is_expiry(column: str) -> bool:
    return _names(column.partition("[")[0], places.EXPIRY_COLUMNS)


@lru_cache(maxsize=256)
def _names(title: str, words: frozenset[str]) -> bool:
    return any(word.decode() in words for word in rough_words(title))
