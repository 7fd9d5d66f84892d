"""Previews, results and plans of fixes, as text."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from itertools import groupby

from memtend.care.fixes.plan import Note, Plan
from memtend.care.fixes.proposals import Proposal
from memtend.care.fixes.receipt import FileRecord, Receipt
from memtend.checks.rule import Finding
from memtend.gate.snapshot import Snapshot
from memtend.report.command import runnable
from memtend.report.terminal import Style, count, paint, plain
from memtend.report.text import finding_line

_SHOWN = 20
_SHORTEST_RUN = 2
_DIFF_STYLES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}
_STAGES = {"started": "stopped midway", "applied": "applied", "undone": "undone"}


def plan_lines(plan: Plan, blocking: Sequence[Finding], receipt: Receipt | None, *, unfolded: bool) -> Iterator[str]:
    yield from _notes(plan.steps, unfolded)
    if plan.left:
        yield from [""] * bool(plan.steps)
        yield paint("Left as it is:", "bold")
        yield from _notes(plan.left if unfolded else list(_runs_folded(plan.left)), unfolded)
    if blocking:
        yield ""
        yield paint("Fix these too, or the commit will be blocked:", "yellow")
        yield from map(finding_line, blocking)
    yield from [""] * bool(plan.steps or plan.left)
    if plan.summary:
        yield runnable(plain(plan.summary))
    files = count(len(plan.files), "file")
    if receipt:
        yield runnable(f"Changed {files}. `memtend undo {receipt.number}` takes that back.")
    elif plan.files:
        yield f"This is a preview: nothing was written. Add --apply to change {files}, or --diff to see the edits."
    else:
        yield "Nothing to change."


def _runs_folded(notes: Sequence[Note]) -> Iterator[Note]:
    """A whole list is often left for one reason, which is said once."""
    for _, run in groupby(notes, key=lambda note: (note.path, note.text)):
        first, *more = run
        if len(more) < _SHORTEST_RUN:
            yield from (first, *more)
        else:
            yield first._replace(text=f"{first.text} (and {len(more):,} more like it, to line {more[-1].line})")


def _notes(notes: Sequence[Note], unfolded: bool) -> Iterator[str]:
    for path, line, text in notes if unfolded else notes[:_SHOWN]:
        yield runnable(plain(f"{path}:{line}: {text}" if line else f"{path}: {text}"))
    if len(notes) > _SHOWN and not unfolded:
        yield f"… and {len(notes) - _SHOWN:,} more; --all lists them"


def diff_lines(before: Snapshot, plan: Plan) -> Iterator[str]:
    """From masked text, so it is for reading and not for `patch`."""
    after = before.edited(plan.files)
    origins = {new: old for old, new in plan.renames.items()}
    for path in (path for path in plan.files if path not in plan.renames):
        origin = origins.get(path, path)
        old, new = _masked_lines(before, origin), _masked_lines(after, path)
        for line in difflib.unified_diff(old, new, f"a/{origin}", f"b/{path}", lineterm="", n=1):
            style = _DIFF_STYLES.get(line[:1])
            yield paint(plain(line.expandtabs()), style) if style else plain(line.expandtabs())
    yield from [""] * bool(plan.files)


def _masked_lines(snapshot: Snapshot, path: str) -> list[str]:
    text = snapshot.loader.document(snapshot.tree, path).text if path in snapshot.tree.paths else ""
    return text.removesuffix("\n").split("\n") if text else []


def undo_lines(receipt: Receipt, records: Sequence[FileRecord]) -> Iterator[str]:
    for record in records[:_SHOWN]:
        yield plain(f"{record.path}: {'restored' if record.before else 'removed'}")
    if len(records) > _SHOWN:
        yield f"… and {len(records) - _SHOWN:,} more"
    yield plain(f"Undid run {receipt.number} ({receipt.fix}): {count(len(records), 'file')} put back.")


def run_line(receipt: Receipt) -> str:
    files = count(len(receipt.files), "file")
    return plain(f"{receipt.number:>3}  {receipt.time}  {receipt.fix:<9} {files}, {_STAGES[receipt.stage]}")


def proposal_lines(proposals: Sequence[Proposal], *, unfolded: bool) -> Iterator[str]:
    shown = proposals if unfolded else proposals[: _SHOWN // 2]
    for proposal in shown:
        yield plain(f"{proposal.path}:{proposal.line}: {proposal.rule}: {proposal.message}")
        if proposal.candidate_fields:
            yield "  fields:  " + ", ".join(f"{key}: {value}" for key, value in proposal.candidate_fields.items())
        if proposal.blockers:
            yield plain(f"  blocked: {'; '.join(proposal.blockers)}")
        yield runnable(plain(f"  next:    {proposal.next}"))
    if len(shown) < len(proposals):
        yield f"… and {len(proposals) - len(shown):,} more; --all lists them"
    blocked = sum(bool(proposal.blockers) for proposal in proposals)
    if proposals:
        yield f"{count(len(proposals), 'plan')}, {blocked:,} blocked. Nothing was written."
    else:
        yield "Nothing to plan: no finding is about a topic's dates or sources."
