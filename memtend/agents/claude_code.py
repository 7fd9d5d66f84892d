"""Answers the events of Claude Code's hooks: a session starts, a file is read or edited, the agent would stop."""

import json
import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from memtend.checks.rule import Finding, excerpt
from memtend.edit.writer import on_disk, write_file
from memtend.gate.comparison import compare
from memtend.gate.modes import check_change
from memtend.gate.run import run_checks
from memtend.gate.scoped_stores import open_scopes
from memtend.gate.snapshot import NoStoreError, Snapshot, of_files, of_work_tree
from memtend.git.trees import EditedTree
from memtend.notes.document import Document, is_markdown
from memtend.report.terminal import escape_unprintable, folded, printable, runnable
from memtend.report.text import finding_line, grouped
from memtend.search.caveats import caveats_of
from memtend.search.session_context import context_lines, in_characters
from memtend.stores.instructions import scope_of
from memtend.stores.roles import INDEX_NAMES
from memtend.stores.workspace import Workspace, workspace_of, workspaces_of

_SHOWN = 10
_LONGEST = 4_900
"""This many code points fit the host's cap, even if each counts as two of its characters."""
_PATIENCE_SECONDS = 1.0
CAP = 10_000
"""Of a text with more characters, the model gets only a preview."""
_MOST_CAVEATS = 8
_ASKED = "memtend/asked-at-stop"
_WHAT_TO_DO = (
    "Check each against what you changed. If it is false now, correct it: "
    "`memtend fix replace PATH:LINE OLD NEW --evidence FILE:FIRST-LAST --apply`. If it still holds, record that: "
    "`memtend verify PATH:LINE --holds FILE:FIRST-LAST`. Leave alone what you did not change. You are asked only once."
)
_NOTICE_MARK = "memtend/told-of-hooks"


def answer_to(event: Mapping[str, Any], today: date) -> dict[str, Any]:
    """Returns the JSON that the hook prints for an event, which is empty if there is nothing to say."""
    name, given, folder = event.get("hook_event_name"), event.get("tool_input"), Path(str(event.get("cwd") or "."))

    def specific(**fields: str) -> dict[str, Any]:
        output = {"hookEventName": name or "PostToolUse", **fields}
        return {"hookSpecificOutput": output} if all(fields.values()) else {}

    if name == "SessionStart":
        project = snapshot_for_session(workspace_of(folder))
        notice = runnable(_first_notice_of_no_hooks(project))
        return specific(additionalContext=start_text(project, today)) | ({"systemMessage": notice} if notice else {})
    # If the agent goes on because a hook asked it to, it must now be let go.
    if name == "Stop" and not event.get("stop_hook_active") and (doubts := _newly_in_doubt(folder, today)):
        lines = [*folded([*map(finding_line, doubts)], _SHOWN, "`memtend verify` lists them"), runnable(_WHAT_TO_DO)]
        return {"decision": "block", "reason": _text("your uncommitted changes have put these facts in doubt.", lines)}
    if not isinstance(given, dict) or not isinstance(given.get("file_path"), str):
        return {}
    file, is_read = (folder / given["file_path"]).resolve(), event.get("tool_name") == "Read"
    if (is_read and not is_markdown(file.name)) or not (snapshot := _snapshot_around(file)):
        return {}
    path = snapshot.workspace.relative(file)
    if name == "PreToolUse":
        lines = list(grouped(_leaked_by(snapshot, path, given, today), _SHOWN))
        reason = _text("nothing was written, since memory must hold no credential.", lines)
        return specific(permissionDecision="deny", permissionDecisionReason=reason)
    if not (note := snapshot.document(path)):
        return {}
    if is_read:
        caveats = caveats_of(snapshot, [path], today).by_path[path]
        lines = [escape_unprintable(f"{path}:{caveat.line}: {caveat.text}") for caveat in caveats]
        return specific(additionalContext=_text("check these before you rely on them.", lines))
    findings = _introduced_by(snapshot, path, _bytes_before_edit(snapshot, note, event), today)
    blocking = list(grouped([finding for finding in findings if finding.blocking], _SHOWN))
    notices = [finding_line(finding) for finding in findings if not finding.blocking][:_SHOWN]
    if blocking:
        return {"decision": "block", "reason": _text("the edit is saved, but fix this now.", blocking + notices)}
    return specific(additionalContext=_text("the edit is saved, but look at this.", notices))


def _newly_in_doubt(folder: Path, today: date) -> list[Finding]:
    """Returns what the uncommitted changes have put in doubt, less the facts that the agent was already asked about."""
    workspace = workspace_of(folder)
    if not (repo := workspace.repo) or repo.bare or not (head := repo.resolve("HEAD")):
        return []
    after, doubts = of_work_tree(workspace), []
    changed = repo.changed_paths(head).union(path for path in after.tree.paths if not after.tree.is_tracked(path))
    if changed and after.stores:
        touched = frozenset(changed).intersection(after.tree.paths)
        sides = compare(after, [after.at_commit(head)], touched, lambda: repo.renames(head))
        found = check_change(sides, today, ["code-drift"]).findings
        doubts = [(_fact_id(after, finding), finding) for finding in found if finding.status == "new"]
    # Only the facts that are still in doubt are remembered, so a later change to one is asked about again.
    asked = (on_disk(repo.git_dir, _ASKED) or b"").decode(errors="replace").split()
    if (ids := sorted({fact for fact, _ in doubts})) != asked:
        write_file(repo.git_dir, _ASKED, "\n".join(ids).encode())
    return [finding for fact, finding in doubts if fact not in asked]


def _fact_id(snapshot: Snapshot, finding: Finding) -> str:
    from memtend.code.records import fact_at

    note = snapshot.document(finding.path)
    return fact.id if note and (fact := fact_at(note, finding.line)) else finding.fingerprint


def _text(opening: str, lines: list[str]) -> str:
    return "\n".join([f"memtend: {opening}", *lines]).strip()[:_LONGEST] if lines else ""


def parsed_event(data: bytes) -> dict[str, Any]:
    """Returns the event that a hook got on stdin, which is empty if that is no JSON object."""
    with suppress(ValueError, RecursionError):
        return event if isinstance(event := json.loads(data), dict) else {}
    return {}


def is_session_start() -> bool:
    """Tells whether stdin holds that event. A command that the agent runs may have a stdin that never ends."""
    if not {"CLAUDE_PROJECT_DIR", "CLAUDECODE"} & os.environ.keys() or not sys.stdin or sys.stdin.isatty():
        return False
    chunks: list[bytes] = []

    def read() -> None:
        with suppress(OSError):
            chunks.extend(iter(lambda: os.read(0, 65_536), b""))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(_PATIENCE_SECONDS)
    return parsed_event(b"".join(chunks)).get("hook_event_name") == "SessionStart"


def snapshot_for_session(workspace: Workspace) -> Snapshot:
    """Opens the work tree. Outside git, a folder without memory, such as the home, is not walked."""
    if workspace.repo or (workspace.root / "MEMORY.md").exists() or (workspace.root / "memory").exists():
        return of_work_tree(workspace)
    return of_files({})


def start_text(snapshot: Snapshot, today: date, store: str | None = None) -> str:
    """Returns what the agent is given when a session starts: the indexes, and any instructions that are false."""
    lines = list(map(printable, _false_instructions(snapshot, today)))
    with suppress(NoStoreError):
        budget = CAP - in_characters(lines)
        lines = context_lines(open_scopes(snapshot, store=store), budget, today, printable, for_a_hook=True) + lines
    return "\n".join(lines).strip()


def _false_instructions(snapshot: Snapshot, today: date) -> list[str]:
    """Lists the false lines of the instruction files, which the host has loaded without any caveat."""
    notes = (note for store in snapshot.stores if store.layout.is_instructions for note in store.topics)
    always_loaded = [note.path for note in notes if not scope_of(note.path)]
    lines = [
        f"- {excerpt(path, 120)}:{caveat.line} {caveat}"
        for path, own in caveats_of(snapshot, always_loaded, today, ["code-drift"]).by_path.items()
        for caveat in own
        if caveat.rule.startswith(("missing-", "failed-"))
    ]
    return ["", "## Instructions that the code has made false", "", *lines[:_MOST_CAVEATS]] if lines else []


def _first_notice_of_no_hooks(snapshot: Snapshot) -> str:
    """Returns, only once for each clone, a notice that its commits are not checked."""
    repo = snapshot.workspace.repo
    if not repo or not snapshot.stores or (repo.common_dir / _NOTICE_MARK).exists():
        return ""
    from memtend.install.doctor import checks_commits

    if checks_commits(repo):
        return ""
    write_file(repo.common_dir, _NOTICE_MARK, b"")
    return "memtend: this clone has no git hooks, so commits to memory are not checked. `memtend init` installs them."


def _introduced_by(after: Snapshot, path: str, old: bytes | None, today: date) -> list[Finding]:
    """Returns what an edit of the file brought that blocks or is announced."""
    before = after.at(EditedTree(after.tree, {path: old}))
    found = check_change(compare(after, [before], frozenset([path])), today).findings
    found = [finding for finding in found if finding.blocking or (finding.rule.announced and finding.status == "new")]
    # An agent writes a topic and then its index line, so between the two it is an orphan by necessity.
    return [finding for finding in found if not (finding.rule.id == "orphan" and finding.path == path)]


def _leaked_by(before: Snapshot, path: str, given: Mapping[str, Any], today: date) -> list[Finding]:
    """Returns the credentials that the tool's input would add. An old one must not stop the edit that removes it."""
    old = before.file(path)
    if not isinstance(text := given.get("content"), str):
        text = old.source.text if old else ""
        for was, now, times in _replacements(given):
            text = text.replace(was, now, times)
    after = before.edited({path: text.encode(errors="replace")})
    if not (new := after.document(path)) or not new.secrets:
        return []
    known = {old.source.text[start:end] for start, end, _ in old.secrets} if old else set()
    lines = {new.source.line_at(start) for start, end, _ in new.secrets if new.source.text[start:end] not in known}
    found = run_checks(after, today, ["credentials"], frozenset([path]))
    return [finding for finding in found if finding.blocking and finding.path == path and finding.line in lines]


def _snapshot_around(file: Path) -> Snapshot | None:
    """Opens the repo or store that a file is in. The file, and some of its folders, may not exist yet."""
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


def _bytes_before_edit(after: Snapshot, note: Document, event: Mapping[str, Any]) -> bytes | None:
    """Takes them from the tool's result, else undoes its replacements, else asks git. A new file had None."""
    match event.get("tool_response"):
        case {"type": "create"}:
            return None
        case {"originalFile": str(text)} | {"originalFileContents": str(text)} if text:
            return text.encode(errors="replace")
    text, replacements = note.source.text, _replacements(event["tool_input"])
    while replacements and replacements[-1][1] in text:
        was, now, times = replacements.pop()
        text = text.replace(now, was, times) if now else f"{text}\n{was}"
        if not replacements:
            return text.encode(errors="replace")
    head = after.workspace.repo.resolve("HEAD") if after.workspace.repo else None
    return tree.read(note.path) if head and note.path in (tree := after.workspace.commit_tree(head)).paths else None


def _replacements(given: Mapping[str, Any]) -> list[tuple[str, str, int]]:
    """Returns what the tool Edit or MultiEdit replaces, each as the arguments of `str.replace`."""
    found = []
    for edit in given["edits"] if isinstance(given.get("edits"), list) else [given]:
        if isinstance(edit, dict) and "new_string" in edit:
            was, now = (str(edit.get(key, "")).replace("\r\n", "\n") for key in ("old_string", "new_string"))
            found.append((was, now, -1 if edit.get("replace_all") and was else 1))
    return found
