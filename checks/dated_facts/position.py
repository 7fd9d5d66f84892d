"""Finds blocks that are pinned by where they stand: under a heading, in a task list, or in a table's column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memtend.checks.dated_facts import other_languages
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.grammar import is_instruction, is_past
from memtend.checks.dated_facts.headings import OPEN_ENDED
from memtend.checks.dated_facts.lexicon import WORDS
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.tokenizer import Sentence, plain_words
from memtend.checks.rule import excerpt
from memtend.notes.blocks import Block


def from_position(passage: Passage, opening: Sentence, *, names_a_lack: bool) -> Iterator[Cue]:
    block = passage.block
    if not block or block.checked or not passage.has_telling_position or passage.text.startswith("~~"):
        return
    if passage.is_tracked:
        yield from _from_columns(block, opening)
    words = opening.words
    if "✅" not in words and len(words) >= 4 and words[1] not in ("none", "see"):
        yield from _from_above(passage, block, opening, names_a_lack)


def _from_columns(row: Block, opening: Sentence) -> Iterator[Cue]:
    """The first column says what a row is about, so a status there is being defined and not reported."""
    for column, cell in zip(row.columns[1:], row.cells[1:], strict=False):
        name, value = column.lower(), " ".join(plain_words(cell))
        whole = (0, len(opening.text))
        if name in WORDS["status-columns"] and value in WORDS["open-states"] and "`" not in cell:
            reason = f"has the status “{excerpt(cell, 30)}”, which ends when the work is done"
            is_sure = value in WORDS["open-work-states"] and WORDS["state-tables"].isdisjoint(
                map(str.lower, row.columns)
            )
            yield Cue("status-column", reason, opening, whole, is_sure, is_open_work=True)
        elif name in WORDS["tally-columns"] and cell[:1].isdigit():
            reason = f"gives a figure under “{excerpt(column, 30)}” that the next change will alter"
            yield Cue("tally-column", reason, opening, whole, False)
        elif name in WORDS["estimate-columns"] and cell:
            yield Cue("estimate-column", "is work with an estimate, which will be done", opening, whole, False)


def _from_above(passage: Passage, block: Block, opening: Sentence, names_a_lack: bool) -> Iterator[Cue]:
    (section, heading), words, whole = passage.above, opening.words, (0, len(opening.text))
    under = f"stands under “{excerpt(heading.rstrip(':'), 40)}”"
    until_done = f"{under}, so it goes false when the work is done"
    is_rule = not WORDS["rule-words"].isdisjoint(words)
    is_item, is_listed = block.kind != "paragraph" and not is_rule, _is_listed_under(heading, block)
    if section == "open work" or (section == "backlog" and is_item and block.depth <= 1):
        is_sure = is_item and (section == "open work" or is_listed) and other_languages.is_english(opening)
        yield Cue("open-work-heading", until_done, opening, whole, is_sure, is_open_work=True)
    elif section in ("gaps", "backlog", "open points"):
        if names_a_lack or (not is_rule and _is_open_point(words, is_listed)):
            is_sure = names_a_lack and not is_rule and section != "open points"
            yield Cue("gap-heading", until_done, opening, whole, is_sure, is_open_work=True)
    elif block.checked is None:
        is_snapshot = _is_dated_figure(heading, opening)
        if section == "status" and not is_rule and (is_snapshot or not WORDS["progress-report"].isdisjoint(words)):
            yield Cue("status-heading", f"{under}, so it goes false as work goes on", opening, whole, is_snapshot)
    elif section in OPEN_ENDED or (section != "lasting" and is_instruction(words[1:])):
        yield Cue("open-task", "is an open task, which will be done or dropped", opening, whole, False)


def _is_listed_under(heading: str, block: Block) -> bool:
    """It is of the heading's own list: not a detail of an item, nor of a list that another line introduces."""
    has_other_lead_in = block.lead_in.endswith(":") and not block.lead_in.endswith(heading)
    return block.kind != "paragraph" and block.depth <= 1 and not has_other_lead_in


def _is_open_point(words: Sequence[str], is_listed: bool) -> bool:
    """A proposal, a complaint, or any listed item that is not told as over."""
    if is_instruction(words[1:]) or not WORDS["wanting"].isdisjoint(words):
        return True
    return is_listed and WORDS["resolved"].isdisjoint(words) and not is_past(words[1])


def _is_dated_figure(heading: str, opening: Sentence) -> bool:
    """A figure under "Status as of…" is a snapshot by the author's own account. "Phase 2" is a name."""
    words = opening.words
    return "as of" in heading.lower() and "<n>" in words[:3] and words[1] not in WORDS["stage"]
