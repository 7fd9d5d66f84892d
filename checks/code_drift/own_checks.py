"""Finds facts whose own `[check: …]` does not hold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.code.files import Code
from memtend.code.own_checks import Result, checks_of, covered, result_of
from memtend.notes.check_tails import FORMS, OwnCheck
from memtend.notes.document import Document
from memtend.stores.store import Store

_FACT = '- A batch holds 500 rows. [check: src/limits.py has "MAX_BATCH = 500"]\n'

FAILED_CHECK = Rule(
    "failed-check",
    "code-drift",
    summary="A fact whose own `[check: …]` does not hold, or is malformed",
    why="Its author said what in the code bears the fact out, and the code no longer does.",
    action="If the code is right, correct the fact and its check with `memtend fix replace`, or take them out with "
    "`memtend fix remove`. If not, fix the code.",
    acceptance="The check holds, or the fact is gone.",
    bad={"batches.md": _FACT, "src/limits.py": "MAX_BATCH = 200\n"},
    good={"batches.md": _FACT, "src/limits.py": "MAX_BATCH = 500\n"},
    blocks=True,
    severity="warning",
    counts_in_any_layout=True,
)
_RIGHT_FORM = f"Write `[check: …]` with {FORMS}. PATH starts at the root of the repo, and may be a glob."


def failed_checks(store: Store, context: Context) -> Iterator[Finding]:
    """A record is true of its moment, so its checks are not tested."""
    notes = store.current_notes
    for note in notes if context.change else context.in_focus(notes):
        for check in checks_of(note):
            code = context.code_of(store)
            if context.in_focus([note]) or _may_be_affected(check, code, context):
                result = result_of(check, note.path, store, code)
                if result.state == "unknown":
                    code.unknown.add(f"A `[check: …]` was not tested: {result.reason}.")
                elif result.state != "holds":
                    yield _finding(check, result, note, store, context)


def _may_be_affected(check: OwnCheck, code: Code, context: Context) -> bool:
    if code.is_apart or not context.change:
        return False
    is_link = check.path in code.tree.paths and code.tree.symlink(check.path) is not None
    return is_link or any(covered(check, _changed(context)))


def _changed(context: Context) -> frozenset[str]:
    return (context.focus or frozenset()) | (context.change.removed if context.change else frozenset())


def _finding(check: OwnCheck, result: Result, note: Document, store: Store, context: Context) -> Finding:
    quoted = f"the check “{excerpt(check.written, 160)}”"
    if result.state == "malformed":
        message = f"{quoted} {result.reason}"
        finding = FAILED_CHECK.finding(note.path, check.line, message, _RIGHT_FORM, key=check.written)
        return replace(finding, severity="error")
    cause = _cause(check, result, note, store, context)
    message = f"{quoted} {'fails with this change' if cause else 'does not hold'}: {result.reason}"
    # By its meaning, so that curling its quotes does not make an old failure new.
    key = f"{check.path} {check.verb} {check.text}"
    return replace(FAILED_CHECK.finding(note.path, check.line, message, FAILED_CHECK.action, key=key), cause=cause)


def _cause(check: OwnCheck, result: Result, note: Document, store: Store, context: Context) -> tuple[str, int] | None:
    """Where the change put what the check forbids, or where what it asks for stood before."""
    code = context.code_of(store)
    if not context.change or not _may_be_affected(check, code, context) or not (old := context.change.before(store)):
        return None
    earlier = result_of(check, note.path, store, Code(code.repo, old.tree))
    return (result.place or earlier.place) if earlier.state == "holds" else None
