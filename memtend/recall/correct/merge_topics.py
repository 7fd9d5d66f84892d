"""Moves what one topic says to the end of another, word for word, and removes the first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from memtend.care.edits.plan import Note, Plan, PlanInSteps
from memtend.care.fixes.clean import belongs_to, line_removals
from memtend.care.fixes.move import left_behind, relinked
from memtend.care.fixes.move_links import Move
from memtend.care.fixes.selection import topic_named
from memtend.checks.rule import excerpt
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.gate.suppression import suppressions
from memtend.recall.correct import index_lines
from memtend.recall.correct.places import block_at, require_no_conflict
from memtend.recall.topic_names import title_of
from memtend.store import fields
from memtend.store.blocks import Block
from memtend.store.document import Document
from memtend.store.markdown import read_body
from memtend.store.model import Store
from memtend.store.source import Edit, Source, decode

_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\]\n]+)\]:[ \t]*(.*)")
_ONLY_ABOUT_THE_FILE = frozenset({"metadata", *fields.IDENTITY, *fields.TYPE, *fields.STAMPS, *fields.REVIEWED})


def plan_merge(snapshot: Snapshot, today: date, name: str, into: str) -> Plan:
    (store, topic), (home, target) = topic_named(snapshot, name), topic_named(snapshot, into)
    _require_mergeable(store, topic, home, target)
    old, new, work = topic.path, target.path, PlanInSteps(snapshot)
    work.edit({new: target.source.edited(())})  # It takes the text, so it is written first.
    if index_lines.entries_for(snapshot, new):
        index_lines.unlist(work, old)
    move = Move(old, new, work.snapshot, work.snapshot.edited({old: None}))
    followed = relinked(move, work.snapshot.document(old) or topic)
    work.edit(followed.files, followed.steps)
    topic, target = (work.snapshot.loader.document(work.snapshot.tree, path) for path in (old, new))
    repeats = list(_repeats(topic, target))
    text = _moved_text(topic, target, repeats)
    work.edit({new: _with_text(target, text), old: None})
    what = f"move its text to the end of {new}, and remove it" if text else f"remove it: {new} says all of it"
    again = (Note(old, block.line, f"{new} has this already: “{excerpt(block.text, 60)}”") for block in repeats)
    work.steps[:0] = [Note(old, 0, what), *again, *_not_carried(topic, target, text)]
    work.left += left_behind(move, work.snapshot, topic)
    if work.files[new] == (snapshot.document(new) or target).source.edited(()):
        del work.files[new]
    index_lines.follow(work, snapshot, new, today)
    return work.plan()


def _require_mergeable(store: Store, topic: Document, home: Store, target: Document) -> None:
    if topic is target:
        raise MemtendError(f"{topic.path}: a topic cannot be merged into itself")
    if store is not home:
        raise MemtendError(f"{topic.path} and {target.path} are in two stores, which have different readers")
    if store.layout.shape.section_of:
        raise MemtendError(f"{topic.path}: this layout has fixed files, so none can be merged away")
    if store.roles[target.path] != "topic":
        raise MemtendError(f"{target.path}: it is a log or an archive; `memtend fix archive` retires a topic")
    for note in (topic, target):
        require_no_conflict(note)
        if store.tree.symlink(note.path):
            raise MemtendError(f"{note.path}: it is a symlink; merge the file that it points to")
        if any(problem.kind == "invalid" for problem in note.header.problems):
            raise MemtendError(f"{note.path}: its frontmatter is invalid, so its text cannot be told apart; fix that")
    defined = {label.casefold(): address for label, address in _DEFINITION.findall(target.text)}
    for label, address in _DEFINITION.findall(topic.text):
        if defined.get(label.casefold(), address) != address:
            raise MemtendError(f"{topic.path}: {target.path} defines [{excerpt(label)}] otherwise; rename one of them")


def _repeats(topic: Document, target: Document) -> Iterator[Block]:
    """The facts that the target has word for word, under the same heading and lead-in or under none."""
    known = {_said(target, block) for block in target.blocks if block.is_prose}
    known |= {(words, "", "") for words, _, _ in known}
    for block, following in zip(topic.blocks, [*topic.blocks[1:], None], strict=False):
        is_step = re.match(r"[\s>]*\d+[.)]\s", topic.source.lines(block.line))
        stands_alone = not is_step and not (following and belongs_to(following, block))
        if block.kind in ("item", "paragraph") and stands_alone and _said(topic, block) in known:
            yield block


def _said(note: Document, block: Block) -> tuple[str, str, str]:
    words = re.sub(r"^\s*[-*+]\s", "", note.source.lines(block.line, block.end_line)).split()
    sections = [heading for heading in block.headings if heading != _title(note)]
    return " ".join(words), "".join(sections[-1:]), block.lead_in


def _title(note: Document) -> str:
    """A heading that the whole note stands under. Any other says something about its facts."""
    under_it = all(block.headings[:1] == (note.title,) for block in note.blocks if block.kind != "heading")
    return (
        note.title
        if under_it and not note.source.lines(note.blocks[0].line if note.blocks else 1).startswith("##")
        else ""
    )


def _moved_text(topic: Document, target: Document, repeats: list[Block]) -> str:
    """Its title comes along only where the text would otherwise fall under the target's last section."""
    gone, title = set(repeats), _title(topic)
    kept = [block for block in topic.blocks if block not in gone and block.kind != "heading"]
    needed = {heading for block in kept for heading in block.headings}
    emptied = {heading for block in repeats for heading in block.headings} - needed
    headings = [block for block in topic.blocks if block.kind == "heading"]
    gone |= {block for block in headings if block.text in emptied} | set(headings[: bool(title)])
    # A comment that silences the whole file must not come to silence the target.
    comments = [c.line for c in suppressions(topic) if c.covers is None and not block_at(topic, c.line)]
    lines = [*((block.line, block.end_line) for block in gone), *((line, line) for line in comments)]
    rest = Source(topic.source.text).edited(line_removals(topic.source, lines)).decode()
    text = rest[min(topic.header.body_start, len(rest)) :].strip("\n")
    has_sections = sum(block.kind == "heading" for block in target.blocks) > bool(_title(target))
    if text.strip() and has_sections and not re.match(r"##? ", text):
        return f"## {title or title_of(topic.stem)}\n\n{text}"
    return text if text.strip() else ""


def _with_text(target: Document, text: str) -> bytes:
    source = target.source
    if not text:
        return source.edited(())
    last = target.blocks[-1] if target.blocks else None
    continues_list = last and last.kind == "item" and text[:2] in ("- ", "* ", "+ ")
    gap = "\n" if continues_list and last and source.lines(last.line).lstrip()[:2] == text[:2] else "\n\n"
    end = len(source.text.rstrip("\n"))
    data = source.edited([Edit(end, len(source.text), f"{gap * bool(end)}{text}\n")])
    facts = (sum(b.is_prose for b in body.blocks) for body in (read_body(text, 0), target.body))
    if sum(block.is_prose for block in read_body(decode(data).text, target.header.body_start).blocks) < sum(facts):
        raise MemtendError(f"{target.path}: the text would land in a code block or comment; close that first")
    return data


def _not_carried(topic: Document, target: Document, text: str) -> Iterator[Note]:
    if (title := _title(topic)) and not text.startswith(f"## {title}\n"):
        yield Note(topic.path, topic.blocks[0].line, f"drop its title “{excerpt(title)}”")
    for field in topic.header.fields:
        if field.key not in _ONLY_ABOUT_THE_FILE and field.value not in ("", target.header.value(field.key)):
            yield Note(topic.path, field.line, f"drop its `{field.key}`: “{excerpt(field.value, 160)}”")
