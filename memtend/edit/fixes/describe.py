"""Gives a topic a new description: in its frontmatter or, where topics go without, in its index line."""

from __future__ import annotations

import re
from datetime import date

from memtend.edit.facts import one_line
from memtend.edit.fixes.date_fields import UNEDITABLE
from memtend.edit.fixes.places import require_no_conflict, spans_in
from memtend.edit.fixes.selection import topic_named
from memtend.edit.meaning import safely_edited
from memtend.edit.plan import Note, Plan, PlanInSteps
from memtend.edit.shape import headers_are_rare, yaml_scalar
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index import index_lines
from memtend.index.entry_shape import hook_text
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.notes.fields import quoted
from memtend.notes.header import read_header
from memtend.notes.source import Edit, decode
from memtend.stores.entries import Entry


def plan_describe(snapshot: Snapshot, today: date, name: str, description: str) -> Plan:
    store, topic = topic_named(snapshot, name)
    require_no_conflict(topic)
    if not (text := one_line(description, "the description")):
        raise MemtendError("the description is empty")
    if topic.header.present or (store.layout.frontmatter != "none" and not headers_are_rare(store)):
        note, data = topic, _with_description(topic, text)
    elif listed := index_lines.entries_for(snapshot, topic.path):
        note, data = listed[0].index, _with_hook(listed[0], text)
    else:
        raise MemtendError(f"{topic.path}: it has no frontmatter and no index line; `memtend refresh` adds the line")
    if data == note.source.edited(()):
        return Plan()
    work = PlanInSteps(snapshot)
    work.edit({note.path: data}, [Note(note.path, 0, f"describe {topic.stem} as “{text}”")])
    index_lines.follow(work, snapshot, topic.path, today)
    return work.plan()


def _with_description(topic: Document, text: str) -> bytes:
    header, source = topic.header, topic.source
    value = yaml_scalar(text) if header.syntax == "YAML" else quoted(text)
    if field := header.get(*fields.DESCRIPTION):
        start, end = source.span(field.line, field.end_line)
        old = source.text[start:end].rstrip()
        key = re.match(r"[^:=]*[:=]", old)
        comma = "," * (header.syntax == "JSON" and old.endswith(","))
        edit = Edit(start + (key.end() if key else 0), start + len(old), f" {value}{comma}")
    elif header.present:
        at = header.end if header.syntax == "YAML" else source.span(1)[1]
        edit = Edit(at, at, "  " * (header.syntax == "JSON") + header.spelled("description", value) + "\n")
    else:
        edit = Edit(0, 0, f"---\nname: {yaml_scalar(topic.stem)}\ndescription: {value}\n---\n\n")
    data = source.edited([edit])
    old_header, new_header = read_header(source.text), read_header(decode(data).text)
    changed = ("metadata", *fields.DESCRIPTION)
    kept = [[field[:2] for field in side.fields if field.key not in changed] for side in (old_header, new_header)]
    if new_header.value(*fields.DESCRIPTION) != text or (header.present and kept[0] != kept[1]):
        raise MemtendError(f"{topic.path}: {UNEDITABLE}")
    return data


def _with_hook(entry: Entry, text: str) -> bytes:
    source, is_row = entry.index.source, entry.block.kind == "row"
    require_no_conflict(entry.index)
    start, end = source.span(entry.line, entry.end_line)
    lines, hook = entry.index.text[start:end].rstrip(), hook_text(text).replace("|", "\\|" if is_row else "|")
    found = spans_in(lines, entry.description) if entry.description else []
    if not entry.stands_alone or (not found and (entry.description or is_row)):
        raise MemtendError(f"{entry.index.path}:{entry.line}: it is no plain entry; `memtend fix replace` rewords it")
    first, last = found[-1] if found else (len(lines), len(lines))
    return safely_edited(entry.index, [Edit(start + first, start + last, hook if found else f" — {hook}")])
