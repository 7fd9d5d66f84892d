"""Adds facts to a topic, or starts one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.duplicate_topic import DUPLICATE_TOPIC
from memtend.checks.duplicate_topic.conflicts import CONFLICTING_FACTS
from memtend.checks.duplicate_topic.statements import restates, sentences
from memtend.checks.index_rot import INDEX_OVER_BUDGET
from memtend.checks.rule import Finding, excerpt
from memtend.checks.weak_description import WEAK_DESCRIPTION
from memtend.checks.weak_description.weakness import weakness
from memtend.edit.facts import (
    Provenance,
    at_end,
    bullets,
    checked_line,
    fact_text,
    in_place_of,
    in_section,
    key_of_fact,
    provenance_of,
    under_title,
    unproven,
    with_checks,
    with_expiry,
)
from memtend.edit.meaning import after_edits, safely_edited
from memtend.edit.new_topic import IGNORE_DUPLICATE, NewTopic, new_topic_files
from memtend.edit.plan import Edited, Plan, Refusal
from memtend.edit.runner import editing
from memtend.edit.screening import added_secret, as_note, leaks, masked, refusal_of, unexcused
from memtend.edit.targets import Target, UnseenFileError, open_target, personal_target, project_target, refuse_unseen
from memtend.edit.topics import existing_topic, new_topic_path, title_of, topics_named
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.scoped_stores import project_stores
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.index.regenerate import Scope, regenerate
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.stores.roles import role_of
from memtend.stores.scopes import ScopeName, why_no_machine_store
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace
from memtend.text.paths import join, stem_of, within

IfRestated = Literal["ask", "replace", "keep-both"]
"""What becomes of an old fact to which a new one gives another value."""
# These would block the commit too, but the fact is worth more on disk than in a lost turn: it is fixed in place.
_REPORTED = frozenset({"pinned", "lapsed", "expired", INDEX_OVER_BUDGET.id})
_DESCRIBE = "Give a description (`--description`) that says in one line what the topic tells, or when to open it."


@dataclass(frozen=True)
class Wording:
    """A request with each text on one line."""

    name: str
    description: str
    facts: Sequence[str]
    provenance: Provenance
    type: str = ""
    separate_from: Sequence[str] = ()
    """Paths."""
    if_restated: IfRestated = "ask"


@dataclass(frozen=True)
class Draft:
    path: str
    files: dict[str, bytes] = field(repr=False)  # They may hold a credential that the file had already.
    """The topic, then its index."""
    is_new: bool
    added: int
    known: int = 0
    """Facts that the topic holds already."""
    redated: int = 0
    """Those of them whose `[until: …]` is set or moved."""
    kept_description: bool = False
    """Another description was given than the topic has."""
    separate_from: Sequence[str] = ()
    is_record: bool = False
    """It is new, and named like a log."""
    rechecked: int = 0
    """The facts that it holds already, and that get a `[check: …]`."""
    restated: Sequence[Block] = ()
    """The old facts that new ones take the place of."""


def draft_of(before: Snapshot, store: Store, wording: Wording) -> Draft:
    facts = _by_key(before, wording.facts)
    topic, sectioned = existing_topic(store, wording.name), store.layout.shape.section_of
    if topic:
        return _extended(store, topic, wording, facts)
    if not sectioned:
        return _created(before, store, replace(wording, facts=list(facts.values())))
    path = join(store.root, sectioned)
    if path not in store.documents:
        refuse_unseen(before, path)
    return _extended(
        store, store.documents.get(path) or as_note("# Project memory\n", before.settings, path), wording, facts
    )


def _by_key(snapshot: Snapshot, facts: Sequence[str]) -> dict[tuple[str, ...], str]:
    keyed: dict[tuple[str, ...], str] = {}
    for fact in facts:
        note = as_note(f"- {fact}\n", snapshot.settings)
        if note.error:
            raise MemtendError(f"a --fact cannot be checked: {note.error}")
        blocks = [block for block in note.blocks if block.is_prose]
        if not blocks:
            raise MemtendError("a --fact holds markup and no words")
        keyed.setdefault(key_of_fact(blocks[0]), fact)
    return keyed


def _extended(store: Store, topic: Document, wording: Wording, facts: dict[tuple[str, ...], str]) -> Draft:
    if topic.error:
        raise MemtendError(f"{topic.path}: {topic.error}, so nothing was added to it")
    layout, provenance = store.layout, wording.provenance
    known: dict[tuple[str, ...], Block] = {}
    for block in store.facts(topic):
        known.setdefault(key_of_fact(block._replace(text=block.cells[0], links=()) if block.cells else block), block)
    new = [fact for key, fact in facts.items() if key not in known]
    restated = {} if wording.if_restated == "keep-both" else _restated(store, topic, new, [*map(known.get, facts)])
    new = [fact for fact in new if fact not in restated.values()]
    edits: list[Edit] = []
    if until := provenance.until:
        edits += [with_expiry(topic, known[key], until) for key in facts if key in known and known[key].until != until]
    redated = len(edits)
    for block in (known[key] for key in facts if key in known):
        edits += with_checks(topic, block, provenance.checks)
    rechecked = len(edits) - redated
    if wording.if_restated == "replace":
        edits += [_in_place_of(topic, block, fact, store, provenance) for block, fact in restated.items()]
    if new and within(topic.path, store.root) == layout.shape.section_of:
        edits.append(in_section(topic, title_of(wording.name), new, layout, provenance))
    elif new:
        add = at_end if store.roles[topic.path] == "record" else under_title
        edits.append(add(topic, new, layout, provenance))
    kept = wording.description not in ("", topic.outline.description)
    files = {topic.path: _checked(topic, edits, len(new))} if edits else {}
    repeats = len(facts) - len(new) - len(restated)
    return Draft(topic.path, files, False, len(new), repeats, redated, kept, rechecked=rechecked, restated=[*restated])


def _restated(
    store: Store, topic: Document, facts: Sequence[str], repeated: Sequence[Block | None]
) -> dict[Block, str]:
    """Each old fact with the new one that gives it another value. A log is there to hold both."""
    found: dict[Block, str] = {}
    old = [block for block in store.facts(topic) if block not in repeated and store.roles.get(topic.path) != "record"]
    for fact in facts:
        if block := next((b for b in old if b not in found and restates(fact, (b.cells or (b.text,))[0])), None):
            found[block] = fact
    return found


def _in_place_of(topic: Document, block: Block, fact: str, store: Store, provenance: Provenance) -> Edit:
    if len([*sentences((block.cells or (block.text,))[0])]) > len([*sentences(fact)]):
        raise MemtendError(
            f"{topic.path}:{block.line}: that fact says more than the new one, and the rest would be lost; "
            "change only the value, with `memtend fix replace`"
        )
    return in_place_of(topic, block, fact, store.layout, provenance)


def _checked(topic: Document, edits: Sequence[Edit], added: int) -> bytes:
    blocks = after_edits(topic, edits).blocks
    if sum(block.is_prose for block in blocks) < sum(block.is_prose for block in topic.blocks) + added:
        raise MemtendError(f"{topic.path}: a new fact would land in a code block or comment; close that first")
    return safely_edited(topic, edits, adds_facts=True)


def _created(before: Snapshot, store: Store, wording: Wording) -> Draft:
    path, layout = new_topic_path(store, wording.name), store.layout
    refuse_unseen(before, path)
    # A source that the header names need not be repeated on each fact.
    on_facts = wording.provenance._replace(source="") if "evidence" in layout.shape.keys else wording.provenance
    topic = NewTopic(
        name=stem_of(path),
        title=title_of(wording.name),
        description=fact_text(wording.description)
        if wording.description and not layout.described
        else wording.description,
        body=bullets(wording.facts, layout, on_facts),
        provenance=wording.provenance,
        type=wording.type,
        separate_from=[within(other, store.topic_folder).removesuffix(".md") for other in wording.separate_from],
    )
    files = new_topic_files(before, store, {path: topic})
    if not (layout.allows_extra_keys and files[path].startswith(b"---")):
        files |= _marked_separate(before, store, wording.separate_from)
    is_record = role_of(within(path, store.root), layout) == "record"
    return Draft(path, files, True, len(wording.facts), separate_from=wording.separate_from, is_record=is_record)


def _marked_separate(before: Snapshot, store: Store, paths: Sequence[str]) -> dict[str, bytes]:
    """A comment speaks for its own file alone, and the hook may take any uncommitted topic for the copy."""
    others = [topic for topic in uncommitted(before, store) if topic.path in paths] if paths else []
    return {
        other.path: other.source.edited([Edit(len(other.text), len(other.text), f"\n{IGNORE_DUPLICATE}\n")])
        for other in others
        if IGNORE_DUPLICATE not in other.text
    }


def uncommitted(snapshot: Snapshot, store: Store) -> list[Document]:
    if not (repo := snapshot.workspace.repo):
        return []
    committed = repo.committed_files(head) if (head := repo.resolve("HEAD")) else {}
    return [topic for topic in store.topics if topic.path not in committed and not topic.error]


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
        name=checked_line(request.name, "the name"),
        description=checked_line(request.description, "--description"),
        facts=[fact_text(fact) for fact in request.facts],
        provenance=provenance,
        type=checked_line(request.type, "--type"),
        if_restated=request.if_restated,
    )
    if request.scope == "machine" and (reason := why_no_machine_store(project.workspace)):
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
        return personal_target(project, request.scope)
    holders = [store for store in project_stores(project) if topics_named(store, name)]
    return project_target(project, request.store, holders)


def _plan_without_the_lock(target: Target, wording: Wording, separate: bool) -> Written:
    """Another writer may make the index, and then the topic, between our listing of the store and our look for them."""
    for _ in ("index", "topic"):
        with suppress(UnseenFileError):
            return _plan(target, wording, separate)
    return _plan(target, wording, separate)


def _plan(target: Target, wording: Wording, separate: bool, snapshot: Snapshot | None = None) -> Written:
    before, store, started = open_target(target, snapshot)
    today = wording.provenance.today
    draft = draft_of(before, store, wording)
    if draft.is_new and store.layout.described and not wording.description:
        message = f"{draft.path} would be a new topic, and has no description"
        return Written("refused", [Refusal(WEAK_DESCRIPTION.id, message, _DESCRIBE)], target)
    if draft.is_new and (draft.is_record or not store.layout.described) and _is_weak(wording):
        message = "the description tells a reader nothing that the name does not"
        return Written("refused", [Refusal(WEAK_DESCRIPTION.id, message, _DESCRIBE)], target)
    if failing := list(unproven(before, store, draft.path, wording.provenance.checks)):
        return Written("refused", failing, target)
    if draft.restated and wording.if_restated == "ask":
        return Written("refused", [_restatement_refusal(draft.path, block) for block in draft.restated], target)
    if not draft.files:  # A write that was killed may have left its topic out of the index.
        listed = regenerate(before, today, Scope(kinds=frozenset({"added"}), covers=lambda path: path == draft.path))
        draft = replace(draft, files=listed.files)
    if not draft.files:
        return Written("unchanged", (), target, draft)
    look_alikes = _look_alikes(before, store, draft, today)
    while separate and look_alikes.keys() - set(wording.separate_from):
        wording = replace(wording, separate_from=[*dict.fromkeys([*wording.separate_from, *look_alikes])])
        draft = draft_of(before, store, wording)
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
    if fresh := {topic.path: topic.source.edited([]) for topic in uncommitted(before, store)}:
        earlier = before.edited(dict.fromkeys(fresh))
        findings += check_edits(earlier, fresh | draft.files, today, [DUPLICATE_TOPIC.check]).blocking
    pairs = ((f, {f.path, *f.related}) for f in findings if f.rule is DUPLICATE_TOPIC)
    return {min(pair - {draft.path}): finding for finding, pair in pairs if draft.path in pair}


def _duplicate(other: str, finding: Finding) -> Refusal:
    message = finding.message if finding.path != other else f"{other} is on the same ground: this would repeat it"
    return Refusal(DUPLICATE_TOPIC.id, message, "Extend that topic instead.", other)


def _restatement_refusal(path: str, block: Block) -> Refusal:
    hint = "If that is out of date, write again with --replace. If both are true, write again with --keep-both."
    return Refusal(CONFLICTING_FACTS.id, f"{path}:{block.line} gives another value: “{excerpt(block.text, 200)}”", hint)


def _refusal(finding: Finding) -> Refusal:
    if finding.rule is WEAK_DESCRIPTION:
        return Refusal(finding.rule.id, finding.message, _DESCRIBE)
    return refusal_of(finding)
