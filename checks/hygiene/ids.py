"""Finds task and milestone ids that their ledger does not declare."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule
from memtend.notes.document import Document, is_markdown
from memtend.stores.store import Store
from memtend.text.paths import join

_TASKS = {".SYSTEMX/WORK/TASKS.json": '{"tasks": [{"id": "TASK-001", "title": "Retry uploads"}]}\n'}

UNKNOWN_ID = Rule(
    "unknown-id",
    "hygiene",
    summary="A `TASK-` or `M-` id that the task ledger or the master plan does not declare (dotSYSTEMX)",
    why="The reader cannot look up the work, and the id may later be given to something else.",
    action="Correct the id, or declare it.",
    acceptance="Every id that the file cites is declared.",
    bad={".SYSTEMX/MEMORY/PROJECT.md": "- Uploads retry once, as TASK-007 asked.\n", **_TASKS},
    good={".SYSTEMX/MEMORY/PROJECT.md": "- Uploads retry once, as TASK-001 asked.\n", **_TASKS},
)


def findings_in(store: Store, context: Context) -> Iterator[Finding]:
    snapshots = (store.documents.get(join(store.root, name)) for name, _ in store.layout.snapshots)
    citing = [*store.notes, *filter(None, snapshots)] if store.layout.ledgers else []
    for prefix, name in store.layout.ledgers:
        path = join(store.root, name)
        pattern = rf"(?<![A-Za-z0-9-]){re.escape(prefix)}\d{{3,9}}(?![A-Za-z0-9])"
        declared = _declared(store.documents[path], pattern) if path in store.documents else set()
        # Editing a ledger can undeclare what any file cites.
        for document in citing if context.focus is None or path in context.focus else context.in_focus(citing):
            for cited, line in _cited(document, pattern).items():
                if cited not in declared:
                    message = f"{cited} is not declared in {path}"
                    yield UNKNOWN_ID.finding(document.path, line, message, UNKNOWN_ID.action, key=cited)


def _declared(ledger: Document, pattern: str) -> set[str]:
    """In JSON an id is declared by an `id` key; in Markdown, by opening a row, an item or a heading."""
    if not is_markdown(ledger.path):
        return set(re.findall(rf'"id"\s*:\s*"({pattern})"', ledger.text))
    openings = (re.match(rf"\W*(?:\w+ )?({pattern})", block.text) for block in ledger.blocks if block.kind != "code")
    return {match[1] for match in openings if match}


def _cited(document: Document, pattern: str) -> dict[str, int]:
    """The first line of each id. Code blocks and comments hold examples."""
    cited: dict[str, int] = {}
    if is_markdown(document.path):
        for block in document.blocks:
            for match in re.finditer(pattern, block.text) if block.kind != "code" else ():
                cited.setdefault(match[0], block.line_at(match.start()))
    else:
        for number, line in enumerate(document.text.split("\n"), 1):
            for found in re.findall(f'"({pattern})"', line):
                cited.setdefault(found, number)
    return cited
