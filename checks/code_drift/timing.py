"""Tells whether a note said something before the code lost it. What was written later is about something else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from memtend.checks.context import Context
from memtend.code.files import Code
from memtend.code.history import FileChange, Step
from memtend.notes.document import Document, is_markdown
from memtend.stores.store import Store

Order = Literal["before", "unsure", "after"]
_COMMITTED_WITHIN = 2 * 24 * 3600
"""A note is written while the work goes on, and committed with it or some time after."""


class Timing:
    def __init__(self, store: Store, context: Context, code: Code) -> None:
        self._store, self._context, self._code = store, context, code
        # Notes that live apart have a history of their own, or none.
        self._notes = context.own_code if code.is_apart else code
        self._texts: dict[tuple[str, str], str] = {}

    @cached_property
    def steps(self) -> list[Step]:
        """Those steps of the code that may have come after a note."""
        steps = list(self._code.history.steps)
        if self._context.change:
            return steps
        first, notes = self._first_step_of_store, self._store.current_notes
        return self._steps_from(min(self._time(first, note) for note in notes), first.number, steps)

    def steps_since(self, sayings: Iterable[tuple[Document, str]]) -> list[Step]:
        """Fewer of them, where each of these words came into its note later."""
        start, last = float("inf"), -1
        for note, words in sayings:
            written = self._written(note.path, " ".join(words.split()))
            if written is None or written is self._first_step_of_store:
                return self.steps
            start, last = min(start, self._time(written, note)), max(last, written.number)
        return self._steps_from(start, last, self.steps)

    def _steps_from(self, start: float, last: int, steps: Sequence[Step]) -> list[Step]:
        history, last = self._code.history, -1 if self._code.is_apart else last
        # An older commit comes after a note if its branch was merged later.
        later = {step.number for step in history.after(history.steps[last].commit) or ()} if last > 0 else set()
        later.update(range(last + 1))
        return [step for step in steps if step.number in later or step.time >= start - _COMMITTED_WITHIN]

    def _time(self, written: Step, note: Document) -> float:
        return written.time if written.commit else self._notes.modified(note.path)

    @cached_property
    def _first_step_of_store(self) -> Step:
        """Under any earlier folder too."""
        history = self._notes.history
        names = {path.rpartition("/")[2] for path in self._store.documents if is_markdown(path)}
        paths = [path for path in history.removals if path.rpartition("/")[2] in names - {"README.md"}]
        firsts = (history.revisions[p][-1].step for p in (*self._store.documents, *paths) if p in history.revisions)
        return max(firsts, key=lambda step: step.number, default=history.steps[0])

    def order(self, note: Document, words: str, removal: Step) -> Order:
        """When the note came to hold these words, against the step that made them false."""
        written = self._written(note.path, " ".join(words.split()))
        if written is None:
            return "before"
        if self._context.change:
            return "unsure"
        time = self._time(written, note)
        if self._code.is_apart:
            is_before = time < removal.time + 1  # Git counts whole seconds.
        else:
            is_before = written is not removal and not self._code.history.leads_to(removal, written)
        if is_before:
            return "before"
        return "unsure" if time - removal.time <= _COMMITTED_WITHIN else "after"

    def _written(self, path: str, words: str) -> Step | None:
        """The step that put the words there, through moves between notes. None if they are older than all steps."""
        history, after = self._notes.history, -1
        while path in history.revisions:
            for step, change in history.revisions[path]:
                if step.number > after and self._adds(change, words):
                    break
            else:
                return None
            moves = (other for other in step.changes if other.old_blob and self._drops(other, words))
            if not (source := next(moves, None)):
                return step
            path, after = source.path, step.number
        return None if self._context.change else history.steps[0]

    def _adds(self, change: FileChange, words: str) -> bool:
        return words not in self._before(change) and words in self._after(change)

    def _drops(self, change: FileChange, words: str) -> bool:
        return is_markdown(change.path) and self._before(change).count(words) > self._after(change).count(words)

    def _before(self, change: FileChange) -> str:
        return self._text(change.path, change.old_blob) if change.old_blob else ""

    def _after(self, change: FileChange) -> str:
        return "" if change.status == "D" else self._text(change.path, change.blob)

    def _text(self, path: str, blob: str) -> str:
        """On one line, so that wrapping it anew writes nothing. It is only compared, and never shown."""
        if (path, blob) not in self._texts:
            self._texts[path, blob] = " ".join(self._notes.text(path, blob).split())
        return self._texts[path, blob]
