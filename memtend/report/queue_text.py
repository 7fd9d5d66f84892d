"""The queue, for a terminal and as a Markdown task list, and what a refresh did."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from memtend.edit.writer import STATE
from memtend.refresh_queue.refresh import COMMIT_MESSAGE, Refreshed
from memtend.refresh_queue.tasks import PRIORITIES, QUEUE, Queue, QueueEntry
from memtend.report.fix_text import edit_lines
from memtend.report.terminal import (
    Style,
    code_span,
    count,
    escape_unprintable,
    hint_line,
    paint,
    printable,
    runnable,
    tally,
)
from memtend.report.text import finding_line

_COLOURS: dict[str, Style] = {"high": "red", "normal": "yellow", "low": "cyan"}
SHORT_ID = 8
_SHOWN_PROOFS = 5
_SHOWN_FINDINGS = 20
_VERBS = {"added": "added", "renamed": "renamed", "described": "updated", "dropped": "dropped", "repeated": "dropped"}


def queue_lines(shown: Sequence[QueueEntry], entries: Sequence[QueueEntry], dismissed: int) -> Iterator[str]:
    for position, entry in enumerate(shown):
        where = paint(f"{entry.path}:{entry.line}:", "bold")
        marks = f"{paint(entry.priority, _COLOURS[entry.priority])} {paint(entry.fingerprint[:SHORT_ID], 'dim')}"
        yield f"{where} {entry.rule}: {escape_unprintable(entry.summary)} [{marks}]"
        yield from (f"  {printable(line)}" for line in _proof_lines(entry))
        if [following.action for following in shown[position + 1 : position + 2]] != [entry.action]:
            yield hint_line(entry.action)
    set_aside = f" {dismissed:,} dismissed (--dismissed lists them)." if dismissed else ""
    if not entries:
        yield f"The queue is empty.{set_aside}"
        return
    yield ""
    if rest := tally(entry.rule for entry in entries[len(shown) :]):
        yield f"Not shown: {rest}. Add --all, or --rule RULE."
    priorities = Counter(entry.priority for entry in entries)
    counts = ", ".join(f"{priorities[priority]:,} {priority}" for priority in PRIORITIES if priorities[priority])
    yield f"{count(len(entries), 'entry', 'entries')}: {counts}.{set_aside}"
    yield runnable("To set one aside until its topic changes: `memtend queue --dismiss ID --reason TEXT`")


def _proof_lines(entry: QueueEntry) -> list[str]:
    """The proofs of drift that the entry's summary had no room for."""
    if not entry.proofs or entry.evidence[0].endswith(entry.summary):
        return []
    rest = entry.count - _SHOWN_PROOFS
    lines = [f"line {line.removeprefix(f'{entry.path}:')}" for line in entry.evidence[:_SHOWN_PROOFS]]
    return lines + [f"{rest:,} more: `memtend check` lists them all"] * (rest > 0)


def task_list(entries: Sequence[QueueEntry]) -> Iterator[str]:
    yield "# Memory refresh queue"
    if not entries:
        yield "\nThe queue is empty."
    for priority in PRIORITIES:
        if chosen := [entry for entry in entries if entry.priority == priority]:
            yield f"\n## {priority.capitalize()} priority\n"
        for entry in chosen:
            yield f"- [ ] **{entry.rule}** in {code_span(entry.path)} (id {entry.fingerprint[:SHORT_ID]})"
            yield from (f"  - {code_span(evidence)}" for evidence in entry.evidence)
            yield f"  - Do: {code_span(entry.action)}"
            yield f"  - Done when: {entry.acceptance[0]}"


def refresh_lines(done: Refreshed) -> Iterator[str]:
    yield from edit_lines(done.edited) if done.edited else ()
    for path in done.in_conflict:
        yield printable(f"{path} is in conflict, so it was left alone. Resolve that, then run `memtend refresh`.")
    if done.left:
        yield "Left as it is, because fixing it takes judgement:"
        yield from map(finding_line, list(done.left)[:_SHOWN_FINDINGS])
    elif not done.fixes and not done.in_conflict:
        yield "The index is up to date."
    if done.commit:
        yield f"Committed the index as {done.commit[:12]}."
    elif done.why_uncommitted:
        yield f"Not committed: {done.why_uncommitted}."
    if not (done.edited and done.edited.dry_run):
        yield _queue_line(done.queue)


def after_merge_lines(done: Refreshed) -> Iterator[str]:
    """This is printed on every pull, so it is short, and empty when there was nothing to do."""
    paths = escape_unprintable(shlex.join(done.written))
    counts = ", ".join(f"{n} {word}" for word, n in Counter(_VERBS[fix.kind] for fix in done.fixes).items())
    if done.commit:
        yield f"memtend: refreshed and committed {paths} (lines: {counts})."
    elif done.written:
        why = f" Not committed: {done.why_uncommitted}." if done.why_uncommitted else ""
        commit = f"git add {paths} && git commit -m {shlex.quote(COMMIT_MESSAGE)} {paths}"
        yield f"memtend: refreshed the index (lines: {counts}).{why} Commit it before the next pull: {commit}"
    if done.skipped:
        why = f"{', '.join(done.skipped)} has uncommitted edits"
        yield printable(f"memtend: {why}, so it was left alone. Run `memtend refresh` to fix it.")


def _queue_line(queue: Queue) -> str:
    if not queue.entries:
        return f"The queue is empty ({STATE}/{QUEUE})."
    high = sum(entry.priority == "high" for entry in queue.entries)
    size = count(len(queue.entries), "entry", "entries") + (f", {high:,} of high priority" if high else "")
    return runnable(f"The queue has {size} ({STATE}/{QUEUE}). `memtend queue` lists it.")
