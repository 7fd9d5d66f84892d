"""Reports each conflict once, with both of its lines and which is the newer."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from memtend.checks.context import Change, Context
from memtend.checks.duplicate_topic.conflicts.pairs import Line, Pair, conflicting_pairs
from memtend.checks.duplicate_topic.conflicts.statements import statements_of
from memtend.checks.duplicate_topic.conflicts.topic_states import listed_states, own_state
from memtend.checks.duplicate_topic.overlap import Corpus
from memtend.checks.duplicate_topic.rules import CONFLICTING_FACTS
from memtend.checks.rule import Finding
from memtend.stores.store import Store

_HINT = (
    "Find out which is true. `memtend fix replace PATH:LINE OLD NEW --apply` corrects the other, and "
    "`memtend fix remove` takes it out. If both are true, say where each holds."
)


def conflicts(store: Store, context: Context, corpus: Callable[[], Corpus]) -> Iterator[Finding]:
    """A change hears of it at the line that it wrote. Otherwise it is at the older line, the likelier to be wrong."""
    for pair in conflicting_pairs(store, context, corpus):
        newer, when = _newer_in_change(pair, context.change) if context.change else _newer_in_git(pair, context)
        here, there = pair[::-1] if (newer is pair[1]) == bool(context.change) and newer else pair
        if context.change and not context.in_focus([here.note]):
            here, there = there, here
        place = f"{'line ' if there.note is here.note else f'{there.note.path}:'}{there.statement.line}"
        age = f"{'this' if newer is here else 'that'} line is newer{when}" if newer else when
        message = f"“{here.statement.quote}”, but {place} says “{there.statement.quote}”{f'; {age}' if age else ''}"
        related = () if there.note is here.note else (there.note.path,)
        yield CONFLICTING_FACTS.finding(
            here.note.path, here.statement.line, message, _HINT, key=_key(pair), related=related
        )


def _key(pair: Pair) -> str:
    """The same from either side."""
    name = pair[0].statement.name or pair[1].note.stem
    return f"{name}: {' or '.join(sorted(line.statement.value for line in pair))}"


def _newer_in_change(pair: Pair, change: Change) -> tuple[Line | None, str]:
    """A commit does not wait for git's history: what it writes is the newer."""
    written = [line for line in pair if not _stood_before(line, change)]
    return (written[0], "") if len(written) == 1 else (None, "this change wrote both" if written else "")


def _stood_before(line: Line, change: Change) -> bool:
    if not (note := change.earlier(line.note)):
        return line.note.path in change.renamed.values()
    if note is line.note:
        return True
    stated = statements_of(note) if line.statement.name else [*listed_states(note), own_state(note)]
    return any(each and (each.quote, each.value) == (line.statement.quote, line.statement.value) for each in stated)


def _newer_in_git(pair: Pair, context: Context) -> tuple[Line | None, str]:
    mine, theirs = (context.ages.written_in(note, statement.line, statement.end_line) for note, statement in pair)
    if not mine or not theirs:
        return None, "git does not tell which is newer"
    if mine.number == theirs.number:
        return None, f"one commit wrote both, on {mine.day}" if mine.commit else "neither is committed"
    newer, step, earlier = (pair[0], mine, theirs) if mine.number < theirs.number else (pair[1], theirs, mine)
    return newer, f" ({step.day or 'not committed'}{f', against {earlier.day}' if earlier.day != step.day else ''})"
