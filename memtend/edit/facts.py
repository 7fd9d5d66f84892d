"""A fact as it is written, and as it is recognised again."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memtend.errors import MemtendError
from memtend.notes.blocks import Block
from memtend.notes.check_tails import without_checks
from memtend.stores.layouts import Layout

_BULLET = re.compile(r"[-*+][ \t\xa0]+")
# At the start of a list item these would open a heading, a fence, a rule, a quote, HTML or a link definition.
_OPENS_A_BLOCK = re.compile(
    r"#{1,6}(?: |$)|`{3,}[^`]*$|~~~|[-*_][-*_ ]*$|[-*+] |>|<[!?/A-Za-z](?![\w+.-]+:)|\[[^\]]*\]:"
)
_PROVENANCE = re.compile(r"\[(?:source|added|until|check):[^\[\]]*\]", re.IGNORECASE)


class Provenance(NamedTuple):
    today: date
    source: str = ""
    until: date | None = None
    checks: Sequence[str] = ()


def one_line(text: str, label: str) -> str:
    """No line break survives, so no text can start a key, a heading or an entry of its own."""
    if re.search("[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]", text):
        raise MemtendError(f"{label} holds a control character, or bytes that are not UTF-8")
    return " ".join(filter(None, (line.strip() for line in text.splitlines())))


def fact_text(text: str) -> str:
    """What follows the bullet."""
    fact = one_line(text, "--fact")
    fact = fact[bullet.end() :] if (bullet := _BULLET.match(fact)) else fact
    if not fact:
        raise MemtendError("a --fact is empty")
    return escaped(fact)


def escaped(text: str) -> str:
    """So that it stays text at the start of a line."""
    return f"\\{text}" if _OPENS_A_BLOCK.match(text) else re.sub(r"^(\d{1,9})([.)](?: |$))", r"\1\\\2", text)


def tail(layout: Layout, provenance: Provenance) -> str:
    """` [source: …; added: …; until: …] [check: …]`, or nothing."""
    pairs = {
        "source": provenance.source,
        **dict.fromkeys(layout.dated_tails, provenance.today),
        "until": provenance.until,
    }
    return tail_of(pairs) + check_tails(provenance.checks)


def tail_of(pairs: Mapping[str, object]) -> str:
    values = {
        key: re.sub(r"[;\[\]`]", lambda m: f"%{ord(m[0]):02X}", str(value)) for key, value in pairs.items() if value
    }
    return f" [{'; '.join(f'{key}: {value}' for key, value in values.items())}]" if values else ""


def check_tails(checks: Sequence[str]) -> str:
    return "".join(f" [check: {check}]" for check in checks)


def row(fact: str, columns: Sequence[str], layout: Layout, provenance: Provenance) -> str:
    """What has no column of its own goes in a tail."""

    def column(headers: tuple[str, ...]) -> int:
        return next((at for at, header in enumerate(columns) if at and header.lower().startswith(headers)), 0)

    source, verified = column(layout.source_columns), column(layout.verified_columns)
    cells = {source: provenance.source, verified: str(provenance.today)}
    cells[0] = fact + tail(layout, provenance._replace(source="") if source else provenance)
    texts = (re.sub(r"(?<!\\)\|", r"\\|", cells.get(at, "")) for at in range(len(columns)))
    return f"| {' | '.join(texts)} |"


def without_tails(text: str) -> str:
    return _PROVENANCE.sub(" ", without_checks(text, keep_keys=True))


def fact_key(block: Block) -> tuple[str, ...]:
    """The same whatever the wrapping, emphasis, provenance, first capital and full stop. `-v` is still not `-V`."""
    words = " ".join(without_tails(block.text).split()).rstrip(" .。")
    return words[:1].lower() + words[1:], *(link.target for link in block.links if link.kind == "markdown")
