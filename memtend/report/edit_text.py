"""Says what a fix, a write, an import or an undo did or would do, or why it was refused, as text and as JSON."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from memtend.checks.rule import Finding
from memtend.edit.plan import Corrected, Edited, Note
from memtend.edit.screening import Refusal
from memtend.report.json_format import fields_of, finding_record
from memtend.report.terminal import Style, count, escape_unprintable, folded, hint_line, paint, printable, runnable
from memtend.report.text import finding_line
from memtend.stores.workspace import shown_path

if TYPE_CHECKING:
    from memtend.edit.autofix import CommitFix
    from memtend.edit.new_topic import Target
    from memtend.edit.undo import FileRecord, Receipt
    from memtend.edit.write import Draft, Written

_SHOWN = 20
_FEWEST_TO_FOLD = 2
_DIFF_STYLES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}
_PINNED_HINT = (
    "Write it again with `--until YYYY-MM-DD`, a day within a year, which dates the fact in place, "
    "or with `--check 'PATH has \"TEXT\"'`, which ties it to the code. "
    "Or say what stays true, or how to look the answer up, with `memtend fix replace`."
)
_OPEN_WORK_HINT = (
    "It can be committed as it is. Correct it once the work is done or dropped. "
    "If that will take longer, write it again with `--until YYYY-MM-DD`."
)


def corrected_record(fix: str, corrected: Corrected) -> dict[str, Any]:
    plan = corrected.edited.plan if corrected.edited else None
    return {
        "fix": fix,
        "run": corrected.edited and corrected.edited.run,
        "files": list(plan.files) if plan else [],
        "steps": [step._asdict() for step in plan.steps] if plan else [],
        "left": [note._asdict() for note in plan.left] if plan else [],
        "blocking": [fields_of(f, "path", "line", "message") | {"rule": f.rule.id} for f in corrected.findings],
        "summary": plan.summary if plan else "",
        "outcome": corrected.outcome,
        "refusals": [refusal._asdict() for refusal in corrected.refusals],
        "notices": list(map(finding_record, corrected.notices)),
    }


def corrected_lines(corrected: Corrected, *, diff: bool = False, unfolded: bool = False) -> Iterator[str]:
    if not (edited := corrected.edited):
        yield from _refusal_lines(corrected.refusals)
        return
    plan = edited.plan
    yield from diff_lines(edited) if diff else ()
    parts = [_note_lines(plan.steps, unfolded)]
    if notices := list(map(finding_line, corrected.notices)):
        parts.append([paint("This does not block, but look at it after the edit:", "bold"), *notices])
    if plan.left:
        left = plan.left if unfolded else list(_fold_repeats(plan.left))
        parts.append([paint("Left as it is:", "bold"), *_note_lines(left, unfolded)])
    if blocking := list(map(finding_line, corrected.findings)):
        parts.append([paint("Fix these too, or the commit will be blocked:", "yellow"), *blocking])
    yield from (line for part in parts if part for line in (*part, ""))
    if plan.summary:
        yield printable(plan.summary)
    if plan.files and edited.dry_run:
        more = "" if diff else ", or --diff to see the edits"
        yield f"This is a preview: nothing was written. Add --apply to change {count(len(plan.files), 'file')}{more}."
    else:
        yield from ending_lines(edited, corrected.scope) if edited.run else ["Nothing to change."]


def edit_lines(edited: Edited) -> Iterator[str]:
    """Yields the report of a command that applies its edits at once, unless it is given `--dry-run`."""
    yield from _note_lines(edited.plan.steps, False, "`git diff` shows them all" if edited.run else "the diff follows")
    yield from ending_lines(edited)


def commit_fix_lines(fix: CommitFix) -> Iterator[str]:
    """Says what the commit hook's `--fix` did, and how to get it into the commit."""
    plan, is_commit = fix.edited.plan, fix.left.is_change
    yield from [""] * bool(fix.left.blocking and (plan.files or fix.waiting or fix.in_the_way))
    if plan.files:
        yield paint("Fixed on disk, and not staged:", "bold")
        yield from _note_lines(plan.steps, False, "`git diff` shows them all")
        yield runnable(f"`memtend undo {fix.edited.run}` takes that back.")
    for path in fix.waiting:
        yield printable(f"{path}: the fix that this commit needs is on disk already, but is not staged")
    for path in fix.in_the_way:
        yield printable(f"{path}: not fixed, since pre-commit could not put its unstaged edits back over the fix")
    if fix.in_the_way:
        yield hint_line("Stage those edits, or run `memtend check --fix`, and commit again.")
    if is_commit and (paths := sorted({*plan.files, *fix.waiting})):
        pick = ", or `git add -p` to leave your other edits out" * bool(fix.partly_staged or fix.waiting)
        named = shlex.join(paths) if len(paths) <= _SHOWN else "-p"
        yield hint_line(f"Run `git add {named}`{pick}, and commit again.")


def ending_lines(edited: Edited, scope: str = "project") -> Iterator[str]:
    """Says how to undo the edit or, after a dry run, shows its diff."""
    files = count(len(edited.plan.files), "file")
    if edited.run:
        yield runnable(f"Changed {files}. `memtend undo {edited.run}{_scope_option(scope)}` takes that back.")
    elif edited.dry_run and edited.plan.files:
        yield from diff_lines(edited)
        yield f"This is a preview: nothing was written. Leave out --dry-run to change {files}."


def _fold_repeats(notes: Sequence[Note]) -> Iterator[Note]:
    """Says once what several notes in a row say of one file, as when a whole list is left for one reason."""
    for _, run in groupby(notes, key=lambda note: (note.path, note.text)):
        first, *more = run
        if len(more) < _FEWEST_TO_FOLD:
            yield from (first, *more)
        else:
            yield first._replace(text=f"{first.text} (and {len(more):,} more like it, to line {more[-1].line})")


def _note_lines(notes: Sequence[Note], unfolded: bool, rest: str = "--all lists them") -> list[str]:
    return list(folded([printable(str(note)) for note in notes], None if unfolded else _SHOWN, rest))


def _scope_option(scope: str) -> str:
    return "" if scope == "project" else f" --scope {scope}"


def diff_lines(edited: Edited) -> Iterator[str]:
    for line in edited.diff():
        style = _DIFF_STYLES.get(line[:1])
        yield paint(line.expandtabs(), style) if style else escape_unprintable(line.expandtabs())
    yield from [""] * bool(edited.plan.files)


def undo_lines(receipt: Receipt, records: Sequence[FileRecord]) -> Iterator[str]:
    restored = [printable(f"{record.path}: {'restored' if record.before else 'removed'}") for record in records]
    yield from folded(restored, _SHOWN, "`git status` shows them all")
    for record in records:
        if record.before and any(gap.number not in receipt.surviving for gap in record.before.gaps):
            yield printable(f"{record.path}: the run removed a credential, which no backup holds, so `*` stands for it")
    yield printable(f"Undid run {receipt.number} ({receipt.fix}): {count(len(records), 'file')} put back.")


def written_record(written: Written) -> dict[str, Any]:
    draft, target = written.draft, written.target
    return {
        "outcome": written.outcome,
        "scope": target.scope if target else None,
        "repo": target.workspace.root.as_posix() if target else None,
        "path": written.path,
        "added": draft.added if draft else 0,
        "replaced": len(draft.restated) if draft else 0,
        "run": written.edited.run if written.edited else None,
        "refusals": [refusal._asdict() | {"hint": _hint(refusal, target)} for refusal in written.refusals],
        "findings": [finding_record(_with_write_hint(finding)) for finding in written.findings],
    }


def written_lines(written: Written) -> Iterator[str]:
    draft, target, edited = written.draft, written.target, written.edited
    if not draft or not target:
        yield from _refusal_lines(written.refusals, target)
        return
    preview = edited if edited and edited.dry_run else None
    if not preview:
        yield from (printable(f"Started a store: {shown_path(target.workspace, path)}") for path in written.started)
        yield from map(printable, _what_was_written(draft, target))
        yield from [printable(edited.plan.summary)] if edited and edited.plan.summary else ()
    for finding in map(_with_write_hint, written.findings):
        yield finding_line(replace(finding, path=shown_path(target.workspace, finding.path)))
        if finding.blocking or not finding.rule.announced:
            yield hint_line(finding.hint)
    blocking = ", ".join(sorted({finding.rule.id for finding in written.findings if finding.blocking}))
    if preview:
        yield from ending_lines(preview)
    elif blocking and target.workspace.repo:
        yield paint(f"It is written, but the commit would be blocked until this is fixed: {blocking}.", "red")


def _refusal_lines(refusals: Sequence[Refusal], target: Target | None = None) -> Iterator[str]:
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
    command = f"memtend write {shlex.quote(refusal.related)}{_scope_option(target.scope)} --fact TEXT"
    return runnable(f"Add what is new with `{command}`. If this is another subject, write it again with --separate.")


def _with_write_hint(finding: Finding) -> Finding:
    """Have a pinned fact's hint name the options of `memtend write`. They cannot date a topic's description."""
    is_fact = finding.rule.id == "pinned" and "[until:" in finding.hint
    return replace(finding, hint=_OPEN_WORK_HINT if finding.clock else _PINNED_HINT) if is_fact else finding
