"""Tells whether a note presents what it cites as true today. One that knows better, or tells of the past, is right."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memtend.checks.code_drift.claims import Drift, Span
from memtend.checks.code_drift.timing import Timing
from memtend.notes.document import Document
from memtend.text.word_data import FIRST_UNSPACED, read_lists

_NEAR_WORDS = 5
_REACH = 400
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;][*_)]*(?:\s|$)|[。；]")
_CLAUSE_END = re.compile(r" [—–] | -- |: ")
_WORD = re.compile(r"`[^`]*`|[\w'./-]+")
_DATE = re.compile(r"20\d\d-\d\d-\d\d")
_OPENS_AN_ENTRY = re.compile(rf"[\W_]*(?:{_DATE.pattern}|(?i:before|old)\**:)")


class Mention(NamedTuple):
    """A citation in its surroundings."""

    before: str
    after: str
    """With `before`, the text of its block on either side."""
    new_names: tuple[str, ...]
    lead_in: str = ""
    headings: tuple[str, ...] = ()
    column: str = ""
    is_ticked: bool = False

    @property
    def sentence_before(self) -> str:
        return _SENTENCE_END.split(self.before)[-1]

    @property
    def sentence_after(self) -> str:
        return _SENTENCE_END.split(self.after)[0]

    @property
    def sentence(self) -> list[str]:
        return _words(f"{self.sentence_before} {self.sentence_after}")


def says_gone_after(mention: Mention) -> bool:
    """It is the subject of a removal: "`a.py` was deleted in March"."""
    return _has("gone", _words(mention.sentence_after)[:_NEAR_WORDS])


def says_gone_before(mention: Mention) -> bool:
    """It is the object ("we removed `a.py`"), and not the doer ("rows are removed by `a.py`")."""
    words = _words(mention.sentence_before)[-_NEAR_WORDS:]
    return _has("former", words[-4:]) or (_has("gone", words) and not _has("role", words[-1:]))


def listed_as_gone(mention: Mention) -> bool:
    """It opens an item of a list of removals: "Deleted files:", "## Removed"."""
    words = _words(mention.lead_in or "".join(mention.headings[-1:]))
    return not _words(mention.before) and _has("gone", words[-_NEAR_WORDS:])


def struck_out(mention: Mention) -> bool:
    """The author crossed it out: "~~`a.py`~~"."""
    return mention.before.count("~~") % 2 == 1 and "~~" in mention.after


def names_the_successor(mention: Mention) -> bool:
    """The new name stands beside the old one: "`a.py` is `b.py` in the rewrite"."""
    words = {word.strip("./") for word in re.findall(r"[\w./-]+", f"{mention.before} {mention.after}")}
    return not words.isdisjoint(name.strip(".") for name in mention.new_names)


_KNOWS_IT_IS_GONE = (says_gone_after, says_gone_before, listed_as_gone, struck_out, names_the_successor)


def warns_off(mention: Mention) -> bool:
    """A rule against it still holds once it is gone: "never call `flush()`", "use `b` instead of `a`"."""
    words = _words(_CLAUSE_END.split(mention.sentence_before)[-1])
    return _has("against", words[-3:]) or words[-1:] in (["not"], ["no"])


def is_an_example(mention: Mention) -> bool:
    """It only shows a form: "snake case, e.g. `round_fee`"."""
    before = mention.sentence_before.lower().replace("e.g.", " for example ")
    return _has("example", _words(before)[-2:]) or _has("example", _words(mention.column))


def tells_of_the_past(mention: Mention) -> bool:
    """ "The leak was in `pool.py`", "Added `pool.py`"."""
    before, after = _CLAUSE_END.split(mention.sentence_before)[-1], _CLAUSE_END.split(mention.sentence_after)[0]
    is_past = _has("past", _words(before)[-_NEAR_WORDS:]) or _has("past", _words(after)[:2])
    return is_past or any(_has("done", _words(text)[:1]) for text in (mention.sentence_before, mention.after))


def is_in_a_record(mention: Mention) -> bool:
    """A ticked task, a dated entry, or anything under "Changelog" or "Files changed:"."""
    titles = (*mention.headings[-2:], mention.lead_in if len(mention.lead_in) < 60 else "")
    is_entry = mention.is_ticked or bool(_OPENS_AN_ENTRY.match(mention.before))
    return is_entry or any(_has("record", _words(title)) for title in titles)


def is_turned_into_another(mention: Mention) -> bool:
    """ "`a` → `b`"."""
    return bool(re.match(r" ?(?:→|->|=>) ?`", mention.after))


_CLAIMS_NOTHING = (warns_off, is_an_example, tells_of_the_past, is_in_a_record, is_turned_into_another)


def may_look_back(mention: Mention) -> bool:
    """Anything in its sentence of the past or of a change. It counts where the note may be younger than the change."""
    sentence = mention.sentence
    is_dated = bool(_DATE.search(mention.sentence_before + mention.sentence_after))
    return is_dated or any(_has(kind, sentence) for kind in ("gone", "former", "past", "done", "contrast"))


def drop_historical_mentions(drift: Drift, timing: Timing) -> Drift | None:
    """With only the places that a reader would take for true. Saying once that it is gone covers the whole note."""
    note = drift.note
    parts = drift.now.split("/") if drift.now and drift.rule != "maybe-drifted" else []
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    names = tuple(name for name in endings if not f"/{drift.cited}".endswith(f"/{name}"))
    ends = [block.end_line for block in note.blocks]
    mentions = {place: _mention(note, ends, place, names) for place in drift.places}
    if any(signal(mention) for mention in mentions.values() for signal in _KNOWS_IT_IS_GONE):
        return None
    # A bare file name that may be younger than the removal is as likely to mean another file.
    is_plain = drift.rule != "missing-path" or "/" in drift.cited
    accepted = ("before", "unsure") if is_plain and not any(map(may_look_back, mentions.values())) else ("before",)
    places = [
        place
        for place, mention in mentions.items()
        if not any(signal(mention) for signal in _CLAIMS_NOTHING)
        and timing.order(note, note.text[slice(*place)], drift.step) in accepted
    ]
    kept = set(places)
    edits = [edit for edit in drift.edits if Span(edit.start, edit.end) in kept]
    return drift._replace(places=places, edits=edits) if places else None


def _mention(note: Document, block_ends: Sequence[int], place: Span, new_names: tuple[str, ...]) -> Mention:
    line = note.source.line_at(place.start)
    at = bisect_left(block_ends, line)
    block = next((block for block in note.blocks[at : at + 1] if block.line <= line), None)
    is_prose = block is not None and block.kind != "code"
    start, end = note.source.span(block.line, block.end_line) if block and is_prose else note.source.span(line)
    opened = note.text.count("`", start, place.start) % 2
    before = note.text[max(start, place.start - _REACH) : place.start]
    after = note.text[place.end : min(end, place.end + _REACH)]
    if opened:  # Step out of the code span.
        before, after = before.rpartition("`")[0], after.partition("`")[2]
    if block is None:
        return Mention(before, after, new_names)
    column = "".join(block.columns[before.count("|") - before.lstrip().startswith("|") :][:1])
    above = note.blocks[at - 1] if at and not is_prose else None
    lead_in = above.text if above and above.is_prose else block.lead_in
    return Mention(before, after, new_names, lead_in, block.headings, column, bool(block.checked))


def _words(text: str) -> list[str]:
    """Without code and paths, so that each of a row of paths stands next to the same words."""
    words = (word.strip(".-") for word in _WORD.findall(text.lower().replace("’", "'")))
    return [
        word for word in words if word and word[0] != "`" and "/" not in word and "." not in word and not word.isdigit()
    ]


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
