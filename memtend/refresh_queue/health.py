"""Gives the state of a store in figures: its index against the budget, its topics' ages and its facts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from memtend.checks.frontmatter import is_expired
from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot
from memtend.notes import fields
from memtend.refresh_queue.to_verify import State, count_facts
from memtend.stores.entries import size_of
from memtend.stores.layouts import CONFIDENCE_LEVELS
from memtend.stores.store import Store

FACT_STATES: dict[State, str] = {
    "verified": "verified",
    "settled": "recorded without evidence",
    "check-again": "to check again",
    "false": "contradicted",
    "never-checked": "never checked",
}


@dataclass(frozen=True)
class Budget:
    lines: int
    bytes: int
    max_lines: int | None
    max_bytes: int | None
    unit: str = "bytes"
    """This is what `bytes` really counts, since some hosts limit an index in characters."""

    @property
    def share(self) -> float | None:
        """Says how full the index is, by the nearer of its limits."""
        pairs = (self.lines, self.max_lines), (self.bytes, self.max_bytes)
        return max((used / limit for used, limit in pairs if limit), default=None)


@dataclass(frozen=True)
class Dates:
    present: int
    missing: int
    past: int
    """This many of those present are stale (for review dates) or expired (for expiry dates)."""


@dataclass(frozen=True)
class Health:
    root: str
    layout: str
    topics: int
    records: int
    on_demand: int
    index: Budget | None
    stale_after_days: int
    reviewed: Dates
    expiry: Dates
    confidence: Mapping[str, int]
    with_evidence: int
    facts: Mapping[State, int]
    """This counts the facts in each state. It is empty unless the store was checked."""
    ages: Sequence[int]
    """These are the days since each topic's review, or else its last commit, in order. Unknown ones are left out."""

    @property
    def median_age(self) -> int | None:
        return self.ages[len(self.ages) // 2] if self.ages else None

    @property
    def stale_by_age(self) -> int:
        return sum(age > self.stale_after_days for age in self.ages)

    @property
    def of_unknown_age(self) -> int:
        return self.topics - len(self.ages)


def health_of(snapshot: Snapshot, store: Store, today: date, findings: Sequence[Finding] | None = None) -> Health:
    facts = Counter[State]() if findings is None else count_facts(snapshot, store, findings)
    topics, layout = store.topics, store.layout
    reviews = {topic.path: topic.reviewed_on(layout.verified_columns) for topic in topics}
    reviewed = [day for day in reviews.values() if day]
    expiries = [topic.expiry for topic in topics if topic.expiry]
    days = (day or snapshot.ages.last_changed(path) for path, day in reviews.items())
    stated = (topic.header.value(*fields.CONFIDENCE).lower() for topic in topics)
    levels = Counter(level if level in CONFIDENCE_LEVELS else "unknown" for level in stated)
    expired = sum(is_expired(layout, day, today) for day in expiries)
    stale = sum((today - day).days > layout.stale_after_days for day in reviewed)
    return Health(
        root=store.root or ".",
        layout=layout.name,
        topics=len(topics),
        records=len(store.records),
        on_demand=len(store.on_demand),
        index=_budget(store),
        stale_after_days=layout.stale_after_days,
        reviewed=Dates(len(reviewed), len(topics) - len(reviewed), stale),
        expiry=Dates(len(expiries), len(topics) - len(expiries), expired),
        confidence=dict.fromkeys(reversed(CONFIDENCE_LEVELS), 0) | levels,
        with_evidence=sum(layout.has_evidence(topic) for topic in topics),
        facts={} if findings is None else {state: facts[state] for state in FACT_STATES},
        ages=sorted(max(0, (today - day).days) for day in days if day),
    )


def _budget(store: Store) -> Budget | None:
    if not store.index:
        return None
    layout, (lines, size) = store.layout, size_of(store, store.index.source.as_counted)
    return Budget(lines, size, layout.index_lines, store.index_bytes, layout.index_unit)
