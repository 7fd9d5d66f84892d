"""Creates or extends a topic, once the gate has judged the result."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.duplicate_topic.rules import CONFLICTING_FACTS, DUPLICATE_TOPIC
from memtend.checks.index_rot import INDEX_OVER_BUDGET
from memtend.checks.rule import Finding, excerpt
from memtend.checks.weak_description import WEAK_DESCRIPTION
from memtend.checks.weak_description.weakness import weakness
from memtend.edit import drafting, topic_names
from memtend.edit.drafting import Draft, IfRestated, Wording
from memtend.edit.facts import fact_text, one_line
from memtend.edit.plan import Edited, Plan
from memtend.edit.refusals import Refusal, added_secret, leaks, provenance_of, refusal_of, unproven
from memtend.edit.runner import editing
from memtend.edit.screening import masked, unexcused
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.index.regenerate import Scope, regenerate
from memtend.notes.blocks import Block
from memtend.search import scopes
from memtend.search.scopes import ScopeName, Target
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace

# These would block the commit too, but the fact is worth more on disk than in a lost turn: it is fixed in place.
_REPORTED = frozenset({"pinned", "lapsed", "expired", INDEX_OVER_BUDGET.id})
_DESCRIBE = "Give a description (`--description`) that says in one line what the topic tells, or when to open it."


@dataclass(frozen=True)
class Request:
    name: str
    facts: Sequence[str]
    description: str = ""
    scope: ScopeName = "project"
    store: str | None = None
    separate: bool = False
    until: date | None = None
    source: str = ""
    type: str = ""
    checks: Sequence[str] = ()
    if_restated: IfRestated = "ask"


@dataclass(frozen=True)
class Written:
    outcome: Literal["created", "extended", "unchanged", "refused"]
    refusals: Sequence[Refusal] = ()
    target: Target | None = None
    draft: Draft | None = None
    findings: Sequence[Finding] = ()
    """What the writer should know now: what it brought in, and what would block its commit."""
    started: dict[str, bytes] = field(default_factory=dict)
    edited: Edited | None = None

    @property
    def path(self) -> str | None:
        """Of the topic, from the root of its repo or scope."""
        return self.draft.path if self.draft else None


def write_topic(workspace: Workspace, request: Request, today: date, *, dry_run: bool = False) -> Written:
    project = of_work_tree(workspace)
    if refusals := _leaks(project, request):
        return Written("refused", refusals)
    try:
        return _write(project, request, today, dry_run)
    except MemtendError as error:  # It may quote an argument.
        raise MemtendError(masked(str(error), project.settings)) from None


def _leaks(project: Snapshot, request: Request) -> list[Refusal]:
    texts = {"the name": request.name, "the description": request.description, "the source": request.source}
    texts |= {"the store": request.store or "", "the type": request.type}
    texts |= {f"fact {number}": fact for number, fact in enumerate(request.facts, 1)}
    texts |= {f"check {number}": check for number, check in enumerate(request.checks, 1)}
    # A fact that lost its quotes in the shell arrives as single words.
    loose = {"the text of the facts": " ".join(fact for fact in request.facts if " " not in fact)}
    return leaks(texts, project.settings) or leaks(loose, project.settings)


def _write(project: Snapshot, request: Request, today: date, dry_run: bool) -> Written:
    provenance = provenance_of(today, request.source, request.until, request.checks, request.scope)
    if not request.facts:
        raise MemtendError("there is no fact to write")
    wording = Wording(
        name=one_line(request.name, "the name"),
        description=one_line(request.description, "--description"),
        facts=[fact_text(fact) for fact in request.facts],
        provenance=provenance,
        type=one_line(request.type, "--type"),
        if_restated=request.if_restated,
    )
    if request.scope == "machine" and (reason := scopes.why_no_machine_store(project.workspace)):
        message, _, advice = reason.partition(". ")
        return Written("refused", [Refusal("no-machine-store", message, f"{advice}.")])
    target = _target(project, request, wording.name)
    # Taking the lock makes a file, and a refusal must leave none. So judge first, and again once it is held.
    planned = _plan_without_the_lock(target, wording, request.separate)
    if planned.outcome in ("refused", "unchanged"):
        return planned
    with editing(target.workspace, "write", dry_run=dry_run) as editor:
        planned = _plan(target, wording, request.separate, editor.snapshot)
        if not planned.draft:
            return planned
        # A new store's index comes first, so that no other writer sees a topic outside any store.
        return replace(planned, edited=editor.apply(Plan(planned.started | planned.draft.files)))


def _target(project: Snapshot, request: Request, name: str) -> Target:
    if request.scope != "project":
        if request.store:
            raise MemtendError(f"--store chooses among the project's stores, so it does not go with {request.scope}")
        return scopes.personal_target(project, request.scope)
    holders = [store for store in scopes.project_stores(project) if topic_names.topics_named(store, name)]
    return scopes.project_target(project, request.store, holders)


def _plan_without_the_lock(target: Target, wording: Wording, separate: bool) -> Written:
    """Another writer may make the index, and then the topic, between our listing of the store and our look for them."""
    for _ in ("index", "topic"):
        with suppress(scopes.UnseenFileError):
            return _plan(target, wording, separate)
    return _plan(target, wording, separate)


def _plan(target: Target, wording: Wording, separate: bool, snapshot: Snapshot | None = None) -> Written:
    before, store, started = scopes.opened(target, snapshot)
    today = wording.provenance.today
    draft = drafting.draft_of(before, store, wording)
    if draft.is_new and store.layout.described and not wording.description:
        message = f"{draft.path} would be a new topic, and has no description"
        return Written("refused", [Refusal(WEAK_DESCRIPTION.id, message, _DESCRIBE)], target)
    if draft.is_new and (draft.is_record or not store.layout.described) and _is_weak(wording):
        message = "the description tells a reader nothing that the name does not"
        return Written("refused", [Refusal(WEAK_DESCRIPTION.id, message, _DESCRIBE)], target)
    if failing := list(unproven(before, store, draft.path, wording.provenance.checks)):
        return Written("refused", failing, target)
    if draft.restated and wording.if_restated == "ask":
        return Written("refused", [_restated(draft.path, block) for block in draft.restated], target)
    if not draft.files:  # A write that was killed may have left its topic out of the index.
        listed = regenerate(before, today, Scope(kinds=frozenset({"added"}), covers=lambda path: path == draft.path))
        draft = replace(draft, files=listed.files)
    if not draft.files:
        return Written("unchanged", (), target, draft)
    look_alikes = _look_alikes(before, store, draft, today)
    while separate and look_alikes.keys() - set(wording.separate_from):
        wording = replace(wording, separate_from=[*dict.fromkeys([*wording.separate_from, *look_alikes])])
        draft = drafting.draft_of(before, store, wording)
        look_alikes = _look_alikes(before, store, draft, today)
    outcome = check_edits(before, draft.files, today)
    found = [f for f in outcome.findings if f.status == "new" or f.rule is INDEX_OVER_BUDGET]
    found = [f for f in found if f.path in draft.files and not (f.rule is DUPLICATE_TOPIC and f.blocking)]
    refusals = [_duplicate(other, finding) for other, finding in look_alikes.items() if finding.blocking]
    faults = [*found, *unexcused(before, draft.files, today)]
    # A draft that is declared separate excuses itself as a duplicate, and only that one may.
    passed = {*_REPORTED, CREDENTIAL.id, *[DUPLICATE_TOPIC.id] * bool(separate or refusals or not draft.is_new)}
    refusals += dict.fromkeys(_refusal(f) for f in faults if f.blocking and f.rule.id not in passed)
    refusals += added_secret(before, draft.files)
    if refusals:
        return Written("refused", refusals, target)
    return Written("created" if draft.is_new else "extended", (), target, draft, found, started)


def _is_weak(wording: Wording) -> bool:
    """The gate reads no description of a record, or in some layouts. One that is given is still shown."""
    return bool(wording.description and weakness(wording.description, wording.name))


def _look_alikes(before: Snapshot, store: Store, draft: Draft, today: date) -> dict[str, Finding]:
    """The topics on the same ground as a new one: as things stand, and as the commit hook will see them.

    To the hook, a topic that is not committed yet is new as well, and may be the one that it takes for the copy.
    """
    if not draft.is_new:
        return {}
    findings = list(check_edits(before, draft.files, today, [DUPLICATE_TOPIC.check]).findings)
    if fresh := {topic.path: topic.source.edited([]) for topic in drafting.uncommitted(before, store)}:
        earlier = before.edited(dict.fromkeys(fresh))
        findings += check_edits(earlier, fresh | draft.files, today, [DUPLICATE_TOPIC.check]).blocking
    pairs = ((f, {f.path, *f.related}) for f in findings if f.rule is DUPLICATE_TOPIC)
    return {min(pair - {draft.path}): finding for finding, pair in pairs if draft.path in pair}


def _duplicate(other: str, finding: Finding) -> Refusal:
    message = finding.message if finding.path != other else f"{other} is on the same ground: this would repeat it"
    return Refusal(DUPLICATE_TOPIC.id, message, "Extend that topic instead.", other)


def _restated(path: str, block: Block) -> Refusal:
    hint = "If that is out of date, write again with --replace. If both are true, write again with --keep-both."
    return Refusal(CONFLICTING_FACTS.id, f"{path}:{block.line} gives another value: “{excerpt(block.text, 200)}”", hint)


def _refusal(finding: Finding) -> Refusal:
    if finding.rule is WEAK_DESCRIPTION:
        return Refusal(finding.rule.id, finding.message, _DESCRIBE)
    return refusal_of(finding)
