"""Writes a new topic in the shape of its store's layout and of the topics beside it."""

import hashlib
import re
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from memtend.edit.facts import Provenance
from memtend.edit.screening import as_note
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import description_text, indexes_listing, store_at
from memtend.notes import fields
from memtend.notes.fields import quoted
from memtend.stores.store import Store

IGNORE_DUPLICATE = "<!-- memtend: ignore duplicate-topic -->"
_NEIGHBOURS_READ = 20
_PLAIN = re.compile(r"[^\W\d_][^:#]*")
_NOT_TEXT = frozenset("y n yes no on off true false null".split())


class NewTopic(NamedTuple):
    name: str
    """This is its file name, without `.md`."""
    title: str
    description: str
    body: str
    """This Markdown is written as it is."""
    provenance: Provenance
    type: str = ""
    separate_from: Sequence[str] = ()


def topic_text(store: Store, topic: NewTopic, *, with_header: bool = True) -> str:
    """Returns the whole file, with `\\n` line ends. Without a header, the description must go in the index."""
    layout = store.layout
    header = _header(store, topic) if with_header and layout.shape.keys else ""
    parts = [
        header,
        f"# {topic.title}" if layout.shape.titled or not header else "",
        "" if layout.described else topic.description,
        _notice(store),
        IGNORE_DUPLICATE if topic.separate_from and not (header and layout.allows_extra_keys) else "",
        topic.body.strip("\n"),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def headers_are_rare(store: Store) -> bool:
    """Tells whether most topics go without frontmatter, so that a new one should too."""
    with_header = sum(topic.outline.has_header for topic in store.topics)
    return store.layout.frontmatter == "optional" and 2 * with_header < len(store.topics)


def _header(store: Store, topic: NewTopic) -> str:
    layout, (today, source, until, *_) = store.layout, topic.provenance
    digest = hashlib.sha256(f"{topic.name}\n{topic.description}\n{today}".encode()).digest()
    review = today + timedelta(days=layout.stale_after_days)
    others = ", ".join(map(quoted, topic.separate_from))
    values = {
        "id": f"card-{uuid.UUID(bytes=digest[:16], version=4)}",
        "name": yaml_scalar(topic.name),
        "topic": yaml_scalar(topic.name),
        "description": yaml_scalar(topic.description),
        "type": yaml_scalar(topic.type or "project"),
        "confidence": "medium",
        "evidence": f"[{quoted(source)}]" if source else "",
        "last_reviewed": str(today),
        "fresh_until": str(until + timedelta(days=1) if until and until < review else review),
        "separate_from": f"[{others}]" if others and layout.allows_extra_keys else "",
    }
    lines = []
    for key in (*_keys(store, topic), "separate_from"):
        parent, _, own = key.rpartition(".")
        if values[own]:
            lines.append(f"{parent}:\n  {own}: {values[own]}" if parent else f"{own}: {values[own]}")
    return "\n".join(["---", *lines, "---"])


def _keys(store: Store, topic: NewTopic) -> list[str]:
    """Returns the header's keys. Where the layout leaves it open, they follow most of the neighbours."""
    keys = list(store.layout.shape.keys)
    headers = [other.header for other in store.topics[:_NEIGHBOURS_READ] if other.header.present]
    if store.layout.frontmatter == "optional" and headers:
        keys = [key for key in keys if not key.endswith("type")]
        if 2 * sum(bool(header.get(*fields.REVIEWED)) for header in headers) > len(headers):
            keys.append("last_reviewed")
        parents = Counter(field.parent for header in headers if (field := header.get(*fields.TYPE)))
        if 2 * parents.total() > len(headers):
            keys.append(f"{parents.most_common(1)[0][0]}.type".lstrip("."))
    if topic.type and store.layout.allows_extra_keys and not any(key.endswith("type") for key in keys):
        keys.append("type")
    return keys


def yaml_scalar(text: str) -> str:
    """Quotes the text unless every parser reads it bare, since some systems read lines and not YAML."""
    is_plain = _PLAIN.fullmatch(text) and text.isprintable() and text.lower() not in _NOT_TEXT
    return text if is_plain or not text else quoted(text)


def _notice(store: Store) -> str:
    """Returns the layout's fixed notice, in the words that this store's topics have it."""
    notices = store.layout.boilerplate
    others = (other for other in store.topics[:_NEIGHBOURS_READ] if notices and not other.secrets)
    found = ((other, block) for other in others for block in other.blocks if block.text.startswith(notices))
    return next((other.source.lines(block.line, block.end_line).strip("\n") for other, block in found), "")


def new_topic_files(before: Snapshot, store: Store, topics: Mapping[str, NewTopic]) -> dict[str, bytes]:
    """Returns the files of these new topics, in the store's own shape, and the index with their lines."""
    texts = {path: topic_text(store, topic) for path, topic in topics.items()}
    described = [as_note(text, before.settings, path) for path, text in texts.items()]
    after = before.edited({path: text.encode() for path, text in texts.items()})
    indexes = indexes_listing(after, store.root, described)
    if headers_are_rare(store):
        listed = "".join(index.text for index in store_at(after.edited(indexes), store.root).indexes)
        for path, topic in topics.items():
            if not topic.type and description_text(topic.description) in listed:  # Otherwise it would be lost.
                texts[path] = topic_text(store, topic, with_header=False)
    newline = store.index.source.newline if store.index else "\n"
    return {path: text.replace("\n", newline).encode() for path, text in texts.items()} | indexes
