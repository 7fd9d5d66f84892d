"""A text, with the views that let most of it be skipped. Each view keeps the text's offsets."""

from __future__ import annotations

from collections.abc import Iterator

_ASCII = bytes(range(128))
_LOWER = bytes(range(256)).lower()
_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in _LOWER)
_RUNS = bytes(120 if bytes([byte]).isalnum() or byte in b"_-." else 32 for byte in range(256))
_CLASSES = bytes(
    97 if char.islower() else 65 if char.isupper() else 48 if char.isdigit() else 32 if char in b" \t\n,:;" else 33
    for char in (bytes([byte]) for byte in range(256))
)
# In the classes' spelling: a letter after a digit, or capitals too close together for a name.
_JUMBLES = (b"0a", b"0A", b"aAA", b"aAaA")
# The same for anything but plain words and dates. `!` stands for punctuation.
_ODDITIES = (b"!a", b"a!", b"!A", b"A!", b"a0", b"A0", b"aA", *_JUMBLES, b"00000", b"0000 ", b"0000! ", b"a" * 16)


class Page:
    def __init__(self, text: str) -> None:
        self.text = text
        narrow = text.encode("ascii", "replace")
        self.letters = narrow.translate(_LETTERS).decode()
        """ASCII letters in lower case, and a space for all else."""
        self.runs = narrow.translate(_RUNS).decode()
        """An `x` for each character that a name or a token may hold, and a space for all else."""
        self._classes = narrow.translate(_CLASSES)
        self.words = frozenset(self.letters.split())

    def places_of_word(self, word: str) -> Iterator[int]:
        letters = self.letters
        for start in places(letters, word):
            end = start + len(word)
            if not letters[start - 1 : start].strip() and not letters[end : end + 1].strip():
                yield start

    def long_runs(self, length: int) -> Iterator[tuple[int, int]]:
        needle, end = "x" * length, 0
        while (start := self.runs.find(needle, end)) >= 0:
            if (end := self.runs.find(" ", start)) < 0:
                end = len(self.runs)
            yield start, end

    def has_a_jumble(self, start: int, end: int) -> bool:
        """Every long random value has one."""
        stretch = self._classes[max(0, start) : end]
        return any(jumble in stretch for jumble in _JUMBLES)

    def is_plain_words(self, start: int, end: int) -> bool:
        stretch = self._classes[max(0, start) : end] + b" " * (end >= len(self.text))
        return not any(oddity in stretch for oddity in _ODDITIES)

    def has_a_digit(self, start: int, end: int) -> bool:
        return b"0" in self._classes[max(0, start) : end]

    def non_ascii(self) -> str:
        return self.text.encode(errors="replace").translate(None, _ASCII).decode()

    def line_before(self, position: int, reach: int) -> str:
        return self.text[max(0, position - reach) : position].rpartition("\n")[2]


def places(text: str, needle: str) -> Iterator[int]:
    start = text.find(needle)
    while start >= 0:
        yield start
        start = text.find(needle, start + len(needle))
