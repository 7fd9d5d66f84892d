"""Says what a fix or an undo did or would do, as text and as JSON."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from memtend.checks.rule import Finding
from memtend.edit.plan import Edited, Note, Plan
from memtend.edit.undo import FileRecord, Receipt
from memtend.report import json_format
from memtend.report.terminal import Style, count, escape_unprintable, folded, hint_line, paint, printable, runnable
from memtend.report.text import finding_line

if TYPE_CHECKING:
    from memtend.edit.autofix import CommitFix
    from memtend.edit.fixes.frontmatter import Proposal

_SHOWN = 20
_FEWEST_TO_FOLD = 2
_DIFF_STYLES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}
_STAGES = {"started": "stopped midway", "applied": "applied", "undone": "undone"}


def plan_record(fix: str, edited: Edited | None, blocking: Sequence[Finding]) -> dict[str, Any]:
    plan = edited.plan if edited else Plan()
    return {
        "version": json_format.VERSION,
        "fix": fix,
        "run": edited.run if edited else None,
        "files": list(plan.files),
        "steps": [step._asdict() for step in plan.steps],
        "left": [note._asdict() for note in plan.left],
        "blocking": [{"path": f.path, "line": f.line, "rule": f.rule.id, "message": f.message} for f in blocking],
        "summary": plan.summary,
    }


def plan_lines(edited: Edited, blocking: Sequence[Finding], *, unfolded: bool) -> Iterator[str]:
    plan = edited.plan
    yield from _note_lines(plan.steps, unfolded)
    if plan.left:
        yield from [""] * bool(plan.steps)
        yield paint("Left as it is:", "bold")
        yield from _note_lines(plan.left if unfolded else list(_fold_repeats(plan.left)), unfolded)
    if blocking:
        yield ""
        yield paint("Fix these too, or the commit will be blocked:", "yellow")
        yield from map(finding_line, blocking)
    yield from [""] * bool(plan.steps or plan.left)
    if plan.summary:
        yield printable(plan.summary)
    if plan.files and edited.dry_run:
        files = count(len(plan.files), "file")
        yield f"This is a preview: nothing was written. Add --apply to change {files}, or --diff to see the edits."
    else:
        yield from ending_lines(edited) if edited.run else ["Nothing to change."]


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


def ending_lines(edited: Edited) -> Iterator[str]:
    """Says how to undo the edit or, after a dry run, shows its diff."""
    files = count(len(edited.plan.files), "file")
    if edited.run:
        yield runnable(f"Changed {files}. `memtend undo {edited.run}` takes that back.")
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


def _note_lines(notes: Sequence[Note], unfolded: bool, rest: str = "--all lists them") -> Iterator[str]:
    return folded([printable(str(note)) for note in notes], None if unfolded else _SHOWN, rest)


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


def run_line(receipt: Receipt) -> str:
    files = count(len(receipt.files), "file") + ", by a hook" * receipt.unasked
    return printable(f"{receipt.number:>3}  {receipt.time}  {receipt.fix:<9} {files}, {_STAGES[receipt.stage]}")


def proposal_lines(proposals: Sequence[Proposal], *, unfolded: bool) -> Iterator[str]:
    shown = proposals if unfolded else proposals[: _SHOWN // 2]
    for proposal in shown:
        yield escape_unprintable(f"{proposal.path}:{proposal.line}: {proposal.rule}: {proposal.message}")
        if proposal.candidate_fields:
            yield "  fields:  " + ", ".join(f"{key}: {value}" for key, value in proposal.candidate_fields.items())
        if proposal.blockers:
            yield escape_unprintable(f"  blocked: {'; '.join(proposal.blockers)}")
        yield printable(f"  next:    {proposal.next}")
    if len(shown) < len(proposals):
        yield f"… and {len(proposals) - len(shown):,} more; --all lists them"
    blocked = sum(bool(proposal.blockers) for proposal in proposals)
    if proposals:
        yield f"{count(len(proposals), 'plan')}, {blocked:,} blocked. Nothing was written."
    else:
        yield "Nothing to plan: no finding is about a topic's dates or sources."
