"""The fix `index --split` brings an index under its budget by moving its last sections into sub-indexes."""

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Annotated, NamedTuple

from memtend.checks.rule import excerpt
from memtend.edit.fixes import Argument, Paths
from memtend.edit.meaning import is_lead_in, positions
from memtend.edit.plan import Plan
from memtend.edit.screening import DATED_RULES
from memtend.edit.topics import select
from memtend.errors import MemtendError
from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_files
from memtend.index.entry_edits import description_text
from memtend.index.links import href
from memtend.notes.document import MASK, Document
from memtend.notes.source import Edit, decode
from memtend.stores.entries import Entry, entries, first_lost_line, size_of
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.paths import join, stem_of, within
from memtend.text.sentences import one_line
from memtend.text.words import spellings, words

_FILL = 0.9
"""An index filled to the last line would block the very next topic."""
_MORE = "More"
_SPLIT = Argument("move sections into sub-indexes")
_DESCRIPTION_LENGTH = 110
_SLUG_LENGTH = 40
_SMALLEST_SECTION = 3
_DEFINITION = re.compile(r"(?m)^ {0,3}(\[[^\]\n]+\]):[ \t]*\S.*")


class Section(NamedTuple):
    title: str
    first: int
    last: int


def plan_index(plan: Plan, paths: Paths = (), *, split: Annotated[bool, _SPLIT]) -> None:
    """Bring an index that is over its budget under the limit.

    Whole sections move verbatim, the last first, into sub-indexes named MEMORY-<section>.md that the index links to.
    """
    focus, _, skipped = select(plan, paths)
    for store in plan.before.stores:
        index = store.index
        if index and index.path in focus and (index.error or first_lost_line(store, index.source.as_counted)):
            if index.path in skipped:
                plan.left.append(skipped[index.path])
            elif reason := _Splitter(plan, store, index).split():
                plan.leave(index.path, 0, reason)
    if plan.left and not plan.files:
        raise MemtendError(f"{plan.left[0].path} was not split: {plan.left[0].text}")
    plan.summary = "" if plan.files else "No index is over its budget."


class _Splitter:
    def __init__(self, plan: Plan, store: Store, index: Document) -> None:
        self.plan, self.store, self.index = plan, store, index
        self.entries, self.sections, self.cuts = entries(store, index), _sections(index), _possible_cuts(index)

    def split(self) -> str | None:
        """Adds the split to the plan, or returns why it cannot. Without fit sections, it cuts between entries."""
        plan, path = self.plan, self.index.path
        if not (moved := self.choose(self.sections) or self.choose([])):
            return "what stands at its top, with links to the rest, is over the budget by itself"
        paths = self.paths(moved)
        files = {paths[part]: _isolated(self.index, part) for part in moved}
        if large := [part for part in moved if first_lost_line(self.store, decode(files[paths[part]]).as_counted)]:
            return f"the block at line {large[0].first} is over the budget by itself; move it into a topic"
        plan.put(files | {path: self.remainder(moved, is_final=True)})
        for part in moved:
            plan.say(path, part.first, f"move lines {part.first}-{part.last} ({excerpt(part.title)}) to {paths[part]}")
        texts = self.index.source.text, plan.note(path).source.text
        sizes = (f"{len(text.splitlines()):,} lines, {len(text.encode()):,} bytes" for text in texts)
        plan.say(path, 0, f"from {' to '.join(sizes)}")
        return None

    def choose(self, sections: Sequence[Section]) -> list[Section]:
        """Returns the sections to move, the last first, and then as much of the top as is needed."""
        moved: list[Section] = []
        for section in reversed(sections):
            lines = self.index.source.lines(section.first, section.last)
            is_shorter_than_its_link = lines.count("\n") < _SMALLEST_SECTION and len(lines) < 2 * _DESCRIPTION_LENGTH
            if not is_shorter_than_its_link and not self.lists_sub_indexes(section):
                moved[:0] = self.parts(section)
                if self.fits(self.remainder(moved)):
                    return moved
        top_end = sections[0].first - 1 if sections else self.index.source.line_at(len(self.index.text) - 1)

        def cut_at(line: int) -> list[Section]:
            return [*self.parts(Section(_MORE, line, top_end)), *moved]

        starts = [line for line in self.cuts if line <= top_end]
        enough = bisect_left(starts, True, key=lambda line: not self.fits(self.remainder(cut_at(line))))
        return cut_at(starts[enough - 1]) if enough else []

    def lists_sub_indexes(self, section: Section) -> bool:
        """Tells whether the section holds the links that an earlier split left."""
        paths = [entry.path or "" for entry in self.entries if section.first <= entry.line <= section.last]
        return section.title == _MORE and {self.store.roles.get(path) for path in paths} == {"index"}

    def parts(self, rest: Section) -> Iterator[Section]:
        """Yields the section whole if it fits, or else in as few parts as do, cut at a heading where there is one."""
        inner = [line for line in self.cuts if rest.first < line <= rest.last]
        headings = {block.line for block in self.index.blocks if block.kind == "heading"}

        def is_too_long(cut: int) -> bool:
            return not self.fits(_isolated(self.index, rest._replace(last=cut - 1)))

        while inner and is_too_long(rest.last + 1):
            fitting = inner[: max(1, bisect_left(inner, True, key=is_too_long))]
            cut = max(headings.intersection(fitting) or fitting)
            yield rest._replace(last=cut - 1)
            rest, inner = rest._replace(first=cut), inner[inner.index(cut) + 1 :]
        yield rest

    def fits(self, data: bytes) -> bool:
        used = size_of(self.store, decode(data).as_counted)
        limits = self.store.layout.index_lines, self.store.index_bytes
        return not any(limit and amount > _FILL * limit for amount, limit in zip(used, limits, strict=True))

    def remainder(self, moved: Sequence[Section], *, is_final: bool = False) -> bytes:
        """Returns the index without these sections, and with a line for each of their sub-indexes."""
        source = self.index.source
        removals = [Edit(*source.span(part.first, part.last), "") for part in moved]
        kept = decode(source.edited(removals)).text
        added = "" if kept.endswith("\n") else "\n"
        added += _missing_definitions(self.index, kept)
        staying = [found for found in self.sections if all(found.first != part.first for part in moved)]
        if not (staying and self.lists_sub_indexes(staying[-1]) and staying[-1].last > moved[-1].last):
            added += "\n" * (not (kept + added).endswith("\n\n")) + f"## {_MORE}\n\n"
        added += "".join(self.pointer(part, path, is_final) for part, path in self.paths(moved).items())
        return source.edited([*removals, Edit(len(source.text), len(source.text), added)])

    def pointer(self, part: Section, path: str, is_final: bool) -> str:
        """Returns the line for a sub-index. It names the subjects inside, since a reader has only that to go by."""
        inside = [entry for entry in self.entries if entry.path and part.first <= entry.line <= part.last]
        blocks = [block for block in self.index.blocks if part.first < block.line <= part.last]
        texts = [block.text for block in blocks if block.kind == "heading"] or [block.text for block in blocks]
        named = subjects([*dict.fromkeys(map(_title_of_entry, inside))] or texts, _DESCRIPTION_LENGTH)
        # Out of its title, a word such as "currently" makes the line read as a dated fact. Dropping it is slow, but
        # only shortens the line, so it waits until the sections are chosen.
        if is_final and self.is_dated(named):
            kept: list[str] = []
            for subject in named.split(", "):
                kept += [] if self.is_dated(", ".join([*kept, subject])) else [subject]
            named = ", ".join(kept)
        label = re.sub(r"[][\\`<>]", "", excerpt(part.title.replace(MASK, "")))
        link = f"- [{label}]({href(within(path, self.index.folder))})"
        return f"{link} — {description_text(named)}\n" if named else f"{link}\n"

    def is_dated(self, description: str) -> bool:
        note = of_files({"MEMORY.md": f"- [{_MORE}](more.md) — {description_text(description)}\n".encode()})
        return any(finding.rule.id in DATED_RULES for finding in run_checks(note, self.plan.today, ["dated-facts"]))

    def paths(self, moved: Sequence[Section]) -> dict[Section, str]:
        paths: dict[Section, str] = {}
        for part in moved:
            slug = "-".join(re.findall(r"[^\W\d_]+", part.title.lower()))[:_SLUG_LENGTH].strip("-")
            # MEMORY-history.md would be taken for a log, which most checks skip.
            if not slug or role_of(f"MEMORY-{slug}.md", self.store.layout) != "index":
                slug = _MORE.lower()
            names = (f"MEMORY-{slug}-{number}.md" if number > 1 else f"MEMORY-{slug}.md" for number in count(1))
            free = (path for name in names if (path := join(self.index.folder, name)) not in paths.values())
            paths[part] = next(path for path in free if not os.path.lexists(self.plan.before.workspace.root / path))
        return paths


def _sections(index: Document) -> list[Section]:
    """Cuts at the outermost level of heading below the title. What stands above the first belongs to no section."""
    headings = [block for block in index.blocks if block.kind == "heading" and not block.depth and not block.quoted]
    levels = [len(block.headings) for block in headings]
    if headings and headings[0] is index.blocks[0] and levels.count(0) == 1:
        headings, levels = headings[1:], levels[1:]
    outermost = min(levels, default=0)
    starts = [block for block, level in zip(headings, levels, strict=True) if level == outermost]
    ends = [*(block.line - 1 for block in starts[1:]), index.source.line_at(len(index.text) - 1)]
    return [Section(block.text, block.line, end) for block, end in zip(starts, ends, strict=False)]


def _possible_cuts(index: Document) -> list[int]:
    """Returns the lines before which a cut parts no heading, lead-in or item from what is under it."""
    lines: list[int] = []
    for previous, block in zip(index.blocks, index.blocks[1:], strict=False):
        is_first_row = block.kind == "row" and (previous.kind != "row" or previous.end_line + 1 != block.line)
        is_outermost = block.depth == (block.kind == "item") and block.kind != "code" and not block.quoted
        if is_outermost and previous.kind != "heading" and not is_lead_in(previous):
            lines.append(block.line - 2 * (is_first_row and bool(block.columns)))
        if is_outermost and block.kind == "paragraph":  # Entries without bullets run together.
            lines += (link.line for link in block.links if link.leads and link.line > block.line)
    return sorted(set(lines))


def _isolated(index: Document, section: Section) -> bytes:
    """Returns a file of the section alone, with copies of what it needs from the rest of the index."""
    start, end = index.source.span(section.first, section.last)
    needed = _missing_definitions(index, index.text[start:end])
    silencers = (comment for comment in index.body.comments if re.match(r"memtend:\s*ignore-file", comment.text))
    needed += "".join(f"\n<!-- {c.text} -->\n" for c in silencers if not section.first <= c.line <= section.last)
    gap = "\n" * (bool(needed) and not index.text.endswith("\n", 0, end))
    opening = f"---\nfresh_until: {index.expiry}\n---\n\n" if index.expiry else ""
    # The headings, label, lead-in and table head above it say what it is about.
    above = next((position.above for block, position in positions(index).items() if block.line >= section.first), ())
    opening += "".join(f"{index.text[slice(*index.source.span(block.line, block.end_line))]}\n" for block in above)
    rows, line = {block.line for block in index.blocks if block.kind == "row" and block.columns}, section.first
    while line in rows:
        line -= 1
    opening += index.source.lines(line - 1, line) if line < section.first else ""
    return index.source.edited([Edit(0, start, opening), Edit(end, len(index.text), gap + needed)])


def _missing_definitions(index: Document, text: str) -> str:
    """Returns the link definitions of the index that `text` uses and lacks."""
    folded = text.casefold()
    used = (found for found in _DEFINITION.finditer(index.text) if found[1].casefold() in folded)
    lines = "".join(f"{found[0]}\n" for found in used if found[0] not in text)
    return f"\n{lines}" if lines else ""


def _title_of_entry(entry: Entry) -> str:
    """Returns the link's own words or, where those are only a number or an id, the entry's description."""
    label = re.match(r"\[([^\[\]]+)\]\(", entry.index.text[entry.link.start : entry.link.end])
    name = label[1] if label else entry.path or ""
    title = name if label and not name.endswith(".md") else re.sub(r"[-_]+", " ", stem_of(name))
    is_an_id = re.search(r"\d", title) and len(re.findall(r"[^\W\d]{3,}", title)) < 2
    return entry.description if is_an_id and entry.description else title


def subjects(titles: Sequence[str], length: int) -> str:
    """Lists all the titles if they fit. Otherwise it lists words, first those that cover the most titles."""
    titles = [one_line(title.replace(MASK, "")) for title in titles]
    if len(whole := ", ".join(titles)) <= length:
        return whole
    spelled = spellings(" ".join(titles))
    unnamed = everything = [[word for word in dict.fromkeys(words(title)) if word.isalpha()] for title in titles]
    # A word that every title has tells none apart, so it comes last.
    common = set(everything[0]).intersection(*everything)
    chosen: list[str] = []
    while len(", ".join(spelled[word] for word in chosen)) <= length:
        counts = Counter(word for title in unnamed for word in title if word not in chosen and word not in common)
        if counts:
            chosen.append(counts.most_common(1)[0][0])
            unnamed = [title for title in unnamed if chosen[-1] not in title]
        elif unnamed is not everything:
            unnamed = everything
        elif common:
            common = set()
        else:
            return ", ".join(spelled[word] for word in chosen)
    return ", ".join(spelled[word] for word in chosen[:-1])
