"""SARIF 2.1.0, for code-scanning dashboards: one run for each repo."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from memtend import __version__, checks
from memtend.checks.rule import Finding, Rule
from memtend.gate.outcome import Outcome
from memtend.git.trees import Tree, file_behind
from memtend.report.terminal import plain

_MOST_RESULTS = 25_000
"""GitHub rejects a run with more."""
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def report(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    runs = [_run(outcome) for outcome in outcomes]
    if len(runs) > 1:
        for run, outcome in zip(runs, outcomes, strict=True):
            root = outcome.snapshot.workspace.root.as_uri().rstrip("/")
            run["originalUriBaseIds"] = {"SRCROOT": {"uri": f"{root}/"}}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}


def _run(outcome: Outcome) -> dict[str, Any]:
    rules = checks.all_rules()
    positions = {name: position for position, name in enumerate(rules)}
    notifications = [
        {"level": "warning", "message": _message(a.message), "locations": [_location(a.path, a.line)]}
        for a in outcome.self_approvals
    ]
    # GitHub reads no `suppressions`, so what the baseline accepts is left out.
    shown = [finding for finding in outcome.findings if finding.status != "baselined"]
    if len(shown) > _MOST_RESULTS:
        shown = sorted(shown, key=lambda finding: (not finding.blocking, finding.severity == "info"))[:_MOST_RESULTS]
    return {
        "tool": {"driver": {"name": "memtend", "version": __version__, "rules": [*map(_rule, rules.values())]}},
        "invocations": [{"executionSuccessful": True, "toolConfigurationNotifications": notifications}],
        "results": [_result(finding, positions[finding.rule.id], outcome) for finding in shown],
    }


def _rule(rule: Rule) -> dict[str, Any]:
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


def _result(finding: Finding, position: int, outcome: Outcome) -> dict[str, Any]:
    result = {
        "ruleId": finding.rule.id,
        "ruleIndex": position,
        "level": _level(finding.blocking, finding.severity),
        "message": _message(f"{finding.message.rstrip('.')}. {finding.hint}"),
        "locations": [_location(_shown_path(finding.path, outcome.snapshot.tree), finding.line)],
        # GitHub goes by the second alone. Its own would change with the lines around the finding.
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


def _shown_path(path: str, tree: Tree) -> str:
    """GitHub shows no result on a symlink."""
    return (file_behind(tree, path) if path in tree.paths else None) or path


def _level(blocking: bool, severity: str) -> str:
    """A dashboard fails its own check on errors, so an error is exactly what blocks."""
    return "error" if blocking else "note" if severity == "info" else "warning"


def _message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` as a placeholder and `[words](target)` as a link, even in plain text."""
    text = plain(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "SRCROOT"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}
