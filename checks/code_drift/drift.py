"""What the parts of this check hand to each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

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
