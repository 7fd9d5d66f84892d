"""The words that a finding rests on."""

from __future__ import annotations

from typing import NamedTuple

from memtend.checks.dated_facts.tokenizer import Sentence


class Cue(NamedTuple):
    signal: str
    reason: str
    sentence: Sentence
    span: tuple[int, int]
    """The triggering words, as offsets into the sentence."""
    is_sure: bool
    is_open_work: bool = False

    @property
    def key(self) -> str:
        """What makes it this finding. Bringing a figure under "Status as of…" up to date adds no rot."""
        if self.signal == "status-heading" and self.is_sure:
            return " ".join(self.sentence.words[:3])
        return self.sentence.text

    @property
    def words(self) -> str:
        return self.words_in(self.sentence.text)

    def words_in(self, text: str) -> str:
        return text[slice(*self.span)].lstrip(":").strip(" \n,;(—|-")
