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
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from memtend.checks.dated_facts.sieve import Sieve

START, END = "^", "$"
MARKS = frozenset({START, END, *",;:()—|"})
_CLAUSE_ENDS = MARKS - {START, ":"}
T = TypeVar("T")


class _Slot(NamedTuple):
    words: frozenset[str]
    endings: tuple[str, ...] = ()
    kind: str = "word"
    """Or `optional`, `not` or `gap`."""
    width: int = 1


class Match(NamedTuple, Generic[T]):
    meaning: T
    first: int
    last: int


class Phrases(Generic[T]):
    """Lists of phrases, one to a line, each list with what it means. No phrase is looked up by a `common` word
    if it has another."""

    def __init__(
        self,
        lists: Iterable[tuple[T, str]],
        classes: Mapping[str, frozenset[str]],
        common: frozenset[str] = frozenset(),
        gap: int = 4,
    ) -> None:
        self._by_word: dict[str, list[tuple[T, Sequence[_Slot], Sequence[_Slot]]]] = {}
        self._needs: list[list[frozenset[str]]] = []
        known: dict[str, tuple[_Slot, int]] = {}
        phrases = ((meaning, line.split()) for meaning, text in lists for line in text.splitlines() if line.strip())
        for meaning, parts in phrases:
            for part in parts:
                if part not in known:
                    slot = _Slot(MARKS, kind="gap", width=gap) if part == "…" else _slot(part, classes)
                    known[part] = slot, _commonness(slot, common)
            slots = [known[part][0] for part in parts]
            rarest = min(range(len(parts)), key=lambda position: known[parts[position]][1])
            self._needs.append(
                [
                    slot.words
                    for slot in (slots[rarest], *slots[:rarest], *slots[rarest + 1 :])
                    if slot.kind == "word" and not slot.endings
                ]
            )
            entry = meaning, slots[:rarest][::-1], slots[rarest + 1 :]
            for word in slots[rarest].words:
                self._by_word.setdefault(word, []).append(entry)

    @cached_property
    def sieve(self) -> Sieve:
        """Text that does not pass it has no match."""
        return Sieve(self._needs)

    def find(self, words: Sequence[str]) -> Iterator[Match[T]]:
        """`words` begin with START and close with END."""
        by_word = self._by_word
        for at in [at for at, word in enumerate(words) if word in by_word]:
            for meaning, before, after in by_word[words[at]]:
                last = _reach(after, 0, words, at, 1)
                if last is not None and (first := _reach(before, 0, words, at, -1)) is not None:
                    yield Match(meaning, first, last)


def _slot(part: str, classes: Mapping[str, frozenset[str]]) -> _Slot:
    kind = "not" if part[0] == "!" else "optional" if part[-1] == "?" else "word"
    words: set[str] = set()
    endings = []
    for choice in part.strip("!?").split("|"):
        if choice[0] == "-":
            endings.append(choice[1:])
        else:
            words |= classes[choice[1:]] if choice[0] == "@" else _CLAUSE_ENDS if choice == END else {choice}
    return _Slot(frozenset(words), tuple(endings), kind)


def _commonness(slot: _Slot, common: frozenset[str]) -> int:
    if slot.kind != "word" or slot.endings or not all(word[0].isalpha() for word in slot.words):
        return 1_000_000
    return len(slot.words) + 100 * len(slot.words & common)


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
