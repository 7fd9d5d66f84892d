"""Finds verified facts whose evidence has changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from shlex import quote
from typing import TYPE_CHECKING

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.stores.store import Store

if TYPE_CHECKING:
    from memtend.code.evidence import Evidence, EvidenceReader

EVIDENCE_CHANGED = Rule(
    "evidence-changed",
    "code-drift",
    summary="A verified fact whose evidence in the code has changed since",
    why="Code can change what it does and keep every name. About one in four of these facts has become false, so the "
    "finding asks for another look, and neither blocks nor holds the verdict.",
    action="`memtend verify` shows what changed. Then correct the fact, or record that it still holds.",
    acceptance="The fact is corrected or removed, or `memtend verify PATH:LINE --holds EVIDENCE` has recorded it anew.",
    announced=True,
    counts_in_any_layout=True,
)


def changed_evidence(store: Store, context: Context) -> Iterator[Finding]:
    """When a change is checked, only the evidence in its files is tested."""
    if not (records := context.records):
        return
    reader, change = records.reader(store), context.change
    if not change:
        facts = records.by_fact
        reader.follow_moves({each.path for record in records.all for each in record.evidence if each.first})
    elif reader.code.is_apart:
        return
    else:
        affected = records.affected_by((context.focus or frozenset()) | change.removed, reader)
        # No note is read unless some evidence has changed.
        doubted = {record.fact for record in affected if not reader.all_hold(record.evidence)}
        facts = records.matched(record for record in affected if record.fact in doubted)
    context.own_code.unknown.update(records.problems)
    for fact, own in facts.items():
        is_wanted = change or context.focus is None or fact.path in context.focus
        if is_wanted and records.store_of[fact.path] is store and (changed := records.changed_evidence(fact, own)):
            more = f"; {len(changed)} pieces of its evidence have changed in all" if len(changed) > 1 else ""
            message = f"“{excerpt(fact.text, 60)}” rests on {_what_changed(changed[0], reader)}{more}"
            hint = f"`memtend verify {quote(fact.path)}` shows what changed. Correct the fact, or record that it holds."
            finding = EVIDENCE_CHANGED.finding(fact.path, fact.line, message, hint, key=fact.text)
            yield replace(
                finding,
                lines=tuple(range(fact.line, fact.end_line + 1)),
                related=tuple(dict.fromkeys(each.path for each in changed)),
                cause=_place_today(changed[0], reader) if change else None,
            )


def _what_changed(evidence: Evidence, reader: EvidenceReader) -> str:
    if evidence.first and (path := reader.path_today(evidence)):
        return f"lines of {path}, which have changed"
    return f"the list {evidence}, which has changed" if evidence.is_glob else f"{evidence.path}, which is not there now"


def _place_today(evidence: Evidence, reader: EvidenceReader) -> tuple[str, int] | None:
    if evidence.first and (path := reader.path_today(evidence)):
        return path, reader.likeliest_line(evidence)
    return None
