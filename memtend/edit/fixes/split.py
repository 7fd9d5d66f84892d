"""The fix `index --split` brings an index under its budget by moving its last sections into sub-indexes."""

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Annotated, NamedTuple

from memtend.checks.rule import excerpt
from memtend.edit.fixes import Argument, Paths
from memtend.edit.fixes.steps import PlanInSteps, files_to_fix, files_to_skip, findings_for_fix
from memtend.edit.meaning import is_lead_in, positions
from memtend.edit.plan import Note, Plan
from memtend.edit.screening import DATED_RULES
from memtend.errors import MemtendError
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot, of_files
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
_DESCRIPTION_LENGTH = 110
_SLUG_LENGTH = 40
_SMALLEST_SECTION = 3
_DEFINITION = re.compile(r"(?m)^ {0,3}(\[[^\]\n]+\]):[ \t]*\S.*")


class Section(NamedTuple):
    title: str
    first: int
    last: int


def plan_index(
    snapshot: Snapshot,
    today: date,
    paths: Paths = (),
    *,
    split: Annotated[bool, Argument("move sections into sub-indexes")],
) -> Plan:
    """Bring an index that is over its budget under the limit.

    Whole sections move verbatim, the last first, into sub-indexes named MEMORY-<section>.md that the index links to.
    """
    focus = files_to_fix(snapshot, paths)
    work = PlanInSteps(snapshot)
    for store in snapshot.stores:
        index = store.index
        if not index or index.path not in focus or not (index.error or first_lost_line(store, index.source.as_counted)):
            continue
        if skipped := files_to_skip(findings_for_fix(snapshot, today, frozenset({index.path}))).get(index.path):
            work.left.append(skipped)
        elif reason := _Splitter(snapshot, store, index, today).add_to(work):
            work.left.append(Note(index.path, 0, reason))
    if work.left and not work.files:
        raise MemtendError(f"{work.left[0].path} was not split: {work.left[0].text}")
    return work.plan() if work.files else Plan(summary="No index is over its budget.")


class _Splitter:
    def __init__(self, snapshot: Snapshot, store: Store, index: Document, today: date) -> None:
        self.snapshot, self.store, self.index, self.today = snapshot, store, index, today
        self.entries = entries(store, index)

    def add_to(self, work: PlanInSteps) -> str | None:
        """Adds the split to the plan, or returns why it cannot. Without fit sections, it cuts between entries."""
        moved = self.choose(sections(self.index)) or self.choose([])
        if not moved:
            return "what stands at its top, with links to the rest, is over the budget by itself"
        if large := next((part for part in moved if first_lost_line(self.store, self.text_of(part))), None):
            return f"the block at line {large.first} is over the budget by itself; move it into a topic"
        paths = self.paths(moved)
        files = {path: self.index.source.edited(_edits_to_isolate(self.index, part)) for part, path in paths.items()}
        files[self.index.path] = self.remainder(moved, is_final=True)
        steps = [
            Note(self.index.path, part.first, f"move lines {part.first}-{part.last} ({excerpt(part.title)}) to {path}")
            for part, path in paths.items()
        ]
        sizes = [_size(text) for text in (self.index.source.text, decode(files[self.index.path]).text)]
        work.edit(files, [*steps, Note(self.index.path, 0, f"from {sizes[0]} to {sizes[1]}")])
        return None

    def choose(self, found: Sequence[Section]) -> list[Section]:
        """Returns the sections to move, the last first, and then as much of the top as is needed."""
        moved: list[Section] = []
        for section in reversed(found):
            if self.is_worth_moving(section):
                moved[:0] = self.parts(section)
                if self.fits(decode(self.remainder(moved)).text):
                    return moved
        top_end = found[0].first - 1 if found else _last_line(self.index)
        starts = [line for line in _possible_cuts(self.index) if line <= top_end]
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
        """Rules out a section that is shorter than its link, and the links that an earlier split left."""
        lines = self.index.source.lines(section.first, section.last)
        is_small = lines.count("\n") < _SMALLEST_SECTION and len(lines) < 2 * _DESCRIPTION_LENGTH
        return not is_small and not self.lists_sub_indexes(section)

    def lists_sub_indexes(self, section: Section) -> bool:
        paths = [entry.path or "" for entry in self.entries if section.first <= entry.line <= section.last]
        return section.title == _MORE and {self.store.roles.get(path) for path in paths} == {"index"}

    def parts(self, section: Section) -> list[Section]:
        return list(parts(self.index, section, lambda part: self.fits(self.text_of(part))))

    def text_of(self, part: Section) -> str:
        return decode(self.index.source.edited(_edits_to_isolate(self.index, part))).text

    def fits(self, text: str) -> bool:
        used = size_of(self.store, text.replace("\n", "\r\n") if self.index.source.newline == "\r\n" else text)
        limits = self.store.layout.index_lines, self.store.index_bytes
        return not any(limit and amount > _FILL * limit for amount, limit in zip(used, limits, strict=True))

    def remainder(self, moved: Sequence[Section], *, is_final: bool = False) -> bytes:
        """Returns the index without these sections, and with a line for each of their sub-indexes."""
        source = self.index.source
        removals = [Edit(*source.span(part.first, part.last), "") for part in moved]
        kept = decode(source.edited(removals)).text
        added = "" if kept.endswith("\n") else "\n"
        added += _missing_definitions(self.index, kept)
        staying = [found for found in sections(self.index) if all(found.first != part.first for part in moved)]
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
        return any(finding.rule.id in DATED_RULES for finding in run_checks(note, self.today, ["dated-facts"]))

    def paths(self, moved: Sequence[Section]) -> dict[Section, str]:
        paths: dict[Section, str] = {}
        for part in moved:
            slug = "-".join(re.findall(r"[^\W\d_]+", part.title.lower()))[:_SLUG_LENGTH].strip("-")
            # MEMORY-history.md would be taken for a log, which most checks skip.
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


def _last_line(index: Document) -> int:
    return index.text.removesuffix("\n").count("\n") + 1


def sections(index: Document) -> list[Section]:
    """Cuts at the outermost level of heading below the title. What stands above the first belongs to no section."""
    headings = [block for block in index.blocks if block.kind == "heading" and not block.depth and not block.quoted]
    levels = [len(block.headings) for block in headings]
    if headings and headings[0] is index.blocks[0] and levels.count(0) == 1:
        headings, levels = headings[1:], levels[1:]
    outermost = min(levels, default=0)
    starts = [block for block, level in zip(headings, levels, strict=True) if level == outermost]
    ends = [*(block.line - 1 for block in starts[1:]), _last_line(index)]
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


def parts(index: Document, section: Section, fits: Callable[[Section], bool]) -> Iterator[Section]:
    """Yields the section whole if it fits, or else in as few parts as do, cut at a heading where there is one."""
    inner = [line for line in _possible_cuts(index) if section.first < line <= section.last]
    headings = {block.line for block in index.blocks if block.kind == "heading"}
    rest = section
    while inner and not fits(rest):
        fitting = inner[: max(1, bisect_left(inner, True, key=lambda cut: not fits(rest._replace(last=cut - 1))))]
        cut = next((line for line in reversed(fitting) if line in headings), fitting[-1])
        yield rest._replace(last=cut - 1)
        rest, inner = rest._replace(first=cut), inner[inner.index(cut) + 1 :]
    yield rest


def _edits_to_isolate(index: Document, section: Section) -> list[Edit]:
    """Returns edits that leave only the section, with copies of what it needs from the rest of the index."""
    start, end = index.source.span(section.first, section.last)
    needed = _missing_definitions(index, index.text[start:end])
    silencers = (comment for comment in index.body.comments if re.match(r"memtend:\s*ignore-file", comment.text))
    needed += "".join(f"\n<!-- {c.text} -->\n" for c in silencers if not section.first <= c.line <= section.last)
    gap = "\n" * (bool(needed) and not index.text.endswith("\n", 0, end))
    opening = f"---\nfresh_until: {index.expiry}\n---\n\n" if index.expiry else ""
    opening += _headings_above(index, section.first) + _table_head(index, section.first)
    return [Edit(0, start, opening), Edit(end, len(index.text), gap + needed)]


def _missing_definitions(index: Document, text: str) -> str:
    """Returns the link definitions of the index that `text` uses and lacks."""
    if "]:" not in index.text:
        return ""
    folded = text.casefold()
    used = (found for found in _DEFINITION.finditer(index.text) if found[1].casefold() in folded)
    lines = "".join(f"{found[0]}\n" for found in used if found[0] not in text)
    return f"\n{lines}" if lines else ""


def _headings_above(index: Document, line: int) -> str:
    """Returns the headings, label and lead-in above a line, which say what it is about."""
    above = next((position.above for block, position in positions(index).items() if block.line >= line), ())
    return "".join(f"{index.text[slice(*index.source.span(block.line, block.end_line))]}\n" for block in above)


def _table_head(index: Document, line: int) -> str:
    rows = {block.line for block in index.blocks if block.kind == "row" and block.columns}
    if line not in rows:
        return ""
    while line - 1 in rows:
        line -= 1
    return index.source.lines(line - 2, line - 1)


def _title_of_entry(entry: Entry) -> str:
    """Returns the link's own words or, where those are only a number or an id, the entry's description."""
    label = re.match(r"\[([^\[\]]+)\]\(", entry.index.text[entry.link.start : entry.link.end])
    title = re.sub(r"[-_]+", " ", stem_of(label[1] if label and label[1].endswith(".md") else entry.path or ""))
    title = label[1] if label and not label[1].endswith(".md") else title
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
