"""Finds facts that are true only of the moment in which they were written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memtend.checks.dated_facts import other_languages
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.dates import dates_in
from memtend.checks.dated_facts.grammar import is_about_run_time, role_at
from memtend.checks.dated_facts.headings import OPEN_ENDED
from memtend.checks.dated_facts.lexicon import WORDS, Signal, Strength
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import START, phrases_in
from memtend.checks.dated_facts.position import from_position
from memtend.checks.dated_facts.tokenizer import Sentence, plain_words

_OPENING_SENTENCES = 2
_BRIEF = 200
_NEAR = 40
"""In words. Further on, a count may be of something else than the work that a block opens with."""


class _Sign(NamedTuple):
    strength: Strength
    signal: Signal
    sentence: Sentence
    first: int
    last: int

    def cue(self, *, is_sure: bool) -> Cue:
        span = self.sentence.span(self.first, self.last)
        return Cue(self.signal.name, self.signal.reason, self.sentence, span, is_sure, self.signal.is_open_work)


def pinned_in(passage: Passage, sentences: Sequence[Sentence]) -> list[Cue]:
    """A cue for each sentence whose own words pin it. With none, the strongest that the block has as a whole."""
    claims = [sentence for sentence in sentences if not _is_question(sentence)]
    signs = [sign for at, sentence in enumerate(claims) for sign in _signs(passage, sentence, at > _OPENING_SENTENCES)]
    signs = [sign for sign in signs if not _is_result_of_finished_work(passage, sentences, sign)]
    if sure := [sign for sign in signs if sign.strength == "sure"]:
        return [_gravest(list(own)).cue(is_sure=True) for _, own in groupby(sure, lambda sign: sign.sentence)]
    is_lesson = bool(signs) and any(not WORDS["rule-words"].isdisjoint(sentence.words) for sentence in sentences)
    found = [
        *_from_weaker_signs(passage, signs, sentences[:_OPENING_SENTENCES], is_lesson),
        *_from_other_languages(claims),
    ]
    if sentences and sentences[0].said.strip():
        names_a_lack = any(_is_main_lack(sign, sentences[0]) for sign in signs)
        found += from_position(passage, sentences[0], names_a_lack=names_a_lack)
    return [max(found, key=lambda cue: cue.is_sure)] if found else []


def _is_result_of_finished_work(passage: Passage, sentences: Sequence[Sentence], sign: _Sign) -> bool:
    """ "Step 3 done: 41 tests green" stays true of step 3. "The suite has 41 tests" claims the present."""
    words = sign.sentence.words
    if sign.signal.name != "running-count" or not WORDS["holds-today"].isdisjoint(
        words[max(0, sign.first - 1) : sign.last + 1]
    ):
        return False
    if not any(word.startswith(("test", "pass", "spec", "cover")) for word in words[sign.first : sign.last + 1]):
        return False
    before = [word for sentence in sentences[: sentences.index(sign.sentence)] for word in sentence.words]
    before += words[: sign.first + 1]
    block = passage.block
    above = plain_words(f"{block.lead_in[:200]} {' '.join(block.headings[-1:])}") if block else []
    is_over = any(not WORDS["is-over"].isdisjoint(part) and "not" not in part for part in (before[:24], above))
    return (
        is_over
        or "✅" in before
        or bool(block and block.checked)
        or (len(before) < _NEAR and _tells_of_work(before[1:3]))
    )


def _tells_of_work(opening: Sequence[str]) -> bool:
    """It opens with "added", or with the "adds 4" of a change's summary."""
    first, second = [*opening, "", ""][:2]
    pasts = [f"{first[:-1]}ed", f"{first[:-1]}d"] if first.endswith("s") and second in ("<n>", "a", "the") else []
    return not WORDS["work"].isdisjoint([first, second, *pasts])


def _gravest(signs: Sequence[_Sign]) -> _Sign:
    """A snapshot blocks, even where its sentence tells of open work too."""
    return min(signs, key=lambda sign: sign.signal.is_open_work)


def _from_weaker_signs(
    passage: Passage, signs: Sequence[_Sign], opening: Sequence[Sentence], is_lesson: bool
) -> Iterator[Cue]:
    """A doubtful sign is sure if the heading or another sign agrees, unless the block teaches something.
    No heading makes a count sure: a list may give sizes only to describe its items.

    A lone weaker sign late in a block, or under a heading of lessons, is an aside to something that lasts.
    """
    doubtful = [sign for sign in signs if sign.strength == "doubtful"]
    early = [sign for sign in signs if sign.sentence in opening]
    if doubtful:
        first, is_count = doubtful[0], all(sign.signal.name == "running-count" for sign in doubtful)
        is_seconded = any(sign.sentence is not first.sentence or sign.first > first.last for sign in doubtful)
        if is_seconded or first.signal.name == "stopgap" or (first in early and passage.above.section != "lasting"):
            agreed = not is_count and (is_seconded or _heading_agrees(passage))
            # Where it took open work to make it sure, it is no graver than that.
            is_open_work = any(sign.signal.is_open_work for sign in doubtful)
            is_open_work |= not is_seconded and passage.above.section != "status"
            yield first.cue(is_sure=agreed and not is_lesson and first in early)._replace(is_open_work=is_open_work)
    elif early and not is_lesson and (len(passage.text) <= _BRIEF or early[0].sentence is opening[0]):
        yield early[0].cue(is_sure=False)


def _is_question(sentence: Sentence) -> bool:
    return sentence.said.rstrip().endswith("?") and ":" not in sentence.said


def _heading_agrees(passage: Passage) -> bool:
    """A survey holds explanations too, and those are long."""
    section = passage.above.section
    return section in OPEN_ENDED and (section != "findings" or len(passage.text) <= _BRIEF)


def _signs(passage: Passage, sentence: Sentence, is_aside: bool) -> Iterator[_Sign]:
    is_open = passage.above.section in OPEN_ENDED and "✅" not in passage.text
    strengths: list[tuple[Strength, ...]] = [("sure", "doubtful"), ("faint",)] if is_open else [("sure", "doubtful")]
    matches = [match for some in strengths for match in phrases_in("pinned.toml", some).find(sentence.words)]
    if not matches or not other_languages.is_english(sentence) or _is_placeholder(sentence.words):
        return
    words = sentence.words
    for (signal, strength, _), first, last in matches:
        role = role_at(words, first, last)
        if role == "condition" or (role == "rule" and not signal.in_rules) or (role == "past" and not signal.in_past):
            continue
        if signal.is_open_work and is_about_run_time(words, first, last):
            continue
        if passage.is_entry and words[first] == START and not sentence.start:
            continue  # A topic may be called "Next steps".
        if signal.name == "in-flight" and words[first] == START and passage.above.section == "lasting":
            continue  # One of a list of cases: "Awaiting review".
        if signal.name == "relative-day" and dates_in(sentence.said):
            continue
        if role == "rule" or (is_aside and not signal.in_asides) or _is_of_its_day(signal, words[:first]):
            strength = "doubtful" if strength == "sure" else strength
        yield _Sign(strength, signal, sentence, first, last)


def _is_placeholder(words: Sequence[str]) -> bool:
    return " ".join(words).strip("^$() ").partition(" —")[0] in WORDS["placeholders"]


def _is_of_its_day(signal: Signal, before: Sequence[str]) -> bool:
    """A dated line of a log, or a count given as the outcome of some work, shows its own age."""
    is_outcome = signal.name == "running-count" and not WORDS["work"].isdisjoint(before)
    return is_outcome or "<date>" in before[:2]


def _from_other_languages(sentences: Sequence[Sentence]) -> Iterator[Cue]:
    for sentence in sentences[:_OPENING_SENTENCES]:
        if span := other_languages.pinned_cue(sentence):
            yield Cue("other-language", "may be true only on the day it was written", sentence, span, False)


def _is_main_lack(sign: _Sign, opening: Sentence) -> bool:
    before = opening.words[: sign.first + 1]
    return sign.signal.name == "shortfall" and sign.sentence is opening and before.count("(") <= before.count(")")
