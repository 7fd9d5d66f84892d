"""What a heading, or the line that introduces a list, says of the blocks below it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from memtend.checks.dated_facts.dates import dates_in
from memtend.checks.dated_facts.lexicon import WORDS, signals
from memtend.checks.dated_facts.phrases import phrases_in
from memtend.checks.dated_facts.tokenizer import plain_words, sentences
from memtend.notes.blocks import Block

OPEN_ENDED = ("open work", "gaps", "backlog", "open points", "status", "findings")
_LONGEST_HEADING = 200
_FAULTS = frozenset({"gaps", "open points"})
_IF = frozenset({"if", "when", "whenever"})


class Above(NamedTuple):
    section: str | None = None
    """The name of its entry in `data/headings.toml`."""
    text: str = ""


def above_of(block: Block) -> Above:
    if block.lead_in.endswith(":") and (above := section_of(block.lead_in[-_LONGEST_HEADING:])).section:
        return above
    return _under(block.headings)


@lru_cache(maxsize=256)
def _under(headings: tuple[str, ...]) -> Above:
    """The nearest heading speaks for the block. One further out only says that it is part of a survey,
    in which a heading that names a lack is a gap."""
    *outer, nearest = [section_of(heading[:_LONGEST_HEADING]) for heading in headings or ("",)]
    survey = next((above for above in reversed(outer) if above.section in OPEN_ENDED), None)
    if nearest.section in _FAULTS and any(above.section == "lasting" for above in outer):
        return Above("lasting", nearest.text)
    if not nearest.section and any(names(heading[:_LONGEST_HEADING], WORDS["checklists"]) for heading in headings):
        return Above("lasting")
    if not survey or nearest.section not in (None, "findings"):
        return nearest
    heading = headings[-1][:_LONGEST_HEADING]
    if names(heading, WORDS["lack-headings"]):
        return Above("gaps", heading)
    if survey.section == "gaps" and not names(heading, WORDS["resolved"]):
        return Above("open points", survey.text)
    return nearest if nearest.section else Above("findings", survey.text)


@lru_cache(maxsize=256)
def section_of(text: str) -> Above:
    if not text:
        return Above()
    *_, sentence = sentences(text)
    words = [word for word in sentence.words if word not in ("✅", "❌")]
    found = {phrase.signal.name for phrase, _, _ in phrases_in("headings.toml").find(words)}
    is_resolved = not WORDS["resolved"].isdisjoint(words) and {"not", "be"}.isdisjoint(words)
    if not _IF.isdisjoint(words):  # A procedure.
        found &= {"lasting"}
    elif is_resolved or "lasting" in found:  # Faults that are over, or kinds of fault to look out for.
        found -= _FAULTS
    return Above(next((entry.name for entry in signals("headings.toml") if entry.name in found), None), sentence.text)


@lru_cache(maxsize=256)
def is_log_heading(heading: str) -> bool:
    """Opens with a day ("2026-03-01: uploads"), or gives one to a checkpoint or session."""
    heading = heading[:_LONGEST_HEADING]
    if not (dates := dates_in(heading)):
        return False
    return not plain_words(heading[: dates[0].start]) or names(heading, WORDS["log-headings"])


def names(title: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(plain_words(title))
