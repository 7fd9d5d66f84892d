"""Corrects what memory says. Each correction is a plan, which is applied only if the gate would let it in."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.rule import Finding
from memtend.edit.plan import Edited, Plan, Refusal, blockers
from memtend.edit.runner import editing
from memtend.edit.screening import added_secret, leaks, masked, refusal_of, unexcused
from memtend.errors import MemtendError
from memtend.gate.scoped_stores import open_scopes
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.stores.scopes import ScopeName
from memtend.stores.workspace import Workspace


@dataclass(frozen=True)
class Correction:
    command: str
    planner: Callable[[Snapshot], Plan | Sequence[Refusal]]
    texts: Mapping[str, str]
    """The words that it would write, each by what a message calls it."""


@dataclass(frozen=True)
class Corrected:
    outcome: Literal["changed", "unchanged", "refused"]
    scope: ScopeName
    refusals: Sequence[Refusal] = ()
    edited: Edited | None = None
    findings: Sequence[Finding] = ()
    """What the files held already, and would block their commit."""


def correct(workspace: Workspace, scope: ScopeName, correction: Correction, today: date, *, dry_run: bool) -> Corrected:
    project = of_work_tree(workspace)
    if refusals := leaks(correction.texts, project.settings):
        return Corrected("refused", scope, refusals)
    if scope != "project":
        if not (stores := open_scopes(project, scope)):
            raise MemtendError(f"there is no {scope} store here")
        workspace = stores[0].snapshot.workspace
    try:
        with editing(workspace, correction.command, dry_run=dry_run) as editor:
            before = editor.snapshot
            if not isinstance(plan := correction.planner(before), Plan):
                return Corrected("refused", scope, plan)
            blocking = blockers(before, plan, today)
            # An ignore comment is an honest way out of a pinned fact, but not of an error or a card number.
            grave = unexcused(before, plan.files, today) if correction.texts else []
            faults = [*blocking, *(f for f in grave if f.rule.severity == "error" or f.rule.check == "privacy")]
            refusals = [*dict.fromkeys(refusal_of(fault) for fault in faults if fault.rule is not CREDENTIAL)]
            if refusals := added_secret(before, plan.files) or refusals:
                return Corrected("refused", scope, refusals)
            return Corrected("changed" if plan.files else "unchanged", scope, (), editor.apply(plan), blocking)
    except MemtendError as error:  # It may quote an argument.
        raise MemtendError(masked(str(error), project.settings)) from None
