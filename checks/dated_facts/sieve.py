"""Rules out most text before it is read word by word, by which words it has and not where."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import cache

_DIGIT, _COLON = b"0", b":"
_LETTERS = bytes(byte | 32 if byte < 128 and chr(byte).isalpha() else 32 for byte in range(256))
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789\x02")
_HAS_A_DIGIT = frozenset({"<n>", "<id>", "<version>", "<ref>", "<ratio>", "<percent>", "<date>"})
_CONTRACTED = frozenset({b"t", b"s", b"re", b"ve", b"ll", b"m"})
_SPELT_OUT = frozenset(b"not is are am was were has have do does will".split())


def rough_words(text: str) -> list[bytes]:
    """The runs of ASCII letters in lower case: many times quicker than `Sentence.words`."""
    return text.encode(errors="replace").translate(_LETTERS).split()


def traces(text: str) -> set[bytes]:
    """Something of each word that `Sentence.words` could find in the text."""
    data = text.encode(errors="replace")
    found = set(data.translate(_LETTERS).split())
    if data.translate(None, _NOT_DIGITS):
        found.add(_DIGIT)
        if " 0 " in text or text.startswith("0 "):
            found.add(b"zero")
    if ":" in text:
        found.add(_COLON)
    if not _CONTRACTED.isdisjoint(found):
        found |= _SPELT_OUT
    return found


class Sieve:
    """Each need is a run of choices, the rarest first. Text passes if it has a word of each choice of some need."""

    def __init__(self, needs: Iterable[Sequence[frozenset[str]]]) -> None:
        self._needs: dict[bytes, list[list[frozenset[bytes]]]] = {}
        for choices in needs:
            rarest, *others = filter(None, map(_traces_of, choices))
            for trace in rarest:
                self._needs.setdefault(trace, []).append(others)
        self._rarest = frozenset(self._needs)

    def passes(self, found: Set[bytes]) -> bool:
        lacks = found.isdisjoint
        for trace in self._rarest & found:
            for others in self._needs[trace]:
                if not any(map(lacks, others)):
                    return True
        return False


@cache
def _traces_of(choice: frozenset[str]) -> frozenset[bytes]:
    """Empty if one of the words leaves no trace."""
    found = frozenset(map(_trace_of, choice))
    return frozenset() if b"" in found else found


def _trace_of(word: str) -> bytes:
    if word.isascii() and word.isalpha():
        return word.encode()
    if word[0] in "<:":
        return _DIGIT if word in _HAS_A_DIGIT else _COLON if word == ":" else b""
    return max(rough_words(word), key=len, default=b"")
