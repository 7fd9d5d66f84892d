"""The list items of an instruction file, and which of them can stand in a topic as they are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.edit.meaning import positions
from memtend.notes.blocks import Block
from memtend.notes.document import MASK, Document
from memtend.stores.instructions import globs_of

_BULLET = re.compile(r" {0,3}[-*+][ \t\xa0]")
# "Never push to main" must be known before the agent has any reason to look it up.
_ORDER = re.compile(
    r"(?i:\b(?:never|always|must|do not|don['’]t|forbidden|prohibited|mandatory)\b)|\b(?:IMPORTANT|CRITICAL|NOT?)\b"
)
_ORDERS_HEADING = re.compile(
    r"(?i)\b(?:rules?|important|critical|constraints|safety|guardrails|boundaries|don['’]ts"
    r"|invariants?|polic(?:y|ies)|non[- ](?:goals?|negotiables?))\b"
)
# "No force pushes" is an order too, though it has no verb.
_BAN = re.compile(r"(?i)[\W_]*(?:no|avoid)\s")
_IMPORT = re.compile(r"(?<!\S)@[\w~./-]*[./]\w")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|/")


class Item(NamedTuple):
    """An outermost list item, with all that is nested in it."""

    first: int
    last: int
    headings: tuple[str, ...]
    words: str
    why_it_stays: str | None


def items_of(document: Document) -> Iterator[Item]:
    groups: list[list[Block]] = []
    placed = positions(document)
    for block in document.blocks:
        if block.depth == 1 and block.kind == "item":
            groups.append([block])
        elif groups and block.line <= placed[groups[-1][0]].lines[1]:
            groups[-1].append(block)
    for blocks in groups:
        first, last = placed[blocks[0]].lines
        why = _why_a_secret_stays(document, first, last) or _why_it_stays(document, blocks)
        yield Item(first, last, blocks[0].headings, blocks[0].text, why)


def _why_a_secret_stays(document: Document, first: int, last: int) -> str | None:
    start, end = document.source.span(first, last)
    patterns = [secret.pattern for secret in document.secrets if secret.start < end and start < secret.end]
    return f"it holds a credential ({patterns[0]})" if patterns else None


def _why_it_stays(document: Document, blocks: Sequence[Block]) -> str | None:
    item, text = blocks[0], " ".join(block.text for block in blocks)
    links = (link for block in blocks for link in block.links if link.kind == "markdown")
    is_tied = any(not _ADDRESS.match(link.target) or document.text[link.end - 1] == "]" for link in links)
    reasons = {
        "it is a numbered step or a quotation": not _BULLET.match(document.source.lines(item.line)),
        "it is a task": any(block.checked is not None for block in blocks),
        "it has no heading to name a topic after": not item.headings or MASK in "".join(item.headings),
        "it is an order, which must always be loaded": _ORDER.search(" ".join([*item.headings, text]))
        or _BAN.match(text)
        or any(map(_ORDERS_HEADING.search, item.headings)),
        "it completes the sentence above its list": any(b.kind != "heading" for b in positions(document)[item].above),
        "its file holds only for some paths, or until a date": globs_of(document) or document.expiry,
        "it imports a file": _IMPORT.search(text),
        "its link works only from this file": is_tied,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)
