"""Plans the records which say that facts were checked against the code, and hold."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memtend.checks.rule import excerpt
from memtend.code.evidence import Evidence
from memtend.code.records import Fact, Record, fact_at, facts_of, written
from memtend.edit.meaning import at_the_end
from memtend.edit.plan import Edited, Note, Plan
from memtend.edit.runner import run_edit
from memtend.edit.screening import masked
from memtend.errors import MemtendError, UnreadableError
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import CHECKS_OF_TRUTH, settling_digest
from memtend.git.trees import file_behind
from memtend.stores.settings import EVIDENCE
from memtend.stores.workspace import Workspace
from memtend.text.paths import resolved

_ATTRIBUTES = ".gitattributes"
# Git has this driver built in. Keeping both sides is safe here, since a record that no longer holds counts for nothing.
_MERGE_BY_UNION = f"/{EVIDENCE} merge=union\n"
_RECORD_FORM = 'each record has the form {"path": "CLAUDE.md", "line": 7, "evidence": ["src/app.py:40-58"]}'


class Verdict(NamedTuple):
    """Says that the fact at a line of a note holds, and on what."""

    path: str
    line: int
    evidence: Sequence[str] = ()


def read_verdicts(text: str, source: str) -> tuple[list[Verdict], list[Note]]:
    """Reads a JSON object from each line, and returns the bad lines apart."""
    verdicts, bad = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            verdicts += [as_verdict(json.loads(line))] if line.strip() else []
        except (ValueError, RecursionError, MemtendError) as error:
            why = error if isinstance(error, MemtendError) else f"it is not JSON; {_RECORD_FORM}"
            bad.append(Note(source, number, f"this is no record: {why}"))
    return verdicts, bad


def as_verdict(record: object) -> Verdict:
    """Refuses an unknown key too, since `"holds": false` or a misspelt `evidence` must not be recorded as holding."""
    if not isinstance(record, Mapping):
        raise MemtendError(
            f"it is {'a list, not one record' if isinstance(record, list) else 'no object'}; {_RECORD_FORM}"
        )
    evidence, unknown = record.get("evidence", []), ", ".join(str(key) for key in record if key not in Verdict._fields)
    faults = {
        f"the key `{unknown and excerpt(masked(unknown))}` is unknown": unknown,
        "`path` is not a string": not isinstance(record.get("path"), str),
        "`line` is not a whole number": type(record.get("line")) is not int,
        "`evidence` is not a list of strings": type(evidence) not in (list, tuple) or {*map(type, evidence)} - {str},
    }
    if fault := next(filter(faults.get, faults), None):
        raise MemtendError(f"{fault}; {_RECORD_FORM}")
    return Verdict(**record)


def record_verdicts(workspace: Workspace, verdicts: Sequence[Verdict], today: date, *, dry_run: bool) -> Edited:
    return run_edit(workspace, "verify", lambda plan: _add_records(plan, verdicts), today, dry_run=dry_run)


def _add_records(plan: Plan, verdicts: Iterable[Verdict], *, settles: bool = True) -> None:
    """Replaces the records of these facts, and drops those of facts that are gone. A bad verdict goes to `left`."""
    snapshot, today = plan.before, plan.today
    snapshot.require_stores()
    records, evidence, refused = snapshot.records, defaultdict[Fact, list[Evidence]](list), set()
    by_fact = dict(records.by_fact)  # This reads the file, which tells whether it can be read.
    if records.is_unreadable:
        raise MemtendError(f"{records.problems[0]} Nothing was recorded")
    for verdict in verdicts:
        fact = None
        try:
            fact = _fact_of(snapshot, verdict)
            evidence[fact] += [_take(snapshot, fact, each) for each in verdict.evidence]
        except MemtendError as error:
            plan.leave(masked(verdict.path, snapshot.settings), verdict.line, f"not recorded: {error}")
            refused.add(fact)
    # A fact with only a part of its evidence would pass for verified.
    accepted = {fact: tuple(dict.fromkeys(own)) for fact, own in evidence.items() if fact not in refused}
    if not accepted:
        return
    settled = _findings_to_settle(snapshot, accepted if settles else (), today)
    for fact, own in accepted.items():
        reader = records.reader(records.store_of[fact.path])
        own = own or next((old.evidence for old in by_fact.get(fact, ()) if reader.all_hold(old.evidence)), ())
        by_fact[fact] = [Record(fact.id, fact.context, str(today), fact.path, tuple(sorted(settled[fact])), own)]
        basis = f"on {', '.join(map(str, own))}" if own else "with no evidence, so no change to the code can reopen it"
        findings = f"; this settles {len(settled[fact])} of its findings" * bool(settled[fact])
        plan.say(fact.path, fact.line, f"“{excerpt(fact.text, 50)}” holds, {basis}{findings}")
    kept = [each._replace(path=fact.path, context=fact.context) for fact, own in by_fact.items() for each in own]
    # A note that this clone cannot read, or leaves out, may still have its facts.
    notes = filter(None, map(snapshot.file, {each.path for each in records.all}))
    unread = {note.path for note in notes if note.path not in records.store_of or note.error}
    _write_records(plan, [*kept, *(each for each in records.all if each.path in unread)])
    facts = "facts hold" if len(accepted) > 1 else "fact holds"
    plan.summary = f"Recorded in {EVIDENCE} that {len(accepted):,} {facts}."
    if plan.put(_merge_attribute(snapshot)):
        plan.summary += f" Commit it with {_ATTRIBUTES}, which now tells git how to merge it."


def add_evidence(plan: Plan, path: str, lines: Iterable[int], evidence: Sequence[str]) -> None:
    """Adds to a plan the records of facts that it writes. They settle nothing, so their writer still hears of drift."""
    recorded = Plan(plan.after, plan.today)
    _add_records(recorded, [Verdict(path, line, evidence) for line in lines], settles=False)
    if recorded.left:
        raise MemtendError(f"nothing was written, since the evidence was {recorded.left[0].text}")
    plan.put(recorded.files)
    plan.summary = recorded.summary


def carry_records(plan: Plan) -> None:
    """Keeps the records of facts in which a plan only renames something, since those still say the same."""
    if EVIDENCE not in plan.before.tree.paths:
        return
    records, moved = plan.before.records, dict[Record, Record]()
    for path in plan.files:
        old, new = facts_of(plan.before.loader.document(plan.before.tree, path)), facts_of(plan.note(path))
        for was, now in zip(old, new, strict=True) if len(old) == len(new) else ():
            own = records.by_fact.get(was, ()) if was != now else ()
            moved |= {each: each._replace(fact=now.id, context=now.context, path=path) for each in own}
    if moved:
        still_used = {each for fact, own in records.by_fact.items() if fact.path not in plan.files for each in own}
        _write_records(plan, [*(moved.get(each, each) for each in records.all), *still_used])


def _write_records(plan: Plan, records: list[Record]) -> None:
    plan.put({EVIDENCE: written(records)})
    plan.steps += (Note(EVIDENCE, 0, "its damaged lines are dropped") for _ in plan.before.records.problems)


def _fact_of(snapshot: Snapshot, verdict: Verdict) -> Fact:
    path, stores = resolved("", verdict.path), snapshot.records.store_of
    if path not in stores and path in snapshot.tree.paths:
        path = file_behind(snapshot.tree, path) or path
    if path not in stores:
        raise MemtendError("that is no note of any store here")
    note = stores[path].documents[path]
    if not (fact := fact_at(note, verdict.line)):
        raise MemtendError(note.error or "no fact stands on that line; `memtend verify` gives each fact's line")
    return fact


def _take(snapshot: Snapshot, fact: Fact, named: str) -> Evidence:
    reader = snapshot.records.reader(snapshot.records.store_of[fact.path])
    try:
        if masked(named, snapshot.settings) != named or snapshot.loader.masked(named) != named:
            raise UnreadableError("it holds a credential")
        evidence = reader.take(named, fact.text)
        if evidence.path == fact.path and not reader.code.is_apart:
            raise UnreadableError("that is the note itself, which proves nothing")
    except MemtendError as error:
        raise MemtendError(f"{snapshot.loader.masked(masked(named, snapshot.settings))}: {error}") from None
    return evidence


def _findings_to_settle(snapshot: Snapshot, facts: Iterable[Fact], today: date) -> dict[Fact | None, set[str]]:
    settled: dict[Fact | None, set[str]] = defaultdict(set)
    notes = frozenset(fact.path for fact in facts)
    for finding in run_checks(snapshot, today, CHECKS_OF_TRUTH, notes, settles=False) if notes else ():
        if (mark := settling_digest(finding)) and (note := snapshot.document(finding.path)):
            for line in finding.lines or [finding.line]:
                settled[fact_at(note, line)].add(mark)
    return settled


def _merge_attribute(snapshot: Snapshot) -> dict[str, bytes]:
    """With its first record, a repo is told how to merge them. The line is tracked, so it holds in every clone."""
    repo, tree, file = snapshot.workspace.repo, snapshot.tree, snapshot.file(_ATTRIBUTES)
    is_left_alone = file and (file.error or EVIDENCE in file.text or tree.symlink(_ATTRIBUTES))
    if not repo or is_left_alone or EVIDENCE in tree.paths or repo.ignores(_ATTRIBUTES):
        return {}
    return {_ATTRIBUTES: file.source.edited([at_the_end(file, _MERGE_BY_UNION)]) if file else _MERGE_BY_UNION.encode()}
