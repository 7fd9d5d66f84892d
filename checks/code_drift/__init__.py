"""Finds notes that cite code which has since been deleted or renamed."""

from __future__ import annotations

from collections.abc import Iterator

from memtend.checks.code_drift.matching import Drift, drifts
from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.store.model import Store

_CODE = "RETRIES = 1\n"

MISSING_PATH = Rule(
    "missing-path",
    "code-drift",
    summary="A note that cites a tracked file or folder which has since been removed or moved",
    why="An agent looks for the file, or believes in code that is gone. Where memory and code disagree, the code "
    "is right. A path that git never tracked or now ignores is left alone, as is one that the note says is gone.",
    action="Check the note against the code as it is now. `memtend check --fix --follow-renames` writes in new names.",
    acceptance="The note cites the path as it is today, says that it is gone, or no longer cites it.",
    earlier={"src/upload.py": _CODE},
    bad={"retries.md": "- Retries are set in `src/upload.py`.\n", "src/transfer.py": _CODE},
    good={"retries.md": "- Retries are set in `src/transfer.py`.\n", "src/transfer.py": _CODE},
    announced=True,
)
RULES = (MISSING_PATH,)


def check(store: Store, context: Context) -> Iterator[Finding]:
    for drift in drifts(store, context):
        first, new_path = drift.citations[0], drift.fate.new_path
        yield MISSING_PATH.finding(
            drift.note.path,
            first.line_in(drift.note),
            f"cites {excerpt(first.target, 160)}, which {_what_happened(drift, context)}",
            "Run `memtend check --fix --follow-renames` to write in the new name, then check that the note still holds."
            if new_path
            else "Check the note against the code: correct it, say that the path is gone, or remove the fact.",
            key=first.target,
            related=(new_path,) if new_path else (),
        )


def _what_happened(drift: Drift, context: Context) -> str:
    new_path, commit, day = drift.fate
    if context.change:
        return f"this change renames to {new_path}" if new_path else "this change removes"
    when = f"in {commit[:10]} ({day})" if commit else "in the work tree"
    return f"was renamed {when} and is now {new_path}" if new_path else f"was removed {when}"
