"""What the readers of a passage hand back."""

from __future__ import annotations

from typing import NamedTuple

from memtend.checks.dated_facts.sentences import Sentence


class Evidence(NamedTuple):
    signal: str
    reason: str
    sentence: Sentence
    span: tuple[int, int]
    """The triggering words, as offsets into the sentence."""
    is_sure: bool

    @property
    def words(self) -> str:
        return self.sentence.text[slice(*self.span)].lstrip(":").strip(" \n,;(—|-")
