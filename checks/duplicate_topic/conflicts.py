"""Finds two lines that give one setting, version or count different values, and says which line is the newer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from memtend.checks.context import Change, Context
from memtend.checks.duplicate_topic import names, statements
from memtend.checks.duplicate_topic.overlap import corpus_of
from memtend.checks.duplicate_topic.statements import Statement, has_any, may_hold_a_value, sentences, variants_in
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note
from memtend.stores.instructions import globs_of, scope_of
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.words import distinct_terms

CONFLICTING_FACTS = Rule(
    "conflicting-facts",
    "duplicate-topic",
    summary="Two lines that give one setting, version or count different values, or a line that a later one corrects",
    why="One of them is false, and an agent believes whichever it happens to read.",
    action="Find out which is true. `memtend fix replace PATH:LINE OLD NEW --apply` corrects the other, and "
    "`memtend fix remove` takes it out. If both are true, say where each holds.",
    acceptance="The lines agree, or each says where it holds.",
    bad={"cdn.md": "- `CDN_TIMEOUT` is 30s.\n- Purge by tag.\n- `CDN_TIMEOUT` is 90s.\n"},
    good={"cdn.md": "- `CDN_TIMEOUT` is 30s.\n- Purge by tag.\n- `CDN_TIMEOUT` is 90s during a purge.\n"},
    announced=True,
)

_MOST_VALUES, _MOST_LINES = 3, 30
"""A name that is given more values, or more often, is a field of a form that each subject fills in."""
_MOST_TOPICS = 50
"""A name whose words more topics have is left to a whole-store run."""
_MOST_CORRECTIONS, _REACH_OF_A_CORRECTION = 50, 40
"""So many corrections of a note are read, and each is compared with so many sentences before it."""
_LABEL = r"\W{0,4}(\w+)(?: \([^()]{1,60}\)| (?:on )?[\d-]{10})?(?::|,| [—–-]) "
_NAMES_A_PART = r"\bv?\d[\d.-]*\b(?<!^\d)(?<!^\d\d)|[\w.-]+/[\w./-]*"
"""In a heading, a folder or a number names a part, a version or a day. At the start, a number only counts sections."""
_Sentence = tuple[Block, int, str]
"""This is a sentence, after its block and its offset there."""


class Line(NamedTuple):
    """Holds a statement with its place in a note."""

    statement: Statement
    variants: tuple[str, ...]
    """These words around it limit where it holds."""
    section: str
    number: int
    last: int
    quote: str


class _Side(NamedTuple):
    note: Document
    line: Line


def conflicts(store: Store, context: Context) -> Iterator[Finding]:
    """Tells a change at the line that it wrote. Otherwise it reports the older line, the likelier to be wrong."""
    for pair in _conflicting_pairs(store, context):
        if pair[0].line.statement.name:
            newer, when = _newer_in_change(pair, context.change) if context.change else _newer_in_git(pair, context)
        else:
            newer, when = pair[1], ", and corrects the other"
        here, there = pair[::-1] if newer and (newer is pair[1]) == bool(context.change) else pair
        if context.change and not context.in_focus([here.note]):
            here, there = there, here
        related = () if there.note is here.note else (there.note.path,)
        place = f"{there.note.path}:{there.line.number}" if related else f"line {there.line.number}"
        age = f"{'this' if newer is here else 'that'} line is newer{when}" if newer else when
        message = f"“{here.line.quote}”, but {place} says “{there.line.quote}”{f'; {age}' if age else ''}"
        key = f"{here.line.statement.name}: {' or '.join(sorted(side.line.statement.value for side in pair))}"
        hint = "Find out which is true, and correct or remove the other. If both are true, say where each holds."
        yield CONFLICTING_FACTS.finding(here.note.path, here.line.number, message, hint, key=key, related=related)


def _conflicting_pairs(store: Store, context: Context) -> Iterator[tuple[_Side, _Side]]:
    """Yields pairs with a line in a checked file. Two values of a name make one pair, however often each is given."""
    checked = set(context.in_focus([*store.indexes, *store.topics]))
    groups: dict[tuple[str, ...], list[_Side]] = defaultdict(list)
    for note in _notes_to_compare(store, checked) if context.change else (*store.indexes, *store.topics):
        stated, corrected = lines_of(note)
        yield from ((_Side(note, old), _Side(note, new)) for old, new in corrected if note in checked)
        for line in stated:
            groups[_subject(store, note, line)].append(_Side(note, line))
    for sides in groups.values():
        if len(sides) <= _MOST_LINES and 1 < len({side.line.statement.value for side in sides}) <= _MOST_VALUES:
            by_values: dict[frozenset[str], tuple[_Side, _Side]] = {}
            for pair in combinations(sides, 2):
                if (pair[0].note in checked or pair[1].note in checked) and _conflict(store, *pair):
                    by_values.setdefault(frozenset(side.line.statement.value for side in pair), pair)
            yield from by_values.values()


def _notes_to_compare(store: Store, checked: set[Document]) -> Sequence[Document]:
    """Spares a commit the parsing of topics that lack the words of every name which the checked notes state."""
    wanted = set(checked)
    if stated := {line.statement.name for note in checked for line in lines_of(note)[0]}:
        corpus = corpus_of(store)
        holders = (corpus.holding(distinct_terms(name)) for name in stated)
        wanted.update(store.indexes, (store.topics[at] for each in holders if len(each) <= _MOST_TOPICS for at in each))
    return [note for note in (*store.indexes, *store.topics) if note in wanted]


def _subject(store: Store, note: Document, line: Line) -> tuple[str, ...]:
    """Returns what is the same for all statements about one thing."""
    kind, name = line.statement[:2]
    if line.statement.is_vague and not (kind == "count" and store.layout.is_instructions):
        return kind, name, note.path, line.section, *line.variants
    if store.layout.is_instructions:  # A nested file is there to overrule the one above it.
        name = f"{name} in {scope_of(note.path)} for {[glob for glob, _ in globs_of(note)]}"
    by_path = variants_in(within(note.path, store.root)) - variants_in(name)
    return kind, name, *sorted(by_path.union(line.variants))


def _conflict(store: Store, one: _Side, other: _Side) -> bool:
    mine, theirs, is_one_note = one.line.statement, other.line.statement, one.note is other.note
    if not statements.disagree(mine, theirs):
        return False
    if mine.kind == "count" and mine.is_vague:
        # A count without an owner is the project's only if two files give it, and a count that went stale is near.
        small, large = sorted(int(each.value.replace(",", "")) for each in (mine, theirs))
        return not is_one_note and small >= 5 and large < 2 * small
    if not is_one_note:
        if store.layout.is_instructions:
            return True
        # Each runbook or version may have its own value. Two names with no word in common are no series.
        is_alike = set(re.findall(r"[^\W\d_]+", one.note.stem)).intersection(re.findall(r"[^\W\d_]+", other.note.stem))
        is_series = is_alike and names.in_one_series(one.note, other.note)
        return not is_series and not names.declared_separate(store, one.note, other.note)
    if one.line.last == other.line.last or (mine.kind == "count" and mine.detail != theirs.detail):
        return False
    if one.line.section == other.line.section:
        # A list may name several versions, or explain each value that a setting can take.
        is_bare = all(re.fullmatch(r"\S+ \S+(?: LTS)?", side.line.statement.clause) for side in (one, other))
        return not (mine.detail and theirs.detail if mine.kind == "setting" else mine.kind == "version" and is_bare)
    # Under two headings, one label is a field that each part of the project fills in.
    if mine.kind == "setting":
        return not all(" " in mine.name and f"{mine.name}: " in side.line.quote.lower() for side in (one, other))
    return not (mine.kind == "version" and mine.detail and mine.detail == theirs.detail)


@per_note
def lines_of(note: Document) -> tuple[list[Line], list[tuple[Line, Line]]]:
    """Returns what the note states, and each line that a later one corrects, with that correction."""
    stated: list[Line] = []
    earlier: list[_Sentence] = []
    corrected: list[tuple[Line, Line]] = []
    labelled = 0
    for block in _blocks_with_values(note):
        for offset, sentence in sentences(_text_of(block)):
            if not may_hold_a_value(sentence):
                continue
            label = re.match(_LABEL, sentence)
            is_labelled = label is not None and has_any(label[1], "corrections", "updates")
            labelled += is_labelled
            if label and is_labelled and labelled <= _MOST_CORRECTIONS and (old := _corrected(block, label, earlier)):
                corrected.append((_line(*old), _line(block, offset, sentence)))
                stated = [line for line in stated if line.number != corrected[-1][0].number]
            earlier.append((block, offset, sentence))
            found = list(statements.statements_in(sentence))
            if found and "unreal" not in _limits_of((*block.headings, block.lead_in)):
                stated += [_line(block, offset, sentence, statement) for statement in found]
    return stated, corrected


def _line(block: Block, offset: int, sentence: str, statement: Statement | None = None) -> Line:
    """Places a statement in its note. Without one, the whole sentence stands as a value with no name."""
    statement, above = statement or Statement("setting", "", sentence), (*block.headings, block.lead_in)
    # Of a block's own words, only a label says what a count is limited to.
    own = variants_in(sentence.rpartition(": ")[0]) if statement.kind == "count" else _variants_in_block(block.text)
    variants = (own | _limits_of(above)) - variants_in(statement.name)
    variants -= set() if statement.kind == "setting" else statements.listed("of-the-whole")
    statement = statement._replace(is_vague=statement.is_vague or block.depth > 1)
    section, quote = " / ".join(excerpt(text) for text in above), excerpt(statement.clause or sentence, 120)
    return Line(statement, tuple(sorted(variants)), section, block.line_at(offset), block.end_line, quote)


@lru_cache(maxsize=1)
def _variants_in_block(text: str) -> frozenset[str]:
    return variants_in(" ".join(sentence for _, sentence in sentences(text)))


@lru_cache(maxsize=64)
def _limits_of(above: tuple[str, ...]) -> frozenset[str]:
    """Returns what headings and a lead-in limit a value to. It is `unreal` where they make it supposed or past."""
    parts = [part for text in above for part in re.findall(_NAMES_A_PART, text)]
    return variants_in(" ".join(above)).union(parts, ["unreal"] if has_any(" ".join(above), "unreal") else [])


def _corrected(block: Block, label: re.Match[str], earlier: Sequence[_Sentence]) -> _Sentence | None:
    """Returns the nearest earlier sentence to which the text after a correction's label gives another value."""
    text = label.string[label.end() :]
    tests = (statements.restates, statements.corrects) if has_any(label[1], "corrections") else (statements.restates,)
    nearest_first = (old for old in reversed(earlier[-_REACH_OF_A_CORRECTION:]) if old[0] is not block)
    return next((old for old in nearest_first if any(test(text, old[2]) for test in tests)), None)


def _blocks_with_values(note: Document) -> Iterator[Block]:
    """Leaves out blocks with an ignore comment, which must not move the finding to the other line."""
    comments = names.ignore_comments(note, CONFLICTING_FACTS)
    if any("ignore-file" in comment.text for comment in comments):
        return
    ignored = {comment.end_line for comment in comments}
    alone = [line for line in ignored if note.source.lines(line, line).lstrip().startswith("<!--")]
    ignored.update(line + below for line in alone for below in (1, 2))
    for block in note.blocks:
        is_read = may_hold_a_value(block.text) and block.is_prose
        if is_read and ignored.isdisjoint(range(block.line, block.end_line + 1)):
            yield block


def _text_of(block: Block) -> str:
    """Reads a table row as `name: value`, and an index entry without its title."""
    if block.kind == "row":
        cells = zip(block.columns[1:], block.cells[1:], strict=False)
        values = [cell for column, cell in cells if column.lower() in ("value", "version", "technology", "stack")]
        return f"{block.cells[0]}: {values[0]}" if len(values) == 1 else ""
    link = block.links[0] if block.links else None
    if link and link.leads and link.is_explicit and (title := re.match(r".{1,200}? [—–-] ", block.text)):
        return " " * title.end() + block.text[title.end() :]
    return block.text


def _newer_in_change(pair: tuple[_Side, _Side], change: Change) -> tuple[_Side | None, str]:
    """Takes what the change wrote for the newer, since a commit does not wait for git's history."""
    written = [side for side in pair if not _stood_before(side, change)]
    return (written[0], "") if len(written) == 1 else (None, "this change wrote both" if written else "")


def _stood_before(side: _Side, change: Change) -> bool:
    if not (note := change.earlier(side.note)):
        return side.note.path in change.renamed.values()
    return any((line.quote, line.statement) == (side.line.quote, side.line.statement) for line in lines_of(note)[0])


def _newer_in_git(pair: tuple[_Side, _Side], context: Context) -> tuple[_Side | None, str]:
    def ask_git() -> tuple[bool | None, str] | None:
        mine, theirs = (context.ages.written_in(note, line.number, line.last) for note, line in pair)
        if not mine or not theirs:
            return None
        if mine.number == theirs.number:
            return None, f"one commit wrote both, on {mine.day}" if mine.commit else "neither is committed"
        earlier, step = sorted((mine, theirs), key=lambda step: (step.time, -step.number))
        against = f", against {earlier.day}" if earlier.day != step.day else ""
        return step is theirs, f" ({step.day or 'not committed'}{against})"

    paths, lines = [note.path for note, _ in pair], [(line.number, line.last) for _, line in pair]
    newer, when = context.ages.remembered(paths, lines, ask_git) or (None, "git does not tell which is newer")
    return None if newer is None else pair[newer], when
