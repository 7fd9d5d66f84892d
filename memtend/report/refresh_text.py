"""What a refresh or a fix did to the index, as text."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator

from memtend.edit.writer import STATE
from memtend.refresh_queue.refresh import COMMIT_MESSAGE, Refreshed
from memtend.refresh_queue.tasks import QUEUE, Queue
from memtend.report.command import runnable
from memtend.report.fix_text import edit_lines
from memtend.report.terminal import count, plain
from memtend.report.text import finding_line

_SHOWN = 20
_TALLIES = {"added": "added", "renamed": "renamed", "described": "updated", "dropped": "dropped", "repeated": "dropped"}


def refresh_lines(done: Refreshed) -> Iterator[str]:
    yield from edit_lines(done.edited) if done.edited else ()
    for path in done.in_conflict:
        yield runnable(f"{plain(path)} is in conflict, so it was left alone. Resolve that, then run `memtend refresh`.")
    if done.left:
        yield "Left as it is, because fixing it takes judgement:"
        yield from map(finding_line, list(done.left)[:_SHOWN])
    elif not done.fixes and not done.in_conflict:
        yield "The index is up to date."
    if done.commit:
        yield f"Committed the index as {done.commit[:12]}."
    elif done.why_uncommitted:
        yield f"Not committed: {done.why_uncommitted}."
    if not (done.edited and done.edited.dry_run):
        yield _queue_line(done.queue)


def after_merge_lines(done: Refreshed) -> Iterator[str]:
    """One line, and none when there is nothing to do: this is printed on every pull."""
    paths = plain(shlex.join(done.written))
    tally = ", ".join(f"{n} {word}" for word, n in Counter(_TALLIES[fix.kind] for fix in done.fixes).items())
    if done.commit:
        yield f"memtend: refreshed and committed {paths} (lines: {tally})."
    elif done.written:
        why = f" Not committed: {done.why_uncommitted}." if done.why_uncommitted else ""
        commit = f"git add {paths} && git commit -m {shlex.quote(COMMIT_MESSAGE)} {paths}"
        yield f"memtend: refreshed the index (lines: {tally}).{why} Commit it before the next pull: {commit}"
    if done.skipped:
        skipped = plain(", ".join(done.skipped))
        yield runnable(
            f"memtend: {skipped} has uncommitted edits, so it was left alone. Run `memtend refresh` to fix it."
        )


def _queue_line(queue: Queue) -> str:
    if not queue.entries:
        return f"The queue is empty ({STATE}/{QUEUE})."
    high = sum(entry.priority == "high" for entry in queue.entries)
    size = count(len(queue.entries), "entry", "entries") + (f", {high:,} of high priority" if high else "")
    return runnable(f"The queue has {size} ({STATE}/{QUEUE}). `memtend queue` lists it.")
