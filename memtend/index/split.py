"""Brings an index under its budget by moving its last sections, verbatim, into sub-indexes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import date

from memtend.checks.rule import excerpt
from memtend.edit.fixes.selection import faults, hands_off
from memtend.edit.plan import Note, Plan, blockers
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_shape import hook_text
from memtend.index.relink import href
from memtend.index.sections import Section, alone, cuts, definitions, last_line, parts, sections
from memtend.index.subjects import subjects, title_of
from memtend.notes.document import MASK, Document
from memtend.notes.source import Edit, decode
from memtend.stores.entries import entries, first_lost_line, size_of
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.paths import join, within

_FILL = 0.9
"""An index filled to the last line would block the very next topic."""
_MORE = "More"
_HOOK_LENGTH = 110
_SLUG_LENGTH = 40
_SMALLEST_SECTION = 3


def plan_split(snapshot: Snapshot, today: date, focus: frozenset[str]) -> Plan:
    files: dict[str, bytes | None] = {}
    steps: list[Note] = []
    left: list[Note] = []
    for store in snapshot.require_stores():
        index = store.index
        if not index or index.path not in focus or not (index.error or first_lost_line(store, index.source.as_counted)):
            continue
        if passed_by := hands_off(faults(snapshot, today, frozenset({index.path}))).get(index.path):
            left.append(passed_by)
        else:
            plan = _Splitter(snapshot, store, index).plan(today)
            files |= plan.files
            steps += plan.steps
            left += plan.left
    if left and not files:
        raise MemtendError(f"{left[0].path} was not split: {left[0].text}")
    return Plan(files, steps, left, "" if files else "No index is over its budget.")


class _Splitter:
    def __init__(self, snapshot: Snapshot, store: Store, index: Document) -> None:
        self.snapshot, self.store, self.index = snapshot, store, index
        self.entries = entries(store, index)

    def plan(self, today: date) -> Plan:
        """Whole sections if that is enough. An index of very many or of none is cut between its entries."""
        moved = self.choose(sections(self.index)) or self.choose([])
        if not moved:
            return self.refusal("what stands at its top, with links to the rest, is over the budget by itself")
        if large := next((part for part in moved if first_lost_line(self.store, self.text_of(part))), None):
            return self.refusal(f"the block at line {large.first} is over the budget by itself; move it into a topic")
        paths = self.paths(moved)
        files = {path: self.index.source.edited(alone(self.index, part)) for part, path in paths.items()}
        files[self.index.path] = self.remainder(moved)
        steps = [
            Note(self.index.path, part.first, f"move lines {part.first}-{part.last} ({excerpt(part.title)}) to {path}")
            for part, path in paths.items()
        ]
        sizes = [_size(text) for text in (self.index.source.text, decode(files[self.index.path]).text)]
        plan = Plan(files, [*steps, Note(self.index.path, 0, f"from {sizes[0]} to {sizes[1]}")])
        if blocking := blockers(self.snapshot, plan, today):
            return self.refusal(f"the commit would be blocked: {blocking[0].path}: {blocking[0].message}")
        return plan

    def refusal(self, reason: str) -> Plan:
        return Plan(left=[Note(self.index.path, 0, reason)])

    def choose(self, found: Sequence[Section]) -> list[Section]:
        moved: list[Section] = []
        for section in reversed(found):
            if self.is_worth_moving(section):
                moved[:0] = self.parts(section)
                if self.fits(decode(self.remainder(moved)).text):
                    return moved
        top_end = found[0].first - 1 if found else last_line(self.index)
        starts = [line for line in cuts(self.index) if line <= top_end]
        low, high, best = 0, len(starts), None
        while low < high:  # The latest cut that is enough.
            middle = (low + high) // 2
            tried = [*self.parts(Section(_MORE, starts[middle], top_end)), *moved]
            if self.fits(decode(self.remainder(tried)).text):
                low, best = middle + 1, tried
            else:
                high = middle
        return best or []

    def is_worth_moving(self, section: Section) -> bool:
        """Not one that is shorter than its link would be, nor the links that an earlier split left."""
        lines = self.index.source.lines(section.first, section.last)
        is_small = lines.count("\n") < _SMALLEST_SECTION and len(lines) < 2 * _HOOK_LENGTH
        return not is_small and not self.lists_sub_indexes(section)

    def lists_sub_indexes(self, section: Section) -> bool:
        paths = [entry.path or "" for entry in self.entries if section.first <= entry.line <= section.last]
        return section.title == _MORE and {self.store.roles.get(path) for path in paths} == {"index"}

    def parts(self, section: Section) -> list[Section]:
        return list(parts(self.index, section, lambda part: self.fits(self.text_of(part))))

    def text_of(self, part: Section) -> str:
        return decode(self.index.source.edited(alone(self.index, part))).text

    def fits(self, text: str) -> bool:
        used = size_of(self.store, text.replace("\n", "\r\n") if self.index.source.newline == "\r\n" else text)
        limits = self.store.layout.index_lines, self.store.index_bytes
        return not any(limit and amount > _FILL * limit for amount, limit in zip(used, limits, strict=True))

    def remainder(self, moved: Sequence[Section]) -> bytes:
        source = self.index.source
        removals = [Edit(*source.span(part.first, part.last), "") for part in moved]
        kept = decode(source.edited(removals)).text
        added = "" if kept.endswith("\n") else "\n"
        added += definitions(self.index, kept)
        staying = [found for found in sections(self.index) if all(found.first != part.first for part in moved)]
        if not (staying and self.lists_sub_indexes(staying[-1]) and staying[-1].last > moved[-1].last):
            added += "\n" * (not (kept + added).endswith("\n\n")) + f"## {_MORE}\n\n"
        added += "".join(self.pointer(part, path) for part, path in self.paths(moved).items())
        return source.edited([*removals, Edit(len(source.text), len(source.text), added)])

    def pointer(self, part: Section, path: str) -> str:
        """Its hook names what is inside, since a reader opens the sub-index on that line alone."""
        inside = [entry for entry in self.entries if entry.path and part.first <= entry.line <= part.last]
        blocks = [block for block in self.index.blocks if part.first < block.line <= part.last]
        texts = [block.text for block in blocks if block.kind == "heading"] or [block.text for block in blocks]
        hook = hook_text(subjects([*dict.fromkeys(map(title_of, inside))] or texts, _HOOK_LENGTH))
        label = re.sub(r"[][\\`<>]", "", excerpt(part.title.replace(MASK, "")))
        return f"- [{label}]({href(within(path, self.index.folder))}){f' — {hook}' if hook else ''}\n"

    def paths(self, moved: Sequence[Section]) -> dict[Section, str]:
        paths: dict[Section, str] = {}
        for part in moved:
            slug = "-".join(re.findall(r"[^\W\d_]+", part.title.lower()))[:_SLUG_LENGTH].strip("-")
            # MEMORY-history.md would be taken for a log, which most checks pass by.
            if not slug or role_of(f"MEMORY-{slug}.md", self.store.layout) != "index":
                slug = _MORE.lower()
            path, number = join(self.index.folder, f"MEMORY-{slug}.md"), 1
            while path in paths.values() or os.path.lexists(self.snapshot.workspace.root / path):
                number += 1
                path = join(self.index.folder, f"MEMORY-{slug}-{number}.md")
            paths[part] = path
        return paths


def _size(text: str) -> str:
    return f"{len(text.splitlines()):,} lines, {len(text.encode()):,} bytes"
