"""Applies the config, the layout and ignore comments to the checks' findings, and gives each its fingerprint."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memtend.checks.rule import Finding
from memtend.gate.matching import fingerprint
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.notes.document import DocumentLoader
from memtend.stores.links import name_key
from memtend.stores.settings import RuleSetting, Settings
from memtend.stores.store import Store
from memtend.text.globs import matches
from memtend.text.paths import within
from memtend.text.sentences import sentences


def apply_settings(
    snapshot: Snapshot, store: Store, findings: Iterable[Finding], *, heeds_ignore_file: bool = True
) -> Iterator[Finding]:
    """Yields the findings that are neither off nor silenced, masked and with final severity and fingerprint."""
    for finding in findings:
        rule = finding.rule
        chosen = snapshot.settings.for_rule(rule.id, finding.path)
        if not (_is_on_by_default(store, finding) if chosen.enabled is None else chosen.enabled):
            continue
        document = store.documents.get(finding.path)
        comments = [each for each in suppressions(document) if each.covers or heeds_ignore_file] if document else []
        lines = [
            line
            for line in finding.lines or [finding.line]
            if not any(each.silences(rule, line, is_about_the_file=not finding.key) for each in comments)
        ]
        if not lines:
            continue
        if finding.is_advice or (store.layout.is_advisory and _is_only_advice(snapshot.settings, finding)):
            chosen = RuleSetting(blocks=False, severity="info")
        elif chosen.blocks is None and rule.severity != "error" and store.roles.get(finding.path) == "on-demand":
            chosen = chosen._replace(blocks=False)
        yield replace(
            _masked(finding, snapshot.loader),
            hint=without_refused_commands(finding.hint, store, finding.path),
            line=lines[0],
            lines=tuple(lines) if finding.lines else (),
            blocking=finding.blocking if chosen.blocks is None else chosen.blocks,
            severity=chosen.severity or finding.severity,
            fingerprint=fingerprint(finding, document),
        )


def _masked(finding: Finding, loader: DocumentLoader) -> Finding:
    """Masks credentials in the parts of a finding that come from the code. The notes were masked when read."""
    words, proof, cause = loader.masked_words, finding.proof, finding.cause
    return replace(
        finding,
        message=words(finding.message),
        related=tuple(map(words, finding.related)),
        cause=cause and (words(cause[0]), cause[1]),
        proof=proof and replace(proof, path=words(proof.path), now=words(proof.now)),
    )


def _is_only_advice(settings: Settings, finding: Finding) -> bool:
    """Tells whether an advisory layout reduces the finding to advice. A `[[paths]]` table can prevent that."""
    rule = finding.rule
    is_broken_by_the_change = finding.blocking and not rule.blocks
    if rule.severity == "error" or rule.counts_in_any_layout or is_broken_by_the_change:
        return False
    chosen = replace(settings, rules={}).for_rule(rule.id, finding.path)
    return chosen.blocks is None and chosen.severity is None


def _is_on_by_default(store: Store, finding: Finding) -> bool:
    rule, layout = finding.rule, store.layout
    exempt = () if store.roles.get(finding.path) == "on-demand" else layout.exempt
    if any(name == rule.id and matches(within(finding.path, store.root), files) for name, files in exempt):
        return False
    return not rule.optional or rule.id in layout.extra_rules


def without_echoes(findings: list[Finding]) -> list[Finding]:
    """Drops a dead link that does not block where `missing-path` tells what became of the same file."""
    drifts = (each for each in findings if each.rule.id == "missing-path")
    told = {(each.path, line, name_key(each.key)) for each in drifts for line in each.lines}
    return [f for f in findings if f.rule.id != "dead-link" or f.blocking or (f.path, f.line, f.key) not in told]


def numbered(findings: Iterable[Finding]) -> list[Finding]:
    """Sorts the findings and drops repeats. Where several share a fingerprint, the later ones get `-2`, `-3`."""
    distinct = {(each.path, each.line, each.rule.id, each.message, each.key): each for each in findings}
    seen: Counter[str] = Counter()
    ordered = []
    for finding in map(distinct.__getitem__, sorted(distinct)):
        seen[finding.fingerprint] += 1
        count = seen[finding.fingerprint]
        ordered.append(replace(finding, fingerprint=f"{finding.fingerprint}-{count}") if count > 1 else finding)
    return ordered


def without_refused_commands(hint: str, store: Store, path: str) -> str:
    """Takes commands that this layout refuses out of a hint: "Move it with `COMMAND`." becomes "Move it."."""
    layout = store.layout
    refused = {
        "fix|refresh|check --fix": layout.edits_refused,
        "fix (?:merge|mv|archive|describe)": layout.has_fixed_files or store.roles.get(path) == "index",
        "fix (?:merge|archive)": layout.shape.section_of,
        "fix archive": not layout.shape.archive,
        "fix (?:review|backfill)": not layout.takes_dates,
    }
    if "`memtend " not in hint or not (names := "|".join(names for names, holds in refused.items() if holds)):
        return hint
    command = rf"`memtend (?:{names})\b[^`]*`"
    before = sentences(re.sub(rf"(?: with|:) {command}", "", hint))
    kept = [sentence for sentence in before if not re.search(command, sentence)]
    return " ".join(kept if kept == before else [*kept, "In this layout, memtend cannot make the edit for you."])
