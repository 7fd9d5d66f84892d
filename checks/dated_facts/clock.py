"""Gives open work the time that it may stand, counted from when git says it was written."""

from __future__ import annotations

from dataclasses import replace

from memtend import limits
from memtend.checks.context import Context
from memtend.checks.rule import Clock, Finding
from memtend.notes.document import Document


def on_the_clock(finding: Finding, note: Document, context: Context) -> Finding:
    """It is `info` until it is overdue. A change is never blocked for it, and so does not ask git."""
    clock = Clock(context.settings.open_work_days)
    if not context.change and finding.block_lines:
        clock = replace(clock, written=context.ages.written(note, *finding.block_lines, finding.key))
        if len(note.text) > limits.DATED_CHARACTERS:
            context.own_code.unknown.add(f"{note.path} is too long to tell whether its open work is overdue.")
    finding = replace(finding, message=f"{finding.message} (open work {_state(clock, note, context)})", clock=clock)
    return finding if clock.is_overdue(context.today) else replace(finding, blocking=False, severity="info")


def _state(clock: Clock, note: Document, context: Context) -> str:
    if clock.due:
        return f"of {clock.written}, {'overdue since' if clock.is_overdue(context.today) else 'due by'} {clock.due}"
    if not (repo := context.own_code.repo):
        return "whose age is unknown outside git"
    if len(note.text) > limits.DATED_CHARACTERS:
        return f"whose age is unknown in a note of over {limits.DATED_CHARACTERS:,} characters"
    if repo.shallow and not context.change:
        return "whose age is unknown in this shallow clone"
    return f"that falls due {_days(clock.days)} after its commit"


def _days(days: int) -> str:
    return f"{days:,} day{'s' * (days != 1)}"
