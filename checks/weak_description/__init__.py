"""Finds topics that a reader cannot choose from their descriptions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.checks.weak_description.wording import Weakness, weakness
from memtend.store import fields
from memtend.store.document import Document
from memtend.store.entries import Entry, entries
from memtend.store.model import Store
from memtend.store.terms import words

_TELLING_NAME = 4
"""A name of this many words is a description in itself, so saying it back is reported but does not block."""
_FAULTS: dict[Weakness, str] = {
    "placeholder": "is a placeholder",
    "filler": "would fit any topic",
    "provenance": "says only that something was recorded",
    "name": "says no more than the topic's name",
}
_ADVICE = "what the topic tells, or when to open it"


def _example(description: str) -> dict[str, str]:
    header = f"---\nname: retries\ndescription: {description}\n---\n\n"
    return {"retries.md": header + "The CDN drops the first request after a deploy.\n"}


WEAK_DESCRIPTION = Rule(
    "weak-description",
    "weak-description",
    summary="A description that is missing, filler, a placeholder, or the name said back",
    why="An agent opens a topic only when its one line looks relevant, so a vague line hides the topic.",
    action=f"Say in one line {_ADVICE}. Where topics have no frontmatter, that line is the index entry.",
    acceptance="The description says something that the name does not.",
    bad=_example("Notes about retries"),
    good=_example("Uploads fail once after each deploy"),
    blocks=True,
)
RULES = (WEAK_DESCRIPTION,)


def check(store: Store, context: Context) -> Iterator[Finding]:
    if not store.layout.described:
        return
    undescribed = []
    for topic in context.judged(store.topics):
        if topic.outline.description:
            yield from _in_frontmatter(topic)
        elif not topic.error and not any(problem.kind == "invalid" for problem in topic.header.problems):
            undescribed.append(topic)
    if store.index_path:
        yield from _in_index(store, context, undescribed)
    else:
        hint = f"Add a `description:` to the frontmatter that says {_ADVICE}."
        yield from (WEAK_DESCRIPTION.finding(topic.path, 1, "has no description", hint) for topic in undescribed)


def _in_frontmatter(topic: Document) -> Iterator[Finding]:
    field = topic.header.get(*fields.DESCRIPTION)
    if field and (fault := weakness(field.value, f"{topic.stem} {topic.outline.name}")):
        message = f"the description “{excerpt(field.value)}” {_FAULTS[fault]}"
        hint = f"Rewrite `{field.key}` to say {_ADVICE}."
        yield WEAK_DESCRIPTION.finding(topic.path, field.line, message, hint, blocking=_blocks(fault, topic))


def _blocks(fault: Weakness, topic: Document) -> bool:
    return fault != "name" or max(len(words(topic.stem)), len(words(topic.outline.name))) <= _TELLING_NAME


def _in_index(store: Store, context: Context, undescribed: Sequence[Document]) -> Iterator[Finding]:
    """A topic with no entry is left to the orphan rule."""
    paths = {topic.path for topic in undescribed}
    if context.focus is not None:
        listed = (store.resolve(index, link) for index in context.judged(store.indexes) for link in index.links)
        untouched = {path for path in listed if path and store.roles.get(path) == "topic"} - context.focus
        paths |= {path for path in untouched if not store.documents[path].outline.description}
    for path, found in _entries_of(store, paths).items():
        topic = store.documents[path]
        faults = [weakness(_wording(entry), f"{topic.stem} {entry.link.target} md") for entry in found]
        if all(faults) and (fault := faults[0]):
            yield _weak_entry(topic, found[0], fault)


def _entries_of(store: Store, paths: set[str]) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for index in store.indexes if paths else ():
        if any(store.resolve(index, link) in paths for link in index.links):
            for entry in entries(store, index):
                if entry.path and entry.path in paths:
                    found[entry.path].append(entry)
    return found


def _wording(entry: Entry) -> str:
    """All that the entry shows: its title, label, hook or other cells, and the lines nested under it."""
    block, index = entry.block, entry.index
    if block.kind == "paragraph":
        return index.text[slice(*index.source.span(entry.line, entry.end_line))]
    if entry.stands_alone:
        return block.text
    nested = (other.text for other in index.blocks if other.lead_in == block.text and other.line > block.line)
    return " ".join([block.text, *nested])


def _weak_entry(topic: Document, entry: Entry, fault: Weakness) -> Finding:
    where = f"{entry.index.path}:{entry.line}"
    if entry.hook:
        message = f"its only description is “{excerpt(entry.hook)}” at {where}, which {_FAULTS[fault]}"
    else:
        message = f"has no description, and its entry at {where} only names it"
    hint = f"After the link at {where}, say {_ADVICE}."
    related = (entry.index.path,)
    return WEAK_DESCRIPTION.finding(topic.path, 1, message, hint, related=related, blocking=_blocks(fault, topic))
