"""Holds a text to screen, with views of it that are quick to search, and a budget that limits the work."""

from memtend.errors import UnreadableError
from memtend.limits import CREDENTIAL_CANDIDATES
from memtend.text.words import LETTERS

_RUNS = bytes(120 if bytes([byte]).isalnum() or byte in b"_-." else 32 for byte in range(256))
_CLASSES = bytes(
    97 if char.islower() else 65 if char.isupper() else 48 if char.isdigit() else 32 if char in b" \t\n,:;" else 33
    for char in (bytes([byte]) for byte in range(256))
)
# `_CLASSES` writes a, A, 0 or ! for each character. Plain words and dates then hold none of these.
_NOT_PLAIN = ("!a", "a!", "!A", "A!", "a0", "A0", "aA", "0a", "0A", "00000", "0000 ", "0000! ", "a" * 16)
_COST_OF_A_CANDIDATE = 20


class Page:
    """Holds a text and its views, each of which keeps the text's offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        narrow = text.encode("ascii", "replace")
        self.letters = narrow.translate(LETTERS).decode()
        """This view has ASCII letters in lower case, and a space for all else."""
        self.runs = narrow.translate(_RUNS).decode()
        """This view has an `x` for each character that a name or a token may hold, and a space for all else."""
        self.words = set(self.letters.split())
        self._budget = CREDENTIAL_CANDIDATES * _COST_OF_A_CANDIDATE

    def count_candidate(self) -> None:
        """Pays for a place that is read closely. A budget, unlike a clock, refuses the same files on every machine."""
        self.spend_budget(_COST_OF_A_CANDIDATE)

    def spend_budget(self, cost: int = 1) -> None:
        """Pays for a quick look at one place, and refuses the text once the budget is spent."""
        self._budget -= cost
        if self._budget < 0:
            raise UnreadableError(
                f"it has over {CREDENTIAL_CANDIDATES:,} places that may hold a credential, too many to screen"
            )

    def places(self, needle: str, view: str | None = None) -> list[int]:
        view, found = self.text if view is None else view, []
        start = view.find(needle)
        while start >= 0:
            self.spend_budget()
            found.append(start)
            start = view.find(needle, start + len(needle))
        return found

    def places_of_word(self, word: str) -> list[int]:
        letters, size = self.letters, len(word)
        starts = self.places(word, letters)
        return [at for at in starts if letters[at - 1 : at] in " " and letters[at + size : at + size + 1] in " "]

    def looks_random(self, start: int, end: int) -> bool:
        """Tells whether a letter follows a digit, or capitals stand too close for a name, as in any random value."""
        stretch = self._classes(start, end)
        return "0a" in stretch or "0A" in stretch or "aAA" in stretch or "aAaA" in stretch

    def is_plain_words(self, start: int, end: int) -> bool:
        stretch = self._classes(start, end) + " " * (end >= len(self.text))
        return not any(map(stretch.__contains__, _NOT_PLAIN))

    def has_a_digit(self, start: int, end: int) -> bool:
        return "0" in self._classes(start, end)

    def _classes(self, start: int, end: int) -> str:
        return self.text[start if start > 0 else 0 : end].encode("ascii", "replace").translate(_CLASSES).decode()

    def line_before(self, position: int, reach: int) -> str:
        return self.text[max(0, position - reach) : position].rpartition("\n")[2]
