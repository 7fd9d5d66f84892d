"""The audit as one self-contained page. It names no path of this machine, so that it can be passed on."""

from __future__ import annotations

import base64
import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from memtend import __version__
from memtend.checks.rule import Finding, Rule
from memtend.gate.outcome import Outcome
from memtend.refresh_queue.health import Health
from memtend.refresh_queue.tasks import PRIORITIES, Queue, build_queue
from memtend.report.terminal import count, plain

_SEVERITIES = ("error", "warning", "info")
_LEADING = 6
_AGE_EDGES = (7, 30, 90, 180, 365)


class Audited(NamedTuple):
    name: str
    stores: Sequence[Health]
    severities: Counter[str]
    queue: Queue
    findings: Sequence[Finding]


class RuleCount(NamedTuple):
    rule: Rule
    severity: str
    findings: int


class AgeBar(NamedTuple):
    label: str
    topics: int
    kind: str
    """fresh, stale or unknown."""


def page(outcomes: Sequence[Outcome], healths: Sequence[Sequence[Health]], today: date) -> str:
    names = _names([outcome.snapshot.workspace.root for outcome in outcomes])
    repos = [_audited(*each) for each in zip(names, outcomes, healths, strict=True)]
    entries = [(repo.name, entry) for repo in repos for entry in repo.queue.entries]
    style, script = _asset("audit.css"), _asset("audit.js")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, finalize=_visible, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        count=count,
        number="{:,}".format,
        spans=re.compile(r"`([^`]+)`").split,
        bars=_age_bars,
        budget_share=_budget_share,
    )
    text = environment.from_string(_asset("audit.html")).render(
        repos=repos,
        severities=sum((repo.severities for repo in repos), Counter[str]()),
        rules=_rule_counts(outcomes),
        entries=sorted(entries, key=lambda pair: (PRIORITIES.index(pair[1].priority), pair[1].severity != "error")),
        priorities=PRIORITIES,
        untrue=_leading(repos, lambda finding: finding.is_false),
        unread=[line for outcome in outcomes for line in outcome.unknown],
        due=_leading(repos, _is_due),
        shown=_LEADING,
        today=today.isoformat(),
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
    )
    # ASCII survives any shell's redirection.
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _audited(name: str, outcome: Outcome, stores: Sequence[Health]) -> Audited:
    # A baseline excuses a commit. It does not make the task less urgent.
    findings = [replace(f, blocking=True) if f.status == "baselined" else f for f in outcome.findings]
    severities = Counter[str](finding.severity for finding in findings)
    return Audited(name, stores, severities, build_queue(outcome.snapshot, findings), findings)


def _leading(repos: Sequence[Audited], is_wanted: Callable[[Finding], bool]) -> list[tuple[str, Finding]]:
    """The surest first, and each file's first before any file's second. What is dismissed stays out."""
    found, seen = [], Counter[tuple[str, str]]()
    for repo in repos:
        dismissed = {(entry.rule, entry.path) for entry in repo.queue.dismissed}
        for finding in filter(is_wanted, repo.findings):
            if (finding.rule.id, finding.path) not in dismissed:
                seen[repo.name, finding.path] += 1
                rank = finding.rule.id == "maybe-drifted", seen[repo.name, finding.path], finding.severity == "info"
                found.append((rank, repo.name, finding))
    return [(name, finding) for _, name, finding in sorted(found, key=lambda each: each[0])]


def _is_due(finding: Finding) -> bool:
    return finding.rule.id in ("expired", "lapsed") or (finding.clock is not None and finding.severity != "info")


def _names(roots: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many folders above it as it takes to tell it from the others."""

    def name(root: Path) -> str:
        tails = (root.parts[-depth:] for depth in range(1, len(root.parts)))
        own = (tail for tail in tails if sum(other.parts[-len(tail) :] == tail for other in roots) == 1)
        return "/".join(next(own, root.parts))

    return [*map(name, roots)]


def _rule_counts(outcomes: Sequence[Outcome]) -> list[RuleCount]:
    tally = Counter((finding.rule, finding.severity) for outcome in outcomes for finding in outcome.findings)
    rows = (RuleCount(rule, severity, number) for (rule, severity), number in tally.items())
    return sorted(rows, key=lambda row: (_SEVERITIES.index(row.severity), -row.findings, row.rule.id))


def _age_bars(health: Health) -> list[AgeBar]:
    """The stale window is one of the edges, so that no bar is partly stale."""
    window = health.stale_after_days
    edges = sorted({*_AGE_EDGES, window})
    topics = Counter(bisect_left(edges, age) for age in health.ages)
    bars = [
        AgeBar(
            f"{first}–{last}" if last is not None else f"{first}+",
            topics[position],
            "stale" if first > window else "fresh",
        )
        for position, (first, last) in enumerate(zip([0, *(edge + 1 for edge in edges)], [*edges, None], strict=True))
    ]
    unknown = health.of_unknown_age
    return [*bars, AgeBar("unknown", unknown, "unknown")] if unknown else bars


def _budget_share(health: Health) -> float | None:
    """How full the index is, by the nearer of its limits."""
    if not (index := health.index):
        return None
    pairs = (index.lines, index.max_lines), (index.bytes, index.max_bytes)
    return max((used / limit for used, limit in pairs if limit), default=None)


def _visible(value: object) -> object:
    """Escaping stops markup. This also stops bidi overrides and hidden characters."""
    return plain(value) if type(value) is str else value


def _asset(name: str) -> str:
    return (files(__package__) / "data" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
