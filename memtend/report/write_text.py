"""What a write did, or why it was refused."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from memtend.checks.rule import Finding
from memtend.edit.drafting import Draft
from memtend.edit.refusals import Refusal
from memtend.edit.write import Written
from memtend.report import json_format
from memtend.report.command import runnable
from memtend.report.fix_text import ending_lines
from memtend.report.terminal import count, paint, plain
from memtend.report.text import finding_line
from memtend.search.scopes import Target, shown_path

_PINNED = (
    "Write it again with `--until YYYY-MM-DD`, a day within a year, which dates the fact in place, "
    "or with `--check 'PATH has \"TEXT\"'`, which ties it to the code. "
    "Or say what stays true, or how to look the answer up, with `memtend fix replace`."
)
_OPEN_WORK = (
    "It can be committed as it is. Correct it once the work is done or dropped. "
    "If that will take longer, write it again with `--until YYYY-MM-DD`."
)


def written_record(written: Written) -> dict[str, Any]:
    draft, target = written.draft, written.target
    return {
        "version": json_format.VERSION,
        "outcome": written.outcome,
        "scope": target.scope if target else None,
        "repo": target.workspace.root.as_posix() if target else None,
        "path": written.path,
        "added": draft.added if draft else 0,
        "replaced": len(draft.restated) if draft else 0,
        "run": written.edited.run if written.edited else None,
        "refusals": [refusal._asdict() | {"hint": _hint(refusal, target)} for refusal in written.refusals],
        "findings": [json_format.finding_record(_for_a_writer(finding)) for finding in written.findings],
    }


def written_lines(written: Written) -> Iterator[str]:
    draft, target = written.draft, written.target
    if not draft or not target:
        yield from refusal_lines(written.refusals, target)
        return
    if not (written.edited and written.edited.dry_run):
        yield from (plain(f"Started a store: {shown_path(target.workspace, path)}") for path in written.started)
        yield from (runnable(plain(line)) for line in _done(draft, target))
    for finding in map(_for_a_writer, written.findings):
        yield finding_line(replace(finding, path=shown_path(target.workspace, finding.path)))
        yield f"  {paint('→', 'green')} {plain(runnable(finding.hint))}"
    if written.edited and written.edited.dry_run:
        yield from ending_lines(written.edited)
        return
    blocking = sorted({finding.rule.id for finding in written.findings if finding.blocking})
    if blocking and target.workspace.repo:
        yield paint(
            f"It is written, but the commit would be blocked until this is fixed: {', '.join(blocking)}.", "red"
        )


def refusal_lines(refusals: Sequence[Refusal], target: Target | None = None) -> Iterator[str]:
    for refusal in refusals:
        yield f"{paint(f'Refused ({refusal.rule}):', 'red')} {plain(refusal.message)}"
        yield f"  {paint('→', 'green')} {plain(_hint(refusal, target))}"
    yield "Nothing was written."


def _done(draft: Draft, target: Target) -> Iterator[str]:
    path = shown_path(target.workspace, draft.path)
    if draft.is_new:
        indexes = [other for other in draft.files if other != draft.path and other not in draft.separate_from]
        listed = f", and listed it in {shown_path(target.workspace, indexes[0])}" if indexes else ""
        yield f"Created {path} with {count(draft.added, 'fact')}{listed}."
    elif draft.added:
        yield f"Added {count(draft.added, 'fact')} to {path}."
    elif draft.files and draft.path not in draft.files:
        yield f"Listed {path} in the index."
    if draft.restated:
        yield f"Replaced {count(len(draft.restated), 'fact')} in {path}."
    if draft.redated:
        yield f"Set the expiry of {count(draft.redated, 'fact')} already in {path}."
    if draft.rechecked:
        yield f"Attached a check to {count(draft.rechecked, 'fact')} already in {path}."
    if repeats := draft.known - max(draft.redated, draft.rechecked):
        yield f"{count(repeats, 'fact')} {'is' if repeats == 1 else 'are'} in {path} already."
    if draft.is_record:
        yield "By its name it is a log, not a topic, so it is never checked for dated facts or duplicates."
    if draft.separate_from:
        yield f"Recorded as separate from {', '.join(draft.separate_from)}."
    if draft.kept_description:
        yield "The description was not saved: only a new file takes one. `memtend fix describe` changes it."


def _hint(refusal: Refusal, target: Target | None) -> str:
    if not refusal.related or not target:
        return runnable(refusal.hint)
    scope = f" --scope {target.scope}" if target.scope != "project" else ""
    command = f"memtend write {shlex.quote(refusal.related)}{scope} --fact TEXT"
    return runnable(f"Add what is new with `{command}`. If this is another subject, write it again with --separate.")


def _for_a_writer(finding: Finding) -> Finding:
    """Only a fact can be dated in place; the first lines of a new topic are its description."""
    is_fact = finding.rule.id == "pinned" and "[until:" in finding.hint
    return replace(finding, hint=_OPEN_WORK if finding.clock else _PINNED) if is_fact else finding
