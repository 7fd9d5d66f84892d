"""Reads where a fact came from and when it was checked, from its `[key: value]` tail or its table columns."""

import re
from datetime import date

from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note
from memtend.stores.layouts import Layout
from memtend.text.dates import read_date

_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")


def cell(block: Block, headers: tuple[str, ...]) -> tuple[str, str] | None:
    """Returns the header and text of a row's first cell whose header starts with any of these."""
    pairs = zip(block.columns, block.cells, strict=False)
    return next(((header, text) for header, text in pairs if header.lower().startswith(headers)), None)


def date_in(text: str) -> str:
    """Returns the date in a cell such as "agent.0 / 2026-03-01" as it is written, or "" if there is none."""
    return match[0] if (match := _DATE.search(text)) else ""


def source_of(block: Block, layout: Layout) -> str:
    """Returns the source that a fact gives in its source column or its `[source: …]` tail, or "" if it gives none."""
    if found := cell(block, layout.source_columns):
        return found[1].strip(" -–—?")
    return next((value for key, value in block.tail if key == "source" and value), "") if block.is_prose else ""


def verified_on(block: Block, verified_columns: tuple[str, ...]) -> date | None:
    found = cell(block, verified_columns)
    return read_date(date_in(found[1])) if found else None


def has_evidence(topic: Document, layout: Layout) -> bool:
    return bool(topic.header.value(*fields.EVIDENCE)) or any(source_of(block, layout) for block in topic.blocks)


@per_note
def reviewed_on(topic: Document, verified_columns: tuple[str, ...]) -> date | None:
    """Returns the topic's review date, or else that of its least recently verified row."""
    rows = (verified_on(block, verified_columns) for block in topic.blocks) if verified_columns else ()
    return topic.reviewed or min(filter(None, rows), default=None)
