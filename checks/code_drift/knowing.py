"""Tells whether a note knows that a path it cites is gone. Such a note is right, and is left alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memtend.store.blocks import Block
from memtend.store.citations import Citation
from memtend.store.document import Document
from memtend.store.word_lists import FIRST_UNSPACED, read_lists

_NEAR_WORDS = 5
_REACH = 400
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[。；]")
_WORD = re.compile(r"`[^`]*`|[\w'./-]+")


class Mention(NamedTuple):
    """A citation in its surroundings."""

    before: str
    after: str
    """With `before`, the text of its block on either side."""
    above: str
    """The lead-in of its list, or else its heading."""
    new_names: tuple[str, ...]


def says_gone_after(mention: Mention) -> bool:
    """The path is the subject of a removal: "`a.py` was deleted in March"."""
    return _has("gone", _words(_SENTENCE_END.split(mention.after)[0])[:_NEAR_WORDS])


def says_gone_before(mention: Mention) -> bool:
    """The path is its object ("we removed `a.py`"), and not the doer ("rows are removed by `a.py`")."""
    words = _words(_SENTENCE_END.split(mention.before)[-1])[-_NEAR_WORDS:]
    return _has("former", words[-4:]) or (_has("gone", words) and not _has("role", words[-1:]))


def listed_as_gone(mention: Mention) -> bool:
    """It opens an item of a list of removals: "Deleted files:", "## Removed"."""
    words = _words(mention.above)
    return not _words(mention.before) and _has("gone", words[-_NEAR_WORDS:])


def struck_out(mention: Mention) -> bool:
    """The author crossed it out: "~~`a.py`~~"."""
    return mention.before.count("~~") % 2 == 1 and "~~" in mention.after


def names_the_successor(mention: Mention) -> bool:
    """The new name stands beside the old one: "`a.py` → `b.py`"."""
    words = {word.strip("./") for word in re.findall(r"[\w./-]+", f"{mention.before} {mention.after}")}
    return not words.isdisjoint(name.strip(".") for name in mention.new_names)


_SIGNALS = (says_gone_after, says_gone_before, listed_as_gone, struck_out, names_the_successor)


def knows(note: Document, citations: Sequence[Citation], new_path: str | None) -> bool:
    """Saying so once covers every mention in the note."""
    parts = new_path.split("/") if new_path else []
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    names = tuple(name for name in endings if not f"/{citations[0].target}".endswith(f"/{name}"))
    return any(signal(_mention(note, citation, names)) for citation in citations[:20] for signal in _SIGNALS)


def _mention(note: Document, citation: Citation, new_names: tuple[str, ...]) -> Mention:
    line = citation.line_in(note)
    block: Block | None = next((b for b in note.blocks if b.line <= line <= b.end_line and b.kind != "code"), None)
    start, end = note.source.span(block.line, block.end_line) if block else note.source.span(line)
    before = note.text[max(start, citation.start - _REACH) : citation.start]
    after = note.text[citation.end : min(end, citation.end + _REACH)]
    if before.count("`") % 2:  # Step out of the code span.
        before, after = before.rpartition("`")[0], after.partition("`")[2]
    above = (block.lead_in or "".join(block.headings[-1:])) if block else ""
    return Mention(before, after, above, new_names)


def _words(text: str) -> list[str]:
    """Without code and paths, so that each of a row of paths stands next to the same words."""
    words = (word.strip(".-") for word in _WORD.findall(text.lower().replace("’", "'")))
    return [word for word in words if word and word[0] != "`" and "/" not in word and "." not in word]


def _has(kind: str, words: Sequence[str]) -> bool:
    return bool(_pattern(kind).search(" ".join(words)))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    phrases = read_lists("memtend.checks.code_drift", "data/words.txt")[kind].split(",")
    return re.compile("|".join(_phrase(phrase.strip()) for phrase in phrases if phrase.strip()))


def _phrase(phrase: str) -> str:
    if phrase[0] >= FIRST_UNSPACED:
        return re.escape(phrase)
    return rf"(?<![\w-]){re.escape(phrase.removesuffix('*'))}" + ("" if phrase.endswith("*") else r"(?![\w-])")
