"""Writes the audit, as text and as one self-contained HTML page that names no path of this machine."""

import base64
import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memtend import __version__
from memtend.api import AuditResult
from memtend.gate.modes import Outcome
from memtend.refresh_queue.health import FACT_STATES, Budget, Health
from memtend.refresh_queue.order import PRIORITIES, SEVERITIES, section_of
from memtend.refresh_queue.tasks import Queue, build_queue
from memtend.report import json_format
from memtend.report.terminal import count, escape_unprintable, paint, runnable
from memtend.report.text import SECTION_WORDS, counts, repo_heading, sections, store_heading
from memtend.stores.store import Store

_MOST_STORES_IN_FULL = 3
_SHOWN_ON_TOP_OF_PAGE = 6
_AGE_EDGES = (7, 30, 90, 180, 365)


class AuditedRepo(NamedTuple):
    name: str
    stores: Sequence[Health]
    severities: Counter[str]
    queue: Queue


def audit_record(result: AuditResult) -> dict[str, Any]:
    record = json_format.report(result.outcomes, "healthy" if result.passed else "held")
    for store, health in zip(record["stores"], result.stores, strict=True):
        store.update(health_record(health))
    tallies = {key: Counter(finding[key] for finding in record["findings"]) for key in ("severity", "rule")}
    return record | {"counts": tallies}


def _by_repo(result: AuditResult) -> list[tuple[Outcome, list[Health]]]:
    remaining = iter(result.stores)
    return [(outcome, [next(remaining) for _ in outcome.snapshot.stores]) for outcome in result.outcomes]


def audit_lines(result: AuditResult, unfolded: bool) -> Iterator[str]:
    for outcome, stores in _by_repo(result):
        yield from repo_heading(outcome, result.outcomes)
        if len(stores) > _MOST_STORES_IN_FULL and not unfolded:
            yield from (*map(store_heading, outcome.snapshot.stores), paint("--all gives their figures.", "dim"), "")
        else:
            for store, health in zip(outcome.snapshot.stores, stores, strict=True):
                yield from (*health_lines(store, health), "")
        yield from _findings_and_verdict(outcome, stores, unfolded)


def _findings_and_verdict(outcome: Outcome, stores: Sequence[Health], unfolded: bool) -> Iterator[str]:
    yield from sections(outcome.findings, unfolded=unfolded)
    yield from (paint(line, "yellow") for line in outcome.unknown)
    if any(section_of(finding) != "low" for finding in outcome.findings):
        yield f"Findings: {counts(outcome.findings)}."
    if unchecked := _never_checked(stores):
        yield runnable(unchecked)
    if reasons := _errors_and_warnings(Counter(finding.severity for finding in outcome.findings)):
        yield f"Verdict: {paint('needs attention', 'red')}, with {reasons}."
        return
    verdict = paint("healthy as far as it could be read", "yellow") if outcome.unknown else paint("healthy", "green")
    doubtful = sum(finding.is_false for finding in outcome.findings)
    but = f", but {count(doubtful, 'finding')} above should be looked at" if doubtful else ""
    yield f"Verdict: {verdict}. No errors and no warnings{but}."


def _never_checked(stores: Sequence[Health]) -> str:
    """Returns a sentence that keeps "healthy" from being taken for "true", or "" if every fact was checked."""
    number = sum(health.facts.get("never-checked", 0) for health in stores)
    facts = f"{count(number, 'fact')} that nobody has checked against the code"
    return f"The verdict does not vouch for {facts}: see `memtend verify`." if number else ""


def _facts(health: Health) -> str:
    return ", ".join(f"{number:,} {FACT_STATES[state]}" for state, number in health.facts.items() if number)


def _errors_and_warnings(severities: Counter[str]) -> str:
    return " and ".join(count(severities[kind], kind) for kind in ("error", "warning") if severities[kind])


def health_lines(store: Store, health: Health, *, with_unused: bool = False) -> Iterator[str]:
    """Yields the figures of one store. `with_unused` also counts the kinds of metadata that no topic has."""
    rows = {
        "index": _budget(health.index) if health.index else "",
        "facts": _facts(health),
        "age of notes": _ages(health),
    }
    if health.topics and not store.layout.is_advisory:  # The files of an advisory layout take no metadata.
        levels = ", ".join(f"{n:,} {level}" for level, n in health.confidence.items() if n and level != "unknown")
        for name, present, detail in (
            ("review dates", health.reviewed.present, f" ({health.reviewed.past:,} stale)"),
            ("expiry dates", health.expiry.present, f" ({health.expiry.past:,} expired)"),
            ("confidence", health.topics - health.confidence["unknown"], f" ({levels})"),
            ("evidence", health.with_evidence, ""),
        ):
            if present or with_unused:
                rows[name] = f"{present:,} present{detail if present else ''}, {health.topics - present:,} missing"
    yield store_heading(store)
    yield from (f"  {name:<14}{text}" for name, text in rows.items() if text)


def _budget(index: Budget) -> str:
    return ", ".join(
        f"{used:,} of {limit:,} {unit}{' (over)' * (used > limit)}" if limit else f"{used:,} {unit}"
        for used, limit, unit in ((index.lines, index.max_lines, "lines"), (index.bytes, index.max_bytes, index.unit))
    )


def _ages(health: Health) -> str:
    median, unknown = health.median_age, health.of_unknown_age
    if not health.topics:
        return ""
    if median is None:
        return "unknown (no review dates, and this clone has no commit that wrote the notes as they are)"
    known = f"median {count(median, 'day')}, {health.stale_by_age:,} older than {health.stale_after_days} days"
    return f"{known}, {unknown:,} unknown" if unknown else known


def health_record(health: Health) -> dict[str, Any]:
    record = asdict(health)
    del record["ages"]
    age = {"median_days": health.median_age, "stale": health.stale_by_age, "unknown": health.of_unknown_age}
    return record | {"age": age}


def html_page(result: AuditResult, today: date) -> str:
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup

    repos, roots = [], [outcome.snapshot.workspace.root for outcome in result.outcomes]
    for outcome, stores in _by_repo(result):
        kinds = Counter[str](finding.severity for finding in outcome.findings)
        queue = build_queue(outcome.snapshot, outcome.findings)
        repos.append(AuditedRepo(_distinct_name(outcome.snapshot.workspace.root, roots), stores, kinds, queue))
    severities = Counter[str](finding.severity for finding in result.findings)
    by_rule = Counter((finding.rule, finding.severity) for finding in result.findings)
    found = [(section_of(finding), repo.name, finding) for repo in repos for finding in repo.queue.findings]
    entries = [(repo.name, entry) for repo in repos for entry in repo.queue.entries]
    if len(repos) > 1:
        entries.sort(key=lambda pair: (PRIORITIES.index(pair[1].priority), pair[1].severity != "error"))
    data = Path(__file__).with_name("data")
    style, script, page = ((data / f"audit.{kind}").read_text(encoding="utf-8") for kind in ("css", "js", "html"))
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, finalize=_escape_value, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(count=count, number="{:,}".format, spans=re.compile(r"`([^`]+)`").split, bars=_age_bars)
    environment.filters["facts"] = _facts
    text = environment.from_string(page).render(
        repos=repos,
        severities=severities,
        reasons=_errors_and_warnings(severities),
        rules=sorted(by_rule.items(), key=lambda row: (SEVERITIES.index(row[0][1]), -row[1], row[0][0].id)),
        entries=entries,
        priorities=PRIORITIES,
        sections=SECTION_WORDS,
        found=found,
        unread=[line for outcome in result.outcomes for line in outcome.unknown],
        unchecked=_never_checked(result.stores),
        shown=_SHOWN_ON_TOP_OF_PAGE,
        today=today.isoformat(),
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
    )
    # ASCII survives any shell's redirection.
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _distinct_name(root: Path, roots: Sequence[Path]) -> str:
    """Returns the folder's name, with as many folders above it as it takes to tell it from the other roots."""
    tails = (root.parts[-depth:] for depth in range(1, len(root.parts)))
    unique = (tail for tail in tails if sum(other.parts[-len(tail) :] == tail for other in roots) == 1)
    return "/".join(next(unique, root.parts))


def _age_bars(health: Health) -> list[tuple[str, int, str]]:
    """Returns each bar's label, count and CSS class. The age at which a topic turns stale is one of the edges."""
    edges = sorted({*_AGE_EDGES, health.stale_after_days})
    topics = Counter(bisect_left(edges, age) for age in health.ages)
    bars = []
    for position, first in enumerate([0, *(edge + 1 for edge in edges)]):
        label = f"{first}–{edges[position]}" if position < len(edges) else f"{first}+"
        bars.append((label, topics[position], "stale" if first > health.stale_after_days else "fresh"))
    return [*bars, ("unknown", health.of_unknown_age, "unknown")] if health.of_unknown_age else bars


def _escape_value(value: object) -> object:
    """Jinja's own escaping stops markup, but not bidi overrides and hidden characters."""
    return escape_unprintable(value) if type(value) is str else value


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
