"""Finds topics that a reader cannot choose from their descriptions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memtend.checks.context import Context, NoteContext
from memtend.checks.rule import Finding, Rule, excerpt, fix_command
from memtend.checks.weak_description.weakness import Weakness, weakness
from memtend.notes import fields
from memtend.notes.document import Document, per_note
from memtend.notes.fields import Field
from memtend.stores.entries import Entry, entries
from memtend.stores.store import Store
from memtend.text.words import words

_TELLING_NAME = 4
"""A name of more words is a description in itself, so saying it back is reported but does not block."""
# Where nearly all entries of an index are bare links, one more follows the custom: it is reported, and does not block.
_CUSTOM_ENTRIES = 8
_CUSTOM_SHARE = 0.9
_FAULTS: dict[Weakness, str] = {
    "placeholder": "is a placeholder",
    "filler": "would fit any topic",
    "provenance": "says only that something was recorded",
    "vague": "may be too vague to choose the topic by",
    "name": "says no more than the topic's name",
}
_ADVICE = "what the topic tells, or when to open it"


def _example(description: str) -> dict[str, str]:
    header = f"---\nname: retries\ndescription: {description}\n---\n\n"
    return {"retries.md": header + "The CDN rejects one request right after each deploy.\n"}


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


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    field = note.header.get(*fields.DESCRIPTION) if context.layout.described and context.role == "topic" else None
    if field and field.value:
        yield from _in_frontmatter(note, field)


def check_store(store: Store, context: Context) -> Iterator[Finding]:
    if not store.layout.described:
        return
    undescribed = [topic for topic in context.in_focus(store.topics) if not topic.outline.description]
    undescribed = list(filter(_has_a_sound_header, undescribed))
    if store.index_path:
        yield from _in_index(store, context, undescribed)
    else:
        hint = f"Add a `description:` to the frontmatter that says {_ADVICE}."
        yield from (WEAK_DESCRIPTION.finding(topic.path, 1, "has no description", hint) for topic in undescribed)


@per_note
def _has_a_sound_header(topic: Document) -> bool:
    return not topic.error and not any(problem.kind == "invalid" for problem in topic.header.problems)


def _in_frontmatter(topic: Document, field: Field) -> Iterator[Finding]:
    if fault := weakness(field.value, f"{topic.stem} {topic.header.value('name')}"):
        message = f"the description “{excerpt(field.value)}” {_FAULTS[fault]}"
        hint = f"Rewrite `{field.key}` to say {_ADVICE}: {fix_command('describe', topic.path, 'TEXT')}."
        yield WEAK_DESCRIPTION.finding(topic.path, field.line, message, hint, blocking=_blocks(fault, topic))


def _blocks(fault: Weakness, topic: Document) -> bool:
    if fault == "name":
        return max(len(words(topic.stem)), len(words(topic.outline.name))) <= _TELLING_NAME
    return fault != "vague"


def _in_index(store: Store, context: Context, undescribed: Sequence[Document]) -> Iterator[Finding]:
    """Judges the index entries of topics that have no description. One with no entry is left to `orphan`."""
    paths = {topic.path for topic in undescribed}
    if context.focus is not None:
        listed = (store.resolve(index, link) for index in context.in_focus(store.indexes) for link in index.links)
        untouched = {path for path in listed if path and store.roles.get(path) == "topic"} - context.focus
        paths |= {path for path in untouched if not store.documents[path].outline.description}
    listings = [entries(store, index) for index in store.indexes if paths and _lists_any(store, index, paths)]
    judged: dict[str, list[Finding | None]] = defaultdict(list)
    for listing in listings:
        bare = sum(not entry.description for entry in listing)
        is_bare = len(listing) >= _CUSTOM_ENTRIES and bare >= _CUSTOM_SHARE * len(listing)
        for entry in listing:
            if entry.path and entry.path in paths:
                topic = store.documents[entry.path]
                name = f"{topic.stem} {entry.link.target}"
                fault = weakness(_wording(entry), name)
                if fault and weakness(_surroundings(entry, listing), name):
                    is_custom = is_bare and not entry.description
                    judged[topic.path].append(_weak_entry(topic, entry, fault, is_custom=is_custom))
                else:
                    judged[topic.path].append(None)
    # One good entry, in any index, is enough.
    yield from (found[0] for found in judged.values() if found[0] and all(found))


def _lists_any(store: Store, index: Document, paths: set[str]) -> bool:
    return any(store.resolve(index, link) in paths for link in index.links)


def _wording(entry: Entry) -> str:
    """Returns all that the entry shows: its title, and its label, description or other cells."""
    if entry.block.kind == "paragraph":
        return entry.index.text[slice(*entry.index.source.span(entry.line, entry.end_line))]
    return entry.block.text


def _surroundings(entry: Entry, listing: Sequence[Entry]) -> str:
    """Returns the lines nested under the entry, or its whole section if it is alone under a sub-heading."""
    block = entry.block
    section = [other for other in entry.index.blocks if other.headings == block.headings and other.is_prose]
    is_alone = len(block.headings) > 1 and sum(other.block.headings == block.headings for other in listing) == 1
    return " ".join(other.text for other in section if is_alone or other.lead_in == block.text)


def _weak_entry(topic: Document, entry: Entry, fault: Weakness, *, is_custom: bool) -> Finding:
    where = f"{entry.index.path}:{entry.line}"
    if entry.description:
        message = f"its only description is “{excerpt(entry.description)}” at {where}, which {_FAULTS[fault]}"
    else:
        message = f"has no description, and its entry at {where} only names it"
    hint = f"After the link at {where}, say {_ADVICE}: {fix_command('describe', topic.path, 'TEXT')}."
    blocks = _blocks(fault, topic) and not is_custom
    return WEAK_DESCRIPTION.finding(topic.path, 1, message, hint, related=(entry.index.path,), blocking=blocks)
