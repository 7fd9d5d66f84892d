"""Reads and writes `.memtend-evidence`, and matches its records with the facts of today's notes.

A record is one line: the fact's digest, that of its headings, the day, the note, what it settles, and the evidence.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from memtend.code.evidence import DIGEST_LENGTH, Evidence, EvidenceReader
from memtend.code.files import Code
from memtend.errors import UnreadableError
from memtend.git.trees import Tree
from memtend.notes import fields
from memtend.notes.cache import digest
from memtend.notes.document import Document, Screen, per_note
from memtend.notes.source import decode
from memtend.stores.settings import EVIDENCE
from memtend.stores.store import Store
from memtend.text.sentences import fact_key, one_line

_VERSION = 1
_HEADER = f"# memtend evidence, version {_VERSION}. `memtend verify` writes this file. Commit it."
_PATH = r"[^\s:]+"
_LINES = rf"{_PATH}:([1-9]\d{{0,8}})-([1-9]\d{{0,8}}):([0-9a-f]{{12}}):v(\d)(c?)(e?)x(\d{{1,9}})l(\d{{1,9}})"
_DIGESTS = rf"([\w-]{{{DIGEST_LENGTH}}}):([\w-]+)"
_EVIDENCE = re.compile(rf"{_LINES}:{_DIGESTS}|{_PATH}(?::([0-9a-f]{{12}}))?")
_RECORD = re.compile(r"(\w{16}) (\w{6}) (\d{4}-\d\d-\d\d) (\S+) (-|[0-9a-f,]+)((?: \S+)*) (\w{4})")


class Fact(NamedTuple):
    """A fact is a block, one line of a fenced block, or a note's description."""

    path: str
    line: int
    end_line: int
    text: str
    id: str
    """This is a digest of the fact's words alone."""
    context: str
    """This is a digest of what stands above the fact. It tells apart facts that have the same words."""


class Record(NamedTuple):
    """Says that someone checked a fact on this day, and found that it holds."""

    fact: str
    context: str
    day: str
    path: str
    settled: tuple[str, ...]
    """These are the digests of the drift findings that the fact had then, which were therefore wrong."""
    evidence: tuple[Evidence, ...]

    def __str__(self) -> str:
        words = [*self[:3], _quoted(self.path), ",".join(self.settled) or "-", *map(_written, self.evidence)]
        return f"{' '.join(words)} {_checksum(' '.join(words))}"


@per_note
def facts_of(note: Document) -> list[Fact]:
    """Returns all that can have a record, in the order of its lines."""
    field = note.header.get(*fields.DESCRIPTION)
    found = [(field.line, field.line, field.value, "")] if field else []
    for block in note.blocks:
        context = digest(block.headings[-2:], one_line(block.lead_in))[:6]
        if block.kind == "code":
            lines = enumerate(block.text.split("\n"), block.line)
            found += ((number, number, line.strip(), context) for number, line in lines if line.strip())
        elif block.kind != "html":
            found.append((block.line, block.end_line, one_line(block.text), context))
    # Spaces are left out because Chinese and Japanese may be wrapped inside a word.
    return [
        Fact(note.path, line, end, text, digest(fact_key(text).replace(" ", ""))[:16], context or "0" * 6)
        for line, end, text, context in found
    ]


def fact_at(note: Document, line: int) -> Fact | None:
    return next((fact for fact in reversed(facts_of(note)) if fact.line <= line <= fact.end_line), None)


class Records:
    """Holds the records of one tree. Nothing is read before it is asked for."""

    def __init__(
        self, tree: Tree, stores: Sequence[Store], code_of: Callable[[Store], Code], screen: Screen, commit: str | None
    ) -> None:
        self._tree, self._code_of, self._screen, self._commit = tree, code_of, screen, commit
        self.store_of = {note.path: store for store in stores for note in store.notes}
        self._readers: dict[Code, EvidenceReader] = {}
        self.problems: list[str] = []
        """Once the records are read, this has a sentence about each line that could not be."""
        self.is_unreadable = False
        """Once the records are read, this says that none could be, so the file must not be written."""

    def reader(self, store: Store) -> EvidenceReader:
        code = self._code_of(store)
        return self._readers.setdefault(
            code, EvidenceReader(code, None if code.is_apart else self._commit, self._screen)
        )

    @cached_property
    def _text(self) -> str:
        try:
            if EVIDENCE in self._tree.paths and self._tree.symlink(EVIDENCE) is not None:
                raise UnreadableError("it is a symlink")
            text = decode(self._tree.read(EVIDENCE)).text if EVIDENCE in self._tree.paths else ""
            if (version := re.match(r"\s*# memtend evidence, version (\d+)", text)) and version[1] != str(_VERSION):
                raise UnreadableError(f"it has version {version[1]}, so a newer memtend wrote it; upgrade memtend")
        except UnreadableError as error:
            self.problems, self.is_unreadable = [f"{EVIDENCE} was not read: {error}."], True
            return ""
        return text

    @cached_property
    def all(self) -> list[Record]:
        lines = [(number, line.strip()) for number, line in enumerate(self._text.split("\n"), 1)]
        parsed = {number: _parsed(line) for number, line in lines if line and line[0] != "#"}
        if damaged := [str(number) for number, record in parsed.items() if not record]:
            more = f" So are lines {', '.join(damaged[1:10])}{', …' * (len(damaged) > 10)}." * (len(damaged) > 1)
            self.problems.append(f"{EVIDENCE}:{damaged[0]}: this line is damaged, and counts as no record.{more}")
        return list(dict.fromkeys(filter(None, parsed.values())))

    def affected_by(self, changed: Collection[str], reader: EvidenceReader) -> list[Record]:
        """Returns all records of the facts whose evidence these files could alter. It parses no other record."""
        lines = self._text.split("\n")
        in_lines: dict[str, set[str]] = defaultdict(set)
        in_names: dict[str, set[str]] = defaultdict(set)
        for line in lines:
            for word in line.split()[5:-1] if line[:1] != "#" else ():
                path, _, rest = word.partition(":")
                (in_lines if "-" in rest else in_names)[path].add(line[:16])
        moved = reader.follow_moves([*map(unquote, in_lines)])
        paths = {old for old, new in moved.items() if new in changed}.union(changed)
        starts = {name: re.split(r"[*?{]", unquote(name))[0] for name in in_names}
        facts = set().union(
            *(own for path, own in in_lines.items() if unquote(path) in paths),
            *(own for name, own in in_names.items() if any(path.startswith(starts[name]) for path in changed)),
        )
        return list(filter(None, (_parsed(line.strip()) for line in lines if line[:16] in facts)))

    @cached_property
    def by_fact(self) -> dict[Fact, list[Record]]:
        return self.matched(self.all)

    def of_line(self, path: str, line: int) -> list[Record]:
        """Returns the records of the fact at a line, and parses only those."""
        store = self.store_of.get(path)
        fact = fact_at(store.documents[path], line) if store and self._text else None
        own = re.findall(rf"{fact.id} .*\S", self._text) if fact and fact.id in self._text else []
        return self.matched(filter(None, map(_parsed, own))).get(fact, []) if fact and own else []

    def matched(self, records: Iterable[Record]) -> dict[Fact, list[Record]]:
        """Gives each record to its fact: in the same place, else elsewhere in its note, else in any note.

        Other notes are read only if a fact has left its own. A record whose fact is gone is left out.
        """
        groups: dict[tuple[str, str, str], list[Record]] = defaultdict(list)
        for record in records:
            groups[record.fact, record.path, record.context].append(record)
        found: dict[Fact, list[Record]] = {}
        own_notes = {path for _, path, _ in groups}
        for length, paths in ((3, own_notes), (2, own_notes), (1, self.store_of)):
            free: dict[tuple[str, ...], list[Fact]] = defaultdict(list)
            for fact in self._facts(paths if groups else ()):
                if fact not in found:
                    free[(fact.id, fact.path, fact.context)[:length]].append(fact)
            for key in sorted(groups):
                facts = [fact for fact in free.get(key[:length], ()) if fact not in found]
                if facts := [fact for fact in facts if fact.context == key[2]] or facts[:1]:
                    found |= dict.fromkeys(facts, groups.pop(key))
        return found

    def _facts(self, paths: Collection[str]) -> Iterator[Fact]:
        for path in sorted(paths):
            if store := self.store_of.get(path):
                yield from facts_of(store.documents[path])

    def changed_evidence(self, fact: Fact, records: Sequence[Record]) -> list[Evidence] | None:
        """Returns the evidence that no longer holds. It is None if the fact has none, or if that cannot be known.

        A merge may leave a fact with several records. It is enough that one of them holds.
        """
        reader, changed = self.reader(self.store_of[fact.path]), None
        for record in sorted(records, key=lambda record: record.day):
            try:
                changed = [each for each in record.evidence if not reader.holds(each)] if record.evidence else None
            except UnreadableError as error:
                reader.code.unknown.add(f"The evidence for {fact.path}:{fact.line} was not tested: {error}.")
            if changed == []:
                break
        return changed


def written(records: Iterable[Record]) -> bytes:
    """Returns the file's content. Digests come first and sort at random, so two branches seldom write in one place."""
    return "".join(f"{line}\n" for line in (_HEADER, *sorted(set(map(str, records))))).encode()


def _parsed(line: str) -> Record | None:
    if not (match := _RECORD.fullmatch(line)) or match[7] != _checksum(line[:-5]):
        return None
    fact, context, day, path, settled, words, _ = match.groups()
    evidence = []
    for word in words.split():
        if not (parts := _EVIDENCE.fullmatch(word)):
            return None
        first, last, blob, version, comments, exact, copies, length, whole, digests, listing = parts.groups("")
        place = unquote(word.partition(":")[0])
        if first:
            counts = int(version), bool(comments), bool(exact), int(copies), int(length)
            evidence.append(Evidence(place, whole, int(first), int(last), blob, *counts, digests))
        else:
            evidence.append(Evidence(place, listing))
    return Record(fact, context, day, unquote(path), tuple(re.findall(r"\w+", settled)), tuple(evidence))


def _written(evidence: Evidence) -> str:
    path, whole, first, last, blob, version, comments, exact, copies, length, digests = evidence
    if not first:
        return f"{_quoted(path)}:{whole}" if whole else _quoted(path)
    how = f"v{version}{'c' * comments}{'e' * exact}x{copies}l{length}"
    return f"{_quoted(path)}:{first}-{last}:{blob}:{how}:{whole}:{digests}"


def _quoted(path: str) -> str:
    return quote(path, safe="/*?{},[]()@+$", errors="replace")


def _checksum(line: str) -> str:
    """A line that was cut short could still be read, and would vouch for a fact with only part of its evidence."""
    return digest(line)[:4]
