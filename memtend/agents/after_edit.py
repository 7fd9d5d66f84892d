"""Judges an edit that an agent is about to make to a file, or has just made, by what it introduces."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from memtend.checks.index_rot import ORPHAN
from memtend.checks.rule import Finding
from memtend.gate.comparison import compare
from memtend.gate.modes import check_change
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.git.trees import EditedTree, GitTree
from memtend.stores.roles import INDEX_NAMES
from memtend.stores.workspace import Workspace, workspace_of, workspaces_of


def introduced_by(file: Path, given: Mapping[str, Any], response: Mapping[str, Any], today: date) -> list[Finding]:
    """What would block a commit. `given` and `response` are the tool's input and its result."""
    if not file.is_file() or not (after := snapshot_around(file := file.resolve())):
        return []
    path = after.workspace.relative(file)
    if not (document := after.document(path)):
        return []
    old = _before(after, path, document.source.text, given, response)
    before = after.at(EditedTree(after.tree, {path: old}))
    blocking = check_change(compare(after, [before], frozenset([path])), today).blocking
    # An agent writes a topic and then its index line, so between the two it is an orphan by necessity.
    return [finding for finding in blocking if not (finding.rule is ORPHAN and finding.path == path)]


def leaked_by(file: Path, given: Mapping[str, Any], today: date) -> list[Finding]:
    """The credentials that an edit would add. One that is there already must not stop the edit that removes it."""
    if not (before := snapshot_around(file := file.resolve())):
        return []
    path = before.workspace.relative(file)
    old = before.file(path)
    text = given.get("content")
    if not isinstance(text, str):
        text = old.source.text if old else ""
        edits = given.get("edits")
        for edit in (each for each in (edits if isinstance(edits, list) else [given]) if isinstance(each, dict)):
            was, now = (str(edit.get(key, "")).replace("\r\n", "\n") for key in ("old_string", "new_string"))
            text = text.replace(was, now, -1 if edit.get("replace_all") and was else 1)
    after = before.edited({path: text.encode(errors="replace")})
    if not (new := after.document(path)) or not new.secrets:
        return []
    known = {old.source.text[start:end] for start, end, _ in old.secrets} if old else set()
    lines = {new.source.line_at(start) for start, end, _ in new.secrets if new.source.text[start:end] not in known}
    found = run_checks(after, today, ["credentials"], frozenset([path]))
    return [finding for finding in found if finding.blocking and finding.path == path and finding.line in lines]


def snapshot_around(file: Path) -> Snapshot | None:
    """The file, and some of its folders, may have yet to be made."""
    nearest = next(path for path in (file, *file.parents) if path.exists())
    workspace = workspace_of(nearest) if nearest.is_dir() else next(iter(workspaces_of([str(nearest)])))
    if not workspace.repo and file.parent.name == "memory":
        workspace = Workspace(file.parent, None)
    if not file.is_relative_to(workspace.root):
        return None
    if workspace.repo or any((workspace.root / name).is_file() for name in INDEX_NAMES):
        return of_work_tree(workspace)
    # Outside git, do not walk a folder such as the home. The first topic of auto memory comes before its index.
    return of_work_tree(workspace).edited({INDEX_NAMES[0]: b""}) if workspace.root.name == "memory" else None


def _before(
    after: Snapshot, path: str, text: str, given: Mapping[str, Any], response: Mapping[str, Any]
) -> bytes | None:
    """As the tool reports it, else with the replacements undone, else as committed. None for a new file."""
    if response.get("type") == "create":
        return None
    original = response.get("originalFile") or response.get("originalFileContents")
    if not isinstance(original, str):
        original = _undone(text, given.get("edits") or [given])
    if original is not None:
        return original.encode(errors="replace")
    repo = after.workspace.repo
    if repo and (head := repo.resolve("HEAD")) and path in (files := repo.committed_files(head)):
        return GitTree(repo, files).read(path)
    return None


def _undone(text: str, edits: Any) -> str | None:
    for edit in reversed(edits) if isinstance(edits, list) else [None]:
        if not isinstance(edit, dict):
            return None
        old, new = edit.get("old_string"), edit.get("new_string")
        if not isinstance(old, str) or not isinstance(new, str) or new not in text:
            return None
        text = text.replace(new, old, -1 if edit.get("replace_all") and new else 1) if new else f"{text}\n{old}"
    return text
