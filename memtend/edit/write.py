"""Adds facts to a topic, or starts one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Literal, get_args

from memtend.checks.duplicate_topic import DUPLICATE_TOPIC
from memtend.checks.duplicate_topic.conflicts import CONFLICTING_FACTS
from memtend.checks.duplicate_topic.statements import restates
from memtend.checks.index_rot import INDEX_OVER_BUDGET
from memtend.checks.rule import Finding, excerpt
from memtend.checks.weak_description import WEAK_DESCRIPTION, weakness
from memtend.edit.facts import Provenance, addition, in_place_of, key_of_fact, with_checks, with_expiry, without_tails
from memtend.edit.meaning import after_edits, at_the_end, safely_edited
from memtend.edit.new_topic import IGNORE_DUPLICATE, NewTopic, Target, new_topic_files, personal_target, project_target
from memtend.edit.plan import Edited, Plan
from memtend.edit.runner import run_edit
from memtend.edit.screening import DATED_RULES, Refusal, as_note, checked_line, fact_text, leaks, masking_errors
from memtend.edit.topics import existing_topic, new_topic_path, topics_named, unused_path
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.scoped_stores import project_stores
from memtend.gate.snapshot import Snapshot, of_work_tree
from memtend.index.entry_edits import title_of
from memtend.index.regenerate import Scope, regenerate
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.stores.roles import role_of
from memtend.stores.settings import Settings
from memtend.stores.store import Store
from memtend.stores.workspace import ScopeName, Workspace, why_no_machine_store
from memtend.text.paths import join, stem_of, within
from memtend.text.sentences import sentences

IfRestated = Literal["ask", "replace", "keep-both"]
"""It says what becomes of an old fact to which a new one gives another value."""
# These would block the commit too, but the fact is worth more on disk than in a lost turn: it is fixed in place.
_REPORTED = {*DATED_RULES, INDEX_OVER_BUDGET.id}
_CHOOSE = "If that is out of date, write again with --replace. If both are true, write again with --keep-both."
_DESCRIBE = "Give a description (`--description`) that says in one line what the topic tells, or when to open it."


@dataclass(frozen=True)
class Request:
    """Holds the arguments of `memtend write`."""

    name: str
    description: str
    facts: Sequence[str]
    provenance: Provenance
    type: str
    if_restated: IfRestated
    store: str | None
    separate: bool


@dataclass
class Draft:
    """Holds the bytes that a write would leave, and counts what it would do."""

    path: str
    is_new: bool = False
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # They may hold a credential of the file's own.
    """The topic comes first, and then its index."""
    added: int = 0
    known: int = 0
    """The topic holds so many of the facts already. `redated` of them get a new expiry, and `rechecked` a check."""
    redated: int = 0
    rechecked: int = 0
    restated: Sequence[Block] = ()
    """New facts take the place of these."""
    kept_description: bool = False
    """Another description was given than the topic has."""
    separate_from: Sequence[str] = ()
    is_record: bool = False
    """It is new, and named like a log."""


@dataclass
class Written:
    """This is the result of a write."""

    outcome: Literal["created", "extended", "unchanged", "refused"]
    refusals: Sequence[Refusal] = ()
    target: Target | None = None
    draft: Draft | None = None
    findings: Sequence[Finding] = ()
    """The write brought these in, or they would block its commit."""
    started: dict[str, bytes] = field(default_factory=dict)
    edited: Edited | None = None

    @property
    def path(self) -> str | None:
        """Returns the topic's path from the root of its repo or scope."""
        return self.draft.path if self.draft else None


def write_topic(workspace: Workspace, scope: ScopeName, request: Request, *, dry_run: bool) -> Written:
    project = of_work_tree(workspace)
    if refusals := _leaks(request, project.settings):
        return Written("refused", refusals)
    with masking_errors(project.settings):
        request = _checked_request(request, scope)
        if scope == "machine" and (reason := why_no_machine_store(workspace)):
            message, _, advice = reason.partition(". ")
            return Written("refused", [Refusal("no-machine-store", message, f"{advice}.")])
        personal = None if scope == "project" else personal_target(project, scope)
        home, written = personal.workspace if personal else workspace, Written("unchanged")
        planner = partial(_plan, request=request, personal=personal, written=written)
        edited = run_edit(home, "write", planner, request.provenance.today, dry_run=dry_run, has_new_words=True)
    if refusals := [r._replace(hint=_DESCRIBE) if r.rule == WEAK_DESCRIPTION.id else r for r in edited.plan.refusals]:
        return Written("refused", refusals, written.target)
    written.edited = edited if edited.plan.files or edited.plan.summary else None
    if (draft := written.draft) and draft.files:
        found = [f for f in edited.findings if f.status == "new" or f.rule is INDEX_OVER_BUDGET]
        found = [f for f in found if f.path in draft.files and not (f.rule is DUPLICATE_TOPIC and f.blocking)]
        return replace(written, outcome="created" if draft.is_new else "extended", findings=found)
    return written


def _leaks(request: Request, settings: Settings) -> list[Refusal]:
    texts = {"the name": request.name, "the description": request.description, "the source": request.provenance.source}
    texts |= {"the store": request.store or "", "the type": request.type}
    texts |= {f"fact {number}": fact for number, fact in enumerate(request.facts, 1)}
    texts |= {f"check {number}": check for number, check in enumerate(request.provenance.checks, 1)}
    # A fact that lost its quotes in the shell arrives as single words.
    loose = {"the text of the facts": " ".join(fact for fact in request.facts if " " not in fact)}
    return leaks(texts, settings) or leaks(loose, settings)


def _checked_request(request: Request, scope: ScopeName) -> Request:
    """Returns it with each text on one line, and raises if its arguments do not go together."""
    if scope != "project" and (request.provenance.checks or request.provenance.evidence):
        raise MemtendError(f"--check and --evidence name the project's code, so they do not go with the {scope} scope")
    if scope != "project" and request.store:
        raise MemtendError(f"--store chooses among the project's stores, so it does not go with {scope}")
    if request.if_restated not in get_args(IfRestated):
        raise MemtendError(f"if_restated: choose from {', '.join(get_args(IfRestated))}")
    if not request.facts:
        raise MemtendError("there is no fact to write")
    return replace(
        request,
        provenance=request.provenance.checked(),
        name=checked_line(request.name, "the name"),
        description=checked_line(request.description, "--description"),
        facts=[fact_text(fact) for fact in request.facts],
        type=checked_line(request.type, "--type"),
    )


def _plan(plan: Plan, request: Request, personal: Target | None, written: Written) -> None:
    """Fills in the plan, and notes in `written` where the facts go."""
    stores = project_stores(plan.before)
    holders = [store for store in stores if len(stores) > 1 and topics_named(store, request.name)]
    written.target = personal or project_target(plan.before, request.store, holders)
    before, store, written.started = written.target.open(plan.before)
    facts, topic = _distinct_facts(before, request.facts), existing_topic(store, request.name)
    if not topic and store.layout.shape.section_of:
        path = join(store.root, store.layout.shape.section_of)
        topic = store.documents.get(path) or as_note("# Project memory\n", before.settings, unused_path(before, path))
    if topic:
        draft = _extension(plan, store, topic, request, facts)
    else:
        draft = _new_topic(plan, before, store, replace(request, facts=list(facts.values())))
    written.draft = draft
    if failing := list(request.provenance.unproven(before, store, draft.path)):
        plan.refusals = failing
    elif not draft.files and not plan.refusals:  # A write that was killed may have left its topic out of the index.
        draft.files = regenerate(before, plan.today, Scope(kinds=["added"], covers=lambda p: p == draft.path)).files
    # Only a new topic that is not declared separate, and has passed so far, may be hiding that it is a duplicate.
    tolerated = {*_REPORTED, *[DUPLICATE_TOPIC.id] * bool(request.separate or plan.refusals or not draft.is_new)}
    plan.tolerates = lambda finding: finding.rule.id in tolerated or finding.path not in draft.files
    # A new store's index comes first, so that no reader sees a topic outside any store.
    plan.put(written.started | draft.files if draft.files and not failing else {})
    if request.provenance.evidence and not plan.refusals and (after := plan.after.store_of(draft.path)):
        from memtend.edit.verify import add_evidence

        known = _facts_by_key(after, after.documents[draft.path])
        add_evidence(plan, draft.path, [known[key].line for key in facts if key in known], request.provenance.evidence)


def _distinct_facts(snapshot: Snapshot, facts: Sequence[str]) -> dict[tuple[str, ...], str]:
    keyed: dict[tuple[str, ...], str] = {}
    for fact in facts:
        note = as_note(f"- {fact}\n", snapshot.settings)
        if not (blocks := [block for block in note.blocks if block.is_prose]):
            raise MemtendError(f"a --fact cannot be checked: {note.error or 'it holds markup and no words'}")
        keyed.setdefault(key_of_fact(blocks[0]), fact)
    return keyed


def _facts_by_key(store: Store, topic: Document) -> dict[tuple[str, ...], Block]:
    """Returns the first fact with each key. Only a row's first cell counts: the others hold its source and dates."""
    blocks = (block._replace(text=block.cells[0], links=()) if block.cells else block for block in store.facts(topic))
    return {key_of_fact(block): block for block in reversed(list(blocks))}


def _extension(plan: Plan, store: Store, topic: Document, request: Request, facts: dict[tuple[str, ...], str]) -> Draft:
    if topic.error:
        raise MemtendError(f"{topic.path}: {topic.error}, so nothing was added to it")
    provenance, until, known = request.provenance, request.provenance.until, _facts_by_key(store, topic)
    repeated, restated, new = [known[key] for key in facts if key in known], dict[Block, str](), []
    # A log is there to hold both an old value and a new one.
    keeps_both = request.if_restated == "keep-both" or store.roles.get(topic.path) == "record"
    others = [] if keeps_both else sorted({*known.values()} - {*repeated}, key=lambda block: block.line)
    for fact in (fact for key, fact in facts.items() if key not in known):
        if old := next((block for block in others if block not in restated and restates(fact, block.text)), None):
            restated[old] = fact
        else:
            new.append(fact)
    redated = [with_expiry(topic, block, until) for block in repeated if until and block.until != until]
    rechecked = [edit for block in repeated for edit in with_checks(topic, block, provenance.checks)]
    edits = [*redated, *rechecked]
    for block, fact in restated.items():
        was, now = (sentences(without_tails(text).strip(), at_semicolons=True) for text in (block.text, fact))
        if request.if_restated == "ask":
            message = f"{topic.path}:{block.line} gives another value: “{excerpt(block.text, 200)}”"
            plan.refusals.append(Refusal(CONFLICTING_FACTS.id, message, _CHOOSE))
        elif len(was) > len(now):
            raise MemtendError(
                f"{topic.path}:{block.line}: that fact says more than the new one, and the rest would be lost; "
                "change only the value, with `memtend fix replace`"
            )
        else:
            edits.append(in_place_of(topic, block, fact, store.layout, provenance))
    edits += [addition(store, topic, request.name, new, provenance)] if new else []
    before, after = (sum(block.is_prose for block in note.blocks) for note in (topic, after_edits(topic, edits)))
    if after < before + len(new):
        raise MemtendError(f"{topic.path}: a new fact would land in a code block or comment; close that first")
    files = {topic.path: safely_edited(topic, edits, adds_facts=True)} if edits and not plan.refusals else {}
    kept = request.description not in ("", topic.outline.description)
    return Draft(topic.path, False, files, len(new), len(repeated), len(redated), len(rechecked), [*restated], kept)


def _new_topic(plan: Plan, before: Snapshot, store: Store, request: Request) -> Draft:
    path, layout, description = new_topic_path(before, store, request.name), store.layout, request.description
    draft = Draft(path, True, added=len(request.facts), is_record=role_of(within(path, store.root), layout) == "record")
    # The gate reads no description of a record, or in some layouts, but one that is given is still shown.
    is_weak = (draft.is_record or not layout.described) and description and weakness(description, request.name)
    if is_weak or (layout.described and not description):
        lacking = f"{path} would be a new topic, and has no description"
        message = "the description tells a reader nothing that the name does not" if is_weak else lacking
        plan.refusals.append(Refusal(WEAK_DESCRIPTION.id, message, _DESCRIBE))
        return draft
    # A source that the header names need not be repeated on each fact.
    on_facts = request.provenance._replace(source="") if "evidence" in layout.shape.keys else request.provenance
    description = fact_text(description) if description and not layout.described else description
    body, uncommitted = on_facts.bullets(request.facts, layout), _uncommitted_topics(before, store)
    topic = NewTopic(stem_of(path), title_of(request.name), description, body, request.provenance, request.type)
    while True:  # Declaring one look-alike separate can bring the next to light.
        names = [within(other, store.topic_folder).removesuffix(".md") for other in draft.separate_from]
        draft.files = new_topic_files(before, store, {path: topic._replace(separate_from=names)})
        is_in_header = layout.allows_extra_keys and draft.files[path].startswith(b"---")
        for other in () if is_in_header else uncommitted:  # The hook may take either topic for the copy.
            if other.path in draft.separate_from and IGNORE_DUPLICATE not in other.text:
                draft.files[other.path] = other.source.edited([at_the_end(other, f"\n{IGNORE_DUPLICATE}\n")])
        look_alikes = _look_alikes(before, uncommitted, draft, plan.today)
        if not request.separate or look_alikes.keys() <= {*draft.separate_from}:
            break
        draft.separate_from = [*dict.fromkeys([*draft.separate_from, *look_alikes])]
    for copied, finding in look_alikes.items():
        message = finding.message if finding.path == path else f"{copied} is on the same ground: this would repeat it"
        plan.refusals += [Refusal(DUPLICATE_TOPIC.id, message, "Extend that topic instead.", copied)] * finding.blocking
    return draft


def _uncommitted_topics(snapshot: Snapshot, store: Store) -> list[Document]:
    repo = snapshot.workspace.repo
    committed = repo.committed_files(head) if repo and (head := repo.resolve("HEAD")) else {}
    return [topic for topic in store.topics if repo and topic.path not in committed and not topic.error]


def _look_alikes(before: Snapshot, uncommitted: Sequence[Document], draft: Draft, today: date) -> dict[str, Finding]:
    """Finds the topics that cover the subject of a new one, as things stand and as the commit hook will see them.

    To the hook, a topic that is not committed yet is new as well, and may be the one that it takes for the copy.
    """
    findings = list(check_edits(before, draft.files, today, [DUPLICATE_TOPIC.check]).findings)
    if fresh := {topic.path: topic.source.edited([]) for topic in uncommitted}:
        earlier = before.edited(dict.fromkeys(fresh))
        findings += check_edits(earlier, fresh | draft.files, today, [DUPLICATE_TOPIC.check]).blocking
    pairs = ((f, {f.path, *f.related}) for f in findings if f.rule is DUPLICATE_TOPIC)
    return {min(pair - {draft.path}): finding for finding, pair in pairs if draft.path in pair}
