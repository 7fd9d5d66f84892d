"""Rules out most text before it is read word by word, by which words it has and not where."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache, lru_cache

_DIGIT, _PAUSE = b"0", b":"
_LETTERS = bytes(byte | 32 if byte < 128 and chr(byte).isalpha() else 32 for byte in range(256))
_LETTERS_AND_NUL = b"\0" + _LETTERS[1:]
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789\x02")
_HAS_A_DIGIT = frozenset({"<n>", "<id>", "<version>", "<ref>", "<ratio>", "<percent>", "<date>"})
_CONTRACTED = frozenset({b"t", b"s", b"re", b"ve", b"ll", b"m"})
_SPELT_OUT = frozenset(b"not is are am was were has have do does will".split())
_INDIRECT = _SPELT_OUT | {_DIGIT, _PAUSE, b"zero"}
"""Traces that a text can have without having them as a word."""


def rough_words(text: str) -> list[bytes]:
    """The runs of ASCII letters in lower case: many times quicker than `Sentence.words`."""
    return text.encode(errors="replace").translate(_LETTERS).split()


def has_digit(text: str) -> bool:
    return bool(text.encode(errors="replace").translate(None, _NOT_DIGITS))


@lru_cache(maxsize=128)  # Each reader of a passage asks again.
def traces(text: str) -> Set[bytes]:
    """Something of each word that `Sentence.words` could find in the text."""
    return _with_signs(set(rough_words(text)), text)


def _with_signs(found: set[bytes], text: str) -> set[bytes]:
    if has_digit(text):
        found.add(_DIGIT)
        if " 0 " in text or text.startswith("0 "):
            found.add(b"zero")
    if ":" in text or "—" in text or ("-" in text and " -" in text) or "–" in text:
        found.add(_PAUSE)
    if not _CONTRACTED.isdisjoint(found):
        found |= _SPELT_OUT
    return found


class Sieve:
    """A need is a rare choice of words, and further choices. Text passes if it has a word of each choice of some
    need. `words_of` spells a choice out, and may give nothing for one that text can do without."""

    def __init__(
        self, needs: Iterable[tuple[str, Sequence[str]]], words_of: Callable[[str], frozenset[str]], vocabulary: str
    ) -> None:
        self.vocabulary = vocabulary
        """Text that holds every word of every choice."""
        self._traces = cache(lambda choice: _traces_of(choice, words_of))
        self._needs: dict[str, list[Sequence[str]]] = {}
        for rarest, others in needs:
            self._needs.setdefault(rarest, []).append(others)
        self._choices: dict[bytes, list[str]] = {}
        for rarest in self._needs:
            for trace in self._traces(rarest):
                self._choices.setdefault(trace, []).append(rarest)
        self._rarest = frozenset(self._choices)
        self._needs_of = cache(self._spell_out)

    def passes(self, found: Set[bytes]) -> bool:
        return bool(self.cues(found))

    def cues(self, found: Set[bytes]) -> list[bytes]:
        """The rare words among those found that have all else they need."""
        lacks, cues = found.isdisjoint, []
        for trace in self._rarest & found:
            firsts, needs = self._needs_of(trace)
            if lacks(firsts):
                continue
            for choices in needs:
                if not any(map(lacks, choices)):
                    cues.append(trace)
                    break
        return cues

    def _spell_out(self, trace: bytes) -> tuple[frozenset[bytes], list[list[frozenset[bytes]]]]:
        """The further choices of each need, after all the first ones as one, which rules out most text at once."""
        needs = [
            sorted((traces for traces in map(self._traces, others) if traces and trace not in traces), key=_frequency)
            for rarest in self._choices[trace]
            for others in self._needs[rarest]
        ]
        return frozenset().union(*(choices[0] if choices else (trace,) for choices in needs)), needs


def shortlist(texts: Sequence[str], sieves: tuple[Sieve, ...]) -> set[int]:
    """The positions of the texts that pass a sieve. It is quick because it first looks at all of them as one."""
    whole = " \0 ".join(texts)
    letters = f" {whole} ".encode(errors="replace").translate(_LETTERS_AND_NUL)
    found = _with_signs(_vocabulary(sieves).intersection(letters.split()), whole)
    chosen: set[int] = set()
    for sieve in sieves:
        if not (cues := sieve.cues(found)):
            continue
        if _INDIRECT.isdisjoint(cues) and letters.count(0) < len(texts):
            suspects = {position for cue in cues for position in _pieces_with(b" %s " % cue, letters)}
        else:
            suspects = set(range(len(texts)))
        chosen.update([position for position in suspects - chosen if sieve.passes(traces(texts[position]))])
    return chosen


@cache
def _vocabulary(sieves: tuple[Sieve, ...]) -> set[bytes]:
    return {*rough_words(" ".join(sieve.vocabulary for sieve in sieves)), *_CONTRACTED}


def _pieces_with(word: bytes, letters: bytes) -> Iterator[int]:
    position = 0
    for stretch in letters.split(word)[:-1]:
        position += stretch.count(0)
        yield position


def _frequency(traces: frozenset[bytes]) -> tuple[int, int]:
    """A guess: short words are the frequent ones."""
    return -min(4, *map(len, traces)), len(traces)


def _traces_of(choice: str, words_of: Callable[[str], frozenset[str]]) -> frozenset[bytes]:
    """Empty if one of the words leaves no trace."""
    data = choice.encode()
    if data.replace(b"|", b"").isalpha():
        return frozenset(data.split(b"|"))
    found = frozenset(map(_trace_of, words_of(choice)))
    return frozenset() if b"" in found else found


@cache
def _trace_of(word: str) -> bytes:
    if word.isascii() and word.isalpha():
        return word.encode()
    if word in (":", "—"):
        return _PAUSE
    if word[0] == "<":
        return _DIGIT if word in _HAS_A_DIGIT else b""
    return max(rough_words(word), key=len, default=b"")
