"""Writes what needs doing: the queue, the facts to check and the plans for undated topics, and what a refresh did."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from memtend.checks.rule import excerpt
from memtend.edit.writer import STATE
from memtend.refresh_queue.order import PRIORITIES
from memtend.refresh_queue.tasks import QUEUE, Dismissal, Queue, QueueEntry
from memtend.refresh_queue.to_verify import FactsToCheck, FactToCheck
from memtend.report.edit_text import edit_lines
from memtend.report.terminal import code_span, count, escape_unprintable, folded, printable, runnable, tally
from memtend.report.text import counts, finding_line, sections

if TYPE_CHECKING:
    from memtend.edit.fixes.frontmatter import Proposal
    from memtend.edit.plan import Edited, Note
    from memtend.refresh_queue.refresh import Refreshed

_SHORT_ID = 8
_SHOWN_FINDINGS = 20
_SHOWN_PLANS = 10
_NOTES_NAMED = 12
_LONGEST_FACT = 1_200
_LONGEST_DIFF = 40
_HEADINGS = {
    "check-again": "The evidence has changed since these were verified:",
    "false": "The code contradicts these:",
    "never-checked": "These were never checked:",
}
_HOW_TO_GO_ON = (
    "Read the code that each fact is about. Then do one of these:",
    "  If it holds, `memtend verify PATH:LINE --holds FILE:FIRST-LAST` records that. `--record -` takes many at once.",
    "  If it is false, `memtend fix replace PATH:LINE OLD NEW --evidence FILE:FIRST-LAST --apply` corrects it.",
    "  If its subject is gone, `memtend fix remove PATH:LINE --apply` takes it out.",
)
_VERBS = {"added": "added", "renamed": "renamed", "described": "updated", "dropped": "dropped", "repeated": "dropped"}


def queue_lines(queue: Queue, rules: Sequence[str] | None, *, unfolded: bool) -> Iterator[str]:
    """Yields the queue's findings, or those of some rules, which are listed even if their priority is low."""
    findings = [finding for finding in queue.findings if not rules or finding.rule.id in rules]
    yield from sections(findings, unfolded=unfolded, with_low=bool(rules))
    set_aside = f" {len(queue.dismissed):,} dismissed (--dismissed lists them)." if queue.dismissed else ""
    yield f"Queue: {counts(findings)}.{set_aside}" if findings else f"The queue is empty.{set_aside}"
    if findings:
        yield runnable("To set one aside until its note changes: `memtend queue --dismiss RULE:PATH --reason TEXT`")


def dismissed_lines(entries: Sequence[QueueEntry], dismissals: Mapping[str, Dismissal]) -> list[str]:
    pairs = ((entry, dismissals[entry.key]) for entry in entries)
    lines = [f"{entry.fingerprint[:_SHORT_ID]} {entry.key}: {why.reason} ({why.day})" for entry, why in pairs]
    return list(map(escape_unprintable, lines)) or ["No entry is dismissed."]


def task_list(entries: Sequence[QueueEntry]) -> Iterator[str]:
    yield "# Memory refresh queue"
    if not entries:
        yield "\nThe queue is empty."
    for priority in PRIORITIES:
        if chosen := [entry for entry in entries if entry.priority == priority]:
            yield f"\n## {priority.capitalize()} priority\n"
        for entry in chosen:
            yield f"- [ ] **{entry.rule}** in {code_span(entry.path)} (id {entry.fingerprint[:_SHORT_ID]})"
            yield from (f"  - {code_span(evidence)}" for evidence in entry.evidence)
            yield f"  - Do: {code_span(entry.action)}"
            yield f"  - Done when: {entry.acceptance[0]}"


def refresh_lines(done: Refreshed) -> Iterator[str]:
    yield from edit_lines(done.edited) if done.edited else ()
    for path in done.in_conflict:
        yield printable(f"{path} is in conflict, so it was left alone. Resolve that, then run `memtend refresh`.")
    if done.left:
        yield "Left as it is, because fixing it takes judgement:"
        yield from folded([*map(finding_line, done.left)], _SHOWN_FINDINGS, "`memtend queue --all` lists them")
    elif not done.fixes and not done.in_conflict:
        yield "The index is up to date."
    if done.commit:
        yield f"Committed the index as {done.commit[:12]}."
    elif done.why_uncommitted:
        yield f"Not committed: {done.why_uncommitted}."
    if not (done.edited and done.edited.dry_run):
        listed = f"has {counts(done.queue.findings)} ({STATE}/{QUEUE}). `memtend queue` lists it."
        yield runnable(f"The queue {listed}") if done.queue.entries else f"The queue is empty ({STATE}/{QUEUE})."


def after_merge_lines(done: Refreshed) -> Iterator[str]:
    """This is printed on every pull, so it is short, and empty when there was nothing to do."""
    from memtend.refresh_queue.refresh import COMMIT_MESSAGE

    paths = escape_unprintable(shlex.join(done.written))
    changes = tally(_VERBS[fix.kind] for fix in done.fixes)
    if done.commit:
        yield f"memtend: refreshed and committed {paths} (lines: {changes})."
    elif done.written:
        why = f" Not committed: {done.why_uncommitted}." if done.why_uncommitted else ""
        commit = f"git add {paths} && git commit -m {shlex.quote(COMMIT_MESSAGE)} {paths}"
        yield f"memtend: refreshed the index (lines: {changes}).{why} Commit it before the next pull: {commit}"
    if done.skipped:
        why = f"{', '.join(done.skipped)} has uncommitted edits"
        yield printable(f"memtend: {why}, so it was left alone. Run `memtend refresh` to fix it.")


def proposal_lines(proposals: Sequence[Proposal], *, unfolded: bool) -> Iterator[str]:
    yield from folded(list(map(_proposal_text, proposals)), None if unfolded else _SHOWN_PLANS)
    blocked = sum(bool(proposal.blockers) for proposal in proposals)
    summary = f"{count(len(proposals), 'plan')}, {blocked:,} blocked. Nothing was written."
    yield summary if proposals else "Nothing to plan: no finding is about a topic's dates or sources."


def _proposal_text(proposal: Proposal) -> str:
    fields = ", ".join(f"{key}: {value}" for key, value in proposal.candidate_fields.items())
    rows = {"fields:": fields, "blocked:": "; ".join(proposal.blockers), "next:": proposal.next}
    heading = f"{proposal.path}:{proposal.line}: {proposal.rule}: {proposal.message}"
    return "\n".join(map(printable, [heading, *(f"  {name:<9}{text}" for name, text in rows.items() if text)]))


def verify_record(listed: FactsToCheck) -> dict[str, Any]:
    facts = [fact._asdict() | {"changed": [each._asdict() for each in fact.changed]} for fact in listed.facts]
    return {"facts": facts, "rest": dict(listed.rest), "unknown": listed.unknown}


def recorded_lines(edited: Edited, skipped: Sequence[Note]) -> Iterator[str]:
    """Of many facts, it names only those whose findings are now settled. A step about a whole file is always told."""
    is_short = len(edited.plan.steps) <= _NOTES_NAMED or edited.dry_run
    steps = [step for step in edited.plan.steps if is_short or not step.line or step.text.endswith("of its findings")]
    yield from (escape_unprintable(str(note)) for note in (*steps, *skipped))
    yield edited.plan.summary if edited.plan.summary and not edited.dry_run else "Nothing was recorded."


def verify_lines(listed: FactsToCheck) -> Iterator[str]:
    for state, heading in _HEADINGS.items():
        if lines := [line for fact in listed.facts if fact.state == state for line in _fact_lines(fact)]:
            yield from map(escape_unprintable, [heading, *lines, ""])
    yield from map(escape_unprintable, listed.unknown)
    if notes := Counter(listed.rest).most_common():
        total = sum(listed.rest.values())
        yield runnable(f"{total:,} more to check. `memtend verify PATH --all` lists all those of one note:")
        yield from (f"  {number:>5,}  {escape_unprintable(path)}" for path, number in notes[:_NOTES_NAMED])
        if others := notes[_NOTES_NAMED:]:
            yield f"  {sum(number for _, number in others):>5,}  in {count(len(others), 'more note')}"
    yield from map(runnable, _HOW_TO_GO_ON if listed.facts else ["No fact is left to check."])


def _fact_lines(fact: FactToCheck) -> Iterator[str]:
    yield f"{fact.path}:{fact.line}: {excerpt(fact.fact, _LONGEST_FACT)}"
    yield from (f"    {reason}" for reason in fact.reasons)
    for was, now, shown in fact.changed:
        yield f"    {was} " + ("is gone." if not now else "has changed:" if now == was else f"has changed, now {now}:")
        yield from (f"      {line.expandtabs(4)}" for line in shown[:_LONGEST_DIFF])
        if len(shown) > _LONGEST_DIFF:
            yield f"      … and {len(shown) - _LONGEST_DIFF:,} more lines"
    if fact.unchanged:
        yield f"    Unchanged: {' '.join(fact.unchanged)}"
    if fact.places:
        yield f"    See {', '.join(fact.places)}"
