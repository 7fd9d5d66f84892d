"""What an agent should load at the start of a session: the indexes of all scopes, within one budget."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memtend.errors import MemtendError
from memtend.recall.scopes import Scoped
from memtend.store.layouts import GENERIC
from memtend.store.paths import within

PREAMBLE = """\
# Memory

Each entry below points to a topic file. Look in memory, with `memtend find QUESTION` or `memtend topics show NAME`:
- before diagnosing a failure,
- before build, test or release work,
- before recording a fact (`memtend write`), so that you extend a topic and do not repeat it.

Where a note and the code disagree, trust the code and correct the note."""
_MARKER = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)]|\|)[ \t]+)?")


class Section(NamedTuple):
    heading: str
    lines: Sequence[str]
    rest: str
    """Where what was cut can be read."""


def usual_budget(stores: Sequence[Scoped]) -> int:
    limits = (scoped.store.layout.index_bytes for scoped in stores if scoped.scope == "project")
    return max(filter(None, limits), default=GENERIC.index_bytes or 0)


def context_lines(stores: Sequence[Scoped], budget: int, printable: Callable[[str], str]) -> list[str]:
    """At most `budget` bytes as printed. A short index is kept whole, and the long ones share the rest equally."""
    preamble = [printable(line) for line in PREAMBLE.split("\n")]
    sections = [_section(scoped, printable) for scoped in stores]
    least = [min(_size(_cut(section, None)), _size(_cut(section, 0))) for section in sections]
    spare = budget - _size(preamble) - sum(least)
    if spare < 0:
        raise MemtendError(f"{budget:,} bytes cannot even name the stores; give --budget {budget - spare} or --store")
    shown: dict[int, list[str]] = {}
    for at in sorted(range(len(sections)), key=lambda at: _size(sections[at].lines)):
        shown[at] = _fitted(sections[at], least[at] + spare // (len(sections) - len(shown)))
        spare -= _size(shown[at]) - least[at]
    return [*preamble, *(line for at in sorted(shown) for line in shown[at])]


def _size(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _cut(section: Section, kept: int | None) -> list[str]:
    left_out = sum(bool(line.strip()) for line in section.lines[kept:]) if kept is not None else 0
    label = [f"[truncated to fit the budget: {left_out:,} more lines are in {section.rest}]"] if left_out else []
    return ["", section.heading, "", *section.lines[:kept], *label]


def _fitted(section: Section, allowed: int) -> list[str]:
    if _size(whole := _cut(section, None)) <= allowed:
        return whole
    room, kept = allowed - _size(_cut(section, 0)), 0
    while (room := room - _size(section.lines[kept : kept + 1])) >= 0:
        kept += 1
    return _cut(section, kept)


def _section(scoped: Scoped, printable: Callable[[str], str]) -> Section:
    store = scoped.store
    where = scoped.shown(store.index.path if store.index else store.root)
    lines = "\n".join(_lines(scoped)).strip("\n").expandtabs(4).split("\n")
    heading = f"## {scoped.scope.capitalize()} memory ({where})"
    return Section(
        printable(heading), list(map(printable, lines if any(lines) else ["No topics yet."])), printable(where)
    )


def _lines(scoped: Scoped) -> Iterator[str]:
    store, label = scoped.store, f"[{scoped.scope}] " * (scoped.scope != "project")
    for index in store.loaded_indexes:
        if index.error:
            raise MemtendError(f"{scoped.shown(index.path)}: {index.error}")
        facts = {block.line for block in index.blocks if block.is_prose and (block.links or block.kind != "paragraph")}
        headings = {block.line for block in index.blocks if block.kind == "heading"}
        first = index.blocks[0].end_line if index.title else index.text.count("\n", 0, index.header.body_start)
        for number, line in enumerate(index.text.split("\n")[first:], first + 1):
            if number in headings and line.startswith("#"):
                yield f"#{line}"
            else:
                yield _MARKER.sub(rf"\g<0>{label}", line, count=1) if number in facts else line
    for topic in () if store.index else store.topics:
        about = topic.outline.description or topic.title
        yield f"- {label}{within(topic.path, store.root)}{f' — {about}' if about else ''}"
