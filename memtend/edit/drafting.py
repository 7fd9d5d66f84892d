"""Works out the bytes that a write would leave. Nothing is judged here, and nothing is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from memtend.checks.duplicate_topic.conflicts.restating import restates
from memtend.checks.duplicate_topic.conflicts.sentences import sentences
from memtend.edit import extend, topic_names
from memtend.edit.facts import Provenance, fact_key, fact_text
from memtend.edit.meaning import after_edits, safely_edited
from memtend.edit.screening import draft as drafted
from memtend.edit.shape import IGNORE_DUPLICATE, NewTopic, headers_are_rare, topic_text
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_shape import hook_text
from memtend.index.listing import index_edits, store_at
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.search.scopes import refuse_unseen
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.paths import join, stem_of, within

IfRestated = Literal["ask", "replace", "keep-both"]
"""What becomes of an old fact to which a new one gives another value."""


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
    topic, sectioned = topic_names.existing_topic(store, wording.name), store.layout.shape.section_of
    if topic:
        return _extended(store, topic, wording, facts)
    if not sectioned:
        return _created(before, store, replace(wording, facts=list(facts.values())))
    path = join(store.root, sectioned)
    if path not in store.documents:
        refuse_unseen(before, path)
    return _extended(
        store, store.documents.get(path) or drafted("# Project memory\n", before.settings, path), wording, facts
    )


def _by_key(snapshot: Snapshot, facts: Sequence[str]) -> dict[tuple[str, ...], str]:
    keyed: dict[tuple[str, ...], str] = {}
    for fact in facts:
        note = drafted(f"- {fact}\n", snapshot.settings)
        if note.error:
            raise MemtendError(f"a --fact cannot be checked: {note.error}")
        blocks = [block for block in note.blocks if block.is_prose]
        if not blocks:
            raise MemtendError("a --fact holds markup and no words")
        keyed.setdefault(fact_key(blocks[0]), fact)
    return keyed


def _extended(store: Store, topic: Document, wording: Wording, facts: dict[tuple[str, ...], str]) -> Draft:
    if topic.error:
        raise MemtendError(f"{topic.path}: {topic.error}, so nothing was added to it")
    layout, provenance = store.layout, wording.provenance
    known: dict[tuple[str, ...], Block] = {}
    for block in store.facts(topic):
        known.setdefault(fact_key(block._replace(text=block.cells[0], links=()) if block.cells else block), block)
    new = [fact for key, fact in facts.items() if key not in known]
    restated = {} if wording.if_restated == "keep-both" else _restated(store, topic, new, [*map(known.get, facts)])
    new = [fact for fact in new if fact not in restated.values()]
    edits: list[Edit] = []
    if until := provenance.until:
        edits += [
            extend.with_expiry(topic, known[key], until) for key in facts if key in known and known[key].until != until
        ]
    redated = len(edits)
    for block in (known[key] for key in facts if key in known):
        edits += extend.with_checks(topic, block, provenance.checks)
    rechecked = len(edits) - redated
    if wording.if_restated == "replace":
        edits += [_in_place_of(topic, block, fact, store, provenance) for block, fact in restated.items()]
    if new and within(topic.path, store.root) == layout.shape.section_of:
        edits.append(extend.in_section(topic, topic_names.title_of(wording.name), new, layout, provenance))
    elif new:
        add = extend.at_end if store.roles[topic.path] == "record" else extend.under_title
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
    return extend.in_place_of(topic, block, fact, store.layout, provenance)


def _checked(topic: Document, edits: Sequence[Edit], added: int) -> bytes:
    blocks = after_edits(topic, edits).blocks
    if sum(block.is_prose for block in blocks) < sum(block.is_prose for block in topic.blocks) + added:
        raise MemtendError(f"{topic.path}: a new fact would land in a code block or comment; close that first")
    return safely_edited(topic, edits, adds_facts=True)


def _created(before: Snapshot, store: Store, wording: Wording) -> Draft:
    path, layout = topic_names.new_topic_path(store, wording.name), store.layout
    refuse_unseen(before, path)
    # A source that the header names need not be repeated on each fact.
    on_facts = wording.provenance._replace(source="") if "evidence" in layout.shape.keys else wording.provenance
    topic = NewTopic(
        name=stem_of(path),
        title=topic_names.title_of(wording.name),
        description=fact_text(wording.description)
        if wording.description and not layout.described
        else wording.description,
        body=extend.bullets(wording.facts, layout, on_facts),
        provenance=wording.provenance,
        type=wording.type,
        separate_from=[within(other, store.topic_folder).removesuffix(".md") for other in wording.separate_from],
    )
    files = new_topic_files(before, store, {path: topic})
    if not (layout.allows_extra_keys and files[path].startswith(b"---")):
        files |= _marked_separate(before, store, wording.separate_from)
    is_record = role_of(within(path, store.root), layout) == "record"
    return Draft(path, files, True, len(wording.facts), separate_from=wording.separate_from, is_record=is_record)


def new_topic_files(before: Snapshot, store: Store, topics: Mapping[str, NewTopic]) -> dict[str, bytes]:
    """New topics, by their paths, in the store's own shape; and the index with their lines."""
    texts = {path: topic_text(store, topic) for path, topic in topics.items()}
    described = [drafted(text, before.settings, path) for path, text in texts.items()]
    after = before.edited({path: text.encode() for path, text in texts.items()})
    indexes = index_edits(after, store.root, described)
    if headers_are_rare(store):
        listed = store_at(after.edited(indexes), store.root).indexes
        for path, topic in topics.items():
            if not topic.type and any(hook_text(topic.description) in index.text for index in listed):  # Or it is lost.
                texts[path] = topic_text(store, topic, with_header=False)
    newline = store.index.source.newline if store.index else "\n"
    return {path: text.replace("\n", newline).encode() for path, text in texts.items()} | indexes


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
