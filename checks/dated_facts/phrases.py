"""A small notation for runs of words, so that cues are lists to read and not regular expressions.

    not yet @done        words in order; `@done` is any word of that class
    is|are untested      either word
    still? open          a word that may be left out
    -ing                 any word with this ending
    no … yet             a few words of the same clause
    !up to date          anything but this word (first or last in a phrase)
    ^ todo :             the start of the sentence; `$` is the end of a clause

A phrase is tried only where its rarest word stands, and looks a bounded way to each side, so matching is linear.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from memtend.checks.dated_facts.sieve import Sieve

START, END = "^", "$"
MARKS = frozenset({START, END, *",;:()—|"})
_CLAUSE_ENDS = MARKS - {START, ":"}
_UNFIT = 1_000_000
T = TypeVar("T")


class _Slot(NamedTuple):
    words: frozenset[str]
    endings: tuple[str, ...] = ()
    kind: str = "word"
    """Or `optional`, `not` or `gap`."""
    width: int = 1


class Phrases(Generic[T]):
    """Lists of phrases, one to a line, each list with what it means. No phrase is looked up by a `common` word
    if it has another."""

    def __init__(
        self,
        lists: Iterable[tuple[T, str]],
        classes: Mapping[str, frozenset[str]],
        common: Mapping[str, int],
        gap: int = 4,
    ) -> None:
        self._classes, self._gap = classes, gap
        self._by_anchor: dict[str, list[tuple[T, list[str]]]] = {}
        self._compiled = cache(self._compile)
        of_choice = cache(lambda choice: _commonness(choice, classes, common))
        commonness = cache(
            lambda part: _UNFIT if part[0] in "!^" or part[-1] == "?" else sum(map(of_choice, part.split("|")))
        )
        self._texts = []
        for meaning, text in lists:
            self._texts.append(text)
            for parts in filter(None, map(str.split, text.splitlines())):
                self._by_anchor.setdefault(min(parts, key=commonness), []).append((meaning, parts))

    @cached_property
    def sieve(self) -> Sieve:
        """Text that does not pass it has no match."""
        needs = ((anchor, parts) for anchor, phrases in self._by_anchor.items() for _, parts in phrases)
        return Sieve(needs, self._required, " ".join(chain(self._texts, *self._classes.values())))

    def find(self, words: Sequence[str]) -> Iterator[tuple[T, int, int]]:
        """The meaning of each match, with its first and last position. `words` begin with START and close with END."""
        anchors = self._anchors
        for at in [at for at, word in enumerate(words) if word in anchors]:
            for meaning, before, after in self._compiled(words[at]):
                last = _reach(after, 0, words, at, 1)
                if last is not None and (first := _reach(before, 0, words, at, -1)) is not None:
                    yield meaning, first, last

    @cached_property
    def _anchors(self) -> dict[str, list[str]]:
        by_word: dict[str, list[str]] = {}
        for anchor in self._by_anchor:
            for word in self._required(anchor):
                by_word.setdefault(word, []).append(anchor)
        return by_word

    def _compile(self, word: str) -> list[tuple[T, Sequence[_Slot], Sequence[_Slot]]]:
        """Only when the word is first met, since a commit meets few of them."""
        compiled: list[tuple[T, Sequence[_Slot], Sequence[_Slot]]] = []
        for anchor in self._anchors[word]:
            for meaning, parts in self._by_anchor[anchor]:
                slots, at = [_slot(part, self._classes, self._gap) for part in parts], parts.index(anchor)
                compiled.append((meaning, slots[:at][::-1], slots[at + 1 :]))
        return compiled

    def _required(self, part: str) -> frozenset[str]:
        """The words of which a match must have one. Empty if it can do without."""
        if part.replace("|", "").isalpha():
            return frozenset(part.split("|"))
        slot = _slot(part, self._classes, self._gap)
        return slot.words if slot.kind == "word" and not slot.endings else frozenset()


def _slot(part: str, classes: Mapping[str, frozenset[str]], gap: int) -> _Slot:
    if part == "…":
        return _Slot(MARKS, kind="gap", width=gap)
    kind = "not" if part[0] == "!" else "optional" if part[-1] == "?" else "word"
    words: set[str] = set()
    endings = []
    for choice in part.strip("!?").split("|"):
        if choice[0] == "-":
            endings.append(choice[1:])
        else:
            words |= classes[choice[1:]] if choice[0] == "@" else _CLAUSE_ENDS if choice == END else {choice}
    return _Slot(frozenset(words), tuple(endings), kind)


def _commonness(choice: str, classes: Mapping[str, frozenset[str]], common: Mapping[str, int]) -> int:
    """Only a plain word is fit to look a phrase up by."""
    if choice[0] == "@":
        words = classes[choice[1:]]
        return _UNFIT if "<n>" in words else len(words) + sum(common[word] for word in words.intersection(common))
    return common.get(choice, 1) if choice[0].isalpha() else _UNFIT


def _reach(slots: Sequence[_Slot], done: int, words: Sequence[str], at: int, step: int) -> int | None:
    """The position of the farthest word that the slots take, going from `at` by `step`; None if they do not fit."""
    for position in range(done, len(slots)):
        allowed, endings, kind, _ = slots[position]
        word = words[at + step] if 0 <= at + step < len(words) else ""
        if kind == "gap":
            return _across_gap(slots, position + 1, words, at, step)
        fits = word in allowed or word.endswith(endings)
        if kind == "optional":
            if fits and (reached := _reach(slots, position + 1, words, at + step, step)) is not None:
                return reached
        elif fits == (kind == "not"):
            return None
        elif fits:
            at += step
    return at


def _across_gap(slots: Sequence[_Slot], done: int, words: Sequence[str], at: int, step: int) -> int | None:
    for skipped in range(at, at + step * (slots[done - 1].width + 1), step):
        if not 0 <= skipped < len(words) or (skipped != at and words[skipped] in MARKS):
            break
        if (reached := _reach(slots, done, words, skipped, step)) is not None:
            return reached
    return None
