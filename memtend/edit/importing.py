"""Copies an agent's machine-local memory into a store: verbatim, and never over anything."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from memtend.checks.credentials import findings_in, screen_for
from memtend.checks.hygiene import hidden_text, planted_directives
from memtend.checks.personal import details_in
from memtend.checks.rule import Finding, excerpt
from memtend.checks.weak_description import weakness
from memtend.edit.facts import Provenance, key_of_fact
from memtend.edit.new_topic import NewTopic, Target, topic_text
from memtend.edit.plan import Edited, Plan
from memtend.edit.runner import run_edit
from memtend.edit.screening import as_note, leaks, masked, without_excuses
from memtend.edit.topics import topics_named, unused_path
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE, can_be_baselined, with_findings
from memtend.gate.config import read_file
from memtend.gate.modes import check_edits, check_files
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import folder_tree, follow
from memtend.index.entry_edits import entries_by_topic, indexes_listing, store_at
from memtend.notes.document import MASK, Document, DocumentLoader, is_markdown
from memtend.notes.fields import quoted
from memtend.stores.discovery import open_stores
from memtend.stores.entries import Entry, entries, orphans
from memtend.stores.layouts import CLAUDE_CODE
from memtend.stores.roles import is_never_memory
from memtend.stores.store import Site, Store
from memtend.text.paths import folder_of, join, name_of
from memtend.text.sentences import one_line

Status = Literal["copied", "same", "drifted", "refused", "left"]
STATUSES: tuple[Status, ...] = get_args(Status)
INDEX_FACTS = "imported-index-facts"


class Item(NamedTuple):
    """Says what becomes of one file."""

    name: str
    status: Status
    path: str = ""
    """This is its copy, or the topic of the same name, in the store."""
    reason: str = ""


@dataclass
class Imported:
    folder: Path
    target: Target
    items: list[Item] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    entries: int = 0
    """So many lines of the source's index only point to a file. The store's index gets its own."""
    findings: Sequence[Finding] = ()
    """These would have blocked the commit of the copies, and go into the baseline."""
    edited: Edited | None = None

    def having(self, *statuses: Status) -> list[Item]:
        return [item for item in self.items if item.status in statuses]


def import_folder(folder: Path, target: Target, today: date, *, apply: bool) -> Imported:
    """Copies the notes. What would block the copies, at their commit or in a check of all files, is baselined."""
    result = Imported(folder, target)

    def planner(plan: Plan) -> None:
        nonlocal result
        result = plan_import(folder, target, today, plan.before)
        if plan.put(result.files):
            found = check_edits(target.open(plan.before)[0], result.files, today).blocking
            found += check_files(plan.after, today, paths=[item.path for item in result.having("copied")]).blocking
            result.findings = [*{finding.fingerprint + finding.path: finding for finding in found}.values()]
            if target.workspace.repo and (debt := list(filter(can_be_baselined, result.findings))):
                plan.put({BASELINE: with_findings(read_file(plan.before.tree, BASELINE), debt)})

    edited = run_edit(target.workspace, "import", planner, today, dry_run=not apply, is_checked=False)
    return replace(result, edited=edited)


def plan_import(folder: Path, target: Target, today: date, snapshot: Snapshot | None = None) -> Imported:
    before, store, started = target.open(snapshot)
    if store.layout.shape.section_of:
        raise MemtendError(f"{store.root}: this layout has no topic files to copy into; add facts with `memtend write`")
    source, result = _open_source(folder, before), Imported(folder, target)
    index, copies = source.index, dict[str, Document]()
    for document in (document for document in source.documents.values() if document is not index):
        result.items.append(item := _decide_on(document, before, store))
        if item.status == "copied":
            copies[item.path] = document
            result.files[item.path] = source.tree.read(follow(source.tree, document.path) or "")
    drafts = []
    if index and (refusal := _refused_item(index, before)):
        result.items.append(refusal)
    elif index and started and store.index_path and not result.having("refused"):
        result.items.append(Item(index.path, "copied", store.index_path))  # A new store has no index to keep.
        result.files[store.index_path] = index.source.edited([])
    elif index:
        drafts += _index_facts(source, index, before, store, result, today)
    # A topic that a copied sub-index lists needs no second line, and a log that had none gets none.
    listed = entries_by_topic(source)
    lost = {note.path for note in orphans(store_at(before.edited(result.files), store.root))}
    for path, note in copies.items():
        lister = entry.index if (entry := listed.get(note.path)) else None
        if (index and lister is index) or (path in lost and lister not in copies.values()):
            drafts.append(_for_the_index(path, note, entry, before))
    if result.files:
        result.files = started | result.files | indexes_listing(before.edited(result.files), store.root, drafts)
    return result


def _open_source(folder: Path, snapshot: Snapshot) -> Store:
    """Opens the folder as a store, screened by the credential patterns of the repo that it is headed for."""
    if not folder.is_dir():
        raise MemtendError(f"{folder}: no such folder")
    loader, site = DocumentLoader(screen_for(snapshot.settings)), Site("", CLAUDE_CODE)
    stores = open_stores(folder_tree(folder), loader, [site], lambda path: not path.startswith(".memtend/"))
    if not stores or not stores[0].notes:
        raise MemtendError(f"{folder}: it holds no Markdown notes")
    return stores[0]


def _decide_on(document: Document, before: Snapshot, store: Store) -> Item:
    name, path = document.path, join(store.topic_folder, document.path)
    if refusal := _refused_item(document, before):
        return refusal
    if is_never_memory(name_of(name)) or "/." in f"/{name}":
        return Item(name, "left", reason="it is no note")
    if not is_markdown(name) and not document.source.text:
        return Item(name, "left", reason="it is not text, so it cannot be screened")
    # The store may have the topic in another spelling, such as `API-notes.md` for `api_notes.md`.
    names = filter(None, (document.stem, document.outline.name) if is_markdown(name) else ())
    namesakes = (other for one in names for other in topics_named(store, one) if other.folder == folder_of(path))
    if other := store.documents.get(path) or next(namesakes, None):
        differences = _differences(document, other)
        return Item(name, "drifted" if differences else "same", other.path, differences)
    repo = before.workspace.repo
    is_left_out = (repo and repo.ignores(path)) or not before.settings.wants(path)
    if is_left_out or os.path.lexists(before.workspace.root / path):
        return Item(name, "refused", reason=f"{path} is taken, or is left out by git or the config")
    return Item(name, "copied", path)


def _refused_item(document: Document, before: Snapshot) -> Item | None:
    settings = before.settings
    if found := leaks({"its name": document.path}, settings):
        return Item(masked(document.path, settings), "refused", reason=found[0].message)
    if document.error:
        return Item(document.path, "refused", reason=document.error)
    bare = as_note(without_excuses(document.source.text), settings, document.path)
    faults = [*findings_in(bare, settings), *planted_directives(bare), *hidden_text(bare)]
    held = [(fault.line, fault.message) for fault in faults if fault.blocking]
    held += ((bare.source.line_at(d.start), f"holds {d.kind}") for d in details_in(bare.text) if d.is_checked)
    reason = "; ".join(f"line {line} {message}" for line, message in held)
    return Item(document.path, "refused", reason=reason) if reason else None


def _fact_keys(document: Document) -> set[tuple[str, ...]]:
    if not is_markdown(document.path):
        return {(line,) for line in document.text.split("\n") if line.strip()}
    return {key_of_fact(block) for block in document.blocks if block.kind != "heading"}


def _differences(theirs: Document, ours: Document) -> str:
    """Says how two notes differ in description and facts. Stamps, wrapping, order and line ends do not count."""
    descriptions = {one_line(document.outline.description) for document in (theirs, ours)} - {""}
    there, here = _fact_keys(theirs), _fact_keys(ours)
    parts = ["the descriptions differ"] * (len(descriptions) > 1)
    for number, where in ((len(there - here), "source"), (len(here - there), "store")):
        parts += [f"{number} {'fact is' if number == 1 else 'facts are'} only in the {where}"] * bool(number)
    return ", ".join(parts)


def _for_the_index(path: str, note: Document, entry: Entry | None, before: Snapshot) -> Document:
    """Returns a stand-in for the note, with the title and description that the source's index gave it."""
    written = entry.index.text[entry.link.start : entry.link.end] if entry and entry.link.kind == "markdown" else ""
    values = {
        "name": "" if written else note.outline.name,
        "title": written[1:].rpartition("](")[0] or note.title,
        "description": (entry.description if entry and entry.stands_alone else "") or note.outline.description,
        "type": note.outline.type,
    }
    header = "".join(f"{key}: {quoted(value)}\n" for key, value in values.items() if value and MASK not in value)
    return as_note(f"---\n{header}---\n{note.text[note.header.body_start :]}", before.settings, path)


def _index_facts(
    source: Store, index: Document, before: Snapshot, store: Store, result: Imported, today: date
) -> list[Document]:
    """Makes a topic of the facts in the source's index, since the store's own index is not to be replaced."""
    pointers = [entry for entry in entries(source, index) if entry.stands_alone and entry.block.kind != "row"]
    skipped = {line for entry in pointers for line in range(entry.line, entry.end_line + 1)}
    result.entries = len(pointers)
    first = index.text.count("\n", 0, index.header.body_start)
    lines = enumerate(index.source.text.split("\n")[first:], first + 1)
    own = as_note("\n".join(line for number, line in lines if number not in skipped), before.settings)
    facts, path = _fact_keys(own), join(store.topic_folder, f"{INDEX_FACTS}.md")
    if not facts:
        result.items.append(Item(index.path, "left", reason="it holds only entries, and a copied topic takes its own"))
    elif not (missing := facts.difference(*map(_fact_keys, store.notes))):
        result.items.append(Item(index.path, "same", path if path in store.documents else store.index_path or ""))
    elif path in store.documents or path in result.files:
        result.items.append(Item(index.path, "drifted", path, f"{len(missing)} of its facts are only in the source"))
    else:
        topic = NewTopic(INDEX_FACTS, "Imported index facts", _description(own), own.source.text, Provenance(today))
        text = topic_text(store, topic)
        result.files[unused_path(before, path)] = text.encode()
        result.items.append(Item(index.path, "copied", path, "the lines that are no entries"))
        return [as_note(text, before.settings, path)]
    return []


def _description(own: Document) -> str:
    """Describes the text by its headings or, where those tell nothing, as "Notes" does, by its first fact."""
    lead = "What the agent kept at hand in its own index:"
    subjects = [block.text for block in own.blocks if block.kind == "heading" and block.headings][:6]
    description = f"{lead} {', '.join(subjects) or own.title}"
    first = next((block.text for block in own.blocks if block.is_prose), "")
    return f"{lead} {excerpt(first)}" if weakness(description, INDEX_FACTS) else description
