"""Merges three versions of an index. Entries merge by their target, and other lines one by one.

Each version is cut into units. A unit that a side kept, moved or rewrote has the id that it has in the base, so the
order, the text and the blank lines of the result can each be merged on their own.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.blocks import Block
from memtend.notes.document import Document, is_markdown
from memtend.notes.source import Source
from memtend.stores.entries import Entry, entries
from memtend.stores.layouts import GENERIC
from memtend.stores.links import target_path
from memtend.stores.store import Site, Store
from memtend.text.paths import resolved

T = TypeVar("T")
Kind = Literal["heading", "item", "prose", "continuation", "end"]
"""An item is a list item, a table row or an entry. A continuation is a further line of a block."""
Id = Hashable
"""It is a unit's position in the base or, for a new one, a value that is equal where both sides added the same."""
_TOP_LEVEL, _INSIDE_A_BLOCK = 10, 1000


class Unit(NamedTuple):
    """Holds a whole entry, or one line of anything else, with its own line ends."""

    text: str
    kind: Kind
    rank: int
    """A unit belongs to the nearest one above it that has a lower rank."""
    gap: str
    """These are the blank lines above it."""
    target: str = ""
    """An entry points to this. It is empty for other lines."""
    description: str = ""


Units = dict[Id, Unit]
# Programs that sort "ignoring case" disagree on whether `_` comes before the letters.
_ORDERS: tuple[Callable[[Unit], str], ...] = (
    lambda unit: unit.target.lower(),
    lambda unit: unit.target.upper(),
    lambda unit: unit.text.lower(),
)


class Side(NamedTuple):
    units: Units
    slots: dict[Id, int]
    """This gives for each new or moved unit the position in the base before which it goes."""
    blurred: set[int]
    """These lines of the base were rewritten as more or fewer lines, so it is not known which became which."""


class Merged(NamedTuple):
    data: bytes
    conflicts: int


def merge_index(
    base: bytes, ours: bytes, theirs: bytes, path: str = "MEMORY.md", marker_size: int = 7
) -> Merged | None:
    """Returns None to leave the file to git's own merge: it is no text, or a line has no safe place."""
    indexes = [_unmasked(path, data) for data in (base, ours, theirs)]
    if any(index.error for index in indexes):
        return None
    old, mine, other = (list(_units_of(index)) for index in indexes)
    sides = _compared(old, mine, other)
    versions = [dict[Id, Unit](enumerate(old)), sides[0].units, sides[1].units]
    merged, conflicts = _resolved(_arranged(len(old), sides), versions)
    # Where both changed a line, and it is not known which line it became, no marker could show the rivals.
    is_blurred = any(all(_words(u.get(i)) != _words(old[i]) for u in versions[1:]) for s in sides for i in s.blurred)
    if is_blurred or _has_misplaced_unit(merged, conflicts, sides):
        return None
    newline, pieces, count = indexes[1].source.newline, [], 0
    gaps = list(_gaps(merged, versions, newline))
    rows = zip(gaps, _sorted_like(merged, gaps, (mine, other)), strict=True)
    for is_conflict, run in groupby(rows, key=lambda row: row[1] in conflicts):
        count += is_conflict
        if is_conflict:
            pieces.append(_with_markers(list(run), sides, marker_size, newline))
        else:
            pieces += (gap + merged[unit_id].text for gap, unit_id in run)
    ends_with_a_marker = len(merged) > 1 and [*merged][-2] in conflicts
    return Merged(_as_bytes("".join(pieces), [index.source for index in indexes], ends_with_a_marker), count)


def _resolved(order: Sequence[Id], versions: Sequence[Units]) -> tuple[Units, set[Id]]:
    """Takes each unit from the side that changed it. It also returns those that both changed, each in its own way."""
    merged, conflicts = {}, set()
    for unit_id in order:
        base, ours, theirs = (units.get(unit_id) for units in versions)
        if len({_words(base), _words(ours), _words(theirs)}) == 3:
            conflicts.add(unit_id)
            ours = ours or theirs  # The conflict needs a place in the result.
        is_theirs = ours == base or _words(ours) == _words(base) != _words(theirs)
        if unit := theirs if is_theirs else ours:
            merged[unit_id] = unit
    return merged, conflicts


def _words(unit: Unit | None) -> tuple[str, ...] | None:
    """Returns the text to compare. Line ends, and space at the end, are not worth a conflict."""
    return tuple(unit.text.rstrip().splitlines()) if unit else None


def _whichever_changed(base: T, ours: T, theirs: T) -> T:
    return theirs if ours == base else ours


def _unmasked(path: str, data: bytes) -> Document:
    """Nothing of the text is ever printed, and entries must be compared as they are written."""
    return Document(EditedTree(DiskTree(Path(), {}), {path: data}), path, lambda text: ())


def _units_of(index: Document) -> Iterator[Unit]:
    """Cuts a version into units. The last has no text, and holds the blank lines at the end."""
    source, end = index.source, index.source.newline[-1]
    raw = source.raw if source.raw[-1:] in ("", end) else source.raw + source.newline
    lines = [line + end for line in raw.split(end)[:-1]]
    # A fact that merely cites a topic is no entry for it: two sides may each add one.
    starts = {entry.line: entry for entry in _entries_of(index) if entry.stands_alone or entry.link.leads}
    blocks = {line: block for block in index.blocks for line in range(block.line, block.end_line + 1)}
    gap, last, was_verbatim = "", 0, False
    for number, line in enumerate(lines, 1):
        if number <= last:
            continue
        block, last = blocks.get(number), number
        if not block and not line.strip():
            gap, was_verbatim = gap + line, False
            continue
        block = None if block and block.kind in ("code", "html") else block
        is_further = number > block.line if block else was_verbatim
        kind, rank = _kind_and_rank(block, line)
        if entry := starts.get(number):
            # Markdown also runs a line with no indent into the item above, but its author meant a line of its own.
            while last < entry.end_line and lines[last].startswith((" ", "\t")):
                last += 1
            target = resolved("", target_path(entry.link)).removesuffix(".md")
            target += "".join(entry.link.target.partition("#")[1:])
            text = "".join(lines[number - 1 : last])
            yield Unit(text, "item", rank, gap, target, entry.description)
        else:
            yield Unit(line, "continuation", _INSIDE_A_BLOCK, gap) if is_further else Unit(line, kind, rank, gap)
        gap, was_verbatim = "", not block
    yield Unit("", "end", 0, gap)


def _entries_of(index: Document) -> list[Entry]:
    """Git shows a driver one file and no tree, so every note that the index names is taken to exist."""
    names = (target_path(link) for link in index.links if "://" not in link.target)
    notes = {resolved(index.folder, name): b"" for name in names if is_markdown(name)} | {index.path: b""}
    tree = EditedTree(DiskTree(Path(), {}), notes)
    documents = {note: Document(tree, note, lambda text: ()) for note in notes} | {index.path: index}
    return entries(Store(Site("", GENERIC), tree, documents, dict.fromkeys(documents, "topic"), index.path), index)


def _kind_and_rank(block: Block | None, line: str) -> tuple[Kind, int]:
    """Describes the first line of a block. Code, HTML, frontmatter and a table's head come without a block."""
    if not block:
        return "prose", _TOP_LEVEL + line.startswith((" ", "\t"))
    if block.kind == "heading":
        return "heading", min(len(line) - len(line.lstrip("#")), 6) or 2
    if block.kind == "item":
        return "item", _TOP_LEVEL + block.depth - 1
    return ("item", _TOP_LEVEL + block.depth + 1) if block.kind == "row" else ("prose", _TOP_LEVEL + block.depth)


def _compared(base: Sequence[Unit], ours: Sequence[Unit], theirs: Sequence[Unit]) -> list[Side]:
    """Tells what each side did to the base. An entry is known by its target, unless some version repeats that."""
    counts = [Counter(unit.target for unit in units) for units in (base, ours, theirs)]
    repeated = {target for count in counts for target, number in count.items() if number > 1} | {""}
    # Each side may have dropped a different one of two entries for a file. What is left counts as added by both.
    settled = {target for target in repeated if target and counts[1][target] == counts[2][target] == 1}

    def keys(units: Sequence[Unit], by_words: Collection[str]) -> list[Id]:
        return [(unit.target, _words(unit) if unit.target in by_words else ()) for unit in units]

    old, mine, other = keys(base, repeated), keys(ours, repeated - settled), keys(theirs, repeated - settled)
    return [_side(base, ours, old, mine, set(other)), _side(base, theirs, old, other, set(mine))]


def _side(base: Sequence[Unit], units: Sequence[Unit], old: list[Id], new: list[Id], shared: Collection[Id]) -> Side:
    """Finds where each unit comes from, by the keys `old` and `new`. A line that both sides have is no rewriting."""
    diff = SequenceMatcher(None, old, new)
    origins = {j + step: i + step for i, j, size in diff.get_matching_blocks() for step in range(size)}
    gone = set(range(len(base))).difference(origins.values())

    def pair(before: Mapping[int, Hashable], after: Mapping[int, Hashable]) -> None:
        """Pairs, in order, the units that are left over and have the same value."""
        waiting = defaultdict(list)
        for i in sorted(gone.intersection(before), reverse=True):
            waiting[before[i]].append(i)
        for j, value in after.items():
            if j not in origins and waiting[value]:
                origins[j] = waiting[value].pop()
                gone.remove(origins[j])

    pair(dict(enumerate(old)), dict(enumerate(new)))  # These were moved.
    fresh = {j: unit for j, unit in enumerate(units) if j not in origins and new[j] not in shared}
    pair({i: base[i].target for i in gone}, {j: unit.target for j, unit in fresh.items() if unit.target})
    descriptions = Counter(unit.description for unit in base)
    renamed = {j: u.description for j, u in fresh.items() if u.description and descriptions[u.description] == 1}
    pair({i: base[i].description for i in gone}, renamed)
    blurred = set()
    for _, i, i_end, j, j_end in diff.get_opcodes():
        prose = {j: fresh[j] for j in range(j, j_end) if j in fresh and not fresh[j].target}
        replaced = gone.intersection(range(i, i_end)) if prose else set()
        before = {i: base[i] for i in replaced if not base[i].target}
        text = "".join(unit.text for unit in prose.values())  # An entry may have become a fact that cites its file.
        blurred |= {i for i in replaced if base[i].target and f"{base[i].target}.md" in text}
        # A heading may be rewritten at another level. Any other line keeps its depth.
        pair(*({at: u.kind == "heading" or u.rank for at, u in lines.items()} for lines in (before, prose)))
        if gone.intersection(before) or prose.keys() - origins.keys():
            blurred.update(before)
    ids = _ids(units, new, origins)
    moves = SequenceMatcher(None, range(len(base)), ids).get_opcodes()
    slots = {unit_id: i for tag, i, _, j, j_end in moves if tag != "equal" for unit_id in ids[j:j_end]}
    return Side(dict(zip(ids, units, strict=True)), slots, blurred)


def _ids(units: Sequence[Unit], keys: Sequence[Id], origins: dict[int, int]) -> list[Id]:
    """Identifies a new entry by its key, and any other new line by its whole block and what that belongs to."""
    ids: list[Id] = []
    seen: Counter[Id] = Counter()
    for position, owner in enumerate(_owners(dict(enumerate(units))).values()):
        label, end = keys[position], position + 1
        if position not in origins and not units[position].target:
            while units[position].kind != "continuation" and units[end].kind == "continuation":
                end += 1
            label = ids[owner] if isinstance(owner, int) else None, *keys[position:end]
        seen[label] += position not in origins
        ids.append(origins.get(position, (label, seen[label])))
    return ids


def _owners(units: Units) -> dict[Id, Id]:
    """Returns the heading, list item, table head or first line of a block that each unit belongs to, or None."""
    owners: dict[Id, Id] = {}
    above: list[Id] = []
    for unit_id, unit in units.items():
        while above and units[above[-1]].rank >= unit.rank:
            above.pop()
        owners[unit_id] = above[-1] if above else None
        above.append(unit_id)
    return owners


def _arranged(length: int, sides: Sequence[Side]) -> list[Id]:
    """Returns the ids of all versions in the order of the result. One that both sides placed comes only once."""
    runs: dict[int, list[Units]] = defaultdict(lambda: [{}, {}])
    for number, side in enumerate(sides):
        for unit_id, slot in side.slots.items():
            runs[slot][number][unit_id] = side.units[unit_id]
    order: list[Id] = []
    for position in range(length):
        order += _woven(*runs.get(position, ({}, {})))
        if not any(position in side.slots for side in sides):
            order.append(position)
    return list(dict.fromkeys(order))


def _woven(ours: Units, theirs: Units) -> Iterator[Id]:
    """Yields ours and then theirs. What continues the list above precedes a new section, and shared lines come once."""

    def urgency(unit_id: Id, own: Units, other: Units) -> tuple[bool, int, bool]:
        return unit_id not in other, own[unit_id].rank, own[unit_id].kind == "item"

    mine, other = deque(ours), deque(theirs)
    while mine and other:
        if mine[0] == other[0]:
            other.popleft()
            yield mine.popleft()
        else:
            yield (mine if urgency(mine[0], ours, theirs) >= urgency(other[0], theirs, ours) else other).popleft()
    yield from (*mine, *other)


def _has_misplaced_unit(merged: Units, conflicts: Collection[Id], sides: Sequence[Side]) -> bool:
    """Tells whether a side put a line under a heading, item or table that the other side removed or moved.

    It also finds two endings for one paragraph or code block, which do not add up as two items do.
    """
    owners = _owners(merged)
    endings = []
    for side, other in (sides, sides[::-1]):
        meant = _owners(side.units)
        placed = [unit_id for unit_id in side.slots if unit_id in merged]
        lines = [unit_id for unit_id in placed if merged[unit_id].kind == "continuation"]
        endings.append({(side.slots[line], meant[line]) for line in lines if line not in other.units})
        for unit_id in placed:
            owner, own = owners[unit_id], meant[unit_id]
            if owner in conflicts and unit_id in lines:
                return True
            is_new_section = owner not in side.units and owner in other.slots and merged[owner].kind == "heading"
            if owner != own and not (is_new_section and (own is None or own in merged)):
                return True
    return bool(endings[0] & endings[1])


def _gaps(merged: Units, versions: Sequence[Units], newline: str) -> Iterator[str]:
    """Yields the blank lines above each unit. New neighbours get those that stood beside either and its like."""
    between = [{(a, b): units[b].gap for a, b in pairwise([None, *units])} for units in versions]
    like: dict[tuple[object, object], str] = {}
    for units in versions:
        for a, b in pairwise(units):
            like[units[a].kind, b] = like[a, units[b].kind] = units[b].gap
    for a, b in pairwise([None, *merged]):
        old, ours, theirs = (gaps.get((a, b)) for gaps in between)
        kinds = merged[a].kind if a in merged else "", merged[b].kind
        usual = "" if a is None or kinds == ("item", "item") or kinds[1] in ("continuation", "end") else newline
        choices = _whichever_changed(old, ours, theirs), ours, theirs, like.get((kinds[0], b)), like.get((a, kinds[1]))
        yield next((gap for gap in choices if gap is not None), usual)


def _sorted_like(merged: Units, gaps: Sequence[str], versions: Sequence[Sequence[Unit]]) -> list[Id]:
    """Sorts the entries if both sides keep them sorted. Entries with lines nested below them are never reordered."""
    pairs = [(a, b) for units in versions for a, b in pairwise(units) if a.target]
    neighbours = [(a, b) for a, b in pairs if b.target and not b.gap]
    order = next((order for order in _ORDERS if all(order(a) <= order(b) for a, b in neighbours)), None)
    if order is None or any(b.rank > a.rank for a, b in pairs):
        return list(merged)
    runs: list[list[Id]] = []
    above = None
    for (unit_id, unit), gap in zip(merged.items(), gaps, strict=True):
        if gap or not (above and above.target and unit.target and above.rank == unit.rank):
            runs.append([])
        runs[-1].append(unit_id)
        above = unit
    return [unit_id for run in runs for unit_id in sorted(run, key=lambda unit_id: order(merged[unit_id]))]


def _with_markers(run: Sequence[tuple[str, Id]], sides: Sequence[Side], size: int, newline: str) -> str:
    """Shows both sides of units that conflict. Each comes with the blank lines above it."""
    (first_gap, _), texts = run[0], []
    for side in sides:
        own = "".join(gap + side.units[unit_id].text for gap, unit_id in run if unit_id in side.units)
        texts.append(own.removeprefix(first_gap))
    return f"{first_gap}{'<' * size} ours{newline}{texts[0]}{'=' * size}{newline}{texts[1]}{'>' * size} theirs{newline}"


def _as_bytes(text: str, sources: Sequence[Source], ends_with_a_marker: bool) -> bytes:
    """Saves the text with the line ends, encoding and last line end of the side that changed them."""
    newline = _whichever_changed(*(source.newline for source in sources))
    encoding, bom = _whichever_changed(*((source.encoding, source.bom) for source in sources))
    if any(source.newline != newline for source in sources):
        text = re.sub(r"\r\n?|\n", newline, text)
    if not ends_with_a_marker and _whichever_changed(*(source.text[-1:] not in ("", "\n") for source in sources)):
        text = text.removesuffix("\n").removesuffix("\r")
    return bom + text.encode(encoding)
