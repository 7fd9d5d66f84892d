"""The queue as a short list for a terminal, and as a Markdown task list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from memtend.refresh_queue.tasks import PRIORITIES, QueueEntry
from memtend.report.code_span import code
from memtend.report.command import runnable
from memtend.report.terminal import Style, count, paint, plain

_COLOURS: dict[str, Style] = {"high": "red", "normal": "yellow", "low": "cyan"}
SHORT_ID = 8
_PROOFS_SHOWN = 5


def queue_lines(shown: Sequence[QueueEntry], entries: Sequence[QueueEntry], dismissed: int) -> Iterator[str]:
    for position, entry in enumerate(shown):
        where = paint(f"{plain(entry.path)}:{entry.line}:", "bold")
        marks = f"{paint(entry.priority, _COLOURS[entry.priority])} {paint(entry.fingerprint[:SHORT_ID], 'dim')}"
        yield f"{where} {entry.rule}: {plain(entry.summary)} [{marks}]"
        yield from (f"  {plain(runnable(line))}" for line in _proof_lines(entry))
        if [following.action for following in shown[position + 1 : position + 2]] != [entry.action]:
            yield f"  {paint('→', 'green')} {plain(runnable(entry.action))}"
    set_aside = f" {dismissed:,} dismissed (--dismissed lists them)." if dismissed else ""
    if not entries:
        yield f"The queue is empty.{set_aside}"
        return
    yield ""
    if rest := Counter(entry.rule for entry in entries[len(shown) :]):
        by_rule = ", ".join(f"{number:,} {rule}" for rule, number in rest.most_common())
        yield f"Not shown: {by_rule}. Add --all, or --rule RULE."
    priorities = Counter(entry.priority for entry in entries)
    tally = ", ".join(f"{priorities[priority]:,} {priority}" for priority in PRIORITIES if priorities[priority])
    yield f"{count(len(entries), 'entry', 'entries')}: {tally}.{set_aside}"
    yield runnable("To set one aside until its topic changes: `memtend queue --dismiss ID --reason TEXT`")


def _proof_lines(entry: QueueEntry) -> list[str]:
    """What the summary had no room for."""
    if not entry.proofs or entry.evidence[0].endswith(entry.summary):
        return []
    rest = entry.count - _PROOFS_SHOWN
    lines = [f"line {line.removeprefix(f'{entry.path}:')}" for line in entry.evidence[:_PROOFS_SHOWN]]
    return lines + [f"{rest:,} more: `memtend check` lists them all"] * (rest > 0)


def task_list(entries: Sequence[QueueEntry]) -> Iterator[str]:
    yield "# Memory refresh queue"
    if not entries:
        yield "\nThe queue is empty."
    for priority in PRIORITIES:
        if chosen := [entry for entry in entries if entry.priority == priority]:
            yield f"\n## {priority.capitalize()} priority\n"
        for entry in chosen:
            yield f"- [ ] **{entry.rule}** in {code(entry.path)} (id {entry.fingerprint[:SHORT_ID]})"
            yield from (f"  - {code(evidence)}" for evidence in entry.evidence)
            yield f"  - Do: {code(entry.action)}"
            yield f"  - Done when: {entry.acceptance[0]}"
