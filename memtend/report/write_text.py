"""What a write, a correction or an import did or why it was refused, and what a survey of auto memory found."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from memtend.checks.rule import Finding
from memtend.edit.importing import STATUSES, Imported
from memtend.edit.plan import Corrected, Refusal
from memtend.edit.targets import Target
from memtend.edit.write import Draft, Written
from memtend.gate.baseline import BASELINE
from memtend.report import json_format
from memtend.report.fix_text import diff_lines, ending_lines, plan_lines, plan_record
from memtend.report.terminal import count, escape_unprintable, hint_line, paint, printable, runnable, tally
from memtend.report.text import finding_line
from memtend.stores.auto_memory import PROJECT_MARK
from memtend.stores.workspace import shown_path

if TYPE_CHECKING:
    from memtend.install.survey import Piece

_PINNED_HINT = (
    "Write it again with `--until YYYY-MM-DD`, a day within a year, which dates the fact in place, "
    "or with `--check 'PATH has \"TEXT\"'`, which ties it to the code. "
    "Or say what stays true, or how to look the answer up, with `memtend fix replace`."
)
_OPEN_WORK_HINT = (
    "It can be committed as it is. Correct it once the work is done or dropped. "
    "If that will take longer, write it again with `--until YYYY-MM-DD`."
)
_EVIDENCE = {"path": "its recorded path", "mark": f"the clone's {PROJECT_MARK}", "remote": "the name of the remote"}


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
        "findings": [json_format.finding_record(_with_write_hint(finding)) for finding in written.findings],
    }


def written_lines(written: Written) -> Iterator[str]:
    draft, target = written.draft, written.target
    if not draft or not target:
        yield from refusal_lines(written.refusals, target)
        return
    if not (written.edited and written.edited.dry_run):
        yield from (printable(f"Started a store: {shown_path(target.workspace, path)}") for path in written.started)
        yield from map(printable, _what_was_written(draft, target))
        yield from map(
            printable, [written.edited.plan.summary] if written.edited and written.edited.plan.summary else ()
        )
    for finding in map(_with_write_hint, written.findings):
        yield finding_line(replace(finding, path=shown_path(target.workspace, finding.path)))
        if finding.blocking or not finding.rule.announced:
            yield hint_line(finding.hint)
    if written.edited and written.edited.dry_run:
        yield from ending_lines(written.edited)
        return
    blocking = ", ".join(sorted({finding.rule.id for finding in written.findings if finding.blocking}))
    if blocking and target.workspace.repo:
        yield paint(f"It is written, but the commit would be blocked until this is fixed: {blocking}.", "red")


def refusal_lines(refusals: Sequence[Refusal], target: Target | None = None) -> Iterator[str]:
    for refusal in refusals:
        yield f"{paint(f'Refused ({refusal.rule}):', 'red')} {escape_unprintable(refusal.message)}"
        yield hint_line(_hint(refusal, target))
    yield "Nothing was written."


def _what_was_written(draft: Draft, target: Target) -> Iterator[str]:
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


def _with_write_hint(finding: Finding) -> Finding:
    """Have a pinned fact's hint name the options of `memtend write`. They cannot date a topic's description."""
    is_fact = finding.rule.id == "pinned" and "[until:" in finding.hint
    return replace(finding, hint=_OPEN_WORK_HINT if finding.clock else _PINNED_HINT) if is_fact else finding


def corrected_record(fix: str, corrected: Corrected) -> dict[str, Any]:
    refusals = [refusal._asdict() for refusal in corrected.refusals]
    notices = list(map(json_format.finding_record, corrected.notices))
    own = {"outcome": corrected.outcome, "refusals": refusals, "notices": notices}
    return plan_record(fix, corrected.edited, corrected.findings) | own


def corrected_lines(corrected: Corrected, *, diff: bool = False, unfolded: bool = False) -> Iterator[str]:
    if not corrected.edited:
        yield from refusal_lines(corrected.refusals)
        return
    scope = f" --scope {corrected.scope}" * (corrected.scope != "project")
    yield from diff_lines(corrected.edited) if diff else ()
    yield from map(finding_line, corrected.notices)
    for line in plan_lines(corrected.edited, corrected.findings, unfolded=unfolded):
        yield line.replace("` takes that back", f"{scope}` takes that back")


def import_record(imported: Imported) -> dict[str, Any]:
    return {
        "from": imported.folder.as_posix(),
        "store": imported.target.root,
        "index_entries": imported.entries,
        "run": imported.edited.run if imported.edited else None,
        **{
            status: [{"name": item.name, "path": item.path, "reason": item.reason} for item in imported.having(status)]
            for status in STATUSES
        },
        "findings": list(map(json_format.finding_record, imported.findings)),
    }


def import_lines(imported: Imported, *, applied: bool) -> Iterator[str]:
    words = {"copied": "copied" if applied else "to copy", "same": "already there"}
    yield escape_unprintable(f"{imported.folder} → {shown_path(imported.target.workspace, imported.target.root)}")
    for item in imported.having("copied") + imported.having("drifted", "refused", "left"):
        renamed = f" → {item.path}" if item.path and not item.path.endswith(item.name) else ""
        reason = f": {item.reason}" if item.reason else ""
        yield escape_unprintable(f"  {words.get(item.status, item.status):<8} {item.name}{renamed}{reason}")
    parts = [f"{len(found):,} {words.get(status, status)}" for status in STATUSES if (found := imported.having(status))]
    yield f"{', '.join(parts) or 'Nothing to import'}. The source is unchanged."
    yield from ending_lines(imported.edited) if imported.edited and applied else ()
    if imported.having("refused"):
        yield "Fix what was refused in the source, then import again."
    if imported.having("drifted"):
        yield "What has drifted is left alone in both places: compare the two by hand."
    if rules := tally(finding.rule.id for finding in imported.findings):
        yield runnable(f"Old findings go into {BASELINE}, so commit that too: {rules}. `memtend queue` lists them.")


def piece_record(piece: Piece) -> dict[str, Any]:
    return {
        "folder": piece.folder.as_posix(),
        "notes": piece.notes,
        "repo": piece.owner.root.as_posix() if piece.owner else None,
        "by": piece.evidence or None,
        "candidates": [root.as_posix() for root in piece.candidates],
        "adoptable": piece.plan is not None,
        "obstacle": piece.obstacle,
    }


def piece_lines(piece: Piece) -> Iterator[str]:
    yield escape_unprintable(f"{piece.folder} ({count(piece.notes, 'note')})")
    if piece.owner:
        yield escape_unprintable(f"  belongs to {piece.owner.root}, by {_EVIDENCE[piece.evidence]}")
    if piece.plan:
        yield f"  the repo lacks {count(len(piece.plan.having('copied', 'refused')), 'note')}"
        return
    yield escape_unprintable(f"  not a plain case: {piece.obstacle}")
    yield from (escape_unprintable(f"  candidate: {root}") for root in piece.candidates)
    options = f"--from {shlex.quote(str(piece.folder))}{' --store STORE' if piece.stores else ''}"
    yield printable(f"  → In the right repo, run `memtend topics import {options}`.")
