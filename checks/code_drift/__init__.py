"""Finds notes that cite what the code once had and has lost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from shlex import quote

from memtend.checks.code_drift.changed_evidence import EVIDENCE_CHANGED, changed_evidence
from memtend.checks.code_drift.own_checks import FAILED_CHECK, failed_checks
from memtend.checks.context import Context
from memtend.checks.rule import Finding, Proof, Rule, fix_command
from memtend.code.own_checks import checks_of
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
    summary="A note that cites a function, class, constant, variable, flag, key or route which the code no longer has",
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
    summary="A note that says to run a script, task, skill or package manager which the project no longer has",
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
    summary="A value, version, library, count, list, place or quotation that was right once and differs now",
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


def summarise(note: Document, store: Store, context: Context) -> None:
    """Reads a note's claims and its own checks while it is parsed anyway, so that they are cached."""
    from memtend.checks.code_drift.drifts import setting_of
    from memtend.checks.code_drift.verdicts import claims_by_trigger

    if (code := context.code_of(store)).repo and store.roles[note.path] in ("index", "topic", "on-demand"):
        claims_by_trigger(note, setting_of(note, store, code))
    checks_of(note)


def check_code(stores: Sequence[Store], context: Context) -> Iterator[tuple[Store, Finding]]:
    for store in stores:
        yield from ((store, finding) for finding in (*failed_checks(store, context), *changed_evidence(store, context)))
    from memtend.checks.code_drift.drifts import drifts

    for store, drift in drifts(stores, context):
        rule, place = _BY_ID[drift.rule], f"{drift.note}:{drift.lines[0]}"
        fix = fix_command("renames") if drift.edits else fix_command("replace", place, "OLD", "NEW")
        hint = f"Correct it with {fix}. If it holds, run `memtend verify {quote(place)} --holds`."
        related = (drift.now_in,) if drift.now_in else ()
        finding = rule.finding(drift.note, drift.lines[0], drift.message, hint, key=drift.cited, related=related)
        proof = Proof(drift.cited, drift.path, drift.commit, drift.now)
        yield store, replace(finding, lines=drift.lines, cause=drift.cause, proof=proof)
