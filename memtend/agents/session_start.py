"""What Claude Code is given when a session starts."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from datetime import date

from memtend.checks.rule import excerpt
from memtend.edit.writer import write_file
from memtend.gate.scoped_stores import open_scopes
from memtend.gate.snapshot import NoStoreError, Snapshot, of_files, of_work_tree
from memtend.install.doctor import checks_commits
from memtend.search.caveats import caveats_of
from memtend.search.session_context import context_lines, in_characters
from memtend.stores.instructions import scope_of
from memtend.stores.workspace import Workspace

CAP = 10_000
"""In characters. Of longer text the model gets only a preview."""
_MOST_CAVEATS = 8
_TOLD = "told-of-hooks"


def opened(workspace: Workspace) -> Snapshot:
    """Outside git, a folder such as the home is not walked."""
    if workspace.repo or (workspace.root / "MEMORY.md").exists() or (workspace.root / "memory").exists():
        return of_work_tree(workspace)
    return of_files({})


def start_text(snapshot: Snapshot, today: date, printable: Callable[[str], str], store: str | None = None) -> str:
    """Empty where there is nothing to load or to warn of."""
    lines = list(map(printable, _false_instructions(snapshot, today)))
    with suppress(NoStoreError):
        budget = CAP - in_characters(lines)
        lines = context_lines(open_scopes(snapshot, store=store), budget, today, printable, for_a_hook=True) + lines
    return "\n".join(lines).strip()


def _false_instructions(snapshot: Snapshot, today: date) -> list[str]:
    """The host has loaded those files itself, without their caveats."""
    notes = (note for store in snapshot.stores if store.layout.is_instructions for note in store.topics)
    caveats = caveats_of(snapshot, [note.path for note in notes if not scope_of(note.path)], today).by_path
    lines = [
        f"- {excerpt(path, 120)}:{caveat.line} {caveat}"
        for path, own in caveats.items()
        for caveat in own
        if caveat.rule.startswith(("missing-", "failed-"))
    ]
    return ["", "## Instructions that the code has made false", "", *lines[:_MOST_CAVEATS]] if lines else []


def first_notice_of_no_hooks(snapshot: Snapshot) -> str:
    """Said once for each clone."""
    repo = snapshot.workspace.repo
    if (
        not repo
        or not snapshot.stores
        or (repo.common_dir / "memtend" / _TOLD).exists()
        or checks_commits(snapshot.workspace)
    ):
        return ""
    write_file(repo.common_dir, f"memtend/{_TOLD}", b"")
    return "memtend: this clone has no git hooks, so commits to memory are not checked. `memtend init` installs them."
