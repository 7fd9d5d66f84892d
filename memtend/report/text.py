"""Lists findings as text: by section, then by note, with each hint given once."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from memtend.checks.rule import Finding
from memtend.gate.modes import Outcome
from memtend.refresh_queue.order import Section, in_order, section_of
from memtend.report.terminal import Style, count, escape_unprintable, hint_line, paint, runnable, tally
from memtend.stores.store import Store

_SHOWN_OF_EACH_RULE = 10
_SHOWN_ANNOUNCED = 5
_SHOWN_LINES = 5
_COLOURS: dict[str, Style] = {"error": "red", "warning": "yellow", "info": "cyan"}
SECTION_WORDS: dict[Section, tuple[str, str]] = {
    "credential": ("Credentials, which block:", "blocking"),
    "false": ("No longer true:", "no longer true"),
    "doubtful": ("May no longer be true:", "in doubt"),
    "recheck": ("To check again, since the code that bore them out has changed:", "to check again"),
    "blocking": ("These block a check of all files, and any commit that adds them:", "blocking"),
    "due": ("Due:", "due"),
    "other": ("Also worth fixing:", "also worth fixing"),
    "baselined": ("In the baseline, so they do not block:", "in the baseline"),
    "low": ("Low priority:", "of low priority"),
}
"""Each section has a heading, and the words that follow its count."""


def check_lines(outcome: Outcome, *, unfolded: bool = False) -> Iterator[str]:
    """Yields the report of `check`. A change gets what blocks, the notes it made false, and one line for the rest."""
    is_brief = outcome.is_change and not unfolded
    if is_brief:
        yield from grouped(outcome.blocking, _SHOWN_OF_EACH_RULE)
    else:
        yield from sections([f for f in outcome.findings if unfolded or f.status != "baselined"], unfolded=unfolded)
    yield from _self_approval_lines(outcome)
    yield from (paint(line, "yellow") for line in outcome.unknown)
    if not is_brief:
        yield _summary(outcome)
        return
    rest = [finding for finding in outcome.findings if not finding.blocking]
    if announced := [finding for finding in rest if finding.rule.announced and finding.status == "new"]:
        yield paint("This does not block, but the change may leave memory out of date:", "bold")
        yield from grouped(announced, _SHOWN_ANNOUNCED)
    if outcome.blocking or outcome.is_range:
        yield _change_verdict(outcome)
    if rest := [finding for finding in rest if not finding.rule.announced or finding.status != "new"]:
        yield paint(_not_blocking_line(rest), "dim")


def repo_heading(outcome: Outcome, outcomes: Sequence[Outcome]) -> list[str]:
    """Returns the line that names a repo, where a report covers several."""
    return [paint(f"== {outcome.snapshot.workspace.root}", "bold")] if len(outcomes) > 1 else []


def store_heading(store: Store) -> str:
    if store.layout.is_instructions:
        skills = f", and {len(store.on_demand):,} loaded on demand" if store.on_demand else ""
        return f"{paint('Instruction files', 'bold')}: {len(store.topics):,}{skills}"
    records = f", {count(len(store.records), 'record')}" if store.records else ""
    return f"{paint(store.root or '.', 'bold')} ({store.layout.name}): {count(len(store.topics), 'topic')}{records}"


def sections(findings: Sequence[Finding], *, unfolded: bool, with_low: bool = False) -> Iterator[str]:
    """Yields the list that `check`, `audit` and `queue` share. Unless it is unfolded, low priority is one line."""
    by_section = {section: list(own) for section, own in groupby(in_order(findings), section_of)}
    low = [] if unfolded or with_low else by_section.pop("low", [])
    parts = [(SECTION_WORDS[section][0], own) for section, own in by_section.items()]
    yield from _listing(parts, None if unfolded else _SHOWN_OF_EACH_RULE)
    if low:
        yield paint(f"Low priority, listed by --all: {tally(finding.rule.id for finding in low)}.", "dim")


def counts(findings: Sequence[Finding]) -> str:
    """Returns how many findings each section has: "2 no longer true, 1 blocking, 14 of low priority"."""
    numbers = Counter(SECTION_WORDS[section_of(finding)][1] for finding in in_order(findings))
    return ", ".join(f"{number:,} {words}" for words, number in numbers.items())


def grouped(findings: Sequence[Finding], most: int | None) -> Iterator[str]:
    """Yields at most `most` findings of each rule, without headings, and then their hints."""
    return _listing([("", in_order(findings))] if findings else [], most)


def _listing(parts: Sequence[tuple[str, Sequence[Finding]]], most: int | None) -> Iterator[str]:
    """Yields each part's heading, its findings note by note, and those of their hints that were not given above."""
    folded = [(heading, *_fold(findings, most)) for heading, findings in parts]
    sharing = Counter(general_hint(finding) for _, shown, _ in folded for finding in shown)
    for heading, shown, left_out in folded:
        yield from [paint(heading, "bold")] if heading else ()
        notes = [list(own) for _, own in groupby(shown, key=lambda finding: finding.path)]
        for position, own in enumerate(notes):
            yield from [""] if position and len(own) + len(notes[position - 1]) > 2 else ()
            yield from map(finding_line, own)
        if left_out:
            yield paint(f"  … and {tally(left_out).replace(' ', ' more ', 1)}; add --all to list them", "dim")
        by_hint: dict[str, list[Finding]] = {}
        for finding in shown:
            by_hint.setdefault(general_hint(finding), []).append(finding)
        for general, own in by_hint.items():
            if users := sharing.pop(general, 0):
                rules = ", ".join(dict.fromkeys(finding.rule.id for finding in own))
                label = f"{rules}: " if len({finding.rule.id for finding in shown}) > 1 else ""
                yield hint_line(label + (own[0].hint if users == 1 else general))
        yield ""


def _fold(findings: Sequence[Finding], most: int | None) -> tuple[list[Finding], list[str]]:
    """Returns the findings to show, and the rule of each other one. A single one is never worth folding."""
    totals, seen = Counter(finding.rule.id for finding in findings), Counter[str]()
    shown, left_out = [], []
    for finding in findings:
        seen[rule := finding.rule.id] += 1
        if most is None or seen[rule] <= most or totals[rule] == most + 1:
            shown.append(finding)
        else:
            left_out.append(rule)
    return shown, left_out


def general_hint(finding: Finding) -> str:
    """Returns the hint with placeholders for the finding's own place, so that many findings can share it."""
    hint, path = finding.hint, finding.path
    for place, name in ((f"{path}:{finding.line}", "PATH:LINE"), (path, "PATH")):
        if shlex.quote(place) in hint:
            hint = re.sub(rf"(?<= ){re.escape(shlex.quote(place))}(?=[ `])", name, hint)
    return hint


def finding_line(finding: Finding) -> str:
    colour: Style = "red" if finding.blocking else _COLOURS[finding.severity]
    where = paint(f"{finding.path}:{finding.line}:", "bold")
    others = [*map(str, finding.lines[1 : _SHOWN_LINES + 1]), *["…"] * (len(finding.lines) > _SHOWN_LINES + 1)]
    also = f" (also on line{'s' * (len(others) > 1)} {', '.join(others)})" if others else ""
    return f"{where} {paint(finding.rule.id, colour)}: {escape_unprintable(finding.message)}{also}"


def _self_approval_lines(outcome: Outcome) -> Iterator[str]:
    if outcome.self_approvals:
        yield paint("This change loosens its own checks. A reviewer should look at:", "yellow")
        for approval in outcome.self_approvals:
            yield f"{paint(f'{approval.path}:{approval.line}:', 'bold')} {escape_unprintable(approval.message)}"
        yield ""


def pushed_ref_lines(ref: str, outcome: Outcome, problem: str) -> Iterator[str]:
    """Yields what a server tells the pusher about one ref, which is nothing if all is well."""
    from memtend.gate.self_approval import EDITS_TO_THE_GATE

    if not (outcome.blocking or outcome.self_approvals or problem):
        return
    yield f"memtend: {escape_unprintable(ref)}"
    if problem:
        yield f"Judged without this file, until it is fixed on the default branch: {escape_unprintable(problem)}"
    yield from grouped(outcome.blocking, None)
    yield from _self_approval_lines(outcome)
    if outcome.blocking and any(approval.kind in EDITS_TO_THE_GATE for approval in outcome.self_approvals):
        yield "A push is judged by the server's config and baselines, not by its own."
    yield _change_verdict(outcome)


def _change_verdict(outcome: Outcome) -> str:
    blocking, fixed = outcome.blocking, outcome.fixed
    verdict = paint(f"Blocked by {count(len(blocking), 'finding')}.", "red") if blocking else paint("Passed.", "green")
    return f"{verdict} The change fixes {count(len(fixed), 'finding')}." if fixed else verdict


def _summary(outcome: Outcome) -> str:
    stores = outcome.snapshot.stores
    on_demand = sum(len(store.on_demand) for store in stores)
    read = count(sum(len(store.topics) for store in stores), "topic")
    read += f" and {count(on_demand, 'note')} loaded on demand," if on_demand else ""
    verdict = paint("Blocked", "red") if outcome.blocking else paint("Passed", "green")
    found = f". Findings: {counts(outcome.findings)}" if outcome.findings else ": no findings"
    return f"{verdict}{found} ({read} in {count(len(stores), 'store')})."


def _not_blocking_line(rest: Sequence[Finding]) -> str:
    statuses, new = Counter[str](finding.status for finding in rest), [f for f in rest if f.status == "new"]
    where = f" in {new[0].path}" if len({finding.path for finding in new}) == 1 else ""
    clock = next((finding.clock for finding in new if finding.clock), None)
    due = f"; open work falls due {count(clock.days, 'day')} after its commit" if clock else ""
    rules = ", ".join(sorted({finding.rule.id for finding in new}))
    words = {"new": f"new{where} ({rules}{due})", "old": "from before this change", "baselined": "in the baseline"}
    parts = " and ".join(f"{statuses[status]:,} {words[status]}" for status in words if statuses[status])
    is_folded = any(section_of(finding) in ("baselined", "low") for finding in rest)
    return runnable(f"Findings that do not block: {parts}. `memtend check{' --all' * is_folded}` lists them.")
