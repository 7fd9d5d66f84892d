"""Finds the sentences that an edit of their block left as they were.

How a sentence is judged depends on those around it, so editing one can bring another to light. That one is old debt.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.tokenizer import Sentence, sentences


def untouched(before: Sequence[Passage], after: Sequence[Passage]) -> set[str]:
    """By `wording`. A sentence that the change also wrote a copy of is not among them."""
    was, now = Counter(_in_edited(before, after)), Counter(_in_edited(after, before))
    return {words for words, count in now.items() if count <= was[words]}


def wording(sentence: Sentence) -> str:
    """Without the struck text and tails that follow it."""
    return _line(sentence.text[: len(sentence.said.rstrip())])


def _in_edited(passages: Iterable[Passage], other_side: Iterable[Passage]) -> Iterator[str]:
    unedited = {_line(passage.text) for passage in other_side}
    for passage in passages:
        if _line(passage.text) not in unedited:
            yield from map(wording, sentences(passage.text))


def _line(text: str) -> str:
    return " ".join(text.split())
