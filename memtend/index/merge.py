"""Merges three versions of an index. Entries merge by their target, and other lines one by one."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from memtend.errors import UnreadableError
from memtend.index.merge_sides import Id, Side, Unit, Version, compare_with_base, is_new, owners, read_version

T = TypeVar("T")
# Programs that sort "ignoring case" disagree on whether `_` comes before the letters.
_ORDERS: tuple[Callable[[Unit], str], ...] = (
    lambda unit: unit.target.lower(),
    lambda unit: unit.target.upper(),
    lambda unit: unit.text.lower(),
)


class Placed(NamedTuple):
    id: Id
    unit: Unit
    side: int | None
    """This side put it here, and 0 is ours. It is None if the unit is where the base had it."""


class Line(NamedTuple):
    """Holds a unit of the result."""

    id: Id
    unit: Unit
    side: int | None
    conflict: tuple[Sequence[Unit], Sequence[Unit]] | None = None


class Merged(NamedTuple):
    data: bytes
    conflicts: int


def merge_index(
    base: bytes, ours: bytes, theirs: bytes, path: str = "MEMORY.md", marker_size: int = 7
) -> Merged | None:
    """Returns None to leave the file to git's own merge: it is no text, or a line has lost its place."""
    try:
        versions = [read_version(path, data) for data in (base, ours, theirs)]
    except UnreadableError:
        return None
    old, mine, other = (version.units for version in versions)
    counts = [Counter(unit.target for unit in version.units) for version in versions]
    repeated = {target for count in counts for target, number in count.items() if number > 1}
    sides = compare_with_base(old, mine, repeated, "ours"), compare_with_base(old, other, repeated, "theirs")
    if _both_wrote_inside_one_block(sides) or _moved_what_the_other_rewrote(sides):
        return None
    lines = list(_resolved(old, sides, _arranged(old, sides)))
    if _is_stranded(lines, sides):
        return None
    lines = sorted_like(_without_inner_blanks(_without_double_additions(lines), sides), (mine, other))
    return Merged(_as_bytes(lines, versions, marker_size), sum(line.conflict is not None for line in lines))


def _whichever_changed(base: T, ours: T, theirs: T) -> T:
    return theirs if ours == base else ours


def _arranged(base: Sequence[Unit], sides: Sequence[Side]) -> Iterator[Placed]:
    """Yields every unit of any version, in the order of the result. One that both sides placed may come twice."""
    runs: dict[int, list[list[Placed]]] = defaultdict(lambda: [[], []])
    for number, side in enumerate(sides):
        for unit_id, slot in side.slots.items():
            runs[slot][number].append(Placed(unit_id, side.units[unit_id], number))
    for position in range(len(base) + 1):
        yield from weave(*runs.get(2 * position, ([], [])))
        if position < len(base) and not any(position in side.slots for side in sides):
            yield Placed(position, base[position], None)
        yield from weave(*runs.get(2 * position + 1, ([], [])))


def _resolved(base: Sequence[Unit], sides: Sequence[Side], arranged: Iterator[Placed]) -> Iterator[Line]:
    """Decides for each unit which side's text stands, or that the two conflict."""
    disputes = _disputes(sides)
    done: set[Id] = set()
    for placed in arranged:
        if placed.id in done:
            continue
        if dispute := disputes.get(placed.id):
            ours, theirs = (
                [side.units[unit_id] for unit_id in ids if unit_id not in done]
                for side, ids in zip(sides, dispute, strict=True)
            )
            done.update(*dispute)
        else:
            old = [base[placed.id]] if isinstance(placed.id, int) else []
            ours, theirs = ([side.units[placed.id]] if placed.id in side.units else [] for side in sides)
            done.add(placed.id)
            if _words(ours) == _words(theirs):
                ours = theirs = _whichever_changed(old, ours, theirs)
            elif _words(ours) == _words(old):
                ours = theirs
            elif _words(theirs) == _words(old):
                theirs = ours
        if _words(ours) == _words(theirs):
            yield from (Line(placed.id, unit, placed.side) for unit in ours)
        else:
            yield Line(placed.id, (ours or theirs)[0], placed.side, (ours, theirs))


def _words(units: Sequence[Unit]) -> list[str]:
    """Returns the texts to compare. Space at the end of a line is not worth a conflict."""
    return [unit.text.rstrip() for unit in units]


def _disputes(sides: Sequence[Side]) -> dict[Id, list[list[Id]]]:
    """Finds units that conflict although their ids differ, and maps each to the rivals on both sides."""
    ours, theirs = sides
    rivals = [
        [successors, theirs.successors[gone]]
        for gone, successors in ours.successors.items()
        if gone in theirs.successors and _texts(ours, successors) != _texts(theirs, theirs.successors[gone])
    ]
    # Each side may have dropped a different one of two entries for a file, which would leave it with none.
    mine, other = _by_target(ours), _by_target(theirs)
    rivals += [
        [ids, other[target]]
        for target, ids in mine.items()
        if target in other and set(ids).isdisjoint(other[target]) and not any(map(is_new, (*ids, *other[target])))
    ]
    return {unit_id: pair for pair in rivals for ids in pair for unit_id in ids}


def _texts(side: Side, ids: Sequence[Id]) -> list[str]:
    return _words([side.units[unit_id] for unit_id in ids])


def _by_target(side: Side) -> dict[str, list[Id]]:
    found = defaultdict(list)
    for unit_id, unit in side.units.items():
        if unit.target:
            found[unit.target].append(unit_id)
    return found


def _both_wrote_inside_one_block(sides: Sequence[Side]) -> bool:
    """Two endings for one paragraph or code block, or two values for one key, do not add up as two items do."""
    openings: list[dict[int, Id]] = [{slot: unit_id for unit_id, slot in reversed(s.slots.items())} for s in sides]
    return any(
        slot % 2 == 0
        and openings[0][slot] != openings[1][slot]
        and all(side.units[first[slot]].kind == "continuation" for side, first in zip(sides, openings, strict=True))
        for slot in openings[0].keys() & openings[1].keys()
    )


def _moved_what_the_other_rewrote(sides: Sequence[Side]) -> bool:
    return any(
        other.successors.get(unit_id) and not side.units[unit_id].target
        for side, other in (sides, sides[::-1])
        for unit_id in side.slots
    )


def _is_stranded(lines: Sequence[Line], sides: Sequence[Side]) -> bool:
    """Tells whether a side put a line under a heading, item or table that the other side removed or moved."""
    now = owners((line.id, line.unit) for line in lines)
    meant = [owners(side.units.items()) for side in sides]
    disputed = {line.id for line in lines if line.conflict}
    for line in lines:
        if line.side is None or line.conflict or line.unit.kind == "blank":
            continue
        owner, own = now[line.id], meant[line.side][line.id]
        other = sides[1 - line.side]
        if owner == own or owner in disputed or owner in other.successors.get(own, ()):
            continue
        is_new_section = is_new(owner) and owner in other.units and other.units[owner].kind == "heading"
        if not is_new_section or (own is not None and own not in now):
            return True
    return False


def _without_double_additions(lines: Sequence[Line]) -> list[Line]:
    """Drops the second copy of a row or item that both sides added to a list whose head one of them reworded."""
    owner = owners((line.id, line.unit) for line in lines)
    first: dict[tuple[Id | None, str], Line] = {}
    kept = []
    for line in lines:
        is_added = is_new(line.id) and line.unit.kind == "item" and not line.conflict
        if not is_added or first.setdefault((owner[line.id], line.unit.text.rstrip()), line).side == line.side:
            kept.append(line)
    return kept


def _as_bytes(lines: Sequence[Line], versions: Sequence[Version], marker_size: int) -> bytes:
    sources = [version.source for version in versions]
    newline = _whichever_changed(*(source.newline for source in sources))
    encoding, bom = _whichever_changed(*((source.encoding, source.bom) for source in sources))
    is_unended = _whichever_changed(*(bool(source.text) and not source.text.endswith("\n") for source in sources))
    same_ends = all(source.newline == newline for source in sources)

    def text(units: Sequence[Unit]) -> str:
        return "".join(unit.raw if same_ends else unit.text.replace("\n", newline) for unit in units)

    pieces = []
    for line in lines:
        if line.conflict:
            start, middle, end = (sign * marker_size for sign in "<=>")
            ours, theirs = map(text, line.conflict)
            pieces.append(f"{start} ours{newline}{ours}{middle}{newline}{theirs}{end} theirs{newline}")
        else:
            pieces.append(text([line.unit]))
    if is_unended and lines and not lines[-1].conflict:
        pieces[-1] = pieces[-1].rstrip("\r\n")
    return bom + "".join(pieces).encode(encoding)


def weave(ours: Sequence[Placed], theirs: Sequence[Placed]) -> Iterator[Placed]:
    """Yields ours and then theirs. What continues the list above precedes a new section, and shared lines come once."""
    if not ours or not theirs:
        yield from (*ours, *theirs)
        return
    mine, other = _with_blank_lines(ours), _with_blank_lines(theirs)
    shared = {placed.id for placed in ours} & {placed.id for placed in theirs}

    def urgency(group: Sequence[Placed]) -> tuple[bool, int, bool]:
        lead = _first_with_text(group)
        return lead.unit.kind != "blank" and lead.id not in shared, lead.unit.rank, lead.unit.kind == "item"

    while mine and other:
        first, second = _first_with_text(mine[0]), _first_with_text(other[0])
        if first.id == second.id or first.unit.kind == second.unit.kind == "blank":
            yield from max(mine.popleft(), other.popleft(), key=len)
        else:
            yield from (mine if urgency(mine[0]) >= urgency(other[0]) else other).popleft()
    for group in (*mine, *other):
        yield from group


def _with_blank_lines(run: Sequence[Placed]) -> deque[list[Placed]]:
    """Groups each unit with the blank lines before it. Those at the end stay with the last unit."""
    groups: deque[list[Placed]] = deque([[]])
    for placed in run:
        groups[-1].append(placed)
        if placed.unit.kind != "blank":
            groups.append([])
    if len(groups) > 1:
        trailing = groups.pop()
        groups[-1] += trailing
    return groups


def _first_with_text(group: Sequence[Placed]) -> Placed:
    return next((placed for placed in group if placed.unit.kind != "blank"), group[0])


def _without_inner_blanks(lines: Sequence[Line], sides: Sequence[Side]) -> list[Line]:
    """Drops the blank line in the middle of a list, where both sides started one and each brought a blank line."""
    if any(_is_loose(list(side.units.values())) for side in sides):
        return list(lines)
    written = [position for position, line in enumerate(lines) if line.unit.kind != "blank"]
    seams = {
        position
        for above, below in pairwise(written)
        if lines[above].unit.kind == lines[below].unit.kind == "item"
        and not any(lines[above].id in side.units and lines[below].id in side.units for side in sides)
        for position in range(above + 1, below)
        if is_new(lines[position].id)
    }
    return [line for position, line in enumerate(lines) if position not in seams]


def _is_loose(units: Sequence[Unit]) -> bool:
    kinds = " ".join(unit.kind for unit in units)
    return "item blank item" in kinds and "item item" not in kinds


def sorted_like(lines: Sequence[Line], versions: Sequence[Sequence[Unit]]) -> list[Line]:
    """Sorts the entries if both sides keep them sorted. Entries with lines nested below them are never reordered."""
    if any(a.target and b.rank > a.rank and b.kind != "blank" for units in versions for a, b in pairwise(units)):
        return list(lines)
    neighbours = [(a, b) for units in versions for a, b in pairwise(units) if a.target and b.target]
    order = next((order for order in _ORDERS if all(order(a) <= order(b) for a, b in neighbours)), None)
    if order is None:
        return list(lines)
    result: list[Line] = []
    for rank, group in groupby(lines, key=lambda line: line.unit.rank if line.unit.target else None):
        run = list(group)
        result += run if rank is None else sorted(run, key=lambda line: order(line.unit))
    return result
