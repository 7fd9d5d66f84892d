"""A store's topics as Brigade lists them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from memtend.notes import fields
from memtend.notes.document import MASK, Document
from memtend.stores.store import Store
from memtend.text.globs import matches
from memtend.text.paths import within

_IDENTITY = ("id", "card_id", "topic")
_BUNDLE = re.compile(r"miseledger:(?://evidence/)?\s*(.*)")


@dataclass(frozen=True)
class Card:
    file: str
    """From the store's root."""
    id: str
    aliases: tuple[str, ...]
    has_frontmatter: bool
    bytes: int
    reviewed: date | None
    expiry: date | None
    confidence: str
    evidence: Sequence[str]
    lost_evidence: Sequence[str]

    def row(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "card_id": self.id,
            "card_aliases": self.aliases,
            "has_frontmatter": self.has_frontmatter,
            "bytes": self.bytes,
            "last_reviewed": self.reviewed and self.reviewed.isoformat(),
            "fresh_until": self.expiry and self.expiry.isoformat(),
            "confidence": self.confidence,
            "has_evidence": bool(self.evidence),
            "evidence_pointers": self.evidence,
            "evidence_ref_count": len(self.evidence),
            "missing_evidence_ref_count": len(self.lost_evidence),
        }


def read_cards(store: Store, target: Path) -> list[Card]:
    """To Brigade a log among the cards is a card too."""
    notes = sorted([*store.topics, *store.records], key=lambda note: note.path)
    files = ((within(note.path, store.root), note) for note in notes)
    return [_card(file, note, target) for file, note in files if matches(file, store.layout.topics)]


def _card(file: str, note: Document, target: Path) -> Card:
    header = note.header
    identity = header.value(*_IDENTITY) or note.stem
    names = [file, note.stem, *map(header.value, _IDENTITY), *note.outline.aliases]
    cited = header.get(*fields.EVIDENCE)
    evidence = [item for item in (cited.items or [cited.value] if cited else ()) if item]
    return Card(
        file=file,
        id=identity,
        aliases=tuple(name for name in dict.fromkeys(names) if name and name != identity),
        has_frontmatter=header.present,
        bytes=len(note.source.edited(())),
        reviewed=note.reviewed,
        expiry=note.expiry,
        confidence=header.value(*fields.CONFIDENCE).lower() or "unknown",
        evidence=evidence,
        lost_evidence=[reference for reference in evidence if MASK not in reference and _is_lost(reference, target)],
    )


def _is_lost(reference: str, target: Path) -> bool:
    """Brigade follows only references to its own receipts and evidence bundles."""
    if bundle := _BUNDLE.fullmatch(reference):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "miseledger", "evidence")
        return not re.fullmatch(r"[\w.-]+", bundle[1]) or not os.path.isfile(folder / f"{bundle[1]}.json")
    path = reference.removeprefix("receipt:").strip()
    if not path.endswith("receipt.json") and "/.brigade/" not in f"/{path}":
        return False
    receipt = Path(os.path.normpath(target / path))
    return not receipt.is_relative_to(target) or not os.path.isfile(receipt)


def shared_names(cards: Sequence[Card]) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for card in cards:
        for name in (card.id, *card.aliases):
            owners.setdefault(name, []).append(card.file)
    return {name: files for name, files in owners.items() if len(files) > 1}
