"""Adds, rewrites and removes the lines of an index. A new line takes the shape and the section of its neighbours."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from memtend.checks.rule import excerpt
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.index.links import href, respelled
from memtend.notes.blocks import Block
from memtend.notes.document import MASK, Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit
from memtend.stores.entries import Entry, entries, orphans
from memtend.stores.links import name_key, target_path
from memtend.stores.store import Store
from memtend.text.markers import MARKER, is_bulleted
from memtend.text.paths import folder_of, is_within, join, name_of, relative, resolved, stem_of
from memtend.text.sentences import one_line, sentences

# Fewer entries than this are in alphabetical order by chance as often as on purpose.
_SORTED_ON_PURPOSE = 4
_DESCRIPTION_LENGTH = 150
_SHORTEST_DESCRIPTION = 25
_OPENING = re.compile(rf"(?s)(?P<marker>[ \t>]*(?:{MARKER})?).*?(?P<emphasis>[*_]*)")
_SEPARATOR = re.compile(r"[*_]*(\s*[—–:：→-]+ ?| ?\()")
_CELL = re.compile(r"(?:\\.|[^|\n])+")
_TITLE_COLUMN = re.compile(r"(?i)topic|title|name|subject|area")
_TYPE_COLUMN = re.compile(r"(?i)type|kind|category")
# Resolving the links of a large index is slow, and adding a line asks for its entries several times.
_entries = lru_cache(maxsize=16)(entries)


def store_at(snapshot: Snapshot, root: str) -> Store:
    return next(store for store in snapshot.stores if store.root == root)


def entries_by_topic(store: Store) -> dict[str | None, Entry]:
    """Returns the first entry for each file."""
    return {entry.path: entry for entry in reversed(all_entries([store]))}


def all_entries(stores: Sequence[Store]) -> list[Entry]:
    return [entry for store in stores for index in store.indexes for entry in _entries(store, index)]


def removal(entry: Entry) -> Edit:
    """Takes the entry out, with any ignore comment on the lines above it, which would come to silence the next."""
    source, first = entry.index.source, entry.line
    comments = {comment.line for comment in suppressions(entry.index) if comment.covers}
    while first - 1 in comments and source.lines(first - 1).lstrip().startswith("<!--"):
        first -= 1
    return Edit(*source.span(first, entry.end_line), "")


def rewording(entry: Entry, description: str) -> list[Edit]:
    """Gives the entry this description. There is no edit if the place of the old one cannot be told."""
    start, end = entry.index.source.span(entry.line, entry.end_line)
    text = description_text(description, entry)
    if not entry.description:
        end = start + len(entry.index.text[start:end].rstrip())
        return [] if entry.block.kind == "row" else [Edit(end, end, f" — {text}")]
    old = re.compile(r"[\s>]+".join(map(re.escape, entry.description.split())))
    return [Edit(*found.span(), text) for found in old.finditer(entry.index.text, start, end)][-1:]


def indexes_listing(after: Snapshot, root: str, topics: Sequence[Document]) -> dict[str, bytes]:
    """Returns the indexes with a line for each topic that has none. `after` holds the topics already.

    A line is worded from the document given, which may be a draft with a description that the file lacks.
    Unlike a refresh, this also lists a topic that another happens to link to.
    """
    store, files = store_at(after, root), {}
    if store.index_path is None or not topics:
        return {}
    if store.index is None:
        if os.path.lexists(after.workspace.root / store.index_path):
            raise MemtendError(f"{store.index_path}: git ignores it or the config leaves it out, so it takes no line")
        files[store.index_path] = b"# Memory\n"
        after = after.edited(files)
        store = store_at(after, root)
    listed = entries_by_topic(store)
    edits: dict[Document, list[Edit]] = {}
    for index, _, edit in insertions(store, [topic for topic in topics if topic.path not in listed]):
        if index.error or index.is_in_conflict:
            raise MemtendError(f"{index.path}: {index.error or 'it is in conflict'}; fix that first")
        edits.setdefault(index, []).append(edit)
    files |= {index.path: index.source.edited(own) for index, own in edits.items()}
    if {topic.path for topic in topics}.difference(entries_by_topic(store_at(after.edited(files), root))):
        raise MemtendError(f"{store.index_path}: a new line would be no entry; close its open code block or comment")
    return files


def described_topics(store: Store) -> list[tuple[Document, str]]:
    """Returns each topic with its description: its own, else its index line's, else its title."""
    listed = {path: entry.description for path, entry in entries_by_topic(store).items()}
    return [(topic, topic.outline.description or listed.get(topic.path) or topic.title) for topic in store.topics]


def insertions(store: Store, topics: Sequence[Document]) -> Iterator[tuple[Document, Document, Edit]]:
    """Yields for each topic the nearest index that a reader reaches, the topic, and the edit that adds its line."""
    lost = set(orphans(store) if store.indexes[1:] else ())
    indexes = [index for index in store.indexes if index not in lost]
    opened: set[tuple[str, int]] = set()
    for topic in sorted(topics, key=lambda topic: topic.stem.casefold()):
        above = [index for index in indexes if is_within(topic.path, index.folder)] or indexes[:1]
        nearest = [index for index in above if len(index.folder) == max(len(other.folder) for other in above)]
        pool = [entry for index in nearest for entry in _entries(store, index)]
        pool = [entry for entry in pool if entry.link.leads] or [entry for entry in pool if entry.block.kind == "row"]
        pool = [entry for entry in pool if store.roles.get(entry.path or "") != "index"] or pool
        heading = _heading_for(nearest[0], _type_of(store, topic.path), has_entries=bool(pool))
        model, gap = pool[-1] if pool and pool[-1].block.kind == "item" else None, ""
        if section := _neighbours(store, topic, pool, heading):
            index, (line, model) = section[0].index, _place_in_section(store, topic, section)
        else:
            index, line = nearest[0], end_of_section(nearest[0], heading)
            gap = "\n" if line and not is_bulleted(index.source.lines(line)) else ""
        offset = index.source.span(line)[1] if line else 0
        text = gap * ((index.path, offset) not in opened) + _entry_line(store, index.folder, topic, model)
        opened.add((index.path, offset))
        is_unended = offset and index.text[offset - 1] != "\n"  # A last line without a line end keeps having none.
        yield index, topic, Edit(offset, offset, f"\n{text}" if is_unended else f"{text}\n")


def _type_of(store: Store, path: str) -> str:
    """Returns `feedback` for a topic that has that type, or is named `feedback_…`."""
    document = store.documents.get(path)
    prefix, separator, _ = stem_of(path).partition("_")
    return (document.outline.type if document else "") or (prefix.lower() if separator else "")


def _heading_for(index: Document, kind: str, *, has_entries: bool) -> Block | None:
    """Returns the heading named after this type of topic or, in an index with no entries yet, `## Index`."""
    names = [re.escape(kind)] * bool(kind) + ["index", "topics", "cards"] * (not has_entries)
    patterns = [rf"(?i)\W*{name}s?(?: memor\w+| notes)?\W*" for name in names]
    headings = [block for block in index.blocks if block.kind == "heading"]
    return next((block for pattern in patterns for block in headings if re.fullmatch(pattern, block.text)), None)


def _neighbours(store: Store, topic: Document, pool: Sequence[Entry], heading: Block | None) -> list[Entry]:
    """Returns the entries that the topic belongs among, which are none if its heading has none yet."""
    if heading or not pool:
        return [entry for entry in pool if heading and entry.block.headings[-1:] == (heading.text,)]
    siblings = [entry for entry in pool if folder_of(entry.path or "") == topic.folder] or pool
    kind = _type_of(store, topic.path)
    same_kind = [entry for entry in siblings if kind and _type_of(store, entry.path or "") == kind]
    votes = Counter((entry.index.path, entry.block.headings) for entry in reversed(same_kind or siblings))
    chosen = votes.most_common(1)[0][0]
    return [entry for entry in siblings if (entry.index.path, entry.block.headings) == chosen]


def _place_in_section(store: Store, topic: Document, section: Sequence[Entry]) -> tuple[int, Entry]:
    """Returns the line to insert after, and the entry to copy the shape of."""
    outermost = min(entry.block.depth for entry in section)
    section = [entry for entry in section if entry.block.depth == outermost]
    names = [stem_of(entry.path or target_path(entry.link)).casefold() for entry in section]
    is_numbered = section[-1].index.source.lines(section[-1].line).lstrip()[:1].isdigit()
    if store.layout.sorted_index or (len(names) >= _SORTED_ON_PURPOSE and names == sorted(names) and not is_numbered):
        for entry, name in zip(section, names, strict=True):
            if name > topic.stem.casefold():
                return entry.line - 1, entry
    last = section[-1]
    end = _item_ends(last.index).get(last.line, last.end_line) if last.block.kind == "item" else last.end_line
    return end, next((entry for entry in reversed(section) if entry.stands_alone), last)


@lru_cache(maxsize=4)
def _item_ends(index: Document) -> dict[int, int]:
    """Maps the first line of each list item to its last, with all that is nested in it."""
    return {e.first: e.last for e in read_elements(index.text, index.header.body_start) if e.kind == "Item"}


def end_of_section(note: Document, heading: Block | None) -> int:
    """Returns the last line with text before the next heading or, without a heading, in the file."""
    later = (block.line for block in note.blocks if heading and block.kind == "heading" and block.line > heading.line)
    return note.source.last_filled_line(next(later, None))


def _entry_line(store: Store, index_folder: str, topic: Document, model: Entry | None) -> str:
    """Words a topic's line, without a line end, in the shape of the model or else of the layout."""
    about = description_text(_description(store, topic), model)
    if model is None:
        values = {"title": _escaped_label(_title(topic)), "stem": _escaped_label(topic.stem), "description": about}
        path, wiki = relative(topic.path, index_folder), relative(topic.path, store.root).removesuffix(".md")
        line = store.layout.entry.format(link=href(path), wiki=wiki, **values)
        return line if about and f"[{about}]" not in line else line.removesuffix(about).rstrip(" —-")
    link = _link_like(store, model, topic)
    start, end = model.index.source.span(model.line, model.end_line)
    if model.block.kind == "row":
        return _row_like(model, model.index.text[start:end].rstrip("\n"), model.link.start - start, link, topic, about)
    opening = _OPENING.fullmatch(model.index.text, start, model.link.start)
    assert opening  # Every part of the pattern is optional.
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), opening["marker"])
    line = f"{marker}{opening['emphasis']}{link}{opening['emphasis']}"
    if not about or f"[{about}]" in link or (not model.description and model.link.leads):
        return line
    separator = _SEPARATOR.match(model.index.text, model.link.end, end)
    between = separator[1].replace("\n", " ") if separator else " — "
    return f"{line}{between}{about}{')' if between.endswith('(') else ''}"


def description_text(description: str, entry: Entry | None = None) -> str:
    """Escapes a description so that it opens no link, comment or line in an index, nor a cell in this entry."""
    text = re.sub(r"\[(?=\[)|(?<=\[)\[|\](?=[(\[])|<(?=[!/A-Za-z])", r"\\\g<0>", one_line(description))
    return text.replace("|", "\\|") if entry and entry.block.kind == "row" else text


def _description(store: Store, topic: Document) -> str:
    """Returns the topic's description or else the sentence that it opens with, and never a credential."""
    description = topic.outline.description
    if not description and (facts := store.facts(topic)):
        sentence = re.split(r"\s\[\w+:", sentences(facts[0].text)[0], maxsplit=1)[0]
        # "Date: 2026-03-07" or "None recorded." would tell a reader less than the title does.
        is_whole = facts[0].kind != "row" and not re.match(r"[^.]{1,20}:", sentence) and not sentence.endswith(":")
        is_telling = is_whole and len(sentence) >= _SHORTEST_DESCRIPTION
        description = excerpt(sentence, _DESCRIPTION_LENGTH) if is_telling else topic.title
    return "" if topic.secrets and MASK in description else description


def _title(topic: Document) -> str:
    name = topic.outline.name
    title = name if " " in name else topic.header.value("title") or topic.title
    if title and not (topic.secrets and MASK in title):
        return excerpt(title)
    return title_of(name or topic.stem) or topic.stem


def title_of(name: str) -> str:
    """Makes a title of words, or of a file name such as `upload-retries.md`."""
    name = name.strip()
    words = name if " " in name else re.sub(r"[-_]+", " ", name_of(name).removesuffix(".md")).strip()
    return words[:1].upper() + words[1:]


def _escaped_label(text: str) -> str:
    return re.sub(r"[\[\]\\|<`]", r"\\\g<0>", one_line(text))


def _link_like(store: Store, model: Entry, topic: Document) -> str:
    link, folder = model.link, model.index.folder
    written = target_path(link)
    old = model.path or join(store.root if link.kind == "wiki" else folder, resolved("", written))
    spelled = respelled(link, old if model.path or "." in written else f"{old}.md", topic.path, folder, store.root)
    if store.resolve(model.index, link._replace(target=spelled)) != topic.path:
        spelled = relative(topic.path, folder)
    if link.kind == "wiki" and not re.search(r"[#|\[\]]", spelled):
        by_name = model.path and name_key(name_of(written)) != name_key(stem_of(model.path))
        name = topic.outline.name
        return f"[[{name if by_name and name and store.resolver.by_name(name) == topic.path else spelled}]]"
    if link.kind in ("code", "bare") and re.fullmatch(r"[\w./-]+", spelled):
        return f"`{spelled}`" if link.kind == "code" else spelled
    label = re.match(r"\[([*`]*)([^\]*`]*)", model.index.text[link.start : link.end])
    wrapper, words = label.groups() if label and link.kind == "markdown" else ("", "")
    old_name = store.documents[model.path].outline.name if model.path else None
    labels = {
        old_name: topic.outline.name or _title(topic),
        stem_of(old): topic.stem,
        written: spelled,
        name_of(written): name_of(topic.path),
    }
    target = href(spelled if link.kind == "markdown" else relative(topic.path, folder))
    return f"[{wrapper}{_escaped_label(labels.get(words) or _title(topic))}{wrapper[::-1]}]({target})"


def _row_like(model: Entry, row: str, link_offset: int, link: str, topic: Document, about: str) -> str:
    cells = [cell for cell in _CELL.finditer(row) if cell[0].strip() or 0 < cell.start() < row.rfind("|")]
    columns = [*model.block.columns, *[""] * len(cells)]
    values = {}
    for cell, column in zip(cells, columns, strict=False):
        if cell.start() <= link_offset < cell.end():
            values[cell] = link
        elif _TYPE_COLUMN.fullmatch(column):
            values[cell] = _escaped_label(topic.outline.type)
    free = [(cell, column) for cell, column in zip(cells, columns, strict=False) if cell not in values]
    named = [cell for cell, column in free if _TITLE_COLUMN.fullmatch(column)]
    if others := [cell for cell, _ in free if cell not in named] or named:
        values[max(others, key=lambda cell: len(cell[0].strip()))] = about
    texts = [values.get(cell, _escaped_label(_title(topic)) if cell in named else "") for cell in cells]
    return f"{row[: cells[0].start()]} {' | '.join(texts)} {row[cells[-1].end() :]}".strip()
