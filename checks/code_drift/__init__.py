"""Finds notes that cite what the code once had and has lost."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from memtend.checks.code_drift.changed_evidence import EVIDENCE_CHANGED, changed_evidence
from memtend.checks.code_drift.claims import Drift
from memtend.checks.code_drift.own_checks import FAILED_CHECK, failed_checks
from memtend.checks.context import Context, NoteContext
from memtend.checks.rule import Finding, Proof, Rule, excerpt, replace_or_remove
from memtend.notes.document import Document
from memtend.stores.store import Store

_CODE = "RETRIES = 1\n"
_FOLLOW = (
    "Check the note against the code as it is now. `memtend fix renames` writes in new names, "
    "`memtend fix replace` corrects a fact, and `memtend fix remove` takes it out."
)

MISSING_PATH = Rule(
    "missing-path",
    "code-drift",
    summary="A note that cites a tracked file or folder which has since been removed or moved",
    why="An agent looks for the file, or believes in code that is gone. Where memory and code disagree, the code "
    "is right. A path that git never tracked or now ignores is left alone, as is one that the note says is gone.",
    action=_FOLLOW,
    acceptance="The note cites the path as it is today, says that it is gone, or no longer cites it.",
    earlier={"src/upload.py": _CODE},
    bad={"retries.md": "- Retries are set in `src/upload.py`.\n", "src/transfer.py": _CODE},
    good={"retries.md": "- Retries are set in `src/transfer.py`.\n", "src/transfer.py": _CODE},
    severity="warning",
    announced=True,
    counts_in_any_layout=True,
)
MISSING_NAME = Rule(
    "missing-name",
    "code-drift",
    summary="A note that cites a function, class, constant, variable, flag or key which the code no longer has",
    why="An agent calls it, sets it or writes it anew. Only names that this repo declared count; one that is left "
    "only in comments or docs is gone, and one that tests still use is not.",
    action=_FOLLOW,
    acceptance="The note cites the name as it is today, says that it is gone, or no longer cites it.",
    earlier={"upload.py": "def send_once():\n    pass\n"},
    bad={"retries.md": "- Uploads go through `send_once()`.\n", "upload.py": "def send():\n    pass\n"},
    good={"retries.md": "- Uploads go through `send()`.\n", "upload.py": "def send():\n    pass\n"},
    severity="warning",
    announced=True,
    counts_in_any_layout=True,
)
MISSING_COMMAND = Rule(
    "missing-command",
    "code-drift",
    summary="A note that says to run a package script, make target, recipe or console script which is gone",
    why="An agent runs it, fails, and makes up another way.",
    action=_FOLLOW,
    acceptance="The note gives a command that the project offers, or says that it is gone.",
    earlier={"Makefile": "check:\n\tpytest\n"},
    bad={"pushing.md": "- Run `make check` before a push.\n", "Makefile": "test:\n\tpytest\n"},
    good={"pushing.md": "- Run `make test` before a push.\n", "Makefile": "test:\n\tpytest\n"},
    severity="warning",
    announced=True,
    counts_in_any_layout=True,
)
MAYBE_DRIFTED = Rule(
    "maybe-drifted",
    "code-drift",
    summary="A value, version, line number or quoted code that was right once and differs now",
    why="The detail has changed. The point of the note may still stand, so this is the weaker sign.",
    action="Check the note against the code. `memtend fix replace` corrects the detail, or leaves it out.",
    acceptance="The note gives the detail as it is today, or no longer gives it.",
    earlier={"upload.py": "MAX_RETRIES = 1\n"},
    bad={"retries.md": "- `MAX_RETRIES` is 1.\n", "upload.py": "MAX_RETRIES = 3\n"},
    good={"retries.md": "- `MAX_RETRIES` is 3.\n", "upload.py": "MAX_RETRIES = 3\n"},
    announced=True,
    counts_in_any_layout=True,
)
RULES = (MISSING_PATH, MISSING_NAME, MISSING_COMMAND, MAYBE_DRIFTED, FAILED_CHECK, EVIDENCE_CHANGED)
_BY_ID = {rule.id: rule for rule in RULES}


def check_code(store: Store, context: Context) -> Iterator[Finding]:
    yield from failed_checks(store, context)
    yield from changed_evidence(store, context)
    if context.change and not context.change.alters_code:
        return
    from memtend.checks.code_drift.finder import drifts

    for drift in drifts(store, context):
        rule, lines = _BY_ID[drift.rule], drift.lines
        cited = excerpt(drift.cited, 160) if rule is MISSING_PATH else f"`{excerpt(drift.cited)}`"
        remark = f"; {drift.remark}" if drift.remark else ""
        finding = rule.finding(
            drift.note.path,
            lines[0],
            f"cites {cited}, which {_what_happened(drift, context)}{remark}",
            _hint(drift),
            key=drift.cited,
            related=(drift.now_in,) if drift.now_in else (),
        )
        yield replace(
            finding,
            lines=lines,
            cause=drift.cause if context.change else None,
            proof=Proof(drift.cited, drift.path, drift.step.commit, drift.now),
        )


def summarise(note: Document, context: NoteContext) -> None:
    if context.is_present_truth or context.role == "on-demand":
        from memtend.checks.code_drift.finder import summarise

        summarise(note)


def _what_happened(drift: Drift, context: Context) -> str:
    is_path, is_detail = drift.rule == MISSING_PATH.id, drift.rule == MAYBE_DRIFTED.id
    now = drift.now if is_path or is_detail else f"`{drift.now}`"
    if context.change and drift.now:
        verb = "makes" if is_detail else "renames to"
        return f"this change {verb} {now}" + ("" if is_path else f" in {drift.now_in}")
    if context.change:
        return "this change removes" + ("" if is_path else f" from {drift.path}")
    step = drift.step
    when = f"in {step.commit[:10]} ({step.day})" if step.commit else "in the work tree"
    if drift.now:
        verb = "changed" if is_detail else "was renamed"
        return f"{verb} {when} and is now {now}" + ("" if is_path else f" in {drift.now_in}")
    return f"was removed {when}" if is_path else f"was removed from {drift.path} {when}"


def _hint(drift: Drift) -> str:
    if drift.edits:
        return "Run `memtend fix renames --apply` to write in the new name, and check that the note still holds."
    return f"Check the note against the code. {replace_or_remove(drift.note.path, drift.lines[0])}"
