"""Writes the queue, for a terminal and as a Markdown task list, and what a refresh did."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from memtend.edit.writer import STATE
from memtend.refresh_queue.order import PRIORITIES
from memtend.refresh_queue.refresh import COMMIT_MESSAGE, Refreshed
from memtend.refresh_queue.tasks import QUEUE, Queue, QueueEntry
from memtend.report.fix_text import edit_lines
from memtend.report.terminal import code_span, escape_unprintable, printable, runnable
from memtend.report.text import counts, finding_line, sections

SHORT_ID = 8
_SHOWN_FINDINGS = 20
_VERBS = {"added": "added", "renamed": "renamed", "described": "updated", "dropped": "dropped", "repeated": "dropped"}


def queue_lines(queue: Queue, rules: Sequence[str] | None, *, unfolded: bool) -> Iterator[str]:
    """Yields the queue's findings, or those of some rules, which are listed even if their priority is low."""
    findings = [finding for finding in queue.findings if not rules or finding.rule.id in rules]
    yield from sections(findings, unfolded=unfolded, with_low=bool(rules))
    set_aside = f" {len(queue.dismissed):,} dismissed (--dismissed lists them)." if queue.dismissed else ""
    yield f"Queue: {counts(findings)}.{set_aside}" if findings else f"The queue is empty.{set_aside}"
    if findings:
        yield runnable("To set one aside until its note changes: `memtend queue --dismiss RULE:PATH --reason TEXT`")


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
    return runnable(f"The queue has {counts(queue.findings)} ({STATE}/{QUEUE}). `memtend queue` lists it.")
