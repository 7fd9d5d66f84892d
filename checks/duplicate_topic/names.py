"""Tells from names and links whether two topics answer to one name, or were meant to be two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from memtend.checks.duplicate_topic.overlap import Postings
from memtend.checks.rule import Finding, Rule, excerpt, fix_command
from memtend.notes.blocks import Comment
from memtend.notes.document import Document, per_note
from memtend.notes.fields import Field
from memtend.stores.links import name_key
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.words import words

_PURGES = "---\nname: {}\ndescription: How long a CDN purge takes\n---\n\nA purge reaches every edge in ten minutes.\n"
_RETRIES = (
    "---\nname: retries\ndescription: Why uploads retry once\n---\n\nThe CDN rejects one request after a deploy.\n"
)
CONTRADICTORY = Rule(
    "contradictory",
    "duplicate-topic",
    summary="Two topics with one id, name or alias, or one that says it `contradicts` another",
    why="A link or lookup by that name leads to either topic, so what an agent believes is left to chance.",
    action="Merge the two with `memtend fix merge TOPIC OTHER --apply`, or give each a name of its own. "
    "Resolve a declared contradiction.",
    acceptance="Each id, name and alias belongs to one topic, and none declares a contradiction.",
    bad={"retries.md": _RETRIES, "purges.md": _PURGES.format("retries")},
    good={"retries.md": _RETRIES, "purges.md": _PURGES.format("purges")},
    blocks=True,
)

_ANYWHERE = ("id", "card_id", "topic", "aliases")
_IN_A_FOLDER = ("id", "card_id", "name", "aliases")
"""Each folder may have its own `overview`, and `topic` may be a mere category."""
_SUBJECT_MENTIONS = 3
"""A word of a file name is the topic's subject if its name, description and body use it this often."""


def contradictions(store: Store, subjects: Sequence[Document], added: frozenset[str]) -> Iterator[Finding]:
    """Reports the later of two topics: the one that a change adds, or else the second by path."""
    is_global, topics = store.layout.unique_names, store.topics
    holders = Postings(topics, f"names of {store.root} {is_global}", lambda topic: names_of(topic, is_global))
    owner_of = cache(lambda key: min((topics[at] for at in holders[key]), key=lambda topic: topic.path in added))
    for topic in subjects:
        yield from _declared_contradictions(store, topic)
        for key, (kind, name, line) in names_of(topic, is_global).items():
            owner = owner_of(key)
            if owner is not topic and (is_global or not declared_separate(store, topic, owner)):
                message = f"its {kind} “{excerpt(name, 50)}” also names {owner.path}"
                merge = fix_command("merge", topic.path, owner.path)
                hint = f"If both are on one subject, run {merge}. If not, change its {kind}."
                yield CONTRADICTORY.finding(topic.path, line, message, hint, related=(owner.path,))
                break


@per_note
def names_of(topic: Document, is_global: bool) -> dict[str, tuple[str, str, int]]:
    """Maps the key of each name that the topic answers to, which no other may have, to its kind, spelling and line."""
    names = []
    for field in filter(None, map(topic.header.get, _ANYWHERE if is_global else _IN_A_FOLDER)):
        kind, values = ("alias", field.items) if field.key == "aliases" else (field.key, (field.value,))
        names += [(kind, value, field.line) for value in values if value]
    names += [("file name", topic.stem, 1)] if is_global else []
    found: dict[str, tuple[str, str, int]] = {}
    for kind, name, line in names:
        found.setdefault(f"{'' if is_global else topic.folder}//{name_key(name)}", (kind, name, line))
    return found


@per_note
def contradicts_field(topic: Document) -> Field | None:
    return topic.header.get("contradicts")


def _declared_contradictions(store: Store, topic: Document) -> Iterator[Finding]:
    if not (field := contradicts_field(topic)):
        return
    for other in store.topics:
        if other is not topic and is_named(store, other, field.items):
            hint = "Find out which is true. Correct the other with `memtend fix replace`, then remove `contradicts`."
            message = f"it says that it contradicts {other.path}, and a reader may open either"
            yield CONTRADICTORY.finding(topic.path, field.line, message, hint, key=other.stem, related=(other.path,))


def is_named(store: Store, topic: Document, names: Iterable[str]) -> bool:
    """Tells whether any of the names is its stem, its frontmatter name or its path, bare or as a wikilink."""
    own = topic.stem, topic.outline.name, topic.outline.identity, topic.path, within(topic.path, store.root)
    own_keys = {name_key(name) for name in (*own, within(topic.path, store.topic_folder)) if name}
    return any(name_key(name.strip("[] ").removeprefix("./")) in own_keys for name in names)


def declared_separate(store: Store, one: Document, other: Document) -> bool:
    return is_named(store, other, one.outline.separate_from) or is_named(store, one, other.outline.separate_from)


def ignore_comments(note: Document, rule: Rule) -> list[Comment]:
    """Returns the comments that silence the rule. They must not turn its finding on the other note of a pair."""
    comments = note.body.comments if "memtend:" in note.text else ()
    return [comment for comment in comments if comment.text.startswith("memtend:") and rule.id in comment.text]


def in_one_series(one: Document, other: Document) -> bool:
    """Recognises one note per version, ticket or service, which repeats its neighbour's form on another subject."""
    mine, theirs = _numbers_in(one.path), _numbers_in(other.path)
    # Each has a number of its own in `api-v2` and `api-v3`, but not in `api` and `api-2`.
    return bool(mine - theirs and theirs - mine) or _named_apart(one, other)


def _numbers_in(path: str) -> set[str]:
    """Returns the numbers in words that start or end with a digit, which "e2e" and "i18n" do not."""
    numbered = (word for word in re.split(r"[\W_]+", path) if word[-1:].isdigit() or word[:1].isdigit())
    return set(re.findall(r"\d+", " ".join(numbered)))


def _named_apart(one: Document, other: Document) -> bool:
    """Tells whether the paths differ in one word that is each one's subject: `billing-runbook`, `search-runbook`."""
    mine, theirs = (words(topic.path.rpartition(".")[0]) for topic in (one, other))
    differing = [(a, b) for a, b in zip(mine, theirs, strict=False) if a != b]
    if len(mine) != len(theirs) or len(differing) != 1:
        return False
    (my_word, their_word), my_text, their_text = differing[0], words(one.text), words(other.text)
    is_own = my_word not in their_text and their_word not in my_text
    return is_own and min(my_text.count(my_word), their_text.count(their_word)) >= _SUBJECT_MENTIONS


def linked(store: Store, one: Document, other: Document) -> bool:
    """Tells whether either links to the other, in which case an author has seen both."""
    pairs = (one, other), (other, one)
    return any(store.resolve(source, link) == target.path for source, target in pairs for link in source.links)
