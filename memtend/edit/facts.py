"""Words a fact with its tails, and makes the edits that put it into a note."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from memtend.checks.code_drift.own_checks import FAILED_CHECK
from memtend.code.own_checks import checks_in, result_of
from memtend.edit.meaning import insert_after, is_lead_in, positions
from memtend.edit.screening import Refusal, checked_line
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import end_of_section, title_of
from memtend.notes.blocks import Block
from memtend.notes.check_tails import FORMS, parse, without_checks
from memtend.notes.document import Document
from memtend.notes.markdown import read_elements
from memtend.notes.source import Edit
from memtend.stores.layouts import Layout
from memtend.stores.links import name_key
from memtend.stores.store import Store
from memtend.text.markers import is_bulleted, opening_of
from memtend.text.paths import within
from memtend.text.sentences import fact_key
from memtend.text.words import words

_PROVENANCE = re.compile(r"\[(?:source|added|until|check):[^\[\]]*\]", re.IGNORECASE)
_UNTIL = re.compile(r"(?i)[\[;] ?until: ?(\d{4}-\d\d-\d\d)")
CELL_END = re.compile(r"(?<!\\)\|")
_DATED_HEADING = re.compile(r"\d{4}-\d\d-\d\d")


class Provenance(NamedTuple):
    """Says where facts come from, how long they hold, and what bears them out."""

    today: date
    source: str = ""
    until: date | None = None
    checks: Sequence[str] = ()
    evidence: Sequence[str] = ()

    def checked(self) -> "Provenance":
        """Returns it with each text on one line, and raises for what no fact could carry."""
        today, source, until, checks, evidence = self
        if until and until < today:
            raise MemtendError(f"--until: {until} is already past")
        parsed = [parse(checked_line(statement, "--check")) for statement in checks]
        if malformed := [check.written for check in parsed if not check.verb]:
            raise MemtendError(f"--check: “{malformed[0]}” cannot be tested; write {FORMS}")
        written = [*dict.fromkeys(each.written for each in parsed)]
        return Provenance(today, checked_line(source, "--source"), until, written, evidence)

    def unproven(self, before: Snapshot, store: Store, path: str) -> Iterator[Refusal]:
        """Refuses each check that does not hold now, whatever the config says of the rule."""
        for check in self.checks:
            result = result_of(parse(check), path, store, before.code_of(store))
            if result.state != "holds":
                fault = {"fails": "does not hold: ", "unknown": "cannot be tested: "}.get(result.state, "")
                hint = "Look at the code again, then correct the fact or the check."
                yield Refusal(FAILED_CHECK.id, f"the check “{check}” {fault}{result.reason}", hint)

    def tail(self, layout: Layout) -> str:
        """Returns ` [source: …; added: …; until: …] [check: …]`, or as much of that as applies."""
        dates = dict.fromkeys(layout.dated_tails, self.today)
        pairs = {"source": self.source, **dates, "until": self.until}
        return tail_of(pairs) + "".join(f" [check: {check}]" for check in self.checks)

    def bullets(self, facts: Sequence[str], layout: Layout, marker: str = "-") -> str:
        return "".join(f"{marker} {fact}{self.tail(layout)}\n" for fact in facts)


def tail_of(pairs: Mapping[str, object]) -> str:
    texts = (f"{key}: {value}" for key, value in pairs.items() if value)
    text = "; ".join(re.sub(r"[;\[\]`]", lambda mark: quote(mark[0]), text) for text in texts)
    return f" [{text}]" if text else ""


def _row(fact: str, columns: Sequence[str], layout: Layout, provenance: Provenance) -> str:
    """Words a fact as a table row. What has no column of its own goes in a tail."""

    def column(headers: tuple[str, ...]) -> int:
        return next((at for at, header in enumerate(columns) if at and header.lower().startswith(headers)), 0)

    source, verified = column(layout.source_columns), column(layout.verified_columns)
    cells = {source: provenance.source, verified: str(provenance.today)}
    cells[0] = fact + (provenance._replace(source="") if source else provenance).tail(layout)
    texts = (CELL_END.sub(r"\\|", cells.get(at, "")) for at in range(len(columns)))
    return f"| {' | '.join(texts)} |"


def without_tails(text: str) -> str:
    return _PROVENANCE.sub(" ", without_checks(text, keep_keys=True))


def key_of_fact(block: Block) -> tuple[str, ...]:
    """Returns the fact's key without its tails or first capital, and with the targets of its links."""
    words = fact_key(without_tails(block.text)).rstrip("。")
    return words[:1].lower() + words[1:], *(link.target for link in block.links if link.kind == "markdown")


def title_block(note: Document) -> Block | None:
    """Returns the heading that opens a note, if it names the subject of the whole note and not of one section."""
    if not note.title:
        return None
    first, *rest = note.blocks
    is_over_all = all(block.headings for block in rest) and not note.source.lines(first.line).startswith("##")
    return first if is_over_all or {*words(first.text)} & {*words(f"{note.stem} {note.outline.name}")} else None


def addition(store: Store, note: Document, name: str, facts: Sequence[str], provenance: Provenance) -> Edit:
    """Adds facts below a topic's title, since its last heading may say "No longer true". A log gets them at its end."""
    if within(note.path, store.root) == store.layout.shape.section_of:
        return _in_section(note, title_of(name), facts, store.layout, provenance)
    first = title.line if (title := title_block(note)) else note.text.count("\n", 0, note.header.body_start)
    last = note.source.last_filled_line()
    line = last if store.roles[note.path] == "record" else _end_of_own_facts(note, first, last)
    return _add_bullets(note, line, facts, store.layout, provenance)


def _in_section(note: Document, title: str, facts: Sequence[str], layout: Layout, provenance: Provenance) -> Edit:
    """Adds facts under the heading with this title. Without one, they go in the first table or under a new heading."""
    headings, columns = [block for block in note.blocks if block.kind == "heading"], layout.shape.columns
    # A dated section is a log, and so is all that is below it.
    logs = [heading for heading in headings if _DATED_HEADING.search(" ".join([*heading.headings, heading.text]))]
    ends = {heading: end_of_section(note, heading) for heading in headings if heading not in logs}
    named = [heading for heading in ends if name_key(heading.text) == name_key(title)][:1]
    tables = [e for e in read_elements(note.text, note.header.body_start) if columns and e.kind == "Table"]
    if table := next((e for heading in named or ends for e in tables if heading.line < e.first <= ends[heading]), None):
        own = [cell.strip(" *") for cell in CELL_END.split(note.source.lines(table.first).strip().strip("|"))]
        return insert_after(note, table.last, "".join(f"{_row(fact, own, layout, provenance)}\n" for fact in facts))
    if named:
        return _add_bullets(note, _end_of_own_facts(note, named[0].line, ends[named[0]]), facts, layout, provenance)
    body = provenance.bullets(facts, layout)
    if columns:
        body = f"| {' | '.join(columns)} |\n|{' --- |' * len(columns)}\n"
        body += "".join(f"{_row(fact, columns, layout, provenance)}\n" for fact in facts)
    return insert_after(note, note.source.last_filled_line(logs[0].line if logs else None), f"\n## {title}\n\n{body}")


def _add_bullets(note: Document, line: int, facts: Sequence[str], layout: Layout, provenance: Provenance) -> Edit:
    """Adds bullets after this line, as part of any list that ends there."""
    elements = read_elements(note.text, note.header.body_start)
    opening = next((note.source.lines(e.first)[:2] for e in elements if e.kind == "List" and e.last == line), "")
    is_bullet = is_bulleted(opening)
    below = note.text[note.source.span(line)[1] if line else 0 :]
    text = provenance.bullets(facts, layout, opening[0] if is_bullet else "-") + "\n" * bool(below[:1].strip())
    return insert_after(note, line, text if is_bullet or not line else f"\n{text}")


def _end_of_own_facts(note: Document, first: int, last: int) -> int:
    """Returns where the last fact after line `first` ends that stands under no further heading, label or lead-in."""
    placed, end = positions(note), first
    parents = {parent for position in placed.values() for parent in position.above}
    inside = [block for block in note.blocks if first < block.line <= last]
    for block in inside:
        opens = block.kind == "heading" or is_lead_in(block) or (block.kind == "paragraph" and block in parents)
        if not opens and all(parent.line <= first for parent in placed[block].above):
            end = max(end, placed[block].lines[1])
    return end if inside and inside[-1].line > end else last


def with_expiry(note: Document, block: Block, until: date) -> Edit:
    """Moves a fact's `[until: …]` date, or gives it one."""
    start, end = note.source.span(block.line, block.end_line)
    if found := _UNTIL.search(without_checks(note.text[start:end], keep_keys=True)):
        return Edit(start + found.start(1), start + found.end(1), str(until))
    return appended(note, block, f" [until: {until}]")


def with_checks(note: Document, block: Block, checks: Sequence[str]) -> list[Edit]:
    """Gives a fact those of the checks that it lacks."""
    attached = {check.written.replace("\\|", "|") for check in checks_in(note, block)}
    tails = "".join(f" [check: {check}]" for check in checks if check.replace("\\|", "|") not in attached)
    return [appended(note, block, tails)] if tails else []


def in_place_of(note: Document, block: Block, fact: str, layout: Layout, provenance: Provenance) -> Edit:
    """Replaces a fact and its tails. Its bullet and the lines nested under it stay."""
    start, end = note.source.span(block.line, block.end_line)
    end = start + len(note.text[start:end].rstrip())
    if block.kind == "row" and layout.shape.columns:
        return Edit(start, end, _row(fact, block.columns, layout, provenance))
    if block.kind not in ("item", "paragraph"):
        raise MemtendError(
            f"{note.path}:{block.line}: that is a table row or code, so it is not replaced whole; "
            "give `memtend fix replace` the very words to change, without --whole"
        )
    return Edit(start + len(opening_of(note.text[start:end])), end, fact + provenance.tail(layout))


def appended(note: Document, block: Block, text: str) -> Edit:
    start, end = note.source.span(block.line, block.end_line)
    if block.kind == "row" and (cell_end := CELL_END.search(note.text, start + 1, end)):
        end = cell_end.start()
    offset = start + len(note.text[start:end].rstrip().removesuffix(":"))  # A lead-in still ends with its colon.
    return Edit(offset, offset, CELL_END.sub(r"\\|", text) if block.kind == "row" else text)
