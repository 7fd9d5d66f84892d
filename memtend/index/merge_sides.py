"""Tells what one side of a merge did to the base: which units it kept, moved, added and replaced."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from memtend.index.merge_units import Unit

Id = Hashable
"""A unit's position in the base or, for a new one, a value that is equal where both sides added the same."""


@dataclass(frozen=True)
class Side:
    units: dict[Id, Unit] = field(default_factory=dict)
    """In this side's order."""
    slots: dict[Id, int] = field(default_factory=dict)
    """Where each new or moved unit goes: 2n is before the base's unit n, and 2n + 1 is in its place."""
    successors: dict[Id, list[Id]] = field(default_factory=dict)
    """For each unit of the base that is gone, what it was rewritten as."""


def is_new(unit_id: Id) -> bool:
    return not isinstance(unit_id, int)


def compare(base: Sequence[Unit], units: Sequence[Unit], repeated: Collection[str], name: str) -> Side:
    """`repeated` holds the targets that have several entries, which only their text tells apart."""

    def key(unit: Unit) -> tuple[str, str]:
        return unit.target, "" if unit.kind == "blank" or (unit.target and unit.target not in repeated) else unit.text

    old, new = list(map(key, base)), list(map(key, units))
    origins: dict[int, int] = {}
    slots: dict[int, int] = {}
    hunks = []
    for tag, i, i_end, j, j_end in SequenceMatcher(lambda key: key == ("", ""), old, new).get_opcodes():
        if tag == "equal":
            origins.update(zip(range(j, j_end), range(i, i_end), strict=True))
            continue
        hunks.append((range(i, i_end), range(j, j_end)))
        for position, slot in _slots(base, units, *hunks[-1]):
            if units[position].kind == "blank" and slot % 2:
                origins[position] = slot // 2
            else:
                slots[position] = slot

    gone = defaultdict(list)
    for position in sorted(set(range(len(base))) - set(origins.values()), reverse=True):
        gone[old[position]].append(position)
    for position in slots:
        if units[position].kind != "blank" and gone[new[position]]:
            origins[position] = gone[new[position]].pop()

    ids = _ids(units, new, origins, name)
    side = Side(dict(zip(ids, units, strict=True)), {ids[position]: slot for position, slot in slots.items()})
    _note_successors(side, base, [(before, [ids[position] for position in after]) for before, after in hunks])
    return side


def _slots(base: Sequence[Unit], units: Sequence[Unit], before: range, after: range) -> Iterator[tuple[int, int]]:
    """Within a changed stretch, a heading takes the place of a heading and an item that of an item."""
    old, new = [(base[i].kind, base[i].rank) for i in before], [(units[j].kind, units[j].rank) for j in after]
    for tag, i, _, j, j_end in SequenceMatcher(None, old, new).get_opcodes():
        for step in range(j_end - j):
            start = 2 * (before.start + i)
            yield after[j + step], start + 2 * step + 1 if tag == "equal" else start


def _ids(units: Sequence[Unit], keys: Sequence[Hashable], origins: dict[int, int], name: str) -> list[Id]:
    """A new entry is known by its target, and another new line by its whole block and what that belongs to."""
    ids: list[Id] = []
    seen: Counter[Hashable] = Counter()
    owner_of = owners(enumerate(units))
    for position, unit in enumerate(units):
        if position in origins:
            ids.append(origins[position])
            continue
        if unit.kind == "blank":
            label: Hashable = name
        elif unit.target:
            label = keys[position]
        else:
            owner = owner_of[position]
            label = ids[owner] if isinstance(owner, int) else None, _block_text(units, position)
        seen[label] += 1
        ids.append((label, seen[label]))
    return ids


def _block_text(units: Sequence[Unit], start: int) -> str:
    end = start + 1
    while units[start].kind != "continuation" and end < len(units) and units[end].kind == "continuation":
        end += 1
    return "".join(unit.text for unit in units[start:end])


def owners(units: Iterable[tuple[Id, Unit]]) -> dict[Id, Id | None]:
    """The heading, list item, table head or first line of a block that each unit belongs to."""
    found: dict[Id, Id | None] = {}
    above: list[tuple[Id, int]] = []
    for unit_id, unit in units:
        while above and above[-1][1] >= unit.rank:
            above.pop()
        found[unit_id] = above[-1][0] if above else None
        above.append((unit_id, unit.rank))
    return found


def _note_successors(side: Side, base: Sequence[Unit], hunks: Sequence[tuple[range, list[Id]]]) -> None:
    """Prose is succeeded by the prose written in its place. An entry is, too, by one that keeps its hook: a rename."""
    alike = defaultdict(list)
    for unit_id, unit in side.units.items():
        if unit.target and is_new(unit_id):
            alike["target", unit.target].append(unit_id)
            alike["hook", unit.hook].append(unit_id)
    hooks = Counter(unit.hook for unit in base)
    for before, after in hunks:
        prose = [new for new in after if is_new(new) and not side.units[new].target and side.units[new].kind != "blank"]
        for position in before:
            if position in side.units or (unit := base[position]).kind == "blank":
                continue
            if not unit.target:
                side.successors[position] = prose
                continue
            renamed = alike["hook", unit.hook] if unit.hook and hooks[unit.hook] == 1 else []
            reworded = [new for new in prose if f"{unit.target}.md" in side.units[new].text]
            side.successors[position] = alike["target", unit.target] or renamed or reworded
