"""Puts in order what both sides of a merge added at one place."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from memtend.index.merge_sides import Id, Side, is_new
from memtend.index.merge_units import Unit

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
    """The side that put it here, 0 for ours. None if it is where the base had it."""


class Line(NamedTuple):
    """A unit of the result."""

    id: Id
    unit: Unit
    side: int | None
    conflict: tuple[Sequence[Unit], Sequence[Unit]] | None = None


def weave(ours: Sequence[Placed], theirs: Sequence[Placed]) -> Iterator[Placed]:
    """Ours, then theirs; but what carries on the list above comes before a new section, and shared lines once."""
    if not ours or not theirs:
        yield from (*ours, *theirs)
        return
    mine, other = _spaced(ours), _spaced(theirs)
    shared = {placed.id for placed in ours} & {placed.id for placed in theirs}

    def urgency(group: Sequence[Placed]) -> tuple[bool, int, bool]:
        lead = _lead(group)
        return lead.unit.kind != "blank" and lead.id not in shared, lead.unit.rank, lead.unit.kind == "item"

    while mine and other:
        first, second = _lead(mine[0]), _lead(other[0])
        if first.id == second.id or first.unit.kind == second.unit.kind == "blank":
            yield from max(mine.popleft(), other.popleft(), key=len)
        else:
            yield from (mine if urgency(mine[0]) >= urgency(other[0]) else other).popleft()
    for group in (*mine, *other):
        yield from group


def _spaced(run: Sequence[Placed]) -> deque[list[Placed]]:
    """Each unit with the blank lines before it. Those at the end stay with the last unit."""
    groups: deque[list[Placed]] = deque([[]])
    for placed in run:
        groups[-1].append(placed)
        if placed.unit.kind != "blank":
            groups.append([])
    if len(groups) > 1:
        trailing = groups.pop()
        groups[-1] += trailing
    return groups


def _lead(group: Sequence[Placed]) -> Placed:
    return next((placed for placed in group if placed.unit.kind != "blank"), group[0])


def without_seams(lines: Sequence[Line], sides: Sequence[Side]) -> list[Line]:
    """Two sides that each start a list bring a blank line each. One list needs none in its middle."""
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
    """An index that both sides keep sorted stays so. Entries with lines nested below them are never reordered."""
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
