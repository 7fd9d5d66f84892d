"""Writes findings for CI: the annotations and the job summary of GitHub Actions, and SARIF 2.1.0 for code scanning.

Hints keep the bare `memtend`, since they are read on another machine than the runner.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from memtend import __version__, checks
from memtend.checks.rule import Finding, Rule
from memtend.gate.modes import Outcome
from memtend.git.trees import file_behind
from memtend.refresh_queue.order import in_order, section_of
from memtend.report.terminal import code_span, count, escape_unprintable, folded
from memtend.report.text import general_hint

# GitHub drops a summary of more than 1 MiB, and nobody reads that far.
_MOST_LISTED = 50
_CODE = re.compile(r"(`[^`]+`)")
# Also what GitHub turns into a link, an emoji or a formula. An underscore inside a word does nothing.
_MARKUP = re.compile(r"[#$&*<>@\[\\\]`|~]|:(?=\S)|(?<=www)\.|(?<![a-z\d])_|_(?![a-z\d])", re.IGNORECASE)
_MOST_SARIF_RESULTS = 25_000
"""GitHub rejects a run with more."""
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def annotation_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """What blocks comes first, as GitHub shows only the first few. Old and low findings get none."""
    for outcome in outcomes:
        for finding in in_order(outcome.blocking):
            yield from _finding_annotations("error", finding)
        for approval in outcome.self_approvals:
            where = {"file": approval.path, "line": str(approval.line), "title": "memtend: self-approval"}
            yield _annotation("warning", where, f"{approval.path}:{approval.line}: {approval.message}")
        for finding in _advisory_findings(outcome):
            yield from _finding_annotations("notice" if finding.severity == "info" else "warning", finding)
        yield from (_annotation("notice", {"title": "memtend"}, line) for line in outcome.unknown)
    yield f"memtend: {_verdict(outcomes)}"


def _finding_annotations(level: str, finding: Finding) -> Iterator[str]:
    # The line of an earlier commit would point at other text.
    where = {"file": finding.path} if finding.commit else {"file": finding.path, "line": str(finding.line)}
    # The log shows the message alone, so it names the place again.
    message = f"{finding.path}:{finding.line}: {finding.message}"
    title = {"title": f"memtend: {finding.rule.id}"}
    if finding.cause:  # A reviewer looks at the diff, which has the changed code and not the note.
        path, line = finding.cause
        yield _annotation(level, {"file": path, "line": str(line)} | title, message, finding.hint)
    yield _annotation(level, where | title, message, finding.hint)


def _annotation(level: str, properties: dict[str, str], *lines: str) -> str:
    def escape(text: str) -> str:
        return escape_unprintable(text).replace("%", "%25")

    pairs = (f"{key}={escape(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{'%0A'.join(map(escape, lines))}"


def _advisory_findings(outcome: Outcome) -> list[Finding]:
    return [f for f in in_order(outcome.findings) if f.status == "new" and not f.blocking and section_of(f) != "low"]


def _verdict(outcomes: Sequence[Outcome]) -> str:
    blocking = sum(len(outcome.blocking) for outcome in outcomes)
    approvals = sum(len(outcome.self_approvals) for outcome in outcomes)
    verdict = f"blocked by {count(blocking, 'finding')}" if blocking else "passed"
    return f"{verdict}, with {count(approvals, 'self-approval')} to review" if approvals else verdict


def job_summary(outcomes: Sequence[Outcome]) -> str:
    parts = [f"## memtend: {_verdict(outcomes)}"]
    for outcome in outcomes:
        if len(outcomes) > 1:
            parts.append(f"## {_escape_markdown(outcome.snapshot.workspace.root.name)}")
        parts += _sections(outcome)
    return "\n\n".join(parts) + "\n\n"


def _sections(outcome: Outcome) -> Iterator[str]:
    approvals, advisory = outcome.self_approvals, _advisory_findings(outcome)
    yield from _section("Introduced, and blocking" if outcome.is_change else "Blocking", outcome.blocking)
    if approvals:
        yield f"### Self-approvals ({len(approvals):,})"
        yield "This change loosens its own checks. A reviewer should look at:"
        yield _list([f"- {code_span(f'{a.path}:{a.line}')} {_escape_markdown(a.message)}" for a in approvals])
    yield from _section("Introduced, not blocking" if outcome.is_change else "Not blocking", advisory)
    yield from _section("Fixed", outcome.fixed or (), with_hints=False)
    if rest := len(outcome.findings) - len(outcome.blocking) - len(advisory):
        why = "from earlier, in the baseline or of low priority"
        yield f"Left out: {count(rest, 'finding')} {why}. `memtend check --all` lists them."
    if outcome.is_change and not outcome.touches_store and not approvals:
        yield "This change touches no memory store."


def _section(title: str, findings: Sequence[Finding], *, with_hints: bool = True) -> Iterator[str]:
    items, hints = [], set()
    for finding in in_order(findings):
        place, hint = code_span(f"{finding.path}:{finding.line}"), general_hint(finding)
        advice = f"\n  - → {_escape_markdown(finding.hint)}" if with_hints and hint not in hints else ""
        items.append(f"- {place} **{finding.rule.id}**: {_escape_markdown(finding.message)}{advice}")
        hints.add(hint)
    yield from (f"### {title} ({len(findings):,})", _list(items)) if findings else ()


def _list(items: Sequence[str]) -> str:
    return "\n".join(folded(items, _MOST_LISTED, "`--format json` lists them all."))


def _escape_markdown(text: str) -> str:
    """Code spans stay as they are. Outside them, whatever could be markup becomes a character reference."""
    pieces = _CODE.split(escape_unprintable(text))
    pieces[::2] = [_MARKUP.sub(lambda match: f"&#{ord(match[0])};", piece) for piece in pieces[::2]]
    return "".join(pieces)


def sarif_report(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Returns a SARIF log with one run for each repo."""
    runs = [_sarif_run(outcome) for outcome in outcomes]
    if len(runs) > 1:
        for run, outcome in zip(runs, outcomes, strict=True):
            root = outcome.snapshot.workspace.root.as_uri().rstrip("/")
            run["originalUriBaseIds"] = {"SRCROOT": {"uri": f"{root}/"}}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": runs}


def _sarif_run(outcome: Outcome) -> dict[str, Any]:
    rules = checks.all_rules()
    positions = {name: position for position, name in enumerate(rules)}
    notifications = [
        {"level": "warning", "message": _message(a.message), "locations": [_location(a.path, a.line)]}
        for a in outcome.self_approvals
    ]
    # GitHub reads no `suppressions`, so what the baseline accepts is left out.
    shown = [finding for finding in outcome.findings if finding.status != "baselined"]
    if len(shown) > _MOST_SARIF_RESULTS:
        shown.sort(key=lambda finding: (not finding.blocking, finding.severity == "info"))
        del shown[_MOST_SARIF_RESULTS:]
    return {
        "tool": {"driver": {"name": "memtend", "version": __version__, "rules": [*map(_sarif_rule, rules.values())]}},
        "invocations": [{"executionSuccessful": True, "toolConfigurationNotifications": notifications}],
        "results": [_sarif_result(finding, positions[finding.rule.id], outcome) for finding in shown],
    }


def _sarif_rule(rule: Rule) -> dict[str, Any]:
    parts = {"Why it matters": rule.why, "What to do": rule.action, "Done when": rule.acceptance}
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary}. {rule.why}"},
        "help": {
            "text": "\n".join(f"{title}: {text}" for title, text in parts.items()),
            "markdown": "\n\n".join(f"**{title}:** {text}" for title, text in parts.items()),
        },
        "defaultConfiguration": {"level": _level(rule.blocks, rule.severity)},
        "properties": {"tags": [rule.check]},
    }


def _sarif_result(finding: Finding, position: int, outcome: Outcome) -> dict[str, Any]:
    path, tree = finding.path, outcome.snapshot.tree
    if path in tree.paths:  # GitHub shows no result on a symlink.
        path = file_behind(tree, path) or path
    result = {
        "ruleId": finding.rule.id,
        "ruleIndex": position,
        "level": _level(finding.blocking, finding.severity),
        "message": _message(f"{finding.message.rstrip('.')}. {finding.hint}"),
        "locations": [_location(path, finding.line)],
        # GitHub reads only the second key. The one that it would compute changes with the lines nearby.
        "partialFingerprints": {
            "memtend/v1": finding.fingerprint,
            "primaryLocationLineHash": f"{finding.fingerprint}:1",
        },
        "properties": {"blocking": finding.blocking, **({"commit": finding.commit} if finding.commit else {})},
    }
    if finding.related:
        result["relatedLocations"] = [{"id": n, **_location(path, 1)} for n, path in enumerate(finding.related, 1)]
    if outcome.is_change:
        result["baselineState"] = "new" if finding.status == "new" else "unchanged"
    return result


def _level(blocking: bool, severity: str) -> str:
    """A dashboard fails its own check on errors, so an error is exactly what blocks."""
    return "error" if blocking else "note" if severity == "info" else "warning"


def _message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` as a placeholder and `[words](target)` as a link, even in plain text."""
    text = escape_unprintable(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "SRCROOT"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}
