"""Finds the phrases of `data/` in a sentence. They have a small notation, so that they read as lists of words.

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

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from memtend.text.word_data import read_tables, word_list

DATA = "memtend.checks.dated_facts"
START, END = "^", "$"
MARKS = frozenset({START, END, *",;:()—|"})
STRENGTHS = ("sure", "doubtful", "faint")
_CLAUSE_ENDS = MARKS - {START, ":"}
_TOO_COMMON = 1_000_000

Need = list[frozenset[str]]
"""A phrase cannot match without a word of each of these sets."""
_Slot = tuple[frozenset[str], tuple[str, ...], str]
"""These are the words and endings that fit one part of a phrase, and its kind: `word`, `optional`, `not` or `gap`."""


class _WordLists(dict[str, frozenset[str]]):
    """Holds the lists of `data/words.toml` by name, and builds each when it is first used."""

    def __missing__(self, name: str) -> frozenset[str]:
        entries = word_list(DATA, "data/words.toml", name)
        included = [entry for entry in entries if entry.startswith("@")]
        self[name] = frozenset(entries).difference(included).union(*(self[entry[1:]] for entry in included))
        return self[name]


WORDS = _WordLists()


class Signal(NamedTuple):
    """Holds phrases that mean the same. The top of `data/pinned.toml` explains the fields."""

    name: str
    reason: str
    spares: str
    sure: str = ""
    doubtful: str = ""
    faint: str = ""
    in_rules: bool = False
    in_past: bool = False
    in_asides: bool = True
    is_open_work: bool = False


class Phrase(NamedTuple):
    signal: Signal
    strength: str
    parts: list[str]
    example: str


class Phrases:
    """Indexes phrases by their rarest part. `gap` is the most words that `…` stands for."""

    def __init__(self, phrases: Iterable[Phrase], gap: int = 4) -> None:
        self._gap = gap
        self._by_word: dict[str, list[tuple[Phrase, int]]] = {}
        """For each word, these are the phrases whose rarest part it fits, with the position of that part."""
        by_part: dict[str, list[tuple[Phrase, int]]] = {}
        for phrase in phrases:
            rarest = min(phrase.parts, key=_commonness)
            by_part.setdefault(rarest, []).append((phrase, phrase.parts.index(rarest)))
        for part, found in by_part.items():
            for word in required_words(part):
                self._by_word.setdefault(word, []).extend(found)
        self._phrases_at = cache(self._with_needs)

    def find(self, words: Sequence[str]) -> Iterator[tuple[Phrase, int, int]]:
        """Yields each match, with its first and last position. `words` begin with START and close with END."""
        present = set(words)
        for at in [at for at, word in enumerate(words) if word in self._by_word]:
            for phrase, rarest, need in self._phrases_at(words[at]):
                last = self._match(phrase.parts[rarest + 1 :], words, at, 1) if meets(present, need) else None
                if last is not None and (first := self._match(phrase.parts[:rarest][::-1], words, at, -1)) is not None:
                    yield phrase, first, last

    def needs_met_by(self, words: Set[str]) -> list[Need]:
        """Returns the needs of the phrases that these words could make up, in some order."""
        needs = (need for word in self._by_word.keys() & words for _, _, need in self._phrases_at(word))
        return [need for need in needs if meets(words, need)]

    def _with_needs(self, word: str) -> list[tuple[Phrase, int, Need]]:
        """Works out the needs of a word's phrases only when the word is met, since a commit meets few of them."""
        return [(phrase, at, [*filter(None, map(required_words, phrase.parts))]) for phrase, at in self._by_word[word]]

    def _match(self, parts: Sequence[str], words: Sequence[str], at: int, step: int) -> int | None:
        """Returns the position of the farthest word that the parts take, going from `at` by `step`, or else None."""
        if not parts:
            return at
        allowed, endings, kind = _slot(parts[0])
        word = words[at + step] if 0 <= at + step < len(words) else ""
        fits = word in allowed or word.endswith(endings)
        if kind == "gap":
            ahead = range(at + step, at + step * (self._gap + 1), step)
            places = [at, *takewhile(lambda place: 0 <= place < len(words) and words[place] not in MARKS, ahead)]
        elif kind == "optional":
            places = [at + step, at] if fits else [at]
        elif kind == "not":
            places = [] if fits else [at]
        else:
            places = [at + step] if fits else []
        for place in places:
            if (reached := self._match(parts[1:], words, place, step)) is not None:
                return reached
        return None


@cache
def signals(file: str) -> list[Signal]:
    return [Signal(name, **table) for name, table in read_tables(DATA, f"data/{file}").items()]


def listed_phrases(file: str, strengths: Sequence[str] = STRENGTHS) -> Iterator[Phrase]:
    for strength in strengths:
        for signal in signals(file):
            for line in getattr(signal, strength).splitlines():
                phrase, _, example = line.partition("  =>  ")
                yield Phrase(signal, strength, phrase.split(), example)


@cache
def phrases_in(file: str, strengths: tuple[str, ...] = STRENGTHS, gap: int = 4) -> Phrases:
    return Phrases(listed_phrases(file, strengths), gap)


def meets(words: Set[str], need: Need) -> bool:
    return not any(map(words.isdisjoint, need))


def required_words(part: str) -> frozenset[str]:
    """Returns the words of which a match must have one. It is empty if a match can do without this part."""
    words, endings, kind = _slot(part)
    return words if kind == "word" and not endings else frozenset()


@cache
def _slot(part: str) -> _Slot:
    if part == "…":
        return MARKS, (), "gap"
    words: set[str] = set()
    endings = []
    for choice in part.strip("!?").split("|"):
        if choice[0] == "-":
            endings.append(choice[1:])
        else:
            words |= WORDS[choice[1:]] if choice[0] == "@" else _CLAUSE_ENDS if choice == END else {choice}
    return frozenset(words), tuple(endings), "not" if part[0] == "!" else "optional" if part[-1] == "?" else "word"


@cache
def _commonness(part: str) -> int:
    """Estimates how often a part fits a word of a note. Only plain words are rare enough to look a phrase up by."""
    if part[0] in "!^" or part[-1] == "?":
        return _TOO_COMMON
    if "|" in part:
        return sum(map(_commonness, part.split("|")))
    if part[0] != "@" and not part[0].isalpha():
        return _TOO_COMMON
    words = WORDS[part[1:]] if part[0] == "@" else {part}
    common = 1_000 * len(words & WORDS["function-words"]) + 100 * len(words & WORDS["frequent"])
    return _TOO_COMMON if "<n>" in words else len(words) + common
