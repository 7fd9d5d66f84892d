"""For GitHub Actions: annotations on standard output, and a job summary in Markdown.

Hints keep the bare `memtend`, since they are read on another machine than the runner.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from memtend.checks.rule import Finding
from memtend.gate.outcome import Outcome
from memtend.report.code_span import code
from memtend.report.terminal import count, plain

# GitHub drops a summary of more than 1 MiB, and nobody reads that far.
_MOST_LISTED = 50
_CODE = re.compile(r"(`[^`]+`)")
# Also what GitHub turns into a link, an emoji or a formula. An underscore inside a word is inert.
_MARKUP = re.compile(r"[#$&*<>@\[\\\]`|~]|:(?=\S)|(?<=www)\.|(?<![a-z\d])_|_(?![a-z\d])", re.IGNORECASE)


def annotation_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """What blocks comes first, as GitHub shows only the first few. Old and baselined findings get none."""
    for outcome in outcomes:
        for finding in outcome.blocking:
            yield from _finding_annotations("error", finding)
        for approval in outcome.self_approvals:
            where = {"file": approval.path, "line": str(approval.line), "title": "memtend: self-approval"}
            yield _command("warning", where, f"{approval.path}:{approval.line}: {approval.message}")
        for finding in _advisory(outcome):
            yield from _finding_annotations("notice" if finding.severity == "info" else "warning", finding)
        yield from (_command("notice", {"title": "memtend"}, line) for line in outcome.unknown)
    yield f"memtend: {_verdict(outcomes)}"


def _finding_annotations(level: str, finding: Finding) -> Iterator[str]:
    # The line of an earlier commit would point at other text.
    where = {"file": finding.path} if finding.commit else {"file": finding.path, "line": str(finding.line)}
    # The log shows the message alone, so it names the place again.
    message = f"{finding.path}:{finding.line}: {finding.message}"
    title = {"title": f"memtend: {finding.rule.id}"}
    if finding.cause:  # The note is not in the diff, where a reviewer looks.
        path, line = finding.cause
        yield _command(level, {"file": path, "line": str(line)} | title, message, finding.hint)
    yield _command(level, where | title, message, finding.hint)


def _command(level: str, properties: dict[str, str], *lines: str) -> str:
    def data(text: str) -> str:
        return plain(text).replace("%", "%25")

    pairs = (f"{key}={data(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{'%0A'.join(map(data, lines))}"


def _advisory(outcome: Outcome) -> list[Finding]:
    return [finding for finding in outcome.findings if finding.status == "new" and not finding.blocking]


def _verdict(outcomes: Sequence[Outcome]) -> str:
    blocking = sum(len(outcome.blocking) for outcome in outcomes)
    approvals = sum(len(outcome.self_approvals) for outcome in outcomes)
    verdict = f"blocked by {count(blocking, 'finding')}" if blocking else "passed"
    return f"{verdict}, with {count(approvals, 'self-approval')} to review" if approvals else verdict


def summary(outcomes: Sequence[Outcome]) -> str:
    parts = [f"## memtend: {_verdict(outcomes)}"]
    for outcome in outcomes:
        if len(outcomes) > 1:
            parts.append(f"## {_text(outcome.snapshot.workspace.root.name)}")
        parts += _sections(outcome)
    return "\n\n".join(parts) + "\n\n"


def _sections(outcome: Outcome) -> Iterator[str]:
    approvals, fixed = outcome.self_approvals, outcome.fixed or ()
    yield from _section("Introduced, and blocking" if outcome.is_change else "Blocking", outcome.blocking)
    if approvals:
        yield f"### Self-approvals ({len(approvals):,})"
        yield "This change loosens its own checks. A reviewer should look at:"
        yield "\n".join(f"- {code(f'{a.path}:{a.line}')} {_text(a.message)}" for a in approvals[:_MOST_LISTED])
        yield from _more(len(approvals))
    yield from _section("Introduced, not blocking" if outcome.is_change else "Not blocking", _advisory(outcome))
    yield from _section("Fixed", fixed, with_hints=False)
    if old := sum(finding.status != "new" and not finding.blocking for finding in outcome.findings):
        yield f"Left out: {count(old, 'finding')} from earlier, or in the baseline. `memtend check --all` lists them."
    if outcome.is_change and not outcome.touches_store and not approvals:
        yield "This change touches no memory store."


def _section(title: str, findings: Sequence[Finding], *, with_hints: bool = True) -> Iterator[str]:
    if not findings:
        return
    yield f"### {title} ({len(findings):,})"
    lines = []
    listed = sorted(findings, key=lambda finding: (finding.severity == "info", finding.rule.id))[:_MOST_LISTED]
    for hint, run in groupby(listed, key=lambda finding: finding.hint):
        lines += [f"- {code(f'{f.path}:{f.line}')} **{f.rule.id}**: {_text(f.message)}" for f in run]
        lines += [f"  - → {_text(hint)}"] if with_hints else []
    yield "\n".join(lines)
    yield from _more(len(findings))


def _more(total: int) -> Iterator[str]:
    if total > _MOST_LISTED:
        yield f"… and {total - _MOST_LISTED:,} more. `--format json` lists them all."


def _text(text: str) -> str:
    """Code spans stay, being inert. Outside them, whatever could be markup becomes a character reference."""
    pieces = _CODE.split(plain(text))
    pieces[::2] = [_MARKUP.sub(lambda match: f"&#{ord(match[0])};", piece) for piece in pieces[::2]]
    return "".join(pieces)
