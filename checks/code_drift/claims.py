"""Defines what a kind of claim must say of itself: how it is read from a note, and how it is tested against a tree."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import ClassVar, NamedTuple

from memtend.checks.code_drift.reading import CONFIG, Page, Span
from memtend.code.files import is_code, is_test, words_in
from memtend.code.history import History, Step
from memtend.code.views import Past, View
from memtend.text.paths import name_of

MOST_MENTIONS = 30


class Evidence(NamedTuple):
    """Says what in a tree bore a claim out."""

    path: str
    detail: str = ""
    """Each kind keeps here what it needs later, such as the line that declared a name."""


class Ending(NamedTuple):
    """Says how a claim stopped being true."""

    step: Step
    path: str
    detail: str
    before: str
    """This is the text of the file before that step."""
    history: History
    is_lagged: bool = False
    """The claim did not hold when it was written, but at some time near that."""


class Successor(NamedTuple):
    """Says what stands there now."""

    text: str = ""
    path: str = ""
    remark: str = ""
    source: str = ""
    """`text` is taken from this line of code, which is screened for credentials before any of it is shown."""
    rule: str = ""
    """It is set where the closer look calls for another rule than the kind's own."""
    unless_ignored: tuple[str, ...] = ()
    """Nothing is reported if git ignores any of these paths."""


Cited = Iterator[tuple["Claim", Span]]


@dataclass(frozen=True)
class Claim(ABC):
    """A claim is one thing that a note says of the code. Each kind says how it uses these fields."""

    text: str
    """A finding cites this."""
    name: str = ""
    value: str = ""
    within: tuple[str, ...] = ()
    """The claim is about these places alone. A folder ends in a slash, and a file is given by the end of its path."""
    beside: tuple[str, ...] = ()

    rule: ClassVar[str] = "maybe-drifted"
    doubt: ClassVar[str] = ""
    """This says why a claim of this kind is worth a reader's look, even where nothing proves it false."""
    is_removable: ClassVar[bool] = True
    """What ends it is a removal or a new value, and not an addition."""
    is_negative: ClassVar[bool] = False
    """It says that something is not there, so the words for what is gone do not excuse it."""
    was_never_there: ClassVar[bool] = False
    is_announced: ClassVar[bool] = True
    """A change that ends it is told so."""

    @classmethod
    @abstractmethod
    def read(cls, page: Page) -> Cited:
        """Yields the claims of this kind in a note."""

    @abstractmethod
    def holds(self, view: View) -> bool:
        """Tells whether a tree may bear the claim out. In doubt, it does."""

    @abstractmethod
    def evidence(self, view: View, tried: set[tuple[str, str | None]]) -> Evidence | None:
        """Returns what in a tree leaves no doubt that the claim is true. `tried` are versions of files to skip."""

    @property
    def words(self) -> Sequence[str]:
        """The code is searched for these words before the claim is tested."""
        return ()

    @property
    def triggers(self) -> Iterable[str]:
        """A change can alter the claim's truth only if it has one of these among its `triggers_of`."""
        return self.words

    @property
    def may_lag(self) -> bool:
        """Tells whether the claim counts if it held only near the time of writing, as from an outdated picture."""
        return self.is_removable

    def may_have_held(self, past: Past, today: View) -> bool:
        """Rules out, at little cost, a claim that no earlier tree can have borne out."""
        return True

    def last_lost(self, past: Past, is_new: bool) -> Step | None:
        """Returns the last step that ended the claim, however long ago, if the note can mean nothing else by it.

        More is taken for granted if the claim `is_new`, since its author is there to answer.
        """
        return None

    def dated_by(self, written: str) -> Sequence[str]:
        """The claim is as young as the last of these texts to come into the note."""
        return [written]

    def successor(self, end: Ending, today: View) -> Successor | None:
        """Says what stands there now, or returns None if a closer look leaves nothing to report."""
        return Successor()

    def renamed(self, note: Page, place: Span, end: Ending, successor: Successor) -> str | None:
        """Returns what to write in place of one of its mentions, if this is a plain rename."""
        return None

    def line_in(self, text: str, evidence: Evidence) -> int:
        """Returns the line of a file at which the evidence stands, or 0."""
        at = text.find(evidence.detail) if evidence.detail else -1
        return text.count("\n", 0, at) + 1 if at >= 0 else 0


class FileClaim(Claim):
    """A claim that the text of one file bears out."""

    @abstractmethod
    def made_by(self, path: str, text: str) -> str:
        """Returns the detail of a file that leaves no doubt that the claim is true, or ""."""

    def is_left_in(self, path: str, text: str) -> bool:
        """Tells whether a file may still bear the claim out. In doubt, it does."""
        return bool(self.made_by(path, text))

    def is_kept_by(self, path: str, text: str, detail: str) -> bool:
        """Tells whether a later version of a file bears the claim out as an earlier one did with this detail."""
        return bool(self.made_by(path, text))

    def concerns(self, path: str) -> bool:
        if self.is_placed:
            return f"/{path}".endswith(tuple(f"/{end}" for end in self.within))
        return not self.within or path.startswith(self.within)

    @cached_property
    def is_placed(self) -> bool:
        """Tells whether the note names the file that the claim is about."""
        return bool(self.within) and not self.within[0].endswith("/")

    @property
    def triggers(self) -> Iterable[str]:
        return [f"={name_of(path)}" for path in self.within] if self.is_placed else self.words

    def candidates(self, view: View) -> Iterable[str]:
        return dict.fromkeys(chain.from_iterable(map(view.holding, self.words)))

    def files(self, view: View) -> Iterator[str]:
        """Yields the files that may bear the claim out."""
        named = (path for end in self.within for path in view.paths.ending_in(end))
        paths = named if self.is_placed else self.candidates(view)
        return (path for path in paths if self.concerns(path) and view.is_file(path))

    def likeliest_files(self, view: View) -> list[str]:
        return sorted(self.files(view), key=_unlikeliness)

    def holds(self, view: View) -> bool:
        """A claim about a file that is gone holds, since the path is reported."""
        is_left = any(self.is_left_in(path, view.text(path)) for path in self.files(view))
        return is_left or (self.is_placed and not any(self.files(view)))

    def evidence(self, view: View, tried: set[tuple[str, str | None]]) -> Evidence | None:
        for path in self.likeliest_files(view):
            if self.is_placed and self.words and is_code(path) and path not in self.candidates(view):
                continue
            if (version := (path, view.blob_of(path))) not in tried:
                tried.add(version)
                if detail := self.made_by(path, view.text(path)):
                    return Evidence(path, detail)
        return None


@lru_cache(maxsize=50_000)
def _unlikeliness(path: str) -> tuple[bool, bool, int, str]:
    """A note means source before config, and both before tests."""
    return is_test(path), bool(CONFIG.search(path)), path.count("/"), path


def longest_word(text: str) -> list[str]:
    return [max(words_in(text), key=len, default="")]


def line_around(text: str, offset: int) -> str:
    end = text.find("\n", offset)
    return text[text.rfind("\n", 0, offset) + 1 : end if end >= 0 else len(text)]


def offsets_of(word: str, text: str) -> Iterator[int]:
    """Yields where a word stands as a whole."""
    at, inner = -1, "_-" if "-" in word else "_"
    while word and (at := text.find(word, at + 1)) >= 0:
        beside = text[at - 1 : at] if at else "", text[at + len(word) : at + len(word) + 1]
        if not any(char and char.isascii() and (char.isalnum() or char in inner) for char in beside):
            yield at


def first_offsets_of(word: str, text: str) -> list[int]:
    """Returns the first few places of a word, among which any declaration of it is looked for."""
    return list(islice(offsets_of(word, text), MOST_MENTIONS))


def has_word(word: str, text: str) -> bool:
    return next(offsets_of(word, text), None) is not None
