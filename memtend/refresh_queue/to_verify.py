"""Says what is known about each fact, and lists those that a reader should check, most doubtful first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Literal, NamedTuple, get_args

from memtend.checks.personal import without_details
from memtend.checks.rule import Finding
from memtend.code.checkable import checkable_facts
from memtend.code.evidence import Evidence, EvidenceReader
from memtend.code.records import Fact, fact_at
from memtend.gate.modes import check_files, selected
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import CHECKS_OF_TRUTH
from memtend.stores.store import Store

State = Literal["check-again", "false", "never-checked", "verified", "settled"]
"""The first three need a reader, in this order. A settled fact has a record, but no evidence."""
_LONGEST_LINE_OF_CODE = 200


class ChangedEvidence(NamedTuple):
    was: str
    now: str
    """This is the evidence as it would be recorded today. It is empty if nothing is left of it."""
    shown: list[str]
    """This is a diff of the lines. Where the clone lacks the old ones, or for a glob, it is what stands there today."""


class FactToCheck(NamedTuple):
    path: str
    line: int
    end_line: int
    fact: str
    state: State
    reasons: list[str]
    places: list[str]
    """What the fact cites stands here in the code."""
    changed: list[ChangedEvidence]
    unchanged: list[str]
    """This part of the fact's recorded evidence still holds."""


class FactsToCheck(NamedTuple):
    facts: list[FactToCheck]
    rest: dict[str, int]
    """This counts the facts of each note that need a reader too, and were left out of the list."""
    unknown: list[str]


def count_facts(snapshot: Snapshot, store: Store, findings: Sequence[Finding]) -> Counter[State]:
    return Counter(state for _, state, _ in _states(snapshot, [store], findings))


def facts_to_check(
    snapshot: Snapshot, today: date, paths: Sequence[str] = ("",), limit: int | None = None
) -> FactsToCheck:
    outcome, wanted = check_files(snapshot, today, CHECKS_OF_TRUTH, paths), selected(snapshot, paths)
    states = [each for each in _states(snapshot, snapshot.stores, outcome.findings) if each[0].path in wanted]
    proved_false = {fact.path for fact, state, _ in states if state == "false"}
    pending = [each for each in states if each[1] not in ("verified", "settled")]
    cited = _places_and_doubts(snapshot, [fact for fact, _, _ in pending])

    def rank(entry: tuple[Fact, State, list[str]]) -> tuple[object, ...]:
        fact, state, _ = entry
        places, doubt = cited[fact]
        signs = 2 * bool(doubt) + (fact.path in proved_false) if state == "never-checked" else 0
        # Much of a skill is procedure, and it misleads only when it is called.
        is_skill = snapshot.records.store_of[fact.path].roles[fact.path] == "on-demand"
        return (
            get_args(State).index(state),
            is_skill and not (doubt and places),
            -signs,
            not (signs or places),
            fact[:2],
        )

    pending.sort(key=rank)
    listed = [_entry(snapshot, *each, *cited[each[0]]) for each in pending[:limit]]
    snapshot.loader.save_cache()
    return FactsToCheck(listed, Counter(fact.path for fact, _, _ in pending[len(listed) :]), outcome.unknown)


def _states(
    snapshot: Snapshot, stores: Iterable[Store], findings: Sequence[Finding]
) -> Iterator[tuple[Fact, State, list[str]]]:
    """Yields each fact that can be checked or has a finding or a record, with the messages that call it false."""
    messages: dict[Fact, list[str]] = defaultdict(list)
    for finding in findings:
        note = snapshot.document(finding.path) if finding.is_false else None
        for fact in {fact_at(note, line) for line in finding.lines or [finding.line]} if note else ():
            if fact:
                messages[fact].append(f"{finding.rule.id}: {finding.message}")
    records, known = snapshot.records, defaultdict(set)
    for fact in (*messages, *records.by_fact):
        known[fact.path].add(fact)
    for store in stores:
        for note in store.notes:
            for fact in sorted(known[note.path].union(checkable_facts(store, note))):
                own = records.by_fact.get(fact, [])
                changed = records.changed_evidence(fact, own)
                if changed or fact in messages:
                    yield fact, "check-again" if fact not in messages else "false", messages.get(fact, [])
                else:
                    yield fact, "verified" if changed == [] else "settled" if own else "never-checked", []


def _places_and_doubts(snapshot: Snapshot, facts: Sequence[Fact]) -> dict[Fact, tuple[list[str], str]]:
    """Returns, for each fact, where the things that it cites stand in the code, and any reason to doubt it."""
    from memtend.checks.code_drift.places import doubts_and_places

    stores, found = snapshot.records.store_of, {}
    for code, group in groupby(facts, lambda fact: snapshot.code_of(stores[fact.path])):
        own = list(group)
        blocks = [(stores[fact.path], stores[fact.path].documents[fact.path], *fact[1:3]) for fact in own]
        for fact, (places, doubt) in zip(own, doubts_and_places(blocks, code), strict=True):
            found[fact] = [f"{path}:{line}" if line else path for path, line in places], doubt
    return found


def _entry(
    snapshot: Snapshot, fact: Fact, state: State, messages: list[str], places: list[str], doubt: str
) -> FactToCheck:
    records, masked = snapshot.records, snapshot.loader.masked_words
    reader, own = records.reader(records.store_of[fact.path]), records.by_fact.get(fact, [])
    changed = records.changed_evidence(fact, own) or []
    evidence = max(own, key=lambda record: record.day).evidence if own else ()
    return FactToCheck(
        *fact[:3],
        without_details(fact.text),
        state,
        messages or [masked(f"It {doubt}.")] * bool(doubt and not changed),
        list(map(masked, places)),
        [
            ChangedEvidence(masked(str(each)), masked(now), shown)
            for each in changed
            for now, shown in [_today(each, reader, snapshot)]
        ],
        [masked(reader.place_today(each)) for each in evidence if reader.all_hold([each])],
    )


def _today(evidence: Evidence, reader: EvidenceReader, snapshot: Snapshot) -> tuple[str, list[str]]:
    if evidence.is_glob:
        found = reader.listing(evidence.path)
        return evidence.path, [f"{len(found):,} matches today:", *map(snapshot.loader.masked, found[:60])]
    if not evidence.first:
        return "", []
    path, first, last, lines = reader.difference(evidence)
    return f"{path}:{first}-{last}" if first else "", [line[:_LONGEST_LINE_OF_CODE] for line in lines]
