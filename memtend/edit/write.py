"""Adds facts to a topic, or starts one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, get_args

from memtend.checks.duplicate_topic import DUPLICATE_TOPIC
from memtend.checks.duplicate_topic.conflicts import CONFLICTING_FACTS
from memtend.checks.duplicate_topic.statements import restates
from memtend.checks.index_rot import INDEX_OVER_BUDGET
from memtend.checks.rule import Finding, excerpt
from memtend.checks.weak_description import WEAK_DESCRIPTION, weakness
from memtend.edit.facts import (
    Provenance,
    at_end,
    bullets,
    checked_line,
    checked_provenance,
    fact_text,
    in_place_of,
    in_section,
    key_of_fact,
    under_title,
    unproven,
    with_checks,
    with_expiry,
    without_tails,
)
from memtend.edit.meaning import after_edits, safely_edited
from memtend.edit.new_topic import IGNORE_DUPLICATE, NewTopic, new_topic_files
from memtend.edit.plan import Edited, Plan, Refusal
from memtend.edit.runner import run_edit
from memtend.edit.screening import DATED_RULES, as_note, leaks, masking_errors
from memtend.edit.targets import Target, open_target, personal_target, project_target, refuse_unseen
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
from memtend.stores.settings import Settings
from memtend.stores.store import Store
from memtend.stores.workspace import ScopeName, Workspace, why_no_machine_store
from memtend.text.paths import join, stem_of, within
from memtend.text.sentences import sentences

IfRestated = Literal["ask", "replace", "keep-both"]
"""It says what becomes of an old fact to which a new one gives another value."""
# These would block the commit too, but the fact is worth more on disk than in a lost turn: it is fixed in place.
_REPORTED = {*DATED_RULES, INDEX_OVER_BUDGET.id}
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
    separate_from: Sequence[str] = ()
    """These are the paths of the look-alikes that `separate` stands for."""


@dataclass(frozen=True)
class Draft:
    """Holds the bytes that a write would leave, and counts what it would do."""

    path: str
    files: dict[str, bytes] = field(repr=False)  # They may hold a credential that the file had already.
    """The topic comes first, and then its index."""
    is_new: bool
    added: int
    known: int = 0
    """The topic holds so many of the facts already."""
    redated: int = 0
    """So many of those have their `[until: …]` set or moved."""
    kept_description: bool = False
    """Another description was given than the topic has."""
    separate_from: Sequence[str] = ()
    is_record: bool = False
    """It is new, and named like a log."""
    rechecked: int = 0
    """So many of the known facts get a `[check: …]`."""
    restated: Sequence[Block] = ()
    """New facts take the place of these."""


@dataclass(frozen=True)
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
        target, draft, started = personal, Draft("", {}, False, 0), dict[str, bytes]()

        def planner(snapshot: Snapshot) -> Plan:
            nonlocal target, draft, started
            target = personal or _project_target(snapshot, request)
            before, store, started = open_target(target, snapshot)
            draft, plan = _plan(before, store, request)
            # A new store's index comes first, so that no reader sees a topic outside any store.
            plan = replace(plan, files={**started, **plan.files}) if plan.files else plan
            return _with_evidence(snapshot, plan, draft.path, request) if request.provenance.evidence else plan

        home, today = personal.workspace if personal else workspace, request.provenance.today
        edited = run_edit(home, "write", planner, today, dry_run=dry_run, has_new_words=True)
    if edited.refusals:
        refusals = [r._replace(hint=_DESCRIBE) if r.rule == WEAK_DESCRIPTION.id else r for r in edited.refusals]
        return Written("refused", refusals, target)
    if not draft.files:
        return Written("unchanged", (), target, draft, edited=edited if edited.plan.files else None)
    found = [f for f in edited.findings if f.status == "new" or f.rule is INDEX_OVER_BUDGET]
    found = [f for f in found if f.path in draft.files and not (f.rule is DUPLICATE_TOPIC and f.blocking)]
    return Written("created" if draft.is_new else "extended", (), target, draft, found, started, edited)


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
        provenance=checked_provenance(request.provenance),
        name=checked_line(request.name, "the name"),
        description=checked_line(request.description, "--description"),
        facts=[fact_text(fact) for fact in request.facts],
        type=checked_line(request.type, "--type"),
    )


def _project_target(snapshot: Snapshot, request: Request) -> Target:
    stores = project_stores(snapshot)
    holders = [store for store in stores if topics_named(store, request.name)] if len(stores) > 1 else []
    return project_target(snapshot, request.store, holders)


def _plan(before: Snapshot, store: Store, request: Request) -> tuple[Draft, Plan]:
    today, draft = request.provenance.today, _draft(before, store, request)
    if refusals := _refusals_of_draft(before, store, request, draft):
        return draft, Plan(refusals=refusals)
    if not draft.files:  # A write that was killed may have left its topic out of the index.
        listed = regenerate(before, today, Scope(kinds=frozenset({"added"}), covers=lambda path: path == draft.path))
        draft = replace(draft, files=listed.files)
    look_alikes = _look_alikes(before, store, draft, today)
    while request.separate and look_alikes.keys() - set(request.separate_from):
        request = replace(request, separate_from=[*dict.fromkeys([*request.separate_from, *look_alikes])])
        draft = _draft(before, store, request)
        look_alikes = _look_alikes(before, store, draft, today)
    refusals = [_duplicate_refusal(other, finding) for other, finding in look_alikes.items() if finding.blocking]
    # Only a new topic that is not declared separate, and has passed so far, may be hiding that it is a duplicate.
    tolerated = {*_REPORTED, *[DUPLICATE_TOPIC.id] * bool(request.separate or refusals or not draft.is_new)}
    files = draft.files
    return draft, Plan(files, refusals=refusals, tolerates=lambda f: f.rule.id in tolerated or f.path not in files)


def _refusals_of_draft(before: Snapshot, store: Store, request: Request, draft: Draft) -> list[Refusal]:
    """Returns the faults that the gate would not find."""
    if draft.is_new and store.layout.described and not request.description:
        return [Refusal(WEAK_DESCRIPTION.id, f"{draft.path} would be a new topic, and has no description", _DESCRIBE)]
    # The gate reads no description of a record, or in some layouts, but one that is given is still shown.
    is_unchecked = draft.is_new and (draft.is_record or not store.layout.described)
    if is_unchecked and request.description and weakness(request.description, request.name):
        message = "the description tells a reader nothing that the name does not"
        return [Refusal(WEAK_DESCRIPTION.id, message, _DESCRIBE)]
    hint = "If that is out of date, write again with --replace. If both are true, write again with --keep-both."
    return list(unproven(before, store, draft.path, request.provenance.checks)) or [
        Refusal(CONFLICTING_FACTS.id, f"{draft.path}:{old.line} gives another value: “{excerpt(old.text, 200)}”", hint)
        for old in draft.restated
        if request.if_restated == "ask"
    ]


def _draft(before: Snapshot, store: Store, request: Request) -> Draft:
    facts = _distinct_facts(before, request.facts)
    topic, sectioned = existing_topic(store, request.name), store.layout.shape.section_of
    if topic:
        return _draft_of_extension(store, topic, request, facts)
    if not sectioned:
        return _draft_of_new_topic(before, store, replace(request, facts=list(facts.values())))
    path = join(store.root, sectioned)
    if path not in store.documents:
        refuse_unseen(before, path)
    return _draft_of_extension(
        store, store.documents.get(path) or as_note("# Project memory\n", before.settings, path), request, facts
    )


def _distinct_facts(snapshot: Snapshot, facts: Sequence[str]) -> dict[tuple[str, ...], str]:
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


def _facts_by_key(store: Store, topic: Document) -> dict[tuple[str, ...], Block]:
    known: dict[tuple[str, ...], Block] = {}
    for block in store.facts(topic):
        known.setdefault(key_of_fact(block._replace(text=block.cells[0], links=()) if block.cells else block), block)
    return known


def _with_evidence(before: Snapshot, plan: Plan, path: str, request: Request) -> Plan:
    """Records the evidence for each fact of the request, also for one that the topic had already."""
    from memtend.edit.verify import with_records

    if plan.refusals or not (store := before.edited(plan.files).store_of(path)):
        return plan
    known, provenance = _facts_by_key(store, store.documents[path]), request.provenance
    lines = [known[key].line for key in _distinct_facts(before, request.facts) if key in known]
    return with_records(before, plan, path, lines, provenance.evidence, provenance.today)


def _draft_of_extension(store: Store, topic: Document, request: Request, facts: dict[tuple[str, ...], str]) -> Draft:
    if topic.error:
        raise MemtendError(f"{topic.path}: {topic.error}, so nothing was added to it")
    layout, provenance = store.layout, request.provenance
    known = _facts_by_key(store, topic)
    new = [fact for key, fact in facts.items() if key not in known]
    restated = {} if request.if_restated == "keep-both" else _restated(store, topic, new, [*map(known.get, facts)])
    new = [fact for fact in new if fact not in restated.values()]
    edits: list[Edit] = []
    if until := provenance.until:
        edits += [with_expiry(topic, known[key], until) for key in facts if key in known and known[key].until != until]
    redated = len(edits)
    for block in (known[key] for key in facts if key in known):
        edits += with_checks(topic, block, provenance.checks)
    rechecked = len(edits) - redated
    if request.if_restated == "replace":
        edits += [_in_place_of(topic, block, fact, store, provenance) for block, fact in restated.items()]
    if new and within(topic.path, store.root) == layout.shape.section_of:
        edits.append(in_section(topic, title_of(request.name), new, layout, provenance))
    elif new:
        add = at_end if store.roles[topic.path] == "record" else under_title
        edits.append(add(topic, new, layout, provenance))
    kept = request.description not in ("", topic.outline.description)
    files = {topic.path: _with_facts_added(topic, edits, len(new))} if edits else {}
    repeats = len(facts) - len(new) - len(restated)
    return Draft(topic.path, files, False, len(new), repeats, redated, kept, rechecked=rechecked, restated=[*restated])


def _restated(
    store: Store, topic: Document, facts: Sequence[str], repeated: Sequence[Block | None]
) -> dict[Block, str]:
    """Pairs each old fact with the new one that gives it another value. A log is there to hold both."""
    found: dict[Block, str] = {}
    old = [block for block in store.facts(topic) if block not in repeated and store.roles.get(topic.path) != "record"]
    for fact in facts:
        if block := next((b for b in old if b not in found and restates(fact, _words_of(b))), None):
            found[block] = fact
    return found


def _words_of(fact: Block) -> str:
    """Returns a fact's own words. The other cells of a row hold only its source and dates."""
    return fact.cells[0] if fact.cells else fact.text


def _in_place_of(topic: Document, block: Block, fact: str, store: Store, provenance: Provenance) -> Edit:
    old, new = (sentences(without_tails(text).strip(), at_semicolons=True) for text in (_words_of(block), fact))
    if len(old) > len(new):
        raise MemtendError(
            f"{topic.path}:{block.line}: that fact says more than the new one, and the rest would be lost; "
            "change only the value, with `memtend fix replace`"
        )
    return in_place_of(topic, block, fact, store.layout, provenance)


def _with_facts_added(topic: Document, edits: Sequence[Edit], added: int) -> bytes:
    blocks = after_edits(topic, edits).blocks
    if sum(block.is_prose for block in blocks) < sum(block.is_prose for block in topic.blocks) + added:
        raise MemtendError(f"{topic.path}: a new fact would land in a code block or comment; close that first")
    return safely_edited(topic, edits, adds_facts=True)


def _draft_of_new_topic(before: Snapshot, store: Store, request: Request) -> Draft:
    path, layout = new_topic_path(store, request.name), store.layout
    refuse_unseen(before, path)
    # A source that the header names need not be repeated on each fact.
    on_facts = request.provenance._replace(source="") if "evidence" in layout.shape.keys else request.provenance
    topic = NewTopic(
        name=stem_of(path),
        title=title_of(request.name),
        description=fact_text(request.description)
        if request.description and not layout.described
        else request.description,
        body=bullets(request.facts, layout, on_facts),
        provenance=request.provenance,
        type=request.type,
        separate_from=[within(other, store.topic_folder).removesuffix(".md") for other in request.separate_from],
    )
    files = new_topic_files(before, store, {path: topic})
    if not (layout.allows_extra_keys and files[path].startswith(b"---")):
        files |= _marked_separate(before, store, request.separate_from)
    is_record = role_of(within(path, store.root), layout) == "record"
    return Draft(path, files, True, len(request.facts), separate_from=request.separate_from, is_record=is_record)


def _marked_separate(before: Snapshot, store: Store, paths: Sequence[str]) -> dict[str, bytes]:
    """Gives uncommitted look-alikes an ignore comment too, since the hook may take either topic for the copy."""
    others = [topic for topic in _uncommitted_topics(before, store) if topic.path in paths] if paths else []
    return {
        other.path: other.source.edited([Edit(len(other.text), len(other.text), f"\n{IGNORE_DUPLICATE}\n")])
        for other in others
        if IGNORE_DUPLICATE not in other.text
    }


def _uncommitted_topics(snapshot: Snapshot, store: Store) -> list[Document]:
    if not (repo := snapshot.workspace.repo):
        return []
    committed = repo.committed_files(head) if (head := repo.resolve("HEAD")) else {}
    return [topic for topic in store.topics if topic.path not in committed and not topic.error]


def _look_alikes(before: Snapshot, store: Store, draft: Draft, today: date) -> dict[str, Finding]:
    """Finds the topics that cover the subject of a new one, as things stand and as the commit hook will see them.

    To the hook, a topic that is not committed yet is new as well, and may be the one that it takes for the copy.
    """
    if not draft.is_new:
        return {}
    findings = list(check_edits(before, draft.files, today, [DUPLICATE_TOPIC.check]).findings)
    if fresh := {topic.path: topic.source.edited([]) for topic in _uncommitted_topics(before, store)}:
        earlier = before.edited(dict.fromkeys(fresh))
        findings += check_edits(earlier, fresh | draft.files, today, [DUPLICATE_TOPIC.check]).blocking
    pairs = ((f, {f.path, *f.related}) for f in findings if f.rule is DUPLICATE_TOPIC)
    return {min(pair - {draft.path}): finding for finding, pair in pairs if draft.path in pair}


def _duplicate_refusal(other: str, finding: Finding) -> Refusal:
    message = finding.message if finding.path != other else f"{other} is on the same ground: this would repeat it"
    return Refusal(DUPLICATE_TOPIC.id, message, "Extend that topic instead.", other)
