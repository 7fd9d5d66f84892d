"""A small notation for runs of words, so that cues are lists to read and not regular expressions.

    not yet @done        words in order; `@done` is any word of that list in `data/words.toml`
    is|are untested      either word
    still? open          a word that may be left out
    -ing                 any word with this ending
    no … yet             a few words of the same clause
    !up to date          anything but this word (first or last in a phrase)
    ^ todo :             the start of the sentence; `$` is the end of a clause
    <n> <version> <id>   a number, a version, a name with a digit; also <ref> <ratio> <percent> <date> <code> <quote>

A phrase is tried only where its rarest word stands, and looks a bounded way to each side, so matching is linear.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memtend.checks.dated_facts.lexicon import STRENGTHS, WORDS, Signal, Strength, malformed, signals

START, END = "^", "$"
MARKS = frozenset({START, END, *",;:()—|"})
_CLAUSE_ENDS = MARKS - {START, ":"}
_UNFIT = 1_000_000
_COMMON = dict.fromkeys(WORDS["function-words"], 1_000) | dict.fromkeys(WORDS["frequent"], 100)
"""Any other word counts 1."""


class Phrase(NamedTuple):
    signal: Signal
    strength: Strength
    parts: list[str]


class _Slot(NamedTuple):
    words: frozenset[str]
    endings: tuple[str, ...] = ()
    kind: str = "word"
    """Or `optional`, `not` or `gap`."""


class Phrases:
    """`gap` is the most words that `…` stands for."""

    def __init__(self, phrases: Iterable[Phrase], gap: int = 4) -> None:
        self._gap = gap
        self._compiled = cache(self._compile)
        self._by_anchor: dict[str, list[Phrase]] = {}
        for phrase in phrases:
            self._by_anchor.setdefault(min(phrase.parts, key=_commonness), []).append(phrase)
        self.anchors: dict[str, list[str]] = {}
        """For each word, the rarest parts of phrases that it fits."""
        for anchor in self._by_anchor:
            for word in required_words(anchor):
                self.anchors.setdefault(word, []).append(anchor)

    def find(self, words: Sequence[str]) -> Iterator[tuple[Phrase, int, int]]:
        """Each match, with its first and last position. `words` begin with START and close with END."""
        for at in [at for at, word in enumerate(words) if word in self.anchors]:
            for phrase, before, after in self._compiled(words[at]):
                last = _reach(after, words, at, 1, self._gap)
                if last is not None and (first := _reach(before, words, at, -1, self._gap)) is not None:
                    yield phrase, first, last

    def tried_at(self, word: str) -> list[tuple[Phrase, int]]:
        """With the position of the part that the word fits."""
        return [(one, one.parts.index(anchor)) for anchor in self.anchors[word] for one in self._by_anchor[anchor]]

    def _compile(self, word: str) -> list[tuple[Phrase, Sequence[_Slot], Sequence[_Slot]]]:
        """Only when the word is first met, since a commit meets few of them."""
        return [
            (phrase, [*map(_slot, reversed(phrase.parts[:at]))], [*map(_slot, phrase.parts[at + 1 :])])
            for phrase, at in self.tried_at(word)
        ]


@cache
def phrases_in(file: str, strengths: tuple[Strength, ...] = STRENGTHS, gap: int = 4) -> Phrases:
    found = [
        Phrase(signal, strength, phrase.split())
        for strength in strengths
        for signal in signals(file)
        for phrase, _ in signal.phrases(strength)
    ]
    for phrase in found:
        if not any(map(required_words, phrase.parts)):
            raise malformed(file, f"“{' '.join(phrase.parts)}” has no word that it cannot do without")
    return Phrases(found, gap)


def required_words(part: str) -> frozenset[str]:
    """The words of which a match must have one. Empty if it can do without."""
    slot = _slot(part)
    return slot.words if slot.kind == "word" and not slot.endings else frozenset()


@cache
def _slot(part: str) -> _Slot:
    if part == "…":
        return _Slot(MARKS, kind="gap")
    kind = "not" if part[0] == "!" else "optional" if part[-1] == "?" else "word"
    words: set[str] = set()
    endings = []
    for choice in part.strip("!?").split("|"):
        if choice[0] == "-":
            endings.append(choice[1:])
        else:
            words |= WORDS[choice[1:]] if choice[0] == "@" else _CLAUSE_ENDS if choice == END else {choice}
    return _Slot(frozenset(words), tuple(endings), kind)


@cache
def _commonness(part: str) -> int:
    """Only a plain word is fit to look a phrase up by."""
    if part[0] in "!^" or part[-1] == "?":
        return _UNFIT
    if "|" in part:
        return sum(map(_commonness, part.split("|")))
    if part[0] == "@":
        words = WORDS[part[1:]]
        return _UNFIT if "<n>" in words else len(words) + sum(_COMMON[word] for word in words.intersection(_COMMON))
    return _COMMON.get(part, 1) if part[0].isalpha() else _UNFIT


def _reach(slots: Sequence[_Slot], words: Sequence[str], at: int, step: int, gap: int) -> int | None:
    """The position of the farthest word that the slots take, going from `at` by `step`; None if they do not fit."""
    for taken, (allowed, endings, kind) in enumerate(slots, 1):
        if kind == "gap":
            return _across_gap(slots[taken:], words, at, step, gap)
        word = words[at + step] if 0 <= at + step < len(words) else ""
        fits = word in allowed or word.endswith(endings)
        if kind == "optional":
            if fits and (reached := _reach(slots[taken:], words, at + step, step, gap)) is not None:
                return reached
        elif fits == (kind == "not"):
            return None
        elif fits:
            at += step
    return at


def _across_gap(slots: Sequence[_Slot], words: Sequence[str], at: int, step: int, gap: int) -> int | None:
    for skipped in range(at, at + step * (gap + 1), step):
        if not 0 <= skipped < len(words) or (skipped != at and words[skipped] in MARKS):
            break
        if (reached := _reach(slots, words, skipped, step, gap)) is not None:
            return reached
    return None
