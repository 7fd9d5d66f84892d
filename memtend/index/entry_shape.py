"""Writes an index line for a topic, in the shape of a neighbouring one."""

from __future__ import annotations

import posixpath
import re

from memtend.checks.rule import excerpt
from memtend.index.relink import href, respelled
from memtend.notes.document import MASK, Document
from memtend.stores.entries import Entry
from memtend.stores.links import name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join, relative, stem_of

_HOOK_LENGTH = 150
_SHORTEST_HOOK = 25
_OPENING = re.compile(
    r"(?s)(?P<marker>[ \t>]*(?:[-*+][ \t\xa0]+|(?P<number>\d+)[.)][ \t\xa0]+)?).*?(?P<emphasis>[*_]*)"
)
_SEPARATOR = re.compile(r"[*_]*(\s*[—–:：→-]+ ?| ?\()")
_CELL = re.compile(r"(?:\\.|[^|\n])+")
_TITLE_COLUMN = re.compile(r"(?i)topic|title|name|subject|area")
_TYPE_COLUMN = re.compile(r"(?i)type|kind|category")


def entry_line(store: Store, index_folder: str, topic: Document, model: Entry | None) -> str:
    """Without a line end. With no `model` it has the layout's own shape."""
    hook = hook_text(_description(store, topic))
    if model is None:
        values = {"title": _label(_title(topic)), "stem": _label(topic.stem), "description": hook}
        path = relative(topic.path, index_folder)
        line = store.layout.entry.format(link=href(path), wiki=_wiki(relative(topic.path, store.root)), **values)
        return line if hook and f"[{hook}]" not in line else line.removesuffix(hook).rstrip(" —-")
    link = _link_like(store, model, topic)
    start, end = model.index.source.span(model.line, model.end_line)
    if model.block.kind == "row":
        return _row_like(model, model.index.text[start:end].rstrip("\n"), model.link.start - start, link, topic, hook)
    opening = _OPENING.fullmatch(model.index.text, start, model.link.start)
    assert opening  # Every part of the pattern is optional.
    marker, emphasis = opening["marker"], opening["emphasis"]
    if opening["number"]:
        marker = marker.replace(opening["number"], str(int(opening["number"]) + 1))
    line = f"{marker}{emphasis}{link}{emphasis}"
    if not hook or f"[{hook}]" in link or (not model.description and model.link.leads):
        return line
    separator = _SEPARATOR.match(model.index.text, model.link.end, end)
    between = separator[1].replace("\n", " ") if separator else " — "
    return f"{line}{between}{hook}{')' if between.endswith('(') else ''}"


def hook_text(description: str) -> str:
    """A description as text in an index line: it cannot open a link, a comment or a new line there."""
    return re.sub(r"\[(?=\[)|(?<=\[)\[|\](?=[(\[])|<(?=[!/A-Za-z])", r"\\\g<0>", " ".join(description.split()))


def _description(store: Store, topic: Document) -> str:
    """The topic's own words: its description, or else the sentence that it opens with. Never a credential."""
    description = topic.outline.description
    if not description and (facts := store.facts(topic)):
        sentence = re.split(r"(?<=[.!?])\s|(?<=。)|\s\[\w+:", facts[0].text, maxsplit=1)[0]
        # "Date: 2026-03-07" or "None recorded." would tell a reader less than the title does.
        is_whole = facts[0].kind != "row" and not re.match(r"[^.]{1,20}:", sentence) and not sentence.endswith(":")
        description = excerpt(sentence, _HOOK_LENGTH) if is_whole and len(sentence) >= _SHORTEST_HOOK else topic.title
    return "" if topic.secrets and MASK in description else description


def _title(topic: Document) -> str:
    name = topic.outline.name
    title = name if " " in name else topic.header.value("title") or topic.title
    if title and not (topic.secrets and MASK in title):
        return excerpt(title)
    words = re.sub(r"[-_]+", " ", name or topic.stem).strip() or topic.stem
    return words[:1].upper() + words[1:]


def _label(text: str) -> str:
    return re.sub(r"[\[\]\\|<`]", r"\\\g<0>", " ".join(text.split()))


def _wiki(path: str) -> str:
    return path.removesuffix(".md")


def _link_like(store: Store, model: Entry, topic: Document) -> str:
    link, folder = model.link, model.index.folder
    written = target_path(link)
    old = model.path or join(store.root if link.kind == "wiki" else folder, posixpath.normpath(written))
    spelled = respelled(link, old if model.path or "." in written else f"{old}.md", topic.path, folder, store.root)
    if store.resolve(model.index, link._replace(target=spelled)) != topic.path:
        spelled = relative(topic.path, folder)
    if link.kind == "wiki" and not re.search(r"[#|\[\]]", spelled):
        by_name = model.path and name_key(posixpath.basename(written)) != name_key(stem_of(model.path))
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
        posixpath.basename(written): posixpath.basename(topic.path),
    }
    target = href(spelled if link.kind == "markdown" else relative(topic.path, folder))
    return f"[{wrapper}{_label(labels.get(words) or _title(topic))}{wrapper[::-1]}]({target})"


def _row_like(model: Entry, row: str, link_offset: int, link: str, topic: Document, hook: str) -> str:
    cells = [cell for cell in _CELL.finditer(row) if cell[0].strip() or 0 < cell.start() < row.rfind("|")]
    columns = [*model.block.columns, *[""] * len(cells)]
    values = {}
    for cell, column in zip(cells, columns, strict=False):
        if cell.start() <= link_offset < cell.end():
            values[cell] = link
        elif _TYPE_COLUMN.fullmatch(column):
            values[cell] = _label(topic.outline.type)
    free = [(cell, column) for cell, column in zip(cells, columns, strict=False) if cell not in values]
    named = [cell for cell, column in free if _TITLE_COLUMN.fullmatch(column)]
    if others := [cell for cell, _ in free if cell not in named] or named:
        values[max(others, key=lambda cell: len(cell[0].strip()))] = hook.replace("|", "\\|")
    texts = [values.get(cell, _label(_title(topic)) if cell in named else "") for cell in cells]
    return f"{row[: cells[0].start()]} {' | '.join(texts)} {row[cells[-1].end() :]}".strip()
