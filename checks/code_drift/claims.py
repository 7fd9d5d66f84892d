"""What a note claims about the code, and what the parts of this check hand to each other."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from memtend.code.files import Code
from memtend.code.history import Step
from memtend.notes.document import Document
from memtend.notes.source import Edit


class Span(NamedTuple):
    """Offsets into a note's text."""

    start: int
    end: int


class Drift(NamedTuple):
    """Something that a note cites, which the code had and has lost."""

    rule: str
    note: Document
    cited: str
    places: Sequence[Span]
    """Each place where the note says so."""
    step: Step
    """What took it away."""
    path: str
    """Where it was."""
    cause: tuple[str, int] | None = None
    """In a change, the place in the changed code that is nearest to where it was."""
    now: str = ""
    """The new name, value, version or line."""
    now_in: str = ""
    """The file that has it."""
    remark: str = ""
    """What else is known of how things stand."""
    edits: Sequence[Edit] = ()
    """For a plain rename, what puts the new name into the note."""

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(sorted({self.note.source.line_at(place.start) for place in self.places}))


LONGEST_LINE = 500
"""A longer line of code is data, or minified."""
_INLINE_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)([^`]{1,400}?)\1(?!`)")


class Evidence(NamedTuple):
    """The last line that bore a claim out, and the step that took it away."""

    step: Step
    path: str
    line: str
    before: str
    """The whole file before that step."""


class Successor(NamedTuple):
    """What stands there now."""

    text: str = ""
    path: str = ""
    remark: str = ""
    source: str = ""
    """The line of code that `text` is taken from, which is screened for credentials before any of it is shown."""


@dataclass(frozen=True)
class Claim(ABC):
    """Equal claims of several notes are traced once."""

    text: str
    """As the note has it."""
    rule: ClassVar[str]
    is_found_by_words: ClassVar[bool] = True

    @property
    def words(self) -> Sequence[str]:
        """A line that makes the claim has one of these words, in any case."""
        return [max(re.findall(r"\w+", self.text, re.ASCII), key=len)]

    def concerns(self, path: str) -> bool:
        return True

    @abstractmethod
    def is_made_by(self, path: str, line: str, text: str) -> bool:
        """Whether this line of a file leaves no doubt that the claim was true. `text` is the whole file."""

    @abstractmethod
    def traces(self, path: str, text: str) -> Sequence[int]:
        """The offsets of whatever in a file may still bear the claim out. In doubt, it does."""

    def is_plainly_in(self, evidence: Evidence, path: str, text: str) -> bool:
        """Whether a file still bears it out in a way that no comment could, which saves lexing it."""
        return False

    def successor(self, evidence: Evidence, code: Code) -> Successor | None:
        """None if, on this closer look, there is nothing to report."""
        return Successor()

    def renamed(self, note: str, place: Span, evidence: Evidence, successor: Successor) -> str | None:
        """What to write in place of one of its mentions, if this is a plain rename."""
        return None


Cited = Iterator[tuple[Claim, Span]]


class Snippet(NamedTuple):
    """Text between backticks, or one line of a code block."""

    text: str
    start: int
    is_inline: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def snippets(note: Document) -> list[Snippet]:
    found = []
    spans = [(0, note.header.body_start, False)]
    spans += [(*note.source.span(block.line, block.end_line), block.kind == "code") for block in note.blocks]
    for start, end, is_code_block in spans:
        if is_code_block:
            lines = re.compile(r"\S.*").finditer(note.text, start, end)
            found += [Snippet(line[0], line.start(), False) for line in lines if len(line[0]) < LONGEST_LINE]
        else:
            found += [Snippet(code[2], code.start(2), True) for code in _INLINE_CODE.finditer(note.text, start, end)]
    return found


def line_around(text: str, offset: int) -> str:
    end = text.find("\n", offset)
    return text[text.rfind("\n", 0, offset) + 1 : end if end >= 0 else len(text)]


def offsets_of(word: str, text: str) -> list[int]:
    """Where it stands as a whole word."""
    found, at, inner = [], -1, "_-" if "-" in word else "_"
    while (at := text.find(word, at + 1)) >= 0:
        beside = text[at - 1 : at] if at else "", text[at + len(word) : at + len(word) + 1]
        if not any(char and char.isascii() and (char.isalnum() or char in inner) for char in beside):
            found.append(at)
    return found
