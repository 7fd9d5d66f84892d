"""Cuts a version of an index into units, and tells which of them one side of a merge kept, moved or replaced."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.errors import UnreadableError
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.blocks import Block
from memtend.notes.document import Document, DocumentLoader, is_markdown
from memtend.notes.source import Source
from memtend.stores.entries import Entry, entries
from memtend.stores.layouts import GENERIC
from memtend.stores.links import target_path
from memtend.stores.store import Site, Store
from memtend.text.paths import resolved

Kind = Literal["blank", "heading", "item", "prose", "verbatim", "continuation"]
"""An item is a list item, a table row or any other entry. Verbatim: code, HTML, frontmatter, a table's head."""
TOP_LEVEL = 10
_INSIDE_A_BLOCK = 1000
Id = Hashable
"""It is a unit's position in the base or, for a new one, a value that is equal where both sides added the same."""


class Unit(NamedTuple):
    """Holds a whole entry, or one line of anything else."""

    text: str
    """It has `\\n` for each line end, the last one too."""
    raw: str
    """It has the original line ends."""
    kind: Kind
    rank: int
    """A unit belongs to the nearest one above it that has a lower rank."""
    target: str = ""
    """An entry points to this. It is empty for other lines."""
    description: str = ""


class Version(NamedTuple):
    source: Source
    units: list[Unit]


def read_version(path: str, data: bytes) -> Version:
    """Cuts a version into units. It raises `UnreadableError` if that is no text."""
    index, found = _index_and_entries(path, data)
    source = index.source
    texts = [f"{line}\n" for line in _split(source.text, "\n")]
    end = source.newline[-1]
    raws = [line + end for line in _split(source.raw, end)]
    if raws and not source.raw.endswith(end):
        raws[-1] = raws[-1][:-1] + source.newline
    # A fact that merely cites a topic is no entry for it: two sides may each add one.
    starts = {entry.line: entry for entry in found if entry.stands_alone or entry.link.leads}
    shapes = list(_kinds_and_ranks(index, texts))
    units, line = [], 1
    while line <= len(texts):
        kind, rank = shapes[line - 1]
        last = line
        if entry := starts.get(line):
            # Markdown also runs a line with no indent into the item above, but its author meant a line of its own.
            while last < entry.end_line and texts[last].startswith((" ", "\t")):
                last += 1
            span = slice(line - 1, last)
            rank = TOP_LEVEL if kind == "continuation" else rank
            text, raw = "".join(texts[span]), "".join(raws[span])
            units.append(Unit(text, raw, "item", rank, _target(entry), entry.description))
        else:
            units.append(Unit(texts[line - 1], raws[line - 1], kind, rank))
        line = last + 1
    return Version(source, units)


def _split(text: str, end: str) -> list[str]:
    return text.removesuffix(end).split(end) if text else []


def _index_and_entries(path: str, data: bytes) -> tuple[Document, list[Entry]]:
    """Git shows a driver one file and no tree, so every note that the index names is taken to exist."""
    loader = DocumentLoader(lambda text: ())  # Nothing of the text is ever printed, and entries must compare unmasked.
    tree = EditedTree(DiskTree(Path(), {}), {path: data})
    index = loader.document(tree, path)
    if index.error:
        raise UnreadableError(index.error)
    names = (target_path(link) for link in index.links if "://" not in link.target)
    notes = {resolved(index.folder, name): b"" for name in names if is_markdown(name)}
    tree = EditedTree(tree, notes)
    documents = {note: loader.document(tree, note) for note in notes} | {path: index}
    return index, entries(Store(Site("", GENERIC), tree, documents, dict.fromkeys(documents, "topic"), path), index)


def _target(entry: Entry) -> str:
    name = resolved("", target_path(entry.link)).removesuffix(".md")
    return name + "".join(entry.link.target.partition("#")[1:])


def _kinds_and_ranks(index: Document, lines: list[str]) -> Iterator[tuple[Kind, int]]:
    covering = {line: block for block in index.blocks for line in range(block.line, block.end_line + 1)}
    in_verbatim = False
    for number, line in enumerate(lines, 1):
        block = covering.get(number)
        if block is None and not line.strip():
            in_verbatim = False
            yield "blank", _INSIDE_A_BLOCK
        elif block is None or block.kind in ("code", "html"):
            indent = line.startswith((" ", "\t"))
            yield ("continuation", _INSIDE_A_BLOCK) if in_verbatim else ("verbatim", TOP_LEVEL + indent)
            in_verbatim = True
        else:
            in_verbatim = False
            yield _kind_and_rank(block, line) if number == block.line else ("continuation", _INSIDE_A_BLOCK)


def _kind_and_rank(block: Block, line: str) -> tuple[Kind, int]:
    if block.kind == "heading":
        return "heading", min(len(line) - len(line.lstrip("#")), 6) or 2
    if block.kind == "item":
        return "item", TOP_LEVEL + block.depth - 1
    return ("item", TOP_LEVEL + block.depth + 1) if block.kind == "row" else ("prose", TOP_LEVEL + block.depth)


@dataclass(frozen=True)
class Side:
    units: dict[Id, Unit] = field(default_factory=dict)
    """They are in this side's order."""
    slots: dict[Id, int] = field(default_factory=dict)
    """This says where each new or moved unit goes: 2n is before the base's unit n, and 2n + 1 is in its place."""
    successors: dict[Id, list[Id]] = field(default_factory=dict)
    """This says what each unit of the base that is gone was rewritten as."""


def is_new(unit_id: Id) -> bool:
    return not isinstance(unit_id, int)


def compare_with_base(base: Sequence[Unit], units: Sequence[Unit], repeated: Collection[str], name: str) -> Side:
    """Tells what a side did. `repeated` holds the targets with several entries, which differ only in text."""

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
    """Places the units of a changed stretch, where a heading replaces a heading and an item replaces an item."""
    old, new = [(base[i].kind, base[i].rank) for i in before], [(units[j].kind, units[j].rank) for j in after]
    for tag, i, _, j, j_end in SequenceMatcher(None, old, new).get_opcodes():
        for step in range(j_end - j):
            start = 2 * (before.start + i)
            yield after[j + step], start + 2 * step + 1 if tag == "equal" else start


def _ids(units: Sequence[Unit], keys: Sequence[Hashable], origins: dict[int, int], name: str) -> list[Id]:
    """Identifies a new entry by its target, and any other new line by its whole block and what that belongs to."""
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
    """Returns the heading, list item, table head or first line of a block that each unit belongs to."""
    found: dict[Id, Id | None] = {}
    above: list[tuple[Id, int]] = []
    for unit_id, unit in units:
        while above and above[-1][1] >= unit.rank:
            above.pop()
        found[unit_id] = above[-1][0] if above else None
        above.append((unit_id, unit.rank))
    return found


def _note_successors(side: Side, base: Sequence[Unit], hunks: Sequence[tuple[range, list[Id]]]) -> None:
    """Records what took the place of each removed unit: new prose, or an entry with the same description."""
    alike = defaultdict(list)
    for unit_id, unit in side.units.items():
        if unit.target and is_new(unit_id):
            alike["target", unit.target].append(unit_id)
            alike["description", unit.description].append(unit_id)
    descriptions = Counter(unit.description for unit in base)
    for before, after in hunks:
        prose = [new for new in after if is_new(new) and not side.units[new].target and side.units[new].kind != "blank"]
        for position in before:
            if position in side.units or (unit := base[position]).kind == "blank":
                continue
            if not unit.target:
                side.successors[position] = prose
                continue
            renamed = (
                alike["description", unit.description]
                if unit.description and descriptions[unit.description] == 1
                else []
            )
            reworded = [new for new in prose if f"{unit.target}.md" in side.units[new].text]
            side.successors[position] = alike["target", unit.target] or renamed or reworded
