"""Finds topics that a reader cannot choose from their descriptions."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from memtend.checks.context import Context, NoteContext
from memtend.checks.rule import Finding, Rule, excerpt, fix_command
from memtend.notes import fields
from memtend.notes.document import Document, per_note
from memtend.stores.entries import Entry, entries
from memtend.stores.store import Store
from memtend.text.word_data import FIRST_UNSPACED, word_list, word_set
from memtend.text.words import is_unspaced, opening, words

Weakness = Literal["placeholder", "filler", "provenance", "name", "vague"]

_READ_CHARACTERS = 600
_STEM_OPENING = 4
_NAME_OPENING = 3
_SIGNATURE_WORDS = 2
"""This leaves room for the name of a person or a tool in "Recorded by … on 3 May"."""
_EVERYDAY_WORDS = 2
"""More than this say something, however plain each one is."""
_EMPTY = ("filler", "padding")
_OF_A_RECORD = (*_EMPTY, "recorded", "authors", "agents", "months", "calendar")
# Most lines are passed before any of these is needed, so they are compiled on first use.
_TEMPLATE_SLOT = r"<[^<>]*>|\$?\{\{?[^{}]*\}\}?"
_SIGNED = r"(?:[\w-]+ )?(?:(?:recorded|noted|saved|captured|remembered) (?:by|during)\b|\w+ by @)[^;:—]*"
_NUMBER_OR_ID = r"(?a)\b[0-9a-f]*\d[0-9a-f]*(?:st|nd|rd|th|t\d+|z)?\b"
_DATE = r"\d{4}-\d\d-\d\d|\d/\d\d?/\d\d"
_SERIAL = r"\b(?:entry|note|memory|item|topic|session) (?:#|no\. ?)?\d+$"
_CLAUSE_BREAK = r"[;—–，；]|[,:] (?!\d)| - "
_LEAD_IN = r"(?:\S+ ){1,4}?(about|regarding|concerning|around|behind|for|into|of|on|to|with) (.+)"
_STATEMENT = r"\b(?:for|every|after|within) \d|\b(?:is|are) \w+ed\b"
"""What is kept for a time, or is kept as a rule, is the subject and not the note."""
_SPELLED_WORD = r"(?:[^\W_]|')+"
_QUALIFYING = ("ly", "ful", "ous", "ive", "ish", "able", "ible", "worthy")
_DATA = "memtend.checks", "data/weak_description.toml"
_BY_STEM = ("filler", "padding", "everyday", "recorded", "authors", "agents", "months", "calendar", "synonyms")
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
    if field and field.value and (fault := weakness(field.value, f"{note.stem} {note.header.value('name')}")):
        message = f"the description “{excerpt(field.value)}” {_FAULTS[fault]}"
        hint = f"Rewrite `{field.key}` to say {_ADVICE}: {fix_command('describe', note.path, 'TEXT')}."
        yield WEAK_DESCRIPTION.finding(note.path, field.line, message, hint, blocking=_blocks(fault, note))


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
    weak: dict[str, Finding] = {}
    described = set()
    for listing in listings:
        bare = sum(not entry.description for entry in listing)
        is_bare = len(listing) >= _CUSTOM_ENTRIES and bare >= _CUSTOM_SHARE * len(listing)
        for entry in (entry for entry in listing if entry.path in paths):
            topic = store.documents[entry.path or ""]
            name = f"{topic.stem} {entry.link.target}"
            if (fault := weakness(_wording(entry), name)) and weakness(_surroundings(entry, listing), name):
                may_pass = (is_bare and not entry.description) or _was_an_orphan(topic, store, context)
                weak.setdefault(topic.path, _weak_entry(topic, entry, fault, may_pass=may_pass))
            else:
                described.add(topic.path)  # One good entry, in any index, is enough.
    yield from (finding for path, finding in weak.items() if path not in described)


def _was_an_orphan(topic: Document, store: Store, context: Context) -> bool:
    """Tells whether the change only gives an old topic its first entry, which is a gain however weak that is."""
    before = context.change.before(store) if context.change and not context.in_focus([topic]) else None
    return before is not None and not any(_lists_any(before, index, {topic.path}) for index in before.indexes)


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


def _weak_entry(topic: Document, entry: Entry, fault: Weakness, *, may_pass: bool) -> Finding:
    where = f"{entry.index.path}:{entry.line}"
    if entry.description:
        message = f"its only description is “{excerpt(entry.description)}” at {where}, which {_FAULTS[fault]}"
    else:
        message = f"has no description, and its entry at {where} only names it"
    hint = f"After its link, say {_ADVICE}: {fix_command('describe', topic.path, 'TEXT')}."
    blocks = _blocks(fault, topic) and not may_pass
    return WEAK_DESCRIPTION.finding(topic.path, 1, message, hint, related=(entry.index.path,), blocking=blocks)


def weakness(description: str, name: str) -> Weakness | None:
    """Returns what is wrong with a description, if anything. `name` is the file's name and any frontmatter name."""
    text = description[:_READ_CHARACTERS].strip().replace("’", "'").replace(".md", " ")
    lowered = text.casefold()
    is_slot = lowered.endswith((">", "}")) and re.fullmatch(_TEMPLATE_SLOT, lowered)  # Such as `<one line>`.
    if is_slot or lowered.startswith(word_list(*_DATA, "templates")):
        return "placeholder"
    if _plainly_tells(text, name):
        return None
    name_words = _name_words(name, text)

    def new_words(text: str, *ignored: str) -> list[str]:
        return [word for word in _without(text, *ignored) if not _repeats(word, name_words)]

    said, new, telling = _without(text), new_words(text), new_words(text, *_EMPTY)
    if not telling and _has_word_of(text, "placeholder"):
        return "placeholder"
    # "Never force-push" makes a rule of the name `force-push`.
    directs = _has_word_of(text, "directive") and words(text) and (new or not _has_word_of(name, "directive"))
    if (len(new) > 1 or directs) and _is_a_rule(text):
        return None
    echoes, has_filler = new != said, _without(text, "filler") != said
    # "Uploads are saved automatically" is about uploads. "Saved automatically" is about the note.
    unnumbered = re.sub(_NUMBER_OR_ID, " ", lowered)
    if (has_filler or not echoes) and _is_provenance(lowered, len(new_words(unnumbered, *_OF_A_RECORD))):
        return "provenance"
    if telling:
        if len(telling) > _EVERYDAY_WORDS or _has_word_of(text, "order"):
            return None
        rest = new_words(text, *_EMPTY, "everyday")
        # Filler that is in the name is the subject: "Notes are made by hand", of `release-notes`.
        is_about_the_note = new_words(text, "filler") != new
        is_padded = is_about_the_note and _adds_little(text, rest)
        return "vague" if is_padded or (echoes and _leads_to_the_name(text, rest, new_words)) else None
    if has_filler or len(new) + _has_word_of(text, "order") <= 1:
        return "name" if echoes else "filler"
    return "vague"


def _plainly_tells(text: str, name: str) -> bool:
    """Tells whether it has more words of its own than any weak line can. This decides most lines cheaply."""
    is_ascii = text.isascii()
    name, own, lists = name.casefold(), 0, set[str]()
    for word in set(words(text if is_ascii else " ".join(filter(str.isascii, text.split())))):
        if found := _lists_with(word):
            lists |= found
        elif word[:_NAME_OPENING] not in name and word.isalpha():
            own += 1
    if "recorded" in lists or not is_ascii:
        return own > _SIGNATURE_WORDS
    return own > (1 if "filler" in lists or " about " in text else 0)


def _is_provenance(lowered: str, other_words: int) -> bool:
    """Tells whether it says only who wrote the note, or when. Surer signs allow more unknown words as names."""
    if other_words > _SIGNATURE_WORDS or re.search(_STATEMENT, lowered):
        return False
    is_dated = bool(re.search(_DATE, lowered)) or _has_day_and_month(lowered)
    by_an_agent = _without(lowered, "agents") != _without(lowered)
    if not _has_word_of(lowered, "recorded"):
        is_sourced = is_dated and _has_word_of(lowered, "occasions")
        return not other_words and (is_sourced or bool(re.search(_SERIAL, lowered)))
    if not other_words or re.fullmatch(_SIGNED, lowered):
        return True
    opens_so = _has_word_of(" ".join(lowered.split()[:2]), "recorded") and not re.search(_CLAUSE_BREAK, lowered)
    return opens_so and other_words <= is_dated + by_an_agent


def _has_day_and_month(lowered: str) -> bool:
    pairs = pairwise(re.findall(_SPELLED_WORD, lowered))
    return any(a[0].isdigit() != b[0].isdigit() and not word_set(*_DATA, "months").isdisjoint((a, b)) for a, b in pairs)


def _adds_little(text: str, rest: list[str]) -> bool:
    """Tells whether the filler comes with at most one unusual word, which is not its subject."""
    if len(rest) != 1:
        return not rest
    chunks = ["", *text.split(), ""]
    for before, word, after in zip(chunks, chunks[1:], chunks[2:], strict=False):
        if words(word) == rest and word.isascii() and word.isalpha():
            qualifies = word.endswith(_QUALIFYING) and words(after) != _without(after, "filler")  # "Marvellous tips".
            is_a_verb = word.islower() and before.casefold() in word_set(*_DATA, "subjects")  # "Things I unearthed".
            return qualifies or is_a_verb
    return False


def _leads_to_the_name(text: str, rest: list[str], new_words: Callable[..., list[str]]) -> bool:
    """Tells whether it only introduces the name, as "The situation with retries" or "Grumbles about retries" do."""
    parts = re.fullmatch(_LEAD_IN, text)
    if not parts or new_words(parts[2], *_EMPTY) or new_words(parts[2]) == _without(parts[2]):
        return False
    return len(rest) <= (1 if parts[1] in ("about", "regarding", "concerning") else 0)


def _is_a_rule(text: str) -> bool:
    """Tells whether it is a rule such as "Keep summaries short", which has the same words as filler."""
    lowered = text.casefold()
    if any(phrase in lowered for phrase in word_list(*_DATA, "stock")) or _has_day_and_month(lowered):
        return False  # The French month "mai" is the Italian "never".
    first, *others = lowered.split() or [""]
    is_a_choice = len(others) == 2 and others[0] == "over"  # "Examples over explanations".
    return is_a_choice or _has_word_of(text, "directive") or first in word_set(*_DATA, "imperative")


def _has_word_of(text: str, kind: str) -> bool:
    return not word_set(*_DATA, kind).isdisjoint(re.findall(_SPELLED_WORD, text.casefold())) or (
        not text.isascii() and any(phrase in text for phrase in _unspaced(kind))
    )


def _without(text: str, *kinds: str) -> list[str]:
    """Returns the words that are in none of these lists. A lone Chinese character is grammar, and is dropped."""
    if not text.isascii():
        for phrase in _unspaced(*kinds):
            text = text.replace(phrase, "、")
    kept = (word for word in words(text) if len(word) > 1 or not is_unspaced(word))
    return [word for word in kept if _lists_with(word).isdisjoint(kinds)]


def _name_words(name: str, text: str) -> list[str]:
    """Returns the name's words, their synonyms, and their spellings in the text, such as "GraphQL" for `graphql`."""
    own = words(name)
    own += [word for group in _synonyms() if group[0] in own for word in group[1:]]
    respelled = (chunk for chunk in re.findall(_SPELLED_WORD, text) if set(words(chunk.casefold())) <= set(own))
    halves = (half for pair in pairwise(words(text)) if "".join(pair) in own for half in pair)  # "rolling back".
    return [*own, *words(" ".join(respelled)), *halves]


def _repeats(word: str, name_words: list[str]) -> bool:
    if is_unspaced(word[0]):
        return set(word) <= set("".join(name_words))
    # It may join two words of the name, as "Datenbankmigration" does, and its end may be stemmed.
    joins = (word.startswith(a) and b[:_STEM_OPENING] in word[len(a) :] for a, b in pairwise(name_words))
    return word in name_words or any(joins)


@lru_cache(1 << 16)
def _lists_with(stem: str) -> frozenset[str]:
    """Returns the names of the lists that have a word with this stem."""
    return frozenset(name for name, other in _stems(opening(stem)[:_STEM_OPENING]) if other == stem)


@cache
def _unspaced(*names: str) -> list[str]:
    """Returns the entries of these lists that are in scripts without spaces, longest first."""
    entries = (entry for name in names for entry in word_list(*_DATA, name) if entry >= FIRST_UNSPACED)
    return sorted(entries, key=len, reverse=True)


@cache
def _synonyms() -> list[list[str]]:
    """Returns each short form with its long one, and each long one with its short form."""
    groups = [words(group) for group in word_list(*_DATA, "synonyms")]
    return [*groups, *([word, group[0]] for group in groups for word in group[1:])]


@cache
def _stems(start: str) -> list[tuple[str, str]]:
    """Returns the list and stem of each entry that starts so. Stemming all entries would slow every commit."""
    return [
        (name, stem)
        for name, text in _searchable(start.isascii())
        for rest in text.split(f" {start}")[1:]
        for stem in words(start + rest.partition(" ")[0])
    ]


@cache
def _searchable(as_ascii: bool) -> list[tuple[str, str]]:
    """Returns each list as one text. As ASCII it has no accents, since stems have none."""
    texts = [(name, " " + " ".join(word_list(*_DATA, name))) for name in _BY_STEM]
    if not as_ascii:
        return texts
    return [(name, unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()) for name, text in texts]
