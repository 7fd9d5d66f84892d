"""Tells which facts the code could bear out. Advice, preferences, labels and examples are not among them."""

import re
from functools import cache

from memtend.code.citations import is_listing
from memtend.code.records import Fact, facts_of
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note
from memtend.stores.store import Store
from memtend.text.word_data import word_list

_CITES_CODE = re.compile(r"`|\w/\w+/|\w\.[a-z]{2,4}\b|[a-z]_[a-z]|[A-Z]_[A-Z]|[a-z][A-Z]|\w\(\)")
_LABEL = re.compile(r"[^:`]{1,40}:\s+")


def checkable_facts(store: Store, note: Document) -> list[Fact]:
    """A record, such as a log or an archive, only claims to be true of its own time."""
    if store.roles[note.path] not in ("index", "topic", "on-demand"):
        return []
    return [fact for fact in _checkable(note) if not fact.text.startswith(store.layout.boilerplate)]


@per_note
def _checkable(note: Document) -> list[Fact]:
    is_about_people = note.outline.type in ("user", "feedback")
    blocks = {line: block for block in note.blocks for line in range(block.line, block.end_line + 1)}
    own = ((fact, blocks.get(fact.line)) for fact in facts_of(note))
    return [fact for fact, block in own if block and _is_checkable(fact.text, block, note, is_about_people)]


def _is_checkable(text: str, block: Block, note: Document, is_about_people: bool) -> bool:
    if block.kind == "code":
        return is_listing(note, block) and bool(re.search(r"\w\w", text)) and not text.startswith(("#", "//"))
    link = block.links[0] if block.links else None
    is_index_entry = link and link.leads and link.is_explicit and link.target.lower().endswith(".md")
    is_import = re.fullmatch(r"(?:@\S+\s*)+", text)
    if not block.is_prose or is_index_entry or is_import or block.checked is False:
        return False
    if _CITES_CODE.search(text):
        return True
    is_label = (text.endswith((":", "：")) and len(text) < 40) or text.endswith("?") or not re.search(r"\w\w|\d", text)
    is_advice = _advice().search(text) or _advice().match(_LABEL.sub("", text, count=1))
    return not (is_label or is_about_people or is_advice)


@cache
def _advice() -> re.Pattern[str]:
    openings, anywhere, unspaced = (
        "|".join(map(re.escape, word_list("memtend.code", "data/advice.toml", name)))
        for name in ("openings", "anywhere", "unspaced")
    )
    return re.compile(rf"^\W*(?:{openings}) |\b(?:{anywhere})\b|{unspaced}", re.IGNORECASE)
