"""The tools behind `memtend mcp`. The agent reads their docstrings. They answer as the command line would."""

# No `from __future__ import annotations`: the SDK builds each tool's schema from its annotations.
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, ValidationError

import memtend
from memtend.api import ONE_SITTING
from memtend.edit.fixes import FIXES
from memtend.edit.screening import masked
from memtend.edit.write import IfRestated
from memtend.errors import MemtendError
from memtend.gate.snapshot import NoStoreError
from memtend.report.edit_text import corrected_lines, written_lines
from memtend.report.find_results import answer_lines
from memtend.report.queue_text import recorded_lines, task_list, verify_lines
from memtend.stores.workspace import ScopeName

_CHECK = (
    'What in the code bears the facts out: `PATH has "TEXT"`, `PATH lacks "TEXT"`, `PATH exists` or `PATH is absent`. '
    "PATH starts at the repo root and may be a glob. It must hold now, and a change that breaks it is blocked"
)
_EVIDENCE = (
    "What you read in the code that bears it out: the few lines that would have to change (`src/app.py:40-58`), "
    "a path, or a glob for a count or a complete list. You are told when that changes"
)
_Evidence = Annotated[list[str], Field(description=_EVIDENCE, default_factory=list)]
_ACTIONS = {name: fix.tool_fields for name, fix in FIXES.items() if fix.tool_fields is not None}
_Action = Annotated[str, Field(json_schema_extra={"enum": [*_ACTIONS]}, pattern=f"^({'|'.join(_ACTIONS)})$")]
_CHANGES = ToolAnnotations(destructive_hint=True, open_world_hint=False)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)


class _Holds(BaseModel, extra="forbid"):
    path: str
    line: int
    evidence: _Evidence


class _Server(MCPServer[Any]):
    async def call_tool(self, *args: Any, **kwargs: Any) -> Any:
        """Words the errors. They may quote an argument, as the SDK's own would, and that may hold a credential."""
        try:
            return await super().call_tool(*args, **kwargs)
        except ToolError as error:
            if isinstance(cause := error.__cause__, ValidationError):
                faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in cause.errors())
                raise ToolError("; ".join(faults)) from None
            if isinstance(cause, MemtendError):
                raise ToolError(masked(str(cause))) from None
            raise


def _answer(lines: Iterable[str], *, is_refusal: bool = False) -> str:
    if is_refusal:
        raise ToolError("\n".join(lines))
    return "\n".join(lines)


def server(today: date | None, code: Path | None) -> MCPServer[Any]:
    served = _Server("memtend", version=memtend.__version__, log_level="WARNING")

    @served.tool(annotations=_READS, structured_output=False)
    def recall(
        question: Annotated[str, Field(description="A question, an error message or a few words")],
        limit: Annotated[int, Field(ge=1, le=50)] = 5,
    ) -> str:
        """Call this before diagnosing a failure, before build, test or release work, and before recording a fact. It
        searches the project's, the user's and this machine's memory. It matches words, not meanings, so use the names,
        commands and error text that a note would hold. Open a result's file to read all of it. A fact marked ⚠ may be
        false: check it against the code before you rely on it.
        """
        with suppress(NoStoreError):
            return _answer(answer_lines(memtend.find(question, limit=limit, today=today, code=code)))
        return "Nothing matches, since there is no memory yet. `remember` starts it."

    @served.tool(annotations=_ADDS, structured_output=False)
    def remember(
        name: Annotated[str, Field(description="The topic to extend, or a few words to name a new one")],
        facts: Annotated[list[str], Field(min_length=1, description="One self-contained statement each")],
        description: Annotated[
            str, Field(description="Required for a new topic: one line on what it tells, or when to open it")
        ] = "",
        scope: Annotated[
            ScopeName, Field(description="user: true in all of this person's projects. machine: of this computer only")
        ] = "project",
        source: Annotated[str, Field(description="A path, URL or command that shows it")] = "",
        until: Annotated[date | None, Field(description="The last day on which the facts can be trusted")] = None,
        separate: Annotated[bool, Field(description="The topic named in a refusal is on another subject")] = False,
        store: Annotated[str, Field(description="Which store's folder, where the project has several")] = "",
        check: Annotated[str, Field(description=_CHECK)] = "",
        if_restated: Annotated[
            IfRestated, Field(description="Where a refusal showed an old fact with another value: what to do with it")
        ] = "ask",
        *,
        evidence: _Evidence,
    ) -> str:
        """Call this when you have learned something that a later session would otherwise have to work out again, and
        that will still be true next month. Call `recall` first, and extend a topic that covers the subject. A
        credential, a weak description and a second topic on the same ground are refused.
        """
        given: dict[str, Any] = {"scope": scope, "store": store or None, "separate": separate, "until": until}
        given |= {"description": description, "source": source, "checks": check or (), "if_restated": if_restated}
        written = memtend.write(name, facts, evidence=evidence, today=today, code=code, **given)
        return _answer(written_lines(written), is_refusal=written.outcome == "refused")

    @served.tool(annotations=_CHANGES, structured_output=False)
    def correct(
        action: _Action,
        topic: Annotated[str, Field(description="A name or path. For replace and remove, `:LINE` may follow")],
        old: Annotated[str, Field(description="replace: the words to change. remove: words of the fact")] = "",
        new: Annotated[
            str, Field(description="replace: the new words. merge: the topic that stays. describe: the description")
        ] = "",
        scope: ScopeName = "project",
        preview: Annotated[bool, Field(description="Show the edit and write nothing")] = False,
        *,
        evidence: _Evidence,
    ) -> str:
        """Call this when a note is wrong, out of date or said twice. Never append the opposite beneath it. It replaces
        words, removes a fact, merges one topic into another, archives a topic or gives it a new description. Links and
        the index follow, and `memtend undo` takes it back.
        """
        words = [{"old": old, "new": new}[field] for field in _ACTIONS[action]]
        given: dict[str, Any] = {"evidence": evidence} if action == "replace" else {}
        done = memtend.fix(action, topic, *words, scope=scope, dry_run=preview, today=today, code=code, **given)
        return _answer(corrected_lines(done, diff=preview), is_refusal=done.outcome == "refused")

    @served.tool(annotations=_ADDS, structured_output=False)
    def verify(
        holds: Annotated[
            list[_Holds], Field(description="Record these facts, in place of listing", default_factory=list)
        ],
        path: Annotated[str, Field(description="List only the facts of this note or folder")] = ".",
        limit: Annotated[int, Field(ge=1)] = ONE_SITTING,
    ) -> str:
        """Call this when asked whether memory or instructions are still true, or when a fact is marked to check again.
        It lists the facts to check against the code, the most doubtful first. Read the code for each. Pass those that
        hold in `holds`, and fix the others with `correct`. Leave alone what you cannot decide.
        """
        if not holds:
            return _answer(verify_lines(memtend.verify(path, limit=limit, today=today, code=code)))
        edited = memtend.record([each.model_dump() for each in holds], today=today, code=code)
        return _answer(recorded_lines(edited, edited.plan.left), is_refusal=bool(edited.plan.left))

    @served.tool(annotations=_READS, structured_output=False)
    def queue(limit: Annotated[int, Field(ge=1)] = 10) -> str:
        """Call this when asked to clean up or review memory. It lists what is drifted, expired, duplicated or broken,
        most urgent first, each with what to do. It changes nothing.
        """
        entries = memtend.queue(today=today, code=code).entries
        entries = [entry for entry in entries if entry.priority != "low"] or entries
        rest = [f"\n{len(entries) - limit:,} more; raise `limit` to see them."] if entries[limit:] else []
        return _answer([*task_list(entries[:limit]), *rest])

    return served
