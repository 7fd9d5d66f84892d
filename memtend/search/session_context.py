"""Gathers what an agent should load at the start of a session: the indexes of all scopes, within one budget."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memtend.errors import MemtendError
from memtend.gate.scoped_stores import Scoped
from memtend.gate.snapshot import Snapshot
from memtend.notes.document import Document
from memtend.search.caveats import Caveat, Caveats, by_last_line, caveats_by_snapshot
from memtend.stores.layouts import GENERIC
from memtend.text.markers import BULLET, GAP, MARKER
from memtend.text.paths import within

_PREAMBLE = """\
# Memory

Each entry below points to a topic file. Look in memory, with `memtend find QUESTION` or `memtend topics show NAME`:
- before diagnosing a failure,
- before build, test or release work,
- before recording a fact (`memtend write`), so that you extend a topic and do not repeat it.

Where a note and the code disagree, trust the code and correct the note."""
_DESCRIPTION_LENGTHS = (120, 90, 70, 55, 40, 30)
_BEFORE_TEXT = re.compile(rf"[ \t]*(?:{MARKER}|\|{GAP}+)?")
"""This matches the indentation of a line, and its list marker or the first bar of its table row."""


class Section(NamedTuple):
    heading: str
    lines: Sequence[str]
    """A wrapped fact that has a caveat counts as one line, so that no cut separates the two."""
    source: str
    """This file or command has the lines which are left out."""


def usual_budget(stores: Sequence[Scoped]) -> int:
    limits = (scoped.store.layout.index_bytes for scoped in stores if scoped.scope == "project")
    return max(filter(None, limits), default=GENERIC.index_bytes or 0)


def in_bytes(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def in_characters(lines: Sequence[str]) -> int:
    """Returns the size of the lines in UTF-16 units, which is how Claude Code counts characters."""
    return sum(len(line.encode("utf-16-le")) // 2 + 1 for line in lines)


def context_lines(
    stores: Sequence[Scoped], budget: int, today: date, printable: Callable[[str], str], *, for_a_hook: bool = False
) -> list[str]:
    """Returns the lines to print. A short index is kept whole, and the long ones share the rest of `budget` equally.

    Claude Code's SessionStart hook has a small budget, in characters. For it, descriptions are shortened first.
    """
    size = in_characters if for_a_hook else in_bytes
    preamble = [printable(line) for line in _PREAMBLE.split("\n")]
    indexes = [(scoped.snapshot, index.path) for scoped in stores for index in scoped.store.loaded_indexes]
    caveats = caveats_by_snapshot(indexes, today)
    sections = [_section(scoped, caveats, printable) for scoped in stores]
    if unknown := sorted({printable(line) for found in caveats.values() for line in found.unknown}):
        sections.append(Section("## Not checked", unknown, printable("`memtend check`")))
    least = [min(size(_render(section, None)), size(_render(section, 0))) for section in sections]
    spare = budget - size(preamble) - sum(least)
    if spare < 0:
        raise MemtendError(f"{budget:,} bytes cannot even name the stores; give --budget {budget - spare} or --store")
    shown: dict[int, list[str]] = {}
    for at in sorted(range(len(sections)), key=lambda at: size(sections[at].lines)):
        allowed = least[at] + spare // (len(sections) - len(shown))
        section = _shorten_descriptions(sections[at], allowed) if for_a_hook else sections[at]
        shown[at] = _render_within(section, allowed, size)
        spare -= size(shown[at]) - least[at]
    return [*preamble, *(line for at in sorted(shown) for line in shown[at])]


def _render(section: Section, kept: int | None) -> list[str]:
    """Returns the heading, the first `kept` lines (all for None), and how many are left out."""
    left_out = 0 if kept is None else sum(line.count("\n") + 1 for line in section.lines[kept:] if line.strip())
    label = [f"[truncated to fit the budget: {left_out:,} more lines are in {section.source}]"] if left_out else []
    return ["", section.heading, "", *section.lines[:kept], *label]


def _render_within(section: Section, allowed: int, size: Callable[[Sequence[str]], int]) -> list[str]:
    if size(whole := _render(section, None)) <= allowed:
        return whole
    room, kept = allowed - size(_render(section, 0)), 0
    while (room := room - size(section.lines[kept : kept + 1])) >= 0:
        kept += 1
    return _render(section, kept)


def _shorten_descriptions(section: Section, allowed: int) -> Section:
    """Cuts the description of each entry as little as will make the section fit. A caveat is never cut."""
    shorter = section
    for length in _DESCRIPTION_LENGTHS:
        if in_characters(_render(shorter, None)) <= allowed:
            break
        entry = rf"^({BULLET} [^⚠\n]*?\.md\) [—–-] [^⚠\n]{{,{length}}}) [^⚠\n]{{8,}}$"
        shorter = section._replace(lines=[re.sub(entry, r"\1…", line) for line in section.lines])
    return shorter


def _section(scoped: Scoped, caveats: Mapping[Snapshot, Caveats], printable: Callable[[str], str]) -> Section:
    store = scoped.store
    where = scoped.shown(store.index.path if store.index else store.root)
    lines = ["\n".join(map(printable, line.expandtabs(4).split("\n"))) for line in _store_lines(scoped, caveats)]
    filled = [at for at, line in enumerate(lines) if line]
    heading = f"## {scoped.scope.capitalize()} memory ({where})"
    shown = lines[filled[0] : filled[-1] + 1] if filled else ["No topics yet."]
    return Section(printable(heading), shown, printable(where))


def _store_lines(scoped: Scoped, caveats: Mapping[Snapshot, Caveats]) -> Iterator[str]:
    store, label = scoped.store, f"[{scoped.scope}] " * (scoped.scope != "project")
    for index in store.loaded_indexes:
        if index.error:
            raise MemtendError(f"{scoped.shown(index.path)}: {index.error}")
        yield from _index_lines(index, label, caveats[scoped.snapshot].by_path[index.path])
    for topic in () if store.loaded_indexes else store.topics:
        about = topic.outline.description or topic.title
        yield f"- {label}{within(topic.path, store.root)}{f' — {about}' if about else ''}"


def _index_lines(index: Document, label: str, caveats: Sequence[Caveat]) -> list[str]:
    """Returns the index below its title, with deeper headings, `label` before each fact and caveats after it."""
    facts = {block.line for block in index.blocks if block.is_prose and (block.links or block.kind != "paragraph")}
    headings = {block.line for block in index.blocks if block.kind == "heading"}
    first = index.blocks[0].end_line if index.title else index.text.count("\n", 0, index.header.body_start)
    ending_on = by_last_line(caveats)
    continued = {number for caveat in caveats for number in range(max(caveat.line, first + 1) + 1, caveat.end_line + 1)}
    lines = [str(caveat) for caveat in caveats if caveat.is_about_topic and caveat.line <= first]
    for number, written in enumerate(index.text.split("\n")[first:], first + 1):
        if number in headings and written.startswith("#"):
            line = f"#{written}"
        else:
            line = _BEFORE_TEXT.sub(rf"\g<0>{label}", written, count=1) if number in facts else written
        line = " ".join([line, *map(str, ending_on.get(number, ()))])
        lines.append(f"{lines.pop()}\n{line}" if number in continued else line)
    return lines
