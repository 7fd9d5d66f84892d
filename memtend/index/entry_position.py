"""Chooses where a topic's new line goes: which index, which section, and after which neighbour."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from memtend.index.entry_shape import entry_line
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.stores.entries import Entry, entries
from memtend.stores.links import target_path
from memtend.stores.store import Store
from memtend.text.paths import is_within, stem_of

# Fewer entries than this are in alphabetical order by chance as often as on purpose.
_SORTED_ON_PURPOSE = 4


def insertions(
    store: Store, indexes: Sequence[Document], topics: Sequence[Document]
) -> Iterator[tuple[Document, Document, Edit]]:
    """For each topic: the index, the topic, and the edit that adds its line. `indexes` are the reachable ones."""
    listed = cache(lambda index: entries(store, index))
    opened: set[tuple[str, int]] = set()
    for topic in sorted(topics, key=lambda topic: topic.stem.casefold()):
        above = [index for index in indexes if is_within(topic.path, index.folder)] or indexes[:1]
        nearest = [index for index in above if len(index.folder) == max(len(other.folder) for other in above)]
        pool = [entry for index in nearest for entry in listed(index)]
        pool = [entry for entry in pool if entry.link.leads] or [entry for entry in pool if entry.block.kind == "row"]
        pool = [entry for entry in pool if store.roles.get(entry.path or "") != "index"] or pool
        heading = _heading_for(nearest[0], _kind(store, topic.path), has_entries=bool(pool))
        section = _section(store, topic, pool, heading)
        model: Entry | None
        if section:
            index, (line, model) = section[0].index, _beside(store, topic, section)
            gap = ""
        else:
            index, model = nearest[0], pool[-1] if pool and pool[-1].block.kind == "item" else None
            line, gap = _end_of_section(index, heading)
        offset = index.source.span(line)[1] if line else 0
        text = entry_line(store, index.folder, topic, model)
        is_first_here = (index.path, offset) not in opened
        opened.add((index.path, offset))
        if offset and index.text[offset - 1] != "\n":  # The last line has no line end, and keeps having none.
            yield index, topic, Edit(offset, offset, f"\n{gap * is_first_here}{text}")
        else:
            yield index, topic, Edit(offset, offset, f"{gap * is_first_here}{text}\n")


def _kind(store: Store, path: str) -> str:
    """`feedback` for a topic of that type, or named `feedback_…`."""
    document = store.documents.get(path)
    prefix, separator, _ = stem_of(path).partition("_")
    return (document.outline.type if document else "") or (prefix.lower() if separator else "")


def _heading_for(index: Document, kind: str, *, has_entries: bool) -> Block | None:
    """The heading named after this kind of topic or, in an index with no entries yet, `## Index`."""
    names = [re.escape(kind)] * bool(kind) + ["index", "topics", "cards"] * (not has_entries)
    headings = [block for block in index.blocks if block.kind == "heading"]
    for name in names:
        for heading in headings:
            if re.fullmatch(rf"(?i)\W*{name}s?(?: memor\w+| notes)?\W*", heading.text):
                return heading
    return None


def _section(store: Store, topic: Document, pool: Sequence[Entry], heading: Block | None) -> list[Entry]:
    """The entries that the topic belongs among; none if it belongs under a heading that has none yet."""
    if heading:
        return [entry for entry in pool if entry.block.headings[-1:] == (heading.text,)]
    siblings = [entry for entry in pool if (entry.path or "").rpartition("/")[0] == topic.folder] or pool
    if not siblings:
        return []
    kind = _kind(store, topic.path)
    same_kind = [entry for entry in siblings if kind and _kind(store, entry.path or "") == kind]
    votes = Counter((entry.index.path, entry.block.headings) for entry in reversed(same_kind or siblings))
    chosen = votes.most_common(1)[0][0]
    return [entry for entry in siblings if (entry.index.path, entry.block.headings) == chosen]


def _beside(store: Store, topic: Document, section: Sequence[Entry]) -> tuple[int, Entry]:
    """The line to insert after, and the entry to copy the shape of."""
    outermost = min(entry.block.depth for entry in section)
    section = [entry for entry in section if entry.block.depth == outermost]
    names = [stem_of(entry.path or target_path(entry.link)).casefold() for entry in section]
    is_numbered = section[-1].index.source.lines(section[-1].line).lstrip()[:1].isdigit()
    if store.layout.sorted_index or (len(names) >= _SORTED_ON_PURPOSE and names == sorted(names) and not is_numbered):
        for entry, name in zip(section, names, strict=True):
            if name > topic.stem.casefold():
                return entry.line - 1, entry
    last = section[-1]
    return _last_line(last), next((entry for entry in reversed(section) if entry.stands_alone), last)


def _last_line(entry: Entry) -> int:
    """The end of the entry with all that is nested in it."""
    end = entry.end_line
    for block in entry.index.blocks if entry.block.kind == "item" else ():
        if block.line > end:
            if not block.is_nested_in(entry.block):
                break
            end = block.end_line
    following = entry.index.text[entry.index.source.span(end)[1] :].partition("\n")[0]
    is_fenced = end > entry.end_line and following.strip() in ("```", "~~~")  # A code block's closing line.
    return end + is_fenced


def _end_of_section(index: Document, heading: Block | None) -> tuple[int, str]:
    """The last line with text under the heading, or in the file, and the blank line that a list needs there."""
    later = (block.line for block in index.blocks if heading and block.kind == "heading" and block.line > heading.line)
    last = index.source.last_filled_line(next(later, None))
    joins_a_list = not last or bool(re.match(r"\s*[-*+][ \xa0]", index.source.lines(last)))
    return last, "" if joins_a_list else "\n"
